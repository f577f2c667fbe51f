// The block of BLOCK_W by BLOCK_H output pixels that a GPU thread or a vector's lane
// finishes in registers. Where inner is set, the caller knows that no edge is near.

// The first rows and columns are the margin before the block. Subsampled chroma fills the upper left.
typedef struct {
  float v[4][BLOCK_H + ROOM_Y][BLOCK_W + ROOM_X];
} Block;

#define AT(b, c, x, y) (b)->v[c][(y) + ROOM_Y][(x) + ROOM_X]
#define OVER(x, y, from_x, from_y, width, height) \
  UNROLL for (int y = from_y; y < (height); y++) UNROLL for (int x = from_x; x < (width); x++)

// Twelve bytes a pixel is the most: an interleaved float32 tensor.
#define BLOCK_WORDS (BLOCK_W * 3)

// Replaces pixels outside r by the nearest inside.
FN void repeat_edges(Block *b, int c, Rect r, int x0, int y0) {
  int left = -MARGIN_X, top = -MARGIN_Y;
  if (OUT.sub_x > 1) {
    OVER(x, y, 1, top, BLOCK_W, BLOCK_H) AT(b, c, x, y) = x0 + x < r.x1 ? AT(b, c, x, y) : AT(b, c, x - 1, y);
    OVER(i, y, 1, top, BLOCK_W - left, BLOCK_H) {
      int x = BLOCK_W - 1 - i;
      AT(b, c, x, y) = x0 + x >= r.x0 ? AT(b, c, x, y) : AT(b, c, x + 1, y);
    }
  }
  if (OUT.sub_y > 1) {
    OVER(x, y, left, 1, BLOCK_W, BLOCK_H) AT(b, c, x, y) = y0 + y < r.y1 ? AT(b, c, x, y) : AT(b, c, x, y - 1);
    OVER(x, i, left, 1, BLOCK_W, BLOCK_H - top) {
      int y = BLOCK_H - 1 - i;
      AT(b, c, x, y) = y0 + y >= r.y0 ? AT(b, c, x, y) : AT(b, c, x, y + 1);
    }
  }
}

// Averages component c down to the output's chroma grid, in place.
FN void average_block(Block *b, int c, float upper_row) {
  if (OUT.sub_y > 1) {
    OVER(x, y, -MARGIN_X, 0, BLOCK_W, BLOCK_H / OUT.sub_y) {
      AT(b, c, x, y - 1) = average_down(&AT(b, c, x, OUT.sub_y * y), BLOCK_W + ROOM_X, OUT.sub_y, OUT.cosited_y, upper_row);
    }
  }
  // The vertical pass put each result one row above its place, so as to overwrite nothing that was still needed.
  int early = OUT.sub_y > 1;
  float chroma[BLOCK_H][BLOCK_W];
  OVER(x, y, 0, 0, BLOCK_W / OUT.sub_x, BLOCK_H / OUT.sub_y) {
    chroma[y][x] = average_down(&AT(b, c, OUT.sub_x * x, y - early), 1, OUT.sub_x, OUT.cosited_x, 0.5f);
  }
  OVER(x, y, 0, 0, BLOCK_W / OUT.sub_x, BLOCK_H / OUT.sub_y) AT(b, c, x, y) = chroma[y][x];
}

// Whether the host's inner blocks are clamped as they are packed, which it can do for many bytes in one instruction.
FN int clamps_as_it_packs(void) {
  int bytes = SATURATES_BYTES && !DITHER && !TENSOR;
  EACH(c, bytes &= !OUT.c[c].bits || OUT.c[c].bits == 8)
  return bytes;
}

FN float clamp_output(float v, int inner) { return inner && clamps_as_it_packs() ? v : saturate_unit(v); }

// Takes a block of output colours at full resolution to the output's grids, and clamps it.
FN void subsample_block(const Args *a, Block *b, int inner) {
  if (OUT.sub_x > 1) {
    Block weights;
    if (KEEPS_ALPHA) {
      OVER(x, y, -MARGIN_X, -MARGIN_Y, BLOCK_W, BLOCK_H) {
        float w = AT(&weights, 0, x, y) = AT(b, ALPHA, x, y) + ALPHA_FLOOR;
        AT(b, 1, x, y) *= w;
        AT(b, 2, x, y) *= w;
      }
      average_block(&weights, 0, a->upper_row);
    }
    EACH(c, if (c == 1 || c == 2) {
      average_block(b, c, a->upper_row);
      if (KEEPS_ALPHA) OVER(x, y, 0, 0, BLOCK_W / OUT.sub_x, BLOCK_H / OUT.sub_y) AT(b, c, x, y) *= reciprocal(AT(&weights, 0, x, y));
    })
  }
  EACH(c, if (c != ALPHA) OVER(x, y, 0, 0, BLOCK_W / OUT.c[c].sub_x, BLOCK_H / OUT.c[c].sub_y) AT(b, c, x, y) = clamp_output(AT(b, c, x, y), inner))
}

