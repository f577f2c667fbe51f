// The host's schedule for scaling samples that are bytes, with no change of colour. It filters a band of rows down the picture,
// and then turns the band on its side, so that a vector holds one column of it. Filtering across is then sums of whole vectors,
// whatever the ratio. The results are rounded and turned back.

// Each piece of a column has SIDE rows of the band.
#define SIDE (16 / UNIT)
#define BAND (PIECES * SIDE)
// Filtering down takes two vectors of a row at a step.
#define STEP_BYTES (2 * VECTOR_BYTES)
// Filtering across makes this many cells of each row at once.
#define RUN_CELLS 16

// Within each piece, swaps the rows and the columns of a square of SIDE vectors.
FN void turn_square(Ints *v) { riffle(v, SIDE, UNIT, __builtin_ctz(SIDE)); }

// The part of one plane of the input that a tile reads.
typedef struct {
  const u8 *start;  // in row 0
  i64 pitch;
  int bytes;        // of each row, in whole steps, which may run on into the next row
  int last;         // the last row, which has no next
  u8 *last_copy;    // and so is read from here
  Sums *columns;    // one for each byte
} Source;

FN Sums *take_vectors(float **scratch, int count) { return (Sums *)take_floats(scratch, (i64)count * LANES); }

// from and to are cells. Taps past a window's end weigh nothing, but they read up to spare cells more.
OUTLINED Source open_source(const Surface *plane, int cell_bytes, int from, int to, int spare, float **scratch) {
  Source s = {plane->data + from * cell_bytes, plane->pitch, divide_up((to - from) * cell_bytes, STEP_BYTES) * STEP_BYTES, plane->rows - 1};
  s.last_copy = (u8 *)take_floats(scratch, s.bytes / 4), s.columns = take_vectors(scratch, s.bytes + spare * cell_bytes);
  __builtin_memcpy(s.last_copy, s.start + s.last * s.pitch, (to - from) * cell_bytes);
  __builtin_memset(s.columns + s.bytes, 0, sizeof(Sums) * spare * cell_bytes);
  return s;
}

// Adds a step of one row to its sums, or starts them with it. The row that is so many bytes ahead is asked for.
FN void add_step(Sums *sums, int starts, const u8 *from, i64 ahead, const float *weight) {
  prefetch_bytes(from + ahead, STEP_BYTES);
  UNROLL for (int v = 0; v < 2; v++) {
    Sums shares[UNIT];
    weigh_units(shares, ((const Words *)from)[v], spread_weight(weight));
    UNROLL for (int byte = 0; byte < UNIT; byte++) sums[v * UNIT + byte] = starts ? shares[byte] : sums[v * UNIT + byte] + shares[byte];
  }
}

// Makes line i of those that down describes. For each vector of the input, a line has one for each byte of a unit.
FN void filter_line(const Source *s, const Weights *down, int i, Sums *line) {
  const int top = down->starts[i], taps = down->lengths[i], bytes = s->bytes;
  const i64 ahead = (down->starts[least(i + ROWS_AHEAD, down->lanes - 1)] - top) * s->pitch;
  const float *weights = weights_of(down, i);
  const u8 *rows[MOST_TAPS];
  ROLLED for (int k = 0; k < taps; k++) rows[k] = top + k == s->last ? s->last_copy : s->start + (top + k) * s->pitch;
  for (int x = 0; x < bytes; x += STEP_BYTES, line += 2 * UNIT) {
    Sums sums[2 * UNIT];
    add_step(sums, 1, rows[0] + x, ahead, weights);
    ROLLED for (i64 k = 1; k < taps; k++) add_step(sums, 0, rows[k] + x, ahead, weights + k * LANES);
    UNROLL for (int v = 0; v < 2 * UNIT; v++) line[v] = sums[v];
  }
}

// Fills the source's columns for the band whose first line is given. Past the last line, the table repeats it.
OUTLINED void make_columns(const Source *source, const Weights *down, int first, Sums *lines) {
  const Source s = *source;
  const i64 pitch = s.bytes / VECTOR_BYTES * UNIT + 1;  // the odd vector keeps the lines in different sets of the cache
  ROLLED for (int j = 0; j < BAND; j++) filter_line(&s, down, first + j, lines + j * pitch);
  ROLLED for (int x = 0; x < s.bytes; x += 16) ROLLED for (int byte = 0; byte < UNIT; byte++) {
    const u8 *from = (const u8 *)(lines + x / VECTOR_BYTES * UNIT + byte) + x % VECTOR_BYTES;
    Ints square[SIDE];
    UNROLL for (int j = 0; j < SIDE; j++) square[j] = read_pieces(from + j * pitch * VECTOR_BYTES, SIDE * pitch * VECTOR_BYTES);
    turn_square(square);
    UNROLL for (int i = 0; i < SIDE; i++) s.columns[x + i * UNIT + byte] = (Sums)square[i];
  }
}

// Does the body for each byte of a group of cells that is filtered, with c as its component.
#define OVER_RUN(i, byte, c, ...) \
  UNROLL for (int i = 0; i < group; i++) UNROLL for (int byte = 0; byte < bytes; byte++) { \
    const int c = component_at(p, byte); \
    if (c >= 0) __VA_ARGS__; \
  }

