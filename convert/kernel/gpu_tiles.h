// The GPU schedule for any geometry: a group of threads makes one tile of the output, resampling
// it in the narrow way or the wide one.

FN Rect own_tile(const Args *a) {
  int x0 = blockIdx.x * a->tile_w, y0 = blockIdx.y * a->tile_h;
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

// narrow is null for the wide way.
FN void resample_tile(const Args *a, const Source *s, const Layer *l, Rect tile, float *shared, NarrowTile *narrow) {
  if (narrow) resample_narrow(a, s, l, tile, shared, narrow);
  else resample_wide(a, s, l, tile, shared);
}

FN void block_of_tile(const Args *a, const Source *s, const Layer *l, Rect tile, const float *shared, const NarrowTile *narrow, Rect block, Block *b) {
  if (narrow) gather_narrow(s, l, narrow, b, block.x0 - tile.x0, block.y0 - tile.y0);
  else gather_wide(a, s, shared, b, block.x0 - tile.x0, block.y0 - tile.y0);
  convert_block(a, s, l, b, 1.0f, block.x0, block.y0, 0);
}

#if MIX

FN void mix_layer(const Args *a, const Source *s, const Layer *l, Rect tile, Rect block, float *shared, NarrowTile *narrow, Block *canvas) {
  resample_tile(a, s, l, tile, shared, narrow);
  if (is_empty(overlap(block, l->into))) return;
  Block b;
  block_of_tile(a, s, l, tile, shared, narrow, block, &b);
  if (l->opaque && encloses(l->into, block)) {
    EACH(c, OVER(x, y, 0, 0, BLOCK_W / OUT.c[c].sub_x, BLOCK_H / OUT.c[c].sub_y) AT(canvas, c, x, y) = AT(&b, c, x, y) * (c == ALPHA ? l->alpha : 1.0f))
  } else {
    blend_block(a, canvas, &b, l->into, l->op, l->alpha, block.x0, block.y0);
  }
}

// A tile has at most one block for each thread, which keeps it in registers until it is final.
FN void make_tile(const Args *a, float *shared, NarrowTile *narrow) {
  Rect tile = own_tile(a), block = tile_block(a, tile, threadIdx.x);
  Block canvas;
  fill_block(a, &canvas, block.x0, block.y0);
  int first, end;
  visible_layers(a, tile, &first, &end);
  ROLLED for (const Layer *l = a->layers + first; l < a->layers + end; l++) {
    if (is_empty(overlap(l->into, tile))) continue;
#define MIX_IF_SOURCE(i) \
  if (l->source == i) mix_layer(a, &SOURCES[i], l, tile, block, shared, narrow, &canvas);
    EACH_SOURCE(MIX_IF_SOURCE)
  }
  if (!is_empty(block)) store_block(a, &canvas, block.x0, block.y0, 0);
}

#else

FN void make_tile(const Args *a, float *shared, NarrowTile *narrow) {
  const Source *s = &SOURCES[0];
  const Layer *l = BATCH ? a->layers + blockIdx.z : &a->layer;
  const Rect tile = own_tile(a);
  const int touched = !is_empty(overlap(l->into, tile));
  if (touched) resample_tile(a, s, l, tile, shared, narrow);
  ROLLED for (u32 i = threadIdx.x; i < (u32)(a->tile_w * a->tile_h) / (BLOCK_W * BLOCK_H); i += THREADS) {
    Rect block = tile_block(a, tile, i);
    if (is_empty(block)) continue;
    Block b;
    if (touched) block_of_tile(a, s, l, tile, shared, narrow, block, &b);
    if (!encloses(l->into, block)) border_block(a, &b, l->into, block.x0, block.y0);
    store_block(a, &b, block.x0, block.y0, BATCH ? blockIdx.z * a->batch_bytes : 0);
  }
}

#endif

KERNEL(gstgpu_tiles) {
  SHARED(shared);
  await_earlier_kernels();
  make_tile(&args, shared, 0);
}

#if NARROW
KERNEL_FITTING(gstgpu_narrow, NARROW_GROUPS) {
  SHARED(shared);
  NarrowTile narrow = {{{0}}};
  await_earlier_kernels();
  make_tile(&args, shared, &narrow);
}
#endif
