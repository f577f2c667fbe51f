// Resampling a tile of the output when windows are narrow, as when enlarging or shrinking a little.
//
// Each thread takes one column of the tile and filters the input's rows horizontally, from global
// into shared memory. After one barrier, each filters a block vertically into its registers.
// u and v are the output's coordinates along and across the input's rows.

// One pass in shared memory: a table, and then the filtered rows. Each has a line for every component,
// which starts four floats in, after the margin. The table's first line has the offset of each output
// row's first filtered row, and the others have its weights.
typedef struct {
  float *table, *rows;
  int pitch, row_pitch, taps;
} Staged;

FN Staged staged_pass(const Layer *l, int pass, const float *shared) {
  const Lines rows = l->lines[pass], table = l->lines[2 + pass];
  const Staged st = {(float *)shared + table.origin, (float *)shared + rows.origin, rows.pitch, rows.pitch * pass_components(pass, 4), l->axes[pass][1].taps};
  return st;
}

FN Rect as_input_lies(Rect r, int swap) {
  Rect turned = {r.y0, r.x0, r.y1, r.x1};
  return swap ? turned : r;
}

// The bytes from one of a pass's samples to the next in plane p; 0 if it has none there.
FN int plane_stride(int pass, int p) {
  int stride = 0;
  EACH(c, if (in_pass(pass, c) && IN.c[c].plane == p) stride = IN.p[p].cell_bytes / IN.c[c].per_cell)
  return stride;
}

// On NVIDIA a byte loaded alone is a raw value already, 2^16 too small. Vertical weights make that up.
FN int bare_bytes(int pass) {
  int all = NVIDIA && !in_pass(pass, ALPHA);
  EACH(c, all &= !in_pass(pass, c) || plane_stride(pass, IN.c[c].plane) % 2)
  return all;
}

// Sample k of each of a pass's components, raw, counting from the given places in the planes.
FN void read_samples(int pass, const u8 *const *from, int k, float *v) {
  u32 words[4][3];
  EACH(p, {
    const int stride = plane_stride(pass, p), unit = stride % 2 ? 1 : stride;
    UNROLL for (int i = 0; i < (stride == 3 ? 3 : stride != 0); i++) read_unit(words[p] + i, from[p] + k * stride + i, 0, unit, WIDE);
  })
  EACH(c, if (in_pass(pass, c)) {
    const u32 *w = words[IN.c[c].plane];
    if (plane_stride(pass, IN.c[c].plane) % 2 == 0) v[c] = raw_value(c, field_at(c, w, 0));
    else v[c] = bare_bytes(pass) ? from_bits(w[IN.c[c].at[0] / 8]) : raw_field(w[IN.c[c].at[0] / 8], 0, 8);
  })
}

FN void tabulate_row(const Axis *axis, int pass, const Staged *st, int entry, int v, int first_row) {
  Window w = window_at(axis, v);
  float total = 0.0f, *column = st->table + entry;
  *column = from_bits((w.start - first_row) * st->row_pitch);
  ROLLED for (int k = 0; k < st->taps; k++) total += column[(k + 1) * TABLE_ROWS] = w.start + k < w.end ? weight_at(axis, w.t + (float)k * axis->scale) : 0.0f;
  float norm = reciprocal(total) * (bare_bytes(pass) ? 0x1p16f : 1.0f);
  ROLLED for (int k = 0; k < st->taps; k++) column[(k + 1) * TABLE_ROWS] *= norm;
}

// The rows that one thread filters: from..to-1 of the stage, whose first is input row first.
// They come in whole groups of ROWS_AT_ONCE, for which the stage has room.
typedef struct {
  int from, to, first;
} RowRange;

