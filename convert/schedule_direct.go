package convert

import (
	"image"
	"math"
)

// A direct kernel scales by one small ratio, or not at all. Every block of the output then has the same windows in the input, so
// the weights are constants. The input that a block needs, which is called its patch, goes straight into registers.

// ratio is the scaling that a direct kernel does on both axes: every in pixels of the input become out pixels of the output.
type ratio struct {
	in, out int
	filter
}

var sameSize = ratio{in: 1, out: 1}

// Limits on a direct kernel that scales, past which its registers run out.
const (
	maxRatioIn    = 4
	maxRatioOut   = 2
	maxPatchReach = 4
	maxPatchBytes = 640
)

// NVRTC puts a patch that is too large for the registers on the stack, and the kernel is then several times as slow as the
// general one. That always happens beyond maxGPUPatchRows. For some formats it happens sooner, which shows only in the compiled
// kernel's use of the stack: maxStackBytes is enough for a few spilled registers, but not for a patch.
const (
	maxGPUPatchRows = 12
	maxStackBytes   = 1024
)

// largePixels is the frame size from which a GPU's work takes longer than launching it, so that the shape of a block matters.
const largePixels = 4 << 20

// cuts reports whether windows must be cut at the picture's edge. Where it is false, repeating the edge sample gives the right
// result.
func (r ratio) cuts() bool {
	return r != sameSize && !r.options().fixedTaps() && (r.in > r.out || r.method != Bilinear)
}

// decodesInBlocks reports whether kernel/direct.h can read the input. That code cannot weight chroma by an alpha that is on
// another grid, look up a palette, make a margin of more than one pixel, or repeat the edge of chroma while it cuts the windows
// of luma, as scaling 4:1 chroma needs.
func (k *kind) decodesInBlocks(r ratio) bool {
	if _, margin := k.target(1); k.in.hasPalette || margin.X > 1 || margin.Y > 1 || k.coarse() && r != sameSize {
		return false
	}
	sameGrid := k.separate && k.in.sub == k.out.sub && k.in.cositedX == k.out.cositedX && k.in.cositedY == k.out.cositedY
	return !k.readsAlpha || !k.split || sameGrid && r == sameSize
}

// fixedAxes gives the windows that every block has.
func (key programKey) fixedAxes() (axes [2][2]axisArgs) {
	for pass := range axes {
		from := key.in.subOf(pass)
		to, _ := key.target(pass)
		for i, grids := range [2][2]grid{
			{{from.x, key.in.cositedX, wholeFrame}, {to.x, key.out.cositedX, wholeFrame}},
			{{from.y, key.in.cositedY, wholeFrame}, {to.y, key.out.cositedY, wholeFrame}},
		} {
			a := mapping{crop: span{0, key.ratio.in}, into: span{0, key.ratio.out}, from: grids[0], to: grids[1]}.args(key.ratio.options())
			a.lo, a.hi = math.MinInt16, math.MaxInt16
			axes[pass][i] = a
		}
	}
	return axes
}

// under is the input pixels under a block.
func (key programKey) under() image.Point { return key.block.Mul(key.ratio.in).Div(key.ratio.out) }

// patchReach gives how many samples beyond those under its block the kernel reads, and the most taps of any window.
func (key programKey) patchReach() (beyond image.Point, taps int) {
	// past gives how far the windows of a block's output samples, and of the margin before those, extend beyond the input samples
	// under the block.
	past := func(a axisArgs, margin, outputs, under int) int {
		taps = max(taps, int(a.taps))
		first, end := (a.first-a.step*int64(margin))>>32, (a.first+a.step*int64(outputs-1)+a.span)>>32
		return max(int(-first), int(end)-under)
	}
	for pass := range key.passes() {
		axes, from := key.fixedAxes()[pass], key.in.subOf(pass)
		to, margin := key.target(pass)
		beyond.X = max(beyond.X, past(axes[0], margin.X, key.block.X/to.x, key.under().X/from.x))
		beyond.Y = max(beyond.Y, past(axes[1], margin.Y, key.block.Y/to.y, key.under().Y/from.y))
	}
	return beyond, taps
}

