// Resampling a tile of the output when the input under it fits in shared memory, as it does up to a ratio of about 10:1.
//
// There are three steps, with a barrier between them:
//   1. Threads work out the windows of the tile's columns and rows, and put them in tables: gpu_windows.h.
//   2. They filter runs of the input vertically, from global memory into the stage.
//   3. Each filters a block horizontally, from the stage into its registers.
//
// The stage is a buffer in shared memory, and holds quads. A quad is four values of one input column, which have the same
// horizontal weights and are moved by one instruction: one component of four rows, two components of two rows, or all the
// components of one row.
// u and v are the output's coordinates along and across the input's rows.

FN int quad_rows(int pass) { return pass_components(pass, 4) > 2 ? 1 : 4 / pass_components(pass, 4); }

// The index within a quad of component c of one of its rows.
FN int in_quad(int pass, int row, int c) { return row * pass_components(pass, 4) + pass_components(pass, c); }

// A gap after every eighth quad spreads the threads of a warp over the banks of shared memory. So a column takes 18 bytes
// on average, and its quad starts at the multiple of 16 at or before that.
#define COLUMN_BYTES 18
FN float4 *quad_at(const float *shared, int bytes) { return (float4 *)((u8 *)shared + (bytes & ~15)); }

FN Windows windows_in(const Layer *l, int pass, int axis, const float *shared) {
  const Lines lines = l->lines[2 + 2 * pass + axis];
  const Windows table = {(float *)shared + lines.origin, lines.pitch, TAPS(l, pass, axis)};
  return table;
}

FN int quads_of(int pass, Rect extent) { return divide_up(extent.y1 - extent.y0, quad_rows(pass)); }

// A block can straddle the picture's edge, so the entries beyond it are those of the nearest sample inside. The table of
// the rows starts with the margin, so that a block's first row starts a quad.
FN void tabulate_pass(const Args *a, const Layer *l, int pass, Rect tile, float *shared) {
  const Rect inside = as_input_lies(samples_for(l, pass, tile), SWAP(l)), e = extent_of(pass, a->tile_w, a->tile_h, SWAP(l));
  const Rect corner = extent_of(pass, tile.x0, tile.y0, SWAP(l));
  ROLLED for (int u = e.x0 + (int)threadIdx.x; u < e.x1; u += THREADS) {
    const int i = SLIDE(pass) ? corner.x1 + u : within(corner.x1 + u, inside.x0, inside.x1 - 1);
    tabulate(&l->axes[pass][0], windows_in(l, pass, 0, shared), u, i, 1.0f, SLIDE(pass), (u32)u % (BLOCK_W / target_sub_x(pass)) * SLIDE(pass));
  }
  ROLLED for (int entry = THREADS - 1 - threadIdx.x; entry < quads_of(pass, e) * quad_rows(pass); entry += THREADS) {
    const int i = SLIDE(pass) ? corner.y1 + entry : within(corner.y1 + e.y0 + entry, inside.y0, inside.y1 - 1);
    tabulate(&l->axes[pass][1], windows_in(l, pass, 1, shared), entry, i, row_unit(pass), SLIDE(pass), (u32)entry % SLIDING_ROWS * SLIDE(pass));
  }
}

// The input columns that the stage holds.
typedef struct {
  int from, to;
  int bytes;  // where column 0 would be, from the start of shared memory
} Staged;

FN Staged staged_columns(const Args *a, const Layer *l, int pass, const float *shared, int swap) {
  const Windows table = windows_in(l, pass, 0, shared);
  const Rect e = extent_of(pass, a->tile_w, a->tile_h, swap);
  const int first = to_bits(table.lines[e.x0]), last = to_bits(table.lines[e.x1 - 1]), from = least(first, last);
  const Staged st = {from & -RUN(pass), most(first, last) + table.taps, 4 * l->lines[pass].origin - (from & -8) * COLUMN_BYTES};
  return st;
}

#define MOST_AT_ONCE 4

