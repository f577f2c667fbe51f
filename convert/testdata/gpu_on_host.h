// Runs the GPU schedule, NVIDIA's denormal arithmetic included, as a kernel of the CPU device.
// The threads of a group are coroutines that give way at each barrier.

#define GSTGPU_GPU 1
#define NVIDIA 1
#define UNROLL
#define GROUP_LIMIT 256
#define STACK_BYTES (128 << 10)

#define __ldcs(p) (*(p))
#define __ldca(p) (*(p))

// A user's kernel is a unit of its own, which needs none of the rest.
#ifndef KERNEL_UNIT

typedef struct __attribute__((aligned(16))) { unsigned x, y, z, w; } uint4;
typedef struct __attribute__((aligned(8))) { unsigned x, y; } uint2;
typedef struct __attribute__((aligned(16))) { float x, y, z, w; } float4;
typedef struct __attribute__((aligned(8))) { float x, y; } float2;

#define __device__
#define make_float4(...) ((float4){__VA_ARGS__})

#include <stdlib.h>
#include <ucontext.h>

static unsigned __byte_perm(unsigned a, unsigned b, unsigned selector) {
  unsigned long long bytes = (unsigned long long)b << 32 | a;
  unsigned out = 0;
  for (int i = 0; i < 4; i++) out |= (unsigned)(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
  return out;
}

typedef struct { unsigned x, y, z; } Index;

typedef struct {
  ucontext_t scheduler, threads[GROUP_LIMIT];
  char done[GROUP_LIMIT];
  Index thread, block, grid;
  void (*body)(const void *);
  const void *args;
  float *shared;
} Group;

static __thread Group *group;

#define threadIdx (group->thread)
#define blockIdx (group->block)
#define gridDim (group->grid)
#define SHARED(name) float *name = group->shared

static void __syncthreads(void) { swapcontext(&group->threads[threadIdx.x], &group->scheduler); }

static void thread_main(void) {
  group->body(group->args);
  group->done[threadIdx.x] = 1;
}

static void run_group(void (*body)(const void *), const void *args, const unsigned *block, const unsigned *grid, float *shared, int threads) {
  char *stacks = malloc((size_t)threads * STACK_BYTES);
  group = calloc(1, sizeof *group);
  group->body = body, group->args = args, group->shared = shared;
  group->block = (Index){block[0], block[1], block[2]}, group->grid = (Index){grid[0], grid[1], grid[2]};
  for (int i = 0; i < threads; i++) {
    ucontext_t *t = &group->threads[i];
    getcontext(t);
    t->uc_stack.ss_sp = stacks + (size_t)i * STACK_BYTES, t->uc_stack.ss_size = STACK_BYTES, t->uc_link = &group->scheduler;
    makecontext(t, thread_main, 0);
  }
  // Neighbouring groups run their threads in opposite orders, so that a missing barrier shows.
  for (int running = threads; running;) {
    running = 0;
    for (int k = 0; k < threads; k++) {
      threadIdx.x = (block[0] + block[1]) % 2 ? threads - 1 - k : k;
      if (!group->done[threadIdx.x]) swapcontext(&group->scheduler, &group->threads[threadIdx.x]);
      running += !group->done[threadIdx.x];
    }
  }
  free(group);
  free(stacks);
}

#define KERNEL(name) \
  static void name##_body(const Args args); \
  static void name##_thread(const void *args) { name##_body(*(const Args *)args); } \
  void name(const void *args, const unsigned *block, const unsigned *grid, void *shared) { \
    run_group(name##_thread, args, block, grid, shared, THREADS); \
  } \
  static void name##_body(const Args args)

#endif
