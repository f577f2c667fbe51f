DEVICE float4 pixel(Image in, int x, int y, Params p) {
  float dx = (2 * x + 1.0f) / in.width - 1.0f, dy = (2 * y + 1.0f) / in.height - 1.0f;
  float radius = sqrtf(0.5f * (dx * dx + dy * dy));
  float t = fmaxf(radius - p.inner_radius, 0.0f) / (1.0f - p.inner_radius);
  float light = 1.0f - p.strength * t * t;
  float4 c = at(in, x, y);
  return make_float4(c.x * light, c.y * light, c.z * light, c.w);
}
