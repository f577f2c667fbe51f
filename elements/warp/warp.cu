// Each pixel is traced back to the input, as mapping.go describes. MODEL is 0 for no lens, 1 for a pinhole and 2 for a fisheye.
// The filter is bilinear. With WIDENS it stretches along whichever directions the picture shrinks in.

// Keeps the colour of a region that is wholly clear.
#define FLOOR 0x1p-20f
// Further out than any picture reaches, and well within an int.
#define FAR 1e6f
// The most pixels that the filter reads along each axis. It skips evenly to stay within that.
#define MOST_TAPS 96

DEVICE float2 source_of(float x, float y, Params p) {
  const float w = p.w.x * x + p.w.y * y + p.w.z, scale = __fdividef(1.0f, w);
  float u = (p.x.x * x + p.x.y * y + p.x.z) * scale, v = (p.y.x * x + p.y.y * y + p.y.z) * scale;
#if MODEL == 1
  const float r2 = u * u + v * v, uv = 2.0f * u * v;
  const float radial = (1.0f + r2 * (p.radial.x + r2 * (p.radial.y + r2 * p.radial.z))) / (1.0f + r2 * (p.radial.w + r2 * (p.rest.x + r2 * p.rest.y)));
  const float bent = u * radial + p.rest.z * uv + p.rest.w * (r2 + 2.0f * u * u) + r2 * (p.prism.x + r2 * p.prism.y);
  v = v * radial + p.rest.z * (r2 + 2.0f * v * v) + p.rest.w * uv + r2 * (p.prism.z + r2 * p.prism.w), u = bent;
#elif MODEL == 2
  const float r = fmaxf(sqrtf(u * u + v * v), 1e-8f), angle = atanf(r), a2 = angle * angle;
  const float radial = angle * (1.0f + a2 * (p.radial.x + a2 * (p.radial.y + a2 * (p.radial.z + a2 * p.radial.w)))) / r;
  u *= radial, v *= radial;
#endif
#if MODEL
  u = p.camera.x * u + p.skew * v + p.camera.z, v = p.camera.y * v + p.camera.w;
#endif
#if WIDENS
  u = (u + 0.5f) * p.shrunk_x - 0.5f, v = (v + 0.5f) * p.shrunk_y - 0.5f;
#endif
  // What is beyond the horizon, or not a number, is far outside.
  return make_float2(w > 0.0f ? fminf(fmaxf(u, -FAR), FAR) : -FAR, fminf(fmaxf(v, -FAR), FAR));
}

// Adds pixel i, j to the sums. Alpha weights the colour, so that a clear pixel's does not bleed.
#define TAP(i, j, weight) \
  { \
    const float4 c = at(in, i, j); \
    const float cover = (weight) * (c.w + FLOOR); \
    red += cover * c.x, green += cover * c.y, blue += cover * c.z, covered += cover; \
  }

// A weight, or 0 for a column or a row that the picture lacks. What is left of the total goes to the border.
DEVICE float if_inside(int i, int size, float weight) { return (unsigned)i < (unsigned)size ? weight : 0.0f; }

// How much of a bilinear filter's weight on one axis falls on the picture.
DEVICE float share_inside(float place, int size) { return __saturatef(place + 1.0f) * __saturatef((float)size - place); }

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  const float2 s = source_of(x, y, p);
  float red = 0.0f, green = 0.0f, blue = 0.0f, covered = 0.0f, inside = 0.0f, total = 0.0f;
#if WIDENS
  // A pixel's footprint in the input is an ellipse, here as the symmetric matrix [xx xy; xy yy].
  const float2 right = source_of(x + 1, y, p), below = source_of(x, y + 1, p);
  const float a = right.x - s.x, b = below.x - s.x, c = right.y - s.y, d = below.y - s.y;
  const float xx = a * a + b * b, xy = a * c + b * d, yy = c * c + d * d;
  const float spread = sqrtf(0.25f * (xx - yy) * (xx - yy) + xy * xy), middle = 0.5f * (xx + yy);
  // No radius is less than 1, which is plain bilinear. cosine and sine are those of twice the ellipse's angle.
  const float major = sqrtf(fmaxf(middle + spread, 1.0f)), minor = sqrtf(fmaxf(middle - spread, 1.0f));
  const float cosine = 0.5f * (xx - yy) / (spread + 1e-12f), sine = xy / (spread + 1e-12f);
  const float mean = 0.5f * (major + minor), excess = 0.5f * (major - minor), unit = 1.0f / (major * minor);
  const float wide = mean + excess * cosine, slant = excess * sine, tall = mean - excess * cosine;
  const float reach_x = fminf(wide + fabsf(slant), FAR), reach_y = fminf(tall + fabsf(slant), FAR);
  const int left = (int)floorf(s.x - reach_x) + 1, top = (int)floorf(s.y - reach_y) + 1;
  const int end_x = (int)floorf(s.x + reach_x) + 1, end_y = (int)floorf(s.y + reach_y) + 1;
  if (end_x <= 0 || end_y <= 0 || left >= in.width || top >= in.height) return p.border;
  const int skip_x = (end_x - left) / MOST_TAPS + 1, skip_y = (end_y - top) / MOST_TAPS + 1;
  for (int j = top; j < end_y; j += skip_y) {
#pragma unroll 1
    for (int i = left; i < end_x; i += skip_x) {
      const float dx = (float)i - s.x, dy = (float)j - s.y;
      const float weight = __saturatef(1.0f - fabsf(tall * dx - slant * dy) * unit) * __saturatef(1.0f - fabsf(wide * dy - slant * dx) * unit);
      const float own = if_inside(j, in.height, if_inside(i, in.width, weight));
      TAP(i, j, own)
      inside += own, total += weight;
    }
  }
  if (!(total > 0.0f)) return p.border;
#else
  const float left = floorf(s.x), top = floorf(s.y), across = s.x - left, down = s.y - top;
  const int i = (int)left, j = (int)top;
  // A tap just beyond the edge reads the same pixel as the tap inside it, so one factor takes out the weight of all such taps.
  inside = share_inside(s.x, in.width) * share_inside(s.y, in.height), total = 1.0f;
  const float lower = inside * down, upper = inside - lower;
  TAP(i, j, upper - across * upper)
  TAP(i + 1, j, across * upper)
  TAP(i, j + 1, lower - across * lower)
  TAP(i + 1, j + 1, across * lower)
#endif
  const float border = (total - inside) * (p.border.w + FLOOR), scale = __fdividef(1.0f, covered + border);
  return make_float4((red + border * p.border.x) * scale, (green + border * p.border.y) * scale, (blue + border * p.border.z) * scale,
                     __fdividef(covered + border, total) - FLOOR);
}
