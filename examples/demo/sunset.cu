// Paints a sunset over a lake, so that the demo needs no file.

// The height of a range of hills at u, as a share of the picture's height.
__device__ float hills(float u, float seed) {
  return 0.05f * sinf(5.0f * u + seed) + 0.025f * sinf(13.0f * u + 2.0f * seed) + 0.008f * sinf(37.0f * u + 3.0f * seed);
}

__device__ float4 blend(float4 under, float r, float g, float b, float cover) {
  return make_float4(mix(under.x, r, cover), mix(under.y, g, cover), mix(under.z, b, cover), 1.0f);
}

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  const float horizon = 0.68f, step = 1.0f / in.height;
  const float below = (y + 0.5f) * step - horizon, lake = below > 0.0f;
  // The lake mirrors what is above it, with ripples.
  const float u = (x + 0.5f) * step + lake * 0.12f * below * sinf(260.0f * below), up = fabsf(below);
  const float du = u - 1.2f, dv = up - 0.33f, from_sun = sqrtf(du * du + dv * dv);

  float4 c = blend(make_float4(0.95f, 0.45f, 0.2f, 1.0f), 0.12f, 0.14f, 0.42f, smoothstep(0.1f, 0.7f, up));
  c = blend(c, 1.0f, 0.7f, 0.35f, 0.6f / (1.0f + 40.0f * from_sun * from_sun));
  c = blend(c, 1.0f, 0.97f, 0.85f, 1.0f - smoothstep(0.085f - step, 0.085f + step, from_sun));
  c = blend(c, 0.42f, 0.2f, 0.35f, 1.0f - smoothstep(-step, step, up - 0.17f - hills(u, 1.0f)));
  c = blend(c, 0.14f, 0.09f, 0.22f, 1.0f - smoothstep(-step, step, up - 0.08f - hills(u, 4.0f)));
  return blend(c, 0.05f, 0.1f, 0.25f, 0.4f * lake);
}
