// A block of a picture that keeps its orientation and changes size by a small fixed ratio, usually
// 1:1. Every block then has the same windows, FIXED_AXES, so the weights are constants and the
// input goes straight into registers.

// The input pixels under a block.
#define PATCH_W (BLOCK_W * RATIO_IN / RATIO_OUT)
#define PATCH_H (BLOCK_H * RATIO_IN / RATIO_OUT)
#define SCALED (RATIO_IN != RATIO_OUT)

// A block at least this many output pixels from every edge reads nothing beyond them.
#define EDGE_PIXELS divide_up(2 * most(REACH_X, REACH_Y) * RATIO_OUT, RATIO_IN)

// The cells of one row under a block, and those beside it, nearest first. Rows and cells are read
// as far as any window reaches, and the compiler drops the loads that nothing uses.
typedef struct {
  u32 before[REACH_X + 1][4], under[PATCH_W * 2], after[REACH_X + 1][4];
} PatchRow;

typedef struct {
  PatchRow rows[4][PATCH_H + 2 * REACH_Y];
} Patch;

// Where windows are cut at the edge, what lies outside reads as zero. Otherwise the edge repeats.
FN void read_or_zero(u32 *words, const u8 *row, const PlaneLayout *p, int first, int cells, int width, int how, int inside) {
  UNROLL for (int i = 0; i < divide_up(cells * p->cell_bytes, 4); i++) words[i] = 0;
  if (!CUT || inside) read_cells(words, row, p, first, cells, width, how);
}

FN void read_patch(const Layer *l, Patch *patch, int p, int x0, int y0, int how) {
  const PlaneLayout *layout = &IN.p[p];
  const int cells = PATCH_W / layout->cell_pixels, rows = PATCH_H / layout->sub_y;
  int first = (u32)x0 / BLOCK_W * cells, last = last_cell(layout, l->width), top = (u32)y0 / BLOCK_H * rows;
  UNROLL for (int j = -REACH_Y; j < rows + REACH_Y; j++) {
    int y = top + j, inside = j < 0 ? y >= 0 : j == 0 || y < l->planes[p].rows;
    const u8 *row = row_of(&l->planes[p], CUT || inside ? y : j < 0 ? 0 : l->planes[p].rows - 1);
    PatchRow *to = &patch->rows[p][j + REACH_Y];
    read_or_zero(to->under, row, layout, first, cells, l->width, how, inside);
    UNROLL for (int i = 0; i < REACH_X; i++) {
      int before = first - 1 - i, after = first + cells + i;
      read_or_zero(to->before[i], row, layout, CUT ? before : most(before, 0), 1, l->width, how, inside && before >= 0);
      read_or_zero(to->after[i], row, layout, CUT ? after : least(after, last), 1, l->width, how, inside && after <= last);
    }
  }
}

// Sample x of a row of the patch.
FN Field patch_field(int c, const PatchRow *row, int x) {
  const int per_cell = IN.c[c].per_cell, across = PATCH_W / IN.c[c].sub_x;
  if (x < 0) return field_at(c, row->before[(-x - 1) / per_cell], per_cell - 1 - (-x - 1) % per_cell);
  return x < across ? field_at(c, row->under, x) : field_at(c, row->after[(x - across) / per_cell], (x - across) % per_cell);
}

FN float patch_sample(int c, const PatchRow *row, int x) { return raw_value(c, patch_field(c, row, x)); }

typedef struct {
  int start, count;
  float weights[FIXED_TAPS];
} Taps;

FN Taps fixed_taps(const Axis *axis, int i) {
  Window w = window_at(axis, i);
  Taps taps = {w.start, w.end - w.start};
  float total = 0.0f;
  UNROLL for (int k = 0; k < FIXED_TAPS; k++) total += taps.weights[k] = k < taps.count ? weight_at(axis, w.t + k * axis->scale) : 0.0f;
  UNROLL for (int k = 0; k < FIXED_TAPS; k++) taps.weights[k] /= total;
  return taps;
}

