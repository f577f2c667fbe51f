// Filter: which samples make an output sample, and their weights.

// Added to alpha where it weights colour, so that a wholly clear region keeps its colour.
#define ALPHA_FLOOR 0x1p-20f

// Samples start to end-1. The filter's argument at sample k is t + (k - start)·scale.
typedef struct {
  int start, end;
  float t;
} Window;

FN Window window_at(const Axis *axis, int i) {
  i64 position = axis->first + axis->step * i;
  int start = (int)(position >> 32), end = (int)((position + axis->span) >> 32);
  Window w = {start, end, 0.0f};
  if (!REPEAT || !axis->repeat) {
    w.start = within(start, axis->lo, axis->hi - 1);
    w.end = within(end, w.start + 1, axis->hi);
  }
  float fraction = from_bits((u32)position >> 9 | to_bits(1.0f)) - 1.0f;
  // A lone sample takes all the weight, however far away it is.
  if (w.end - w.start > 1) w.t = axis->lead + ((float)(w.start - start) - fraction) * axis->scale;
  return w;
}

FN int tap_index(const Axis *axis, int k) { return REPEAT ? within(k, axis->lo, axis->hi - 1) : k; }

FN float tent(float t) { return larger(1.0f - magnitude(t), 0.0f); }

// The cubics of Mitchell and Netravali. Those with b = 0 are Keys's, with a = -c.
FN float cubic(float t, float b, float c) {
  t = smaller(magnitude(t), 2.0f);
  return t < 1.0f ? ((2.0f - 1.5f * b - c) * t - (3.0f - 2.0f * b - c)) * t * t + (1.0f - b / 3.0f)
                  : (-(c + b / 6.0f) * (t - 1.0f) + b / 6.0f) * (t - 2.0f) * (t - 2.0f);
}

// sinc(t) up to its second zero, as a polynomial that has those zeros, times a least-squares fit in t².
FN float sinc(float t) {
  float q = smaller(t * t, 4.0f), tail = 0.000117577777f + q * (-5.53741419e-06f + q * 1.51642682e-07f);
  return (1.0f - q) * (4.0f - q) * (0.249999998f + q * (-0.098733439f + q * (0.0170182709f + q * (-0.00173035138f + q * tail))));
}

// sinc(t)·sinc(t/lobes), as a polynomial that has its zeros, times a least-squares fit in t². The error is about 3e-7.
FN float lanczos(float t, int lobes) {
  float q = smaller(t * t, (float)(lobes * lobes));
  float zeros = (1.0f - q) * (4.0f - q) * (9.0f - q);
  if (lobes == 3) {
    float tail = 1.35878539e-06f + q * (-7.11383716e-08f + q * (2.53352883e-09f + q * -4.62440436e-11f));
    return zeros * (9.0f - q) * (0.00308641958f + q * (-0.00109716224f + q * (0.000181882258f + q * (-1.8802351e-05f + q * tail))));
  }
  float tail = 1.4975282e-08f + q * (-6.12908739e-10f + q * (1.8483811e-11f + q * (-3.71766445e-13f + q * 3.69593596e-15f)));
  return zeros * (16.0f - q) * (16.0f - q) * (0.00010850694f + q * (-2.83887154e-05f + q * (3.50220973e-06f + q * (-2.7221707e-07f + q * tail))));
}

FN float weight_at(const Axis *axis, float t) {
  if (METHOD == GAUSSIAN) return fast_exp2(-0.72134752f * t * t);
  if (METHOD == BILINEAR || axis->tent) return tent(t);
  if (METHOD == BICUBIC) return cubic(t, CUBIC_B, CUBIC_C);
  if (METHOD == SINC) return sinc(t);
  if (METHOD == LANCZOS) return lanczos(t, ANTIALIAS ? 3 : 4);
  return 1.0f;  // nearest and area weigh all the samples of a window equally
}

// The samples that output samples from..to-1 need, as a window.
FN Window windows_of(const Axis *axis, int from, int to) {
  Window a = window_at(axis, from), b = window_at(axis, to - 1);
  Window all = {tap_index(axis, least(a.start, b.start)), tap_index(axis, most(a.end, b.end) - 1) + 1, 0.0f};
  return all;
}

// Whether a pass reads component c. A pass resamples the components that have the same grid as each other, both in the input and
// in the target. Alpha is read by every pass, to weight the others.
FN int in_pass(int pass, int c) {
  return IN.c[c].bits && (c == ALPHA || !SPLIT || (c == 0) == (pass == 0));
}

// How many of the components before a given one are in a pass.
FN int pass_components(int pass, int before) {
  int n = 0;
  EACH(c, n += c < before && in_pass(pass, c))
  return n;
}

