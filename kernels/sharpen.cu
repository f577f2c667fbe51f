// Unsharp mask over 3x3 pixels.
// param amount = 1: how much of the detail to add again

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  float4 c = at(in, x, y);
  float r = 0.0f, g = 0.0f, b = 0.0f;
  for (int j = -1; j <= 1; j++) {
    for (int i = -1; i <= 1; i++) {
      float4 around = at(in, x + i, y + j);
      float weight = (float)((2 - i * i) * (2 - j * j)) / 16.0f;
      r += weight * around.x, g += weight * around.y, b += weight * around.z;
    }
  }
  return make_float4(c.x + (c.x - r) * p.amount, c.y + (c.y - g) * p.amount, c.z + (c.z - b) * p.amount, c.w);
}