// As subsample_block, for colours that have yet to go through to_output. That is linear, so for vertically subsampled chroma that
// alpha does not weight, the colours are averaged first and converted once for each chroma sample. The compiler then drops the
// chroma that was worked out for each pixel.
FN void finish_block(const Args *a, const Constants *k, Block *b) {
  Block mean = *b;
  OVER(x, y, -MARGIN_X, -MARGIN_Y, BLOCK_W, BLOCK_H) {
    float v[3] = {AT(b, 0, x, y), AT(b, 1, x, y), AT(b, 2, x, y)};
    to_output(k, 1.0f, v);
    AT(b, 0, x, y) = v[0], AT(b, 1, x, y) = v[1], AT(b, 2, x, y) = v[2];
  }
  subsample_block(a, b, 0);
  if (KEEPS_ALPHA || OUT.sub_y == 1) return;
  EACH(c, if (c != ALPHA) average_block(&mean, c, 0.5f))
  OVER(x, y, 0, 0, BLOCK_W / OUT.sub_x, BLOCK_H / OUT.sub_y) {
    float v[3] = {AT(&mean, 0, x, y), AT(&mean, 1, x, y), AT(&mean, 2, x, y)};
    to_output(k, 1.0f, v);
    AT(b, 1, x, y) = saturate_unit(v[1]), AT(b, 2, x, y) = saturate_unit(v[2]);
  }
}

// Whether the chroma of a block would be averaged from pixels outside the layer.
FN int crosses_edge(const Layer *l, int x0, int y0) {
  const Rect needed = {x0 - MARGIN_X, y0 - MARGIN_Y, x0 + BLOCK_W, y0 + BLOCK_H};
  return OUT.sub_x > 1 && !encloses(l->into, needed);
}

// Turns resampled input into the output's components on their grids. Colour times unit is
// code / 2^bits; alpha runs from 0 to 1 already.
FN void convert_block(const Args *a, const Layer *l, Block *b, float unit, int x0, int y0, int inner) {
  const int has_alpha = IN.c[ALPHA].bits && KEEPS_ALPHA + KERNELS > 0;
  OVER(x, y, -MARGIN_X, -MARGIN_Y, BLOCK_W, BLOCK_H) AT(b, ALPHA, x, y) = has_alpha ? saturate_unit(AT(b, ALPHA, x, y)) : 1.0f;
#if SEPARATE
  EACH(c, if (c != ALPHA) OVER(x, y, 0, 0, BLOCK_W / OUT.c[c].sub_x, BLOCK_H / OUT.c[c].sub_y) {
    AT(b, c, x, y) = clamp_output(convert_sample(l, c, unit, AT(b, c, x, y)), inner);
  })
#else
#if KERNELS
  const Constants constants = l->constants;
#endif
  if (!inner && crosses_edge(l, x0, y0)) EACH(c, if (IN.c[c].bits) repeat_edges(b, c, l->into, x0, y0))
  OVER(x, y, -MARGIN_X, -MARGIN_Y, BLOCK_W, BLOCK_H) {
    float v[4] = {AT(b, 0, x, y), AT(b, 1, x, y), AT(b, 2, x, y), AT(b, ALPHA, x, y)};
#if KERNELS
    operate(l, &constants, 0, KERNELS, unit, x0 + x, y0 + y, v);
#else
    colour_stage(0, &l->constants, unit, v);
#endif
    AT(b, 0, x, y) = v[0], AT(b, 1, x, y) = v[1], AT(b, 2, x, y) = v[2], AT(b, ALPHA, x, y) = v[ALPHA];
  }
#if KERNELS
  finish_block(a, &constants, b);
#else
  subsample_block(a, b, inner);
#endif
#endif
}

FN void fill_block(const Args *a, Block *b, int x0, int y0) {
  // No block straddles two squares of the checker vertically.
  EACH(c, OVER(x, y, 0, 0, BLOCK_W, BLOCK_H) AT(b, c, x, y) = background_at(a, c, x0 + x, y0))
}

