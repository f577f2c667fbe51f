// The two kernels.
//
// gstgpu_paint has a group for each tile of TILE_W by TILE_H blocks. The group first finds the marks that touch its tile,
// as a bit for each. Most find none, and leave. A pixel belongs to one thread, which lays the marks on it in their order.
//
// gstgpu_measure runs first if any mark pixelates or blurs, and finds the mean colour of each cell of those marks. It has a
// group for each cell of each mark.

FN int lowest_bit(u32 word) { return (int)(to_bits((float)(word & (0u - word))) >> 23) - 127; }

FN Rect area_of_tile(int column, int row) {
  Rect r = {column * TILE_W * BLOCK_W, row * TILE_H * BLOCK_H, (column + 1) * TILE_W * BLOCK_W, (row + 1) * TILE_H * BLOCK_H};
  return r;
}

// found has a bit for each mark. Only its words from first to end - 1 have any.
FN void paint_block(const Args *a, const u32 *found, int first, int end, int column, int row) {
  const Rect area = area_of_block(a, column, row);
  float over[PIXELS][4], alpha = 0.0f;
  UNROLL for (int i = 0; i < PIXELS * 4; i++) over[i / 4][i % 4] = 0.0f;
  ROLLED for (int word = first; word < end; word++) {
    ROLLED for (u32 left = found[word]; left; left &= left - 1) {
      Mark m = a->marks[word * 32 + lowest_bit(left)];
      if (!touches(&m, area)) continue;
      if (m.kind == TEXT) skip_spans(a, &m, area.x0);
      EACH_PIXEL for (int i = 0; i < PIXELS; i++) add_mark(a, &m, area.x0 + i % BLOCK_W, row_in(a, row, BLOCK_H, i / BLOCK_W), over[i]);
    }
  }
  UNROLL for (int i = 0; i < PIXELS; i++) alpha += over[i][ALPHA];
  if (alpha == 0.0f) return;
  Block b;
  b.column = column, b.row = row;
  move_block(a, &b, 0);
  EACH(c, if (FRAME.c[c].bits) blend_component(a, &b, (const float(*)[4])over, c))
  move_block(a, &b, 1);
}

FN int has_cell(const Mark *m, int cell) { return (m->kind == PIXELATE || m->kind == BLUR) && cell < m->across * m->down; }

// Adds up every stride-th block of a cell, and gives that part of the cell's mean.
FN void measure_cell(const Args *a, const Mark *m, int cell, int first, int stride, float *part) {
  const Rect r = rect_of(m);
  const int i = cell % m->across, j = cell / m->across, width = r.x1 - r.x0, height = r.y1 - r.y0;
  const Rect area = {r.x0 + cell_start(i, m->across, width, a->grid_x), r.y0 + cell_start(j, m->down, height, a->grid_y),
                     r.x0 + cell_start(i + 1, m->across, width, a->grid_x), r.y0 + cell_start(j + 1, m->down, height, a->grid_y)};
  const int pair = 1 + a->fields, column = area.x0 / BLOCK_W, columns = divide_up(area.x1, BLOCK_W) - column;
  const int row = area.y0 / (pair * BLOCK_H) * pair, rows = divide_up(area.y1, pair * BLOCK_H) * pair - row;
  i64 sums[3] = {0, 0, 0};
  ROLLED for (int n = first; n < columns * rows; n += stride) {
    Block b;
    b.column = column + n % columns, b.row = row + n / columns;
    move_block(a, &b, 0);
    UNROLL for (int p = 0; p < PIXELS; p++) {
      if (!holds(area, b.column * BLOCK_W + p % BLOCK_W, row_in(a, b.row, BLOCK_H, p / BLOCK_W))) continue;
      UNROLL for (int c = 0; c < 3; c++) if (FRAME.c[c].bits) sums[c] += code_at(&b, c, p % BLOCK_W, p / BLOCK_W);
    }
  }
  UNROLL for (int c = 0; c < 3; c++) part[c] = (float)sums[c] / ((float)area_of(area) * (float)most(largest_code(c), 1));
}

