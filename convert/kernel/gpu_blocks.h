// The GPU schedule that needs no shared memory: each thread makes one block, a warp lying along a row.

KERNEL(gstgpu_direct) {
  int x0 = (blockIdx.x * BLOCKS_ACROSS + threadIdx.x % BLOCKS_ACROSS) * BLOCK_W;
  int y0 = (blockIdx.y * (THREADS / BLOCKS_ACROSS) + threadIdx.x / BLOCKS_ACROSS) * BLOCK_H;
  await_earlier_kernels();
  if (x0 >= args.width || y0 >= args.height) return;
#if RAW
  run_raw(&args, x0, y0);
#elif EFFECT
  const Source *s = &SOURCES[0];
  Block b;
  OVER(x, y, -margin_x(s), -margin_y(s), BLOCK_W, BLOCK_H) {
    float v[4];
    effect_pixel(&args, within(x0 + x, 0, args.width - 1), within(y0 + y, 0, args.height - 1), v);
    EACH(c, AT(&b, c, x, y) = v[c])
  }
  subsample_block(&args, s, &b, OUT.c[ALPHA].bits != 0);
  store_block(&args, &b, x0, y0, 0);
#else
  direct_block(&args, x0, y0);
#endif
}
