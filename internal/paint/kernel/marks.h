// The colour of each kind of mark at a pixel of its rectangle, in the frame's components with straight alpha.

#define MOST_TAPS 64  // each way. A sprite that shrinks more than 32 times is sampled with gaps.

FN Rect rect_of(const Mark *m) {
  Rect r = {m->rect.x0, m->rect.y0, m->rect.x1, m->rect.y1};
  return r;
}

// Whether a mark may change any pixel of an area.
FN int touches(const Mark *m, Rect area) {
  const Rect both = overlap(rect_of(m), area);
  if (is_empty(both)) return 0;
  const Rect hole = {m->paper[0], m->paper[1], m->paper[2], m->paper[3]};
  return m->kind != OUTLINE || !encloses(hole, both);
}

// Cuts off the spans that lie wholly before a column, so that each pixel need not step over them.
FN void skip_spans(const Args *a, Mark *m, int column) {
  ROLLED for (; m->across > 0; m->across--, m->detail++) {
    const int next = m->rect.x0 + ((const Span *)(a->details + m->detail))->width;
    if (next > column) break;
    m->rect.x0 = (short)next;
  }
}

FN void text_colour(const Args *a, const Mark *m, int x, int y, float *v) {
  const Span *span = (const Span *)(a->details + m->detail), *end = span + m->across;
  ROLLED for (; span < end && x >= span->width; span++) x -= span->width;
  const float cover = span < end && y < span->height ? (float)a->atlas[span->offset + y * span->width + x] * (1.0f / 255) : 0.0f;
  const float ink = cover * (float)m->ink[ALPHA], paper = (1.0f - cover) * (float)m->paper[ALPHA];
  const float unit = reciprocal(larger(ink + paper, 1e-6f)) * (1.0f / 65535);
  UNROLL for (int c = 0; c < 3; c++) v[c] = (ink * (float)m->ink[c] + paper * (float)m->paper[c]) * unit;
  v[ALPHA] = (ink + paper) * (1.0f / 65535);
}

FN u32 reverse_bytes(u32 w) { return w << 24 | (w & 0xff00) << 8 | (w >> 8 & 0xff00) | w >> 24; }

// Adds a texel, multiplied by its alpha, to a sum of R, G, B or Y, U, V, and alpha. Each is from 0 to 255.
FN void add_texel(const Sprite *s, int u, int v, float weight, float *sum) {
  const u32 texel = s->origin[u * s->x.step + v * s->y.step], argb = s->yuv ? reverse_bytes(texel) : texel;
  const float alpha = (float)(argb >> 24), factor = s->premultiplied ? weight : weight * alpha * (1.0f / 255);
  UNROLL for (int c = 0; c < 3; c++) sum[c] += factor * (float)(argb >> (16 - 8 * c) & 0xff);
  sum[ALPHA] += weight * alpha;
}

// One axis of the triangle filter for a pixel: the texels under the triangle, which is at least two texels wide. `cover` is
// the fraction of the pixel that the sprite covers.
typedef struct {
  int first, end, stride;
  float centre, slope, cover;
} Window;

FN Window window_of(const Stretch *s, int pixel) {
  const float reach = smaller(larger(s->scale, 1.0f), 1e6f), at = (float)pixel;
  Window w;
  w.centre = smaller(larger(s->first + at * s->scale, 0.0f), (float)s->size) - 0.5f;
  w.first = (int)larger(w.centre - reach + 1.0f, 0.0f), w.end = least((int)(w.centre + reach) + 1, s->size);
  w.stride = most(divide_up(w.end - w.first, MOST_TAPS), 1), w.slope = reciprocal(reach);
  w.cover = saturate_unit(smaller(at + 1.0f, s->end) - larger(at, s->start));
  return w;
}

FN float weight_of(const Window *w, int texel) { return saturate_unit(1.0f - magnitude((float)texel - w->centre) * w->slope); }

// Adds the weighted texels for a pixel to `sum`. Returns the factor that turns the sum's alpha into the pixel's: the
// sprite's coverage of the pixel, over the total weight.
FN float resample(const Sprite *s, int x, int y, float *sum) {
  const Window across = window_of(&s->x, x), down = window_of(&s->y, y);
  float total = 0.0f;
  ROLLED for (int v = down.first; v < down.end; v += down.stride) {
    const float row = weight_of(&down, v);
    ROLLED for (int u = across.first; u < across.end; u += across.stride) {
      const float weight = row * weight_of(&across, u);
      add_texel(s, u, v, weight, sum);
      total += weight;
    }
  }
  return across.cover * down.cover * reciprocal(larger(total, 1e-6f));
}

