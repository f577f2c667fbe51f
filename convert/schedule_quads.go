package convert

import "image"

// This file sizes the tiles of kernel/gpu_quads.h, which explains the terms, and lays their shared memory out.

const (
	// mostQuadBytes is the shared memory that a group can have on any GPU.
	mostQuadBytes = 48 << 10
	// blocksDown neighbouring threads take a stack of blocks, one under the other. They then read the same columns of the stage
	// in different rows, which lie in different banks. A tile is at least leastBlocksAcross stacks wide, which is one warp.
	blocksDown        = 4
	leastBlocksAcross = warp / blocksDown
	warp              = 32
)

// hasQuads reports whether the kind can use the quads schedule, which needs cells that fit evenly in a run and in a block.
func (k *kind) hasQuads() bool {
	return k.gather() < 0 && 4%k.in.cellPixels() == 0 && 4%k.out.cellPixels() == 0 && !k.coarse()
}

// quadRows is how many rows a quad of the pass holds.
func (k *kind) quadRows(pass int) int { return [...]int{1: 4, 2: 2, 3: 1, 4: 1}[k.componentsIn(pass)] }

// quadRun is how many columns a thread filters at once.
func (w fixedWindows) quadRun(k *kind, pass int) int {
	if w.slide[pass] > 0 && k.quadRows(pass) == 1 {
		return 2
	}
	if c := k.in.components[pass]; k.componentsIn(pass) == 1 && k.in.planes[c.plane].cellBytes == len(c.offsets) {
		return 8
	}
	return 4
}

// quadBlock reports whether blocks must be 4 by 4, so that they are whole quads whichever way the input lies. All the
// programs of a mix or a batch have the same blocks.
func (k *kind) quadBlock() bool { return k.arrangement != single || k.quadRows(0) > 1 }

// quadRoom gives how many groups of threads a multiprocessor should hold at once, which limits their registers, and how much
// shared memory each can then have. It gives fewer groups where a block has many values, or where larger tiles save much work.
func (key programKey) quadRoom() (groups, sharedBytes int) {
	if key.arrangement == mixed || key.quadBlock() && !key.separate || key.windows.slide[0] > 0 {
		return 4, mostQuadBytes
	}
	return 6, 36 << 10
}

// stageOf gives the most input columns that a pass's stage has to hold for a tile, and the number of quads in each column.
func (t tiling) stageOf(l *layer, pass int, tile image.Point) (columns, quads int) {
	count, margin := t.samples(l, pass, tile)
	across, run := l.args.axes[pass][0], t.key.windows.quadRun(l.kind, pass)
	if columns = across.travel(count.X+margin.X) + int(across.taps); t.key.windows.slide[pass] == 0 {
		columns = min(columns, int(across.hi-across.lo))
	}
	return roundUp(columns+run-1, run), ceilDiv(count.Y+margin.Y, l.kind.quadRows(pass))
}

// layOutQuads sets a layer's lines for a tile, and gives the bytes that they come to. Lines 0 and 1 are the passes'
// stages. Then each pass has the tables of its columns and of its rows.
func (t tiling) layOutQuads(l *layer, tile image.Point) int {
	floats := 0
	for pass := range l.kind.passes() {
		columns, quads := t.stageOf(l, pass, tile)
		// The first run may start part of the way through a group of 8 columns. With an odd pitch, each row of quads starts in another bank.
		pitch := (columns+8-t.key.windows.quadRun(l.kind, pass))*9/8 | 1
		l.args.lines[pass] = linesArgs{origin: int32(floats), pitch: int32(pitch)}
		floats += 4 * quads * pitch

		count, _ := t.samples(l, pass, tile)
		for axis, pitch := range [2]int{linePitch(count.X), roundUp(quads*l.kind.quadRows(pass), 4)} {
			l.args.lines[2+2*pass+axis] = linesArgs{origin: int32(floats + lineMargin*(1-axis)), pitch: int32(pitch)}
			floats += pitch * int(1+l.args.axes[pass][axis].taps+(slidingRows-1)*t.key.windows.slide[pass])
		}
	}
	return 4 * floats
}

func (t tiling) quadBytes(tile image.Point) (most int) {
	for i := range t.sheet.layers {
		most = max(most, t.layOutQuads(&t.sheet.layers[i], tile))
	}
	return most
}

// quadUnit is what a tile's sides are multiples of, and leastQuadTile the smallest that is worth a group of threads.
func (t tiling) quadUnit() image.Point {
	return transposed(image.Pt(t.key.block.X, blocksDown*t.key.block.Y), t.swap)
}

func (t tiling) leastQuadTile() image.Point {
	return transposed(image.Pt(leastBlocksAcross*t.key.block.X, blocksDown*t.key.block.Y), t.swap)
}

// quads chooses the tile for the quads schedule. It starts with one block for each thread, and narrows the tile until it fits in
// shared memory and every multiprocessor has work. Except in a mix, it then makes the tile taller while both still hold.
func (t tiling) quads(processors int) cover {
	unit, least := t.quadUnit(), t.leastQuadTile()
	size := transposed(image.Pt(int(t.sheet.args.width), int(t.sheet.args.height)), t.swap)
	groups, room := t.key.quadRoom()
	suits := func(tile image.Point, groupsEach int) bool {
		return t.count(tile) >= groupsEach*processors && t.quadBytes(tile) <= room
	}
	tile := image.Pt(least.X*threads/warp, least.Y)
	for tile.X > least.X && !suits(tile, 2) {
		tile.X = max((tile.X-tile.X/16-1)/unit.X*unit.X, least.X)
	}
	if tile.X = t.thriftiest(tile, size.X); t.key.arrangement != mixed {
		for tile.Y < 64 && suits(image.Pt(tile.X, 2*tile.Y), groups) {
			tile.Y *= 2
		}
	}
	return t.coverWith(tile, t.quadBytes(tile))
}

// thriftiest gives the cheapest width from the tile's own down to three quarters of it, for a picture that is whole pixels wide.
// Widths differ mostly in how many threads of a warp they leave idle.
func (t tiling) thriftiest(tile image.Point, whole int) (width int) {
	if len(t.sheet.layers) == 0 {
		return tile.X
	}
	// The costs are about the instructions that a warp spends on a tile's tables, on a block, and on one tap of a column.
	const tileCost, blockCost, tapCost = 1000, 350, 10
	l, unit, cheapest := &t.sheet.layers[0], t.quadUnit(), 0
	for least := max(tile.X*3/4, t.leastQuadTile().X); tile.X >= least; tile.X -= unit.X {
		cost := tileCost + blockCost*ceilDiv(tile.X*tile.Y/(t.key.block.X*t.key.block.Y), warp)
		for pass := range l.kind.passes() {
			columns, quads := t.stageOf(l, pass, tile)
			run := t.key.windows.quadRun(l.kind, pass)
			if t.key.windows.slide[pass] > 0 {
				stacked := slidingRows / l.kind.quadRows(pass)
				columns, run, quads = columns*stacked, run*stacked, quads/stacked
			}
			cost += tapCost * run * int(l.args.axes[pass][1].taps) * ceilDiv(columns/run*quads, warp)
		}
		if cost *= ceilDiv(whole, tile.X); width == 0 || cost < cheapest {
			width, cheapest = tile.X, cost
		}
	}
	return width
}
