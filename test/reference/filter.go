package reference

import (
	"math"

	"github.com/gstgpu/gstgpu/convert"
)

// span is the whole numbers from lo up to, and without, hi.
type span struct{ lo, hi int }

func (s span) size() int { return s.hi - s.lo }

// touched is the samples that the pixels s touch.
func (s span) touched(sub int) span { return span{floorDiv(s.lo, sub), ceilDiv(s.hi, sub)} }

// lattice is where one component's samples stand along an axis.
type lattice struct {
	sub     int
	cosited bool
}

var everyPixel = lattice{sub: 1}

// halves is the position of sample j in half pixels.
func (l lattice) halves(j int) int {
	if l.cosited {
		return 2*l.sub*j + 1
	}
	return 2*l.sub*j + l.sub
}

// radius is that of the triangle which averages pixels down to this lattice.
func (l lattice) radius() float64 {
	if l.cosited {
		return float64(l.sub/2 + 1)
	}
	return float64(l.sub / 2)
}

// line is the samples that may be read: first, first+step and so on.
type line struct{ first, step, count int }

// whole is all of s, and oneField is those of one parity.
func whole(s span) line { return line{s.lo, 1, s.size()} }

func oneField(s span, parity int) line {
	first := s.lo + (s.lo^parity)&1
	return line{first, 2, ceilDiv(s.hi-first, 2)}
}

// sample is the index of the line's nth sample, repeating the edge.
func (l line) sample(n int) int { return l.first + l.step*clamp(n, 0, l.count-1) }

// nearestTo is sample i if the line has it, or else the end of the line. i has the line's parity.
func (l line) nearestTo(i int) int { return l.sample(floorDiv(i-l.first, l.step)) }

type tap struct {
	index  int
	weight float64
}

// axis maps one axis of the output to the axis of the input that the turn gives it.
type axis struct {
	crop, into span
	reversed   bool
	// fields says that even and odd samples are separate pictures.
	fields bool
	// sameSiting says that both descriptions site chroma alike.
	sameSiting bool
	convert.Options
}

// sourceField is the parity of the input rows that output rows of j's parity come from. The first
// row of the picture keeps the field of the row that it starts at.
func (a axis) sourceField(j int) int {
	if a.reversed {
		return (a.crop.hi - 1 - (j - a.into.lo)) & 1
	}
	return (a.crop.lo + j - a.into.lo) & 1
}

// taps gives the input samples and weights for output sample j.
func (a axis) taps(from, to lattice, j int) []tap {
	src := whole(a.crop.touched(from.sub))
	if a.fields {
		src = oneField(a.crop.touched(from.sub), a.sourceField(j))
	}

	// The position is kept as a fraction, because nearest and area jump at whole numbers.
	// Sample n of src covers n to n+1, and the output sample stands at num/den.
	place := to.halves(j) - 2*a.into.lo
	if a.reversed {
		place = 2*a.into.size() - place
	}
	stride := from.sub * src.step
	num := place*a.crop.size() + (2*a.crop.lo-from.halves(src.first)+stride)*a.into.size()
	den := 2 * stride * a.into.size()

	width := 2 * to.sub * src.step * a.crop.size() // of an output sample, over den
	if a.crop.size() != a.into.size() {
		if a.Blur > 0 {
			return a.blurred(src, stride, num, den, width)
		}
		return a.scaled(src, num, den, max(width, den), from.sub == 4 || to.sub == 4)
	}

	if from.sub == to.sub && (to.sub == 1 || a.sameSiting && a.into.lo%to.sub == 0) {
		out := a.into.touched(to.sub)
		i := a.crop.lo/from.sub + j - out.lo
		if a.reversed {
			i = a.crop.lo/from.sub + out.hi - 1 - j
		}
		if a.Blur > 0 {
			return a.blurred(src, stride, 2*floorDiv(i-src.first, src.step)+1, 2, 2)
		}
		return []tap{{src.nearestTo(i), 1}}
	}
	if a.Blur > 0 {
		return a.blurred(src, stride, num, den, width)
	}
	if from.sub > 1 && from.sub < to.sub && !a.fields {
		radius := to.radius() / float64(from.sub)
		return fixedTaps(src, float64(num)/float64(den), func(x float64) float64 { return triangle(x / radius) }, radius)
	}
	if from.sub == 1 && to.sub > 1 {
		var taps []tap
		for _, t := range averaging(to, a.fields, j) {
			i := a.crop.lo + t.index - a.into.lo
			if a.reversed {
				i = a.crop.lo + a.into.hi - 1 - t.index
			}
			taps = append(taps, tap{src.nearestTo(i), t.weight})
		}
		return taps
	}
	return fixedTaps(src, float64(num)/float64(den), triangle, 1)
}