FN float apply_taps(const Taps *taps, const float *line, int stride) {
  float sum = -0.0f;
  UNROLL for (int k = 0; k < FIXED_TAPS; k++) {
    if (k < taps->count) sum += taps->weights[k] * line[(taps->start + k) * stride];
  }
  return sum;
}

// The factor that renormalises a window whose taps outside samples 0 to count-1 were read as zero. origin is the first input
// sample under the block.
FN float make_up(const Taps *taps, int origin, int count) {
  float kept = 0.0f;
  UNROLL for (int k = 0; k < FIXED_TAPS; k++) kept += (u32)(origin + taps->start + k) < (u32)count ? taps->weights[k] : 0.0f;
  return reciprocal(kept);
}

// Whether the filtered colour is weighted by alpha, as it is when a picture with alpha is scaled. Such a picture comes to this
// schedule only if all its components are on one grid.
FN int fixed_weighted(void) { return SCALED && IN.c[ALPHA].bits; }

FN void filter_component(const Layer *l, const Patch *patch, Block *b, int c, int x0, int inner) {
  const Component *k = &IN.c[c];
  const Axis *axes = FIXED_AXES[SPLIT && (c == 1 || c == 2)];
  const int across = PATCH_W / k->sub_x, down = PATCH_H / k->sub_y, pitch = PATCH_W + 2 * REACH_X;
  const int width = BLOCK_W / target_sub_x(c), height = BLOCK_H / target_sub_y(c);
  float samples[PATCH_H + 2 * REACH_Y][PATCH_W + 2 * REACH_X], lines[BLOCK_H + 1][PATCH_W + 2 * REACH_X];
  OVER(x, y, -REACH_X, 0, across + REACH_X, down + 2 * REACH_Y) {
    float v = patch_sample(c, &patch->rows[k->plane][y], x);
    if (fixed_weighted()) {
      float alpha = patch_sample(ALPHA, &patch->rows[IN.c[ALPHA].plane][y], x) * alpha_unit();
      v = c == ALPHA ? alpha : v * ((alpha + ALPHA_FLOOR) * raw_unit(k->bits));
    } else if (c != ALPHA && k->bits != IN.c[0].bits) {
      v *= raw_unit(k->bits) / raw_unit(IN.c[0].bits);  // all colour leaves here in the first component's unit
    }
    samples[y][x + REACH_X] = v;
  }
  if (!CUT && !inner && k->per_cell > 1 && (SCALED || k->sub_x > 1)) {
    // Beyond the edge, read_patch repeats the whole edge cell. If that has several samples, the edge sample must be repeated
    // here.
    int origin = (u32)x0 / BLOCK_W * across, count = divide_up(l->width, k->sub_x);
    OVER(x, y, 1, 0, across + REACH_X, down + 2 * REACH_Y) {
      float *at = &samples[y][x + REACH_X];
      if (x <= REACH_X) at[-2 * x] = origin >= x ? at[-2 * x] : at[1 - 2 * x];
      if (x >= across || !SCALED) *at = origin + x < count ? *at : at[-1];
    }
  }
  Taps rows[BLOCK_H + 1], columns[BLOCK_W + 1];
  UNROLL for (int y = -MARGIN_Y; y < height; y++) rows[y + 1] = fixed_taps(&axes[1], y);
  UNROLL for (int x = -MARGIN_X; x < width; x++) columns[x + 1] = fixed_taps(&axes[0], x);
  OVER(x, y, 0, -MARGIN_Y, across + 2 * REACH_X, height) lines[y + 1][x] = apply_taps(&rows[y + 1], &samples[REACH_Y][x], pitch);
  OVER(x, y, -MARGIN_X, -MARGIN_Y, width, height) AT(b, c, x, y) = apply_taps(&columns[x + 1], &lines[y + 1][REACH_X], 1);
  if (c == ALPHA && !fixed_weighted()) OVER(x, y, -MARGIN_X, -MARGIN_Y, width, height) AT(b, c, x, y) *= alpha_unit();
}

