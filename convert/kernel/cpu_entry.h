// The one entry point on the host.

void gstgpu_tiles(const Args *args, const u32 block[3], const u32 grid[3], float *scratch) {
  const Args a = *args;  // so that no store can be thought to change it
  int x0 = block[0] * a.tile_w, y0 = block[1] * a.tile_h;
  Rect tile = {x0, y0, least(x0 + a.tile_w, a.width), least(y0 + a.tile_h, a.height)};
#if RAW
  for (int y = tile.y0; y < tile.y1; y++) {
    for (int x = tile.x0; x < tile.x1; x++) run_raw(&a, x, y);
  }
#else
  make_tile(&a, tile, block[2], scratch);
#endif
}
