// Resampling a tile of the output from any format, at any alignment and with windows of any width.
//
// A pass goes down the tile in bands of STAGE_LINES lines, a line being one row of one component. Threads first filter runs of
// the input vertically into a buffer called the stage. Then each takes one column and filters the stage horizontally into the
// tile, turning it on the way if need be. The stage is at the start of shared memory, and the layer's lines say where each
// component of the tile is.

#define TAPS_AT_ONCE 4  // rows whose loads are in flight together

// One gap in 32 spreads accesses at any power-of-two stride over all the banks.
FN u32 skew(u32 column) { return column + column / 32; }

FN int band_rows(int pass) {
  int n = pass_components(pass, 4);
  return STAGE_LINES / (n == 3 ? 4 : n);
}

FN float row_weight(const Axis *axis, Window w, int k) { return k < w.end ? weight_at(axis, w.t + (float)(k - w.start) * axis->scale) : 0.0f; }

// If a band's vertical weights are costly to compute and there is room, they are worked out once into a table that follows the
// stage in shared memory. This gives the floats that each row has in that table, or 0 if there is no table.
FN int weights_pitch(const Axis *axis, int pass) {
  int pitch = divide_up(axis->taps, TAPS_AT_ONCE) * TAPS_AT_ONCE;
  return (METHOD == BICUBIC || METHOD == LANCZOS || METHOD == SINC || METHOD == GAUSSIAN) && pitch * band_rows(pass) <= WEIGHT_FLOATS ? pitch : 0;
}

FN void tabulate_band(const Axis *axis, int pass, float *stage, int top) {
  const u32 pitch = weights_pitch(axis, pass), sharing = THREADS / band_rows(pass), row = threadIdx.x / sharing;
  if (!pitch) return;
  Window w = window_at(axis, top + row);
  ROLLED for (u32 k = threadIdx.x % sharing; k < pitch; k += sharing) stage[STAGE_LINES * STAGE_PITCH + row * pitch + k] = row_weight(axis, w, w.start + k);
}

// Adds rows k to k+taps-1 of a window to sums, and returns the sum of their weights. Rows past
// its end weigh nothing: a branch here would make each load wait for the one before.
FN float add_rows(const Layer *l, int pass, Window w, const float *table, int k, int taps, int column, float (*sums)[RUN_LIMIT], int how) {
  const Axis *axis = &l->axes[pass][1];
  RunWords runs[TAPS_AT_ONCE];
  UNROLL for (int j = 0; j < taps; j++) read_run(l, pass, &runs[j], column, tap_index(axis, j ? least(k + j, w.end - 1) : k), 0, how);
  float weights[TAPS_AT_ONCE], total = -0.0f;
  if (weights_pitch(axis, pass)) {
    read_line(weights, table + k - w.start, 0, taps);
  } else {
    UNROLL for (int j = 0; j < taps; j++) weights[j] = row_weight(axis, w, k + j);
  }
  UNROLL for (int j = 0; j < taps; j++) {
    float weight = weights[j];
    total += weight;
    UNROLL for (int i = 0; i < RUN(pass); i++) {
      float alpha = in_pass(pass, ALPHA) ? run_alpha(l, pass, &runs[j], column, i) : 1.0f;
      sums[ALPHA][i] += weight * alpha;
      if (in_pass(pass, ALPHA)) alpha = colour_weight(alpha, l->premultiplied);
      EACH(c, if (c != ALPHA && in_pass(pass, c)) sums[c][i] += weight * raw_unit(IN.c[c].bits) * alpha * unpack(l, c, runs[j].planes[IN.c[c].plane], i))
    }
  }
  return total;
}

// Adds a window of rows to sums, and returns the sum of their weights.
FN float filter_run(const Layer *l, int pass, Window w, const float *table, int column, float (*sums)[RUN_LIMIT]) {
  float total = 0.0f;
  int k = w.start;
  if (is_wide(l, pass, column)) {
    ROLLED for (; k + 2 < w.end; k += TAPS_AT_ONCE) total += add_rows(l, pass, w, table, k, TAPS_AT_ONCE, column, sums, WIDE);
    if (k < w.end) total += add_rows(l, pass, w, table, k, 2, column, sums, WIDE);
  } else {
    ROLLED for (; k < w.end; k++) total += add_rows(l, pass, w, table, k, 1, column, sums, BYTEWISE);
  }
  return total;
}

