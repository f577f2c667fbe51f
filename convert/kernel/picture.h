// Reading a picture one pixel at a time, at a place that is known only at run time. Both our code and users' kernels
// include this, so that the host's compiler can inline it on either side. The format is a constant wherever it is called.

// How memory may be read. BY_BYTES is byte by byte. BY_CELLS is a cell at a time, or 4 bytes of a longer cell. BY_WORDS is always
// 4 bytes at a time, which lets the compiler share a load among neighbouring samples. BY_CELLS and BY_WORDS need rows that start
// at multiples of 4. BY_OFFSETS is the host's way to read scattered places, since its vectors can gather only whole words, at
// offsets that fit in an int.
enum { GSTGPU_BY_BYTES, GSTGPU_BY_CELLS, GSTGPU_BY_WORDS, GSTGPU_BY_OFFSETS };

GSTGPU_INLINE int gstgpu_within(int x, int lo, int hi) {
  x = x > lo ? x : lo;
  return x < hi ? x : hi;
}

GSTGPU_INLINE int gstgpu_samples(int pixels, int sub) { return (int)((unsigned)(pixels + sub - 1) / (unsigned)sub); }

GSTGPU_INLINE unsigned gstgpu_word_at(const unsigned char *place) {
#if defined(__CUDACC_RTC__)
  // No kernel writes a picture that it reads. The compiler takes this asm to depend on its address alone, and so loads each word
  // only once.
  unsigned word;
  asm("ld.global.u32 %0, [%1];" : "=r"(word) : "l"(place));
  return word;
#else
  return *(const unsigned *)place;
#endif
}

// The code of sample x, y of component c, combined with high, whose bits lie above the code's. No field spans more than two
// bytes.
GSTGPU_INLINE int gstgpu_code_with(int high, const gstgpu_Format *f, const gstgpu_Plane *planes, int c, int x, int y, int how) {
  const gstgpu_Component *k = &f->c[c];
  const unsigned cell_bytes = f->p[k->plane].cell_bytes, in_cell = (unsigned)x % k->per_cell;
  const unsigned bit = in_cell == 0 ? k->at[0] : in_cell == 1 ? k->at[1] : in_cell == 2 ? k->at[2] : in_cell == 3 ? k->at[3] : in_cell == 4 ? k->at[4] : k->at[5];
  const unsigned cell = (unsigned)x / k->per_cell * cell_bytes, byte = cell + bit / 8;
  const unsigned char *row = planes[k->plane].data + (long long)y * planes[k->plane].pitch;
  const int in_words = (how == GSTGPU_BY_CELLS || how == GSTGPU_BY_WORDS) && !f->high_byte && !(cell_bytes & (cell_bytes - 1));
  // The bytes from each sample to the next, or 0 if that varies.
  const int spacing = k->per_cell == 1 ? cell_bytes : k->per_cell == 2 && k->at[1] - k->at[0] == 4 * (int)cell_bytes ? cell_bytes / 2 : 0;
  typedef unsigned short __attribute__((aligned(1))) gstgpu_Half;
  typedef unsigned __attribute__((aligned(1))) gstgpu_Word;
  unsigned field;
  if (how == GSTGPU_BY_OFFSETS && !f->high_byte && !f->p[k->plane].short_bytes && (cell_bytes < 4 || cell_bytes % 4 == 0)) {
    // A small cell is read with the bytes before it, since those after it may not be there.
    const int offset = y * planes[k->plane].pitch + (int)(cell + bit / 32 * 4);
    const int before = cell_bytes < 4 ? gstgpu_within(offset, 0, 4 - cell_bytes) : 0;
    field = *(const gstgpu_Word *)(planes[k->plane].data + (offset - before)) >> (8 * before + bit % 32);
  } else if (!GSTGPU_GPU && !f->high_byte && (spacing == 2 || spacing == 4)) {
    // The host reads at any address, and its loops vectorise best when they skip no bytes.
    field = (spacing == 2 ? ((const gstgpu_Half *)row)[x] : ((const gstgpu_Word *)row)[x]) >> k->at[0];
  } else if (in_words && (how == GSTGPU_BY_WORDS || cell_bytes >= 4)) {
    const unsigned word = gstgpu_word_at(row + (cell_bytes > 4 ? byte & ~3u : cell & ~3u));
#if defined(__CUDACC_RTC__)
    // This is one instruction. After a shift, the compiler would load each byte of the word by itself.
    if (k->bits == 8 && bit % 8 == 0 && !f->palette) return __byte_perm(word, high, 0x7650 | byte % 4);
#endif
    field = word >> (byte % 4 * 8 + bit % 8);
  } else if (in_words && cell_bytes == 2) {
    field = (unsigned)*(const unsigned short *)(row + (byte & ~1u)) >> (byte % 2 * 8 + bit % 8);
  } else {
    // A signed offset that the compiler can follow from one x to the next lets the host's loops vectorise.
    const unsigned char *from = k->per_cell == 1 ? row + (long long)x * cell_bytes + bit / 8 : row + byte;
    field = (unsigned)(k->at[0] % 8 + k->bits > 8 ? from[0] | from[f->high_byte < 0 ? -1 : 1] << 8 : from[0]) >> bit % 8;
  }
  if (f->palette) return high | planes[1].data[(field & 0xff) * f->p[1].cell_bytes + k->palette_byte];
  return high | (int)(field & ((1u << k->bits) - 1));
}

