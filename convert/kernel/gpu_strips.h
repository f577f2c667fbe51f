// The GPU schedule for enlarging: each thread walks down a strip of the output, one block wide.
//
// The thread keeps its columns' windows in registers, along with the last few input rows, already filtered horizontally. An output
// row is then only a weighted sum of those. No pixel passes through shared memory, which holds only the windows.
//
// A tile is one warp wide, and each warp takes a band of its rows. So the threads of a warp take the same input rows at the same time.

#define BANDS (THREADS / BLOCKS_ACROSS)

// In shared memory, each pass has a table of the windows of the tile's columns, and then one of its rows. Entries are STRIP_ENTRY
// floats long: the first sample, and then the weights. Both tables start with room for the margin.
FN float *strip_entry(const Args *a, float *shared, int pass, int axis, int i) {
  const int columns = ROOM_X + BLOCKS_ACROSS * BLOCK_W, rows = ROOM_Y + a->tile_h;
  return shared + (pass * (columns + rows) + (axis ? columns + ROOM_Y : ROOM_X) + i) * STRIP_ENTRY;
}

// A byte that NVIDIA loads alone is a float as it stands, though 2^16 times smaller than raw_field would make it. The vertical
// weights make up for that.
FN int reads_bare_bytes(int pass) {
  int bare = NVIDIA && !IN.palette && !in_pass(pass, ALPHA);
  EACH(c, if (in_pass(pass, c)) bare &= IN.c[c].bits == 8 && IN.p[IN.c[c].plane].cell_bytes % 2)
  return bare;
}

// A block can straddle the picture's edge, so the entries beyond it are those of the nearest sample inside.
FN void tabulate_strips(const Args *a, const Layer *l, int pass, Rect tile, float *shared) {
  const Rect inside = samples_for(l, pass, tile), e = extent_of(pass, BLOCKS_ACROSS * BLOCK_W, a->tile_h, 0);
  const Rect corner = extent_of(pass, tile.x0, tile.y0, 0);
  ROLLED for (int x = e.x0 + (int)threadIdx.x; x < e.x1; x += THREADS) {
    const Windows table = {strip_entry(a, shared, pass, 0, x), 1, TAPS(l, pass, 0)};
    tabulate(&l->axes[pass][0], table, 0, within(corner.x1 + x, inside.x0, inside.x1 - 1), row_unit(pass), 0, 0);
  }
  ROLLED for (int y = e.y0 + THREADS - 1 - (int)threadIdx.x; y < e.y1; y += THREADS) {
    const Windows table = {strip_entry(a, shared, pass, 1, y), 1, TAPS(l, pass, 1)};
    tabulate(&l->axes[pass][1], table, 0, within(corner.y1 + y, inside.y0, inside.y1 - 1), reads_bare_bytes(pass) ? 0x1p16f : 1.0f, 0, 0);
  }
}

#define STRIP_COLUMNS (ROOM_X + BLOCK_W)
#define OVER_COLUMNS(u, pass) UNROLL for (int u = ROOM_X - MARGIN_X; u < ROOM_X + BLOCK_W / target_sub_x(pass); u++)

// The cells of one window of one row, in each plane. Here a cell has one sample of each of the pass's components, so for the luma
// of YUY2 and its like it is half of the format's cell.
typedef struct {
  u32 words[4][STRIP_ENTRY - 1][3];
} WindowCells;

// What a thread holds for one pass. The first columns are the margin.
typedef struct {
  float windows[STRIP_COLUMNS][STRIP_ENTRY];
  float rows[STRIP_ENTRY - 1][4][STRIP_COLUMNS];  // the input rows before next, oldest first
  int next;
  WindowCells cells[STRIP_COLUMNS];  // those of the row next, which are read early so that the thread need not wait for them
} Strip;

