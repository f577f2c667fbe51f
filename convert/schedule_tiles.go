package convert

import "image"

// This file has what the quads and wide schedules share. In both, a GPU's group of threads resamples a tile through shared
// memory.

// lineMargin is the floats before each line, which hold the sample before the tile and keep the rest aligned.
const lineMargin = 4

func linePitch(samples int) int { return lineMargin + roundUp(samples, 4) }

// tiling chooses a sheet's tiles. It measures them in the input's orientation: X runs along the input's rows, even after a turn.
// In a mix where only some layers have had a quarter turn, it uses the output's orientation instead.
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

// samples gives how many samples of component c a layer makes for a tile, and the margin that it needs before them. Both are in
// the orientation of the layer's input.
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