GSTGPU_INLINE int gstgpu_code(const gstgpu_Format *f, const gstgpu_Plane *planes, int c, int x, int y, int how) {
  return gstgpu_code_with(0, f, planes, c, x, y, how);
}

// The code of sample x, y of component c, divided by 2^bits.
GSTGPU_INLINE float gstgpu_fraction(const gstgpu_Format *f, const gstgpu_Plane *planes, int c, int x, int y, int how) {
  const int bits = f->c[c].bits;
#if defined(__CUDACC_RTC__)
  // Conversion instructions are slow here. With the exponent of 2^(23 - bits), the low bits of a float count in 2^-bits.
  const int exponent = (127 + 23 - bits) << 23;
  return __int_as_float(gstgpu_code_with(exponent, f, planes, c, x, y, how)) - __int_as_float(exponent);
#else
  return (float)gstgpu_code(f, planes, c, x, y, how) * (1.0f / (1 << bits));
#endif
}

// Alpha from 0 to 1.
GSTGPU_INLINE float gstgpu_alpha(const gstgpu_Format *f, const gstgpu_Plane *planes, int x, int y, int how) {
  const int bits = f->c[3].bits;
  return bits ? gstgpu_fraction(f, planes, 3, x, y, how) * ((float)(1 << bits) / (float)((1 << bits) - 1)) : 1.0f;
}

// The two samples around a pixel on one axis, and the second's weight.
typedef struct {
  int first, second;
  float share;
} gstgpu_Between;

GSTGPU_INLINE gstgpu_Between gstgpu_samples_around(int sub, int cosited, int pixel, int pixels) {
  // In half pixels, from the sample before the first.
  const int halves = 2 * pixel + 1 + 2 * sub - (cosited ? 1 : sub), next = halves >> (sub == 4 ? 3 : 2), last = gstgpu_samples(pixels, sub) - 1;
  const gstgpu_Between around = {next > 0 ? next - 1 : 0, next < last ? next : last, (float)(halves & (2 * sub - 1)) * (0.5f / sub)};
  const gstgpu_Between same = {pixel, pixel, 0.0f};
  return sub > 1 ? around : same;
}

// Adds the chroma of sample x, y to sums[0] and [1], and its weight to sums[2]. The alpha of its pixels weights it too.
GSTGPU_INLINE void gstgpu_add_chroma(const gstgpu_Format *f, const gstgpu_Plane *planes, int width, int height, int x, int y, int how, float weight, float *sums) {
  if (f->c[3].bits && f->sub_x > 1) {
    float alpha = 0.0f;
    for (int i = 0; i < f->sub_x * f->sub_y; i++) {
      alpha += gstgpu_alpha(f, planes, gstgpu_within(x * f->sub_x + i % f->sub_x, 0, width - 1), gstgpu_within(y * f->sub_y + i / f->sub_x, 0, height - 1), how);
    }
    weight *= alpha / (float)(f->sub_x * f->sub_y) + 0x1p-20f;  // so that a wholly clear region keeps its colour
  }
  sums[0] += weight * gstgpu_fraction(f, planes, 1, x, y, how);
  sums[1] += weight * gstgpu_fraction(f, planes, 2, x, y, how);
  sums[2] += weight;
}

// The components at pixel x, y, which is inside the picture: colour as code / 2^bits, and alpha from 0 to 1.
GSTGPU_INLINE void gstgpu_components(const gstgpu_Format *f, const gstgpu_Plane *planes, int width, int height, int x, int y, int how, float *v) {
  float sums[3] = {-0.0f, -0.0f, -0.0f};
  if (f->c[1].bits) {
    const gstgpu_Between across = gstgpu_samples_around(f->sub_x, f->cosited_x, x, width), down = gstgpu_samples_around(f->sub_y, f->cosited_y, y, height);
    gstgpu_add_chroma(f, planes, width, height, across.first, down.first, how, (1.0f - across.share) * (1.0f - down.share), sums);
    if (f->sub_x > 1) gstgpu_add_chroma(f, planes, width, height, across.second, down.first, how, across.share * (1.0f - down.share), sums);
    if (f->sub_y > 1) gstgpu_add_chroma(f, planes, width, height, across.first, down.second, how, (1.0f - across.share) * down.share, sums);
    if (f->sub_y > 1) gstgpu_add_chroma(f, planes, width, height, across.second, down.second, how, across.share * down.share, sums);
  }
  const float scale = f->c[3].bits && f->sub_x > 1 ? 1.0f / sums[2] : 1.0f;
  v[0] = gstgpu_fraction(f, planes, 0, x, y, how);
  v[1] = sums[0] * scale, v[2] = sums[1] * scale;
  v[3] = gstgpu_alpha(f, planes, x, y, how);
}
