// Blend: a layer over what is under it, in the output's components with straight alpha.

// The colour moves towards the layer's by share / whole. Chroma sums both over its pixels.
typedef struct {
  float share, whole, alpha;
} Mix;

// s is the layer's alpha and d the alpha under it.
FN Mix mix_of(int op, int covered, float s, float d) {
  if (!OUT.c[ALPHA].bits) d = 1.0f;
  s = covered ? s : 0.0f;
  float both = OUT.c[ALPHA].bits ? s + d - s * d : 1.0f;
  Mix m = {s, both, op == OP_ADD ? smaller(s + d, 1.0f) : both};
  if (op == OP_SOURCE) {
    m.share = covered ? 1.0f : 0.0f;
    m.whole = 1.0f;
    m.alpha = covered ? s : d;
  }
  return m;
}

// Where share is 0, over may be anything.
FN float mix_colour(float under, float over, float share, float whole) {
  return share > 0.0f ? saturate_unit(under + (over - under) * (share * reciprocal(whole))) : under;
}

// x and y count samples of component c.
FN float background_at(const Args *a, int c, int x, int y) {
  int light_square = MIX && a->checker && (x ^ y) & 8;
  return light_square ? a->background[1][c] : a->background[0][c];
}

// The layers first to end-1 hold all that can be seen in an area: those under an opaque one cannot.
FN void visible_layers(const Args *a, Rect area, int *first, int *end) {
  *first = *end = 0;
#if defined(__CUDA_ARCH__)
  // Each lane of a warp looks at one layer, lane 0 at the highest.
  ROLLED for (int top = a->count - 1; top >= 0; top -= 32) {
    const Layer *l = a->layers + most(top - (int)(threadIdx.x % 32), 0);
    const int touches = threadIdx.x % 32 <= top && !is_empty(overlap(l->into, area));
    const u32 hiding = __ballot_sync(~0u, touches && encloses(l->into, area) && l->opaque);
    const u32 seen = __ballot_sync(~0u, touches) & (hiding ^ (hiding - 1));
    if (seen) *first = top - (31 - __clz(seen)), *end = most(*end, top + 2 - __ffs(seen));
    if (hiding) break;
  }
#else
  ROLLED for (int i = a->count - 1; i >= 0; i--) {
    Rect into = a->layers[i].into;
    if (is_empty(overlap(into, area))) continue;
    *first = i;
    *end = most(*end, i + 1);
    if (encloses(into, area) && a->layers[i].opaque) break;
  }
#endif
}
