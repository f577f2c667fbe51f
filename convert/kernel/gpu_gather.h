// The GPU schedule for a user's kernel that reads other pixels than its own.
//
// A group of threads first decodes its tile, and a halo of REACH pixels or more around it, into shared
// memory as RGBA. Then each thread runs the kernel for one block. What the kernel reads from further away
// is decoded anew at each read. With a REACH of 0 there is no shared tile, and that goes for every read.
//
// The shared tile is TILE_BLOCKS_X by TILE_BLOCKS_Y blocks, HALO_X and HALO_Y of them on each side being halo.

#define TILE_PITCH (TILE_BLOCKS_X * (BLOCK_W + 1))

#if REACH

// The place of pixel x, y, counted from the shared tile's corner. user_image.h explains the gaps.
FN float4 *tile_pixel(float *shared, u32 x, u32 y) { return (float4 *)shared + y * TILE_PITCH + x + x / BLOCK_W; }

FN void put_pixel(float4 *to, const float *v) {
  const float4 rgba = {v[0], v[1], v[2], v[ALPHA]};
  *to = rgba;
}

FN void decode_block(const Layer *l, int x0, int y0, float4 *corner) {
  const Constants constants = l->constants;
  Patch patch;
  Block b;
  EACH(p, if (p < IN.planes) read_patch(l, &patch, p, x0, y0, WIDE))
  EACH(c, if (IN.c[c].bits) filter_component(l, &patch, &b, c, x0, 0))
  OVER(x, y, 0, 0, BLOCK_W, BLOCK_H) {
    float v[4];
    EACH(c, v[c] = IN.c[c].bits ? AT(&b, c, x, y) : (float)(c == ALPHA))
    operate(l, &constants, 0, GATHER, raw_unit(IN.c[0].bits), x0 + x, y0 + y, v);
    put_pixel(corner + y * TILE_PITCH + x, v);
  }
}

// Fills the pixels of the shared tile that decode_block did not: those outside the picture's whole blocks, and those beyond the
// picture, where the edge repeats.
FN void decode_edges(const Layer *l, Rect area, Rect in_blocks, float *shared) {
  ROLLED for (u32 i = threadIdx.x; i < TILE_BLOCKS_X * BLOCK_W * TILE_BLOCKS_Y * BLOCK_H; i += THREADS) {
    const int column = i % (TILE_BLOCKS_X * BLOCK_W), row = i / (TILE_BLOCKS_X * BLOCK_W);
    if (holds(in_blocks, area.x0 + column, area.y0 + row)) continue;
    const int x = within(area.x0 + column, 0, l->into.x1 - 1), y = within(area.y0 + row, 0, l->into.y1 - 1);
    if (holds(in_blocks, x, y)) {
      *tile_pixel(shared, column, row) = *tile_pixel(shared, x - area.x0, y - area.y0);
    } else {
      float v[4];
      gstgpu_read_pixel(l, x, y, v);
      put_pixel(tile_pixel(shared, column, row), v);
    }
  }
}

// Every thread calls this with the corner of the group's tile.
FN void decode_tile(const Layer *l, int x0, int y0, float *shared) {
  x0 -= HALO_X * BLOCK_W, y0 -= HALO_Y * BLOCK_H;
  const Rect area = {x0, y0, x0 + TILE_BLOCKS_X * BLOCK_W, y0 + TILE_BLOCKS_Y * BLOCK_H};
  const Rect in_blocks = {0, 0, l->aligned ? l->into.x1 / BLOCK_W * BLOCK_W : 0, l->into.y1 / BLOCK_H * BLOCK_H};
  ROLLED for (u32 i = threadIdx.x; i < TILE_BLOCKS_X * TILE_BLOCKS_Y; i += THREADS) {
    const int x = i % TILE_BLOCKS_X * BLOCK_W, y = i / TILE_BLOCKS_X * BLOCK_H;
    if (holds(in_blocks, x0 + x, y0 + y)) decode_block(l, x0 + x, y0 + y, tile_pixel(shared, x, y));
  }
  __syncthreads();
  if (encloses(in_blocks, area)) return;
  decode_edges(l, area, in_blocks, shared);
  __syncthreads();
}

#endif

KERNEL(gstgpu_tiles) {
  SHARED(shared);
  const Layer *l = &args.layer;
  const int across = TILE_BLOCKS_X - 2 * HALO_X, column = threadIdx.x % across, row = threadIdx.x / across;
  const int x0 = blockIdx.x * args.tile_w + column * BLOCK_W, y0 = blockIdx.y * args.tile_h + row * BLOCK_H;
  await_earlier_kernels();
#if REACH
  decode_tile(l, blockIdx.x * args.tile_w, blockIdx.y * args.tile_h, shared);
#endif
  if (x0 >= args.width || y0 >= args.height) return;
  const Constants constants = l->constants;
  const float *corner = shared + 4 * ((row + HALO_Y) * BLOCK_H * TILE_PITCH + (column + HALO_X) * (BLOCK_W + 1));
  Block b;
  // A pixel outside the picture reads the tile as though it were inside. Its result is replaced below.
  OVER(x, y, -MARGIN_X, -MARGIN_Y, BLOCK_W, BLOCK_H) {
    gstgpu_View view = view_of(GATHER, l, x0 + x, y0 + y);
    view.tile = corner + 4 * y * TILE_PITCH;
    view.column = x, view.pitch = TILE_PITCH;
    float v[4] = {0.0f};
    apply_kernel(GATHER, &constants, view, v);
    operate(l, &constants, GATHER + 1, KERNELS, 1.0f, x0 + x, y0 + y, v);
    EACH(c, AT(&b, c, x, y) = v[c])
  }
  if (crosses_edge(l, x0, y0)) EACH(c, repeat_edges(&b, c, l->into, x0, y0))
  finish_block(&args, &constants, &b);
  store_block(&args, &b, x0, y0, 0);
}
