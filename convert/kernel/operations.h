// Pixel operations: what happens to a pixel between resampling and blending.
//
// They alternate: colour stage 0, user's kernel 0, colour stage 1, and so on to colour stage KERNELS.
// operations_source.go writes colour_stage, kernel_area and kernel_call for the work at hand.
// Kernel GATHER, unless that is -1, reads other pixels than its own.

// The view of kernel i as it makes the output's pixel x, y. A kernel never sees a place outside its picture.
FN gstgpu_View view_of(int i, const Layer *l, int x, int y) {
  const Rect area = kernel_area(i, &l->constants);
  gstgpu_View view = {area.x1 - area.x0, area.y1 - area.y0};
  view.x = within(x, l->into.x0, l->into.x1 - 1) - area.x0;
  view.y = within(y, l->into.y0, l->into.y1 - 1) - area.y0;
  view.layer = l;
  return view;
}

FN void apply_kernel(int i, const Constants *k, gstgpu_View view, float *v) {
  float *const lines[4] = {v, v + 1, v + 2, v + ALPHA};
  kernel_call(i, k, view, lines, 1);
}

// Takes the output's pixel x, y through colour stages first to last, and the kernels between them, but not to_output.
// k is the layer's constants. Callers that make a whole block pass a local copy. The compiler then knows that no call in a user's
// kernel can change them, and works out only once what depends on them alone.
FN void operate(const Layer *l, const Constants *k, int first, int last, float unit, int x, int y, float *v) {
  UNROLL for (int i = first; i <= last; i++) {
    stage_before_output(i, k, unit, v);
    if (i < last) apply_kernel(i, k, view_of(i, l, x, y), v);
  }
}
