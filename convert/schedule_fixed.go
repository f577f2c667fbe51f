package convert

import (
	"image"
	"slices"
)

// This file chooses among the GPU's fast ways to resample. One variant of the quads schedule works at any size. For large frames there
// is another, or the strips schedule, and those have the sizes of their filter windows compiled in.

// fixedWindows has the taps of each pass, across and down, and says whether the axes are swapped.
type fixedWindows struct {
	taps [2][2]int32
	swap int32
	// slide, unless zero, is the whole number of samples from one of a pass's windows to the next, on both axes.
	slide [2]int32
}

func (w fixedWindows) mostTaps() int32 {
	return max(w.taps[0][0], w.taps[0][1], w.taps[1][0], w.taps[1][1])
}

// A pass "slides" if fixedWindows.slide is set for it. Each of its threads then makes slidingRows rows, and reads only once the
// samples that their windows share. That pays from leastSlidingTaps taps up, where windows overlap enough.
const (
	slidingRows      = 4
	leastSlidingTaps = 5
	mostSlide        = 8
)

// Fixed windows gain little beyond mostFixedTaps, where the cost of a loop is small beside that of its taps. Nor do they gain
// below fixedPixels, counting input and output together, where a frame takes no longer than its launch.
const (
	mostFixedTaps = 24
	fixedPixels   = 2 << 20
)

func windowsOf(l *layer) fixedWindows {
	w := fixedWindows{swap: l.args.swap}
	for pass := range l.kind.passes() {
		for i, a := range l.args.axes[pass] {
			w.taps[pass][i] = min(a.taps, a.hi-a.lo)
		}
		across, down := l.args.axes[pass][0], l.args.axes[pass][1]
		_, margin := l.kind.target(pass)
		whole := across.step == down.step && across.step%oneSample == 0 && across.step > 0 && across.step>>32 <= mostSlide
		plain := w.swap == 0 && margin == image.Point{} && !l.kind.repeat && w.taps[pass] == [2]int32{across.taps, down.taps}
		if whole && plain && across.taps >= leastSlidingTaps {
			w.slide[pass] = int32(across.step >> 32)
		}
	}
	return w
}

// fitsQuads reports whether the input under a tile fits in shared memory.
func (j *job) fitsQuads(v variant) bool {
	return !slices.ContainsFunc(j.sheets, func(s sheet) bool {
		s.layers = slices.Clone(s.layers)
		t := newTiling(j.kinds[0].key(v), &s)
		return t.quadBytes(t.leastQuadTile()) > mostQuadBytes
	})
}

// resamplingVariants lists the variants of quads and strips that can do the job, the fastest first.
func (j *job) resamplingVariants() []variant {
	v := variant{schedule: quads}
	if slices.ContainsFunc(j.kinds, func(k *kind) bool { return !k.hasQuads() }) || !j.fitsQuads(v) {
		return nil
	}
	if j.store.arrangement != single {
		return []variant{v}
	}
	p, w := &j.paths[0], windowsOf(&j.sheets[0].layers[0])
	if !j.takenAsLarge && p.crop.Dx()*p.crop.Dy()+p.into.Dx()*p.into.Dy() < fixedPixels ||
		w.mostTaps() > mostFixedTaps ||
		w != windowsOf(&j.sheets[len(j.sheets)-1].layers[0]) || !j.fitsQuads(variant{schedule: quads, windows: w}) {
		return []variant{v}
	}
	if inStrips := (variant{schedule: strips, windows: fixedWindows{taps: w.taps}}); j.suitsStrips(inStrips) {
		return []variant{inStrips, v}
	}
	return []variant{{schedule: quads, windows: w}, v}
}

func (t *text) windowConstants(w fixedWindows) {
	t.define(define{"FIXED_WINDOWS", boolean(w != fixedWindows{})}, define{"FIXED_SWAP", number(int(w.swap))},
		define{"MOST_FIXED_TAPS", number(mostFixedTaps)}, define{"SLIDING_ROWS", number(slidingRows)})
	t.linef("TABLE int WINDOW_SLIDE[2] = {%d, %d};", w.slide[0], w.slide[1])
	t.linef("TABLE int WINDOW_TAPS[2][2] = {{%d, %d}, {%d, %d}};", w.taps[0][0], w.taps[0][1], w.taps[1][0], w.taps[1][1])
}
