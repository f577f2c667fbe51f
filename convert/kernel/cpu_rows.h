// Finishing the output on the host, by the one, two or four rows that share chroma.

// Each line starts at the tile's left edge. Subsampled chroma has only its first row.
typedef struct {
  float *v[2 * ROOM_Y][4];
} Rows;

FN int has_row(int c, int j) { return j < OUT.sub_y / OUT.c[c].sub_y; }

FN Rows take_rows(float **scratch, int width) {
  Rows rows = {{{0}}};
  for (int j = 0; j < OUT.sub_y; j++) EACH(c, if (has_row(c, j)) rows.v[j][c] = take_floats(scratch, width))
  return rows;
}

OUTLINED void fill_rows(const Args *a, const Rows *rows, Rect tile, int y) {
  for (int j = 0; j < OUT.sub_y; j++) {
    for (int c = 0; c < 4; c++) {
      if (!has_row(c, j)) continue;
      for (int x = 0; x < tile.x1 - tile.x0; x++) rows->v[j][c][x] = background_at(a, c, tile.x0 + x, y);
    }
  }
}

// Blends over, whose alpha counts if weighted, into under.
OUTLINED void blend_rows(const Args *a, Rows under, Rows over, int weighted, Rect into, int op, float opacity, Rect tile, int y) {
  const int from = (most(into.x0, tile.x0) - tile.x0) / OUT.sub_x, to = divide_up(least(into.x1, tile.x1) - tile.x0, OUT.sub_x);
  const int width = a->width, height = a->height;
  if (!MIX) op = OP_SOURCE;
  for (int j = 0; j < OUT.sub_y && !weighted; j++) {
    for (int x = from * OUT.sub_x; x < to * OUT.sub_x; x++) over.v[j][ALPHA][x] = 1.0f;
  }
  INDEPENDENT for (int i = from; i < to; i++) {
    float share = 0.0f, whole = 0.0f;
    UNROLL for (int j = 0; j < OUT.sub_y; j++) UNROLL for (int k = 0; k < OUT.sub_x; k++) {
      int x = i * OUT.sub_x + k;
      Mix m = mix_of(op, holds(into, tile.x0 + x, y + j), opacity * over.v[j][ALPHA][x], under.v[j][ALPHA][x]);
      under.v[j][0][x] = mix_colour(under.v[j][0][x], over.v[j][0][x], m.share, m.whole);
      under.v[j][ALPHA][x] = m.alpha;
      share += m.share;
      whole += (tile.x0 + x < width) & (y + j < height) ? m.whole : 0.0f;
    }
    UNROLL for (int c = 1; c < 3; c++) under.v[0][c][i] = mix_colour(under.v[0][c][i], over.v[0][c][i], share, whole);
  }
}

// Averages chroma down from the margin and the output's own rows.
FN void average_rows(const Args *a, float *(*full)[4], Rows rows, int from, int to, int weighted) {
  const float upper = a->upper_row;
  float *in[3 * ROOM_Y][4];
  __builtin_memcpy(in, full, sizeof in);
  // With a margin, GCC leaves at least one turn to scalar code. Given no spare turn, it would leave a whole vector.
  INDEPENDENT for (int i = from; i < from + whole_vectors(to - from) + MARGIN_X; i++) {
    float sums[4];
    EACH(c, if (c == 1 || c == 2 || (c == ALPHA && weighted)) {
      float columns[3 * ROOM_X] = {0.0f};
      UNROLL for (int k = ROOM_X - MARGIN_X; k < ROOM_X + OUT.sub_x; k++) {
        float v[3 * ROOM_Y] = {0.0f};
        UNROLL for (int j = ROOM_Y - MARGIN_Y; j < ROOM_Y + OUT.sub_y; j++) {
          v[j] = c == ALPHA ? 1.0f : in[j][c][OUT.sub_x * i + k - ROOM_X];
          if (weighted) v[j] *= in[j][ALPHA][OUT.sub_x * i + k - ROOM_X] + ALPHA_FLOOR;
        }
        columns[k] = OUT.sub_y > 1 ? average_down(v + ROOM_Y, 1, OUT.sub_y, OUT.cosited_y, upper) : v[ROOM_Y];
      }
      sums[c] = average_down(columns + ROOM_X, 1, OUT.sub_x, OUT.cosited_x, 0.5f);
    })
    UNROLL for (int c = 1; c < 3; c++) rows.v[0][c][i] = saturate_unit(weighted ? sums[c] / sums[ALPHA] : sums[c]);
  }
}

// As quantise, for samples x, x + step and so on. Codes come as they are, without the exponent that rounded them.
FN Words quantise_lanes(const Args *a, int c, Floats v, int x, int step, int y) {
  Words fields = (Words)(v * (float)((1 << (OUT.c[c].bits & 31)) - 1) + 0x1p23f);
  if (TENSOR || DITHER) {
    float in[LANES];
    u32 out[LANES];
    *(Floats *)in = v;
    INDEPENDENT ROLLED for (int i = 0; i < LANES; i++) out[i] = quantise(a, c, in[i], x + i * step, y);
    fields = *(const Words *)out;
  }
  return fields;
}

