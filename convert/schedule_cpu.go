package convert

import "image"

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
	c.cover(s, tile, 4*c.scratchFloats(s, tile))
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