#define TRANSFORM(matrix, v) \
  { \
    const float in[3] = {v[0], v[1], v[2]}; \
    UNROLL for (int c = 0; c < 3; c++) v[c] = matrix[c][0] * in[0] + matrix[c][1] * in[1] + matrix[c][2] * in[2] + matrix[c][3]; \
  }

FN void sprite_colour(const Args *a, const Mark *m, int x, int y, float *v) {
  const Sprite *s = (const Sprite *)(a->details + m->detail);
  float gain = 1.0f;
  if (s->exact) add_texel(s, (int)s->x.first + x, (int)s->y.first + y, 1.0f, v);
  else gain = resample(s, x, y, v);
  if (v[ALPHA] < 1e-4f) {
    v[ALPHA] = 0.0f;
    return;
  }
  UNROLL for (int c = 0; c < 3; c++) v[c] = saturate_unit(v[c] * reciprocal(v[ALPHA]));
  v[ALPHA] = saturate_unit(v[ALPHA] * gain * s->alpha * (1.0f / 255));
  if (s->yuv) TRANSFORM(a->from_ayuv, v)
  if (ENCODE) change_light(CURVE_POWER, 0, ENCODE, &a->light, v);
  TRANSFORM(a->from_rgb, v)
  UNROLL for (int c = 0; c < 3; c++) v[c] = saturate_unit(v[c]);
}

// A region to be pixelated or blurred is cut into cells, whose edges lie on multiples of `grid` pixels and whose sizes are
// as equal as that allows. Only the mean colour of each cell is used to draw it.
FN int cell_start(int cell, int cells, int size, int grid) { return least(divide_up(cell * divide_up(size, grid), cells) * grid, size); }
FN int cell_at(int pixel, int cells, int size, int grid) { return (u32)pixel / (u32)grid * cells / (u32)divide_up(size, grid); }

FN float *mean_of(const Args *a, const Mark *m, int column, int row) { return a->means + 4 * (m->detail + row * m->across + column); }

// The weight in a quadratic B-spline of a cell whose centre is this far away.
FN float spline(float distance) {
  const float d = magnitude(distance), tail = larger(1.5f - d, 0.0f);
  return d < 0.5f ? 0.75f - d * d : 0.5f * tail * tail;
}

FN void hidden_colour(const Args *a, const Mark *m, int x, int y, float *v) {
  const int width = m->rect.x1 - m->rect.x0, height = m->rect.y1 - m->rect.y0;
  v[ALPHA] = 1.0f;
  if (m->kind == PIXELATE) {
    const float *mean = mean_of(a, m, cell_at(x, m->across, width, a->grid_x), cell_at(y, m->down, height, a->grid_y));
    UNROLL for (int c = 0; c < 3; c++) v[c] = mean[c];
    return;
  }
  const float s = ((float)x + 0.5f) * (float)m->across * reciprocal((float)width), t = ((float)y + 0.5f) * (float)m->down * reciprocal((float)height);
  ROLLED for (int row = (int)t - 1; row <= (int)t + 1; row++) {
    UNROLL for (int i = -1; i <= 1; i++) {
      const int column = (int)s + i;
      const float *mean = mean_of(a, m, within(column, 0, m->across - 1), within(row, 0, m->down - 1));
      const float weight = spline((float)column + 0.5f - s) * spline((float)row + 0.5f - t);
      UNROLL for (int c = 0; c < 3; c++) v[c] += weight * mean[c];
    }
  }
}

// Lays a mark over what earlier marks have left at a pixel. over is multiplied by its alpha.
FN void add_mark(const Args *a, const Mark *m, int x, int y, float *over) {
  const Rect pixel = {x, y, x + 1, y + 1};
  if (!touches(m, pixel)) return;
  float v[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  x -= m->rect.x0, y -= m->rect.y0;
  if (m->kind == OUTLINE) {
    UNROLL for (int c = 0; c < 4; c++) v[c] = (float)m->ink[c] * (1.0f / 65535);
  } else if (m->kind == TEXT) {
    text_colour(a, m, x, y, v);
  } else if (m->kind == SPRITE) {
    sprite_colour(a, m, x, y, v);
  } else {
    hidden_colour(a, m, x, y, v);
  }
  UNROLL for (int c = 0; c < 4; c++) over[c] = over[c] * (1.0f - v[ALPHA]) + (c == ALPHA ? 1.0f : v[c]) * v[ALPHA];
}
