// The GPU schedule for any geometry: a group of threads makes one tile of the output.
// gpu_quads.h or gpu_wide.h comes before this, and gives resample_tile and gather_block.

FN Rect tile_at(const Args *a, int column, int row) {
  int x0 = column * a->tile_w, y0 = row * a->tile_h;
  Rect tile = {x0, y0, least(x0 + a->tile_w, a->width), least(y0 + a->tile_h, a->height)};
  return tile;
}

// The pixels of the tile's block i; none if it lies past the edge. Blocks are counted down a stack of BLOCKS_DOWN, and then across.
FN Rect tile_block(const Args *a, Rect tile, u32 i) {
  const int stack = i / BLOCKS_DOWN, across = (u32)a->tile_w / BLOCK_W, band = (int)(((float)stack + 0.5f) * reciprocal((float)across));
  const int x0 = tile.x0 + (stack - band * across) * BLOCK_W, y0 = tile.y0 + (band * BLOCKS_DOWN + i % BLOCKS_DOWN) * BLOCK_H;
  Rect block = {x0, y0, least(x0 + BLOCK_W, tile.x1), least(y0 + BLOCK_H, tile.y1)};
  return block;
}

FN u32 blocks_in_tile(const Args *a) { return (u32)(a->tile_w * a->tile_h) / (BLOCK_W * BLOCK_H); }

FN void block_of_tile(const Args *a, const Layer *l, Rect tile, const float *shared, Rect block, Block *b) {
  gather_block(a, l, shared, b, block.x0 - tile.x0, block.y0 - tile.y0);
  convert_block(a, l, b, 1.0f, block.x0, block.y0, 0);
}

#if MIX

// In a mix, a tile has at most one block for each thread. Resampling needs every register, so the thread does not start its block
// until the first layer has been resampled, and parks it (see PARKED in trim.h) from one layer to the next. Most tiles have only
// one layer.

#define PATCHES_ACROSS (BLOCK_W / OUT_SUB_X)
#define PATCHES (PATCHES_ACROSS * (BLOCK_H / OUT_SUB_Y))

FN void exchange(float *own, PARKED float *kept, int saving) {
  if (saving) *kept = *own;
  else *own = *kept;
}

// Parks a block, or takes it back.
FN void exchange_parked(PARKED Patch *parked, Block *b, int with_alpha, int saving) {
  OVER(i, j, 0, 0, PATCHES_ACROSS, BLOCK_H / OUT_SUB_Y) {
    PARKED Patch *p = parked + j * PATCHES_ACROSS + i;
    OVER(x, y, 0, 0, OUT_SUB_X, OUT_SUB_Y) {
      exchange(&AT(b, 0, i * OUT_SUB_X + x, j * OUT_SUB_Y + y), &p->first[y][x], saving);
      if (with_alpha) exchange(&AT(b, ALPHA, i * OUT_SUB_X + x, j * OUT_SUB_Y + y), &p->alpha[y][x], saving);
    }
    EACH(c, if (c == 1 || c == 2) exchange(&AT(b, c, i, j), &p->chroma[c - 1], saving))
  }
}

// Saves the thread's block for a later launch, or takes it from an earlier one.
FN void exchange_canvas(const Args *a, int column, int row, Block *canvas, int saving) {
  float *kept = kept_tile(a, column, row) + threadIdx.x;
  EACH(c, if (OUT.c[c].bits) OVER(x, y, 0, 0, BLOCK_W / OUT.c[c].sub_x, BLOCK_H / OUT.c[c].sub_y) {
    if (saving) *kept = AT(canvas, c, x, y);
    else AT(canvas, c, x, y) = *kept;
    kept += blocks_in_tile(a);
  })
}

// What has been drawn in a block so far.
FN void take_canvas(const Args *a, PARKED Patch *parked, int begun, Rect block, Block *canvas) {
  fill_block(a, canvas, block.x0, block.y0);
  if (begun) exchange_parked(parked, canvas, OUT.c[ALPHA].bits, 0);
}