FN void read_window(const Layer *l, int pass, WindowCells *to, int first, int y) {
  EACH(p, {
    int samples = 0;
    EACH(c, if (in_pass(pass, c) && IN.c[c].plane == p) samples = IN.c[c].per_cell)
    if (samples) {
      const int bytes = IN.p[p].cell_bytes / most(samples, 1), unit = access_bytes(bytes);
      const u8 *cells = row_from(l->planes[p].data, y, l->planes[p].pitch) + (u32)(first * bytes);
      OVER(i, k, 0, 0, bytes / unit, TAPS(l, pass, 0)) {
        if (reads_bare_bytes(pass)) read_unit(&to->words[p][k][i], cells + k * bytes + i, 0, 1, WIDE);
        else read_unit(to->words[p][k], cells + k * bytes, i * unit, unit, WIDE);
      }
    }
  })
}

FN void read_next_row(const Layer *l, int pass, Strip *s) {
  OVER_COLUMNS(u, pass) read_window(l, pass, &s->cells[u], to_bits(s->windows[u][0]), least(s->next, l->axes[pass][1].hi - 1));
}

FN float window_sample(const Layer *l, int pass, const WindowCells *cells, int c, int k) {
  const u32 *words = cells->words[IN.c[c].plane][k];
  return reads_bare_bytes(pass) ? from_bits(words[IN.c[c].at[0] / 8]) : unpack(l, c, words, 0);
}

// Filters the next input row horizontally, and forgets the oldest.
FN void take_row(const Layer *l, int pass, Strip *s) {
  const int newest = TAPS(l, pass, 1) - 1;
  OVER_COLUMNS(u, pass) {
    OVER(c, k, 0, 0, 4, newest) s->rows[k][c][u] = s->rows[k + 1][c][u];
    EACH(c, s->rows[newest][c][u] = -0.0f)
    UNROLL for (int k = 0; k < TAPS(l, pass, 0); k++) {
      float weight = s->windows[u][1 + k];
      if (in_pass(pass, ALPHA)) {
        weight *= window_sample(l, pass, &s->cells[u], ALPHA, k) * alpha_unit() + ALPHA_FLOOR;
        s->rows[newest][ALPHA][u] += weight;
      }
      EACH(c, if (c != ALPHA && in_pass(pass, c)) {
        s->rows[newest][c][u] += weight * (raw_unit(IN.c[c].bits) / row_unit(pass)) * window_sample(l, pass, &s->cells[u], c, k);
      })
    }
  }
  s->next++;
  read_next_row(l, pass, s);
}

// Readies a strip that starts y rows below the tile's top, and asks for its first input row.
FN void start_strip(const Args *a, const Layer *l, float *shared, int pass, Strip *s, u32 y) {
  const int left = threadIdx.x % BLOCKS_ACROSS * (BLOCK_W / target_sub_x(pass));
  OVER_COLUMNS(u, pass) {
    read_line(s->windows[u], strip_entry(a, shared, pass, 0, left + u - ROOM_X), 0, STRIP_ENTRY);
    OVER(c, k, 0, 0, 4, STRIP_ENTRY - 1) s->rows[k][c][u] = 0.0f;
  }
  s->next = to_bits(*strip_entry(a, shared, pass, 1, y / target_sub_y(pass) - MARGIN_Y));
  read_next_row(l, pass, s);
}

// The picture does not shrink, so a row of the output needs at most one new row of the input. Chroma may need two, from 4:2:2 to 4:2:0.
FN int most_new_rows(int pass) { return most(target_sub_y(pass) / IN.c[pass].sub_y, 1); }

