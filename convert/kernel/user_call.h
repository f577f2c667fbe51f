// The call into a user's kernel for count pixels of a row. This comes just after its source, and
// GSTGPU_CALL names it. Its own names are prefixed, as the source may have used any other.

#if GSTGPU_RAW

GSTGPU_SHARED GSTGPU_FLAT void GSTGPU_CALL(gstgpu_Frame gstgpu_in, gstgpu_Frame gstgpu_out, const GSTGPU_ARGUMENTS *gstgpu_params, int gstgpu_x, int gstgpu_y, int gstgpu_count) {
  const GSTGPU_ARGUMENTS gstgpu_arguments = *gstgpu_params;
  const Params gstgpu_p = GSTGPU_PARAMS(gstgpu_arguments);
  for (int gstgpu_i = 0; gstgpu_i < gstgpu_count; gstgpu_i++) planes(gstgpu_in, gstgpu_out, gstgpu_x + gstgpu_i, gstgpu_y, gstgpu_p);
}

#elif GSTGPU_COMPONENT

GSTGPU_INLINE void gstgpu_component_row(const GSTGPU_ARGUMENTS *gstgpu_params, int gstgpu_c, int gstgpu_x, int gstgpu_y, float *gstgpu_line, int gstgpu_count) {
  const GSTGPU_ARGUMENTS gstgpu_arguments = *gstgpu_params;
  GSTGPU_INDEPENDENT for (int gstgpu_i = 0; gstgpu_i < gstgpu_count; gstgpu_i++) {
    const int gstgpu_chroma = gstgpu_c == 1 || gstgpu_c == 2;
    const Params gstgpu_p = gstgpu_params_at(&gstgpu_arguments, gstgpu_x + gstgpu_i, gstgpu_chroma, (gstgpu_x + gstgpu_i) / (gstgpu_chroma ? 1 : GSTGPU_SUB_X));
    gstgpu_line[gstgpu_i] = component(gstgpu_p.gstgpu_in, gstgpu_c, gstgpu_x + gstgpu_i, gstgpu_y, gstgpu_p);
  }
}

// Each component of the output gets a copy of the kernel, in which c is a constant.
GSTGPU_SHARED GSTGPU_FLAT void GSTGPU_CALL(const GSTGPU_ARGUMENTS *gstgpu_params, int gstgpu_c, int gstgpu_x, int gstgpu_y, float *gstgpu_line, int gstgpu_count) {
  if (gstgpu_c == 0) gstgpu_component_row(gstgpu_params, 0, gstgpu_x, gstgpu_y, gstgpu_line, gstgpu_count);
  if (gstgpu_c == 1 && GSTGPU_HAS(1)) gstgpu_component_row(gstgpu_params, 1, gstgpu_x, gstgpu_y, gstgpu_line, gstgpu_count);
  if (gstgpu_c == 2 && GSTGPU_HAS(2)) gstgpu_component_row(gstgpu_params, 2, gstgpu_x, gstgpu_y, gstgpu_line, gstgpu_count);
  if (gstgpu_c == 3 && GSTGPU_HAS(3)) gstgpu_component_row(gstgpu_params, 3, gstgpu_x, gstgpu_y, gstgpu_line, gstgpu_count);
}

#elif GSTGPU_MEASURE && !GSTGPU_GPU

// Measures the first count pixels of one column of chroma, with the totals of one lane.
GSTGPU_INLINE void gstgpu_measure_group(const GSTGPU_ARGUMENTS *gstgpu_params, int gstgpu_column, int gstgpu_count, int gstgpu_y, float *gstgpu_lane, unsigned *gstgpu_bins) {
  Totals gstgpu_t;
  gstgpu_load_totals(&gstgpu_t, gstgpu_lane, gstgpu_bins);
  _Pragma("GCC unroll 4") for (int gstgpu_i = 0; gstgpu_i < gstgpu_count; gstgpu_i++) {
    const int gstgpu_x = gstgpu_column * GSTGPU_SUB_X + gstgpu_i;
    const Params gstgpu_p = gstgpu_params_at(gstgpu_params, gstgpu_x, 0, gstgpu_column);
    measure(gstgpu_p.gstgpu_in, gstgpu_x, gstgpu_y, gstgpu_p, &gstgpu_t);
  }
  gstgpu_save_totals(&gstgpu_t, gstgpu_lane);
}

GSTGPU_INLINE void gstgpu_measure_lanes(const GSTGPU_ARGUMENTS *gstgpu_params, int gstgpu_first, int gstgpu_lanes, int gstgpu_y, float *gstgpu_numbers, unsigned *gstgpu_bins) {
#if !GSTGPU_BINS
  GSTGPU_INDEPENDENT
#endif
  for (int gstgpu_i = 0; gstgpu_i < gstgpu_lanes; gstgpu_i++) {
    gstgpu_measure_group(gstgpu_params, gstgpu_first + gstgpu_i, GSTGPU_SUB_X, gstgpu_y, gstgpu_numbers + gstgpu_i, gstgpu_bins);
  }
}

