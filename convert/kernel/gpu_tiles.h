// The GPU schedule for any geometry: a group of threads makes one tile of the output.
// gpu_narrow.h or gpu_wide.h comes before this, and gives resample_tile and gather_block.

FN Rect tile_at(const Args *a, int column, int row) {
  int x0 = column * a->tile_w, y0 = row * a->tile_h;
  Rect tile = {x0, y0, least(x0 + a->tile_w, a->width), least(y0 + a->tile_h, a->height)};
  return tile;
}

// The pixels of the tile's block i; none if it lies past the edge.
FN Rect tile_block(const Args *a, Rect tile, int i) {
  int across = (u32)a->tile_w / BLOCK_W, row = (int)(((float)i + 0.5f) * reciprocal((float)across));
  int x0 = tile.x0 + (i - row * across) * BLOCK_W, y0 = tile.y0 + row * BLOCK_H;
  Rect block = {x0, y0, least(x0 + BLOCK_W, tile.x1), least(y0 + BLOCK_H, tile.y1)};
  return block;
}

FN u32 blocks_in_tile(const Args *a) { return (u32)(a->tile_w * a->tile_h) / (BLOCK_W * BLOCK_H); }

FN void block_of_tile(const Args *a, const Layer *l, Rect tile, const float *shared, Rect block, Block *b) {
  gather_block(l, shared, b, block.x0 - tile.x0, block.y0 - tile.y0);
  convert_block(a, l, b, 1.0f, block.x0, block.y0, 0);
}

#if MIX

FN void blend_trimmed_block(const Args *a, const Layer *l, Block *canvas, const Block *b, int x0, int y0) {
  OVER(i, j, 0, 0, BLOCK_W / OUT_SUB_X, BLOCK_H / OUT_SUB_Y) {
    const int left = i * OUT_SUB_X, top = j * OUT_SUB_Y;
    Patch under, picture;
    OVER(x, y, 0, 0, OUT_SUB_X, OUT_SUB_Y) {
      under.first[y][x] = AT(canvas, 0, left + x, top + y), under.alpha[y][x] = AT(canvas, ALPHA, left + x, top + y);
      picture.first[y][x] = AT(b, 0, left + x, top + y), picture.alpha[y][x] = AT(b, ALPHA, left + x, top + y);
    }
    UNROLL for (int c = 0; c < 2; c++) under.chroma[c] = AT(canvas, c + 1, i, j), picture.chroma[c] = AT(b, c + 1, i, j);
    blend_patch(a, l, trim_of(l), &under, &picture, x0 + left, y0 + top);
    OVER(x, y, 0, 0, OUT_SUB_X, OUT_SUB_Y) {
      AT(canvas, 0, left + x, top + y) = under.first[y][x], AT(canvas, ALPHA, left + x, top + y) = under.alpha[y][x];
    }
    UNROLL for (int c = 0; c < 2; c++) AT(canvas, c + 1, i, j) = under.chroma[c];
  }
}

FN void mix_layer(const Args *a, const Layer *l, Rect tile, Rect block, float *shared, Block *canvas) {
  resample_tile(a, l, tile, shared);
  if (is_empty(overlap(block, l->into))) return;
  Block b;
  block_of_tile(a, l, tile, shared, block, &b);
  if (is_trimmed(l, block)) {
    blend_trimmed_block(a, l, canvas, &b, block.x0, block.y0);
  } else if (l->opaque && encloses(l->into, block)) {
    EACH(c, OVER(x, y, 0, 0, BLOCK_W / OUT.c[c].sub_x, BLOCK_H / OUT.c[c].sub_y) AT(canvas, c, x, y) = AT(&b, c, x, y) * (c == ALPHA ? l->alpha : 1.0f))
  } else {
    blend_block(a, canvas, &b, l->into, l->op, l->alpha, block.x0, block.y0);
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

// A tile has at most one block for each thread, which keeps it in registers while the layers are drawn.
FN void make_tile(const Args *a, float *shared) {
  const int column = a->group.column + blockIdx.x, row = a->group.row + blockIdx.y;
  const Rect tile = tile_at(a, column, row), block = tile_block(a, tile, threadIdx.x);
  const Share share = share_of(a, tile);
  if (!share.any) return;
  Block canvas;
  fill_block(a, &canvas, block.x0, block.y0);
  if (share.begun && !is_empty(block)) exchange_canvas(a, column, row, &canvas, 0);
  ROLLED for (int i = share.first; i < share.end; i++) {
    if (!is_empty(overlap(layer_at(a, i)->into, tile))) mix_layer(a, layer_at(a, i), tile, block, shared, &canvas);
  }
  if (is_empty(block)) return;
  if (share.finishes) store_block(a, &canvas, block.x0, block.y0, 0);
  else exchange_canvas(a, column, row, &canvas, 1);
}

#else

FN void make_tile(const Args *a, float *shared) {
  const Layer *l = layer_at(a, blockIdx.z);
  const Rect tile = tile_at(a, blockIdx.x, blockIdx.y);
  const int touched = !is_empty(overlap(l->into, tile));
  if (touched) resample_tile(a, l, tile, shared);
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

#if NARROW
KERNEL_FITTING(gstgpu_tiles, NARROW_GROUPS) {
#else
KERNEL(gstgpu_tiles) {
#endif
  SHARED(shared);
  await_earlier_kernels();
  make_tile(&args, shared);
}
