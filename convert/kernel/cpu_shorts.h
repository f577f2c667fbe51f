// The host's vectors of 16-bit integers, which have twice as many lanes as those of floats.

typedef short Shorts __attribute__((vector_size(LANES * 4), aligned(1)));
typedef u16 Halves __attribute__((vector_size(LANES * 4), aligned(1)));
typedef u8 HalfBytes __attribute__((vector_size(LANES * 2), aligned(1)));

#define VECTOR_BYTES (4 * LANES)
#define SHORTS (2 * LANES)

FN Halves widen_to_halves(const u8 *from) {
#if SATURATES_BYTES
  INSTRUCTION(Halves, "vpmovzxbw %1, %0", "m"(*(const HalfBytes *)from));
#else
  return __builtin_convertvector(*(const HalfBytes *)from, Halves);
#endif
}

// The product, over 2^15 and rounded.
FN Shorts scaled_product(Shorts v, Shorts factor) {
#if SATURATES_BYTES
  INSTRUCTION(Shorts, "vpmulhrsw %2, %1, %0", "v"(factor), "vm"(v));
#elif defined(__aarch64__)
  __asm__("sqrdmulh %0.8h, %1.8h, %2.8h" : "=w"(v) : "w"(v), "w"(factor));
  return v;
#else
  typedef int Wide __attribute__((vector_size(LANES * 8)));
  return __builtin_convertvector((__builtin_convertvector(v, Wide) * __builtin_convertvector(factor, Wide) + 0x4000) >> 15, Shorts);
#endif
}

// Makes the low and the high bytes of each lane from numbers that are code - 128, and may be out of range.
FN Halves pair_codes(Shorts low, Shorts high) {
#if SATURATES_BYTES
  const Ints lane = lane_numbers();
  Words both;  // each 16 bytes has eight of low, and then eight of high
  __asm__("vpacksswb %2, %1, %0" : "=v"(both) : "v"(low), "v"(high));
  return (Halves)shuffle_bytes(both, (Words)((lane / 4 * 16 + lane % 4 * 2) * 0x01010101 + 0x09010800)) ^ 0x8080;
#else
  Shorts v[2] = {low + 128, high + 128};
  UNROLL for (int i = 0; i < 2; i++) v[i] = (v[i] | (255 - v[i]) >> 15) & ~(v[i] >> 15) & 255;
  return (Halves)v[0] | (Halves)v[1] << 8;
#endif
}

// What pair_codes makes 255 of.
#define ALL_ONES (127 + (Shorts){0})

// Most processors shuffle quickly only within pieces of 16 bytes.
#define PIECES (VECTOR_BYTES / 16)
typedef u32 Piece __attribute__((vector_size(16), aligned(1)));

// For lanes of so many bytes, lane i of the shuffle that interleaves the first or the second halves of each piece of two vectors.
FN int interleaved_lane(int i, int bytes, int half) {
  const int side = 16 / bytes;
  return i / side * side + half * side / 2 + i % side / 2 + i % 2 * (VECTOR_BYTES / bytes);
}

// Does that shuffle, on lanes of 2 or 4 bytes.
FN Ints interleave(Ints a, Ints b, int bytes, int half) {
  if (bytes == 4) {
    Ints index = {0};
    UNROLL for (int i = 0; i < LANES; i++) index[i] = interleaved_lane(i, 4, half);
    return shuffle(a, b, index);
  }
  Shorts v = {0};
  UNROLL for (int i = 0; i < SHORTS; i++) v[i] = interleaved_lane(i, 2, half);
#if defined(__clang__)
  UNROLL for (int i = 0; i < SHORTS; i++) v[i] = v[i] < SHORTS ? ((Shorts)a)[v[i]] : ((Shorts)b)[v[i] - SHORTS];
  return (Ints)v;
#else
  return (Ints)__builtin_shuffle((Shorts)a, (Shorts)b, v);
#endif
}

// Interleaves the first half of n vectors with the second half, so many times. Taking the same piece of every vector as one
// list, each round is a perfect shuffle of that list. Enough rounds turn its rows into columns.
FN void riffle(Ints *v, int n, int bytes, int rounds) {
  UNROLL for (int round = 0; round < rounds; round++) {
    Ints from[8];
    UNROLL for (int i = 0; i < n; i++) from[i] = v[i];
    UNROLL for (int i = 0; i < n; i++) v[i] = interleave(from[i / 2], from[(n + i) / 2], bytes, i % 2);
  }
}

// These move the pieces of a vector from or to places that are so many bytes apart. A compiler would move them word by word.
#if defined(__AVX512F__)
#define LATER_PIECES(move) move(1, "i32x4") move(2, "i32x4") move(3, "i32x4")
#elif defined(__AVX2__)
#define LATER_PIECES(move) move(1, "i128")
#endif
#define INSERT_PIECE(i, suffix) __asm__("vinsert" suffix " $" #i ", %1, %0, %0" : "+x"(v) : "m"(*(const Piece *)(from + i * apart)));
#define EXTRACT_PIECE(i, suffix) __asm__("vextract" suffix " $" #i ", %1, %0" : "=m"(*(Piece *)(to + i * apart)) : "x"(v));

FN Ints read_pieces(const u8 *from, i64 apart) {
  Ints v;
#if defined(LATER_PIECES)
  __asm__("vmovdqu %1, %x0" : "=x"(v) : "m"(*(const Piece *)from));
  LATER_PIECES(INSERT_PIECE)
#else
  UNROLL for (int i = 0; i < PIECES; i++) __builtin_memcpy((u8 *)&v + 16 * i, from + i * apart, 16);
#endif
  return v;
}

FN void write_pieces(Ints v, u8 *to, i64 apart) {
#if defined(LATER_PIECES)
  __asm__("vmovdqu %x1, %0" : "=m"(*(Piece *)to) : "x"(v));
  LATER_PIECES(EXTRACT_PIECE)
#else
  UNROLL for (int i = 0; i < PIECES; i++) __builtin_memcpy(to + i * apart, (u8 *)&v + 16 * i, 16);
#endif
}
