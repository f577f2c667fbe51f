// Definitions for gpu_quads.h, and its first step: the tables of the windows of a tile's columns and rows.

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

FN int quad_rows(int pass) { return pass_components(pass, 4) > 2 ? 1 : 4 / pass_components(pass, 4); }

// The index within a quad of component c of one of its rows.
FN int in_quad(int pass, int row, int c) { return row * pass_components(pass, 4) + pass_components(pass, c); }

// A gap after every eighth quad spreads the threads of a warp over the banks of shared memory. So a column takes 18 bytes
// on average, and its quad starts at the multiple of 16 at or before that.
#define COLUMN_BYTES 18
FN float4 *quad_at(const float *shared, int bytes) { return (float4 *)((u8 *)shared + (bytes & ~15)); }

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

FN Windows windows_in(const Layer *l, int pass, int axis, const float *shared) {
  const Lines lines = l->lines[2 + 2 * pass + axis];
  const Windows table = {(float *)shared + lines.origin, lines.pitch, TAPS(l, pass, axis)};
  return table;
}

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

FN int quads_of(int pass, Rect extent) { return divide_up(extent.y1 - extent.y0, quad_rows(pass)); }

// A block can straddle the picture's edge, so the entries beyond it are those of the nearest sample inside. The table of
// the rows starts with the margin, so that a block's first row starts a quad.
FN void tabulate_pass(const Args *a, const Layer *l, int pass, Rect tile, float *shared) {
  const Rect inside = as_input_lies(samples_for(l, pass, tile), SWAP(l)), e = extent_of(pass, a->tile_w, a->tile_h, SWAP(l));
  const Rect corner = extent_of(pass, tile.x0, tile.y0, SWAP(l));
  ROLLED for (int u = e.x0 + (int)threadIdx.x; u < e.x1; u += THREADS) {
    const int i = SLIDE(pass) ? corner.x1 + u : within(corner.x1 + u, inside.x0, inside.x1 - 1);
    tabulate(&l->axes[pass][0], windows_in(l, pass, 0, shared), u, i, 1.0f, SLIDE(pass), (u32)u % (BLOCK_W / target_sub_x(pass)) * SLIDE(pass));
  }
  ROLLED for (int entry = THREADS - 1 - threadIdx.x; entry < quads_of(pass, e) * quad_rows(pass); entry += THREADS) {
    const int i = SLIDE(pass) ? corner.y1 + entry : within(corner.y1 + e.y0 + entry, inside.y0, inside.y1 - 1);
    tabulate(&l->axes[pass][1], windows_in(l, pass, 1, shared), entry, i, row_unit(pass), SLIDE(pass), (u32)entry % SLIDING_ROWS * SLIDE(pass));
  }
}
