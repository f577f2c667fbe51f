// Pixel operations on the host, a row at a time. Each colour stage and each user's kernel is a loop of its
// own over four lines, which the compiler vectorises.

FN void colour_row(const Layer *l, int stage, const float *const *from, float *const *to, int count) {
  const Constants constants = l->constants;  // a copy, so that no store can be thought to change it
  const int last = stage == KERNELS;
  const float *in[4];
  float *out[4];
  EACH(c, in[c] = from[c], out[c] = to[c])
  INDEPENDENT for (int x = 0; x < whole_vectors(count); x++) {
    float v[4];
    EACH(c, v[c] = stage > 0 || IN.c[c].bits ? in[c][x] : (float)(c == ALPHA))
    colour_stage(stage, &constants, 1.0f, v);
    // Chroma is clamped only when it has been averaged down.
    EACH(c, if (!last || (c == ALPHA ? KEEPS_ALPHA : OUT.c[c].bits)) out[c][x] = !last || c == ALPHA || OUT.c[c].sub_x > 1 ? v[c] : saturate_unit(v[c]))
  }
}

// As operate does, for count pixels from x, y on. The first stage reads from, and all of them write to.
FN void operate_row(const Layer *l, int first, int last, const float *const *from, float *const *to, int x, int y, int count) {
  UNROLL for (int i = first; i <= last; i++) {
    colour_row(l, i, i == first ? from : (const float *const *)to, to, count);
#if KERNELS
    if (i < last) kernel_call(i, &l->constants, view_of(i, l, x, y), to, count);
#endif
  }
}

// Resamples row y of the input's components, and takes it through the colour stages up to last.
FN void decode_row(const Layer *l, Pass *passes, int last, float *const *to, int y) {
  const float *lines[4] = {0};
  pass_row(l, 0, &passes[0], y, lines);
  if (SPLIT) pass_row(l, 1, &passes[1], y, lines);
  operate_row(l, 0, last, lines, to, passes[0].r.x0, y, passes[0].r.x1 - passes[0].r.x0);
}

// The input of a kernel that gathers, as planes of red, green, blue and alpha, with REACH pixels around a tile.
typedef struct {
  float *origin;  // where pixel 0, 0 of the picture would be
  int pitch, plane;
} Decoded;

FN Decoded decode_tile(const Layer *l, Rect tile, float **scratch) {
  const Rect wanted = {tile.x0 - REACH, tile.y0 - REACH, tile.x1 + REACH, tile.y1 + REACH};
  const Rect all = {wanted.x0 - MARGIN_X, wanted.y0 - MARGIN_Y, wanted.x1, wanted.y1};
  const int pitch = whole_vectors(all.x1 - all.x0) + LANES;  // colour_row may overrun a row
  Decoded d = {0, pitch, pitch * (all.y1 - all.y0)};
  d.origin = take_floats(scratch, 4 * d.plane) - ((i64)all.y0 * d.pitch + all.x0);
  Pass passes[2];
  start_passes(l, passes, wanted, scratch);
  const Rect r = passes[0].r;
  for (int y = all.y0; y < all.y1; y++) {
    float *lines[4];
    EACH(c, lines[c] = d.origin + c * d.plane + (i64)y * d.pitch + r.x0)
    decode_row(l, passes, GATHER, lines, within(y, r.y0, r.y1 - 1));
    for (int c = 0; c < 4; c++) {
      for (int x = all.x0; x < r.x0; x++) lines[c][x - r.x0] = lines[c][0];
      for (int x = r.x1; x < all.x1; x++) lines[c][x - r.x0] = lines[c][r.x1 - 1 - r.x0];
    }
  }
  return d;
}

#if GATHER >= 0
// Whether the input can be read GSTGPU_BY_OFFSETS. A row of 16 pixels holds a word in any plane.
FN int suits_offsets(const Layer *l) {
  int suits = l->width >= 16;
  EACH(p, if (p < IN.planes) suits &= l->planes[p].pitch >= 0 && (i64)l->planes[p].pitch * l->planes[p].rows <= 0x7fffffff)
  return suits;
}

// Runs the kernel that gathers, and the operations after it, for count pixels from x, y on.
FN void gather_row(const Layer *l, const Decoded *d, float *const *to, int x, int y, int count) {
  gstgpu_View view = view_of(GATHER, l, x, y);
  if (REACH) view.tile = d->origin + (i64)y * d->pitch + x, view.pitch = d->pitch, view.plane = d->plane;
  gstgpu_Picture input = {.width = l->width, .height = l->planes[0].rows};
  if (KERNEL_DECODES && suits_offsets(l)) {
    __builtin_memcpy(input.planes, l->planes, sizeof input.planes);
    __builtin_memcpy(input.to_rgb, l->constants.matrix_0, sizeof input.to_rgb);
    view.picture = &input;
  }
  kernel_call(GATHER, &l->constants, view, to, count);
  operate_row(l, GATHER + 1, KERNELS, (const float *const *)to, to, x, y, count);
}
#endif
