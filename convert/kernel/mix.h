// Which layers of a mix a launch draws in a tile.

// Finds the range of layers, first to end-1, that can be seen in an area. Layers under one that hides the whole area are left
// out.
FN void visible_layers(const Args *a, Rect area, int *first, int *end) {
  *first = *end = 0;
#if defined(__CUDA_ARCH__)
  // Each lane of a warp looks at one layer, lane 0 at the highest.
  ROLLED for (int top = a->count - 1; top >= 0; top -= 32) {
    const Layer *l = layer_at(a, most(top - (int)(threadIdx.x % 32), 0));
    const int touches = threadIdx.x % 32 <= top && !is_empty(overlap(l->into, area));
    const u32 hiding = __ballot_sync(~0u, touches && hides(l, area));
    const u32 seen = __ballot_sync(~0u, touches) & (hiding ^ (hiding - 1));
    if (seen) *first = top - (31 - __clz(seen)), *end = most(*end, top + 2 - __ffs(seen));
    if (hiding) break;
  }
#else
  ROLLED for (int i = a->count - 1; i >= 0; i--) {
    if (is_empty(overlap(layer_at(a, i)->into, area))) continue;
    *first = i;
    *end = most(*end, i + 1);
    if (hides(layer_at(a, i), area)) break;
  }
#endif
}

// One launch's share of the work on a tile.
typedef struct {
  int any, first, end;
  int begun;     // an earlier launch has drawn the tile, and left it in the canvas
  int finishes;  // no later launch draws it
} Share;

FN Share share_of(const Args *a, Rect tile) {
  int first, end;
  visible_layers(a, tile, &first, &end);
  Share share = {0, most(first, a->group.first), least(end, a->group.end), first < a->group.first, end <= a->group.end};
  // The first launch paints the tiles that are all background.
  share.any = share.first < share.end || (end == 0 && a->group.first == 0);
  return share;
}

FN int tile_row(const Args *a, int grid_row) { return a->row_order ? ((const u16 *)(a->layers + a->row_order))[grid_row] : a->group.row + grid_row; }

FN float *kept_tile(const Args *a, int column, int row) {
  return a->group.canvas + (i64)(row * a->group.across + column) * a->group.canvas_floats;
}
