package convert

import (
	"image"
	"math"
)

// ratio is the scaling that a direct kernel does on both axes: in input pixels for each out.
type ratio struct {
	in, out     int
	method      Method
	noAntialias bool
}

// extra marks a program that has a direct kernel alone. It speeds up the general program, which
// does the same work at any size and which on a GPU has the direct kernel for sameSize.
type extra int

const (
	notExtra extra = iota
	gpuExtra
	hostExtra
)

var sameSize = ratio{in: 1, out: 1}

// Limits on a scaling direct kernel, past which its registers run out.
const (
	maxRatioIn    = 4
	maxRatioOut   = 2
	maxReach      = 4
	maxPatchBytes = 640
)

// NVRTC puts a patch that is too large for it on the stack, and the kernel is then several times as slow as the
// general one. It does with more than maxGPUPatchRows, and for some formats with fewer, which only the compiled
// kernel shows. maxStackBytes is room for a few spilled registers and none for a patch.
const (
	maxGPUPatchRows = 12
	maxStackBytes   = 1024
)

// tallerPixels is the size from which a GPU is slower than the launch, so that a better block is worth a program.
const tallerPixels = 4 << 20

func (r ratio) options() Options { return Options{Method: r.method, NoAntialias: r.noAntialias} }

// cuts reports whether windows must be cut at the edge, where repeating it would give another result.
func (r ratio) cuts() bool {
	return r != sameSize && !r.options().fixedTaps() && (r.in > r.out || r.method != Bilinear)
}

// hasDirect reports whether the program has a direct kernel, which cannot weight by alpha between grids.
func (c code) hasDirect() bool {
	if c.mode != modeConvert && c.mode != modeTensor {
		return false
	}
	s := c.sources[0]
	sameGrid := s.separate && s.sub == c.out.sub && s.cositedX == c.out.cositedX && s.cositedY == c.out.cositedY
	return !s.alpha || !s.split || sameGrid && c.ratio == sameSize
}

// fixedAxes gives the windows that every block of the direct kernel has.
func (c code) fixedAxes() (axes [2][2]axisArgs) {
	s := c.sources[0]
	for pass := range axes {
		from := s.subOf(pass)
		to, _ := c.target(s, pass)
		for i, grids := range [2][2]grid{
			{{from.x, s.cositedX, wholeFrame}, {to.x, c.out.cositedX, wholeFrame}},
			{{from.y, s.cositedY, wholeFrame}, {to.y, c.out.cositedY, wholeFrame}},
		} {
			a := mapping{crop: span{0, c.ratio.in}, into: span{0, c.ratio.out}, from: grids[0], to: grids[1]}.args(c.ratio.options())
			a.lo, a.hi = math.MinInt16, math.MaxInt16
			axes[pass][i] = a
		}
	}
	return axes
}

// reach gives how many samples beyond those under its block the direct kernel reads, and its most taps.
func (c code) reach() (beyond image.Point, taps int) {
	s, block := c.sources[0], c.block()
	past := func(a axisArgs, margin, outputs, under int) int {
		taps = max(taps, a.taps())
		first, end := (a.first-a.step*int64(margin))>>32, (a.first+a.step*int64(outputs-1)+a.span)>>32
		return max(int(-first), int(end)-under)
	}
	patch := block.Mul(c.ratio.in).Div(c.ratio.out)
	for pass := range s.passes() {
		axes, from := c.fixedAxes()[pass], s.subOf(pass)
		to, margin := c.target(s, pass)
		beyond.X = max(beyond.X, past(axes[0], margin.X, block.X/to.x, patch.X/from.x))
		beyond.Y = max(beyond.Y, past(axes[1], margin.Y, block.Y/to.y, patch.Y/from.y))
	}
	return beyond, taps
}

// directWindow gives the part of the input that a direct kernel would see, if the step is one
// that it can do at some ratio.
func (r *route) directWindow(s *step, g geometry) *view {
	corner := g.crop.Min
	if s.out.field != wholeFrame || g.turn != NoTurn || g.into != r.out.bounds() || corner.X%r.in.cellPixels() != 0 || corner.Y%r.in.sub.y != 0 {
		return nil
	}
	return &view{layout: r.in.layout, width: g.crop.Dx(), height: g.crop.Dy(), corner: corner, field: wholeFrame}
}

// ratioOf gives the ratio of two sizes, if it is a small one that both axes have.
func ratioOf(in, out image.Point, o Options) (r ratio, ok bool) {
	if in == out {
		return sameSize, true
	}
	for q := 1; q <= maxRatioOut; q++ {
		if p := in.X * q / out.X; p <= maxRatioIn && in.Mul(q) == out.Mul(p) {
			return ratio{p, q, o.Method, o.NoAntialias}, true
		}
	}
	return r, false
}

// directCode gives the program whose direct kernel does the job, if there is one.
func (j *job) directCode(onHost bool) (c code, ok bool) {
	c, window := j.code, j.steps[0].window
	if window == nil {
		return c, c.mode.isEffect() && !onHost
	}
	in, out := image.Pt(window.width, window.height), j.out.bounds().Max
	if c.ratio, ok = ratioOf(in, out, j.options); !ok || !c.hasDirect() {
		return c, false
	}
	if onHost {
		c.extra = hostExtra
		ok = in.X*in.Y >= hostDirectPixels && c.vectorises()
	} else if c.extra = gpuExtra; c.ratio == sameSize && (in.X*in.Y < tallerPixels || c.block() == j.code.block()) {
		c.extra = notExtra
	}
	return c, ok && (c.ratio == sameSize || c.scalesDirectly(in, out))
}

func (c code) scalesDirectly(in, out image.Point) bool {
	s, block := c.sources[0], c.block()
	beyond, _ := c.reach()
	patch, bytes := block.Mul(c.ratio.in).Div(c.ratio.out).Add(beyond.Mul(2)), 0
	for _, p := range s.planes {
		bytes += patch.X * patch.Y * p.cellBytes / (p.cellPixels * p.subY)
	}
	if c.extra == gpuExtra && patch.Y > maxGPUPatchRows {
		return false
	}
	return out.X%block.X == 0 && in.Y%s.sub.y == 0 && out.Y%c.out.sub.y == 0 && max(beyond.X, beyond.Y) <= maxReach && bytes <= maxPatchBytes
}

// useWindow has the step see its input as a direct kernel does.
func (s *step) useWindow() {
	if s.window != nil {
		s.feeds[0].view, s.layers[0].width = *s.window, int32(s.window.width)
	}
}