// Makes one pass's components of the block that starts y rows below the tile's top.
FN void strip_block(const Args *a, const Layer *l, float *shared, int pass, Strip *s, Block *b, u32 y) {
  const int taps = TAPS(l, pass, 1), height = BLOCK_H / target_sub_y(pass);
  float windows[ROOM_Y + BLOCK_H][STRIP_ENTRY];
  UNROLL for (int v = -MARGIN_Y; v < height; v++) read_line(windows[ROOM_Y + v], strip_entry(a, shared, pass, 1, y / target_sub_y(pass) + v), 0, STRIP_ENTRY);
  UNROLL for (int v = -MARGIN_Y; v < height; v++) {
    const float *window = windows[ROOM_Y + v];
    UNROLL for (int i = 0; i < most_new_rows(pass); i++) {
      if (s->next < (int)to_bits(window[0]) + taps) take_row(l, pass, s);
    }
    OVER_COLUMNS(u, pass) {
      float sums[4] = {-0.0f, -0.0f, -0.0f, -0.0f};
      OVER(c, k, 0, 0, 4, taps) sums[c] += window[1 + k] * s->rows[k][c][u];
      EACH(c, if (c != ALPHA && in_pass(pass, c)) AT(b, c, u - ROOM_X, v) = in_pass(pass, ALPHA) ? sums[c] * unweight(sums[ALPHA]) : sums[c])
      if (in_pass(pass, ALPHA)) AT(b, ALPHA, u - ROOM_X, v) = sums[ALPHA] - ALPHA_FLOOR;
    }
  }
}

// Stores a block that may have border in it, or reach past the frame's edge.
FN void store_outer_block(const Args *a, Block *b, int x0, int y0) {
  const Rect block = {x0, y0, least(x0 + BLOCK_W, a->width), least(y0 + BLOCK_H, a->height)};
  if (!encloses(a->layer.into, block)) border_block(a, b, a->layer.into, x0, y0);
  store_block(a, b, x0, y0, 0);
}

KERNEL_FITTING(gstgpu_tiles, STRIP_GROUPS) {
  SHARED(shared);
  const Args *a = &args;
  const Layer *l = &a->layer;
  const int left = blockIdx.x * BLOCKS_ACROSS * BLOCK_W, top = blockIdx.y * a->tile_h;
  const Rect tile = {left, top, least(left + BLOCKS_ACROSS * BLOCK_W, a->width), least(top + a->tile_h, a->height)};
  const int touched = !is_empty(overlap(l->into, tile));
  if (touched) {
    if (NVIDIA && threadIdx.x / 32 == 2) EACH(pass, if (pass <= SPLIT) prefetch_pass(l, pass, tile))
    EACH(pass, if (pass <= SPLIT) tabulate_strips(a, l, pass, tile, shared))
    __syncthreads();
  }
  await_earlier_kernels();
  admit_next_kernel();  // the next kernel can make its tables while this one works

  const int band = (u32)a->tile_h / BANDS, x0 = left + threadIdx.x % BLOCKS_ACROSS * BLOCK_W, from = top + threadIdx.x / BLOCKS_ACROSS * band;
  const int to = least(from + band, tile.y1);
  if (x0 >= tile.x1) return;
  if (!touched) {
    ROLLED for (int y0 = from; y0 < to; y0 += BLOCK_H) {
      Block b;
      fill_block(a, &b, x0, y0);
      store_block(a, &b, x0, y0, 0);
    }
    return;
  }
  Strip strips[2];
  EACH(pass, if (pass <= SPLIT) start_strip(a, l, shared, pass, &strips[pass], from - top))
  // The first block itself takes the last row of its first window.
  EACH(pass, if (pass <= SPLIT) ROLLED for (int k = 1; k < TAPS(l, pass, 1); k++) take_row(l, pass, &strips[pass]))

  // Most bands are far from every edge, and their blocks need no tests.
  const Rect reached = {left - MARGIN_X, from - MARGIN_Y, left + BLOCKS_ACROSS * BLOCK_W, from + band};
  const int inner = encloses(l->into, reached) && stores_wide(a, reached.x1 - BLOCK_W, reached.y1 - BLOCK_H);
  ROLLED for (int y0 = from; y0 < to; y0 += BLOCK_H) {
    Block b;
    EACH(pass, if (pass <= SPLIT) strip_block(a, l, shared, pass, &strips[pass], &b, y0 - top))
    convert_block(a, l, &b, 1.0f, x0, y0, inner);
    if (inner) store_block_as(a, &b, x0, y0, 0, 1);
    else store_outer_block(a, &b, x0, y0);
  }
}
