// The host's schedule for a direct kernel, which keeps the size: a vector holds LANES neighbouring blocks, one to a lane.
// Words are dealt out to the lanes by hand, which leaves the compiler a loop that it cannot fail to
// vectorise.

#define RUN_WORDS 8  // the most that a block has in one row of a plane
#define SIDE_WORDS (4 * REACH_X)  // and the most that it needs on each side

FN int side_words(const PlaneLayout *p) { return divide_up(REACH_X * p->cell_bytes, 4); }
FN int run_bytes(const PlaneLayout *p, int pixels) { return pixels / p->cell_pixels * p->cell_bytes; }
FN int run_words(const PlaneLayout *p, int pixels) { return run_bytes(p, pixels) / 4; }

// One row of a plane: word k of each lane's run, where k may lie before or after the run.
typedef struct {
  int words[RUN_WORDS + 2 * SIDE_WORDS][LANES];
} LaneRow;

// A run may be half a word. Its words then overlap those of the next lane.
FN void spread_row(LaneRow *to, const u8 *run, int side) {
  UNROLL for (int k = -side; k <= side; k++) *(Ints *)to->words[k + SIDE_WORDS] = widen_halves(run + 4 * k) | widen_halves(run + 4 * k + 2) << 16;
}

FN void deal_row(LaneRow *to, const u8 *run, int n, int side) {
  UNROLL for (int block = -divide_up(side, n); block <= divide_up(side, n); block++) {
    Ints v[RUN_WORDS];
    UNROLL for (int k = 0; k < n; k++) v[k] = ((const LooseInts *)(run + block * n * 4))[k];
    deal(v, n, 0);
    UNROLL for (int k = 0; k < n; k++) {
      if (block * n + k >= -side && block * n + k < n + side) *(Ints *)to->words[block * n + k + SIDE_WORDS] = v[k];
    }
  }
}

// A lane's cell that starts offset bytes from its run.
FN void lane_cell(u32 *words, const LaneRow *row, int lane, int offset, int cell_bytes) {
  const int first = (offset >> 2) + SIDE_WORDS, skip = offset & 3;
  UNROLL for (int i = 0; i < divide_up(cell_bytes, 4); i++) {
    words[i] = (u32)row->words[first + i][lane] >> skip * 8;
    if (skip && skip + cell_bytes > 4 * (i + 1)) words[i] |= (u32)row->words[first + i + 1][lane] << (32 - skip * 8);
  }
}

// The processor does not follow so many rows at once, so the next blocks' are asked for. Past the end that does nothing.
FN void prefetch_run(const u8 *run, int length) {
  UNROLL for (int k = 0; k < divide_up(length * LANES, 64); k++) __builtin_prefetch(run + 64 * k);
}

// As pack_plane, for clamp_into_words: it gives one lane its rounded bytes.
FN void round_plane(const Block *b, int p, int (*bytes)[4 * RUN_WORDS][LANES], int lane) {
  OVER(i, y, 0, 0, run_bytes(&OUT.p[p], BLOCK_W), BLOCK_H / OUT.p[p].sub_y) bytes[y][i][lane] = OUT.p[p].filler >> i % 4 * 8 & 0xff;
  EACH(c, if (OUT.c[c].bits && OUT.c[c].plane == p) OVER(x, y, 0, 0, BLOCK_W / OUT.c[c].sub_x, BLOCK_H / OUT.c[c].sub_y) {
    bytes[y][sample_bit(&OUT, c, x) / 8][lane] = rounded_byte(AT(b, c, x, y));
  })
}

FN void lane_blocks(const Args *a, int first, int y0) {
  LaneRow in[4][BLOCK_H + 2 * REACH_Y], out[4][BLOCK_H];
  int bytes_out[4][BLOCK_H][4 * RUN_WORDS][LANES];  // in place of out, for clamps_as_it_packs
  EACH(p, if (p < IN.planes) UNROLL for (int j = 0; j < BLOCK_H / IN.p[p].sub_y + 2 * REACH_Y; j++) {
    const Surface *plane = &a->layer.planes[p];
    const int length = run_bytes(&IN.p[p], BLOCK_W), y = y0 / IN.p[p].sub_y + j - REACH_Y;
    const u8 *run = row_of(plane, within(y, 0, plane->rows - 1)) + first * length;
    if (length < 4) spread_row(&in[p][j], run, side_words(&IN.p[p]));
    else deal_row(&in[p][j], run, length / 4, side_words(&IN.p[p]));
    if (j >= 2 * REACH_Y) prefetch_run(run + (i64)(BLOCK_H / IN.p[p].sub_y) * plane->pitch, length);
  })
#if defined(__clang__)
  __asm__("" : "+m"(in));  // Otherwise it hands lane 0 to the loop in a register, and then cannot vectorise that.
#endif
  INDEPENDENT ROLLED for (int lane = 0; lane < LANES; lane++) {
    const int x0 = (first + lane) * BLOCK_W;
    Patch patch;
    EACH(p, if (p < IN.planes) UNROLL for (int j = 0; j < BLOCK_H / IN.p[p].sub_y + 2 * REACH_Y; j++) {
      const int length = run_bytes(&IN.p[p], BLOCK_W), bytes = IN.p[p].cell_bytes;
      lane_cell(patch.rows[p][j].under, &in[p][j], lane, 0, length);
      UNROLL for (int i = 0; i < REACH_X; i++) {
        lane_cell(patch.rows[p][j].before[i], &in[p][j], lane, -(i + 1) * bytes, bytes);
        lane_cell(patch.rows[p][j].after[i], &in[p][j], lane, length + i * bytes, bytes);
      }
    })
    Block b;
    convert_patch(a, &patch, &b, x0, y0, 1);
    EACH(p, if (p < OUT.planes && clamps_as_it_packs()) round_plane(&b, p, bytes_out[p], lane))
    EACH(p, if (p < OUT.planes && !clamps_as_it_packs()) {
      u32 words[BLOCK_H][BLOCK_WORDS];
      pack_plane(a, &b, p, x0, y0, words);
      OVER(k, j, 0, 0, run_words(&OUT.p[p], BLOCK_W), BLOCK_H / OUT.p[p].sub_y) out[p][j].words[k][lane] = (int)words[j][k];
    })
  }
  EACH(p, if (p < OUT.planes) UNROLL for (int j = 0; j < BLOCK_H / OUT.p[p].sub_y; j++) {
    const int n = run_words(&OUT.p[p], BLOCK_W);
    LooseInts *to = (LooseInts *)(row_of(&a->out[p], y0 / OUT.p[p].sub_y + j) + first * n * 4);
    Ints v[RUN_WORDS];
    UNROLL for (int k = 0; k < n; k++) v[k] = clamps_as_it_packs() ? clamp_into_words((const Ints *)bytes_out[p][j][4 * k]) : *(const Ints *)out[p][j].words[k];
    deal(v, n, 1);
    prefetch_bytes((const u8 *)to + (i64)(BLOCK_H / OUT.p[p].sub_y) * a->out[p].pitch, 4 * n * LANES);
    UNROLL for (int k = 0; k < n; k++) to[k] = v[k];
  })
}