// Adds taps k to k+count-1 of a quad's rows to the quads of a run.
FN void add_taps(const Layer *l, int pass, Windows table, const float *tops, int k, int count, int column, int how, float (*sums)[4]) {
  RunWords runs[MOST_AT_ONCE][4];
  OVER(row, j, 0, 0, quad_rows(pass), count) read_run(l, pass, &runs[j][row], column, to_bits(tops[row]), k + j, how);
  UNROLL for (int j = 0; j < count; j++) {
    float weights[4];
    read_line(weights, table.lines + (k + j + 1) * table.pitch, 0, quad_rows(pass));
    OVER(i, row, 0, 0, RUN(pass), quad_rows(pass)) {
      float alpha = 1.0f;
      if (in_pass(pass, ALPHA)) {
        alpha = run_alpha(l, pass, &runs[j][row], column, i);
        sums[i][in_quad(pass, row, ALPHA)] += weights[row] * alpha;
        alpha = colour_weight(alpha, l->premultiplied);
      }
      EACH(c, if (c != ALPHA && in_pass(pass, c)) {
        sums[i][in_quad(pass, row, c)] += weights[row] * (raw_unit(IN.c[c].bits) / row_unit(pass)) * alpha * unpack(l, c, runs[j][row].planes[IN.c[c].plane], i);
      })
    }
  }
}

// The loads of several taps are in flight together.
FN void filter_run(const Layer *l, int pass, Windows table, int column, float (*sums)[4]) {
  const int at_once = FIXED_WINDOWS ? least(table.taps, MOST_AT_ONCE) : 2;
  float tops[4];
  read_line(tops, table.lines, 0, quad_rows(pass));
  if (!is_wide(l, pass, column)) {
    ROLLED for (int k = 0; k < table.taps; k++) add_taps(l, pass, table, tops, k, 1, column, BYTEWISE, sums);
    return;
  }
  int k = 0;
  ROLLED for (; k + at_once <= table.taps; k += at_once) add_taps(l, pass, table, tops, k, at_once, column, WIDE, sums);
  if (table.taps % at_once) add_taps(l, pass, table, tops, k, FIXED_WINDOWS ? table.taps % at_once : 1, column, WIDE, sums);
}

// For a pass that slides: reads a run of input row top + j, and adds it to each of SLIDING_ROWS output rows whose window has it.
FN void add_row(const Layer *l, int pass, Windows table, int top, int j, int column, int how, float (*sums)[4]) {
  const Axis *axis = &l->axes[pass][1];
  RunWords run;
  float weights[SLIDING_ROWS];
  read_run(l, pass, &run, column, within(top + j, axis->lo, axis->hi - 1), 0, how);
  read_line(weights, table.lines + (j + 1) * table.pitch, 0, SLIDING_ROWS);
  UNROLL for (int i = 0; i < RUN(pass); i++) {
    const float alpha = in_pass(pass, ALPHA) ? run_alpha(l, pass, &run, column, i) : 1.0f;
    EACH(c, if (in_pass(pass, c)) {
      const float v = c == ALPHA ? alpha : raw_unit(IN.c[c].bits) / row_unit(pass) * alpha * unpack(l, c, run.planes[IN.c[c].plane], i);
      UNROLL for (int row = 0; row < SLIDING_ROWS; row++) {
        if ((u32)(j - row * SLIDE(pass)) < (u32)table.taps) sums[row / quad_rows(pass) * RUN(pass) + i][in_quad(pass, row % quad_rows(pass), c)] += weights[row] * v;
      }
    })
  }
}

// As filter_run, for SLIDING_ROWS rows. Columns outside the picture weigh nothing, and are left at zero.
FN void slide_run(const Layer *l, int pass, Windows table, int column, float (*sums)[4]) {
  const int top = to_bits(table.lines[0]), rows = table.taps + (SLIDING_ROWS - 1) * SLIDE(pass);
  if (column < 0 || column * IN.c[pass].sub_x >= l->width) return;
  if (is_wide(l, pass, column)) {
    UNROLL for (int j = 0; j < rows; j++) add_row(l, pass, table, top, j, column, WIDE, sums);
  } else {
    ROLLED for (int j = 0; j < rows; j++) add_row(l, pass, table, top, j, column, BYTEWISE, sums);
  }
}

// Step 2 for one pass. Each item of work is one run of a row of quads or, if the pass slides, of as many rows of quads as hold
// SLIDING_ROWS rows.
FN void stage_pass(const Args *a, const Layer *l, int pass, float *shared) {
  const Staged st = staged_columns(a, l, pass, shared, SWAP(l));
  const int stacked = SLIDE(pass) ? SLIDING_ROWS / quad_rows(pass) : 1;
  const u32 runs = divide_up(st.to - st.from, RUN(pass)), items = runs * (quads_of(pass, extent_of(pass, a->tile_w, a->tile_h, SWAP(l))) / stacked);
  const float per_run = reciprocal((float)runs);
  ROLLED for (u32 item = threadIdx.x; item < items; item += THREADS) {
    const int band = (int)(((float)item + 0.5f) * per_run), column = st.from + (int)(item - band * runs) * RUN(pass);
    Windows table = windows_in(l, pass, 1, shared);
    table.lines += band * stacked * quad_rows(pass);
    float sums[8][4];
    OVER(i, j, 0, 0, 8, 4) sums[i][j] = -0.0f;
    if (SLIDE(pass)) slide_run(l, pass, table, column, sums);
    else filter_run(l, pass, table, column, sums);
    OVER(i, quad, 0, 0, RUN(pass), stacked) {
      const float *sum = sums[quad * RUN(pass) + i];
      const float4 made = {sum[0], sum[1], sum[2], sum[3]};
      quad_at(shared, st.bytes + column * COLUMN_BYTES)[(band * stacked + quad) * l->lines[pass].pitch + i] = made;
    }
  }
}

