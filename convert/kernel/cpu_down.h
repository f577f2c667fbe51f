// The first step of resampling on the host: from rows of a frame to one line of floats for each component.

// The components of a pass share their grid with its first one.
FN const PlaneLayout *grid_plane(int pass) { return &IN.p[IN.c[pass].plane]; }
FN int weighs_by_alpha(int pass) { return in_pass(pass, ALPHA); }

// Alpha has a plane of its own beside subsampled chroma, with two or four samples for each of the chroma's.
FN int averages_alpha(int pass) { return weighs_by_alpha(pass) && IN.c[pass].sub_x > 1; }

FN int reads_plane(int pass, int p, int weighted) {
  int reads = 0;
  EACH(c, reads |= (weighted ? in_pass(pass, c) : made_by_pass(pass, c)) && IN.c[c].plane == p)
  return reads;
}

// How many vectors of cells are filtered at once.
FN int group_vectors(int pass) { return most(GROUP_SUMS / (pass_components(pass, 4) * IN.c[pass].per_cell), 1); }

// Whether nothing is above a sample in its word, so that a shift alone takes it out.
FN int is_topmost(int c, int k) {
  const int bytes = IN.p[IN.c[c].plane].cell_bytes;
  return IN.c[c].at[k] % 32 + IN.c[c].bits == (bytes <= 2 ? 8 * bytes : 32);
}

// Any other is only masked, which leaves it this many bits up.
FN int sample_shift(int c, int k) { return IN.palette || IN.high_byte || is_topmost(c, k) ? 0 : IN.c[c].at[k] % 32; }

// Sample k of component c in each lane's cell.
FN Floats lane_samples(const Layer *l, int c, int k, const Ints *cell) {
  const int bit = IN.c[c].at[k], bits = IN.c[c].bits, high = bit / 8 + IN.high_byte;
  const u32 mask = (1u << bits) - 1;
  Words v = (Words)cell[bit / 32];
  if (IN.palette) {
    UNROLL for (int i = 0; i < LANES; i++) v[i] = l->planes[1].data[v[i] * IN.p[1].cell_bytes + IN.c[c].palette_byte];
    return floats_of(v);
  }
  if (IN.high_byte) return floats_of(((v >> bit % 32 / 8 * 8 & 0xff) | (Words)cell[high / 4] >> high % 4 * 8 << 8) >> bit % 8 & mask);
  return floats_of(is_topmost(c, k) ? v >> bit % 32 : v & mask << bit % 32);
}

// What takes such a sample to code / 2^bits, or if it is alpha, to between 0 and 1.
FN float sample_unit(int c, int k) { return (c == ALPHA ? alpha_unit() : raw_unit(IN.c[c].bits)) / (float)(1u << sample_shift(c, k)); }

// The weights down the picture add up to this, which saves a multiplication.
FN float down_gain(int pass) { return weighs_by_alpha(pass) ? 1.0f : sample_unit(pass, 0); }

// The rows that make one line.
typedef struct {
  int row, taps;
  const float *weights;  // LANES apart
  int ahead;             // how many rows further on a line that is soon needed starts
} Taps;

// Copies the end of a row to where whole vectors can be read, and repeats its last cell.
FN const u8 *pad_row(volatile u8 *padded, const u8 *row, const PlaneLayout *p, int width, int from, int count) {
  const int last = last_cell(p, width);
  ROLLED for (int i = 0; i < count; i++) {
    const int cell = least(from + i / p->cell_bytes, last), at = i % p->cell_bytes;
    padded[i] = row[(i64)cell * p->cell_bytes + (cut_off(p, width, cell, at) ? 0 : at)];
  }
  return (const u8 *)padded;
}

// Reads vectors of cells of a row of plane p, from cell on. Unless inside, they may reach past the row's end.
FN void read_group(const Layer *l, Ints (*cells)[4], int p, int row, int cell, int vectors, int ahead, int inside) {
  const int bytes = IN.p[p].cell_bytes;
  const u8 *start = row_of(&l->planes[p], row), *from = start + (i64)cell * bytes;
  u8 padded[4 * LANES * 16];
  prefetch_bytes(from + (i64)ahead * l->planes[p].pitch, vectors * LANES * bytes);
  if (!inside) from = pad_row(padded, start, &IN.p[p], l->width, cell, (vectors - 1) * LANES * bytes + lanes_touch(bytes));
  UNROLL for (int v = 0; v < vectors; v++) read_lanes(cells[v], from + v * LANES * bytes, bytes);
}

// The mean alpha of the pixels of each lane's chroma sample, as mean_alpha has it.
FN Floats chroma_alpha(const Layer *l, int row, int cell, int inside) {
  Ints sums[2] = {{0}, {0}};
  UNROLL for (int j = 0; j < IN.sub_y; j++) {
    Ints cells[2][4];
    read_group(l, cells, IN.c[ALPHA].plane, IN.sub_y > 1 ? alpha_row(l, row, j) : row, 2 * cell, 2, 0, inside);
    UNROLL for (int v = 0; v < 2; v++) sums[v] = (Ints)((Floats)sums[v] + lane_samples(l, ALPHA, 0, cells[v]));
  }
  deal(sums, 2, 0);
  const Floats left = choose(2 * (cell + lane_numbers()) < l->axes[0][0].lo, (Floats)sums[1], (Floats)sums[0]);
  return (left + (Floats)sums[1]) * (sample_unit(ALPHA, 0) / (2 * IN.sub_y)) + ALPHA_FLOOR;
}