// Fills the stage with columns from..to-1 of the input, filtered down to rows top..top+rows-1.
FN void stage_band(const Layer *l, int pass, float *stage, int from, int to, int top, int rows) {
  const int run = RUN(pass);
  u32 runs = divide_up(to - from, run), per_run = (u32)(0x1p20f * reciprocal((float)runs)) + 2;
  ROLLED for (u32 item = threadIdx.x; item < runs * rows; item += THREADS) {
    u32 row = item * per_run >> 20, offset = (item - row * runs) * run;
    int column = from + offset;
    Window w = window_at(&l->axes[pass][1], top + row);
    float sums[4][RUN_LIMIT] = {{0.0f}};
    const float *table = stage + STAGE_LINES * STAGE_PITCH + row * weights_pitch(&l->axes[pass][1], pass);
    float norm = reciprocal(filter_run(l, pass, w, table, column, sums));
    EACH(c, if (in_pass(pass, c)) {
      float *line = stage + (pass_components(pass, c) * band_rows(pass) + row) * STAGE_PITCH;
      UNROLL for (int i = 0; i < run; i++) *(32 % run ? line + skew(offset + i) : line + skew(offset) + i) = sums[c][i] * norm;
    })
  }
}

// Adds the part of a window that the stage holds, input columns from..to-1, to one sum a line.
FN float filter_stage(const Axis *axis, int lines, const float *stage, Window w, int from, int to, float *sums) {
  float total = 0.0f;
  int end = REPEAT ? w.end : least(w.end, to);
  ROLLED for (int k = REPEAT ? w.start : most(w.start, from); k < end; k++) {
    int column = tap_index(axis, k);
    if (REPEAT && (column < from || column >= to)) continue;
    float weight = weight_at(axis, w.t + (float)(k - w.start) * axis->scale);
    const float *tap = stage + skew(column - from);
    UNROLL for (int i = 0; i < lines; i++) sums[i] += weight * tap[i * STAGE_PITCH];
    total += weight;
  }
  return total;
}

FN void resample_pass(const Layer *l, int pass, Rect tile, float *shared) {
  const Axis *axis = &l->axes[pass][0];
  const int run = RUN(pass), band = band_rows(pass), lines = band * pass_components(pass, 4);
  const int stage_columns = STAGE_COLUMNS / run * run, pitch = l->lines[pass].pitch;
  // From here on, left, right, top and bottom are in the input's orientation.
  Rect r = samples_for(l, pass, tile);
  int left = l->swap ? r.y0 : r.x0, right = l->swap ? r.y1 : r.x1, top = l->swap ? r.x0 : r.y0, bottom = l->swap ? r.x1 : r.y1;
  int across = l->swap ? pitch : 1, down = l->swap ? 1 : pitch, mine = left + (int)threadIdx.x < right;
  int at = (r.y0 - (int)((u32)tile.y0 / target_sub_y(pass))) * pitch + r.x0 - (int)((u32)tile.x0 / target_sub_x(pass)) + threadIdx.x * across;
  Window all = windows_of(axis, left, right), w = window_at(axis, left + threadIdx.x);
  ROLLED for (; top < bottom; top += band, at += band * down) {
    float sums[STAGE_LINES] = {0.0f}, total = 0.0f;
    int rows = least(band, bottom - top);
    tabulate_band(&l->axes[pass][1], pass, shared, top);
    // More than one round is needed only when shrinking by tens.
    ROLLED for (int from = (u32)all.start / run * run; from < all.end; from += stage_columns) {
      int to = least(from + stage_columns, all.end);
      __syncthreads();
      stage_band(l, pass, shared, from, to, top, rows);
      __syncthreads();
      if (mine) total += filter_stage(axis, lines, shared, w, from, to, sums);
    }
    if (!mine) continue;
    float norm = reciprocal(total);
    // In a short band, the rows that do not exist are written to its last row. The loop runs upwards so that the real last row is
    // written after them.
    UNROLL for (int y = band - 1; y >= 0; y--) {
      float alpha = sums[lines - band + y], factor = in_pass(pass, ALPHA) ? unweight(alpha) : norm;
      EACH(c, if (made_by_pass(pass, c)) {
        const float sum = sums[pass_components(pass, c) * band + y], premultiplied = in_pass(pass, ALPHA) ? l->premultiplied : 0.0f;
        const float v = c == ALPHA ? alpha * norm - ALPHA_FLOOR : straight_colour(premultiplied, l->black[c > 0], c, sum, factor, total);
        (shared + l->lines[c].origin + at)[least(y, rows - 1) * down] = v;
      })
    }
  }
}

// Every thread calls this with a tile that the layer touches.
FN void resample_tile(const Args *a, const Layer *l, Rect tile, float *shared) {
  await_earlier_kernels();
  resample_pass(l, 0, tile, shared);
  if (SPLIT) resample_pass(l, 1, tile, shared);
  __syncthreads();
}

// Fills b with the resampled block that starts x, y pixels from the tile's corner.
FN void gather_block(const Args *a, const Layer *l, const float *shared, Block *b, u32 x, u32 y) {
  EACH(c, if (IN.c[c].bits) {
    const int sub_x = target_sub_x(c), sub_y = target_sub_y(c), pitch = l->lines[c].pitch;
    const float *corner = shared + l->lines[c].origin + y / sub_y * pitch + x / sub_x;
    UNROLL for (int j = -MARGIN_Y; j < BLOCK_H / sub_y; j++) read_line(&AT(b, c, 0, j), corner + j * pitch, -MARGIN_X, BLOCK_W / sub_x);
  })
}