// Filters taps input columns from base on into one column of the stage, or adds them.
FN void filter_column(const Layer *l, int pass, const Staged *st, float *column, RowRange rows, int base, const float *weights, int taps, int adding) {
  const Axis *down = &l->axes[pass][1];
  const int at_once = pass_components(pass, 4) * taps > 8 ? ROWS_AT_ONCE / 2 : ROWS_AT_ONCE;
  const u8 *starts[4];
  EACH(p, if (plane_stride(pass, p)) starts[p] = row_from(l->planes[p].data, base, plane_stride(pass, p)))
  // Each half of a warp asks for the rows to come, so that they need not each wait for memory.
  ROLLED for (int y = rows.first + rows.from + at_once + threadIdx.x % 16; NVIDIA && !adding && y < least(rows.first + rows.to, down->hi); y += 16) {
    EACH(p, if (plane_stride(pass, p)) prefetch(row_from(starts[p], most(y, 0), l->planes[p].pitch)))
  }
  column += rows.from * st->row_pitch;
  ROLLED for (int top = rows.first + rows.from; top < rows.first + rows.to; top += at_once, column += at_once * st->row_pitch) {
    float sums[ROWS_AT_ONCE][4];
#define STAGED(j, c) column[(j * pass_components(pass, 4) + pass_components(pass, c)) * st->pitch]
    UNROLL for (int j = 0; j < at_once; j++) {
      const int y = REPEAT ? within(top + j, down->lo, down->hi - 1) : least(top + j, down->hi - 1);
      EACH(c, if (in_pass(pass, c)) sums[j][c] = adding ? STAGED(j, c) : -0.0f)
      const u8 *from[4];
      EACH(p, if (plane_stride(pass, p)) from[p] = row_from(starts[p], y, l->planes[p].pitch))
      UNROLL for (int k = 0; k < taps; k++) {
        float v[4];
        read_samples(pass, from, k, v);
        float alpha = in_pass(pass, ALPHA) ? v[ALPHA] * alpha_unit() + ALPHA_FLOOR : 1.0f;
        const float weight = in_pass(pass, ALPHA) ? colour_weight(alpha, l->premultiplied) : 1.0f;
        sums[j][ALPHA] += weights[k] * alpha;
        EACH(c, if (c != ALPHA && in_pass(pass, c)) sums[j][c] += weights[k] * raw_unit(IN.c[c].bits) * weight * v[c])
      }
    }
    UNROLL for (int j = 0; j < at_once; j++) EACH(c, if (in_pass(pass, c)) STAGED(j, c) = sums[j][c])
  }
}

// Takes the window's samples from k on, taps at a time. So that they can be read at constant
// offsets, a group that would pass the edge moves back, and its extra samples weigh nothing.
FN void filter_group(const Layer *l, int pass, const Staged *st, float *column, RowRange rows, Window w, float norm, int k, int taps, int adding) {
  const Axis *axis = &l->axes[pass][0];
  const int base = least(k, axis->hi - taps);
  float weights[TAP_GROUP];
  UNROLL for (int j = 0; j < taps; j++) {
    weights[j] = base + j >= k && base + j < w.end ? weight_at(axis, w.t + (float)(base + j - w.start) * axis->scale) * norm : 0.0f;
  }
  filter_column(l, pass, st, column, rows, base, weights, taps, adding);
}

FN void stage_pass(const Args *a, const Layer *l, int pass, Rect tile, const Staged *st, int first_row, int groups) {
  const Axis *axis = &l->axes[pass][0];
  const u32 sub_x = target_sub_x(pass), sub_y = target_sub_y(pass);
  const Rect r = as_input_lies(samples_for(l, pass, tile), l->swap);
  const int u0 = l->swap ? tile.y0 / sub_y : tile.x0 / sub_x, v0 = l->swap ? tile.x0 / sub_x : tile.y0 / sub_y;
  // Every row of the table points somewhere valid, since a block can straddle the picture's edge.
  const int entry = THREADS - 1 - threadIdx.x;
  if (entry <= (l->swap ? a->tile_w / sub_x : a->tile_h / sub_y)) tabulate_row(&l->axes[pass][1], pass, st, entry, within(v0 + entry - 1, r.y0, r.y1 - 1), first_row);

  // Where there are few columns, several threads share each.
  const int halvings = r.x1 - r.x0 > THREADS / 2 ? 0 : r.x1 - r.x0 > THREADS / 4 ? 1 : 2;
  const int u = r.x0 + (threadIdx.x & ((THREADS >> halvings) - 1)), part = (threadIdx.x << halvings) / THREADS;
  if (u >= r.x1) return;
  const RowRange rows = {(part * groups >> halvings) * ROWS_AT_ONCE, ((part + 1) * groups >> halvings) * ROWS_AT_ONCE, first_row};
  float *column = st->rows + u - u0, total = 0.0f;
  Window w = window_at(axis, u);
  ROLLED for (int k = 0; k < w.end - w.start; k++) total += weight_at(axis, w.t + (float)k * axis->scale);
  const float norm = reciprocal(total);
  if (axis->taps <= 2) {
    filter_group(l, pass, st, column, rows, w, norm, w.start, 2, 0);
    return;
  }
  filter_group(l, pass, st, column, rows, w, norm, w.start, TAP_GROUP, 0);
  ROLLED for (int k = w.start + TAP_GROUP; k < w.end; k += TAP_GROUP) filter_group(l, pass, st, column, rows, w, norm, k, TAP_GROUP, 1);
}

