// Adds up each component's codes, as they are stored, and with BINS, counts them. Chroma is taken at the first of the
// pixels that share it.

#if BINS
#define COUNT(c, v) count(t->bins[c], v * 256 / (top_code(in, c) + 1))
#else
#define COUNT(c, v)
#endif

#define ADD(c, i, j) \
  if (top_code(in, c)) { \
    const float v = code(in, c, i, j); \
    t->sums[c] += v, t->changes[c] += fabsf(v - code(p.previous, c, i, j)); \
    t->least[c] = fminf(t->least[c], v), t->most[c] = fmaxf(t->most[c], v); \
    COUNT(c, code(in, c, i, j)); \
  }

DEVICE void measure(Image in, int x, int y, Params p, Totals *t) {
  ADD(0, x, y)
  ADD(3, x, y)
  if (x % in.sub_x == 0 && y % in.sub_y == 0) {
    ADD(1, x / in.sub_x, y / in.sub_y)
    ADD(2, x / in.sub_x, y / in.sub_y)
  }
  t->chroma_columns = columns(in, 1), t->chroma_rows = rows(in, 1);
  float brightness = p.weights.x * code(in, 0, x, y);
  if (in.sub_x == 1) brightness += p.weights.y * code(in, 1, x, y) + p.weights.z * code(in, 2, x, y);
  t->dark += brightness <= p.dark ? 1.0f : 0.0f;
}
