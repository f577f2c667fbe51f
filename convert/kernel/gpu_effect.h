// The GPU schedule for an Effect. Its blocks are as small as the output format allows.

KERNEL(gstgpu_direct) {
  int x0, y0;
  if (!own_block(&args, &x0, &y0)) return;
#if RAW
  run_raw(&args, x0, y0);
#else
  const Source *s = &SOURCES[0];
  Block b;
  OVER(x, y, -margin_x(s), -margin_y(s), BLOCK_W, BLOCK_H) {
    float v[4];
    effect_pixel(&args, within(x0 + x, 0, args.width - 1), within(y0 + y, 0, args.height - 1), v);
    EACH(c, AT(&b, c, x, y) = v[c])
  }
  subsample_block(&args, s, &b, OUT.c[ALPHA].bits != 0);
  store_block(&args, &b, x0, y0, 0);
#endif
}
