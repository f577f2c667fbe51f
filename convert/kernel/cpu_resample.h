// Resampling on the host, a row at a time, in loops that the compiler vectorises.

// Takes a line with room before and after it, so that vectors may overrun it. schedule_cpu.go bounds the scratch.
FN float *take_floats(float **scratch, i64 count) {
  float *line = *scratch + LINE_BEFORE;
  *scratch = line + (count + 15) / 16 * 16 + LINE_AFTER;
  return line;
}

// A pass's horizontal weights for one strip of the output, and the lines that it works in.
typedef struct {
  int from, to;    // input columns, from a cell's start
  int count, taps;
  int reach;       // how far apart the windows of one vector's lanes start
  int *starts;     // each window's first column, less from; null when columns are only copied
  int skip;        // then, the first one
  float *weights;  // for each vector of outputs, for each tap, for each lane
  float *filtered[4], *resampled[4];
} Strip;

OUTLINED void tabulate(const Axis *axis, Strip *t, int left, float **scratch) {
  int padded = divide_up(t->count, LANES) * LANES;
  t->starts = (int *)take_floats(scratch, padded);
  t->weights = take_floats(scratch, (i64)padded * t->taps);
  __builtin_memset(t->weights, 0, sizeof(float) * padded * t->taps);
  t->reach = 0;
  for (int i = 0; i < padded; i++) {
    Window w = window_at(axis, left + least(i, t->count - 1));
    int start = tap_index(axis, w.start);
    float *lane = t->weights + (i64)(i / LANES * LANES) * t->taps + i % LANES, total = 0.0f;
    for (int k = w.start; k < w.end; k++) {
      float weight = weight_at(axis, w.t + (float)(k - w.start) * axis->scale);
      lane[(tap_index(axis, k) - start) * LANES] += weight;
      total += weight;
    }
    for (int k = 0; k < t->taps; k++) lane[k * LANES] *= reciprocal(total);
    t->starts[i] = start - t->from;
    t->reach = most(t->reach, __builtin_abs(t->starts[i] - t->starts[i / LANES * LANES]));
  }
}

FN void plan_strip(const Layer *l, int pass, Strip *t, int left, int right, float **scratch) {
  const Axis *axis = &l->axes[pass][0];
  Window all = windows_of(axis, left, right);
  int per_cell = IN.c[pass].per_cell;
  t->from = all.start / per_cell * per_cell, t->to = all.end;
  t->count = right - left, t->taps = least(axis->taps, t->to - t->from);
  t->starts = 0, t->skip = all.start - t->from;
  int copied = axis->taps == 1 && axis->step == 1LL << 32 && all.end - all.start == t->count;
  if (!copied) tabulate(axis, t, left, scratch);
  EACH(c, if (in_pass(pass, c)) {
    t->filtered[c] = take_floats(scratch, t->to - t->from + t->taps);
    // Taps past a window's end weigh nothing, but what they multiply must be a number.
    __builtin_memset(t->filtered[c] + t->to - t->from, 0, sizeof(float) * t->taps);
    t->resampled[c] = copied ? t->filtered[c] + t->skip : take_floats(scratch, t->count);
  })
}

// Picks each lane from the vectors of floats at from.
FN Floats pick(const float *from, Ints index, int vectors) {
  Floats v;
#if defined(__AVX2__) && !defined(__clang__)
  const Floats *in = (const Floats *)from;
  if (vectors == 1) return __builtin_shuffle(in[0], index);
  if (vectors) {
    v = __builtin_shuffle(in[0], in[1], index);
    UNROLL for (int i = 2; i < vectors; i += 2) {
      Ints later = index >= i * LANES;
      v = (Floats)((later & (Ints)__builtin_shuffle(in[i], in[i + 1], index)) | (~later & (Ints)v));
    }
    return v;
  }
#endif
  UNROLL for (int i = 0; i < LANES; i++) v[i] = from[index[i]];
  return v;
}

FN void filter_across_by(const Strip *t, const float *line, float *out, int vectors, int taps) {
  const Floats *weights = (const Floats *)t->weights;
  const int *starts = t->starts;
  for (int i = 0, count = t->count; i < count; i += LANES) {
    int base = least(starts[i], starts[i + LANES - 1]);
    Ints index = *(const Ints *)(starts + i) - base;
    Floats sum = *weights++ * pick(line + base, index, vectors);
    for (int k = 1; k < taps; k++) sum += *weights++ * pick(line + base + k, index, vectors);
    *(Floats *)(out + i) = sum;
  }
}

