// Resampling on the host, a row at a time: down the picture into a line, and then across that line.

// Whether a vector can take its lanes from anywhere in two others. If not, each lane is loaded by itself.
#if defined(__AVX2__)
#define PERMUTES 1
#else
#define PERMUTES 0
#endif

// A pass's weights for one strip of the output, and the lines that it works in.
typedef struct {
  Cells cells;
  int count;    // of outputs in a row
  int top;      // the first row
  int copied;   // the columns need no filter
  int picked;   // nor do the rows, or each output is one sample anyway: nothing is weighted
  int near;     // the lanes of each vector start within one vector of each other
  int held;     // if picked, the row of the input that the lines have now
  int *bases;   // for each vector across, its first column; the starts count from there
  Weights across, down;
  float *filtered[4];  // where column 0 would be
  float *resampled[4];
} Strip;

// Where each output is one pixel of the input and a pixel is one word, the words are picked before they are taken apart.
FN int picks_words(const Layer *l, const Strip *t) {
  return PERMUTES && !SPLIT && IN.planes == 1 && IN.p[0].cell_bytes == 4 && IN.p[0].cell_pixels == 1 && t->picked && !t->copied && l->width >= LANES;
}

// How far apart the first samples of a vector's lanes can be.
FN i64 lane_spread(const Axis *axis, int split) {
  return ((__builtin_llabs(axis->step) * ((LANES >> split) - 1) + 0xffffffffLL) >> 32) + (1 << split) - 1;
}

OUTLINED void plan_across(const Axis *axis, Strip *t, int left, float **scratch) {
  int split = 0;
  while (PERMUTES && lane_spread(axis, split) >= 2 * LANES) split++;
  t->near = lane_spread(axis, split) < LANES;
  t->across = tabulate(axis, left, t->count, split, 1.0f, scratch);
  t->bases = t->across.lengths;  // which are not needed
  for (int v = 0; v < t->across.lanes / LANES; v++) {
    int *starts = t->across.starts + v * LANES;
    *(Ints *)starts -= t->bases[v] = least(starts[0], starts[LANES - (1 << split)]);
  }
}

// r is in the input's directions.
FN void plan_strip(const Layer *l, int pass, Strip *t, Rect r, float **scratch) {
  const Axis *axes = l->axes[pass];
  const Window all = windows_of(&axes[0], r.x0, r.x1);
  t->cells = cells_for(l, pass, all.start, all.end), t->count = r.x1 - r.x0, t->top = r.y0, t->held = -1;
  t->copied = axes[0].taps == 1 && axes[0].step == 1LL << 32 && all.end - all.start == t->count;
  t->picked = axes[0].taps == 1 && axes[1].taps == 1 && !(MIX && l->premultiplied != 0.0f);
  t->down = tabulate(&axes[1], r.y0, r.y1 - r.y0, 0, down_gain(pass), scratch);
  if (picks_words(l, t)) t->across = tabulate(&axes[0], r.x0, t->count, 0, 1.0f, scratch);
  else if (!t->copied) plan_across(&axes[0], t, r.x0, scratch);
  const int from = t->cells.from * IN.c[pass].per_cell;
  EACH(c, if (in_pass(pass, c)) {
    // Taps past a window's end weigh nothing, but what they multiply must be a number.
    const int spare = t->copied ? 0 : t->across.taps << t->across.split;
    t->filtered[c] = take_floats(scratch, all.end - from + spare) - from;
    __builtin_memset(t->filtered[c] + all.end, 0, sizeof(float) * spare);
    t->resampled[c] = t->copied ? t->filtered[c] + all.start : take_floats(scratch, t->across.lanes);
  })
}

#if PERMUTES
FN Floats pick_from_one(const Floats *from, Ints index) { INSTRUCTION(Floats, "vpermps %2, %1, %0", "v"(index), "m"(*from)); }
#endif

// Picks each lane from the one or two vectors at from.
FN Floats pick(const float *from, Ints index, int vectors) {
  Floats v;
#if PERMUTES
  const Floats *in = (const Floats *)from;
  if (vectors == 1) return pick_from_one(in, index);
#endif
#if defined(__AVX512F__)
  __asm__("vpermt2ps %3, %2, %0" : "=v"(v) : "0"(in[0]), "v"(index), "m"(in[1]));
#elif PERMUTES
  v = choose(index < LANES, pick_from_one(in, index), pick_from_one(in + 1, index));
#else
  UNROLL for (int i = 0; i < LANES; i++) v[i] = from[index[i]];
#endif
  return v;
}

