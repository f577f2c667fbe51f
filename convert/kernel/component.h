// The schedules for a user's kernel that makes each sample of each component. On a GPU this file is included after block.h, and
// on the host after cpu_rows.h.

// Turns what the kernel returns into a value from 0 to 1.
FN float from_code(int c, float code) { return saturate_unit(code * (1.0f / (float)((1 << OUT.c[c].bits) - 1))); }

#if GPU

FN float make_sample(const Constants *k, int c, int x, int y) {
  float code;
  gstgpu_kernel_0(&k->params_0, c, x, y, &code, 1);
  return from_code(c, code);
}

// Makes component c of a block. Where the block sticks out of the picture, whole is 0. The kernel is then called in a rolled
// loop, to keep the program small, and never for a place outside.
FN void make_component(const Args *a, const Constants *k, Block *b, int c, int x0, int y0, int whole) {
  const int across = BLOCK_W / OUT.c[c].sub_x, down = BLOCK_H / OUT.c[c].sub_y;
  const int left = (u32)x0 / BLOCK_W * across, top = (u32)y0 / BLOCK_H * down;
  if (whole) {
    // With | in place of +, the compiler sees which samples lie in one word, and loads that word once.
    OVER(x, y, 0, 0, across, down) AT(b, c, x, y) = make_sample(k, c, BLOCK_W % 3 ? left | x : left + x, top | y);
    return;
  }
  OVER(x, y, 0, 0, across, down) AT(b, c, x, y) = 0.0f;
  ROLLED for (int i = 0; i < across * down; i++) {
    const int column = left + i % across, row = top + i / across;
    if (column * OUT.c[c].sub_x >= a->width || row * OUT.c[c].sub_y >= a->height) continue;
    const float v = make_sample(k, c, column, row);
    OVER(x, y, 0, 0, across, down) AT(b, c, x, y) = i == y * across + x ? v : AT(b, c, x, y);
  }
}

KERNEL(gstgpu_tiles) {
  // The masks change nothing, but tell the compiler that no sum of these can overflow.
  // The last rows and columns may have the slow blocks, so they start first.
  const int x0 = (((gridDim.x - 1 - blockIdx.x) * BLOCKS_ACROSS + threadIdx.x % BLOCKS_ACROSS) & 0xffff) * BLOCK_W;
  const int y0 = (((gridDim.y - 1 - blockIdx.y) * (THREADS / BLOCKS_ACROSS) + threadIdx.x / BLOCKS_ACROSS) & 0xffff) * BLOCK_H;
  await_earlier_kernels();
  if (x0 >= args.width || y0 >= args.height) return;
  const Constants constants = args.layer.constants;  // one copy, so that samples can share what depends on it
  Block b;
  if (x0 + BLOCK_W <= args.width && y0 + BLOCK_H <= args.height) {
    EACH(c, if (OUT.c[c].bits) make_component(&args, &constants, &b, c, x0, y0, 1))
  } else {
    EACH(c, if (OUT.c[c].bits) make_component(&args, &constants, &b, c, x0, y0, 0))
  }
  store_block(&args, &b, x0, y0, 0);
}

#else

void gstgpu_tiles(const Args *args, const u32 cell[3], const u32 grid[3], float *scratch) {
  const Args a = *args;  // a local copy, which the compiler knows that no store can change
  const int x0 = cell[0] * a.tile_w, y0 = cell[1] * a.tile_h;
  const Rect tile = {x0, y0, least(x0 + a.tile_w, a.width), least(y0 + a.tile_h, a.height)};
  const Rows rows = take_rows(&scratch, tile.x1 - tile.x0);
  for (int y = tile.y0; y < tile.y1; y += OUT.sub_y) {
    EACH(c, if (OUT.c[c].bits) ROLLED for (int j = 0; j < least(OUT.sub_y / OUT.c[c].sub_y, tile.y1 - y); j++) {
      const int count = divide_up(tile.x1 - tile.x0, OUT.c[c].sub_x);
      float *line = rows.v[j][c];
      gstgpu_kernel_0(&args->layer.constants.params_0, c, tile.x0 / OUT.c[c].sub_x, y / OUT.c[c].sub_y + j, line, count);
      for (int x = 0; x < count; x++) line[x] = from_code(c, line[x]);
    })
    store_rows(&a, &rows, tile, y);
  }
}

#endif
