// Blend: a layer over what is under it, in the output's components with straight alpha.

// How one pixel is blended. Its colour moves from what is under it towards the layer's by the fraction share / whole, and its
// alpha becomes alpha. A subsampled chroma sample uses the sums of share and of whole over its pixels.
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
#if MIX
  if (a->checker && (x ^ y) & 8) return a->background[1][c];
#endif
  return a->background[0][c];
}