#if GPU

// Shared memory holds two numbers, the first and the end of the range of words that have any bit set, and then a bit for
// each mark.
KERNEL(gstgpu_paint) {
  SHARED(memory);
  u32 *span = (u32 *)memory, *found = span + 2;
  const int thread = threadIdx.x, column = args.column + blockIdx.x, row = args.row + blockIdx.y;
  for (int i = thread; i < 2 + divide_up(args.count, 32); i += THREADS) span[i] = i == 0 ? args.count : 0;
  __syncthreads();
  await_earlier_kernels();
  for (int i = thread; i < args.count; i += THREADS) {
    if (!touches(&args.marks[i], area_of_tile(column, row))) continue;
    atomicOr(&found[i / 32], 1u << i % 32);
    atomicMin(&span[0], (u32)i / 32);
    atomicMax(&span[1], (u32)i / 32 + 1);
  }
  __syncthreads();
  if (span[1]) paint_block(&args, found, span[0], span[1], column * TILE_W + thread % TILE_W, row * TILE_H + thread / TILE_W);
}

KERNEL(gstgpu_measure) {
  SHARED(parts);
  const int thread = threadIdx.x;
  await_earlier_kernels();
  const Mark m = args.marks[blockIdx.x];
  if (!has_cell(&m, blockIdx.y)) return;
  measure_cell(&args, &m, blockIdx.y, thread, THREADS, parts + 3 * thread);
  for (int half = THREADS / 2; half > 0; half /= 2) {
    __syncthreads();
    UNROLL for (int c = 0; c < 3; c++) if (thread < half) parts[3 * thread + c] += parts[3 * (thread + half) + c];
  }
  UNROLL for (int c = 0; c < 3; c++) if (thread == 0) mean_of(&args, &m, blockIdx.y, 0)[c] = parts[c];
}

#else

// Sets a bit in `found` for each mark that touches the area. Only the marks in `among` are tested, or all of them if that
// is null. Returns the first word that has any bit set, and sets `end` to one past the last.
FN int find_marks(const Args *a, const u32 *among, Rect area, u32 *found, int *end) {
  int first = a->count;
  *end = 0;
  for (int word = 0; word < divide_up(a->count, 32); word++) {
    found[word] = 0;
    for (u32 left = among ? among[word] : ~0u >> most(32 * word + 32 - a->count, 0); left; left &= left - 1)
      found[word] |= (u32)touches(&a->marks[word * 32 + lowest_bit(left)], area) << lowest_bit(left);
    if (found[word]) first = least(first, word), *end = word + 1;
  }
  return first;
}

// On the CPU, the marks are narrowed down again for each strip of a tile, this many blocks wide, as an outline leaves most
// of a tile that it crosses untouched.
#define STRIP 4

void gstgpu_paint(const Args *a, const u32 tile[3], const u32 grid[3], u32 *in_tile) {
  const int column = a->column + tile[0], row = a->row + tile[1];
  u32 *in_strip = in_tile + divide_up(a->count, 32);
  Rect area = area_of_tile(column, row);
  int any, end;
  find_marks(a, 0, area, in_tile, &any);
  for (int x0 = column * TILE_W; any && x0 < (column + 1) * TILE_W; x0 += STRIP) {
    area.x0 = x0 * BLOCK_W, area.x1 = area.x0 + STRIP * BLOCK_W;
    const int first = find_marks(a, in_tile, area, in_strip, &end);
    for (int i = 0; end && i < STRIP * TILE_H; i++) paint_block(a, in_strip, first, end, x0 + i % STRIP, row * TILE_H + i / STRIP);
  }
}

void gstgpu_measure(const Args *a, const u32 group[3], const u32 grid[3], float *scratch) {
  const Mark *m = &a->marks[group[0]];
  if (has_cell(m, group[1])) measure_cell(a, m, group[1], 0, 1, mean_of(a, m, group[1], 0));
}

#endif
