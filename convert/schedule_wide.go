package convert

import "image"

// This file sizes the tiles of kernel/gpu_wide.h, which explains the terms, and lays their shared memory out.

const (
	stageColumns = 256
	stagePitch   = stageColumns + stageColumns/32
	stageLines   = 16
	weightFloats = 384

	// wideBytes leaves room in a multiprocessor's shared memory for several groups and for its cache.
	wideBytes = 32 << 10
	// wideGroups is how many groups a multiprocessor should be given, to keep it busy.
	wideGroups = 4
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

// layOutWide sets a layer's lines for a tile, and gives the bytes that they come to. The stage and its weights come first, and
// then each component of the tile, in the output's orientation.
func (t tiling) layOutWide(l *layer, tile image.Point) int {
	floats := stageLines*stagePitch + weightFloats
	for c := range l.kind.in.components {
		if l.kind.reads(c) {
			count, margin := t.samples(l, c, tile)
			count, margin = transposed(count, l.args.swap != 0), transposed(margin, l.args.swap != 0)
			pitch := linePitch(count.X)
			l.args.lines[c] = linesArgs{origin: int32(floats + margin.Y*pitch + lineMargin), pitch: int32(pitch)}
			floats += (margin.Y + count.Y) * pitch
		}
	}
	return 4 * floats
}

// widest gives the largest tile whose columns each have a thread, and whose input the stage holds at once.
func (t tiling) widest() image.Point {
	limit, block := image.Pt(threads, stageLines), transposed(t.key.block, t.swap)
	switch {
	case t.swap:
		limit.X /= 2 // for longer rows of output
	case t.bothWays:
		limit = image.Pt(threads/2, threads/4) // either side of the tile runs along the rows of some input
	}
	tile := image.Pt(limit.X/block.X*block.X, limit.Y/block.Y*block.Y)
	for i := range t.sheet.layers {
		l := &t.sheet.layers[i]
		if t.bothWays && l.args.swap != 0 {
			continue // its columns run down the tile, and are few enough
		}
		for pass := range l.kind.passes() {
			for run := l.kind.run(pass); tile.X > block.X; tile.X -= block.X {
				count, margin := t.samples(l, pass, tile)
				if columns := count.X + margin.X; columns <= limit.X && l.args.axes[pass][0].reach(columns)+run-1 <= stageColumns/run*run {
					break
				}
			}
		}
	}
	return tile
}

// wide starts from the largest tile, and shrinks it until it fits and every multiprocessor has work.
func (t tiling) wide(processors int) cover {
	layers, tile, block := t.sheet.layers, t.widest(), transposed(t.key.block, t.swap)
	size := transposed(image.Pt(int(t.sheet.args.width), int(t.sheet.args.height)), t.swap)
	tile.X = roundUp(ceilDiv(size.X, ceilDiv(size.X, tile.X)), block.X) // as many tiles, but of even widths

	sharedBytes := func() (most int) {
		for i := range layers {
			most = max(most, t.layOutWide(&layers[i], tile))
		}
		return most
	}
	tooLarge := func() bool {
		return sharedBytes() > wideBytes || t.key.arrangement == mixed && tile.X*tile.Y > threads*block.X*block.Y
	}
	tooFew := func() bool { return t.count(tile) < wideGroups*processors }
	// The work goes down a tile in bands whose heights are powers of two.
	for tile.Y > block.Y && (tooFew() || tooLarge()) {
		tile.Y = roundUp(tile.Y/2, block.Y)
	}
	for tile.X > block.X && tooLarge() {
		tile.X = roundUp(tile.X/2, block.X)
	}
	return t.coverWith(tile, sharedBytes())
}
