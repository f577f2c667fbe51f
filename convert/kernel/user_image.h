// What a user's kernel reads its input with. This comes just before its source, with these defined:
//   GSTGPU_OWN_PIXEL  the source is known to read no pixel but the one that it makes
//   GSTGPU_REACH      how far around that pixel the input has been decoded already
//   GSTGPU_BLOCK      the width of a GPU thread's block of pixels
//   GSTGPU_PICTURES   some picture is read straight from memory: one in Params, or the input of component or measure
//   GSTGPU_DECODES    the input of pixel is read straight from memory too, with the format gstgpu_input_format
//   GSTGPU_INPUT_RGB  that format is RGB
//   GSTGPU_WORDS      the rows of every picture are aligned

typedef gstgpu_Frame Frame;

typedef struct {
  int width, height;
  gstgpu_View gstgpu_view;
  float gstgpu_own[4];
#if GSTGPU_PICTURES || GSTGPU_DECODES
  // These are null for the input of pixel, which comes through the view.
  const gstgpu_Format *gstgpu_format;
  const gstgpu_Picture *gstgpu_picture;
  int gstgpu_rgb, gstgpu_same_grid;
#endif
#if GSTGPU_COMPONENT || GSTGPU_MEASURE
  int sub_x, sub_y;
  int gstgpu_inside_x, gstgpu_inside_chroma_x;  // columns that are known to be in the picture
  int gstgpu_chroma_x;                          // gstgpu_inside_chroma_x, in a form that the compiler can follow along a row
#endif
} Image;

#if GSTGPU_PICTURES || GSTGPU_DECODES
GSTGPU_INLINE Image gstgpu_image_of(const gstgpu_Format *format, const gstgpu_Picture *picture, int rgb, int same_grid) {
  Image image = {picture->width, picture->height};
  image.gstgpu_format = format, image.gstgpu_picture = picture, image.gstgpu_rgb = rgb, image.gstgpu_same_grid = same_grid;
#if GSTGPU_COMPONENT || GSTGPU_MEASURE
  image.sub_x = format->sub_x, image.sub_y = format->sub_y;
#endif
  return image;
}

GSTGPU_INLINE Frame gstgpu_frame_of(const gstgpu_Picture *picture) {
  const gstgpu_Plane *p = picture->planes;
  const Frame frame = {picture->width, picture->height,
                       {(unsigned char *)p[0].data, (unsigned char *)p[1].data, (unsigned char *)p[2].data, (unsigned char *)p[3].data},
                       {p[0].pitch, p[1].pitch, p[2].pitch, p[3].pitch}};
  return frame;
}

GSTGPU_INLINE float gstgpu_channel(Image in, int c, const float *v) {
  const float *row = in.gstgpu_picture->to_rgb[c];
  return __saturatef(in.gstgpu_rgb ? row[3] + row[c] * v[c] : row[3] + row[0] * v[0] + row[1] * v[1] + row[2] * v[2]);
}

GSTGPU_INLINE float4 gstgpu_picture_at(Image in, int x, int y, int how) {
  float v[4];
  x = gstgpu_within(x, 0, in.width - 1), y = gstgpu_within(y, 0, in.height - 1);
  gstgpu_components(in.gstgpu_format, in.gstgpu_picture->planes, in.width, in.height, x, y, how, v);
  return make_float4(gstgpu_channel(in, 0, v), gstgpu_channel(in, 1, v), gstgpu_channel(in, 2, v), v[3]);
}
#endif

DEVICE __attribute__((always_inline)) float4 at(Image in, int x, int y) {
#if GSTGPU_COMPONENT || GSTGPU_MEASURE
  return gstgpu_picture_at(in, x, y, GSTGPU_WORDS ? GSTGPU_BY_CELLS : GSTGPU_BY_BYTES);
#else
#if GSTGPU_PICTURES
  if (in.gstgpu_format) return gstgpu_picture_at(in, x, y, GSTGPU_WORDS ? GSTGPU_BY_CELLS : GSTGPU_BY_BYTES);
#endif
#if GSTGPU_OWN_PIXEL
  return make_float4(in.gstgpu_own[0], in.gstgpu_own[1], in.gstgpu_own[2], in.gstgpu_own[3]);
#else
  const gstgpu_View view = in.gstgpu_view;
#if GSTGPU_DECODES
  if (view.picture) return gstgpu_picture_at(gstgpu_image_of(&gstgpu_input_format, view.picture, GSTGPU_INPUT_RGB, 0), x, y, GSTGPU_BY_OFFSETS);
#endif
  // Where the distance is a constant, as it mostly is, this test is decided at compile time.
  const int dx = (int)((unsigned)x - view.x), dy = (int)((unsigned)y - view.y);
  if (GSTGPU_REACH > 0 && (unsigned)dx + GSTGPU_REACH <= 2u * GSTGPU_REACH && (unsigned)dy + GSTGPU_REACH <= 2u * GSTGPU_REACH) {
#if GSTGPU_GPU
    // A gap after each block keeps the threads of a warp in different banks of shared memory.
    const int column = view.column + dx, gaps = (int)((unsigned)(column + 16 * GSTGPU_BLOCK) / GSTGPU_BLOCK) - 16;
    return ((const float4 *)view.tile)[dy * view.pitch + column + gaps];
#else
    const float *red = view.tile + dy * view.pitch + dx;
    return make_float4(red[0], red[view.plane], red[2 * view.plane], red[3 * view.plane]);
#endif
  }
  float rgba[4];
  gstgpu_read_pixel(view.layer, x, y, rgba);
  return make_float4(rgba[0], rgba[1], rgba[2], rgba[3]);
#endif
#endif
}

DEVICE float4 gstgpu_between(float4 a, float4 b, float t) {
  return make_float4(a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t, a.w + (b.w - a.w) * t);
}

// Turns a coordinate into one that is 0 at the centre of the first of count pixels, clamped to their centres. NaN gives 0.
DEVICE float gstgpu_among_centres(float place, int count) {
  place = place > 0.5f ? place - 0.5f : 0.0f;
  return place < (float)(count - 1) ? place : (float)(count - 1);
}

DEVICE __attribute__((always_inline)) float4 sample(Image in, float x, float y) {
  x = gstgpu_among_centres(x, in.width), y = gstgpu_among_centres(y, in.height);
  int i = (int)x, j = (int)y;
  float4 upper = gstgpu_between(at(in, i, j), at(in, i + 1, j), x - (float)i);
  return gstgpu_between(upper, gstgpu_between(at(in, i, j + 1), at(in, i + 1, j + 1), x - (float)i), y - (float)j);
}
