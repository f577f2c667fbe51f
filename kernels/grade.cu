// Colour grade. The steps are applied in the order of their parameters.
// param gain = 1: multiplies the signal
// param temperature = 0: from -1, bluer, to 1, redder
// param lift = 0: raises black and leaves white
// param contrast = 1: about the middle grey
// param gamma = 1: above 1 brightens the middle tones
// param saturation = 1: 0 is grey

DEVICE float tone(float v, float balance, Params p) {
  v *= p.gain * balance;
  v += p.lift * (1.0f - v);
  v = (v - 0.5f) * p.contrast + 0.5f;
  return powf(fmaxf(v, 0.0f), 1.0f / fmaxf(p.gamma, 0.01f));
}

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  float4 c = at(in, x, y);
  float r = tone(c.x, 1.0f + 0.2f * p.temperature, p), g = tone(c.y, 1.0f, p), b = tone(c.z, 1.0f - 0.2f * p.temperature, p);
  float luma = 0.2126f * r + 0.7152f * g + 0.0722f * b;
  return make_float4(luma + (r - luma) * p.saturation, luma + (g - luma) * p.saturation, luma + (b - luma) * p.saturation, c.w);
}