OUTLINED void filter_across(const Strip *t, const float *line, float *out) {
  if (t->reach < LANES && t->taps == 2) filter_across_by(t, line, out, 1, 2);
  else if (t->reach < 2 * LANES && t->taps == 4) filter_across_by(t, line, out, 2, 4);
  else if (t->reach < 2 * LANES) filter_across_by(t, line, out, 2, t->taps);
  else if (t->reach < 4 * LANES) filter_across_by(t, line, out, 4, t->taps);
  else filter_across_by(t, line, out, 0, t->taps);
}

// A cell is read and written in the widest whole numbers that it is made of.
FN int cell_unit(const PlaneLayout *p) { return least(p->cell_bytes & -p->cell_bytes, 4); }

// Sample k of component c in a cell of a row, raw.
FN float cell_sample(const Layer *l, int c, const u8 *row, i64 cell, int k) {
  const PlaneLayout *p = &IN.p[IN.c[c].plane];
  int unit = cell_unit(p), bit = IN.c[c].at[k];
  const u8 *from = row + cell * p->cell_bytes + bit / (8 * unit) * unit;
  const u8 *low = row + cell * p->cell_bytes + bit / 8;
  if (IN.high_byte) return raw_field(low[0] | low[IN.high_byte] << 8, bit % 8, IN.c[c].bits);
  return load_value(l, c, (Field){unit == 4 ? *(const Loose32 *)from : unit == 2 ? *(const Loose16 *)from : *from, bit % (8 * unit)});
}

#define SWEEP_TAPS 4

// Up to SWEEP_TAPS input rows with their weights. lower_alpha is for 4:2:0 chroma.
typedef struct {
  const u8 *rows[SWEEP_TAPS][4], *lower_alpha[SWEEP_TAPS];
  float weights[SWEEP_TAPS], premultiplied;
  int from;
} Sweep;

// Filters the first samples of a cell.
FN void sweep_cell(const Layer *l, int pass, const Sweep *in, float *const *lines, i64 cell, int samples, int taps, int adding, int next_alpha) {
  const int per_cell = IN.c[pass].per_cell;
  UNROLL for (int k = 0; k < per_cell; k++) {
    if (k >= samples) continue;
    float sums[4];
    EACH(c, sums[c] = adding && in_pass(pass, c) ? lines[c][cell * per_cell + k] : -0.0f)
    UNROLL for (int j = 0; j < taps; j++) {
      float alpha = 1.0f;
      if (in_pass(pass, ALPHA) && IN.c[pass].sub_x == 1) {
        alpha = cell_sample(l, ALPHA, in->rows[j][ALPHA], cell, k) * alpha_unit() + ALPHA_FLOOR;
      } else if (in_pass(pass, ALPHA)) {
        float pair[2];
        UNROLL for (int i = 0; i < 2; i++) {
          i64 x = 2 * cell + i * next_alpha;
          pair[i] = cell_sample(l, ALPHA, in->rows[j][ALPHA], x, 0) + cell_sample(l, ALPHA, IN.sub_y > 1 ? in->lower_alpha[j] : in->rows[j][ALPHA], x, 0);
        }
        alpha = mean_alpha(l, in->from + (int)cell, pair[0], pair[1]);
      }
      sums[ALPHA] += in->weights[j] * alpha;
      if (in_pass(pass, ALPHA)) alpha = colour_weight(alpha, in->premultiplied);
      EACH(c, if (c != ALPHA && in_pass(pass, c)) {
        sums[c] += in->weights[j] * raw_unit(IN.c[c].bits) * alpha * cell_sample(l, c, in->rows[j][IN.c[c].plane == IN.c[pass].plane ? pass : c], cell, k);
      })
    }
    EACH(c, if (in_pass(pass, c)) lines[c][cell * per_cell + k] = sums[c])
  }
}

// Filters taps rows into the strip's lines, or adds them.
FN void sweep(const Layer *l, int pass, const Strip *t, Sweep in, int taps, int adding) {
  const Component *grid = &IN.c[pass];
  float *lines[4];
  EACH(c, lines[c] = in_pass(pass, c) ? t->filtered[c] : 0)
  // The last chroma sample of an odd width has one pixel of alpha across, not two.
  int half = in_pass(pass, ALPHA) && grid->sub_x > 1 && 2 * t->to > l->width;
  // Where a row can end within a cell, only the samples that are needed can be counted on.
  int rest = IN.p[grid->plane].short_bytes ? (t->to - t->from) % grid->per_cell : 0;
  i64 cells = divide_up(t->to - t->from - rest, grid->per_cell) - half;
  INDEPENDENT for (i64 cell = 0; cell < cells; cell++) sweep_cell(l, pass, &in, lines, cell, grid->per_cell, taps, adding, 1);
  if (half) sweep_cell(l, pass, &in, lines, cells, grid->per_cell, taps, adding, 0);
  if (rest) sweep_cell(l, pass, &in, lines, cells, rest, taps, adding, 1);
}

