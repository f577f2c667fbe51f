// The host's schedule for planes of bytes where each output is one sample of the input, with no other change. That is
// the method nearest, and also flips. The bytes are only moved, a run of 16 at a time.

typedef u8 Run __attribute__((vector_size(16), aligned(1)));

FN Run shuffle_run(Run from, Run index) {
#if defined(__clang__)
  Run v;
  UNROLL for (int i = 0; i < 16; i++) v[i] = from[index[i] & 15];
  return v;
#else
  return __builtin_shuffle(from, index);
#endif
}

FN int picked_sample(const Axis *axis, int i) { return tap_index(axis, window_at(axis, i).start); }

// Where the bytes of each row of a plane come from.
typedef struct {
  int bytes, runs;  // of a row of the output. The last run overlaps the one before it
  int reads;        // how many runs of the input, one after another, hold all that a run of the output needs
  int *starts;      // for each run of the output, the first byte of those
  Run *indexes;     // and where each of its bytes is, counted from there
} Picks;

FN int run_start(const Picks *picks, int run) { return least(16 * run, picks->bytes - 16); }

OUTLINED Picks plan_picks(const Axis *axis, int cell_bytes, int in_cells, int out_cells, float *scratch) {
  Picks picks = {out_cells * cell_bytes, divide_up(out_cells * cell_bytes, 16), 1};
  int *sources = (int *)take_floats(&scratch, picks.bytes);
  picks.starts = (int *)take_floats(&scratch, picks.runs), picks.indexes = (Run *)take_floats(&scratch, 4 * picks.runs);
  ROLLED for (int cell = 0; cell < out_cells; cell++) {
    const int first = picked_sample(axis, cell) * cell_bytes;
    ROLLED for (int i = 0; i < cell_bytes; i++) sources[cell * cell_bytes + i] = first + i;
  }
  ROLLED for (int run = 0; run < picks.runs; run++) {
    const int *own = sources + run_start(&picks, run);
    int lowest = own[0], highest = own[0];
    ROLLED for (int i = 0; i < 16; i++) lowest = least(lowest, own[i]), highest = most(highest, own[i]);
    picks.starts[run] = lowest, picks.reads = most(picks.reads, (highest - lowest) / 16 + 1);
  }
  ROLLED for (int run = 0; run < picks.runs; run++) {
    picks.starts[run] = least(picks.starts[run], in_cells * cell_bytes - 16 * picks.reads);  // nothing past the row is read
    ROLLED for (int i = 0; i < 16; i++) picks.indexes[run][i] = (u8)(sources[run_start(&picks, run) + i] - picks.starts[run]);
  }
  return picks;
}

// filler is the padding that is written as ones. The two rows that come next are asked for on the way.
FN void pick_row(const Picks *plan, int reads, u32 filler, const u8 *in, u8 *out, const u8 *next_in, const u8 *next_out) {
  typedef u32 RunWords __attribute__((vector_size(16)));
  const Picks picks = *plan;  // a copy, so that no store can be thought to change it
  for (int run = 0; run < picks.runs; run++) {
    const Run *from = (const Run *)(in + picks.starts[run]), index = picks.indexes[run];
    Run v = shuffle_run(from[0], index);
    for (int k = 1; k < reads; k++) {
      const Run is_here = (Run)(index >= (u8)(16 * k));
      v = (v & ~is_here) | (shuffle_run(from[k], index) & is_here);
    }
    prefetch_bytes(next_in + picks.starts[run], 16), prefetch_bytes(next_out + 16 * run, 16);
    *(Run *)(out + run_start(&picks, run)) = (Run)((RunWords)v | filler);
  }
}

void gstgpu_direct(const Args *a, const u32 block[3], const u32 grid[3], float *scratch) {
  const Layer *l = &a->layer;
  const int top = block[1] * a->tile_h, bottom = least(top + a->tile_h, a->height);
  ROLLED for (int p = 0; p < IN.planes; p++) {
    const PlaneLayout *layout = &IN.p[p];
    const Axis *axes = l->axes[SPLIT && layout->cell_pixels > 1];
    const Picks picks = plan_picks(&axes[0], layout->cell_bytes, last_cell(layout, l->width) + 1, last_cell(layout, a->width) + 1, scratch);
    for (int y = top / layout->sub_y, last = -1; y < divide_up(bottom, layout->sub_y); y++) {
      const int source = picked_sample(&axes[1], y);
      const u8 *in = row_of(&l->planes[p], source), *next_in = row_of(&l->planes[p], picked_sample(&axes[1], y + 2));
      u8 *out = row_of(&a->out[p], y), *next_out = row_of(&a->out[p], y + 1);
      if (source == last) __builtin_memcpy(out, row_of(&a->out[p], y - 1), picks.bytes);
      else if (picks.reads == 1) pick_row(&picks, 1, layout->filler, in, out, next_in, next_out);
      else if (picks.reads == 2) pick_row(&picks, 2, layout->filler, in, out, next_in, next_out);
      else pick_row(&picks, picks.reads, layout->filler, in, out, next_in, next_out);
      last = source;
    }
  }
}
