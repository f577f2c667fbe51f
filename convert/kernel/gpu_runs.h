// Reading a run: the RUN(pass) samples of an input row that one thread filters vertically.

#define RUN_LIMIT 16

// One run of one input row. 4:2:0 chroma takes its alpha from two rows of the alpha plane.
typedef struct {
  u32 planes[4][RUN_LIMIT], lower_alpha[RUN_LIMIT];
} RunWords;

// As read_cells, from row y + k. The two are given apart so that where k is the same for all threads, its offset is worked out
// once.
FN void read_row_cells(u32 *words, const Surface *plane, int y, int k, const PlaneLayout *p, int first, int cells, int width, int how) {
  const int skip = how == WIDE ? first : 0;
  read_cells(words, row_from(plane->data + (u32)(skip * p->cell_bytes), y, plane->pitch) + (i64)k * plane->pitch, p, first - skip, cells, width, how);
}

FN void read_run(const Layer *l, int pass, RunWords *to, int column, int y, int k, int how) {
  const Component *grid = &IN.c[pass];
  EACH(p, {
    int needed = 0;
    EACH(c, needed |= in_pass(pass, c) && IN.c[c].plane == p)
    if (needed) {
      const PlaneLayout *layout = &IN.p[p];
      int cells = RUN(pass) * grid->sub_x / layout->cell_pixels, first = (u32)column / RUN(pass) * cells;
      int paired = grid->sub_y > layout->sub_y;
      read_row_cells(to->planes[p], &l->planes[p], paired ? alpha_row(l, y + k, 0) : y, paired ? 0 : k, layout, first, cells, l->width, how);
      if (paired) read_row_cells(to->lower_alpha, &l->planes[p], alpha_row(l, y + k, 1), 0, layout, first, cells, l->width, how);
    }
  })
}

FN float run_alpha(const Layer *l, int pass, const RunWords *run, int column, int i) {
  const u32 *upper = run->planes[IN.c[ALPHA].plane];
  if (IN.c[pass].sub_x == 1) return unpack(l, ALPHA, upper, i) * alpha_unit() + ALPHA_FLOOR;
  float pair[2];
  UNROLL for (int k = 0; k < 2; k++) pair[k] = unpack(l, ALPHA, upper, 2 * i + k) + unpack(l, ALPHA, IN.sub_y > 1 ? run->lower_alpha : upper, 2 * i + k);
  return mean_alpha(l, column + i, pair[0], pair[1]);
}

// Whether the run that starts at a column can be read with wide loads.
FN int is_wide(const Layer *l, int pass, int column) { return l->aligned && (column + RUN(pass)) * IN.c[pass].sub_x <= l->width; }