// Normalises the windows of a block that reaches past the edge.
FN void make_up_component(const Layer *l, Block *b, int c, int x0, int y0) {
  const Component *k = &IN.c[c];
  const Axis *axes = FIXED_AXES[SPLIT && (c == 1 || c == 2)];
  const int width = BLOCK_W / target_sub_x(c), height = BLOCK_H / target_sub_y(c);
  float columns[BLOCK_W + 1];
  UNROLL for (int x = -MARGIN_X; x < width; x++) {
    Taps taps = fixed_taps(&axes[0], x);
    columns[x + 1] = make_up(&taps, (u32)x0 / BLOCK_W * (PATCH_W / k->sub_x), (u32)l->width / k->sub_x);
  }
  UNROLL for (int y = -MARGIN_Y; y < height; y++) {
    Taps taps = fixed_taps(&axes[1], y);
    float row = make_up(&taps, (u32)y0 / BLOCK_H * (PATCH_H / k->sub_y), l->planes[k->plane].rows);
    UNROLL for (int x = -MARGIN_X; x < width; x++) AT(b, c, x, y) *= row * columns[x + 1];
  }
}

// x0, y0 count from the picture's corner, which only in a batch is not the output's.
FN void convert_patch(const Args *a, const Patch *patch, Block *b, int x0, int y0, int inner) {
#if BATCH
  const Layer *l = layer_at(a, blockIdx.z);
  const Rect picture = {0, 0, l->into.x1 - l->into.x0, l->into.y1 - l->into.y0};
#else
  const Layer *l = &a->layer;
  const Rect picture = l->into;
#endif
  EACH(c, if (IN.c[c].bits) filter_component(l, patch, b, c, x0, inner))
  Rect reached = {x0 - EDGE_PIXELS, y0 - EDGE_PIXELS, x0 + BLOCK_W + EDGE_PIXELS, y0 + BLOCK_H + EDGE_PIXELS};
  if (CUT && !inner && !encloses(picture, reached)) EACH(c, if (IN.c[c].bits) make_up_component(l, b, c, x0, y0))
  if (fixed_weighted()) {
    OVER(x, y, -MARGIN_X, -MARGIN_Y, BLOCK_W, BLOCK_H) {
      float factor = unweight(AT(b, ALPHA, x, y) + ALPHA_FLOOR);
      EACH(c, if (c != ALPHA) AT(b, c, x, y) *= factor)
    }
  }
  convert_block(a, l, b, fixed_weighted() ? 1.0f : raw_unit(IN.c[0].bits), x0, y0, inner);
}

#if BATCH

// Each picture of a batch is scaled, and covers whole blocks of its tensor. The other blocks are border.
FN void direct_block(const Args *a, int x0, int y0) {
  const Layer *l = layer_at(a, blockIdx.z);
  const Rect into = l->into;
  Block b;
  if (holds(into, x0, y0)) {
    Patch patch;
    EACH(p, if (p < IN.planes) read_patch(l, &patch, p, x0 - into.x0, y0 - into.y0, WIDE))
    convert_patch(a, &patch, &b, x0 - into.x0, y0 - into.y0, 0);
  } else {
    fill_block(a, &b, x0, y0);
  }
  store_block(a, &b, x0, y0, batch_offset(a, blockIdx.z));
}

#else

FN void direct_block(const Args *a, int x0, int y0) {
  const Layer *l = &a->layer;
  Patch patch;
  // On a GPU, this schedule scales only pictures that are aligned and a whole number of blocks wide, so wide loads are safe.
  if (GPU && (SCALED || (l->aligned && x0 + BLOCK_W <= l->width))) {
    EACH(p, if (p < IN.planes) read_patch(l, &patch, p, x0, y0, SCALED ? WIDE : WIDE_ONCE))
  } else {
    EACH(p, if (p < IN.planes) read_patch(l, &patch, p, x0, y0, BYTEWISE))
  }
  Block b;
  convert_patch(a, &patch, &b, x0, y0, 0);
  store_block(a, &b, x0, y0, 0);
}

#endif