// Each lane has totals of its own, as a GPU's thread has, and takes the pixels of a row that share one chroma sample. If the
// kernel tests whether a pixel is the first of its chroma sample, the answer is then known at compile time, and the rest
// vectorises.
GSTGPU_SHARED GSTGPU_FLAT void GSTGPU_CALL(const GSTGPU_ARGUMENTS *gstgpu_params, int gstgpu_x, int gstgpu_y, float *gstgpu_numbers, unsigned *gstgpu_bins, int gstgpu_count) {
  const GSTGPU_ARGUMENTS gstgpu_arguments = *gstgpu_params;
  const int gstgpu_first = (gstgpu_x & 0xffff) / GSTGPU_SUB_X, gstgpu_lanes = (gstgpu_count & 0xffff) / GSTGPU_SUB_X;
  if (gstgpu_y % GSTGPU_SUB_Y == 0) gstgpu_measure_lanes(&gstgpu_arguments, gstgpu_first, gstgpu_lanes, gstgpu_y & -GSTGPU_SUB_Y, gstgpu_numbers, gstgpu_bins);
  else gstgpu_measure_lanes(&gstgpu_arguments, gstgpu_first, gstgpu_lanes, gstgpu_y | (GSTGPU_SUB_Y == 2), gstgpu_numbers, gstgpu_bins);
  if (gstgpu_count % GSTGPU_SUB_X) {
    gstgpu_measure_group(&gstgpu_arguments, gstgpu_first + gstgpu_lanes, gstgpu_count % GSTGPU_SUB_X, gstgpu_y, gstgpu_numbers + gstgpu_lanes, gstgpu_bins);
  }
}

#elif GSTGPU_MEASURE

GSTGPU_SHARED GSTGPU_FLAT void GSTGPU_CALL(const GSTGPU_ARGUMENTS *gstgpu_params, int gstgpu_x, int gstgpu_y, float *gstgpu_numbers, unsigned *gstgpu_bins, int gstgpu_count) {
  const GSTGPU_ARGUMENTS gstgpu_arguments = *gstgpu_params;
  Totals gstgpu_t;
  gstgpu_load_totals(&gstgpu_t, gstgpu_numbers, gstgpu_bins);
  for (int gstgpu_i = 0; gstgpu_i < gstgpu_count; gstgpu_i++) {
    const Params gstgpu_p = gstgpu_params_at(&gstgpu_arguments, gstgpu_x + gstgpu_i, 0, 0);
    measure(gstgpu_p.gstgpu_in, gstgpu_x + gstgpu_i, gstgpu_y, gstgpu_p, &gstgpu_t);
  }
  gstgpu_save_totals(&gstgpu_t, gstgpu_numbers);
}

#else

GSTGPU_INLINE void gstgpu_pixel_row(gstgpu_View gstgpu_view, const GSTGPU_ARGUMENTS *gstgpu_params, float *const *gstgpu_lines, int gstgpu_count) {
  const GSTGPU_ARGUMENTS gstgpu_arguments = *gstgpu_params;
  const Params gstgpu_p = GSTGPU_PARAMS(gstgpu_arguments);
  float *gstgpu_r = gstgpu_lines[0], *gstgpu_g = gstgpu_lines[1], *gstgpu_b = gstgpu_lines[2], *gstgpu_a = gstgpu_lines[3];
  GSTGPU_INDEPENDENT for (int gstgpu_i = 0; gstgpu_i < gstgpu_count; gstgpu_i++) {
    Image gstgpu_in = {gstgpu_view.width, gstgpu_view.height, gstgpu_view, {gstgpu_r[gstgpu_i], gstgpu_g[gstgpu_i], gstgpu_b[gstgpu_i], gstgpu_a[gstgpu_i]}};
    gstgpu_in.gstgpu_view.x += gstgpu_i;
    gstgpu_in.gstgpu_view.tile += gstgpu_i;
    const float4 gstgpu_made = pixel(gstgpu_in, gstgpu_in.gstgpu_view.x, gstgpu_view.y, gstgpu_p);
    gstgpu_r[gstgpu_i] = gstgpu_made.x, gstgpu_g[gstgpu_i] = gstgpu_made.y, gstgpu_b[gstgpu_i] = gstgpu_made.z, gstgpu_a[gstgpu_i] = gstgpu_made.w;
  }
}

// The four lines hold the pixels' own red, green, blue and alpha, and take the results.
GSTGPU_SHARED GSTGPU_FLAT void GSTGPU_CALL(gstgpu_View gstgpu_view, const GSTGPU_ARGUMENTS *gstgpu_params, float *const *gstgpu_lines, int gstgpu_count) {
#if GSTGPU_DECODES
  // Each way of reading gets a copy of the kernel, in which it is a constant.
  if (gstgpu_view.picture) {
    const gstgpu_Picture gstgpu_input = *gstgpu_view.picture;  // a local copy, which the compiler knows that no store can change
    gstgpu_view.picture = &gstgpu_input;
    gstgpu_pixel_row(gstgpu_view, gstgpu_params, gstgpu_lines, gstgpu_count);
    return;
  }
#endif
  gstgpu_pixel_row(gstgpu_view, gstgpu_params, gstgpu_lines, gstgpu_count);
}

#endif
