package convert

import (
	"image"
	"math"
	"slices"
)

// This file says which jobs have a faster kernel on the host than the general one.

// hostDirectPixels is the least input that is worth compiling such a kernel for.
const hostDirectPixels = 1 << 17

// hostVariants lists those kernels, the fastest first.
func (j *job) hostVariants() []variant {
	switch direct := j.directVariants(true); {
	case j.onlyChangesModel():
		return []variant{{schedule: matrixOnly, ratio: sameSize}}
	case len(direct) > 0:
		return direct
	case j.onlyPicksBytes():
		return []variant{{schedule: picking}}
	case j.onlyScalesBytes():
		return []variant{{schedule: columns}}
	}
	return nil
}

// hostBlock is the smallest block whose runs suit the lanes.
func (k *kind) hostBlock() image.Point {
	widths := []int{1, 2, 4, 8, 16, 6, 12} // the last two are for cells of three or six pixels
	return image.Pt(widths[max(slices.IndexFunc(widths, k.runsSuitLanes), 0)], max(k.out.sub.y, k.in.sub.y))
}

// runsSuitLanes reports whether, under a block of some width, each plane has whole cells and a few
// whole words. A plane of chroma that is read may have half a word. Long runs take too many shuffles.
func (k *kind) runsSuitLanes(width int) bool {
	const runWords = 8
	suit := func(planes []planeLayout, read bool) bool {
		return !slices.ContainsFunc(planes, func(p planeLayout) bool {
			bytes := width / p.cellPixels * p.cellBytes
			half := read && bytes == 2 && p.cellPixels == 2
			return width%p.cellPixels != 0 || bytes%4 != 0 && !half || bytes > 4*runWords
		})
	}
	return suit(k.out.planes, false) && suit(k.in.planes, true)
}

// gainsOnHost reports whether the host has a direct kernel for the job that beats the general one. A change of
// light, or a user's kernel, outweighs all else.
func (j *job) gainsOnHost(r ratio, in image.Point) bool {
	k := j.kinds[0]
	switch {
	case in.X*in.Y < hostDirectPixels || k.changesLight() || k.kernels() != nil:
		return false
	case r == sameSize:
		return k.runsSuitLanes(k.hostBlock().X)
	}
	return r.in == 2 && r.out == 1 && (r.method == Bilinear || r.method == Area) && j.onlyHalvesBytes(in)
}

// onlyHalvesBytes reports whether kernel/cpu_halving.h can do a job whose ratio is 2:1.
func (j *job) onlyHalvesBytes(in image.Point) bool {
	// Its rows must be a vector long, and it needs a window that no edge cuts.
	const leastWidth, leastHeight = 8 * hostLanes, 12
	k := j.kinds[0]
	return j.keepsBytes(2) && !k.coarse() && !k.in.has(alpha) &&
		in.X >= leastWidth && in.Y >= leastHeight && in.X%(2*k.in.sub.x) == 0 && in.Y%(2*k.in.sub.y) == 0
}

// mostPickingStep is the furthest shrinking at which kernel/cpu_picking.h is no slower than the general kernel. It reads
// all the bytes that it skips, while the general kernel fetches only the pixels that it needs, but is slow at those of three bytes.
// No step may be over 12, or a run would need more of the input than it can reach.
func (k *kind) mostPickingStep() int {
	switch k.in.planes[0].cellBytes {
	case 3:
		return 12
	case 4:
		return 2
	}
	return 5
}

// onlyPicksBytes reports whether kernel/cpu_picking.h can do the job, and gains by it.
func (j *job) onlyPicksBytes() bool {
	// It makes runs of 16 bytes, each from up to 256 of the input's.
	const runBytes, reachBytes = 16, 256
	if j.store.arrangement != single || len(j.sheets) > 1 || !j.keepsBytes(4) {
		return false
	}
	k, l, out := j.kinds[0], &j.sheets[0].layers[0], j.store.out.bounds()
	if l.path.blend.hidden || l.path.into != out || l.args.swap != 0 || l.view.width*l.view.height < hostDirectPixels ||
		l.view.width < reachBytes*k.in.sub.x || out.Dx() < runBytes*k.in.sub.x {
		return false
	}
	return !slices.ContainsFunc(l.args.axes[:k.passes()], func(a [2]axisArgs) bool {
		return a[0].taps > 1 || a[1].taps > 1 || a[0].travel(2) > k.mostPickingStep()
	})
}

// keepsBytes reports whether a job of one picture changes neither its format nor its codes, and whether each sample is a byte, in
// a cell of at most cellBytes.
func (j *job) keepsBytes(cellBytes int) bool {
	k := j.kinds[0]
	return k.in == k.out && k.readsAlpha == k.in.has(alpha) && k.in.isBytes() && j.keepsCodes() &&
		!slices.ContainsFunc(k.in.planes, func(p planeLayout) bool { return p.cellBytes > cellBytes })
}

// keepsCodes reports whether, in a job of one picture, each component of the output is that of the input and 8-bit codes keep
// their meaning.
func (j *job) keepsCodes() bool {
	k := j.kinds[0]
	if !k.separate || len(k.operations) > 1 || k.operations[0].dropsAlpha || k.dither || k.tensor {
		return false
	}
	levels := valueAt[[3][4]float32](j.sheets[0].layers[0].constants, 0)
	for c := range alpha {
		if k.out.has(c) && (!k.in.has(c) || math.Abs(float64(levels[c][c])*255-256)+math.Abs(float64(levels[c][3])*255) >= 1e-3) {
			return false
		}
	}
	return true
}