// Blends a layer, which has been resampled already, over what has been drawn so far, and leaves the result in canvas.
FN void mix_layer(const Args *a, const Layer *l, Rect tile, Rect block, const float *shared, PARKED Patch *parked, int begun, Block *canvas) {
  Block b;
  block_of_tile(a, l, tile, shared, block, &b);
  if (is_trimmed(l, block)) {
    PARKED Patch picture[PATCHES];
    exchange_parked(picture, &b, KEEPS_ALPHA, 1);
    fill_block(a, canvas, block.x0, block.y0);
    if (!begun) exchange_parked(parked, canvas, OUT.c[ALPHA].bits, 1);
    OVER_PARKED for (u32 i = 0; i < PATCHES; i++) {
      blend_patch(a, l, &parked[i], &picture[i], block.x0 + i % PATCHES_ACROSS * OUT_SUB_X, block.y0 + i / PATCHES_ACROSS * OUT_SUB_Y);
    }
    exchange_parked(parked, canvas, OUT.c[ALPHA].bits, 0);
  } else if (l->opaque && encloses(l->into, block)) {
    EACH(c, OVER(x, y, 0, 0, BLOCK_W / OUT.c[c].sub_x, BLOCK_H / OUT.c[c].sub_y) AT(canvas, c, x, y) = AT(&b, c, x, y) * (c == ALPHA ? l->alpha : 1.0f))
  } else {
    take_canvas(a, parked, begun, block, canvas);
    blend_block(a, canvas, &b, l->into, l->op, l->alpha, block.x0, block.y0);
  }
}

FN void make_tile(const Args *a, float *shared) {
  const int column = a->group.column + blockIdx.x, row = tile_row(a, blockIdx.y);
  const Rect tile = tile_at(a, column, row), block = tile_block(a, tile, threadIdx.x);
  const Share share = share_of(a, tile);
  if (!share.any) return;
  PARKED Patch parked[PATCHES];
  int begun = share.begun;
  if (begun && !is_empty(block)) {
    Block earlier;
    fill_block(a, &earlier, block.x0, block.y0);
    exchange_canvas(a, column, row, &earlier, 0);
    exchange_parked(parked, &earlier, OUT.c[ALPHA].bits, 1);
  }
  // A tile that is all background goes round once, with no layer.
  ROLLED for (int i = share.first; i < most(share.end, share.first + 1); i++) {
    const Layer *l = layer_at(a, i);
    const int touched = i < share.end && !is_empty(overlap(l->into, tile)), last = i + 1 >= share.end;
    if (touched) resample_tile(a, l, tile, shared);
    const int drawn = touched && !is_empty(overlap(block, l->into));
    if (drawn || (last && !is_empty(block))) {
      Block canvas;
      if (drawn) mix_layer(a, l, tile, block, shared, parked, begun, &canvas);
      else take_canvas(a, parked, begun, block, &canvas);
      if (!last) exchange_parked(parked, &canvas, OUT.c[ALPHA].bits, 1);
      else if (share.finishes) store_block(a, &canvas, block.x0, block.y0, 0);
      else exchange_canvas(a, column, row, &canvas, 1);
      begun = 1;
    }
  }
}

#else

FN void make_tile(const Args *a, float *shared) {
  const Layer *l = layer_at(a, blockIdx.z);
  const Rect tile = tile_at(a, blockIdx.x, blockIdx.y);
  const int touched = !is_empty(overlap(l->into, tile));
  if (touched) resample_tile(a, l, tile, shared);
  else await_earlier_kernels();
  ROLLED for (u32 i = threadIdx.x; i < blocks_in_tile(a); i += THREADS) {
    Rect block = tile_block(a, tile, i);
    if (is_empty(block)) continue;
    Block b;
    if (touched) block_of_tile(a, l, tile, shared, block, &b);
    if (!encloses(l->into, block)) border_block(a, &b, l->into, block.x0, block.y0);
    store_block(a, &b, block.x0, block.y0, batch_offset(a, blockIdx.z));
  }
}

#endif

#if QUADS
KERNEL_FITTING(gstgpu_tiles, QUAD_GROUPS) {
#else
KERNEL(gstgpu_tiles) {
#endif
  SHARED(shared);
  if (MIX || BATCH) await_earlier_kernels();  // a single picture waits later, just before it reads its input
  make_tile(&args, shared);
}
