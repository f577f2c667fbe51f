// What gpu_quads.h and gpu_strips.h do before they read a pixel: they put the windows of a tile's columns and rows in tables, and ask
// for its input.

// A program for large frames has constants for the taps of each pass and axis, and for whether the axes are swapped.
//
// In such a program, a pass "slides" if each window starts a whole number of samples, SLIDE, after the one before. Neighbouring
// windows then overlap in a known way, and a thread reads each sample once for all the windows that it works on.
#define SLIDE(pass) WINDOW_SLIDE[pass]
#if FIXED_WINDOWS
#define TAPS(l, pass, axis) WINDOW_TAPS[pass][axis]
#define SWAP(l) FIXED_SWAP
#define EACH_TAP UNROLL
#else
#define TAPS(l, pass, axis) least((l)->axes[pass][axis].taps, (l)->axes[pass][axis].hi - (l)->axes[pass][axis].lo)
#define SWAP(l) ((l)->swap)
#define EACH_TAP ROLLED
#endif

FN Rect as_input_lies(Rect r, int swap) {
  Rect turned = {r.y0, r.x0, r.y1, r.x1};
  return swap ? turned : r;
}

// The samples that a pass makes for some pixels, counted from their corner.
FN Rect extent_of(int pass, u32 width, u32 height, int swap) {
  const Rect extent = {-MARGIN_X, -MARGIN_Y, (int)(width / target_sub_x(pass)), (int)(height / target_sub_y(pass))};
  return as_input_lies(extent, swap);
}

// The table of the windows of one axis, with an entry in each line for each window. The first line has the windows' first
// samples, and each further line the weights of one tap. Every window has the same number of taps, and is moved to lie inside the
// picture. If the pass slides, windows are not moved: those of one thread count from the same first sample, and each line has
// their weights for one input sample.
typedef struct {
  float *lines;
  int pitch, taps;
} Windows;

FN float tap_weight(const Axis *axis, Window w, int n) { return (u32)n < (u32)(w.end - w.start) ? weight_at(axis, w.t + (float)n * axis->scale) : 0.0f; }

// Fills in a table's entry for output sample i, with weights that add up to sum. If the pass slides, the weights start skipped
// lines further down.
FN void tabulate(const Axis *given, Windows table, int entry, int i, float sum, int slides, int skipped) {
  const Axis copy = *given, *axis = &copy;  // a local copy, which the compiler knows that no store can change
  const Window w = window_at(axis, i);
  const int first = slides ? (int)((axis->first + axis->step * i) >> 32) : within(w.start, axis->lo, axis->hi - table.taps), shift = first - w.start;
  float *weights = table.lines + (1 + skipped) * table.pitch + entry, total = -0.0f;
  table.lines[entry] = from_bits(first);
  if (REPEAT && (w.start < axis->lo || w.end > axis->hi)) {
    // The edge sample takes the weights of those beyond it.
    ROLLED for (int k = 0; k < table.taps; k++) weights[k * table.pitch] = 0.0f;
    ROLLED for (int n = 0; n < w.end - w.start; n++) total += tap_weight(axis, w, n);
    ROLLED for (int n = 0; n < w.end - w.start; n++) weights[(tap_index(axis, w.start + n) - first) * table.pitch] += tap_weight(axis, w, n) * reciprocal(total) * sum;
    return;
  }
  // Where the taps are constants the weights stay in registers, and otherwise they are worked out twice.
  float kept[MOST_FIXED_TAPS];
  EACH_TAP for (int k = 0; k < table.taps; k++) total += kept[FIXED_WINDOWS * k] = tap_weight(axis, w, k + shift);
  const float norm = reciprocal(total);
  EACH_TAP for (int k = 0; k < table.taps; k++) weights[k * table.pitch] = (FIXED_WINDOWS ? kept[k] : tap_weight(axis, w, k + shift)) * norm * sum;
}

// What the vertical weights add up to. In a pass without alpha, they also scale raw samples to code / 2^bits.
FN float row_unit(int pass) { return in_pass(pass, ALPHA) ? 1.0f : raw_unit(IN.c[pass].bits); }

// One warp asks for all the input under the tile, so that the passes do not each wait for memory in turn.
FN void prefetch_pass(const Layer *l, int pass, Rect tile) {
  if (l->axes[pass][1].step >> 32 > l->axes[pass][1].taps) return;  // most of the rows are never read
  const Rect inside = as_input_lies(samples_for(l, pass, tile), SWAP(l));
  const Window across = windows_of(&l->axes[pass][0], inside.x0, inside.x1), down = windows_of(&l->axes[pass][1], inside.y0, inside.y1);
  EACH(c, if (in_pass(pass, c) && c != ALPHA && (c == pass || IN.c[c].plane != IN.c[pass].plane)) {
    const Surface *plane = &l->planes[IN.c[c].plane];
    const int cell_bytes = IN.p[IN.c[c].plane].cell_bytes, last = (u32)(across.end - 1) / IN.c[c].per_cell * cell_bytes;
    ROLLED for (int y = down.start + threadIdx.x % 32; y < down.end; y += 32) {
      ROLLED for (int x = (u32)across.start / IN.c[c].per_cell * cell_bytes & ~127; x <= last; x += 128) prefetch(row_from(plane->data + x, y, plane->pitch));
    }
  })
}