// averaging gives the pixels and weights that make chroma sample j, whether or not they exist.
func averaging(to lattice, fields bool, j int) []tap {
	switch {
	case to.sub == 1:
		return []tap{{j, 1}}
	case fields:
		upper := j&1 + 2*floorDiv(to.halves(j)-everyPixel.halves(j&1), 4)
		below := float64(to.halves(j)-everyPixel.halves(upper)) / 4
		return []tap{{upper, 1 - below}, {upper + 2, below}}
	case to.sub == 4 && to.cosited:
		return normalised([]tap{{4*j - 2, 1}, {4*j - 1, 2}, {4 * j, 3}, {4*j + 1, 2}, {4*j + 2, 1}})
	case to.sub == 4:
		return normalised([]tap{{4 * j, 1}, {4*j + 1, 3}, {4*j + 2, 3}, {4*j + 3, 1}})
	case to.cosited:
		return []tap{{2*j - 1, 0.25}, {2 * j, 0.5}, {2*j + 1, 0.25}}
	}
	return []tap{{2 * j, 0.5}, {2*j + 1, 0.5}}
}

// pixelsOf lists the pixels that sample j belongs to, whether or not they exist.
func pixelsOf(sub int, fields bool, j int) []tap {
	pixels := make([]tap, sub)
	for i := range pixels {
		pixels[i].index = sub*j + i
		if fields {
			pixels[i].index = sub*(j-j&1) + j&1 + 2*i
		}
	}
	return pixels
}

// blurred gives the Gaussian around num/den, for samples that are stride pixels apart and an output sample width/den wide.
func (a axis) blurred(src line, stride, num, den, width int) []tap {
	variance := max(math.Pow(a.Blur/float64(stride), 2), 0.01)
	if onSample := width == den && (2*num-den)%(2*den) == 0; !onSample {
		variance += math.Pow(float64(max(width, den))/float64(den), 2) / 6
	}
	sigma, centre := math.Sqrt(variance), float64(num)/float64(den)
	var taps []tap
	for n := range src.count {
		if x := float64(n) + 0.5 - centre; math.Abs(x) < max(3*sigma, 2*sigma+1.5) {
			taps = append(taps, tap{src.sample(n), math.Exp(-x * x / (2 * variance))})
		}
	}
	return normalised(taps)
}

// scaled filters src at num/den, with the filter widened by width/den when it is antialiased.
// With repeats, even that one repeats the edge.
func (a axis) scaled(src line, num, den, width int, repeats bool) []tap {
	centre, widening := float64(num)/float64(den), float64(width)/float64(den)
	widened := func(filter func(float64) float64, radius float64) []tap {
		if repeats {
			return fixedTaps(src, centre, func(x float64) float64 { return filter(x / widening) }, radius*widening)
		}
		return widenedTaps(src, centre, widening, filter, radius)
	}
	switch {
	case a.Method == convert.Nearest:
		return []tap{{src.sample(floorDiv(num, den)), 1}}
	case a.Method == convert.Area:
		// The samples n with centre - widening/2 < n + 1/2 <= centre + widening/2.
		first := clamp(floorDiv(2*num-width-den, 2*den)+1, 0, src.count-1)
		last := clamp(floorDiv(2*num+width-den, 2*den), 0, src.count-1)
		var taps []tap
		for n := first; n <= last; n++ {
			taps = append(taps, tap{src.sample(n), 1})
		}
		return normalised(taps)
	case a.Method == convert.Bicubic && a.NoAntialias:
		return fixedTaps(src, centre, keys(-0.75), 2)
	case a.Method == convert.Bicubic:
		return widened(keys(-0.5), 2)
	case a.Method == convert.Lanczos && a.NoAntialias:
		return fixedTaps(src, centre, lanczos(4), 4)
	case a.Method == convert.Lanczos:
		return widened(lanczos(3), 3)
	}
	filter, radius := plainFilters[a.Method], 2.0
	if a.Method == convert.Bilinear || a.Method == convert.Hermite {
		radius = 1
	}
	if a.NoAntialias || a.Method == convert.FourTap {
		return fixedTaps(src, centre, filter, radius)
	}
	return widened(filter, radius)
}

