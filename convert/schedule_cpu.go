package convert

import (
	"image"
	"slices"
)

// The shape of the host's work; kernel/cpu_*.h explain the terms.
const (
	// hostColumns keeps the lines of a strip in the cache nearest the core.
	hostColumns = 1024
	// hostUnit is whole cells of every format, and whole vectors.
	hostUnit = 48
	// hostMixRows is the height of a scene's tiles, which are held whole while layers are drawn.
	hostMixRows = 32
	// hostTurnSide is the side of the tiles of a quarter turn, which are held whole too.
	hostTurnSide = 96
	// hostLeastPixels is the least work that is worth another thread.
	hostLeastPixels = 1 << 15

	// hostDirectPixels is the least input that is worth compiling a direct kernel for.
	hostDirectPixels = 1 << 17

	// lineSlack is what take_floats adds to a line at most.
	lineSlack = 16 + 15 + 144
)

// scheduleHost sets the step's launch.
func (c code) scheduleHost(s *step, processors int) {
	size := image.Pt(int(s.args.width), int(s.args.height))
	work, widest := size.X*size.Y, size.X
	for i := range s.layers {
		axes := &s.layers[i].axes[0]
		work = max(work, int(axes[0].hi-axes[0].lo)*int(axes[1].hi-axes[1].lo))
		widest = max(widest, int(axes[0].hi-axes[0].lo)/2)
	}
	// Twice as many bands as threads evens out their loads.
	bands := 1
	if processors > 1 {
		bands = max(min(2*processors, work/hostLeastPixels), 1)
	}
	tile := image.Pt(roundUp(ceilDiv(size.X, ceilDiv(widest, hostColumns)), hostUnit), roundUp(ceilDiv(size.Y, bands), 2))
	if c.mode == modeMix {
		tile.Y = min(tile.Y, hostMixRows)
	} else if s.layers[0].swap != 0 {
		tile = image.Pt(hostTurnSide, hostTurnSide)
	}
	if c.extra == hostExtra {
		s.useWindow()
		c.cover(s, image.Pt(size.X, roundUp(tile.Y, c.block().Y)), 0)
		return
	}
	c.cover(s, tile, 4*c.scratchFloats(s, tile))
}

// hostBlock is the smallest block whose runs suit the lanes.
func (c code) hostBlock() image.Point {
	block := image.Pt(1, max(c.out.sub.y, c.sources[0].sub.y*c.ratio.out))
	for !c.runsSuitLanes(block.X) && block.X < 16 {
		block.X *= 2
	}
	return block
}

// runsSuitLanes reports whether, under a block of some width, each plane has whole cells and a few
// whole words. A plane of chroma that is read may have half a word. Long runs take too many shuffles.
func (c code) runsSuitLanes(width int) bool {
	const runWords = 8
	suit := func(planes []planeLayout, pixels int, read bool) bool {
		return !slices.ContainsFunc(planes, func(p planeLayout) bool {
			bytes := pixels / p.cellPixels * p.cellBytes
			half := read && bytes == 2 && p.cellPixels == 2
			return pixels%p.cellPixels != 0 || bytes%4 != 0 && !half || bytes > 4*runWords
		})
	}
	return width*c.ratio.in%c.ratio.out == 0 && suit(c.out.planes, width, false) && suit(c.sources[0].planes, width*c.ratio.in/c.ratio.out, true)
}

// vectorises reports whether a direct kernel would beat the general one on the host. A change of
// light outweighs all else.
func (c code) vectorises() bool {
	return c.sources[0].light.decode == noCurve && c.runsSuitLanes(c.block().X)
}

// scratchFloats bounds what make_tile takes.
func (c code) scratchFloats(s *step, tile image.Point) int {
	const (
		rowsLines    = 2 * 4           // a Rows
		painterLines = rowsLines + 3*4 // a Painter's own
		cellSamples  = 6
	)
	lines := painterLines + rowsLines
	if c.mode == modeMix {
		lines = painterLines + tile.Y*4
	}
	most := 0
	for i := range s.layers {
		l, floats := &s.layers[i], 0
		for pass := range c.sources[l.source].passes() {
			axis, columns := l.axes[pass][0], transposed(tile, l.swap != 0).X+1
			table := (columns+16)*(axis.taps()+1) + 2*lineSlack
			floats += table + 4*(axis.reach(columns)+cellSamples+axis.taps()+columns+2*lineSlack)
			if l.swap != 0 {
				floats += 4 * ((tile.X+1)*(tile.Y+1) + lineSlack)
			}
		}
		most = max(most, floats)
	}
	return lines*(tile.X+lineSlack) + most
}
