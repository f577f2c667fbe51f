// Trim: a layer's rounded corners, border and label. Most pixels are far from all three, and are blended without this.

FN const Trim *trim_of(const Layer *l) { return (const Trim *)((const u8 *)l + l->trim); }

FN float square_root(float x) {
#if defined(__CUDA_ARCH__)
  APPROXIMATE("sqrt");
#else
  return __builtin_sqrtf(x);
#endif
}

// How far inside the outline the centre of an area's outermost pixel is. Outside, it is negative.
FN float depth_in(const Trim *t, Rect area) {
  const float across = (float)least(area.x0 - t->outline.x0, t->outline.x1 - area.x1) + 0.5f;
  const float down = (float)least(area.y0 - t->outline.y0, t->outline.y1 - area.y1) + 0.5f;
  const float x = t->radius - across, y = t->radius - down;
  return x > 0.0f && y > 0.0f ? t->radius - square_root(x * x + y * y) : smaller(across, down);
}

// Whether nothing under a layer shows in an area.
FN int hides(const Layer *l, Rect area) {
  return encloses(l->into, area) && l->opaque && (!l->trim || depth_in(trim_of(l), area) >= 0.5f);
}

// Whether a layer's rounded corners, border or label may affect some pixel of an area.
FN int is_trimmed(const Layer *l, Rect area) {
  if (!l->trim) return 0;
  const Trim *t = trim_of(l);
  return depth_in(t, area) < t->border_width + 0.5f || !is_empty(overlap(t->label, area));
}

// NVIDIA's registers are too few for all that a mix holds. So there the values marked PARKED are kept on the thread's stack,
// where a short rolled loop can go through them.
#if defined(__CUDA_ARCH__)
#define PARKED volatile
#define OVER_PARKED ROLLED
#else
#define PARKED
#define OVER_PARKED UNROLL
#endif

// The pixels that share one chroma sample.
typedef struct {
  float first[OUT_SUB_Y][OUT_SUB_X], alpha[OUT_SUB_Y][OUT_SUB_X], chroma[2];
} Patch;

// Draws a colour, which covers share of the pixel, over ink. Ink is what the label and border have drawn so far, premultiplied by
// its alpha.
FN void add_ink(float *ink, const float *colour, float share) {
  share *= colour[ALPHA];
  EACH(c, ink[c] += ((c == ALPHA ? 1.0f : colour[c]) - ink[c]) * share)
}

// Gives how much of a pixel is inside the outline, and leaves in ink what the label and the border put on that part.
FN float ink_at(const Args *a, const Trim *t, int x, int y, float *ink) {
  EACH(c, ink[c] = 0.0f)
  if (holds(t->label, x, y)) {
    add_ink(ink, t->plate, 1.0f);
    add_ink(ink, t->text, (float)a->layers[t->mask + (y - t->label.y0) * t->mask_pitch + (x - t->label.x0)] * (1.0f / 255));
  }
  const Rect pixel = {x, y, x + 1, y + 1};
  const float depth = depth_in(t, pixel) + 0.5f, cover = saturate_unit(depth), inside_border = saturate_unit(depth - t->border_width);
  add_ink(ink, t->border, cover > inside_border ? (cover - inside_border) * reciprocal(cover) : 0.0f);
  return cover;
}

// As mix_of, for a pixel that the layer may cover only in part.
FN Mix partial_mix_of(int op, float cover, float s, float d) {
  if (op != OP_SOURCE) return mix_of(op, cover > 0.0f, cover * s, d);
  // The covered part is replaced. Each part lends colour by its alpha, so that a clear background leaves no fringe.
  const float own = cover * s;
  Mix m = {cover, 1.0f, own + (1.0f - cover) * d};
  if (OUT.c[ALPHA].bits && cover < 1.0f && m.alpha > 0.0f) m.share = own * reciprocal(m.alpha);
  return m;
}

// A straight colour with premultiplied ink over it. ink_alpha is the ink's alpha, and whole the alpha of the two together. Where
// there is no ink, the colour stays exactly as it was.
FN float inked(float colour, float ink, float ink_alpha, float whole) {
  return ink_alpha > 0.0f ? colour + (ink - colour * ink_alpha) * reciprocal(whole) : colour;
}

// Draws the label and the border on a patch of the picture at x0, y0, and blends what is inside the outline.
FN void blend_patch(const Args *a, const Layer *l, PARKED Patch *under, const PARKED Patch *picture, int x0, int y0) {
  float share = 0.0f, whole = 0.0f, all_ink[4] = {0.0f, 0.0f, 0.0f, 0.0f}, all_alpha = 0.0f;
  UNROLL for (int y = 0; y < OUT_SUB_Y; y++) UNROLL for (int x = 0; x < OUT_SUB_X; x++) {
    float ink[4];
    const int has_picture = holds(l->into, x0 + x, y0 + y);
    const float outlined = ink_at(a, trim_of(l), x0 + x, y0 + y, ink), cover = has_picture ? outlined : 0.0f;
    const float alpha = !has_picture ? 0.0f : KEEPS_ALPHA ? ink[ALPHA] + picture->alpha[y][x] * (1.0f - ink[ALPHA]) : 1.0f;
    const Mix m = partial_mix_of(l->op, cover, l->alpha * alpha, OUT.c[ALPHA].bits ? under->alpha[y][x] : 1.0f);
    under->first[y][x] = mix_colour(under->first[y][x], inked(picture->first[y][x], ink[0], ink[ALPHA], alpha), m.share, m.whole);
    if (OUT.c[ALPHA].bits) under->alpha[y][x] = m.alpha;
    EACH(c, all_ink[c] += cover * ink[c])
    all_alpha += cover * alpha;
    share += m.share;
    whole += x0 + x < a->width && y0 + y < a->height ? m.whole : 0.0f;
  }
  UNROLL for (int c = 0; c < 2; c++) {
    under->chroma[c] = mix_colour(under->chroma[c], inked(picture->chroma[c], all_ink[c + 1], all_ink[ALPHA], all_alpha), share, whole);
  }
}