// plainFilters are the same with and without antialiasing.
var plainFilters = map[convert.Method]func(float64) float64{
	convert.Bilinear: triangle,
	convert.FourTap:  sinc,
	convert.Sinc:     sinc,
	convert.Hermite:  mitchellNetravali(0, 0),
	convert.Spline:   mitchellNetravali(1, 0),
	convert.Mitchell: mitchellNetravali(1.0/3, 1.0/3),
}

func sinc(x float64) float64 {
	if x == 0 {
		return 1
	}
	return math.Sin(math.Pi*x) / (math.Pi * x)
}

// mitchellNetravali is equation 8 of "Reconstruction Filters in Computer Graphics".
func mitchellNetravali(b, c float64) func(float64) float64 {
	return func(x float64) float64 {
		switch {
		case x < 1:
			return ((12-9*b-6*c)*x*x*x + (-18+12*b+6*c)*x*x + 6 - 2*b) / 6
		case x < 2:
			return ((-b-6*c)*x*x*x + (6*b+30*c)*x*x + (-12*b-48*c)*x + 8*b + 24*c) / 6
		}
		return 0
	}
}

// reach is the samples whose centres are within radius of centre.
func reach(centre, radius float64) span {
	return span{int(math.Ceil(centre - radius - 0.5)), int(math.Floor(centre+radius-0.5)) + 1}
}

func fixedTaps(src line, centre float64, filter func(float64) float64, radius float64) []tap {
	var taps []tap
	for s := reach(centre, radius); s.lo < s.hi; s.lo++ {
		taps = append(taps, tap{src.sample(s.lo), filter(math.Abs(float64(s.lo) + 0.5 - centre))})
	}
	return normalised(taps)
}

func widenedTaps(src line, centre, widening float64, filter func(float64) float64, radius float64) []tap {
	var taps []tap
	sum := 0.0
	s := reach(centre, radius*widening)
	for n := max(s.lo, 0); n < min(s.hi, src.count); n++ {
		weight := filter(math.Abs(float64(n)+0.5-centre) / widening)
		taps, sum = append(taps, tap{src.sample(n), weight}), sum+weight
	}
	if sum < 1e-9 { // the output sample stands so far outside that the filter misses the picture
		return []tap{{src.sample(int(math.Floor(centre))), 1}}
	}
	return normalised(taps)
}

func normalised(taps []tap) []tap {
	sum := 0.0
	for _, t := range taps {
		sum += t.weight
	}
	for i := range taps {
		taps[i].weight /= sum
	}
	return taps
}

func triangle(x float64) float64 { return max(0, 1-x) }

func keys(a float64) func(float64) float64 {
	return func(x float64) float64 {
		switch {
		case x < 1:
			return (a+2)*x*x*x - (a+3)*x*x + 1
		case x < 2:
			return a*x*x*x - 5*a*x*x + 8*a*x - 4*a
		}
		return 0
	}
}

func lanczos(lobes float64) func(float64) float64 {
	return func(x float64) float64 {
		switch {
		case x == 0:
			return 1
		case x >= lobes:
			return 0
		}
		return lobes * math.Sin(math.Pi*x) * math.Sin(math.Pi*x/lobes) / (math.Pi * math.Pi * x * x)
	}
}