FN void filter_across_by(const Strip *strip, int pass, int sources, int taps) {
  const Strip t = *strip;
  const int group = PERMUTES ? most(GROUP_SUMS / pass_components(pass, 4), 1) : 1;
  const i64 stride = 1 << t.across.split;
  for (i64 first = 0; first * LANES < t.count << t.across.split; first += group) {
    const Floats *weights = (const Floats *)t.across.weights + first * taps;
    const Ints *index = (const Ints *)t.across.starts + first;
    Floats sums[GROUP_SUMS][4];
    UNROLL for (int v = 0; v < group; v++) EACH(c, sums[v][c] = -(Floats){0})
    i64 k = 0;
    do {
      UNROLL for (int v = 0; v < group; v++) {
        EACH(c, if (in_pass(pass, c)) sums[v][c] += weights[v * taps + k] * pick(t.filtered[c] + t.bases[first + v] + k * stride, index[v], sources))
      }
    } while (++k < taps);
    UNROLL for (int v = 0; v < group; v++) EACH(c, if (in_pass(pass, c)) ((Floats *)t.resampled[c])[first + v] = sums[v][c])
  }
}

// Halves a line of so many lanes by adding neighbours.
FN void add_pairs(float *line, int lanes) {
  for (int i = 0; 2 * i < lanes; i += LANES) {
    Ints pair[2] = {((const Ints *)(line + 2 * i))[0], ((const Ints *)(line + 2 * i))[1]};
    deal(pair, 2, 0);
    *(Floats *)(line + i) = (Floats)pair[0] + (Floats)pair[1];
  }
}

FN void filter_across(const Strip *t, int pass) {
  if (PERMUTES && t->near && t->across.taps == 2) filter_across_by(t, pass, 1, 2);
  else if (PERMUTES && t->near) filter_across_by(t, pass, 1, t->across.taps);
  else filter_across_by(t, pass, 2, t->across.taps);
  for (int i = 0; i < t->across.split; i++) EACH(c, if (in_pass(pass, c)) add_pairs(t->resampled[c], t->count << (t->across.split - i)))
}

// Turns colour that is weighted by alpha back into colour, as unweight and straight_colour do.
FN void straighten(const Layer *l, int pass, const Strip *t) {
  const int premultiplied = MIX && l->premultiplied != 0.0f, count = t->count;
  float *const lines[4] = {t->resampled[0], t->resampled[1], t->resampled[2], t->resampled[3]};
  for (int i = 0; i < count; i += LANES) {
    const Floats alpha = *(const Floats *)(lines[ALPHA] + i);
    const Floats factor = reciprocals(METHOD == BILINEAR ? at_least(alpha, 0x1p-40f) : choose(alpha * alpha > 0x1p-80f, alpha, 0x1p-40f - (Floats){0}));
    EACH(c, if (c != ALPHA && in_pass(pass, c)) {
      Floats *v = (Floats *)(lines[c] + i);
      const float black = l->black[c > 0];
      *v = premultiplied ? at_most(at_least((*v - black) * factor + black, 0.0f), 1.0f - raw_unit(IN.c[c].bits)) : *v * factor;
    })
    *(Floats *)(lines[ALPHA] + i) = saturate_all(alpha - ALPHA_FLOOR);
  }
}

FN void pick_words(const Layer *l, const Strip *strip, Taps taps) {
  const Strip t = *strip;
  const float *row = (const float *)row_of(&l->planes[0], taps.row);
  const u8 *ahead = row_of(&l->planes[0], taps.row + taps.ahead);
  const int last = l->width - LANES;
  for (int i = 0; i < t.count; i += LANES) {
    const int *starts = t.across.starts + i, end = most(starts[0], starts[LANES - 1]);
    Floats words = {0};
    for (int next = least(starts[0], starts[LANES - 1]); next <= end; next += LANES) {
      const int from = least(next, last);
      const Ints index = *(const Ints *)starts - from;
      prefetch_bytes(ahead + 4 * from, 4 * LANES);
      words = choose(index >= 0, pick(row + from, index, 1), words);  // lanes beyond this vector are put right by a later one
    }
    const Ints cells = (Ints)words;
    EACH(c, if (in_pass(0, c)) *(Floats *)(t.resampled[c] + i) = lane_samples(l, c, 0, &cells) * sample_unit(c, 0))
  }
}

