// Moving runs of cells between memory and registers: on a GPU, in the widest accesses that fit.

// How a run is read: byte by byte, or in wide loads. WIDE_ONCE hints that the data should not push the output out of the cache.
// Scaling does not use it: neighbouring threads share the edges of their windows, and the rungs of a ladder share the whole frame.
enum { BYTEWISE, WIDE, WIDE_ONCE };

#if NVIDIA
#define READ(type) (how == WIDE_ONCE ? __ldcs((const type *)from) : __ldca((const type *)from))
#else
#define READ(type) *(const type *)from
#endif

#if !GPU
// The host comes here only for blocks at the edge, byte by byte.
typedef struct { u32 x, y; } uint2;
typedef struct { u32 x, y, z, w; } uint4;
#endif

// Runs start at multiples of their length, so in an aligned plane this access is aligned too.
FN int access_bytes(int run_bytes) { return least(run_bytes & -run_bytes, 16); }

FN void read_unit(u32 *words, const u8 *run, int at, int bytes, int how) {
  u32 *w = words + at / 4;
  const u8 *from = run + at;
  if (bytes == 16) {
    uint4 v = READ(uint4);
    w[0] = v.x, w[1] = v.y, w[2] = v.z, w[3] = v.w;
  } else if (bytes == 8) {
    uint2 v = READ(uint2);
    w[0] = v.x, w[1] = v.y;
  } else {
    u32 v = bytes == 4 ? READ(u32) : bytes == 2 ? READ(u16) : READ(u8);
    *w = at % 4 ? *w | v << at % 4 * 8 : v;
  }
}

FN void write_unit(const u32 *words, u8 *run, int at, int bytes) {
  const u32 *w = words + at / 4;
  if (bytes == 16) {
    uint4 v = {w[0], w[1], w[2], w[3]};
    *(uint4 *)(run + at) = v;
  } else if (bytes == 8) {
    uint2 v = {w[0], w[1]};
    *(uint2 *)(run + at) = v;
  } else if (bytes == 4) {
    *(u32 *)(run + at) = *w;
  } else if (bytes == 2) {
    *(u16 *)(run + at) = (u16)(*w >> at % 4 * 8);
  } else {
    run[at] = (u8)(*w >> at % 4 * 8);
  }
}

// Reads cells first to first+cells-1 of a row of width pixels. Unless how is BYTEWISE, the caller promises that the row is
// aligned and holds them all. Read byte by byte, the row's last cell stands in for those after it.
FN void read_cells(u32 *words, const u8 *row, const PlaneLayout *p, int first, int cells, int width, int how) {
  const int cell_bytes = p->cell_bytes, last = last_cell(p, width);
  if (how != BYTEWISE) {
    int unit = access_bytes(cells * cell_bytes);
    UNROLL for (int i = 0; i < cells * cell_bytes / unit; i++) read_unit(words, row + (u32)(first * cell_bytes), i * unit, unit, how);
    return;
  }
  UNROLL for (int at = 0; at < cells * cell_bytes; at++) {
    // The bytes missing from a short last cell belong to no pixel, so any value will do: earlier bytes are read in their place.
    int cell = at / cell_bytes, back = cut_off(p, width, first + cell, at % cell_bytes) ? p->short_bytes : 0;
    read_unit(words, row + (u32)(least(first + cell, last) * cell_bytes) - cell * cell_bytes - back, at, 1, how);
  }
}

// The reverse of read_cells. What is past the end of the row is dropped.
FN void write_cells(const u32 *words, u8 *row, const PlaneLayout *p, int first, int cells, int width, int wide) {
  const int cell_bytes = p->cell_bytes, last = last_cell(p, width);
  u8 *run = row + (u32)(first * cell_bytes);
  int unit = wide ? access_bytes(cells * cell_bytes) : 1;
  UNROLL for (int i = 0; i < cells * cell_bytes / unit; i++) {
    const int cell = first + i / cell_bytes;
    if (wide || (cell <= last && !cut_off(p, width, cell, i % cell_bytes))) write_unit(words, run, i * unit, unit);
  }
}

#if GPU
// Reads floats from..to-1 of a line in shared memory, where each run of that length is aligned.
FN void read_line(float *out, const float *line, int from, int to) {
  UNROLL for (int i = from; i < to; i++) {
    if (i < 0 || to % 2) {
      out[i] = line[i];
    } else if (to % 4 == 0 && i % 4 == 0) {
      float4 v = *(const float4 *)(line + i);
      out[i] = v.x, out[i + 1] = v.y, out[i + 2] = v.z, out[i + 3] = v.w;
    } else if (to % 4 != 0 && i % 2 == 0) {
      float2 v = *(const float2 *)(line + i);
      out[i] = v.x, out[i + 1] = v.y;
    }
  }
}
#endif