// Filters one group of cells into the lines, which start at sample 0 of the row. Unless weighted, there is one tap.
FN void filter_group(const Layer *l, int pass, Taps t, float *const *lines, int cell, int weighted, int inside) {
  const int vectors = group_vectors(pass), per_cell = IN.c[pass].per_cell, by_alpha = weighted && weighs_by_alpha(pass);
  Floats sums[4][GROUP_SUMS][CELL_SAMPLES];
  EACH(c, UNROLL for (int v = 0; v < vectors; v++) UNROLL for (int k = 0; k < per_cell; k++) sums[c][v][k] = -(Floats){0})
  int tap = 0;
  do {
    const float weight = weighted ? t.weights[tap * LANES] : down_gain(pass);
    Ints cells[4][4][4];
    EACH(p, if (reads_plane(pass, p, weighted) && !(averages_alpha(pass) && p == IN.c[ALPHA].plane)) read_group(l, cells[p], p, t.row + tap, cell, vectors, t.ahead, inside))
    UNROLL for (int v = 0; v < vectors; v++) UNROLL for (int k = 0; k < per_cell; k++) {
      Floats share = weight - (Floats){0};
      if (by_alpha) {
        const Floats alpha = averages_alpha(pass) ? chroma_alpha(l, t.row + tap, cell + v * LANES, inside)
                                                  : lane_samples(l, ALPHA, k, cells[IN.c[ALPHA].plane][v]) * sample_unit(ALPHA, k) + ALPHA_FLOOR;
        sums[ALPHA][v][k] += share * alpha;
        share *= MIX ? at_least(alpha, l->premultiplied) : alpha;
      }
      EACH(c, if (made_by_pass(pass, c) && !(c == ALPHA && by_alpha)) sums[c][v][k] += share * lane_samples(l, c, k, cells[IN.c[c].plane][v]))
    }
  } while (weighted && ++tap < t.taps);
  EACH(c, if (weighted ? in_pass(pass, c) : made_by_pass(pass, c)) UNROLL for (int v = 0; v < vectors; v++) {
    Ints samples[CELL_SAMPLES];
    UNROLL for (int k = 0; k < per_cell; k++) samples[k] = (Ints)(sums[c][v][k] * (c == ALPHA && by_alpha ? 1.0f : sample_unit(c, k) / down_gain(pass)));
    deal(samples, per_cell, 1);
    UNROLL for (int k = 0; k < per_cell; k++) ((Ints *)(lines[c] + (i64)(cell + v * LANES) * per_cell))[k] = samples[k];
  })
}

// The cells of a row that are filtered. Groups that end by whole can be read straight from the frame.
typedef struct {
  int from, to, whole;
} Cells;

// Cells of three bytes are read with some after them. In a plane's last row those might not be there.
FN int overread_cells(int pass) { return grid_plane(pass)->cell_bytes == 3 ? LANES / 2 : 0; }

FN Cells cells_for(const Layer *l, int pass, int from, int to) {
  const int per_cell = IN.c[pass].per_cell, group = group_vectors(pass) * LANES;
  const PlaneLayout *p = grid_plane(pass);
  Cells c = {from / per_cell, divide_up(to, per_cell), last_cell(p, l->width) + 1};
  if (cut_off(p, l->width, c.whole - 1, p->short_bytes) || (averages_alpha(pass) && l->width % 2)) c.whole--;
  c.from = most(least(c.from & -LANES, c.whole - overread_cells(pass) - group), 0);
  return c;
}

// The last group moves back to end where the row does. A padded copy is seldom needed.
FN void filter_down(const Layer *layer, int pass, Taps t, Cells cells, float *const *to, int weighted) {
  const int group = group_vectors(pass) * LANES;
  Layer l;  // a copy, so that no store can be thought to change it
  __builtin_memcpy(l.planes, layer->planes, sizeof l.planes);
  l.axes[0][0].lo = layer->axes[0][0].lo, l.axes[0][1].lo = layer->axes[0][1].lo, l.axes[0][1].hi = layer->axes[0][1].hi;
  l.width = layer->width, l.premultiplied = layer->premultiplied;
  float *const lines[4] = {to[0], to[1], to[2], to[3]};
  if (t.row + t.taps >= l.planes[0].rows) cells.whole -= overread_cells(pass);
  int cell = cells.from;
  for (; cells.whole >= group && cell < least(cells.to, cells.whole); cell += group) {
    cell = least(cell, cells.whole - group);
    filter_group(&l, pass, t, lines, cell, weighted, 1);
  }
  for (; cell < cells.to; cell += group) filter_group(&l, pass, t, lines, cell, weighted, 0);
}