// Leaves row y of the pass's components in the strip's resampled lines.
FN void resample_row(const Layer *l, int pass, Strip *t, int y) {
  const Weights *down = &t->down;
  const int i = y - t->top;
  const Taps taps = {down->starts[i], down->lengths[i], weights_of(down, i), down->starts[least(i + ROWS_AHEAD, down->lanes - 1)] - down->starts[i]};
  if (t->picked && t->held == taps.row) return;
  t->held = taps.row;
  if (picks_words(l, t)) {
    pick_words(l, t, taps);
    return;
  }
  if (t->picked) filter_down(l, pass, taps, t->cells, t->filtered, 0);
  else filter_down(l, pass, taps, t->cells, t->filtered, 1);
  if (!t->copied) filter_across(t, pass);
  if (weighs_by_alpha(pass) && !t->picked) straighten(l, pass, t);
}

// One copy of each pass serves all its callers.
OUTLINED void resample_first_pass(const Layer *l, Strip *t, int y) { resample_row(l, 0, t, y); }
OUTLINED void resample_chroma_pass(const Layer *l, Strip *t, int y) {
  if (SPLIT) resample_row(l, 1, t, y);
}
FN void resample_pass(const Layer *l, int pass, Strip *t, int y) { (pass ? resample_chroma_pass : resample_first_pass)(l, t, y); }

// A pass over the samples r of a tile, which gives them by rows of the output.
typedef struct {
  Rect r;
  Strip strip;
  float *turned[4];  // all of r, when the input's rows are the output's columns
  int pitch;         // of turned
} Pass;

// Makes a line of whole vectors column x of a picture. The lines wait until there is one for each lane.
OUTLINED void put_column(float *picture, int pitch, int x, float *waiting, const float *line, int height) {
  for (int y = 0; y < height; y += LANES) ((Floats *)waiting)[y + x % LANES] = *(const Floats *)(line + y);
  for (int y = 0; y < height && x % LANES == LANES - 1; y += LANES) {
    Ints square[LANES];
    UNROLL for (int i = 0; i < LANES; i++) square[i] = ((const Ints *)waiting)[y + i];
    deal(square, LANES, 0);
    UNROLL for (int i = 0; i < LANES; i++) *(Ints *)(picture + (y + i) * pitch + x / LANES * LANES) = square[i];
  }
}

FN void start_pass(const Layer *l, int pass, Pass *p, Rect tile, float **scratch) {
  Rect r = p->r = samples_for(l, pass, tile);
  plan_strip(l, pass, &p->strip, l->swap ? (Rect){r.y0, r.x0, r.y1, r.x1} : r, scratch);
  if (!l->swap) return;
  const int width = r.x1 - r.x0, height = whole_vectors(r.y1 - r.y0);
  float *lines[4];
  p->pitch = whole_vectors(width);
  EACH(c, if (made_by_pass(pass, c)) p->turned[c] = take_floats(scratch, p->pitch * height), lines[c] = take_floats(scratch, LANES * height))
  for (int x = 0; x < p->pitch; x++) {
    if (x < width) resample_pass(l, pass, &p->strip, r.x0 + x);
    EACH(c, if (made_by_pass(pass, c)) put_column(p->turned[c], p->pitch, x, lines[c], p->strip.resampled[c], height))
  }
}

FN void start_passes(const Layer *l, Pass *passes, Rect tile, float **scratch) {
  start_pass(l, 0, &passes[0], tile, scratch);
  if (SPLIT) start_pass(l, 1, &passes[1], tile, scratch);
}

// Points lines at row y of the components that the pass makes, from column r.x0.
FN void pass_row(const Layer *l, int pass, Pass *p, int y, const float **lines) {
  if (!l->swap) resample_pass(l, pass, &p->strip, y);
  EACH(c, if (made_by_pass(pass, c)) lines[c] = l->swap ? p->turned[c] + (y - p->r.y0) * p->pitch : p->strip.resampled[c])
}
