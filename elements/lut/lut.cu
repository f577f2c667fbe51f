// Looks a colour up in a curve for each channel, if CURVES is 1, and then in a lattice, if LATTICE is 1.

// Where a value lies in a table: the index of the point before it, which is never the last point, and the fraction of the way
// from that point to the next.
typedef struct {
  int point;
  float way;
} Place;

DEVICE Place place_of(float value, float scale, float offset, int last) {
  // The factor is a little short of last, which keeps the point below it.
  const float position = __saturatef(value * scale + offset) * ((float)last * (1.0f - 0x1p-23f));
  const int point = (int)position;
  const Place place = {point, position - (float)point};
  return place;
}

DEVICE float on_curve(float value, const float4 *curves, int channel, float scale, float offset, int last) {
  const Place place = place_of(value, scale, offset, last);
  const float *from = (const float *)(curves + place.point) + channel;
  return from[0] + (from[4] - from[0]) * place.way;
}

// Each cell of the lattice is six tetrahedra. The one that holds a colour has the cell's first and last corners, and
// the two that are reached from the first by a step along the axis of the longest way, and then of the next longest.
DEVICE float4 in_lattice(float4 c, const float4 *lattice, float4 scale, float4 offset, int last) {
  const Place r = place_of(c.x, scale.x, offset.x, last), g = place_of(c.y, scale.y, offset.y, last), b = place_of(c.z, scale.z, offset.z, last);
  const int green = last + 1, blue = green * green, across = 1 + green + blue, first = r.point + g.point * green + b.point * blue;
  const float longest = fmaxf(r.way, fmaxf(g.way, b.way)), shortest = fminf(r.way, fminf(g.way, b.way));
  const float middle = r.way + g.way + b.way - longest - shortest;
  const int along_longest = r.way == longest ? 1 : g.way == longest ? green : blue;
  const int along_shortest = b.way == shortest ? blue : g.way == shortest ? green : 1;
  const float4 c0 = lattice[first], c1 = lattice[first + along_longest], c2 = lattice[first + across - along_shortest], c3 = lattice[first + across];
  const float w0 = 1.0f - longest, w1 = longest - middle, w2 = middle - shortest;
  return make_float4(w0 * c0.x + w1 * c1.x + w2 * c2.x + shortest * c3.x, w0 * c0.y + w1 * c1.y + w2 * c2.y + shortest * c3.y,
                     w0 * c0.z + w1 * c1.z + w2 * c2.z + shortest * c3.z, c.w);
}

DEVICE float4 pixel(Image in, int x, int y, Params p) {
  const float4 was = at(in, x, y);
  float4 c = was;
#if CURVES
  c.x = on_curve(c.x, p.curves, 0, p.curves_scale.x, p.curves_offset.x, p.curves_last);
  c.y = on_curve(c.y, p.curves, 1, p.curves_scale.y, p.curves_offset.y, p.curves_last);
  c.z = on_curve(c.z, p.curves, 2, p.curves_scale.z, p.curves_offset.z, p.curves_last);
#endif
#if LATTICE
  c = in_lattice(c, p.lattice, p.lattice_scale, p.lattice_offset, p.lattice_last);
#endif
  return make_float4(was.x + (c.x - was.x) * p.strength, was.y + (c.y - was.y) * p.strength, was.z + (c.z - was.z) * p.strength, was.w);
}
