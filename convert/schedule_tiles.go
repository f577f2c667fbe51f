package convert

import (
	"image"
	"slices"
)

// The shape of tiled work; kernel/gpu_wide.h and gpu_narrow.h explain the terms.
const (
	stageColumns = 256
	stageLines   = 16
	weightFloats = 384
	stageFloats  = stageLines*(stageColumns+stageColumns/32) + weightFloats

	narrowRows = 64
	tableRows  = narrowRows + 4
	rowsAtOnce = 4
	tapGroup   = 4
	// narrowGroups is how many groups a multiprocessor should hold.
	narrowGroups = 7
	// narrowTaps is the most input samples under an output sample's windows for which the narrow way is the faster.
	narrowTaps = 8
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
	wideLimits   = tileLimits{image.Pt(threads, stageLines), 32 << 10, 4, true}
	narrowLimits = tileLimits{image.Pt(threads, narrowRows), 31000, 2, false}
)

// run is how many samples of a row a thread filters at once: about 16 sums, from 16 bytes a plane.
func (s sourceCode) run(pass int) int {
	comp := s.components[pass]
	if len(comp.offsets) > 2 {
		return 2 * len(comp.offsets)
	}
	components, sampleBytes := s.componentsIn(pass), s.planes[comp.plane].cellBytes/max(len(comp.offsets), 1)
	return max(16/max(components+components/3, sampleBytes), 4)
}

// tiling is a step's layers, seen as the input lies: X is along its rows.
type tiling struct {
	code
	step *step
	swap bool
}

func (c code) tiling(s *step) tiling {
	return tiling{c, s, len(s.layers) > 0 && s.layers[0].swap != 0}
}

// tilePass is one pass of one layer over a tile.
type tilePass struct {
	source  sourceCode
	pass    int
	axes    [2]axisArgs
	samples image.Point // in the tile
	margin  image.Point
}

// most gives the largest sum of a measure over the passes of one layer.
func (t tiling) most(tile image.Point, measure func(tilePass) int) (most int) {
	for i := range t.step.layers {
		l, sum := &t.step.layers[i], 0
		s := t.sources[l.source]
		for pass := range s.passes() {
			sub, margin := t.target(s, pass)
			grid := transposed(image.Pt(sub.x, sub.y), t.swap)
			sum += measure(tilePass{s, pass, l.axes[pass], image.Pt(tile.X/grid.X, tile.Y/grid.Y), transposed(margin, t.swap)})
		}
		most = max(most, sum)
	}
	return most
}

func (t tiling) every(tile image.Point, test func(tilePass) bool) bool {
	return t.most(tile, func(p tilePass) int { return int(flag(!test(p))) }) == 0
}

// schedule launches the largest tile within the limits whose columns fit, shortened until every
// multiprocessor has work.
func (t tiling) schedule(limits tileLimits, processors int, fits func(tilePass) bool, floats func(tile image.Point) int) {
	limit, unit := limits.size, transposed(t.block(), t.swap)
	size := transposed(image.Pt(int(t.step.args.width), int(t.step.args.height)), t.swap)
	if t.swap {
		limit.X /= 2 // for longer rows of output
	}
	tile := image.Pt(limit.X/unit.X*unit.X, limit.Y/unit.Y*unit.Y)
	for tile.X > unit.X && !t.every(tile, func(p tilePass) bool { return p.samples.X+p.margin.X <= limit.X && fits(p) }) {
		tile.X -= unit.X
	}
	tile.X = roundUp(ceilDiv(size.X, ceilDiv(size.X, tile.X)), unit.X)
	tooLarge := func() bool {
		return 4*floats(tile) > limits.sharedBytes || t.mode == modeMix && tile.X*tile.Y > threads*unit.X*unit.Y
	}
	tooFew := func() bool {
		return ceilDiv(size.X, tile.X)*ceilDiv(size.Y, tile.Y)*t.depth(t.step) < limits.groupsEach*processors
	}
	// Threads take blocks in rounds, so a tile of several loses a whole round at a time.
	round := max(threads*unit.X/tile.X, 1) * unit.Y
	for tile.Y > unit.Y && (tooLarge() || tooFew()) {
		switch {
		case limits.inBands:
			tile.Y = roundUp(tile.Y/2, unit.Y)
		case tile.Y > round:
			tile.Y = (tile.Y - 1) / round * round
		default:
			tile.Y -= unit.Y
		}
	}
	for tile.X > unit.X && tooLarge() {
		tile.X = roundUp(tile.X/2, unit.X)
	}
	t.cover(t.step, transposed(tile, t.swap), 4*floats(tile))
}

func linePitch(samples int) int { return roundUp(samples, 4) + 4 }

// scheduleWide sets the step's launch for the kernel that can do any.
func (c code) scheduleWide(s *step, processors int) {
	t := c.tiling(s)
	fitsStage := func(p tilePass) bool {
		run := p.source.run(p.pass)
		return p.axes[0].reach(p.samples.X+p.margin.X)+run-1 <= stageColumns/run*run
	}
	t.schedule(wideLimits, processors, fitsStage, func(tile image.Point) int {
		return stageFloats + t.most(tile, func(p tilePass) int { // as tile_origin has it
			samples, margin := transposed(p.samples, t.swap), transposed(p.margin, t.swap)
			made := p.source.componentsIn(p.pass) - p.pass*int(flag(p.source.alpha))
			return made * linePitch(samples.X) * (samples.Y + margin.Y)
		})
	})
}

// hasNarrow reports whether the program has the narrow kernel, which needs evenly spaced samples
// and alpha on the grid of the colour that it weights.
func (c code) hasNarrow() bool {
	return !slices.ContainsFunc(c.sources, func(s sourceCode) bool { return s.cellPixels() > 2 || s.alpha && s.sub != s444 })
}

// suitsNarrow reports whether the narrow kernel can do the step, given an aligned input, and should.
func (c code) suitsNarrow(s *step) bool {
	return c.hasNarrow() && c.tiling(s).every(image.Point{}, func(p tilePass) bool {
		across, down := p.axes[0], p.axes[1]
		reads := max(across.taps(), down.taps())
		if p.pass == 0 { // the one that counts, and whose rows are all filtered before they are dropped
			reads = max(reads, wholeSamples(int64(across.taps())*down.stride(2)))
		}
		return across.repeat == 0 && across.hi >= tapGroup && reads <= narrowTaps
	})
}

// scheduleNarrow sets the step's launch for the narrow kernel.
func (c code) scheduleNarrow(s *step, processors int) {
	t := c.tiling(s)
	t.schedule(narrowLimits, processors, func(tilePass) bool { return true }, func(tile image.Point) int {
		return t.most(tile, func(p tilePass) int { // as resample_narrow has it
			down := p.axes[1]
			rows := roundUp(down.travel(p.samples.Y+p.margin.Y)+down.taps(), rowsAtOnce)
			return (down.taps()+1)*tableRows + p.source.componentsIn(p.pass)*rows*linePitch(p.samples.X)
		})
	})
}