FN void blend_block(const Args *a, Block *under, const Block *over, Rect into, int op, float opacity, int x0, int y0) {
  OVER(i, j, 0, 0, BLOCK_W / OUT.sub_x, BLOCK_H / OUT.sub_y) {
    float share = 0.0f, whole = 0.0f;
    OVER(x, y, i * OUT.sub_x, j * OUT.sub_y, (i + 1) * OUT.sub_x, (j + 1) * OUT.sub_y) {
      Mix m = mix_of(op, holds(into, x0 + x, y0 + y), opacity * AT(over, ALPHA, x, y), AT(under, ALPHA, x, y));
      AT(under, 0, x, y) = mix_colour(AT(under, 0, x, y), AT(over, 0, x, y), m.share, m.whole);
      AT(under, ALPHA, x, y) = m.alpha;
      share += m.share;
      whole += x0 + x < a->width && y0 + y < a->height ? m.whole : 0.0f;
    }
    UNROLL for (int c = 1; c < 3; c++) AT(under, c, i, j) = mix_colour(AT(under, c, i, j), AT(over, c, i, j), share, whole);
  }
}

// Puts the border where the picture is not. The block may hold anything there.
FN void border_block(const Args *a, Block *b, Rect into, int x0, int y0) {
  const float *border = a->background[0];
  OVER(x, y, 0, 0, BLOCK_W, BLOCK_H) {
    EACH(c, if (OUT.c[c].sub_x == 1) AT(b, c, x, y) = holds(into, x0 + x, y0 + y) ? AT(b, c, x, y) : border[c])
  }
  OVER(i, j, 0, 0, OUT.sub_x > 1 ? BLOCK_W / OUT.sub_x : 0, BLOCK_H / OUT.sub_y) {
    const int x = x0 + i * OUT.sub_x, y = y0 + j * OUT.sub_y;
    const Rect pixels = {x, y, least(x + OUT.sub_x, a->width), least(y + OUT.sub_y, a->height)}, covered = overlap(pixels, into);
    UNROLL for (int c = 1; c < 3; c++) AT(b, c, i, j) = mix_colour(border[c], AT(b, c, i, j), (float)area_of(covered), (float)area_of(pixels));
  }
}

FN void pack_plane(const Args *a, const Block *b, int p, int x0, int y0, u32 (*words)[BLOCK_WORDS]) {
  OVER(i, y, 0, 0, BLOCK_WORDS, BLOCK_H) words[y][i] = OUT.p[p].filler;
  EACH(c, if (OUT.c[c].bits && OUT.c[c].plane == p) OVER(x, y, 0, 0, BLOCK_W / OUT.c[c].sub_x, BLOCK_H / OUT.c[c].sub_y) {
    pack(words[y], c, x, quantise(a, c, AT(b, c, x, y), (u32)x0 / OUT.c[c].sub_x + x, (u32)y0 / OUT.c[c].sub_y + y));
  })
}

FN void write_plane(const Args *a, u32 (*words)[BLOCK_WORDS], int p, int x0, int y0, i64 offset, int wide) {
  const PlaneLayout *layout = &OUT.p[p];
  const int first = (u32)x0 / (u32)layout->cell_pixels, top = (u32)y0 / (u32)layout->sub_y;
  u8 *row = row_of(&a->out[p], top) + offset;
  UNROLL for (int y = 0; y < BLOCK_H / layout->sub_y; y++, row += a->out[p].pitch) {
    if (wide || top + y < a->out[p].rows) write_cells(words[y], row, layout, first, BLOCK_W / layout->cell_pixels, a->width, wide);
  }
}

// Whether a block is whole and aligned. One field of 4:2:0 or 4:1:0 can lack the chroma of its last rows.
FN int stores_wide(const Args *a, int x0, int y0) {
  return GPU && a->aligned && x0 + BLOCK_W <= a->width && y0 + BLOCK_H <= least(a->height, a->out[OUT.c[1].plane].rows * OUT.sub_y);
}

FN void store_block_as(const Args *a, const Block *b, int x0, int y0, i64 offset, int wide) {
  u32 words[4][BLOCK_H][BLOCK_WORDS];
  EACH(p, if (p < OUT.planes) pack_plane(a, b, p, x0, y0, words[p]))
  if (wide) {
    EACH(p, if (p < OUT.planes) write_plane(a, words[p], p, x0, y0, offset, 1))
  } else {
    EACH(p, if (p < OUT.planes) write_plane(a, words[p], p, x0, y0, offset, 0))
  }
}

FN void store_block(const Args *a, const Block *b, int x0, int y0, i64 offset) { store_block_as(a, b, x0, y0, offset, stores_wide(a, x0, y0)); }
