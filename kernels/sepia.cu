// The brown of an old photograph.
// param strength = 1: from 0, which changes nothing, to 1

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  float4 c = at(in, x, y);
  float r = 0.393f * c.x + 0.769f * c.y + 0.189f * c.z;
  float g = 0.349f * c.x + 0.686f * c.y + 0.168f * c.z;
  float b = 0.272f * c.x + 0.534f * c.y + 0.131f * c.z;
  return make_float4(c.x + (r - c.x) * p.strength, c.y + (g - c.y) * p.strength, c.z + (b - c.z) * p.strength, c.w);
}
