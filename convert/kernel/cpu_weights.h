// The filter's weights on the host, worked out once for each tile.

// Loops over taps keep about this many sums at once, which share the cost of the loop.
#define GROUP_SUMS 4

// How many rows of the output ahead the input is asked for.
#define ROWS_AHEAD 2

// The windows of a run of output samples. Each has 2^split lanes, which take its taps in turn and are added up later.
// That keeps the lanes of one vector close together in the input, however much it shrinks.
typedef struct {
  int lanes, split;
  int taps;        // of each lane
  int *starts;     // each lane's first input sample
  int *lengths;    // how many samples its output's window has
  float *weights;  // for each vector, for each tap, for each lane
} Weights;

FN float *weights_of(const Weights *t, int lane) { return t->weights + (i64)(lane & -LANES) * t->taps + (lane & (LANES - 1)); }

// Where the edge sample repeats, it takes the weights of all those beyond it.
FN void fold_edge(const Axis *axis, const Weights *t, int lane, Window w) {
  const int parts = 1 << t->split, start = tap_index(axis, w.start);
  float *weights = weights_of(t, lane);
  ROLLED for (int k = 0; k < t->taps; k++) weights[k * LANES] = 0.0f;
  ROLLED for (int k = w.start; k < w.end; k++) {
    const int tap = tap_index(axis, k) - start;
    if (((tap ^ lane) & (parts - 1)) == 0) weights[(tap >> t->split) * LANES] += weight_at(axis, w.t + (float)(k - w.start) * axis->scale);
  }
}

// Gives the windows of count outputs from first on, with weights that add up to gain.
OUTLINED Weights tabulate(const Axis *of, int first, int count, int split, float gain, float **scratch) {
  const Axis axis = *of;
  const int parts = 1 << split;
  Weights t = {divide_up(count << split, GROUP_SUMS * LANES) * GROUP_SUMS * LANES, split, divide_up(least(axis.taps, axis.hi - axis.lo), parts)};
  t.starts = (int *)take_floats(scratch, t.lanes), t.lengths = (int *)take_floats(scratch, t.lanes);
  t.weights = take_floats(scratch, (i64)t.lanes * t.taps);
  for (int v = 0; v < t.lanes; v += LANES) {
    int starts[LANES], ends[LANES];
    float leads[LANES], *weights = weights_of(&t, v);
    INDEPENDENT ROLLED for (int i = 0; i < LANES; i++) {
      const Window w = window_at(&axis, first + least((v + i) >> split, count - 1));
      starts[i] = w.start, ends[i] = w.end, leads[i] = w.t;
      t.starts[v + i] = tap_index(&axis, w.start) + (i & (parts - 1));
      t.lengths[v + i] = tap_index(&axis, w.end - 1) + 1 - tap_index(&axis, w.start);
    }
    ROLLED for (int k = 0; k < t.taps; k++) {
      INDEPENDENT ROLLED for (int i = 0; i < LANES; i++) {
        const int tap = (k << split) + (i & (parts - 1));
        const float weight = weight_at(&axis, leads[i] + (float)tap * axis.scale);
        weights[k * LANES + i] = tap < ends[i] - starts[i] ? weight : 0.0f;
      }
    }
    ROLLED for (int i = 0; REPEAT && i < LANES; i++) {
      if (starts[i] < axis.lo || ends[i] > axis.hi) fold_edge(&axis, &t, v + i, (Window){starts[i], ends[i], leads[i]});
    }
    Floats total = {0}, *taps = (Floats *)weights;
    for (int k = 0; k < t.taps; k++) total += taps[k];
    ROLLED for (int apart = 1; apart < parts; apart *= 2) total += (Floats)shuffle((Ints)total, (Ints)total, lane_numbers() ^ apart);
    total = gain / total;
    for (int k = 0; k < t.taps; k++) taps[k] *= total;
  }
  return t;
}
