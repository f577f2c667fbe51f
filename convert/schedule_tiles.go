package convert

import (
	"image"
	"slices"
)

// The GPU's schedules for any geometry, in which a group of threads resamples a tile through shared memory.
// This file sizes the tiles and lays that memory out. kernel/gpu_wide.h and gpu_narrow.h explain the terms.

const (
	stageColumns = 256
	stagePitch   = stageColumns + stageColumns/32
	stageLines   = 16
	weightFloats = 384

	narrowRows = 64
	tableRows  = narrowRows + 4
	rowsAtOnce = 4
	tapGroup   = 4
	// narrowGroups is how many groups a multiprocessor should hold.
	narrowGroups = 7
	// narrowTaps is the most input samples under an output sample's windows for which the narrow way is the faster.
	narrowTaps = 8

	// lineMargin is the floats before each line, which hold the sample before the tile and keep the rest aligned.
	lineMargin = 4
)

// tileLimits bound the tiles of one kernel.
type tileLimits struct {
	size image.Point
	// sharedBytes leaves room on a multiprocessor for several groups and for its cache.
	sharedBytes int
	// groupsEach is how many groups a multiprocessor should be given, to keep it busy.
	groupsEach int
	// inBands is set where the work goes down a tile in powers of two.
	inBands bool
}

var (
	wideLimits   = tileLimits{size: image.Pt(threads, stageLines), sharedBytes: 32 << 10, groupsEach: 4, inBands: true}
	narrowLimits = tileLimits{size: image.Pt(threads, narrowRows), sharedBytes: 31000, groupsEach: 2}
)

// run is how many samples of a row a thread filters at once: about 16 sums, from 16 bytes a plane.
func (k *kind) run(pass int) int {
	comp := k.in.components[pass]
	if len(comp.offsets) > 2 {
		return 2 * len(comp.offsets)
	}
	components, sampleBytes := k.componentsIn(pass), k.in.planes[comp.plane].cellBytes/max(len(comp.offsets), 1)
	return max(16/max(components+components/3, sampleBytes+sampleBytes/3), 4)
}

// tiling chooses a sheet's tiles. It sees them as the input lies: X runs along the input's rows, even after a turn.
// In a mix where only some layers have had a quarter turn, it sees them as the output lies.
type tiling struct {
	key   programKey
	sheet *sheet
	// swap says that every layer has its axes swapped, and bothWays that only some have.
	swap, bothWays bool
}

func newTiling(key programKey, s *sheet) tiling {
	swapped := 0
	for i := range s.layers {
		swapped += int(s.layers[i].args.swap)
	}
	return tiling{key, s, swapped > 0 && swapped == len(s.layers), swapped > 0 && swapped < len(s.layers)}
}

// samples gives how many of component c a layer makes for a tile, and how many more it needs before them,
// as its input lies.
func (t tiling) samples(l *layer, c int, tile image.Point) (count, margin image.Point) {
	sub, margin := l.kind.target(c)
	tile = transposed(tile, t.swap)
	return transposed(image.Pt(tile.X/sub.x, tile.Y/sub.y), l.args.swap != 0), transposed(margin, l.args.swap != 0)
}

// tileScheme is what differs between the two kernels.
type tileScheme struct {
	tileLimits
	// takes reports whether a pass of a layer can make so many columns at once.
	takes func(l *layer, pass, columns int) bool
	// layOut sets a layer's lines for a tile, and gives the floats of shared memory that they come to.
	layOut func(l *layer, tile image.Point) int
}

