// A Gaussian along one axis: across, or if DOWN is 1, down. It reaches RADIUS pixels, or with 0, four times sigma.
// Alpha weights the colour, so that a clear pixel's does not bleed. What lies outside the picture has no weight.

// Keeps the colour of a region that is wholly clear.
#define FLOOR 0x1p-20f

#define TAP(i) \
  { \
    const float4 c = at(in, x + (DOWN ? 0 : (i)), y + (DOWN ? (i) : 0)); \
    const float gaussian = exp2f((float)((i) * (i)) * falloff); \
    const float weight = (unsigned)((DOWN ? y : x) + (i)) < (unsigned)(DOWN ? in.height : in.width) ? gaussian : 0.0f; \
    const float cover = weight * (c.w + FLOOR); \
    red += cover * c.x, green += cover * c.y, blue += cover * c.z, covered += cover, total += weight; \
  }

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  const float falloff = -0.72134752f / fmaxf(p.sigma * p.sigma, 1e-6f);
  float red = 0.0f, green = 0.0f, blue = 0.0f, covered = 0.0f, total = 0.0f;
#if RADIUS == 0
  const int own = DOWN ? y : x, radius = (int)(4.0f * p.sigma) + 1;
  for (int i = max(-radius, -own); i <= min(radius, (DOWN ? in.height : in.width) - 1 - own); i++) TAP(i)
#else
  TAP(-3) TAP(-2) TAP(-1) TAP(0) TAP(1) TAP(2) TAP(3)
#endif
#if RADIUS > 3
  TAP(-6) TAP(-5) TAP(-4) TAP(4) TAP(5) TAP(6)
#endif
  const float scale = 1.0f / covered;
  return make_float4(red * scale, green * scale, blue * scale, covered / total - FLOOR);
}
