// Lays a picture over the video, blended by its alpha. Set gpukernel's property picture to a PNG or JPEG file.
// param logo = picture()
// param left = 32: pixels from the left edge, or if negative, from the right
// param top = 32: pixels from the top, or if negative, from the bottom
// param opacity = 1: from 0 to 1

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  float4 c = at(in, x, y);
  int u = x - (int)p.left - (p.left < 0 ? in.width - p.logo.width : 0);
  int v = y - (int)p.top - (p.top < 0 ? in.height - p.logo.height : 0);
  if (u < 0 || v < 0 || u >= p.logo.width || v >= p.logo.height) return c;
  float4 over = at(p.logo, u, v);
  float cover = over.w * p.opacity, alpha = cover + c.w * (1.0f - cover), share = cover / fmaxf(alpha, 1e-6f);
  return make_float4(c.x + (over.x - c.x) * share, c.y + (over.y - c.y) * share, c.z + (over.z - c.z) * share, alpha);
}
