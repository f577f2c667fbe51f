// The kernel of a batch whose pictures are of several kinds. Each part is a whole program for one kind, and all of them
// take the same arguments. join.go puts them together.

typedef struct {
  u8 before[LAYERS_AT];
  const u8 *layers;
  u8 after[ARGS_BYTES - LAYERS_AT - sizeof(u8 *)];
} Args;

FN int part_of(const Args *a, u32 layer) { return (int)*(const i64 *)(a->layers + (layer + 1) * LAYER_BYTES - PART_BYTES); }

#if defined(__HIPCC_RTC__) || defined(__CUDACC_RTC__)

#define RUN_PART(i, name) if (part == i) name::gstgpu_tiles(reinterpret_cast<const name::Args &>(args));

KERNEL(gstgpu_tiles) {
  await_earlier_kernels();
  const int part = part_of(&args, blockIdx.z);
  EACH_PART(RUN_PART)
}

#else

#define DECLARE_PART(i, name) void name(const void *args, const u32 *cell, const u32 *grid, void *scratch);
#define RUN_PART(i, name) if (part == i) name(args, cell, grid, scratch);

EACH_PART(DECLARE_PART)

void gstgpu_tiles(const Args *args, const u32 cell[3], const u32 grid[3], void *scratch) {
  const int part = part_of(args, cell[2]);
  EACH_PART(RUN_PART)
}

#endif
