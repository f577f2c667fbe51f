package convert

import "image"

// The shape of the host's work; kernel/cpu_*.h explain the terms.
const (
	// hostColumns keeps the lines of a strip in the cache nearest the core.
	hostColumns = 512
	// hostLanes is the most that a vector has, and hostGroupSamples how far before its first sample a line may start.
	hostLanes, hostGroupSamples = 16, 7 * 16
	// hostTableUnit is what a table of weights is rounded up to.
	hostTableUnit = 4 * hostLanes
	// hostGatherColumns keeps a decoded tile in the core's own cache.
	hostGatherColumns = 384
	// hostMixRows is the height of a scene's tiles, which are held whole while layers are drawn.
	hostMixRows = 32
	// hostTurnSide is the side of the tiles of a quarter turn, which are held whole too.
	hostTurnSide = 192
	// hostLeastPixels is the least work that is worth another thread.
	hostLeastPixels = 1 << 15

	// Each line has this many floats before and after it, and its length is rounded up to 16.
	lineBefore, lineAfter = 16, 144
	lineSlack             = lineBefore + 15 + lineAfter
)

// hostReach is how far around a tile the host decodes the input of a user's kernel.
func (k *kind) hostReach() int { return max(int(k.gatherAccess()), 0) }

// kernelDecodesOnHost reports whether a user's kernel that reads from anywhere has the decoding of its input compiled
// into it, which lets its loop be vectorised. Only the first operation can, as nothing but a matrix comes before it.
func (k *kind) kernelDecodesOnHost() bool {
	return k.gatherAccess() == anywhere && k.gather() == 0 && k.operations[0].kind == runKernel && !k.operations[0].dropsAlpha
}

func (key programKey) coverOnHost(s *sheet, processors int) cover {
	size := image.Pt(int(s.args.width), int(s.args.height))
	work, widest := size.X*size.Y, size.X
	for i := range s.layers {
		axes := &s.layers[i].args.axes[0]
		work = max(work, int(axes[0].hi-axes[0].lo)*int(axes[1].hi-axes[1].lo))
		widest = max(widest, int(axes[0].hi-axes[0].lo)/2)
	}
	// Twice as many bands as threads evens out their loads.
	bands := 1
	if processors > 1 {
		bands = max(min(2*processors, work/hostLeastPixels), 1)
	}
	tile := image.Pt(roundUp(ceilDiv(size.X, ceilDiv(widest, hostColumns)), hostTableUnit*key.out.cellPixels()/min(key.out.cellPixels(), 2)), roundUp(ceilDiv(size.Y, bands), max(key.out.sub.y, 2)))
	switch reach := key.hostReach(); {
	case key.schedule == hostDirect:
		return cover{tile: image.Pt(size.X, roundUp(tile.Y, key.block.Y)), sharedBytes: 4 * 2 * (size.X + lineSlack)}
	case key.schedule == picking, key.schedule == matrixOnly:
		// Picking takes a number and a little more for each byte of a row, which has up to four a pixel. The matrix takes six lines.
		return cover{tile: image.Pt(size.X, tile.Y), sharedBytes: 4 * 6 * (size.X + 1 + lineSlack)}
	case key.schedule == columns:
		return key.coverInColumns(s, tile.Y)
	case key.arrangement == mixed:
		tile.Y = min(tile.Y, hostMixRows)
	case s.layers[0].args.swap != 0:
		tile = image.Pt(hostTurnSide, hostTurnSide)
	case reach > 0:
		// The decoded tile should stay in the core's own cache, and be mostly its own pixels.
		tile = image.Pt(min(tile.X, hostGatherColumns), min(tile.Y, 32+4*reach))
	}
	c := cover{tile: tile}
	if key.arrangement == mixed {
		c.canvasFloats = 4 * tile.Y * roundUp(tile.X+lineSlack, 16)
	}
	c.sharedBytes = 4 * (c.canvasFloats + scratchFloats(s.layers, tile))
	return c
}

// scratchFloats bounds what make_tile takes, beside a mix's canvas.
func scratchFloats(layers []layer, tile image.Point) int {
	const (
		rowsLines    = 2*4 + 2         // a Rows
		painterLines = rowsLines + 4*4 // a Painter's own
	)
	most := 0
	for i := range layers {
		l, floats, area := &layers[i], 0, tile.Add(image.Pt(2, 2))
		if reach := l.kind.hostReach(); reach > 0 {
			area = area.Add(image.Pt(2*reach, 2*reach))
			floats += 4*(area.X+2*hostLanes)*area.Y + lineSlack
		}
		for pass := range l.kind.passes() {
			across, down, size := l.args.axes[pass][0], l.args.axes[pass][1], transposed(area, l.args.swap != 0)
			// An output has no more lanes than twice the input samples that it moves on by.
			parts := min(2*across.travel(2), hostLanes)
			size = size.Add(image.Pt(hostTableUnit, hostTableUnit))
			lanes, taps := size.X*parts, across.mostTaps()+parts
			floats += 2*lanes + size.X*taps + size.Y*(down.mostTaps()+2) + 6*lineSlack
			floats += 4 * (across.reach(size.X) + hostGroupSamples + taps + lanes + 2*lineSlack)
			if l.args.swap != 0 {
				floats += 4 * ((area.X+2*hostLanes)*(area.Y+hostLanes) + 2*lineSlack)
			}
		}
		most = max(most, floats)
	}
	return (painterLines+rowsLines)*(tile.X+lineSlack) + most
}
