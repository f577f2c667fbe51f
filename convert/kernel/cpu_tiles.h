// The host's schedule: each call makes one tile of the output, from top to bottom.

// Draws one layer's part of a tile into rows.
typedef struct {
  Pass passes[2];
  Decoded decoded;
  Rows rows;
  float *full[3 * ROOM_Y][4];  // on the way to subsampling: the margin, and then those of rows
} Painter;

FN void start_painter(const Layer *l, Painter *p, Rect tile, float **scratch) {
  p->passes[0].r = samples_for(l, 0, tile);
  if (GATHER < 0 && !is_empty(overlap(l->into, tile))) start_passes(l, p->passes, tile, scratch);
  if (REACH) p->decoded = decode_tile(l, tile, scratch);
  p->rows = take_rows(scratch, tile.x1 - tile.x0);
  // A line of its own is aligned where its margin starts.
  for (int j = 0; j < ROOM_Y + OUT.sub_y; j++) {
    EACH(c, p->full[j][c] = j >= ROOM_Y && OUT.c[c].sub_x == 1 ? p->rows.v[j - ROOM_Y][c] : take_floats(scratch, tile.x1 - tile.x0) + MARGIN_X)
  }
}

FN Levels levels_of(const Layer *l) {
  Levels levels = SAME_LEVELS;
  UNROLL for (int c = 0; c < 3; c++) {
    if (IN.c[c].bits) levels.gain[c] = l->constants.matrix_0[c][c], levels.offset[c] = l->constants.matrix_0[c][3];
  }
  return levels;
}

// For components that keep to themselves: points lines at row j of those from y on, which have yet to get their levels.
// The chroma that grey lacks is written to rows, finished.
FN void resample_separately(const Layer *l, Painter *p, Rect tile, int y, int j, const float **lines) {
  EACH(pass, if (pass <= SPLIT && has_row(pass, j)) {
    const int row = y / OUT.c[pass].sub_y + j;
    if (row >= p->passes[pass].r.y0 && row < p->passes[pass].r.y1) pass_row(l, pass, &p->passes[pass], row, lines);
  })
  EACH(c, if (c != ALPHA && OUT.c[c].bits && !IN.c[c].bits && has_row(c, j)) {
    for (int x = 0; x < whole_vectors(tile.x1 - tile.x0); x++) p->rows.v[j][c][x] = saturate_unit(convert_sample(l, c, 1.0f, 0.0f));
  })
}

FN void paint_separately(const Layer *l, Painter *p, Rect tile, int y) {
  const Levels levels = levels_of(l);
  ROLLED for (int j = 0; j < OUT.sub_y; j++) {
    const float *lines[4] = {0};
    resample_separately(l, p, tile, y, j, lines);
    EACH(c, if (lines[c]) {
      const Rect r = p->passes[SPLIT && !made_by_pass(0, c)].r;
      float *out = p->rows.v[j][c] + r.x0 - tile.x0 / OUT.c[c].sub_x;
      for (int x = 0; x < r.x1 - r.x0; x += LANES) *(Floats *)(out + x) = apply_levels(&levels, c, *(const Floats *)(lines[c] + x));
    })
  }
}

// One row of the output's components at full resolution.
FN void paint_full_row(const Layer *l, Painter *p, float *const *to, Rect tile, int y) {
  const Rect r = p->passes[0].r;
  const int count = r.x1 - r.x0;
  float *out[4];
  EACH(c, out[c] = to[c] + r.x0 - tile.x0)
#if GATHER >= 0
  gather_row(l, &p->decoded, out, r.x0, y, count);
#else
  decode_row(l, p->passes, KERNELS, out, y);
#endif
  // The edge repeats as far as a chroma sample that has one pixel of the picture can reach.
  if (OUT.sub_x > 1) EACH(c, if (c > 0) {
    UNROLL for (int x = 1; x < OUT.sub_x + ROOM_X; x++) out[c][-x] = out[c][0];
    UNROLL for (int x = 0; x < OUT.sub_x - 1; x++) out[c][count + x] = out[c][count - 1];
  })
}

FN void paint(const Args *a, const Layer *l, Painter *p, Rect tile, int y) {
  if (SEPARATE) {
    paint_separately(l, p, tile, y);
    return;
  }
  const Rect r = p->passes[0].r;
  ROLLED for (int j = ROOM_Y - MARGIN_Y; j < ROOM_Y + OUT.sub_y; j++) paint_full_row(l, p, p->full[j], tile, within(y + j - ROOM_Y, r.y0, r.y1 - 1));
  if (OUT.sub_x > 1) average_rows(a, p->full, p->rows, most(r.x0 - tile.x0, 0) / OUT.sub_x, divide_up(r.x1 - tile.x0, OUT.sub_x), KEEPS_ALPHA);
}

FN Rect rows_at(Rect tile, int y) { return (Rect){tile.x0, y, tile.x1, least(y + OUT.sub_y, tile.y1)}; }

FN Rect tile_at(const Args *a, int column, int row) {
  const int x0 = column * a->tile_w, y0 = row * a->tile_h;
  return (Rect){x0, y0, least(x0 + a->tile_w, a->width), least(y0 + a->tile_h, a->height)};
}

#if MIX

// Rows are looked at in runs of this many pixels, which is whole chroma samples, to see whether they are trimmed.
#define TRIM_RUN 16

