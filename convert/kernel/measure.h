// The schedules for a user's kernel that measures a picture. totals.go defines NUMBERS, their KINDS, and BINS.
//
// Each tile works out its own totals, and adds them to the totals that all the tiles share. The last tile to finish moves the
// shared totals to the output and leaves zeros behind. So a measurement is one launch, with nothing to clear and nothing to copy.

// A sum is kept as a double. A minimum or maximum is kept as a rank (see rank_of), an integer that only ever rises, so that it
// too can start from zero.
typedef union {
  double sum;
  u32 rank;
} Number;

typedef struct {
  Number numbers[NUMBERS + !NUMBERS];
  u32 bins[BINS + !BINS];
  u32 tiles_done;
} Shared;

#if GSTGPU_NAMESPACES
FN u32 add_shared(u32 *to, u32 n) { return atomicAdd(to, n); }
FN void add_sum(double *to, double v) { atomicAdd(to, v); }
FN void raise_rank(u32 *to, u32 rank) { atomicMax(to, rank); }
FN void publish(void) { __threadfence(); }
#else
FN u32 add_shared(u32 *to, u32 n) { return __atomic_fetch_add(to, n, __ATOMIC_RELAXED); }
FN void add_sum(double *to, double v) {
  double seen = 0.0, sum = v;
  while (!__atomic_compare_exchange(to, &seen, &sum, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) sum = seen + v;
}
FN void raise_rank(u32 *to, u32 rank) {
  for (u32 seen = 0; seen < rank && !__atomic_compare_exchange_n(to, &seen, rank, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);) {}
}
FN void publish(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
#endif

FN float start_of(int kind) { return kind == SUM ? 0.0f : from_bits(kind == MINIMUM ? 0x7f800000u : 0xff800000u); }

FN double combined(int kind, double a, double b) { return kind == SUM ? a + b : (kind == MINIMUM ? b < a : b > a) ? b : a; }

// Ranks are ordered as the floats are for a maximum, and the other way for a minimum.
FN u32 rank_of(int kind, float v) {
  const u32 bits = to_bits(kind == MINIMUM ? -v : v);
  return bits >> 31 ? ~bits : bits | 1u << 31;
}

FN float ranked(int kind, u32 rank) {
  const float v = from_bits(rank >> 31 ? rank & ~(1u << 31) : ~rank);
  return kind == MINIMUM ? -v : v;
}

FN Shared *shared_totals(const Args *a) { return (Shared *)a->layer.constants.params_0.gstgpu_totals; }

FN void share_number(Shared *all, int i, double v) {
  if (KINDS[i] == SUM) add_sum(&all->numbers[i].sum, v);
  else raise_rank(&all->numbers[i].rank, rank_of(KINDS[i], (float)v));
}

// Adds a tile's bins to the shared ones. Several threads may split the work: this one takes bins first, first + step, and so on.
FN void share_bins(Shared *all, const u32 *bins, int first, int step) {
  for (int i = first; i < BINS; i += step) {
    if (bins[i]) add_shared(&all->bins[i], bins[i]);
  }
}

FN int finishes_last(const Args *a) {
  publish();
  const int last = add_shared(&shared_totals(a)->tiles_done, 1) + 1 == (u32)(divide_up(a->width, a->tile_w) * divide_up(a->height, a->tile_h));
  publish();
  return last;
}

FN void deliver(const Args *a, int first, int step) {
  volatile Shared *all = shared_totals(a);
  double *numbers = (double *)a->out[0].data;
  for (int i = first; i < NUMBERS; i += step) {
    numbers[i] = KINDS[i] == SUM ? all->numbers[i].sum : (double)ranked(KINDS[i], all->numbers[i].rank);
    all->numbers[i].sum = 0.0;
  }
  for (int i = first; i < BINS; i += step) ((u32 *)(numbers + NUMBERS))[i] = all->bins[i], all->bins[i] = 0;
  if (first == 0) all->tiles_done = 0;
}

#if GPU

#define THREAD_ROWS (THREAD_PIXELS / BLOCK_W)
// In shared memory each number has a row, with an entry for each thread. A gap after each row keeps the threads that add up
// different rows in different banks.
#define NUMBER_PITCH (THREADS + 1)

FN void measure_column(const Args *a, int x0, int top, float *numbers, u32 *bins) {
  const int bottom = least(top + THREAD_ROWS, a->height);
  int y0 = top;
  ROLLED for (; x0 + BLOCK_W <= a->width && y0 + BLOCK_H <= bottom; y0 += BLOCK_H) {
    const int row = (y0 & 0xffff) / BLOCK_H * BLOCK_H;  // y0, written so that the compiler knows its low bits
    UNROLL for (int i = 0; i < BLOCK_W * BLOCK_H; i++) gstgpu_kernel_0(&a->layer.constants.params_0, x0 + i % BLOCK_W, row + i / BLOCK_W, numbers, bins, 1);
  }
  ROLLED for (; y0 < bottom; y0++) {
    ROLLED for (int x = x0; x < least(x0 + BLOCK_W, a->width); x++) gstgpu_kernel_0(&a->layer.constants.params_0, x, y0, numbers, bins, 1);
  }
}

// Combines one number over a warp's 32 threads. Each lane does this for a different number, which may be of a different kind, so
// all of them work out the sum, the minimum and the maximum, and then choose.
FN double warp_number(int kind, const float *numbers) {
  double sum = 0.0;
  float lowest = start_of(MINIMUM), highest = -lowest, part = 0.0f;
  UNROLL for (int i = 0; i < 32; i++) {
    part += numbers[i], lowest = smaller(numbers[i], lowest), highest = larger(numbers[i], highest);
    if ((i + 1) % (EXACT_PIXELS / THREAD_PIXELS) == 0) sum += part, part = 0.0f;
  }
  return kind == SUM ? sum : kind == MINIMUM ? lowest : highest;
}

KERNEL_FITTING(gstgpu_tiles, 8) {
  SHARED(shared);
  double *warps_numbers = (double *)shared;
  u32 *bins = (u32 *)(warps_numbers + THREADS), *last = bins + BINS;
  float *threads_numbers = (float *)last + 1, numbers[NUMBERS + 1];
  const int thread = threadIdx.x;
  for (int i = thread; i < BINS; i += THREADS) bins[i] = 0;
  UNROLL for (int i = 0; i < NUMBERS; i++) numbers[i] = start_of(KINDS[i]);
  __syncthreads();
  await_earlier_kernels();
  measure_column(&args, ((blockIdx.x * BLOCKS_ACROSS + threadIdx.x % BLOCKS_ACROSS) & 0xffff) * BLOCK_W,
                 (blockIdx.y * (THREADS / BLOCKS_ACROSS) + threadIdx.x / BLOCKS_ACROSS) * THREAD_ROWS, numbers, bins);
  UNROLL for (int i = 0; i < NUMBERS; i++) threads_numbers[i * NUMBER_PITCH + thread] = numbers[i];
  __syncthreads();
  // Each warp adds up its own threads' numbers, a lane for each number, and then the first adds up the warps'.
  const int lane = thread % 32, kind = KINDS[least(lane, NUMBERS)];
  double v = lane < NUMBERS ? warp_number(kind, threads_numbers + lane * NUMBER_PITCH + thread - lane) : 0.0;
  warps_numbers[thread] = v;
  __syncthreads();
  if (thread < NUMBERS) {
    UNROLL for (int i = 32; i < THREADS; i += 32) v = combined(kind, v, warps_numbers[thread + i]);
    share_number(shared_totals(&args), thread, v);
  }
  share_bins(shared_totals(&args), bins, thread, THREADS);
  publish();
  __syncthreads();
  if (thread == 0) *last = finishes_last(&args);
  __syncthreads();
  if (*last) deliver(&args, thread, THREADS);
}

#else

void gstgpu_tiles(const Args *a, const u32 cell[3], const u32 grid[3], float *scratch) {
  const int x0 = cell[0] * a->tile_w, y0 = cell[1] * a->tile_h, x1 = least(x0 + a->tile_w, a->width);
  u32 bins[BINS + 1] = {0};
  double totals[NUMBERS + 1];
  for (int i = 0; i < NUMBERS; i++) totals[i] = start_of(KINDS[i]);
  // A call gives each lane up to IN.sub_x pixels. The lanes' floats are added to the totals before any has had more than
  // EXACT_PIXELS.
  const int run = GSTGPU_LANES * IN.sub_x, runs = divide_up(x1 - x0, run), calls = runs * (least(y0 + a->tile_h, a->height) - y0);
  for (int call = 0; call < calls;) {
    float lanes[NUMBERS + 1][GSTGPU_LANES] __attribute__((aligned(64)));
    for (int i = 0; i < NUMBERS; i++) for (int k = 0; k < GSTGPU_LANES; k++) lanes[i][k] = start_of(KINDS[i]);
    for (const int end = least(call + EXACT_PIXELS / IN.sub_x, calls); call < end; call++) {
      const int x = x0 + call % runs * run;
      gstgpu_kernel_0(&a->layer.constants.params_0, x, y0 + call / runs, lanes[0], bins, least(run, x1 - x));
    }
    for (int k = 0; k < GSTGPU_LANES; k++) UNROLL for (int i = 0; i < NUMBERS; i++) totals[i] = combined(KINDS[i], totals[i], lanes[i][k]);
  }
  for (int i = 0; i < NUMBERS; i++) share_number(shared_totals(a), i, totals[i]);
  share_bins(shared_totals(a), bins, 0, 1);
  if (finishes_last(a)) deliver(a, 0, 1);
}

#endif
