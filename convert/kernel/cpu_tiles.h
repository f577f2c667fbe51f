// The host's schedule: each call makes one tile of the output, from top to bottom.

// Draws one layer's part of a tile into rows.
typedef struct {
  Pass passes[2];
  Rows rows;
  float *full[3][4];  // on the way to subsampling: the row before and the two of rows
} Painter;

FN int painter_weighted(const Source *s) { return EFFECT ? OUT.c[ALPHA].bits != 0 : s->f.c[ALPHA].bits != 0; }

FN void start_painter(const Source *s, const Layer *l, RowResampler first, RowResampler second, Painter *p, Rect tile, float **scratch) {
  p->passes[0].r = samples_for(s, l, 0, tile);
  if (!EFFECT && !is_empty(overlap(l->into, tile))) {
    start_pass(s, l, 0, first, &p->passes[0], tile, scratch);
    if (s->split) start_pass(s, l, 1, second, &p->passes[1], tile, scratch);
  }
  p->rows = take_rows(scratch, tile.x1 - tile.x0);
  for (int j = 0; j <= OUT.sub_y; j++) {
    EACH(c, p->full[j][c] = j > 0 && OUT.c[c].sub_x == 1 ? p->rows.v[j - 1][c] : take_floats(scratch, tile.x1 - tile.x0))
  }
}

// Rows whose components each keep to themselves.
FN void paint_separately(const Source *s, const Layer *l, const Painter *p, Rect tile, int y) {
  EACH(pass, if (pass <= s->split) ROLLED for (int j = 0; j < OUT.sub_y / OUT.c[pass].sub_y; j++) {
    const Rect r = p->passes[pass].r;
    const float *lines[4];
    int row = y / OUT.c[pass].sub_y + j;
    if (row < r.y0 || row >= r.y1) continue;
    pass_row(s, l, pass, &p->passes[pass], row, lines);
    EACH(c, if (made_by_pass(s, pass, c)) {
      float *out = p->rows.v[j][c] + r.x0 - tile.x0 / OUT.c[c].sub_x;
      INDEPENDENT for (int x = 0; x < r.x1 - r.x0; x++) out[x] = c == ALPHA ? lines[c][x] : convert_sample(s, l, c, 1.0f, lines[c][x]);
    })
  })
  EACH(c, if (c != ALPHA && OUT.c[c].bits && !s->f.c[c].bits) {
    for (int x = 0; x < tile.x1 - tile.x0; x++) p->rows.v[0][c][x] = convert_sample(s, l, c, 1.0f, 0.0f);
  })
}

// One row of the output's components at full resolution.
FN void paint_full_row(const Args *a, const Source *s, const Layer *l, const Painter *p, float *const *to, Rect tile, int y) {
  const Rect r = p->passes[0].r;
  const int count = r.x1 - r.x0;
  const float *lines[4];
  float *out[4];
  EACH(c, out[c] = to[c] + r.x0 - tile.x0)
#if !EFFECT
  pass_row(s, l, 0, &p->passes[0], y, lines);
  if (s->split) pass_row(s, l, 1, &p->passes[1], y, lines);
#endif
  const Layer own = *l;  // so that no store can be thought to change it
  INDEPENDENT for (int x = 0; x < count; x++) {
    float v[4];
#if EFFECT
    effect_pixel(a, r.x0 + x, y, v);
#else
    EACH(c, v[c] = s->f.c[c].bits ? lines[c][x] : 0.0f)
    convert_pixel(s, &own, 1.0f, v);
#endif
    EACH(c, if (c == ALPHA ? painter_weighted(s) : OUT.c[c].bits) out[c][x] = c == ALPHA || OUT.c[c].sub_x > 1 ? v[c] : saturate_unit(v[c]))
  }
  if (OUT.sub_x > 1) EACH(c, if (c > 0) out[c][-2] = out[c][-1] = out[c][0], out[c][count] = out[c][count - 1])
}

FN void paint(const Args *a, const Source *s, const Layer *l, Painter *p, Rect tile, int y) {
  if (s->separate) {
    paint_separately(s, l, p, tile, y);
    return;
  }
  const Rect r = p->passes[0].r;
  ROLLED for (int j = !margin_y(s); j <= OUT.sub_y; j++) paint_full_row(a, s, l, p, p->full[j], tile, within(y + j - 1, r.y0, r.y1 - 1));
  if (OUT.sub_x > 1) average_rows(a, p->full, p->rows, most(r.x0 - tile.x0, 0) / 2, divide_up(r.x1 - tile.x0, 2), painter_weighted(s));
}

FN Rect rows_at(Rect tile, int y) { return (Rect){tile.x0, y, tile.x1, least(y + OUT.sub_y, tile.y1)}; }

#if MIX

FN void mix_layer(const Args *a, const Source *s, const Layer *l, RowResampler first, RowResampler second, const Rows *canvas, Rect tile, float *scratch) {
  Painter p;
  start_painter(s, l, first, second, &p, tile, &scratch);
  for (int y = tile.y0; y < tile.y1; y += OUT.sub_y, canvas++) {
    if (is_empty(overlap(l->into, rows_at(tile, y)))) continue;
    paint(a, s, l, &p, tile, y);
    blend_rows(a, *canvas, p.rows, painter_weighted(s), l->into, l->op, l->alpha, tile, y);
  }
}

FN void make_tile(const Args *a, Rect tile, int batch_index, float *scratch) {
  Rows canvas[MIX_ROWS];
  int groups = divide_up(tile.y1 - tile.y0, OUT.sub_y), first, end;
  for (int i = 0; i < groups; i++) {
    canvas[i] = take_rows(&scratch, tile.x1 - tile.x0);
    fill_rows(a, &canvas[i], tile, tile.y0 + i * OUT.sub_y);
  }
  visible_layers(a, tile, &first, &end);
  for (const Layer *l = a->layers + first; l < a->layers + end; l++) {
    if (is_empty(overlap(l->into, tile))) continue;
#define MIX_IF_SOURCE(i) \
  if (l->source == i) mix_layer(a, &SOURCES[i], l, RESAMPLERS(i), canvas, tile, scratch);
    EACH_SOURCE(MIX_IF_SOURCE)
  }
  for (int i = 0; i < groups; i++) store_rows(a, &canvas[i], 1, tile, tile.y0 + i * OUT.sub_y, 0);
}

#else

FN void make_tile(const Args *a, Rect tile, int batch_index, float *scratch) {
  const Source *s = &SOURCES[0];
  const Layer *l = BATCH ? a->layers + batch_index : &a->layer;
  Painter p;
#if EFFECT
  start_painter(s, l, 0, 0, &p, tile, &scratch);
#else
  start_painter(s, l, RESAMPLERS(0), &p, tile, &scratch);
#endif
  Rows bordered = take_rows(&scratch, tile.x1 - tile.x0);
  for (int y = tile.y0; y < tile.y1; y += OUT.sub_y) {
    Rect area = rows_at(tile, y);
    int touched = !is_empty(overlap(l->into, area)), plain = EFFECT || encloses(l->into, area);
    if (touched) paint(a, s, l, &p, tile, y);
    if (!plain) fill_rows(a, &bordered, tile, y);
    if (!plain && touched) blend_rows(a, bordered, p.rows, painter_weighted(s), l->into, OP_SOURCE, 1.0f, tile, y);
    store_rows(a, plain ? &p.rows : &bordered, !plain || painter_weighted(s), tile, y, batch_index * a->batch_bytes);
  }
}

#endif