OUTLINED void blend_trimmed_rows(const Args *a, const Layer *l, const Rows *canvas, const Rows *rows, Rect tile, Rect run) {
  for (int left = run.x0 - tile.x0; left < run.x1 - tile.x0; left += OUT_SUB_X) {
    Patch under, picture;
    for (int y = 0; y < OUT_SUB_Y; y++) for (int x = 0; x < OUT_SUB_X; x++) {
      under.first[y][x] = canvas->v[y][0][left + x], under.alpha[y][x] = canvas->v[y][ALPHA][left + x];
      picture.first[y][x] = rows->v[y][0][left + x], picture.alpha[y][x] = rows->v[y][ALPHA][left + x];
    }
    for (int c = 0; c < 2; c++) under.chroma[c] = canvas->v[0][c + 1][left / OUT_SUB_X], picture.chroma[c] = rows->v[0][c + 1][left / OUT_SUB_X];
    blend_patch(a, l, &under, &picture, tile.x0 + left, run.y0);
    for (int y = 0; y < OUT_SUB_Y; y++) for (int x = 0; x < OUT_SUB_X; x++) {
      canvas->v[y][0][left + x] = under.first[y][x], canvas->v[y][ALPHA][left + x] = under.alpha[y][x];
    }
    for (int c = 0; c < 2; c++) canvas->v[0][c + 1][left / OUT_SUB_X] = under.chroma[c];
  }
}

// Blends the trimmed runs one by one, and all that lies between two of them at once.
FN void blend_layer_rows(const Args *a, const Layer *l, const Rows *canvas, const Rows *rows, Rect tile, int y) {
  const Rect all = rows_at(tile, y);
  Rect plain = l->into;
  const int end = least(l->into.x1, tile.x1);
  for (int x = most(l->into.x0, tile.x0) / OUT_SUB_X * OUT_SUB_X; l->trim && x < end; x += TRIM_RUN) {
    const Rect run = {x, all.y0, least(x + TRIM_RUN, end), all.y1};
    if (!is_trimmed(l, run)) continue;
    plain.x1 = run.x0;
    if (!is_empty(overlap(plain, all))) blend_rows(a, *canvas, *rows, KEEPS_ALPHA, plain, l->op, l->alpha, tile, y);
    blend_trimmed_rows(a, l, canvas, rows, tile, run);
    plain.x0 = run.x1, plain.x1 = end;
  }
  if (!is_empty(overlap(plain, all))) blend_rows(a, *canvas, *rows, KEEPS_ALPHA, plain, l->op, l->alpha, tile, y);
}

FN void mix_layer(const Args *a, const Layer *l, const Rows *canvas, Rect tile, float *scratch) {
  Painter p;
  start_painter(l, &p, tile, &scratch);
  for (int y = tile.y0; y < tile.y1; y += OUT.sub_y, canvas++) {
    if (is_empty(overlap(l->into, rows_at(tile, y)))) continue;
    paint(a, l, &p, tile, y);
    blend_layer_rows(a, l, canvas, &p.rows, tile, y);
  }
}

FN void make_tile(const Args *a, const u32 *cell, float *scratch) {
  const int column = a->group.column + cell[0], row = a->group.row + cell[1];
  const Rect tile = tile_at(a, column, row);
  const Share share = share_of(a, tile);
  if (!share.any) return;
  // A tile that several launches draw is drawn where it is kept.
  float *kept = kept_tile(a, column, row), **room = share.begun || !share.finishes ? &kept : &scratch;
  Rows canvas[MIX_ROWS];
  const int groups = divide_up(tile.y1 - tile.y0, OUT.sub_y);
  for (int i = 0; i < groups; i++) {
    canvas[i] = take_rows(room, tile.x1 - tile.x0);
    if (!share.begun) fill_rows(a, &canvas[i], tile, tile.y0 + i * OUT.sub_y);
  }
  for (int i = share.first; i < share.end; i++) {
    if (!is_empty(overlap(layer_at(a, i)->into, tile))) mix_layer(a, layer_at(a, i), canvas, tile, scratch);
  }
  for (int i = 0; i < groups && share.finishes; i++) store_rows(a, &canvas[i], tile, tile.y0 + i * OUT.sub_y);
}

#else

FN void make_tile(const Args *a, const u32 *cell, float *scratch) {
  const Layer *l = layer_at(a, cell[2]);
  const Rect tile = tile_at(a, cell[0], cell[1]);
  Painter p;
  start_painter(l, &p, tile, &scratch);
  Rows bordered = take_rows(&scratch, tile.x1 - tile.x0);
  for (int y = tile.y0; y < tile.y1; y += OUT.sub_y) {
    Rect area = rows_at(tile, y);
    int touched = !is_empty(overlap(l->into, area)), plain = GATHER >= 0 || encloses(l->into, area);
    // Where it can, each line goes straight from the filter to the frame.
    const int straight = SEPARATE && plain && GATHER < 0 && !l->swap;
    if (touched && !straight) paint(a, l, &p, tile, y);
    if (!plain) fill_rows(a, &bordered, tile, y);
    if (!plain && touched) blend_rows(a, bordered, p.rows, KEEPS_ALPHA, l->into, OP_SOURCE, 1.0f, tile, y);
    const Levels levels = straight ? levels_of(l) : SAME_LEVELS;
    Rows rows = plain ? p.rows : bordered;
    ROLLED for (int j = 0; j < OUT.sub_y; j++) {
      if (straight) resample_separately(l, &p, tile, y, j, (const float **)rows.v[j]);
      store_planes(a, &rows, SEPARATE ? &levels : 0, !plain || KEEPS_ALPHA, tile, y, j, batch_offset(a, cell[2]));
    }
  }
}

#endif

void gstgpu_tiles(const Args *args, const u32 cell[3], const u32 grid[3], float *scratch) {
  const Args a = *args;  // a copy, so that no store can be thought to change it
  make_tile(&a, cell, scratch);
}
