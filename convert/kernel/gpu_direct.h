// The GPU schedule for a picture that keeps its size and orientation: each thread reads what its
// block needs straight into registers, and every weight is a constant.

// The cells of one row under a block, and one more on each side. The compiler drops unused loads.
typedef struct {
  u32 before[4], under[BLOCK_WORDS], after[4];
} PatchRow;

typedef struct {
  PatchRow rows[4][BLOCK_H + 2];
} Patch;

FN void read_patch(const Format *f, const Layer *l, Patch *patch, int p, int x0, int y0, int wide) {
  const PlaneLayout *layout = &f->p[p];
  int bytes = layout->cell_bytes, cells = BLOCK_W / layout->cell_pixels;
  int first = (u32)x0 / (u32)layout->cell_pixels, last = last_cell(layout, l->width), top = (u32)y0 / (u32)layout->sub_y;
  UNROLL for (int y = -REACH_Y; y < BLOCK_H / layout->sub_y + REACH_Y; y++) {
    const u8 *row = row_of(&l->planes[p], y < 0 ? most(top - 1, 0) : y == 0 ? top : least(top + y, l->planes[p].rows - 1));
    PatchRow *to = &patch->rows[p][y + 1];
    read_cells(to->under, row, bytes, first, cells, last, wide);
    if (REACH_X) {
      read_cells(to->before, row, bytes, most(first - 1, 0), 1, last, wide);
      read_cells(to->after, row, bytes, least(first + cells, last), 1, last, wide);
    }
  }
}

// Where sample i of a grid stands, in pixels.
FN float sample_position(int sub, int cosited, int i) { return sub * i + (sub > 1 && !cosited ? 1.0f : 0.5f); }

// Resamples a line of samples from -1 on, stride apart, at sample i of another grid.
FN float regrid(const float *line, int stride, int sub, int cosited, int to_sub, int to_cosited, int i) {
  float width = to_sub > sub && to_cosited ? 2.0f : (float)sub, sum = -0.0f;
  int nearest = (i * to_sub + sub) / sub - 1;
  UNROLL for (int d = -1; d <= 1; d++) {
    float distance = sample_position(sub, cosited, nearest + d) - sample_position(to_sub, to_cosited, i);
    float w = (1.0f - larger(distance, -distance) / width) * sub / width;
    if (w > 0.0f) sum += w * line[(nearest + d + 1) * stride];
  }
  return sum;
}

FN void regrid_component(const Source *s, const Layer *l, const Patch *patch, Block *b, int c, int x0) {
  const Format *f = &s->f;
  const Component *k = &f->c[c];
  int across = BLOCK_W / k->sub_x, down = BLOCK_H / k->sub_y, sub_x = target_sub_x(s, c), sub_y = target_sub_y(s, c);
  float samples[BLOCK_H + 2][BLOCK_W + 2], lines[BLOCK_H + 1][BLOCK_W + 2];
  OVER(x, y, -REACH_X, -REACH_Y, across + REACH_X, down + REACH_Y) {
    const PatchRow *row = &patch->rows[k->plane][y + 1];
    samples[y + 1][x + 1] = x < 0 ? unpack(f, c, row->before, k->per_cell - 1) : x < across ? unpack(f, c, row->under, x) : unpack(f, c, row->after, 0);
  }
  if (REACH_X && k->sub_x > 1 && k->per_cell > 1) {
    // Repeating a cell of several chroma samples does not repeat the edge sample.
    OVER(x, y, 0, -REACH_Y, across + 1, down + REACH_Y) {
      float *at = &samples[y + 1][x + 1];
      if (x == 0) at[-1] = x0 > 0 ? at[-1] : at[0];
      if (x > 0) at[0] = x0 + x * k->sub_x < l->width ? at[0] : at[-1];
    }
  }
  OVER(x, y, -REACH_X, -margin_y(s), across + REACH_X, BLOCK_H / sub_y) {
    lines[y + 1][x + 1] = regrid(&samples[0][x + 1], BLOCK_W + 2, k->sub_y, f->cosited_y, sub_y, OUT.cosited_y, y);
  }
  OVER(x, y, -margin_x(s), -margin_y(s), BLOCK_W / sub_x, BLOCK_H / sub_y) {
    float v = regrid(lines[y + 1], 1, k->sub_x, f->cosited_x, sub_x, OUT.cosited_x, x);
    AT(b, c, x, y) = c == ALPHA ? v * alpha_unit(s) : v;
  }
}

KERNEL(gstgpu_direct) {
  const Source *s = &SOURCES[0];
  const Layer *l = &args.layer;
  int x0, y0;
  if (!own_block(&args, &x0, &y0)) return;
  Patch patch;
  if (l->aligned && x0 + BLOCK_W <= l->width) {
    EACH(p, if (p < s->f.planes) read_patch(&s->f, l, &patch, p, x0, y0, 1))
  } else {
    EACH(p, if (p < s->f.planes) read_patch(&s->f, l, &patch, p, x0, y0, 0))
  }
  Block b;
  EACH(c, if (s->f.c[c].bits) regrid_component(s, l, &patch, &b, c, x0))
  convert_block(&args, s, l, &b, raw_unit(s->f.c[0].bits), x0, y0);
  store_block(&args, &b, x0, y0, 0);
}