// Gives the sums of each byte of a run of plane p's cells. origins has, for each plane of the input, where its column 0 would be.
FN void filter_run(const Weights *across, const Sums *const *origins, int p, int first, Sums *to) {
  const int bytes = OUT.p[p].cell_bytes, group = bytes > 2 ? 2 : 4;
  const int *starts = across->starts + first;
  const float *weights = weights_of(across, first);
  ROLLED for (i64 cell = 0; cell < RUN_CELLS; cell += group, to += group * bytes) {
    // The table has all the taps of one vector of cells before those of the next.
    if (LANES < RUN_CELLS && cell > 0 && cell % LANES == 0) weights += (across->taps - 1) * LANES;
    Sums sums[4][4];
    const Sums *columns[4][4];
    OVER_RUN(i, byte, c, {
      columns[i][byte] = origins[IN.c[c].plane] + (i64)starts[cell + i] * IN.p[IN.c[c].plane].cell_bytes + IN.c[c].at[0] / 8;
      sums[i][byte] = times(*columns[i][byte], spread_weight(weights + cell + i));
    })
    ROLLED for (i64 k = 1; k < across->taps; k++) {
      OVER_RUN(i, byte, c, sums[i][byte] += times(columns[i][byte][k * IN.p[IN.c[c].plane].cell_bytes], spread_weight(weights + k * LANES + cell + i)))
    }
    OVER_RUN(i, byte, c, to[i * bytes + byte] = sums[i][byte])
  }
}

// Makes the samples r of plane p, which are at most a band. The rows are put together in finished, and then copied.
FN void make_band(const Args *a, const Weights *table, const Sums *const *origins, int p, Rect r, u8 *finished, i64 pitch) {
  const Weights across = *table;
  const int bytes = OUT.p[p].cell_bytes;
  const Surface out = a->out[p];
  u8 *corner = row_of(&out, r.y0) + r.x0 * bytes;
  for (int cell = 0; cell < r.x1 - r.x0; cell += RUN_CELLS) {
    Sums sums[4 * RUN_CELLS];
    filter_run(&across, origins, p, cell, sums);
    if (cell * bytes % 64 < RUN_CELLS * bytes) ROLLED for (int j = 0; j < BAND; j++) prefetch_bytes(corner + j * (i64)out.pitch + cell * bytes, 64);
    ROLLED for (int x = 0; x < RUN_CELLS * bytes; x += 16) {
      Ints square[SIDE];
      UNROLL for (int i = 0; i < SIDE; i++) square[i] = (Ints)round_units(sums + x + i * UNIT, p, i * UNIT);
      turn_square(square);
      UNROLL for (int j = 0; j < SIDE; j++) write_pieces(square[j], finished + j * pitch + cell * bytes + x, SIDE * pitch);
    }
  }
  ROLLED for (int j = 0; j < r.y1 - r.y0; j++) __builtin_memcpy(corner + j * (i64)out.pitch, finished + j * pitch, (r.x1 - r.x0) * bytes);
}

FN int pass_has_plane(const Format *f, int pass, int p) {
  int has = 0;
  EACH(c, has |= made_by_pass(pass, c) && f->c[c].plane == p)
  return has;
}

FN void make_pass(const Args *a, int pass, Rect tile, float *scratch) {
  const Layer *l = &a->layer;
  const Rect r = samples_for(l, pass, tile);
  const Axis *axes = l->axes[pass];
  const Window all = windows_of(&axes[0], r.x0, r.x1);
  const Weights across = tabulate(&axes[0], r.x0, r.x1 - r.x0, 0, 1.0f, &scratch), down = tabulate(&axes[1], r.y0, r.y1 - r.y0, 0, 1.0f, &scratch);
  convert_weights(&across), convert_weights(&down);
  Source sources[4];
  const Sums *origins[4] = {0};
  EACH(p, if (pass_has_plane(&IN, pass, p)) {
    sources[p] = open_source(&l->planes[p], IN.p[p].cell_bytes, all.start, all.end, across.taps, &scratch);
    origins[p] = sources[p].columns - all.start * IN.p[p].cell_bytes;
  })
  // The lines are done with by the time that the finished rows are made, so both use the rest of the scratch.
  Sums *room = take_vectors(&scratch, 0);
  for (int y = r.y0; y < r.y1; y += BAND) {
    EACH(p, if (pass_has_plane(&IN, pass, p)) make_columns(&sources[p], &down, y - r.y0, room))
    EACH(p, if (pass_has_plane(&OUT, pass, p)) {
      // A field can have one row of chroma fewer than its luma calls for.
      const Rect band = {r.x0, y, r.x1, least(least(y + BAND, r.y1), a->out[p].rows)};
      make_band(a, &across, origins, p, band, (u8 *)room, across.lanes * OUT.p[p].cell_bytes + 64);
    })
  }
}

void gstgpu_tiles(const Args *a, const u32 block[3], const u32 grid[3], float *scratch) {
  const int x0 = block[0] * a->tile_w, y0 = block[1] * a->tile_h;
  const Rect tile = {x0, y0, least(x0 + a->tile_w, a->width), least(y0 + a->tile_h, a->height)};
  EACH(pass, if (pass <= SPLIT) make_pass(a, pass, tile, scratch))
}
