// The host's vectors, and moving cells between them and memory. Compilers vectorise loops over floats well, but not
// those that mix bytes and floats, so all that touches a frame is spelled out here.

typedef u32 Words __attribute__((vector_size(LANES * 4), aligned(1)));
typedef u8 Bytes __attribute__((vector_size(LANES * 4), aligned(1)));
typedef u8 LaneBytes __attribute__((vector_size(LANES), aligned(1)));
typedef u16 LaneHalves __attribute__((vector_size(LANES * 2), aligned(1)));

// The most samples of one component in a cell.
#define CELL_SAMPLES 6
// The most vectors that deal takes.
#define MOST_DEALT 16

FN int whole_vectors(int count) { return (count + LANES - 1) & -LANES; }

FN Ints lane_numbers(void) {
  Ints v = {0};
  UNROLL for (int i = 0; i < LANES; i++) v[i] = i;
  return v;
}

// Lane i of the result is lane index[i] of a followed by b.
FN Ints shuffle(Ints a, Ints b, Ints index) {
#if defined(__clang__)
  Ints v;
  UNROLL for (int i = 0; i < LANES; i++) v[i] = index[i] < LANES ? a[index[i]] : b[index[i] - LANES];
  return v;
#else
  return __builtin_shuffle(a, b, index);
#endif
}

FN Words shuffle_bytes(Words a, Words index) {
#if defined(__clang__)
  Bytes v;
  UNROLL for (int i = 0; i < 4 * LANES; i++) v[i] = ((Bytes)a)[((Bytes)index)[i]];
  return (Words)v;
#else
  return (Words)__builtin_shuffle((Bytes)a, (Bytes)index);
#endif
}

// Takes n vectors from the order of memory to word k of lane i in v[k][i], or back.
FN void deal(Ints *v, int n, int back) {
  const Ints lane = lane_numbers();
  Ints from[MOST_DEALT];
  if (n & (n - 1)) {
    UNROLL for (int k = 0; k < n; k++) from[k] = v[k];
    UNROLL for (int k = 0; k < n; k++) {
      Ints place = back ? (k * LANES + lane) % n * LANES + (k * LANES + lane) / n : lane * n + k;
      UNROLL for (int j = 0; j < n; j++) v[k] = shuffle(v[k], from[j], lane + ((place / LANES == j) & (LANES + place % LANES - lane)));
    }
    return;
  }
  UNROLL for (int round = 0; round < __builtin_ctz(n); round++) {
    UNROLL for (int k = 0; k < n; k++) from[k] = v[k];
    UNROLL for (int k = 0; k < n; k++) {
      v[k] = back ? shuffle(from[k / 2], from[(n + k) / 2], lane / 2 + lane % 2 * LANES + k % 2 * LANES / 2)
                  : shuffle(from[2 * k % n], from[2 * k % n + 1], 2 * lane + 2 * k / n);
    }
  }
}

FN Floats floats_of(Words small) { return __builtin_convertvector((Ints)small, Floats); }

// The lanes of a where a comparison holds, and otherwise those of b.
FN Floats choose(Ints holds, Floats a, Floats b) { return (Floats)((holds & (Ints)a) | (~holds & (Ints)b)); }

// Where the processor has one instruction for the job, a compiler would take several.
#if defined(__AVX2__)
#define INSTRUCTION(Type, name, ...) \
  Type result; \
  __asm__(name : "=v"(result) : __VA_ARGS__); \
  return result
FN Ints widen_bytes(const u8 *from) { INSTRUCTION(Ints, "vpmovzxbd %1, %0", "m"(*(const LaneBytes *)from)); }
FN Ints widen_halves(const u8 *from) { INSTRUCTION(Ints, "vpmovzxwd %1, %0", "m"(*(const LaneHalves *)from)); }
FN Floats at_least(Floats v, float limit) { INSTRUCTION(Floats, "vmaxps %2, %1, %0", "v"(v), "v"(limit - (Floats){0})); }
FN Floats at_most(Floats v, float limit) { INSTRUCTION(Floats, "vminps %2, %1, %0", "v"(v), "v"(limit - (Floats){0})); }
#else
FN Ints widen_bytes(const u8 *from) { return (Ints)shuffle_bytes((Words){*(const Loose32 *)from}, (Words)lane_numbers() + 0x04040400); }
FN Ints widen_halves(const u8 *from) {
  return (Ints)shuffle_bytes((Words){((const Loose32 *)from)[0], ((const Loose32 *)from)[1]}, (Words)lane_numbers() * 0x0202 + 0x08080100);
}
FN Floats at_least(Floats v, float limit) { return choose(v > limit, v, limit - (Floats){0}); }
FN Floats at_most(Floats v, float limit) { return choose(v < limit, v, limit - (Floats){0}); }
#endif

FN Floats saturate_all(Floats v) { return at_most(at_least(v, 0.0f), 1.0f); }

#if defined(__AVX512F__)
FN Floats rough_reciprocals(Floats v) { INSTRUCTION(Floats, "vrcp14ps %1, %0", "v"(v)); }
// One of Newton's steps doubles the 14 bits, in a third of the time of a division.
FN Floats reciprocals(Floats v) {
  const Floats rough = rough_reciprocals(v);
  return rough + rough * (1.0f - v * rough);
}
#else
FN Floats reciprocals(Floats v) { return 1.0f / v; }
#endif

