package convert

import (
	"image"

	"github.com/gstgpu/gstgpu/device"
)

// The shape of the GPU's work; kernel/gpu_*.h explain the terms.
const (
	threads      = 128
	blocksAcross = 32
	stageColumns = 256
	stageLines   = 16
	stageFloats  = stageLines * (stageColumns + stageColumns/32)

	// sharedBudget leaves room for several groups on each multiprocessor.
	sharedBudget = 32 << 10
)

// pixelBytes is the most bytes that a pixel has in one plane, rounded up.
func (l *layout) pixelBytes() int {
	most := 0
	for _, p := range l.planes {
		most = max(most, ceilDiv(p.cellBytes, p.cellPixels))
	}
	return most
}

// block is the pixels that one thread writes: wide enough for 16-byte stores, if registers allow.
func (c code) block() image.Point {
	block := image.Pt(8, 2)
	switch {
	case c.extra == hostExtra:
		return c.hostBlock()
	case c.mode == modeRaw:
		return image.Pt(1, 1)
	case c.mode == modePixel:
		return image.Pt(c.out.cellPixels(), c.out.sub.y)
	case c.out.cellPixels() == 6 || c.hasDirect() && c.sources[0].cellPixels() == 6:
		block = image.Pt(12, 2)
	case c.out.pixelBytes() >= 4 && (c.mode == modeMix || c.ratio.in > 2*c.ratio.out):
		block = image.Pt(4, 2)
	case c.out.pixelBytes() >= 4:
		block = image.Pt(4, 4)
	}
	if c.hasDirect() {
		// The input under a block is whole cells.
		s := c.sources[0]
		if block.X*c.ratio.in%(c.ratio.out*s.cellPixels()) != 0 {
			block.X *= 2
		}
		if block.Y*c.ratio.in%(c.ratio.out*s.sub.y) != 0 {
			block.Y *= 2
		}
	}
	return block
}

// inPass mirrors in_pass.
func (s sourceCode) inPass(pass, c int) bool {
	return s.reads(c) && (c == alpha || !s.split || (c == 0) == (pass == 0))
}

// run is how many samples of a row a thread filters at once: about 16 sums, from 16 bytes a plane.
func (s sourceCode) run(pass int) int {
	comp := s.components[pass]
	if len(comp.offsets) > 2 {
		return 2 * len(comp.offsets)
	}
	components := 0
	for c := range s.components {
		components += int(flag(s.inPass(pass, c)))
	}
	sampleBytes := s.planes[comp.plane].cellBytes / max(len(comp.offsets), 1)
	return max(16/max(components+components/3, sampleBytes), 4)
}

// target is the grid that a component is resampled to, and margin the pixels needed before a tile.
func (c code) target(s sourceCode, comp int) (sub subsampling, margin image.Point) {
	if s.separate {
		return c.out.subOf(comp), image.Point{}
	}
	return s444, image.Pt(int(flag(c.out.cositedX)), int(flag(c.out.cositedY)))
}

// sharedBytes mirrors tile_origin.
func (c code) sharedBytes(tile image.Point) int {
	most := 0
	for _, s := range c.sources {
		floats := 0
		for comp := range s.components {
			if sub, margin := c.target(s, comp); s.reads(comp) {
				floats += (ceilDiv(tile.X, 4*sub.x)*4 + 4) * (tile.Y/sub.y + margin.Y)
			}
		}
		most = max(most, floats)
	}
	return 4 * (stageFloats + most)
}

// columnsFit reports whether a tile with so many pixels along the input's rows has a thread for
// each column, and needs no more input columns than the stage holds.
func (c code) columnsFit(layers []layerArgs, pixels int) (hasThreads, hasStage bool) {
	hasThreads, hasStage = true, true
	for i := range layers {
		l := &layers[i]
		s := c.sources[l.source]
		for pass := range s.passes() {
			sub, margin := c.target(s, pass)
			columns := pixels/sub.x + margin.X
			if l.swap != 0 {
				columns = pixels/sub.y + margin.Y
			}
			run := s.run(pass)
			hasThreads = hasThreads && columns <= threads
			hasStage = hasStage && l.axes[pass][0].reach(columns)+run-1 <= stageColumns/run*run
		}
	}
	return hasThreads, hasStage
}

func transposed(p image.Point, swap bool) image.Point {
	if swap {
		return image.Pt(p.Y, p.X)
	}
	return p
}

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }

// tile picks the largest tile that fits, then shortens it until every multiprocessor has work.
func (c code) tile(s *step, processors int) image.Point {
	swap := len(s.layers) > 0 && s.layers[0].swap != 0
	// Until the return, X is along the input's rows.
	unit := transposed(c.block(), swap)
	size := transposed(image.Pt(int(s.args.width), int(s.args.height)), swap)
	tile := image.Pt(threads/unit.X*unit.X, stageLines/unit.Y*unit.Y)
	for ; tile.X > unit.X; tile.X -= unit.X {
		if hasThreads, hasStage := c.columnsFit(s.layers, tile.X); hasThreads && hasStage {
			break
		}
	}
	tile.X = roundUp(ceilDiv(size.X, ceilDiv(size.X, tile.X)), unit.X)
	tooLarge := func() bool {
		return c.sharedBytes(transposed(tile, swap)) > sharedBudget || c.mode == modeMix && tile.X*tile.Y > threads*unit.X*unit.Y
	}
	tooFew := func() bool { return ceilDiv(size.X, tile.X)*ceilDiv(size.Y, tile.Y)*c.depth(s) < 4*processors }
	for tile.Y >= 2*unit.Y && (tooLarge() || tooFew()) {
		tile.Y = roundUp(tile.Y/2, unit.Y)
	}
	for tooLarge() {
		tile.X -= unit.X
	}
	return transposed(tile, swap)
}

// depth is the number of pictures that a step writes.
func (c code) depth(s *step) int {
	if c.mode == modeBatch {
		return len(s.layers)
	}
	return 1
}

// cover launches one group for each tile of the output.
func (c code) cover(s *step, tile image.Point, shared int) {
	s.args.tileW, s.args.tileH = int32(tile.X), int32(tile.Y)
	s.launch = device.Launch{
		Grid:   [3]int{ceilDiv(int(s.args.width), tile.X), ceilDiv(int(s.args.height), tile.Y), c.depth(s)},
		Block:  [3]int{threads, 1, 1},
		Shared: shared,
		Args:   s.args.bytes(c.mode),
	}
}

// scheduleTiles sets the step's launch for the tiled kernel.
func (c code) scheduleTiles(s *step, processors int) {
	tile := c.tile(s, processors)
	c.cover(s, tile, c.sharedBytes(tile))
}

// scheduleDirect sets the step's launch for the direct kernel.
func (c code) scheduleDirect(s *step) {
	s.useWindow()
	block := c.block()
	c.cover(s, image.Pt(blocksAcross*block.X, threads/blocksAcross*block.Y), 0)
}