// choose starts from the largest tile within the limits, and shrinks it until it fits and every multiprocessor has work.
func (t tiling) choose(scheme tileScheme, processors int) cover {
	layers, limit, block := t.sheet.layers, scheme.size, transposed(t.key.block, t.swap)
	size := transposed(image.Pt(int(t.sheet.args.width), int(t.sheet.args.height)), t.swap)
	switch {
	case t.swap:
		limit.X /= 2 // for longer rows of output
	case t.bothWays:
		limit = image.Pt(narrowRows, narrowRows/2) // each side is rows of some input
	}
	tile := image.Pt(limit.X/block.X*block.X, limit.Y/block.Y*block.Y)

	for i := range layers {
		if t.bothWays && layers[i].args.swap != 0 {
			continue // its columns run down the tile, and are few enough
		}
		for pass := range layers[i].kind.passes() {
			for ; tile.X > block.X; tile.X -= block.X {
				if count, margin := t.samples(&layers[i], pass, tile); count.X+margin.X <= limit.X && scheme.takes(&layers[i], pass, count.X+margin.X) {
					break
				}
			}
		}
	}
	tile.X = roundUp(ceilDiv(size.X, ceilDiv(size.X, tile.X)), block.X) // as many tiles, but of even widths

	sharedBytes := func() (most int) {
		for i := range layers {
			most = max(most, 4*scheme.layOut(&layers[i], tile))
		}
		return most
	}
	tooLarge := func() bool {
		return sharedBytes() > scheme.sharedBytes || t.key.arrangement == mixed && tile.X*tile.Y > threads*block.X*block.Y
	}
	pictures := 1
	if t.key.arrangement == batched {
		pictures = len(layers)
	}
	tooFew := func() bool {
		return ceilDiv(size.X, tile.X)*ceilDiv(size.Y, tile.Y)*pictures < scheme.groupsEach*processors
	}
	// Threads take blocks in rounds, so a tile of several loses a whole round at a time.
	round := max(threads*block.X/tile.X, 1) * block.Y
	for tile.Y > block.Y && (tooFew() || tooLarge()) {
		switch {
		case scheme.inBands:
			tile.Y = roundUp(tile.Y/2, block.Y)
		case tile.Y > round:
			tile.Y = (tile.Y - 1) / round * round
		default:
			tile.Y -= block.Y
		}
	}
	for tile.X > block.X && tooLarge() {
		tile.X = roundUp(tile.X/2, block.X)
	}

	c := cover{tile: transposed(tile, t.swap), sharedBytes: sharedBytes()}
	for i := range t.key.out.components {
		if sub := t.key.out.subOf(i); t.key.out.has(i) {
			c.canvasFloats += tile.X * tile.Y / (sub.x * sub.y)
		}
	}
	return c
}

func linePitch(samples int) int { return lineMargin + roundUp(samples, 4) }

// wide has the stage and its weights first in shared memory, and then each component of the tile, as the output lies.
func (t tiling) wide(processors int) cover {
	takes := func(l *layer, pass, columns int) bool {
		run := l.kind.run(pass)
		return l.args.axes[pass][0].reach(columns)+run-1 <= stageColumns/run*run
	}
	layOut := func(l *layer, tile image.Point) int {
		floats := stageLines*stagePitch + weightFloats
		for c := range l.args.lines {
			if l.kind.reads(c) {
				count, margin := t.samples(l, c, tile)
				count, margin = transposed(count, l.args.swap != 0), transposed(margin, l.args.swap != 0)
				pitch := linePitch(count.X)
				l.args.lines[c] = linesArgs{origin: int32(floats + margin.Y*pitch + lineMargin), pitch: int32(pitch)}
				floats += (margin.Y + count.Y) * pitch
			}
		}
		return floats
	}
	return t.choose(tileScheme{wideLimits, takes, layOut}, processors)
}

// narrow has, for each pass, a table of vertical weights and then the rows that have been filtered across.
// Lines 0 and 1 are the passes' rows, and lines 2 and 3 their tables.
func (t tiling) narrow(processors int) cover {
	layOut := func(l *layer, tile image.Point) (floats int) {
		for pass := range l.kind.passes() {
			count, margin := t.samples(l, pass, tile)
			down, pitch := l.args.axes[pass][1], linePitch(count.X)
			l.args.lines[2+pass] = linesArgs{origin: int32(floats), pitch: tableRows}
			floats += (int(down.taps) + 1) * tableRows
			l.args.lines[pass] = linesArgs{origin: int32(floats + lineMargin), pitch: int32(pitch)}
			floats += l.kind.componentsIn(pass) * roundUp(down.travel(count.Y+margin.Y)+int(down.taps), rowsAtOnce) * pitch
		}
		return floats
	}
	return t.choose(tileScheme{narrowLimits, func(*layer, int, int) bool { return true }, layOut}, processors)
}

// hasNarrow reports whether the kind has a narrow kernel, which needs evenly spaced samples, alpha on the grid of
// the colour that it weights, and no palette or coarse chroma.
func (k *kind) hasNarrow() bool {
	even := k.in.cellPixels() <= 2 && k.in.planes[0].cellBytes%k.in.planes[0].cellPixels == 0
	return k.gather() < 0 && even && !k.in.hasPalette && !k.coarse() && (!k.readsAlpha || k.in.sub == s444)
}

// suitsNarrow reports whether the narrow kernel can draw the layers, and is the faster.
func suitsNarrow(layers []layer) bool {
	return !slices.ContainsFunc(layers, func(l layer) bool {
		for pass := range l.kind.passes() {
			across, down := l.args.axes[pass][0], l.args.axes[pass][1]
			reads := int(max(across.taps, down.taps))
			if pass == 0 { // the one that counts, and whose rows are all filtered before they are dropped
				reads = max(reads, wholeSamples(int64(across.taps)*down.stride(2)))
			}
			if across.repeat != 0 || across.hi < tapGroup || reads > narrowTaps {
				return true
			}
		}
		return false
	})
}