// Every thread calls this with a tile that the layer touches.
FN void resample_tile(const Args *a, const Layer *l, Rect tile, float *shared) {
  if (NVIDIA && threadIdx.x / 32 == 2) EACH(pass, if (pass <= SPLIT) prefetch_pass(l, pass, tile))
  if (MIX) __syncthreads();  // the layer before is still being read
  EACH(pass, if (pass <= SPLIT) tabulate_pass(a, l, pass, tile, shared))
  __syncthreads();
  await_earlier_kernels();
  admit_next_kernel();  // the next kernel can make its tables while this one works
  EACH(pass, if (pass <= SPLIT) stage_pass(a, l, pass, shared))
  __syncthreads();
}

// Step 3: filters one pass's components of the block that starts x, y pixels from the tile's corner.
FN void gather_pass(const Args *a, const Layer *l, int pass, const float *shared, Block *b, u32 x, u32 y, int swap) {
  const Rect e = extent_of(pass, BLOCK_W, BLOCK_H, swap), corner = extent_of(pass, x, y, swap);
  const Windows table = windows_in(l, pass, 0, shared);
  const int pitch = l->lines[pass].pitch, origin = staged_columns(a, l, pass, shared, swap).bytes + (u32)corner.y1 / quad_rows(pass) * 16 * pitch;
  const float *line = table.lines + corner.x1;
  float entries[BLOCK_W + BLOCK_H];
  int places[BLOCK_W + BLOCK_H];
  read_line(entries + 1, line, e.x0, e.x1);
  UNROLL for (int u = e.x0; u < e.x1; u++) places[u + 1] = origin + to_bits(entries[u + 1]) * COLUMN_BYTES;
#define SUM(c, u, v) (*(swap ? &AT(b, c, v, u) : &AT(b, c, u, v)))
  EACH(c, if (in_pass(pass, c)) OVER(u, v, e.x0, e.y0, e.x1, e.y1) SUM(c, u, v) = -0.0f)
  EACH_TAP for (int k = 0; k < table.taps + (e.x1 - 1) * SLIDE(pass); k++) {
    read_line(entries + 1, line += table.pitch, e.x0, e.x1);
    OVER(quad, u, 0, e.x0, quads_of(pass, e), e.x1) {
      if (SLIDE(pass) && (u32)(k - u * SLIDE(pass)) >= (u32)table.taps) continue;
      const float4 read = quad_at(shared, places[SLIDE(pass) ? 1 : u + 1] + k * COLUMN_BYTES)[quad * pitch];
      const float values[4] = {read.x, read.y, read.z, read.w};
      UNROLL for (int row = 0; row < quad_rows(pass); row++) {
        const int v = e.y0 + quad * quad_rows(pass) + row;
        EACH(c, if (in_pass(pass, c) && v < e.y1) SUM(c, u, v) += entries[u + 1] * values[in_quad(pass, row, c)])
      }
    }
  }
  if (in_pass(pass, ALPHA)) {
    OVER(u, v, e.x0, e.y0, e.x1, e.y1) {
      const float alpha = SUM(ALPHA, u, v), factor = unweight(alpha);
      EACH(c, if (c != ALPHA && in_pass(pass, c)) SUM(c, u, v) = straight_colour(l->premultiplied, l->black[c > 0], c, SUM(c, u, v), factor, 1.0f))
      SUM(ALPHA, u, v) = alpha - ALPHA_FLOOR;
    }
  }
}

// Fills b with the resampled block that starts x, y pixels from the tile's corner.
FN void gather_block(const Args *a, const Layer *l, const float *shared, Block *b, int x, int y) {
  // Chroma goes first, so that the alpha left in the block is at full resolution.
  if (SWAP(l)) {
    EACH(i, if (i <= SPLIT) gather_pass(a, l, SPLIT - i, shared, b, x, y, 1))
  } else {
    EACH(i, if (i <= SPLIT) gather_pass(a, l, SPLIT - i, shared, b, x, y, 0))
  }
}
