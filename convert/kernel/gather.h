// Load, one pixel at a time: for a user's kernel that reads from a place known only at run time.

GSTGPU_SHARED void gstgpu_read_pixel(const void *layer, int x, int y, float *rgba) {
  const Layer *l = (const Layer *)layer;
  const int width = l->width, height = l->planes[0].rows;
  gstgpu_Plane planes[4];
  EACH(p, planes[p].data = l->planes[p].data, planes[p].pitch = l->planes[p].pitch)
  x = within(x, 0, width - 1), y = within(y, 0, height - 1);
  gstgpu_components(&IN, planes, width, height, x, y, WORDS ? GSTGPU_BY_CELLS : GSTGPU_BY_BYTES, rgba);
  operate(l, &l->constants, 0, GATHER, 1.0f, x, y, rgba);
}
