// From RGB to 4:2:0 YUV: see cpu_matrix.h. The matrix is linear, so RGB is averaged down first, and then converted to chroma.

// Gives the codes of a step's even and odd pixels. from has the step's start in each plane.
FN void read_step(Halves (*codes)[3], const u8 *const *from) {
  if (pixel_bytes(&IN) == 1) {
    UNROLL for (int odd = 0; odd < 2; odd++) UNROLL for (int c = 0; c < 3; c++) codes[odd][c] = byte_in(*(const Halves *)from[IN.c[c].plane], odd);
    return;
  }
  Ints halves[4];
  UNROLL for (int i = 0; i < 4; i++) {
    // Four pixels of three bytes leave four bytes of a piece over. The step's last are read with those before, to stay inside it.
    const int bytes = pixel_bytes(&IN), early = bytes == 3 && i == 3 ? 4 : 0;
    halves[i] = read_pieces(from[0] + 4 * bytes * i - early, 16 * bytes);
    if (bytes == 3) halves[i] = add_fourth_bytes(halves[i], early);
  }
  riffle(halves, 4, 2, 3);
  UNROLL for (int odd = 0; odd < 2; odd++) UNROLL for (int c = 0; c < 3; c++) codes[odd][c] = byte_in((Halves)halves[2 * odd + IN.c[c].at[0] / 16], IN.c[c].at[0] % 16);
}

// rgb is code · 128.
FN Shorts convert_codes(const Product *row, const Halves *rgb) {
  Shorts sum = row->offset;
  UNROLL for (int c = 0; c < 3; c++) sum += scaled_product((Shorts)rgb[c], row->factors[c]);
  return sum >> 6;
}

// For each of R, G and B, and for each sample of chroma, sums over its two rows.
typedef struct {
  u16 *own[3];  // of twice its even pixel and its odd one
  u16 *odd[3];  // of its odd pixel
} Columns;

// The last step of a row of the input, with the edge repeated.
typedef struct {
  u8 planes[3][4 * VECTOR_BYTES];
} LastStep;

OUTLINED void copy_last_step(LastStep *to, const u8 *const *rows, int first, int width) {
  const int bytes = pixel_bytes(&IN);
  UNROLL for (int p = 0; p < IN.planes; p++) {
    __builtin_memcpy(to->planes[p], rows[p] + first * bytes, (width - first) * bytes);
    if (width % 2) __builtin_memcpy(to->planes[p] + (width - first) * bytes, rows[p] + (width - 1) * bytes, bytes);
  }
}

// Writes the luma of rows y and y + 1, and sums their columns. The last row of an odd height stands for both.
FN void convert_luma(const Args *a, const Product *row, int y, const Columns *sums) {
  const Layer *l = &a->layer;
  const int bytes = pixel_bytes(&IN), last = (a->width - 1) / VECTOR_BYTES * VECTOR_BYTES;
  const u8 *in[2][3];
  u8 *out[2], last_out[2][VECTOR_BYTES];
  LastStep last_in[2];
  UNROLL for (int j = 0; j < 2; j++) {
    const int at = least(y + j, a->height - 1);
    UNROLL for (int p = 0; p < IN.planes; p++) in[j][p] = row_of(&l->planes[p], crop_top(l) + at) + crop_left(l) * bytes;
    out[j] = row_of(&a->out[0], at);
    copy_last_step(&last_in[j], in[j], last, a->width);
  }
  for (i64 x = 0; x <= last; x += VECTOR_BYTES) {
    Halves totals[2][3];
    UNROLL for (int j = 0; j < 2; j++) {
      const u8 *from[3];
      UNROLL for (int p = 0; p < IN.planes; p++) {
        prefetch_bytes(in[j][p] + x * bytes + 2 * (i64)l->planes[p].pitch, VECTOR_BYTES * bytes);
        from[p] = x < last ? in[j][p] + x * bytes : last_in[j].planes[p];
      }
      prefetch_bytes(out[j] + x + 2 * (i64)a->out[0].pitch, VECTOR_BYTES);
      Halves codes[2][3];
      Shorts luma[2];
      read_step(codes, from);
      UNROLL for (int odd = 0; odd < 2; odd++) {
        UNROLL for (int c = 0; c < 3; c++) totals[odd][c] = j ? totals[odd][c] + codes[odd][c] : codes[odd][c], codes[odd][c] <<= 7;
        luma[odd] = convert_codes(row, codes[odd]);
      }
      *(Halves *)(x < last ? out[j] + x : last_out[j]) = pair_codes(luma[0], luma[1]);
    }
    UNROLL for (int c = 0; c < 3; c++) *(Halves *)(sums->own[c] + x / 2) = totals[0][c] * 2 + totals[1][c], *(Halves *)(sums->odd[c] + x / 2) = totals[1][c];
  }
  UNROLL for (int j = 0; j < 2; j++) __builtin_memcpy(out[j] + last, last_out[j], a->width - last);
}

// Centred chroma weights its own two pixels 2:2. Cosited chroma weights the pixel before them and those two 1:2:1.
FN void convert_chroma(const Args *a, const Product *matrix, int y, const Columns *sums) {
  const int count = divide_up(a->width, 2), bytes = OUT.p[1].cell_bytes;
  const int first = OUT.c[1].plane == 1 && OUT.c[1].at[0] == 0 ? 1 : 2;  // which of U and V comes first in memory
  UNROLL for (int c = 0; c < 3; c++) sums->odd[c][-1] = (sums->own[c][0] - sums->odd[c][0]) / 2;
  for (int next = 0; next < count; next += SHORTS) {
    const int i = least(next, count - SHORTS);
    Halves rgb[3];
    UNROLL for (int c = 0; c < 3; c++) rgb[c] = (*(const Halves *)(sums->own[c] + i) + *(const Halves *)(sums->odd[c] + i - OUT.cosited_x)) << 4;
    const Halves cells = pair_codes(convert_codes(&matrix[first], rgb), convert_codes(&matrix[3 - first], rgb));
    UNROLL for (int p = 1; p < OUT.planes; p++) {
      u8 *to = row_of(&a->out[p], y) + i * bytes;
      prefetch_bytes(to + a->out[p].pitch, SHORTS * bytes);
      if (bytes == 2) *(Halves *)to = cells;
      else *(HalfBytes *)to = __builtin_convertvector(cells >> 8 * (p - 1), HalfBytes);
    }
  }
}

void gstgpu_direct(const Args *args, const u32 block[3], const u32 grid[3], float *scratch) {
  const Args a = *args;  // a copy, so that no store can be thought to change it
  Product matrix[3];
  Columns sums;
  UNROLL for (int c = 0; c < 3; c++) {
    matrix[c] = product_for(&a.layer, c, 0.0f, 128.0f);
    sums.own[c] = (u16 *)take_floats(&scratch, a.width), sums.odd[c] = (u16 *)take_floats(&scratch, a.width);
  }
  for (int y = block[1] * a.tile_h; y < least((block[1] + 1) * a.tile_h, a.height); y += 2) {
    convert_luma(&a, &matrix[0], y, &sums);
    convert_chroma(&a, matrix, y / 2, &sums);
  }
}
