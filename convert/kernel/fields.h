// Load and store: between samples and the words that hold a run of cells.

FN int sample_bit(const Format *f, int c, int i) {
  const Component *k = &f->c[c];
  return i / k->per_cell * f->p[k->plane].cell_bytes * 8 + k->at[i % k->per_cell];
}

FN int last_cell(const PlaneLayout *p, int width) { return (u32)(width - 1) / (u32)p->cell_pixels; }

// Whether byte at of a cell is missing, because the cell is the short last one of a row of width pixels.
FN int cut_off(const PlaneLayout *p, int width, int cell, int at) {
  return p->short_bytes && at >= p->short_bytes && width <= cell * p->cell_pixels + p->short_pixels;
}

// A sample, still in its word.
typedef struct {
  u32 word;
  int shift;
} Field;

// Two bytes of some words, in the low half of the result. The high half may be anything.
FN u32 two_bytes(const u32 *words, int low, int high) {
#if NVIDIA
  return __byte_perm(words[low / 4], words[high / 4], low % 4 | (4 + high % 4) << 4);
#else
  return (words[low / 4] >> low % 4 * 8 & 0xff) | words[high / 4] >> high % 4 * 8 << 8;
#endif
}

FN Field field_at(int c, const u32 *words, int i) {
  int bit = sample_bit(&IN, c, i);
  Field field = {words[bit / 32], bit % 32};
  if (IN.high_byte) field.word = two_bytes(words, bit / 8, bit / 8 + IN.high_byte), field.shift = bit % 8;
  return field;
}

FN float raw_value(int c, Field field) { return raw_field(field.word, field.shift, IN.c[c].bits); }

// As raw_value, for any format: the field may be an index into the layer's palette.
FN float load_value(const Layer *l, int c, Field field) {
  if (!IN.palette) return raw_value(c, field);
  const u32 index = field.word >> field.shift & 0xff;
  return raw_field(l->planes[1].data[index * IN.p[1].cell_bytes + IN.c[c].palette_byte], 0, IN.c[c].bits);
}

// Sample i of component c, as raw_field gives it: raw_unit scales it to code / 2^bits.
FN float unpack(const Layer *l, int c, const u32 *words, int i) { return load_value(l, c, field_at(c, words, i)); }

// An 8x8 Bayer pattern between -½ and ½.
FN float dither_at(int x, int y) {
  int d = x ^ y;
  int rank = (d & 1) << 5 | (y & 1) << 4 | (d & 2) << 2 | (y & 2) << 1 | (d & 4) >> 1 | (y & 4) >> 2;
  return (float)rank * (1.0f / 64) - 63.0f / 128;
}

// The field for a value v from 0 to 1 at sample x, y of component c. Adding 2^23 rounds a code to
// nearest and leaves it in the low bits; pack removes the exponent.
FN u32 quantise(const Args *a, int c, float v, int x, int y) {
  int bits = OUT.c[c].bits;
  if (TENSOR) {
    v = v * a->gain[c] + a->bias[c];
    if (OUT.floating) return bits == 32 ? to_bits(v) : half_bits(v);
    v = saturate_unit(v);
  }
  float top = (float)((1 << (bits & 31)) - 1);
  if (DITHER && c != ALPHA) v = saturate_unit(v + dither_at(x, y) * (1.0f / top));
  return to_bits(v * top + 0x1p23f);
}

// Adds sample i of component c to words, which must have started with only the padding bits set.
FN void pack(u32 *words, int c, int i, u32 field) {
  int bit = sample_bit(&OUT, c, i);
  if (OUT.high_byte) {
    const int low = bit / 8, high = low + OUT.high_byte;
    const u32 both = (field - to_bits(0x1p23f)) << bit % 8;
    words[low / 4] += (both & 0xff) << low % 4 * 8;
    words[high / 4] += both >> 8 << high % 4 * 8;
    return;
  }
  words[bit / 32] += (field << bit % 32) - (OUT.floating ? 0 : to_bits(0x1p23f) << bit % 32);
}
