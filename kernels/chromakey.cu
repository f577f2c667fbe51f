// Makes one colour clear, in light and in shade. Ask for an output format with alpha.
// param red = 0: the colour, from 0 to 1
// param green = 1
// param blue = 0
// param tolerance = 0.3: colours this near are clear; grey is at 1
// param softness = 0.2: and they are opaque this much further away

// Where a colour is on the colour wheel, whatever its brightness. Near black, where noise would
// decide that, it tends to grey.
DEVICE float2 tint(float r, float g, float b) {
  float brightness = fmaxf(fmaxf(r, g), fmaxf(b, 0.15f));
  return make_float2((r - 0.5f * (g + b)) / brightness, 0.8660254f * (g - b) / brightness);
}

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  float4 c = at(in, x, y);
  float2 here = tint(c.x, c.y, c.z), key = tint(p.red, p.green, p.blue);
  float distance = hypotf(here.x - key.x, here.y - key.y);
  c.w *= fminf(fmaxf((distance - p.tolerance) / fmaxf(p.softness, 1e-4f), 0.0f), 1.0f);
  return c;
}
