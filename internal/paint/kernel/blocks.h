// A block is the BLOCK_W by BLOCK_H pixels that one thread changes: whole cells of every plane, and whole samples of
// chroma. Its bytes are read, changed and written back, so the samples and padding that no mark covers stay as they were.

#define PIXELS (BLOCK_W * BLOCK_H)
#define MOST_WORDS (BLOCK_W * 2)  // no format has more than 8 bytes a pixel

typedef struct {
  int column, row;
  u32 words[4][BLOCK_H][MOST_WORDS];
} Block;

// The row, in the frame or in one of its planes, of row i of a block that has `rows` rows there. With fields, two blocks
// share a band of rows: one takes the even rows, and the other the odd ones.
FN int row_in(const Args *a, int block_row, int rows, int i) {
  return a->fields ? ((block_row >> 1) * rows + i) * 2 + (block_row & 1) : block_row * rows + i;
}

FN Rect area_of_block(const Args *a, int column, int row) {
  Rect r = {column * BLOCK_W, row_in(a, row, BLOCK_H, 0), (column + 1) * BLOCK_W, row_in(a, row, BLOCK_H, BLOCK_H - 1) + 1};
  return r;
}

FN int run_bytes(int p) { return BLOCK_W / FRAME.p[p].cell_pixels * FRAME.p[p].cell_bytes; }

FN void move_unit(u32 *words, u8 *run, int at, int bytes, int store) {
  const u32 word = words[at / 4] >> at % 4 * 8;
  if (!store) words[at / 4] |= (bytes == 4 ? *(const u32 *)(run + at) : bytes == 2 ? *(const u16 *)(run + at) : (u32)run[at]) << at % 4 * 8;
  else if (bytes == 4) *(u32 *)(run + at) = word;
  else if (bytes == 2) *(u16 *)(run + at) = (u16)word;
  else run[at] = (u8)word;
}

FN void move_plane(const Args *a, Block *b, int p, int store) {
  const int bytes = run_bytes(p), unit = least(bytes & -bytes, 4), rows = BLOCK_H / FRAME.p[p].sub_y;
  const int room = a->planes[p].row_bytes - b->column * bytes;
  UNROLL for (int i = 0; i < rows; i++) {
    const int y = row_in(a, b->row, rows, i);
    UNROLL for (int w = 0; w < (bytes + 3) / 4; w++) b->words[p][i][w] = store ? b->words[p][i][w] : 0;
    if (y >= a->planes[p].rows) continue;
    u8 *run = a->planes[p].data + (i64)y * a->planes[p].pitch + b->column * bytes;
    if (a->aligned && room >= bytes) {
      UNROLL for (int at = 0; at < bytes; at += unit) move_unit(b->words[p][i], run, at, unit, store);
    } else {
      UNROLL for (int at = 0; at < bytes; at++) if (at < room) move_unit(b->words[p][i], run, at, 1, store);
    }
  }
}

// Loads the block from the frame, or stores it. What lies outside the frame reads as 0.
FN void move_block(const Args *a, Block *b, int store) { EACH(p, if (p < FRAME.planes) move_plane(a, b, p, store)) }

FN u32 largest_code(int c) { return (1u << FRAME.c[c].bits) - 1; }

// The lowest bit of the sample of component c that belongs to a block's column x.
FN int bit_of(int c, int x) {
  const int sample = x / FRAME.c[c].sub_x, per_cell = FRAME.c[c].per_cell;
  return sample / per_cell * FRAME.p[FRAME.c[c].plane].cell_bytes * 8 + FRAME.c[c].at[sample % per_cell];
}

FN u32 code_at(const Block *b, int c, int x, int y) {
  const u32 *words = b->words[FRAME.c[c].plane][y / FRAME.c[c].sub_y];
  const int bit = bit_of(c, x), low = bit / 8, high = low + FRAME.high_byte;
  if (!FRAME.high_byte) return words[bit / 32] >> bit % 32 & largest_code(c);
  return ((words[low / 4] >> low % 4 * 8 & 0xff) | words[high / 4] >> high % 4 * 8 << 8) >> bit % 8 & largest_code(c);
}

FN float value_at(const Block *b, int c, int x, int y) { return (float)code_at(b, c, x, y) * (1.0f / (float)largest_code(c)); }

FN void set_value(Block *b, int c, int x, int y, float v) {
  u32 *words = b->words[FRAME.c[c].plane][y / FRAME.c[c].sub_y];
  const int bit = bit_of(c, x), low = bit / 8, high = low + FRAME.high_byte;
  const u32 change = code_at(b, c, x, y) ^ (u32)(saturate_unit(v) * (float)largest_code(c) + 0.5f);
  if (FRAME.high_byte) {
    words[low / 4] ^= (change << bit % 8 & 0xff) << low % 4 * 8;
    words[high / 4] ^= change << bit % 8 >> 8 << high % 4 * 8;
  } else {
    words[bit / 32] ^= change << bit % 32;
  }
}

// Blends the marks into one sample of colour component c, whose first pixel in the block is x0, y0. `over` has the marks'
// colour at each pixel, multiplied by its alpha. The sample moves towards that colour by the marks' share of the resulting
// alpha, summed over the sample's pixels. A premultiplied frame is blended as if it were opaque.
FN void blend_sample(const Args *a, Block *b, const float (*over)[4], int c, int x0, int y0) {
  float colour = 0.0f, share = 0.0f, whole = 0.0f;
  UNROLL for (int y = y0; y < y0 + FRAME.c[c].sub_y; y++) {
    UNROLL for (int x = x0; x < x0 + FRAME.c[c].sub_x; x++) {
      const float s = over[y * BLOCK_W + x][ALPHA], d = FRAME.c[ALPHA].bits && !a->premultiplied ? value_at(b, ALPHA, x, y) : 1.0f;
      const int inside = b->column * BLOCK_W + x < a->width && row_in(a, b->row, BLOCK_H, y) < a->height;
      colour += over[y * BLOCK_W + x][c], share += s, whole += inside ? s + d - s * d : 0.0f;
    }
  }
  const float under = value_at(b, c, x0, y0);
  if (share > 0.0f) set_value(b, c, x0, y0, under + (colour - share * under) * reciprocal(whole));
}

FN void blend_component(const Args *a, Block *b, const float (*over)[4], int c) {
  UNROLL for (int y = 0; y < BLOCK_H; y += FRAME.c[c].sub_y) {
    UNROLL for (int x = 0; x < BLOCK_W; x += FRAME.c[c].sub_x) {
      const float s = over[y * BLOCK_W + x][ALPHA];
      if (c != ALPHA) blend_sample(a, b, over, c, x, y);
      else set_value(b, c, x, y, s + value_at(b, c, x, y) * (1.0f - s));
    }
  }
}
