// Gaussian blur. Its cost grows with the square of sigma: for a wide blur, shrink, blur and enlarge.
// param sigma = 1.5: the standard deviation in pixels, up to 8
// alpha = kept: an opaque picture stays opaque

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  float sigma = fminf(fmaxf(p.sigma, 0.01f), 8.0f), falloff = -0.5f / (sigma * sigma);
  int radius = (int)ceilf(3.0f * sigma);
  float r = 0.0f, g = 0.0f, b = 0.0f, cover = 0.0f, alpha = 0.0f, total = 0.0f;
  for (int j = -radius; j <= radius; j++) {
    for (int i = -radius; i <= radius; i++) {
      float4 c = at(in, x + i, y + j);
      float weight = expf(falloff * (float)(i * i + j * j));
      // Colour counts by its alpha, so that clear pixels lend none.
      float share = weight * (c.w + 1e-6f);
      r += share * c.x, g += share * c.y, b += share * c.z, cover += share;
      alpha += weight * c.w, total += weight;
    }
  }
  return make_float4(r / cover, g / cover, b / cover, alpha / total);
}