// As pack, for sample k of each lane's cell.
FN void pack_lanes(Ints *words, int c, int k, Words fields) {
  const int bit = OUT.c[c].at[k], low = bit / 8, high = low + OUT.high_byte;
  const u32 exponent = OUT.floating ? 0 : to_bits(0x1p23f);
  if (OUT.high_byte) {
    const Words both = (fields - exponent) << bit % 8;
    words[low / 4] += (Ints)((both & 0xff) << low % 4 * 8), words[high / 4] += (Ints)(both >> 8 << high % 4 * 8);
  } else {
    // In a cell of under four bytes, the exponent is not stored anyway.
    words[bit / 32] += (Ints)((fields << bit % 32) - (OUT.p[OUT.c[c].plane].cell_bytes < 4 ? 0 : exponent << bit % 32));
  }
}

// Where components keep to themselves, the whole of colour stage 0: convert_sample is a gain, an offset and a clamp.
typedef struct {
  float gain[4], offset[4];
} Levels;

#define SAME_LEVELS ((Levels){{1.0f, 1.0f, 1.0f, 1.0f}})

FN Floats apply_levels(const Levels *levels, int c, Floats v) { return c == ALPHA ? v : saturate_all(v * levels->gain[c] + levels->offset[c]); }

// Writes one row of plane p, through levels if there are any. Without weighted, alpha is 1.
FN void store_row(const Args *a, const Rows *rows, const Levels *levels, int weighted, int p, int j, Rect tile, int y, i64 offset) {
  const PlaneLayout *layout = &OUT.p[p];
  const int width = tile.x1 - tile.x0, cells = divide_up(width, layout->cell_pixels), bytes = layout->cell_bytes;
  const int row_bytes = cells * bytes - (cut_off(layout, width, cells - 1, layout->short_bytes) ? bytes - layout->short_bytes : 0);
  const i64 ahead = 2 * (i64)a->out[p].pitch;
  u8 *row = row_of(&a->out[p], y) + offset + tile.x0 / layout->cell_pixels * bytes;
  float *lines[4];
  EACH(c, lines[c] = rows->v[j][c])
  // The spare samples of the last cell must be in range, or they would carry into their neighbours.
  EACH(c, if (OUT.c[c].per_cell > 1 && OUT.c[c].plane == p) {
    for (int x = divide_up(width, OUT.c[c].sub_x); x < cells * OUT.c[c].per_cell; x++) lines[c][x] = lines[c][x - 1];
  })
  // The row's last vector is written here, and as much of it copied as belongs.
  u8 last[2 * LANES * 16];
  const int direct = (row_bytes - lanes_touch(bytes) + LANES * bytes) / (LANES * bytes) * LANES;
  for (i64 cell = 0; cell < cells; cell += LANES) {
    Ints words[4] = {(int)layout->filler + (Ints){0}};
    EACH(c, if (OUT.c[c].bits && OUT.c[c].plane == p) {
      const int per_cell = OUT.c[c].per_cell;
      Ints samples[CELL_SAMPLES];
      UNROLL for (int k = 0; k < per_cell; k++) samples[k] = c == ALPHA && !weighted ? (int)to_bits(1.0f) + (Ints){0} : ((const Ints *)(lines[c] + cell * per_cell))[k];
      deal(samples, per_cell, 0);
      UNROLL for (int k = 0; k < per_cell; k++) {
        const Floats v = levels ? apply_levels(levels, c, (Floats)samples[k]) : (Floats)samples[k];
        pack_lanes(words, c, k, quantise_lanes(a, c, v, tile.x0 / OUT.c[c].sub_x + (int)cell * per_cell + k, per_cell, y));
      }
    })
    prefetch_bytes(row + cell * bytes + ahead, LANES * bytes);
    write_lanes(words, cell < direct ? row + cell * bytes : last + (cell - direct) * bytes, bytes);
  }
  if (direct * bytes < row_bytes) __builtin_memcpy(row + direct * bytes, last, row_bytes - direct * bytes);
}

// Writes row j of each plane that has so many in the rows from y on.
FN void store_planes(const Args *a, const Rows *rows, const Levels *levels, int weighted, Rect tile, int y, int j, i64 offset) {
  EACH(p, if (p < OUT.planes && j < OUT.sub_y / OUT.p[p].sub_y) {
    const int row = y / OUT.p[p].sub_y + j;
    if (row < a->out[p].rows) store_row(a, rows, levels, weighted, p, j, tile, row, offset);
  })
}

FN void store_rows(const Args *a, const Rows *rows, Rect tile, int y) {
  ROLLED for (int j = 0; j < OUT.sub_y; j++) store_planes(a, rows, 0, 1, tile, y, j, 0);
}