// Every thread calls this with a tile that the layer touches.
FN void resample_tile(const Args *a, const Layer *l, Rect tile, float *shared) {
  if (MIX) __syncthreads();  // the layer before is still being read
  EACH(pass, if (pass <= SPLIT) {
    const Axis *down = &l->axes[pass][1];
    const Rect r = as_input_lies(samples_for(l, pass, tile), l->swap);
    const int top = window_at(down, r.y0).start, bottom = window_at(down, r.y1 - 1).start;
    const Staged st = staged_pass(l, pass, shared);
    stage_pass(a, l, pass, tile, &st, least(top, bottom), divide_up(most(top, bottom) - least(top, bottom) + st.taps, ROWS_AT_ONCE));
  })
  __syncthreads();
}

// Filters one pass's components of the block x, y from the tile's corner.
FN void gather_pass(const Layer *l, int pass, const float *shared, Block *b, u32 x, u32 y, int swap) {
  const Staged staged = staged_pass(l, pass, shared), *st = &staged;
  const int sub_x = target_sub_x(pass), sub_y = target_sub_y(pass);
  const Rect extent = {-MARGIN_X, -MARGIN_Y, BLOCK_W / sub_x, BLOCK_H / sub_y}, e = as_input_lies(extent, swap);
  const float *table = st->table + 1 + (swap ? x / sub_x : y / sub_y), *rows = st->rows + (swap ? y / sub_y : x / sub_x);
  int offsets[BLOCK_W + BLOCK_H];
  UNROLL for (int v = e.y0; v < e.y1; v++) offsets[v + 1] = to_bits(table[v]);
#define SUM(c, u, v) (*(swap ? &AT(b, c, v, u) : &AT(b, c, u, v)))
  EACH(c, if (in_pass(pass, c)) OVER(u, v, e.x0, e.y0, e.x1, e.y1) SUM(c, u, v) = 0.0f)
  ROLLED for (int k = 0; k < st->taps; k++, rows += st->row_pitch) {
    table += TABLE_ROWS;
    UNROLL for (int v = e.y0; v < e.y1; v++) {
      EACH(c, if (in_pass(pass, c)) {
        float line[BLOCK_W + BLOCK_H];
        read_line(line + 1, rows + pass_components(pass, c) * st->pitch + offsets[v + 1], e.x0, e.x1);
        UNROLL for (int u = e.x0; u < e.x1; u++) SUM(c, u, v) += table[v] * line[u + 1];
      })
    }
  }
  if (in_pass(pass, ALPHA)) {
    OVER(u, v, e.x0, e.y0, e.x1, e.y1) {
      float factor = unweight(SUM(ALPHA, u, v));
      EACH(c, if (c != ALPHA && in_pass(pass, c)) SUM(c, u, v) = straight_colour(l->premultiplied, l->black[c > 0], c, SUM(c, u, v), factor, 1.0f))
      SUM(ALPHA, u, v) -= ALPHA_FLOOR;
    }
  }
}

// Takes the block x, y from the tile's corner.
FN void gather_block(const Layer *l, const float *shared, Block *b, int x, int y) {
  // Chroma goes first, so that the alpha left in the block is at full resolution.
  if (l->swap) {
    EACH(i, if (i <= SPLIT) gather_pass(l, SPLIT - i, shared, b, x, y, 1))
  } else {
    EACH(i, if (i <= SPLIT) gather_pass(l, SPLIT - i, shared, b, x, y, 0))
  }
}