// window gives the part of the input that a direct kernel would see, or nil if the job is not of that shape:
// one picture that fills the output, unturned, from a corner where a cell starts. For a batch it is the first picture.
func (j *job) window() *view {
	if j.store.arrangement == batched {
		return &j.sheets[0].layers[0].view
	}
	if j.store.arrangement != single || len(j.sheets) > 1 || j.kinds[0].gather() >= 0 {
		return nil
	}
	p, in := &j.paths[0], &j.inputs[0]
	corner := p.crop.Min
	if p.blend.hidden || p.turn != NoTurn || p.into != j.store.out.bounds() || corner.X%in.cellPixels() != 0 || corner.Y%in.sub.y != 0 {
		return nil
	}
	return &view{layout: in.layout, width: p.crop.Dx(), height: p.crop.Dy(), corner: corner, field: wholeFrame}
}

// ratioOf gives the ratio of two sizes, if it is a small one that both axes have.
func ratioOf(in, out image.Point, f filter) (r ratio, ok bool) {
	if f.blur > 0 {
		return r, false
	}
	if in == out {
		return sameSize, true
	}
	for q := 1; q <= maxRatioOut; q++ {
		if p := in.X * q / out.X; p <= maxRatioIn && in.Mul(q) == out.Mul(p) {
			return ratio{p, q, f}, true
		}
	}
	return r, false
}

// directVariants lists the direct kernels that can do the job, the fastest first.
func (j *job) directVariants(onHost bool) []variant {
	if j.store.arrangement == batched {
		return j.directBatch(onHost)
	}
	window, k := j.window(), j.kinds[0]
	if window == nil {
		return nil
	}
	in, out := image.Pt(window.width, window.height), j.store.out.bounds().Max
	r, ok := ratioOf(in, out, j.paths[0].filter)
	if !ok || !k.decodesInBlocks(r) {
		return nil
	}
	v, large := variant{schedule: direct, ratio: r}, variant{schedule: direct, ratio: r, large: true}
	switch key := k.key(v); {
	case onHost && j.gainsOnHost(r, in):
		v.schedule = hostDirect
	case onHost, r != sameSize && (!key.scalesDirectly(in, out) || key.losesToQuads() || !window.staysAligned()):
		return nil
	case r == sameSize && in.X*in.Y >= largePixels && k.blockFor(large) != key.block:
		return []variant{large, v}
	}
	return []variant{v}
}

// directBatch gives a GPU's direct kernel for a batch of whole pictures, if they all shrink or grow by one ratio and land on
// whole blocks. The usual sizes of cameras and of models' inputs are related in that way.
func (j *job) directBatch(onHost bool) []variant {
	k, layers := j.kinds[0], j.sheets[0].layers
	first := layers[0].path
	r, ok := ratioOf(first.crop.Size(), first.into.Size(), first.filter)
	if onHost || !ok || r == sameSize || k.parts != nil || k.kernels() != nil || !k.decodesInBlocks(r) {
		return nil
	}
	v := variant{schedule: direct, ratio: r}
	key := k.key(v)
	for i, l := range layers {
		p := l.path
		if p.blend.hidden || p.turn != NoTurn || p.filter != r.filter || p.crop != j.inputs[p.input].bounds() {
			return nil
		}
		if i > 0 && p.geometry == layers[i-1].path.geometry {
			continue
		}
		in, out := p.crop.Size(), p.into.Size()
		onBlocks := p.into.Min.X%key.block.X == 0 && p.into.Min.Y%key.block.Y == 0 && out.Y%key.block.Y == 0
		if !onBlocks || in.Mul(r.out) != out.Mul(r.in) || !key.scalesDirectly(in, out) {
			return nil
		}
	}
	return []variant{v}
}

// scalesDirectly reports whether the pictures are whole blocks, and a patch fits in registers.
func (key programKey) scalesDirectly(in, out image.Point) bool {
	beyond, _ := key.patchReach()
	patch, bytes := key.under().Add(beyond.Mul(2)), 0
	for _, p := range key.in.planes {
		bytes += patch.X * patch.Y * p.cellBytes / (p.cellPixels * p.subY)
	}
	if patch.Y > maxGPUPatchRows {
		return false
	}
	return out.X%key.block.X == 0 && in.Y%key.in.sub.y == 0 && out.Y%key.out.sub.y == 0 &&
		max(beyond.X, beyond.Y) <= maxPatchReach && bytes <= maxPatchBytes
}

// losesToQuads reports whether the kernel halves with long windows, as bicubic does. Neighbouring patches then overlap so much that
// the quads schedule, whose threads share that work, is faster.
func (key programKey) losesToQuads() bool {
	return key.ratio.in == 2*key.ratio.out && key.fixedAxes()[0][0].taps >= 8
}
