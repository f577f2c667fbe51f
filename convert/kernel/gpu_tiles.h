// The GPU schedule for everything that resamples: a group of threads makes one tile of the output.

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

#if MIX

FN void mix_layer(const Args *a, const Source *s, const Layer *l, Rect tile, Rect block, float *shared, Block *canvas) {
  resample_tile(a, s, l, tile, shared);
  if (is_empty(overlap(block, l->into))) return;
  Block b;
  block_from_tile(a, s, l, tile, shared, &b, block.x0, block.y0);
  if (l->opaque && encloses(l->into, block)) {
    EACH(c, OVER(x, y, 0, 0, BLOCK_W / OUT.c[c].sub_x, BLOCK_H / OUT.c[c].sub_y) AT(canvas, c, x, y) = AT(&b, c, x, y) * (c == ALPHA ? l->alpha : 1.0f))
  } else {
    blend_block(a, canvas, &b, l->into, l->op, l->alpha, block.x0, block.y0);
  }
}

// A tile has at most one block for each thread, which keeps it in registers until it is final.
KERNEL(gstgpu_tiles) {
  SHARED(shared);
  Rect tile = own_tile(&args), block = tile_block(&args, tile, threadIdx.x);
  Block canvas;
  fill_block(&args, &canvas, block.x0, block.y0);
  int first, end;
  visible_layers(&args, tile, &first, &end);
  ROLLED for (const Layer *l = args.layers + first; l < args.layers + end; l++) {
    if (is_empty(overlap(l->into, tile))) continue;
#define MIX_IF_SOURCE(i) \
  if (l->source == i) mix_layer(&args, &SOURCES[i], l, tile, block, shared, &canvas);
    EACH_SOURCE(MIX_IF_SOURCE)
  }
  if (!is_empty(block)) store_block(&args, &canvas, block.x0, block.y0, 0);
}

#else

KERNEL(gstgpu_tiles) {
  SHARED(shared);
  const Source *s = &SOURCES[0];
  const Layer *l = BATCH ? args.layers + blockIdx.z : &args.layer;
  Rect tile = own_tile(&args);
  if (!is_empty(overlap(l->into, tile))) resample_tile(&args, s, l, tile, shared);
  ROLLED for (int i = threadIdx.x; i < (u32)(args.tile_w * args.tile_h) / (BLOCK_W * BLOCK_H); i += THREADS) {
    Rect block = tile_block(&args, tile, i);
    if (is_empty(block)) continue;
    Block b;
    block_from_tile(&args, s, l, tile, shared, &b, block.x0, block.y0);
    if (!encloses(l->into, block)) {
      Block picture = b;
      fill_block(&args, &b, block.x0, block.y0);
      blend_block(&args, &b, &picture, l->into, OP_SOURCE, 1.0f, block.x0, block.y0);
    }
    store_block(&args, &b, block.x0, block.y0, BATCH ? blockIdx.z * args.batch_bytes : 0);
  }
}

#endif
