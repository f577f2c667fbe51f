// What a kernel that defines component or measure has beside user_image.h. c is 0, 1 and 2 for Y, U, V or R, G, B, and 3
// for alpha.

// The largest code of a component, or 0 if the picture has no such component.
GSTGPU_INLINE int top_code(Image in, int c) { return (1 << in.gstgpu_format->c[c & 3].bits) - 1; }

// How many samples a component has.
GSTGPU_INLINE int columns(Image in, int c) { return gstgpu_samples(in.width, in.gstgpu_format->c[c & 3].sub_x); }
GSTGPU_INLINE int rows(Image in, int c) { return gstgpu_samples(in.height, in.gstgpu_format->c[c & 3].sub_y); }

// Sample x, y of a component, as it is stored. Beyond the picture, the edge repeats.
GSTGPU_INLINE int code(Image in, int c, int x, int y) {
  c &= 3;
  if (!top_code(in, c)) return 0;
  y = gstgpu_within(y, 0, rows(in, c) - 1);
  // Where a kernel reads its own column, as it mostly does, this test is decided at compile time.
  if (in.gstgpu_same_grid && x == (c == 1 || c == 2 ? in.gstgpu_inside_chroma_x : in.gstgpu_inside_x)) {
    if (!GSTGPU_GPU && (c == 1 || c == 2)) x = in.gstgpu_chroma_x;
    return gstgpu_code(in.gstgpu_format, in.gstgpu_picture->planes, c, x, y, GSTGPU_WORDS ? GSTGPU_BY_WORDS : GSTGPU_BY_BYTES);
  }
  x = gstgpu_within(x, 0, columns(in, c) - 1);
  return gstgpu_code(in.gstgpu_format, in.gstgpu_picture->planes, c, x, y, GSTGPU_WORDS ? GSTGPU_BY_CELLS : GSTGPU_BY_BYTES);
}

// Tells a picture the column that the kernel is called for, which counts chroma samples or pixels. On the host,
// chroma_x is that column in chroma samples.
GSTGPU_INLINE void gstgpu_stand_at(Image *in, int x, int chroma, int chroma_x) {
  in->gstgpu_inside_x = x, in->gstgpu_chroma_x = chroma_x;
  in->gstgpu_inside_chroma_x = chroma ? x : x / in->sub_x;
}

#if GSTGPU_MEASURE
typedef struct {
  unsigned *gstgpu_bins;
  int gstgpu_count;
} Histogram;

// Adds one to a bin. A bin beyond either end counts as the first or the last.
GSTGPU_INLINE void count(Histogram h, int bin) {
  unsigned *place = h.gstgpu_bins + gstgpu_within(bin, 0, h.gstgpu_count - 1);
#if GSTGPU_NAMESPACES
  atomicAdd(place, 1u);
#else
  ++*place;
#endif
}
#endif