FN int made_by_pass(int pass, int c) { return in_pass(pass, c) && (c != ALPHA || pass == 0); }

// The grid that a component is resampled to.
FN int target_sub_x(int c) { return SEPARATE ? OUT.c[c].sub_x : 1; }
FN int target_sub_y(int c) { return SEPARATE ? OUT.c[c].sub_y : 1; }

// Averaging down to cosited chroma needs a margin of one or two pixels to the left or above. Arrays have ROOM for that whatever
// the siting, and MARGIN is how much of it is used.
#define ROOM_X ((OUT_SUB_X + 1) / 2)
#define ROOM_Y ((OUT_SUB_Y + 1) / 2)
#define MARGIN_X (!SEPARATE && OUT.cosited_x ? ROOM_X : 0)
#define MARGIN_Y (!SEPARATE && OUT.cosited_y ? ROOM_Y : 0)

// The samples of component c that a layer must supply for an area of the output.
FN Rect samples_for(const Layer *l, int c, Rect area) {
  area.x0 -= MARGIN_X;
  area.y0 -= MARGIN_Y;
  area = overlap(area, l->into);
  u32 sub_x = target_sub_x(c), sub_y = target_sub_y(c);
  Rect r = {(int)(area.x0 / sub_x), (int)(area.y0 / sub_y), divide_up(area.x1, sub_x), divide_up(area.y1, sub_y)};
  return r;
}

FN float alpha_unit(void) {
  int bits = IN.c[ALPHA].bits;
  return raw_unit(bits) * ((float)(1 << bits) / (float)((1 << bits) - 1));
}

// Row j, 0 or 1, of the alpha under row y of 4:2:0 chroma. A crop may leave only one.
FN int alpha_row(const Layer *l, int y, int j) { return within(2 * y + j, l->axes[0][1].lo, l->axes[0][1].hi - 1); }

// The mean alpha of chroma sample x, from the raw sums of its left and right pixels.
FN float mean_alpha(const Layer *l, int x, float left, float right) {
  return ((2 * x < l->axes[0][0].lo ? right : left) + right) * (alpha_unit() / 4) + ALPHA_FLOOR;
}

// The factor that turns colour weighted by alpha back into colour. Ringing can cancel the sum.
FN float unweight(float alpha_sum) { return reciprocal(magnitude(alpha_sum) > 0x1p-40f ? alpha_sum : 0x1p-40f); }

// The weight of a sample's colour: its alpha, or 1 if the layer's colour is premultiplied already.
FN float colour_weight(float alpha, float premultiplied) { return MIX ? larger(alpha, premultiplied) : alpha; }

// Component c from its weighted sum, where factor is from unweight and the filter's own weights add up to total.
// Premultiplied colour is measured from black. It may claim more light than its alpha allows, and is then limited.
FN float straight_colour(float premultiplied, float black, int c, float sum, float factor, float total) {
  if (!MIX || premultiplied == 0.0f) return sum * factor;
  return smaller(larger((sum - black * total) * factor + black, 0.0f), 1.0f - 1.0f / (float)(1 << IN.c[c].bits));
}

// Averages one chroma sample on one axis. Its own sub pixels start at v and lie stride apart, and a cosited sample also uses the
// margin before them. first is ½, except vertically in a field of interlaced video. There the siting plays no part, and the
// sample stands 1 - first of the way from its first pixel to its last.
FN float average_down(const float *v, int stride, int sub, int cosited, float first) {
  if (sub == 2) {
    float spread = first == 0.5f ? 0.25f : 0.0f;
    return cosited ? spread * v[-stride] + first * v[0] + (1.0f - spread - first) * v[stride] : first * v[0] + (1.0f - first) * v[stride];
  }
  // A triangle around the sample: 1:3:3:1, or 1:2:3:2:1, or in a field the two nearest rows.
  const int in_field = first != 0.5f;
  const float centre = cosited && !in_field ? 0.0f : (sub - 1) * (1.0f - first), slope = in_field ? 1.0f : 1.0f / (sub / 2 + cosited);
  float sum = -0.0f;
  UNROLL for (int k = cosited ? -sub / 2 : 0; k < sub; k++) sum += tent(((float)k - centre) * slope) * slope * v[k * stride];
  return sum;
}

// Does all of colour stage 0 for one sample, without clamping, where no component depends on another (SEPARATE). v times unit is
// code / 2^bits.
FN float convert_sample(const Layer *l, int c, float unit, float v) {
  const float *row = l->constants.matrix_0[c];
  return IN.c[c].bits ? (row[c] * unit) * v + row[3] : row[3];
}
