// From 4:2:0 YUV to RGB: see cpu_matrix.h.

// Interpolates the chroma for row y of the input. The lines get (code - 128) · 64, with the edge repeated once at each end.
FN void blend_chroma(const Layer *l, int y, short *const *lines) {
  const Axis *across = &l->axes[1][0], *down = &l->axes[1][1];
  const int count = across->hi - across->lo, near = y / 2, far = within(y % 2 ? near + 1 : near - 1, down->lo, down->hi - 1);
  const u16 far_share = IN.cosited_y ? y % 2 * 32 : 16, near_share = 64 - far_share;
  const int bytes = IN.p[1].cell_bytes;
  UNROLL for (int p = 1; p < IN.planes; p++) {
    const u8 *rows[2] = {row_of(&l->planes[p], near) + across->lo * bytes, row_of(&l->planes[p], far) + across->lo * bytes};
    const u8 *ahead = rows[0] + 2 * (i64)l->planes[p].pitch;
    for (i64 next = 0; next < count; next += SHORTS) {
      const i64 i = next < count - SHORTS ? next : count - SHORTS;
      prefetch_bytes(ahead + i * bytes, SHORTS * bytes);
      UNROLL for (int c = 1; c < 3; c++) {
        if (IN.c[c].plane != p) continue;
        Halves v[2];
        UNROLL for (int j = 0; j < 2; j++) v[j] = bytes == 1 ? widen_to_halves(rows[j] + i) : byte_in(*(const Halves *)(rows[j] + 2 * i), IN.c[c].at[0] / 8);
        *(Halves *)(lines[c - 1] + i) = v[0] * near_share + v[1] * far_share - 128 * 64;
      }
    }
  }
  UNROLL for (int c = 0; c < 2; c++) lines[c][-1] = lines[c][0], lines[c][count] = lines[c][count - 1];
}

// The chroma of the even or the odd pixels, as (code - 128) · 256.
FN Shorts chroma_at(const short *line, int odd) {
  const Shorts own = *(const Shorts *)line, other = *(const Shorts *)(line + (odd ? 1 : -1));
  return !IN.cosited_x ? own + own + own + other : odd ? (own + other) * 2 : own * 4;
}

// Writes a step's pixels of three or four bytes. codes has R, G and B for its even pixels, and then for its odd ones.
FN void write_packed(const Shorts (*codes)[3], u8 *to) {
  const int bytes = pixel_bytes(&OUT);
  Ints words[4];
  UNROLL for (int odd = 0; odd < 2; odd++) {
    Shorts in_order[4] = {ALL_ONES, ALL_ONES, ALL_ONES, ALL_ONES};
    UNROLL for (int c = 0; c < 3; c++) in_order[OUT.c[c].at[0] / 8] = codes[odd][c];
    UNROLL for (int half = 0; half < 2; half++) words[2 * odd + half] = (Ints)pair_codes(in_order[2 * half], in_order[2 * half + 1]);
  }
  riffle(words, 4, 2, 2);
  if (bytes == 3) {
    // Four pixels now fill three words of a piece, and the next write covers the fourth. The last write starts a word early, so
    // that it covers nothing.
    const Ints lane = lane_numbers();
    UNROLL for (int i = 0; i < 4; i++) words[i] = drop_fourth_bytes(words[i]);
    words[3] = shuffle(words[2], words[3], lane + LANES - 1 + ((lane % 4 == 0) & (3 - LANES)));
  }
  UNROLL for (int i = 0; i < 4; i++) write_pieces(words[i], to + 4 * bytes * i - (bytes == 3 && i == 3 ? 4 : 0), 16 * bytes);
}

// out has a place for each plane.
FN void step_to_rgb(const Product *matrix, const u8 *luma, const short *u, const short *v, u8 *const *out) {
  const Halves pair = *(const Halves *)luma ^ 0x8080;
  Shorts codes[2][3];
  UNROLL for (int odd = 0; odd < 2; odd++) {
    const Shorts grey = scaled_product((Shorts)(odd ? pair & 0xff00 : pair << 8), matrix[0].factors[0]), cb = chroma_at(u, odd), cr = chroma_at(v, odd);
    UNROLL for (int c = 0; c < 3; c++) {
      Shorts sum = grey + matrix[c].offset;
      if (c != 0) sum += scaled_product(cb, matrix[c].factors[1]);
      if (c != 2) sum += scaled_product(cr, matrix[c].factors[2]);
      codes[odd][c] = sum >> 6;
    }
  }
  if (OUT.planes == 1) write_packed(codes, out[0]);
  else UNROLL for (int c = 0; c < 3; c++) *(Halves *)out[OUT.c[c].plane] = pair_codes(codes[0][c], codes[1][c]);
}

void gstgpu_direct(const Args *args, const u32 block[3], const u32 grid[3], float *scratch) {
  const Args a = *args;  // a copy, so that no store can be thought to change it
  const Layer *l = &a.layer;
  // A crop that starts at an odd pixel is converted from the even pixel before it.
  const int skipped = crop_left(l) % 2, width = a.width + skipped, bytes = pixel_bytes(&OUT);
  // Whole steps are read from the frame, and the rest from a copy. They go straight to the output too, unless a pixel is skipped.
  const int whole = width / VECTOR_BYTES * VECTOR_BYTES, straight = skipped ? 0 : whole;
  Product matrix[3];
  UNROLL for (int c = 0; c < 3; c++) matrix[c] = product_for(l, c, 128.0f, 256.0f);
  short *chroma[2];
  u8 *lines[3], *rows[3], *last_step = (u8 *)take_floats(&scratch, LANES);
  UNROLL for (int c = 0; c < 2; c++) chroma[c] = (short *)take_floats(&scratch, width);
  UNROLL for (int p = 0; p < OUT.planes; p++) lines[p] = (u8 *)take_floats(&scratch, width);
  for (int y = block[1] * a.tile_h; y < least((block[1] + 1) * a.tile_h, a.height); y++) {
    const u8 *luma = row_of(&l->planes[0], crop_top(l) + y) + crop_left(l) - skipped;
    UNROLL for (int p = 0; p < OUT.planes; p++) rows[p] = row_of(&a.out[p], y);
    __builtin_memcpy(last_step, luma + whole, width - whole);
    blend_chroma(l, crop_top(l) + y, chroma);
    for (i64 x = 0; x < width; x += VECTOR_BYTES) {
      u8 *to[3];
      prefetch_bytes(luma + x + 2 * (i64)l->planes[0].pitch, VECTOR_BYTES);
      UNROLL for (int p = 0; p < OUT.planes; p++) {
        prefetch_bytes(rows[p] + a.out[p].pitch + x * bytes, VECTOR_BYTES * bytes);
        to[p] = (x < straight ? rows[p] : lines[p]) + x * bytes;
      }
      step_to_rgb(matrix, x < whole ? luma + x : last_step, chroma[0] + x / 2, chroma[1] + x / 2, to);
    }
    UNROLL for (int p = 0; p < OUT.planes; p++) {
      __builtin_memcpy(rows[p] + straight * bytes, lines[p] + (straight + skipped) * bytes, (a.width - straight) * bytes);
    }
  }
}
