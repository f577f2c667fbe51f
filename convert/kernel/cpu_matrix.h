// The host's schedule for converting bytes between 4:2:0 YUV and RGB, at one size, in 16-bit integers. cpu_to_rgb.h and
// cpu_to_yuv.h each have one direction. Both work on steps of VECTOR_BYTES pixels, as one vector of the even pixels and one of
// the odd, so that each lane has one sample of chroma. A result has 6 bits after the point until it is rounded.

// A row of the matrix.
typedef struct {
  Shorts factors[3], offset;
} Product;

FN Shorts nearest_shorts(float v) { return (short)to_bits(v + 0x1.8p23f) + (Shorts){0}; }

// Row c of the matrix, for inputs that are (code - centre) · scale. It gives (code - 127.5) · 64, which a shift rounds for pair_codes.
FN Product product_for(const Layer *l, int c, float centre, float scale) {
  const float *row = l->constants.matrix_0[c];
  Product p;
  UNROLL for (int k = 0; k < 3; k++) p.factors[k] = nearest_shorts(row[k] * (255.0f / 256 * 64 * 32768) / scale);
  p.offset = nearest_shorts((row[3] + (row[0] + row[1] + row[2]) * centre / 256) * (255 * 64) - 127.5f * 64);
  return p;
}

// Where the picture's first pixel is in the input.
FN int crop_left(const Layer *l) { return l->axes[0][0].lo; }
FN int crop_top(const Layer *l) { return l->axes[0][1].lo; }

// The bytes of a pixel in one of the planes of an RGB format.
FN int pixel_bytes(const Format *rgb) { return rgb->p[0].cell_bytes; }

FN Halves byte_in(Halves v, int high) { return high ? v >> 8 : v & 255; }