// Rounds an 8-bit code, in range or not, for clamp_into_words. It is then the low half of the word, and the high half is negative.
FN int rounded_byte(float v) { return (int)to_bits(v * -255.0f - 0x1.8p23f); }

#if SATURATES_BYTES
// Clamps signed 16-bit numbers to bytes. In each 16 bytes, the result has eight from a and then eight from b.
FN Ints saturate_bytes(Ints a, Ints b) { INSTRUCTION(Ints, "vpackuswb %2, %1, %0", "v"(a), "v"(b)); }

// Makes each lane's word of its four rounded bytes.
FN Ints clamp_into_words(const Ints *bytes) {
  const Ints lane = lane_numbers(), all = saturate_bytes(saturate_bytes(bytes[0], bytes[1]), saturate_bytes(bytes[2], bytes[3]));
  return (Ints)shuffle_bytes((Words)all, (Words)((lane / 4 * 16 + lane % 4) * 0x01010101 + 0x0c080400));
}
#else
FN Ints clamp_into_words(const Ints *bytes) { __builtin_unreachable(); }
#endif

// Within each 16 bytes, makes a word of each of the four cells of three bytes that start at byte first.
FN Ints add_fourth_bytes(Ints v, int first) {
  const Ints lane = lane_numbers();
  return (Ints)shuffle_bytes((Words)v, (Words)((lane / 4 * 16 + lane % 4 * 3 + first) * 0x01010101 + 0x02020100));
}

// The reverse, which leaves the cells at the start of each 16 bytes.
FN Ints drop_fourth_bytes(Ints v) {
  const Ints lane = lane_numbers();
  Ints index = lane / 4 * 0x10101010;
  UNROLL for (int i = 0; i < 4; i++) index += (lane % 4 * 4 + i) * 4 / 3 % 16 << 8 * i;
  return (Ints)shuffle_bytes((Words)v, (Words)index);
}

// The bytes that read_lanes and write_lanes touch.
FN int lanes_touch(int cell_bytes) { return LANES * (cell_bytes == 3 ? 4 : cell_bytes); }

// Gives each lane one of LANES cells, with word k of it in words[k]. What follows a cell of one or two bytes is zero.
FN void read_lanes(Ints *words, const u8 *from, int cell_bytes) {
  const Ints lane = lane_numbers();
  const int n = divide_up(cell_bytes, 4);
  if (cell_bytes <= 2) {
    words[0] = cell_bytes == 1 ? widen_bytes(from) : widen_halves(from);
  } else if (cell_bytes == 3) {
    // First each four cells go to their own 16 bytes, since most processors can shuffle bytes only within those.
    const Ints all = (Ints) * (const Words *)from;
    words[0] = add_fourth_bytes(shuffle(all, all, lane / 4 * 3 + lane % 4), 0);
  } else if (cell_bytes % 4) {
    ROLLED for (int i = 0; i < LANES; i++) __builtin_memcpy((u8 *)words + 4 * n * i, from + cell_bytes * i, cell_bytes);
  } else {
    UNROLL for (int k = 0; k < n; k++) words[k] = (Ints)((const Words *)from)[k];
  }
  deal(words, n, 0);
}

// The reverse, which spoils words.
FN void write_lanes(Ints *words, u8 *to, int cell_bytes) {
  const Ints lane = lane_numbers();
  const int n = divide_up(cell_bytes, 4);
  deal(words, n, 1);
  if (cell_bytes == 1) {
    const Ints fours = (Ints)shuffle_bytes((Words)words[0], (Words)(lane / 4 * 0x10101010 + 0x0c080400)), all = shuffle(fours, fours, lane * 4 % LANES);
    __builtin_memcpy(to, &all, LANES);
  } else if (cell_bytes == 2) {
    *(LaneHalves *)to = __builtin_convertvector(words[0], LaneHalves);
  } else if (cell_bytes == 3) {
    const Ints fours = drop_fourth_bytes(words[0]);
    *(Words *)to = (Words)shuffle(fours, fours, lane * 4 / 3 % LANES);
  } else if (cell_bytes % 4) {
    ROLLED for (int i = 0; i < LANES; i++) __builtin_memcpy(to + cell_bytes * i, (u8 *)words + 4 * n * i, cell_bytes);
  } else {
    UNROLL for (int k = 0; k < n; k++) ((Words *)to)[k] = (Words)words[k];
  }
}

// Asks for memory ahead of need, since the processor does not follow so many short rows. A wrong address does no harm.
FN void prefetch_bytes(const u8 *from, int count) {
  UNROLL for (int i = 0; i < divide_up(count, 64); i++) __builtin_prefetch(from + 64 * i, 0, 2);
}

// Takes a line with room before and after it, so that vectors may overrun it. schedule_cpu.go bounds the scratch.
// What they find there must be an ordinary number: it may be given a weight of 0, and a denormal would be slow.
FN float *take_floats(float **scratch, i64 count) {
  float *line = *scratch + LINE_BEFORE;
  *scratch = line + (count + 15) / 16 * 16 + LINE_AFTER;
  __builtin_memset(line + count, 0, sizeof(float) * LINE_AFTER);
  return line;
}
