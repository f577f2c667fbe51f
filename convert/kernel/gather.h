// Load, one pixel at a time: for a user's kernel that reads from a place known only at run time.

GSTGPU_SHARED void gstgpu_read_pixel(const void *layer, int x, int y, float *rgba) {
  const Layer *l = (const Layer *)layer;
  const int width = l->width, height = l->planes[0].rows;
  x = within(x, 0, width - 1), y = within(y, 0, height - 1);
  if (WORDS && IN.planes == 1 && IN.p[0].cell_bytes == 4 && IN.p[0].cell_pixels == 1) {
    // The pixel is one word, and its fields need no converting.
    const u32 word = ((const u32 *)row_of(&l->planes[0], y))[(u32)x];
    EACH(c, rgba[c] = !IN.c[c].bits ? (float)(c == ALPHA) : raw_value(c, field_at(c, &word, 0)) * (c == ALPHA ? alpha_unit() : raw_unit(IN.c[c].bits) / raw_unit(IN.c[0].bits)))
    operate(l, &l->constants, 0, GATHER, raw_unit(IN.c[0].bits), x, y, rgba);
    return;
  }
  gstgpu_Plane planes[4];
  EACH(p, planes[p].data = l->planes[p].data, planes[p].pitch = l->planes[p].pitch)
  gstgpu_components(&IN, planes, width, height, x, y, WORDS ? GSTGPU_BY_CELLS : GSTGPU_BY_BYTES, rgba);
  operate(l, &l->constants, 0, GATHER, 1.0f, x, y, rgba);
}
