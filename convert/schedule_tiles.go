package convert

import "image"

// What the GPU's two schedules for any geometry share. In both, a group of threads resamples a tile through shared memory.

// lineMargin is the floats before each line, which hold the sample before the tile and keep the rest aligned.
const lineMargin = 4

func linePitch(samples int) int { return lineMargin + roundUp(samples, 4) }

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

func (t tiling) coverWith(tile image.Point, sharedBytes int) cover {
	c := cover{tile: transposed(tile, t.swap), sharedBytes: sharedBytes}
	for i := range t.key.out.components {
		if sub := t.key.out.subOf(i); t.key.out.has(i) {
			c.canvasFloats += tile.X * tile.Y / (sub.x * sub.y)
		}
	}
	return c
}

// count is how many such tiles a launch has.
func (t tiling) count(tile image.Point) int {
	tile = transposed(tile, t.swap)
	each := ceilDiv(int(t.sheet.args.width), tile.X) * ceilDiv(int(t.sheet.args.height), tile.Y)
	if t.key.arrangement == batched {
		return each * len(t.sheet.layers)
	}
	return each
}
