// Makes a frame of one field, whose rows start at p.kept. The missing rows come from a cubic through the field's own.
//
// With ADAPTIVE, the fields before and after, which have those rows, bound the result: it may leave their mean only by
// as much as the picture is seen to move. So a still area keeps all of its rows. The filters' weights, in 8,192ths, are
// those of the BBC's Weston three-field filter and of FFmpeg's bwdif.

// The row that stands in for y + offset. It is mirrored at the edges, so that it stays in the same field.
#define ROW(offset) ((offset) < 0 ? abs(y + (offset)) : last - abs(last - y - (offset)))
#define READ(picture, offset) code(picture, c, x, ROW(offset))
// Twice the mean of the fields before and after.
#define AROUND(offset) (READ(p.before, offset) + READ(p.after, offset))

__device__ __forceinline__ int missing_sample(Image in, int c, int x, int y, Params p) {
  const int last = rows(in, c) - 1;
  const int above = READ(in, -1), below = READ(in, 1), near = above + below, far = READ(in, -3) + READ(in, 3);
  const int from_field = (5077 * near - 981 * far + 4096) >> 13;
#if !ADAPTIVE
  return from_field;
#else
  const int before = READ(p.before, 0), after = READ(p.after, 0), mean = (before + after) >> 1, change = abs(before - after);
  const int since = abs(READ(p.previous, -1) - above) + abs(READ(p.previous, 1) - below);
  const int until = abs(READ(p.next, -1) - above) + abs(READ(p.next, 1) - below);
  const int motion = max(change, max(since, until)) >> 1;

  // Where the mean would make a comb with the field's rows, and the rows beyond would too, it is trusted less.
  const int higher = AROUND(-2), lower = AROUND(2);
  const int step_up = (higher >> 1) - above, step_down = (lower >> 1) - below;
  const int crest = min(min(mean - above, mean - below), max(step_up, step_down));
  const int trough = max(max(mean - above, mean - below), min(step_up, step_down));
  const int leeway = min(motion, 1) * max(motion, max(crest, -trough));

  // The other fields lend their fine vertical detail, unless they differ by more than that detail does.
  const int detail = 5570 * (before + after) - 3801 * (higher + lower) + 1016 * (AROUND(-4) + AROUND(4));
  const int with_detail = ((detail >> 2) + 4309 * near - 213 * far + 4096) >> 13;
  return min(max(abs(above - below) > change ? with_detail : from_field, mean - leeway), mean + leeway);
#endif
}

DEVICE float component(Image in, int c, int x, int y, Params p) {
#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
  // A GPU's thread makes both rows of a pair, and several columns. They share their loads only if nothing branches.
  const int own = code(in, c, x, (y & ~1) + p.kept), made = missing_sample(in, c, x, (y | 1) - p.kept, p);
  return own + (made - own) * ((y & 1) ^ p.kept);
#else
  return (y & 1) == p.kept ? code(in, c, x, y) : missing_sample(in, c, x, y, p);
#endif
}
