// The host's schedule for halving planes of bytes, with no other change. The weights are then whole sixteenths on each
// axis, so 16-bit integers hold the sums exactly, and the work is less than the wait for memory.

// The weights of input samples 2i - 1 to 2i + 2 in output i.
typedef struct {
  u16 of[4];
} Sixteenths;

FN Sixteenths sixteenths(const Axis *axis) {
  const Window w = window_at(axis, 1);
  Sixteenths s = {{0}};
  float total = 0.0f;
  for (int k = 0; k < w.end - w.start; k++) total += weight_at(axis, w.t + (float)k * axis->scale);
  for (int k = 0; k < w.end - w.start; k++) s.of[w.start - axis->lo - 1 + k] = (u16)(weight_at(axis, w.t + (float)k * axis->scale) * 16 / total + 0.5f);
  return s;
}

// The sums down the picture of a row's even bytes, and of its odd ones.
typedef struct {
  u16 *even, *odd;
} Sums;

// Each of the two steps asks for one of the rows that will be new to the next output row.
FN void sum_down(Sums to, const u8 *const *rows, Sixteenths weights, int bytes, const u8 *ahead) {
  for (int next = 0; next < bytes; next += 4 * LANES) {
    const int x = least(next, bytes - 4 * LANES);
    Halves both = {0}, odd = {0};
    UNROLL for (int k = 0; k < 4; k++) {
      const Halves v = *(const Halves *)(rows[k] + x);
      both += v * weights.of[k], odd += (v >> 8) * weights.of[k];
    }
    prefetch_bytes(ahead + x, 4 * LANES);
    *(Halves *)(to.even + x / 2) = both - (odd << 8), *(Halves *)(to.odd + x / 2) = odd;
  }
}

// Rounds 256ths to nearest, and a tie to even, as floats do.
FN Halves weigh(Sixteenths weights, const u16 *a, const u16 *b, const u16 *c, const u16 *d) {
  const Halves sum = *(const Halves *)a * weights.of[0] + *(const Halves *)b * weights.of[1] + *(const Halves *)c * weights.of[2] + *(const Halves *)d * weights.of[3];
  return (sum + 127 + (sum >> 8 & 1)) >> 8;
}

FN void sum_across(u8 *out, Sums s, Sixteenths weights, int bytes, int cell_bytes, const u8 *ahead, const u8 *out_ahead) {
  for (int next = 0; next < bytes; next += 2 * LANES) {
    const int x = least(next, bytes - 2 * LANES);
    const u16 *even = s.even + x, *odd = s.odd + x;
    prefetch_bytes(ahead + 2 * x, 4 * LANES);
    prefetch_bytes(out_ahead + x, 2 * LANES);
    if (cell_bytes == 1) {
      *(HalfBytes *)(out + x) = __builtin_convertvector(weigh(weights, odd - 1, even, odd, even + 1), HalfBytes);
    } else {
      // This filters at every cell, and keeps every second.
      const Halves cells = weigh(weights, even - 1, even, even + 1, even + 2) | weigh(weights, odd - 1, odd, odd + 1, odd + 2) << 8;
      *(LaneHalves *)(out + x) = __builtin_convertvector((Ints)cells, LaneHalves);
    }
  }
}

// At the picture's edge a window is cut, and what is left of it has all the weight. down is what is left of 16.
OUTLINED void sum_at_edge(u8 *out, Sums s, const Sixteenths *weights, int down, int from, int to, int cells, int cell_bytes) {
  ROLLED for (int i = from; i < to; i++) ROLLED for (int byte = 0; byte < cell_bytes; byte++) {
    int sum = 0, across = 0;
    ROLLED for (int cell = most(2 * i - 1, 0); cell < least(2 * i + 3, 2 * cells); cell++) {
      const int x = cell * cell_bytes + byte, weight = weights->of[cell - 2 * i + 1];
      sum += weight * (x & 1 ? s.odd : s.even)[x >> 1], across += weight;
    }
    out[i * cell_bytes + byte] = (u8)to_bits((float)sum / (float)(down * across) + 0x1p23f);
  }
}

FN void halve_rows(const Args *a, int p, int from, int to, Sums sums, int cell_bytes) {
  const Surface in = a->layer.planes[p], out = a->out[p];
  const Axis *axes = a->layer.axes[SPLIT && p > 0];
  const Sixteenths across = sixteenths(&axes[0]), down = sixteenths(&axes[1]);
  const int cells = a->width / IN.p[p].cell_pixels;
  for (int y = from; y < to; y++) {
    const u8 *rows[4];
    UNROLL for (int k = 0; k < 4; k++) rows[k] = row_of(&in, within(2 * y - 1 + k, 0, 2 * out.rows - 1));
    Sixteenths weights = down;
    if (y == 0) weights.of[0] = 0;
    if (y == out.rows - 1) weights.of[3] = 0;
    const int kept = weights.of[0] + weights.of[1] + weights.of[2] + weights.of[3];
    u8 *row = row_of(&out, y);
    sum_down(sums, rows, weights, 2 * cells * cell_bytes, row_of(&in, 2 * y + 3));
    sum_across(row, sums, across, cells * cell_bytes, cell_bytes, row_of(&in, 2 * y + 4), row_of(&out, y + 1));
    sum_at_edge(row, sums, &across, kept, 0, kept == 16 ? 1 : cells - 1, cells, cell_bytes);
    sum_at_edge(row, sums, &across, kept, cells - 1, cells, cells, cell_bytes);
  }
}

void gstgpu_direct(const Args *a, const u32 block[3], const u32 grid[3], float *scratch) {
  const Sums sums = {(u16 *)take_floats(&scratch, a->width), (u16 *)take_floats(&scratch, a->width)};
  const int top = block[1] * a->tile_h, bottom = least(top + a->tile_h, a->height);
  ROLLED for (int p = 0; p < IN.planes; p++) {
    if (IN.p[p].cell_bytes == 1) halve_rows(a, p, top / IN.p[p].sub_y, bottom / IN.p[p].sub_y, sums, 1);
    else halve_rows(a, p, top / IN.p[p].sub_y, bottom / IN.p[p].sub_y, sums, 2);
  }
}
