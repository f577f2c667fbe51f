package convert

// filter is how a path resamples.
type filter struct {
	method      Method
	noAntialias bool
	blur        float64
}

// gaussian is the method of a filter that blurs.
const gaussian Method = -1

const maxBlur = 256

func (o Options) filter() filter {
	switch {
	case o.Blur > 0:
		return filter{method: gaussian, blur: o.Blur}
	case o.Method == FourTap:
		return filter{method: Sinc, noAntialias: true}
	}
	return filter{method: o.Method, noAntialias: o.NoAntialias}
}

func (f filter) options() Options {
	return Options{Method: f.method, NoAntialias: f.noAntialias, Blur: f.blur}
}

// radius is half the width of each method's filter before it is widened.
var radius = map[Method]float64{
	Nearest: 0.5, Area: 0.5, Bilinear: 1, Bicubic: 2, Lanczos: 3, FourTap: 2, Sinc: 2, Hermite: 1, Spline: 2, Mitchell: 2,
}

// fixedTaps reports whether the filter keeps its width when shrinking and repeats the edge sample. It is false for filters with a
// radius of 1 or less, for which repeating the edge gives the same result as cutting the window there.
func (o Options) fixedTaps() bool { return o.NoAntialias && radius[o.Method] > 1 }

// cubic is the parameters B and C of Mitchell and Netravali.
type cubic struct{ b, c float32 }

var cubics = map[Method]cubic{Bicubic: {0, 0.5}, Hermite: {0, 0}, Spline: {1, 0}, Mitchell: {1.0 / 3, 1.0 / 3}}

func cubicOf(m Method, antialias bool) (shape cubic, isCubic bool) {
	if m == Bicubic && !antialias {
		return cubic{0, 0.75}, true // as in OpenCV
	}
	shape, isCubic = cubics[m]
	return shape, isCubic
}
