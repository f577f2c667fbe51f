// The arithmetic of cpu_columns.h. It is in floats where alpha weights colour, and otherwise in 16-bit integers, which are
// twice as many to a vector. A unit is as many bytes of a frame as one sum has.

// The component that a byte of a cell of the output's plane p is filtered from, or -1 for padding and for opaque alpha.
FN int component_at(int p, int byte) {
  int found = -1;
  EACH(c, if (IN.c[c].bits && OUT.c[c].bits && OUT.c[c].plane == p && OUT.c[c].at[0] == 8 * byte) found = c)
  return found;
}

#if KEEPS_ALPHA

// Whether the filter has negative weights, and so can give a value beyond the codes that exist.
#define RINGS (METHOD == BICUBIC || METHOD == LANCZOS)

#define UNIT 4
typedef Floats Sums;

FN void convert_weights(const Weights *t) {}
FN Sums spread_weight(const float *weight) { return *weight - (Floats){0}; }
FN Sums times(Sums v, Sums weight) { return v * weight; }

// A unit is a pixel. Its top byte is shifted down, and the others are only masked, which leaves them this many bits up.
FN int byte_shift(int byte) { return byte < 3 ? 8 * byte : 0; }
FN Floats byte_of(Words pixels, int byte) { return floats_of(byte < 3 ? pixels & 0xffu << 8 * byte : pixels >> 24); }

// Gives one row's share in the sum of each byte of a unit.
FN void weigh_units(Sums *shares, Words units, Sums weight) {
  const int alpha = IN.c[ALPHA].at[0] / 8;
  const Floats share = weight * (byte_of(units, alpha) + (float)(255 << byte_shift(alpha)) * ALPHA_FLOOR);
  UNROLL for (int byte = 0; byte < UNIT; byte++) shares[byte] = byte == alpha ? share : share * byte_of(units, byte);
}

// Makes units of plane p from the sums of their bytes. first is how many bytes into a row they start.
FN Words round_units(const Sums *sums, int p, int first) {
  const Floats alpha = sums[OUT.c[ALPHA].at[0] / 8];
  const Floats factor = reciprocals(RINGS ? choose(alpha * alpha > 0x1p-80f, alpha, 0x1p-40f - (Floats){0}) : alpha);
  Words units = {0};
  EACH(c, {
    const float code = (float)(1 << byte_shift(IN.c[c].at[0] / 8)), rounder = code * 0x1p23f;
    Floats v = c == ALPHA ? alpha : sums[OUT.c[c].at[0] / 8] * factor;
    if (RINGS) v = at_most(at_least(v, 0.0f), 255.0f * code);
    units += ((Words)(v + rounder) << OUT.c[c].at[0]) - (to_bits(rounder) << OUT.c[c].at[0]);
  })
  return units;
}

#else

// A weight has 14 bits after the point, and a product drops 15. A code, less 128, starts with 8 bits after the point. So it has
// 7 once filtered down, and 6 once filtered across, which leaves room for ringing to double it each time.
#define UNIT 2
#define WHOLE_WEIGHT 16384.0f
typedef Shorts Sums;

// Each weight becomes two equal integers, in the place of its float. Their running total is rounded, so they add up exactly.
OUTLINED void convert_weights(const Weights *t) {
  for (int lane = 0; lane < t->lanes; lane += LANES) {
    Floats *weights = (Floats *)weights_of(t, lane), total = {0};
    Words before = (Words)(total + 0x1.8p23f);
    for (int k = 0; k < t->taps; k++) {
      total += weights[k];
      const Words after = (Words)(total * WHOLE_WEIGHT + 0x1.8p23f);
      weights[k] = (Floats)(((after - before) & 0xffff) * 0x10001), before = after;
    }
  }
}

FN Sums spread_weight(const float *weight) { return (Sums)(*(const int *)weight + (Ints){0}); }
FN Sums times(Sums v, Sums weight) { return scaled_product(v, weight); }

FN void weigh_units(Sums *shares, Words units, Sums weight) {
  const Halves centred = (Halves)units ^ 0x8080;
  shares[0] = times((Sums)(centred << 8), weight), shares[1] = times((Sums)(centred & 0xff00), weight);
}

// Rounds to nearest, and a tie to even, as floats do.
FN Words round_units(const Sums *sums, int p, int first) {
  Sums codes[UNIT];
  UNROLL for (int i = 0; i < UNIT; i++) {
    codes[i] = component_at(p, (first + i) % OUT.p[p].cell_bytes) < 0 ? ALL_ONES : (sums[i] + 31 + (sums[i] >> 6 & 1)) >> 6;
  }
  return (Words)pair_codes(codes[0], codes[1]);
}

#endif
