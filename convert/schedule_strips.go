package convert

import "image"

// This file says which jobs kernel/gpu_strips.h does, and sizes its tiles.

// A strip's thread holds every weight of its columns, and a row of values for each vertical tap. These limits keep them in
// registers. Up to fewStripFloats, a multiprocessor has registers for one more group of threads.
const (
	mostStripTaps   = 6
	mostStripFloats = 84
	fewStripFloats  = 56
)

// Beyond mostStripStep input rows for each output row, quads is faster.
const mostStripStep = oneSample * 7 / 10

// stripEntry is the floats that a window takes in shared memory: its first sample and its weights, in whole float4s.
func (w fixedWindows) stripEntry() int { return roundUp(1+int(w.mostTaps()), 4) }

// stripFloats is how many weights and values a thread holds.
func (key programKey) stripFloats() (n int) {
	for pass := range key.passes() {
		sub, margin := key.target(pass)
		taps := key.windows.taps[pass]
		n += (key.block.X/sub.x + margin.X) * (int(taps[0]) + int(taps[1])*key.componentsIn(pass))
	}
	return n
}

// stripGroups is how many groups of threads a multiprocessor should hold at once.
func (key programKey) stripGroups() int { return 3 + int(flag(key.stripFloats() <= fewStripFloats)) }

// suitsStrips reports whether v, a variant of the strips schedule, can do the job and is the fastest way. Its threads read the samples
// of a window one by one, so those must be evenly spaced. They read every row from the top down, so the picture must stay
// upright. No pass may shrink, except that chroma may lose the rows that the output's format does not have.
func (j *job) suitsStrips(v variant) bool {
	k, l := j.kinds[0], &j.sheets[0].layers[0].args
	for c := range k.in.components {
		if k.reads(c) && !k.in.isEvenlySpaced(c) {
			return false
		}
	}
	for pass := range k.passes() {
		to, _ := k.target(pass)
		across, down, mostNewRows := l.axes[pass][0].step, l.axes[pass][1].step, max(to.y/k.in.subOf(pass).y, 1)
		if max(across, -across) > oneSample || down <= 0 || down > int64(mostNewRows)*oneSample {
			return false
		}
	}
	if l.swap != 0 || k.readsAlpha && k.split { // chroma would need the alpha of another grid
		return false
	}
	return l.axes[0][1].step <= mostStripStep && v.windows.mostTaps() <= mostStripTaps && k.key(v).stripFloats() <= mostStripFloats
}

// isEvenlySpaced reports whether a cell divides into equal runs of bytes, each with one sample of component c in the same place.
func (l *layout) isEvenlySpaced(c int) bool {
	comp := l.components[c]
	cellBytes, samples := l.planes[comp.plane].cellBytes, len(comp.offsets)
	for i, offset := range comp.offsets {
		if cellBytes%samples != 0 || offset != comp.offsets[0]+8*i*cellBytes/samples {
			return false
		}
	}
	return true
}

// cellAlignment is the widest load with which a strip's thread reads one cell.
func (l *layout) cellAlignment() (bytes int) {
	for _, p := range l.planes {
		bytes = max(bytes, p.cellBytes&-p.cellBytes)
	}
	return bytes
}

// strips chooses the tile. A GPU runs its groups in waves, and these are long, so a wave that is nearly empty would cost much. The
// tiles therefore fill a whole number of waves. Tall tiles spread the cost of their windows, which is not worth while where the
// windows are short and each pixel takes much work.
func (t tiling) strips(processors int) cover {
	tallest := 192
	if perPixel := !t.key.separate || t.key.componentsIn(0) > 1; perPixel && t.key.windows.mostTaps() <= 2 {
		tallest = 64
	}
	tile, unit := image.Pt(blocksAcross*t.key.block.X, tallest+1), threads/blocksAcross*t.key.block.Y
	across := ceilDiv(int(t.sheet.args.width), tile.X)
	for waves := 1; tile.Y > tallest; waves++ {
		down := max(waves*t.key.stripGroups()*max(processors, 1)/across, 1)
		tile.Y = roundUp(ceilDiv(int(t.sheet.args.height), down), unit)
	}
	// Each table has room for a margin of one sample.
	return cover{tile: tile, sharedBytes: 4 * t.key.passes() * (tile.X + tile.Y + 2) * t.key.windows.stripEntry()}
}