// Leaves row y of the pass's components in the strip's resampled lines.
FN void resample_row(const Layer *l, int pass, const Strip *t, int y) {
  const Axis *axis = &l->axes[pass][1];
  Window w = window_at(axis, y);
  int taps = w.end - w.start;
  float total = 0.0f;
  for (int k = 0; k < taps; k++) total += weight_at(axis, w.t + (float)k * axis->scale);
  for (int k = 0; k < taps; k += SWEEP_TAPS) {
    Sweep in;
    in.from = t->from, in.premultiplied = l->premultiplied;
    for (int j = 0; j < (taps <= 2 ? taps : SWEEP_TAPS); j++) {
      int row = tap_index(axis, least(w.start + k + j, w.end - 1));
      in.weights[j] = k + j < taps ? weight_at(axis, w.t + (float)(k + j) * axis->scale) / total : 0.0f;
      EACH(c, if (in_pass(pass, c)) {
        const PlaneLayout *layout = &IN.p[IN.c[c].plane];
        const Surface *plane = &l->planes[IN.c[c].plane];
        int offset = t->from * IN.c[pass].sub_x / layout->cell_pixels * layout->cell_bytes, paired = IN.c[pass].sub_y > layout->sub_y;
        in.rows[j][c] = row_of(plane, paired ? alpha_row(l, row, 0) : row) + offset;
        if (paired) in.lower_alpha[j] = row_of(plane, alpha_row(l, row, 1)) + offset;
      })
    }
    if (taps == 1) sweep(l, pass, t, in, 1, 0);
    else if (taps == 2) sweep(l, pass, t, in, 2, 0);
    else if (k == 0) sweep(l, pass, t, in, SWEEP_TAPS, 0);
    else sweep(l, pass, t, in, SWEEP_TAPS, 1);
  }
  EACH(c, if (in_pass(pass, c) && t->starts) filter_across(t, t->filtered[c], t->resampled[c]))
  if (!in_pass(pass, ALPHA)) return;
  Strip own = *t;
  const float premultiplied = l->premultiplied, black[2] = {l->black[0], l->black[1]};
  INDEPENDENT for (int i = 0; i < own.count; i++) {
    float alpha = own.resampled[ALPHA][i];
    EACH(c, if (c != ALPHA && in_pass(pass, c)) own.resampled[c][i] = straight_colour(premultiplied, black[c > 0], c, own.resampled[c][i], unweight(alpha), 1.0f))
    own.resampled[ALPHA][i] = saturate_unit(alpha - ALPHA_FLOOR);
  }
}

// One copy of each pass serves all its callers.
OUTLINED void resample_first_pass(const Layer *l, const Strip *t, int y) { resample_row(l, 0, t, y); }
OUTLINED void resample_chroma_pass(const Layer *l, const Strip *t, int y) {
  if (SPLIT) resample_row(l, 1, t, y);
}
FN void resample_pass(const Layer *l, int pass, const Strip *t, int y) { (pass ? resample_chroma_pass : resample_first_pass)(l, t, y); }

// A pass over the samples r of a tile, which gives them by rows of the output.
typedef struct {
  Rect r;
  Strip strip;
  float *turned[4];  // all of r, when the input's rows are the output's columns
} Pass;

FN void start_pass(const Layer *l, int pass, Pass *p, Rect tile, float **scratch) {
  Rect r = p->r = samples_for(l, pass, tile);
  plan_strip(l, pass, &p->strip, l->swap ? r.y0 : r.x0, l->swap ? r.y1 : r.x1, scratch);
  if (!l->swap) return;
  int width = r.x1 - r.x0, height = r.y1 - r.y0;
  EACH(c, if (made_by_pass(pass, c)) p->turned[c] = take_floats(scratch, width * height))
  for (int x = 0; x < width; x++) {
    resample_pass(l, pass, &p->strip, r.x0 + x);
    for (int y = 0; y < height; y++) {
      EACH(c, if (made_by_pass(pass, c)) p->turned[c][y * width + x] = p->strip.resampled[c][y])
    }
  }
}

FN void start_passes(const Layer *l, Pass *passes, Rect tile, float **scratch) {
  start_pass(l, 0, &passes[0], tile, scratch);
  if (SPLIT) start_pass(l, 1, &passes[1], tile, scratch);
}

// Points lines at row y of the components that the pass makes, from column r.x0.
FN void pass_row(const Layer *l, int pass, const Pass *p, int y, const float **lines) {
  if (!l->swap) resample_pass(l, pass, &p->strip, y);
  EACH(c, if (made_by_pass(pass, c)) lines[c] = l->swap ? p->turned[c] + (y - p->r.y0) * (p->r.x1 - p->r.x0) : p->strip.resampled[c])
}
