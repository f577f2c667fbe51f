// Keeps the rows of a model's outputs that pass a threshold. It is written in the C that all three compilers take.
// sieve.go has the same structs, and defines LANES and the numbers of the types.

typedef unsigned int u32;
typedef long long i64;

// The distances are in elements.
typedef struct {
  const void *data;
  i64 picture, row, column;
  int type, unused;
} Table;

typedef struct {
  int picture, row, class_index;
  float score, x0, y0, x1, y1;
} Candidate;

typedef struct {
  Table boxes, scores;
  u32 *count;
  Candidate *kept;
  int rows, first_score, first_class, classes;
  int objectness, class_column;  // columns, or negative
  int corners;
  float threshold, unit_x, unit_y;
} Args;

// What one lane has seen of a classifier's scores.
typedef struct {
  float most, least, sum, weight;  // weight is the sum of exp(score - most)
  int best;
} Tally;

// A GPU's group has a thread for each lane. The host goes through them in a loop.
#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define FN static __device__ __forceinline__
#define KERNEL(name) extern "C" __global__ void __launch_bounds__(LANES) name(const Args args)
#define ARGS (&args)
#define GROUP blockIdx.x
#define PICTURE blockIdx.y
#define EACH_LANE(lane) for (int lane = threadIdx.x, once = 1; once; once = 0)
#define SHARED __shared__
#define BARRIER() __syncthreads()
FN u32 take_place(u32 *count) { return atomicAdd(count, 1u); }
FN float from_bits(u32 u) { return __uint_as_float(u); }
#else
#define FN static inline
#define KERNEL(name) void name(const Args *args, const u32 cell[3], const u32 grid[3], void *scratch)
#define ARGS args
#define GROUP cell[0]
#define PICTURE cell[1]
#define EACH_LANE(lane) for (int lane = 0; lane < LANES; lane++)
#define SHARED
#define BARRIER()
#define expf __builtin_expf
FN u32 take_place(u32 *count) { return __atomic_fetch_add(count, 1, __ATOMIC_RELAXED); }
FN float from_bits(u32 u) { return (union { u32 u; float f; }){.u = u}.f; }
#endif

#define LARGEST 3.402823466e38f

FN int is_number(float x) { return x >= -LARGEST && x <= LARGEST; }

FN float from_half(u32 half) {
  const u32 size = half & 0x7fff, sign = (half & 0x8000) << 16;
  if (size < 0x400) return (sign ? -0x1p-24f : 0x1p-24f) * (float)size;
  return from_bits(sign | ((size << 13) + (size >= 0x7c00 ? 224u << 23 : 112u << 23)));
}

FN float read(const Table *t, int picture, int row, int column) {
  const i64 i = picture * t->picture + row * t->row + column * t->column;
  if (t->type == FLOAT32) return ((const float *)t->data)[i];
  if (t->type == UINT8) return ((const unsigned char *)t->data)[i] / 255.0f;
  const u32 bits = ((const unsigned short *)t->data)[i];
  return t->type == FLOAT16 ? from_half(bits) : from_bits(bits << 16);
}

// Every comparison with a NaN is false, so a NaN passes none of the tests below.
FN void sift_row(const Args *a, int picture, int row) {
  const float objectness = a->objectness < 0 ? 1.0f : read(&a->scores, picture, row, a->objectness);
  if (a->objectness >= 0 && !(objectness > a->threshold)) return;
  Candidate c = {picture, row, 0, -LARGEST};
  for (int k = a->first_class; k < a->classes; k++) {
    const float score = read(&a->scores, picture, row, a->first_score + k);
    if (score > c.score) c.score = score, c.class_index = k;
  }
  c.score *= objectness;
  if (!(c.score > a->threshold && is_number(c.score))) return;
  if (a->class_column >= 0) {
    const float index = read(&a->scores, picture, row, a->class_column);
    if (!(index >= 0.0f && index < 0x1p24f)) return;
    c.class_index = (int)(index + 0.5f);
  }
  float v[4];
  for (int k = 0; k < 4; k++) v[k] = read(&a->boxes, picture, row, k) * (k % 2 ? a->unit_y : a->unit_x);
  if (a->corners) {
    c.x0 = v[0], c.y0 = v[1], c.x1 = v[2], c.y1 = v[3];
  } else {
    c.x0 = v[0] - v[2] / 2, c.y0 = v[1] - v[3] / 2, c.x1 = v[0] + v[2] / 2, c.y1 = v[1] + v[3] / 2;
  }
  if (c.x1 > c.x0 && c.y1 > c.y0 && is_number((c.x1 - c.x0) * (c.y1 - c.y0))) a->kept[take_place(a->count)] = c;
}

KERNEL(sift_boxes) {
  EACH_LANE(lane) {
    const int row = GROUP * LANES + lane;
    if (row < ARGS->rows) sift_row(ARGS, PICTURE, row);
  }
}

FN void merge(Tally *t, Tally other) {
  const float most = other.most > t->most ? other.most : t->most;
  t->weight = t->weight * expf(t->most - most) + other.weight * expf(other.most - most);
  if (other.most > t->most || (other.most == t->most && other.best < t->best)) t->best = other.best;
  t->most = most, t->least = other.least < t->least ? other.least : t->least, t->sum += other.sum;
}

// Scores that are not probabilities already go through a softmax, or if there is only one, the logistic function.
FN float probability(const Args *a, Tally t) {
  const int in_range = t.least >= 0.0f && t.most <= 1.0f;
  if (a->classes == 1) return in_range ? t.sum : 1.0f / (1.0f + expf(-t.sum));
  if (a->scores.type == UINT8 || (in_range && t.sum > 0.98f && t.sum < 1.02f)) return t.most;
  return 1.0f / t.weight;
}

// One group finds the likeliest class of a picture.
KERNEL(sift_classes) {
  SHARED Tally tallies[LANES];
  EACH_LANE(lane) {
    Tally t = {-LARGEST, LARGEST, 0.0f, 0.0f, 0};
    for (int k = lane; k < ARGS->classes; k += LANES) {
      const float score = read(&ARGS->scores, PICTURE, 0, k);
      const Tally one = {score, score, score, 1.0f, k};
      merge(&t, one);
    }
    tallies[lane] = t;
  }
  BARRIER();
  EACH_LANE(lane) {
    if (lane > 0) continue;
    Tally t = tallies[0];
    for (int i = 1; i < LANES; i++) merge(&t, tallies[i]);
    const Candidate c = {(int)PICTURE, 0, t.best, probability(ARGS, t)};
    if (c.score > ARGS->threshold && is_number(c.score)) ARGS->kept[take_place(ARGS->count)] = c;
  }
}
