package convert

import "math"

// span is a range of pixels on one axis.
type span struct{ from, to int }

func (s span) size() int { return s.to - s.from }

// wholeFrame is the field of a progressive picture; 0 and 1 are the even and the odd rows.
const wholeFrame = -1

// inField gives the rows of a field that lie in a range of the frame's rows.
func (s span) inField(field int) span {
	if field == wholeFrame {
		return s
	}
	return span{(s.from - field + 1) >> 1, (s.to - field + 1) >> 1}
}

// grid is where one component's samples stand along an axis.
type grid struct {
	sub     int
	cosited bool
	field   int
}

// place gives the position of sample 0 and the distance between samples, in pixels of the frame.
func (g grid) place() (origin, pitch float64) {
	origin, pitch = 0.5, float64(g.sub)
	if g.sub > 1 && !g.cosited {
		origin = pitch / 2
	}
	if g.field == wholeFrame {
		return origin, pitch
	}
	return origin + pitch*float64(g.field), 2 * pitch
}

// spread is the radius, in pixels, of the triangle filter that averages chroma down to this grid.
func (g grid) spread() int { return g.sub/2 + int(flag(g.cosited)) }

// touching gives the samples that have a pixel in s.
func (g grid) touching(s span) span {
	return span{s.from / g.sub, ceilDiv(s.to, g.sub)}.inField(g.field)
}

// mapping takes one component along one axis from the input to the output.
type mapping struct {
	crop, into span
	from, to   grid
	flip       bool
	sameSiting bool
}

// movesSamples reports whether subsampled chroma is copied sample for sample rather than interpolated. That happens even where a
// crop or a flip shifts the samples a little against the luma.
func (m mapping) movesSamples() bool {
	return m.crop.size() == m.into.size() && m.from.sub > 1 && m.to.sub == m.from.sub && m.sameSiting && m.into.from%m.to.sub == 0
}

func (m mapping) args(o Options) axisArgs {
	ratio := float64(m.crop.size()) / float64(m.into.size())
	fromOrigin, fromPitch := m.from.place()
	toOrigin, toPitch := m.to.place()
	samples := m.from.touching(m.crop)

	// centre is where output sample 0 falls, when input sample k covers k to k+1.
	along, step := toOrigin-float64(m.into.from), toPitch*ratio/fromPitch
	widening := max(step, 1)
	if m.flip {
		along, step = float64(m.into.size())-along, -step
	}
	centre := (float64(m.crop.from)+along*ratio-fromOrigin)/fromPitch + 0.5
	if m.movesSamples() {
		centre = float64(samples.from-m.into.from/m.to.sub) + 0.5
		if m.flip {
			centre = float64(samples.from+ceilDiv(m.into.to, m.to.sub)) - 0.5
		}
	}

	a := axisArgs{lo: int32(samples.from), hi: int32(samples.to)}
	support, stepwise := radius[o.Method], radius[o.Method] < 1
	switch {
	case o.Blur > 0:
		widening, support = gaussianWindow(o.Blur/fromPitch, step, centre)
		stepwise = false
	case ratio == 1 && m.to.sub > m.from.sub && m.to.spread() > m.from.sub && m.to.field == wholeFrame:
		a.tent, a.repeat, support, stepwise = 1, 1, 1, false
		widening = float64(m.to.spread()) / float64(m.from.sub)
	case ratio == 1:
		a.tent, widening, support, stepwise = 1, 1, 1, false
		if math.Mod(step, 1) == 0 && math.Mod(centre-0.5, 1) == 0 {
			support, stepwise = 0.5, true
		}
	case o.Method == Nearest || o.NoAntialias && o.Method != Area:
		a.repeat, widening = int16(flag(o.fixedTaps())), 1
		if o.Method == Lanczos {
			support = 4
		}
	case max(m.from.sub, m.to.sub) > 2 && !stepwise:
		a.repeat = 1 // with 4:1 chroma, a window can lie so far past the edge that cutting it would leave next to nothing
	}
	support *= widening

	fixed := func(x float64) int64 { return int64(math.Round(x * oneSample)) }
	a.first, a.step, a.span = fixed(centre-support+0.5), fixed(step), fixed(2*support)
	a.lead, a.scale = float32((1-support)/widening), float32(1/widening)
	if stepwise {
		// A sample exactly on a window's edge must be counted in or out in the same way, however the step was rounded. This nudge
		// is larger than the rounding error of MaxSize steps, and smaller than any real distance from an edge.
		a.first += 1 << 14
	} else {
		a.span-- // a sample exactly on the window's edge would weigh nothing, so it is left out
	}
	a.taps = int32(wholeSamples(a.span))
	return a
}

// gaussianWindow gives a blur's standard deviation in samples, and how many of those its window reaches.
func gaussianWindow(sigma, step, centre float64) (deviation, support float64) {
	variance := max(sigma*sigma, 0.01)
	if math.Abs(step) != 1 || math.Mod(centre-0.5, 1) != 0 {
		// Output samples that do not fall exactly on input samples must be interpolated too. This adds the variance of a triangle
		// filter, so that the one Gaussian does both jobs.
		variance += max(step*step, 1) / 6
	}
	deviation = math.Sqrt(variance)
	return deviation, max(3, 2+1.5/deviation)
}

func wholeSamples(fixed int64) int { return int((fixed + oneSample - 1) >> 32) }

// stride is the distance that the window moves over n neighbouring output samples.
func (a axisArgs) stride(n int) int64 { return max(a.step, -a.step) * int64(n-1) }

// travel is the furthest, in input samples, that the start of the window moves over n neighbouring output samples.
func (a axisArgs) travel(n int) int { return wholeSamples(a.stride(n)) }

// reach is the most input samples that n neighbouring output samples need.
func (a axisArgs) reach(n int) int { return min(wholeSamples(a.stride(n)+a.span), int(a.hi-a.lo)) }

// mostTaps is the most different samples that a window holds.
func (a axisArgs) mostTaps() int { return int(min(a.taps, a.hi-a.lo)) }

// oneSample is 1 in the 32.32 fixed point of an axis.
const oneSample = 1 << 32