OUTLINED void inner_blocks(const Args *args, int from, int to, int y0) {
  const Args a = *args;  // so that no store can be thought to change it
  // The first and last vectors overlap their neighbours, so that those between keep to cache lines.
  for (int next = from; next < to; next = (next + LANES) & -LANES) lane_blocks(&a, least(next, to - LANES), y0);
}

OUTLINED void edge_blocks(const Args *a, int from, int to, int y0) {
  for (int i = from; i < to; i++) direct_block(a, i * BLOCK_W, y0);
}

// Whether the blocks at the sides differ from the others only in that the edge cells repeat.
FN int sides_only_repeat(void) {
  int plain = SEPARATE || OUT.sub_x == 1;
  EACH(c, plain &= IN.c[c].per_cell == 1)
  return plain;
}

#define PAD_BYTES (4 * (RUN_WORDS + SIDE_WORDS))

// A copy of one vector's input, with the cells beside it.
typedef struct {
  u8 rows[4][BLOCK_H + 2 * REACH_Y][4 * RUN_WORDS * LANES + 2 * PAD_BYTES];
} Padded;

// Does the vector at one side from a copy. The planes of view, which is otherwise a, are put there.
OUTLINED void padded_blocks(const Args *a, Args *view, Padded *copy, int first, int y0) {
  EACH(p, if (p < IN.planes) {
    const Surface *plane = &a->layer.planes[p];
    const int length = run_bytes(&IN.p[p], BLOCK_W), bytes = IN.p[p].cell_bytes, cells = length / bytes;
    const int top = y0 / IN.p[p].sub_y - REACH_Y, last = last_cell(&IN.p[p], a->layer.width);
    UNROLL for (int j = 0; j < BLOCK_H / IN.p[p].sub_y + 2 * REACH_Y; j++) {
      const u8 *row = row_of(plane, within(top + j, 0, plane->rows - 1));
      u8 *run = copy->rows[p][j] + PAD_BYTES;
      __builtin_memcpy(run, row + first * length, LANES * length);
      UNROLL for (int i = 0; i < REACH_X; i++) {
        __builtin_memcpy(run - (i + 1) * bytes, row + most(first * cells - 1 - i, 0) * bytes, bytes);
        __builtin_memcpy(run + LANES * length + i * bytes, row + least((first + LANES) * cells + i, last) * bytes, bytes);
      }
    }
    view->layer.planes[p].pitch = sizeof copy->rows[p][0];
    view->layer.planes[p].data = (u8 *)((i64)copy->rows[p] + PAD_BYTES - first * length - top * (i64)sizeof copy->rows[p][0]);
  })
  inner_blocks(view, first, first + LANES, y0);
}

void gstgpu_direct(const Args *a, const u32 block[3], const u32 grid[3], float *scratch) {
  // Inner blocks read whole runs on each side.
  int edge = 0;
  EACH(p, if (p < IN.planes) {
    const int length = run_bytes(&IN.p[p], BLOCK_W);
    edge = most(edge, divide_up(4 * side_words(&IN.p[p]) + length % 4, length));
  })
  const int blocks = divide_up(a->width, BLOCK_W), end = a->width / BLOCK_W - edge;
  const int pads = edge > 0 && edge <= LANES && sides_only_repeat() && a->width % BLOCK_W == 0 && blocks >= 3 * LANES;
  Args view = *a;
  Padded copy;
  for (int y0 = block[1] * a->tile_h; y0 < least((block[1] + 1) * a->tile_h, a->height); y0 += BLOCK_H) {
    if (y0 < MARGIN_Y || y0 + BLOCK_H > a->height || end - edge < LANES) {
      edge_blocks(a, 0, blocks, y0);
    } else if (pads) {
      padded_blocks(a, &view, &copy, 0, y0);
      inner_blocks(a, LANES, blocks - LANES, y0);
      padded_blocks(a, &view, &copy, blocks - LANES, y0);
    } else {
      edge_blocks(a, 0, edge, y0);
      inner_blocks(a, edge, end, y0);
      edge_blocks(a, end, blocks, y0);
    }
  }
}
