package reference

import (
	"image"
	"math"

	"github.com/gstgpu/gstgpu/convert"
)

const (
	// alphaFloor is added to alpha when it weights colour.
	alphaFloor = 1.0 / (1 << 20)
	// nearZero is where a quantity becomes ill-conditioned, as a share of its full scale.
	nearZero = 1.0 / 16
	// weightError is how far a filter weight may be off there, as a share of the largest.
	weightError = 1.0 / (1 << 21)
)

// placement is one picture on its way into a rectangle of the output.
type placement struct {
	in         *Frame
	out        convert.Picture
	crop, into image.Rectangle
	turn       convert.Turn
	// weighted says that colour is weighted by alpha.
	weighted bool
	// premultiplied says that the input's colour has been weighted already.
	premultiplied bool
	// trim is nil unless the picture is a layer of a scene.
	trim *trim
	convert.Options
}

// seen is the pixels of the output that the picture is drawn in.
func (p *placement) seen() image.Rectangle { return p.into.Intersect(bounds(p.out)) }

func across(r image.Rectangle) span { return span{r.Min.X, r.Max.X} }
func down(r image.Rectangle) span   { return span{r.Min.Y, r.Max.Y} }

func rectOf(x, y span) image.Rectangle { return image.Rect(x.lo, y.lo, x.hi, y.hi) }

func bounds(p convert.Picture) image.Rectangle { return image.Rect(0, 0, p.Width, p.Height) }

func orAll(r image.Rectangle, p convert.Picture) image.Rectangle {
	if r == (image.Rectangle{}) {
		return bounds(p)
	}
	return r
}

// turns says, for each turn, whether the output's x and y run along the input's y and x, and
// whether each runs backwards.
var turns = map[convert.Turn]struct{ swapped, backX, backY bool }{
	convert.NoTurn:         {false, false, false},
	convert.FlipHorizontal: {false, true, false},
	convert.FlipVertical:   {false, false, true},
	convert.Rotate180:      {false, true, true},
	convert.Transpose:      {true, false, false},
	convert.Rotate90:       {true, true, false},
	convert.Rotate270:      {true, false, true},
	convert.Transverse:     {true, true, true},
}

// fields reports whether the even and the odd rows are treated as two pictures.
func (p *placement) fields() bool {
	from, to := layoutOf(p.in.Format).subY, layoutOf(p.out.Format).subY
	if least := max(4, 2*from, 2*to); !p.in.Interlaced || turns[p.turn].swapped || p.crop.Dy() < least || p.into.Dy() < least {
		return false
	}
	rowsCopied := p.Blur == 0 && p.crop.Dy() == p.into.Dy() && p.into.Min.Y%to == 0 && p.sameSiting() && from > 1 && from == to && p.byComponent()
	return !rowsCopied
}

func (p *placement) sameSiting() bool {
	in, out := p.in.Colour, p.out.Colour
	return in.CositedX == out.CositedX && in.CositedY == out.CositedY
}

// byComponent reports whether each component goes straight to its grid in the output.
func (p *placement) byComponent() bool {
	from, to := layoutOf(p.in.Format), layoutOf(p.out.Format)
	oneMatrix := from.grey() || to.grey() || lumaOf(p.in.Colour.Matrix) == lumaOf(p.out.Colour.Matrix)
	return from.rgb == to.rgb && (from.rgb || oneMatrix) && lightBetween(p.in.Colour, p.out.Colour, p.Options) == nil
}

func lattices(p convert.Picture, c int) (x, y lattice) {
	subX, subY := layoutOf(p.Format).sub(c)
	return lattice{subX, p.Colour.CositedX}, lattice{subY, p.Colour.CositedY}
}

// kernel is the taps of every column and row of a rectangle of output samples.
type kernel struct {
	rect          image.Rectangle
	columns, rows [][]tap
	swapped       bool
}

func (p *placement) kernel(c int, toX, toY lattice, rect image.Rectangle) kernel {
	turn := turns[p.turn]
	x := axis{crop: across(p.crop), into: across(p.into), reversed: turn.backX, Options: p.Options}
	y := axis{crop: down(p.crop), into: down(p.into), reversed: turn.backY, Options: p.Options, fields: p.fields()}
	x.sameSiting, y.sameSiting = p.sameSiting(), p.sameSiting()
	fromX, fromY := lattices(p.in.Picture, c)
	if turn.swapped {
		x.crop, y.crop, fromX, fromY = y.crop, x.crop, fromY, fromX
	}
	k := kernel{rect: rect, swapped: turn.swapped}
	for j := rect.Min.X; j < rect.Max.X; j++ {
		k.columns = append(k.columns, x.taps(fromX, toX, j))
	}
	for j := rect.Min.Y; j < rect.Max.Y; j++ {
		k.rows = append(k.rows, y.taps(fromY, toY, j))
	}
	return k
}

// apply filters src along the output's rows and then along its columns.
func (k kernel) apply(src *grid) *grid {
	lines, at := down(src.rect), src.at
	if k.swapped {
		lines, at = across(src.rect), func(x, y int) value { return src.at(y, x) }
	}
	half := newGrid(rectOf(across(k.rect), lines), func(x, y int) (sum value) {
		for _, t := range k.columns[x-k.rect.Min.X] {
			sum.mid += t.weight * at(t.index, y).mid
		}
		return sum
	})
	return newGrid(k.rect, func(x, y int) (sum value) {
		for _, t := range k.rows[y-k.rect.Min.Y] {
			sum.mid += t.weight * half.at(x, t.index).mid
		}
		return sum
	})
}

// envelope has every weight raised to the largest, so that applying it and multiplying by
// weightError bounds what errors in the weights can do.
func (k kernel) envelope() kernel {
	raise := func(lines [][]tap) [][]tap {
		raised := make([][]tap, len(lines))
		for i, taps := range lines {
			largest := 0.0
			for _, t := range taps {
				largest = max(largest, math.Abs(t.weight))
			}
			for _, t := range taps {
				raised[i] = append(raised[i], tap{t.index, largest})
			}
		}
		return raised
	}
	return kernel{k.rect, raise(k.columns), raise(k.rows), k.swapped}
}

// source reads the samples of component c that the crop touches.
func (p *placement) source(c int) *grid {
	l := layoutOf(p.in.Format)
	subX, subY := l.sub(c)
	zero, unit := coding(p.in.Picture, c)
	return newGrid(rectOf(across(p.crop).touched(subX), down(p.crop).touched(subY)), func(x, y int) value {
		return value{mid: (float64(p.in.read(l, c, x, y)) - zero) / unit}
	})
}

// sourceWeights is the weight of each sample of component c: the mean alpha of its pixels.
func (p *placement) sourceWeights(c int, rect image.Rectangle) *grid {
	alpha := p.source(Alpha)
	subX, subY := layoutOf(p.in.Format).sub(c)
	k := kernel{rect: rect}
	for x := rect.Min.X; x < rect.Max.X; x++ {
		k.columns = append(k.columns, evenly(within(across(p.crop), false, pixelsOf(subX, false, x))))
	}
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		k.rows = append(k.rows, evenly(within(down(p.crop), p.fields(), pixelsOf(subY, p.fields(), y))))
	}
	weights := k.apply(alpha)
	for i := range weights.mid {
		weights.mid[i] += alphaFloor
	}
	return weights
}

// within moves taps that are outside s to its edge, or to the edge of their field.
func within(s span, fields bool, taps []tap) []tap {
	for i, t := range taps {
		src := whole(s)
		if fields {
			src = oneField(s, t.index&1)
		}
		taps[i].index = src.nearestTo(t.index)
	}
	return taps
}

func evenly(taps []tap) []tap {
	for i := range taps {
		taps[i].weight = 1
	}
	return normalised(taps)
}

// resample takes component c of the input to the samples rect of the given lattices.
func (p *placement) resample(c int, toX, toY lattice, rect image.Rectangle) *grid {
	if !layoutOf(p.in.Format).has(c) {
		if c == Alpha {
			return flatGrid(rect, value{mid: 1})
		}
		return flatGrid(rect, value{})
	}
	k, src := p.kernel(c, toX, toY, rect), p.source(c)
	if !p.weighted {
		return k.apply(src)
	}
	if c == Alpha {
		alpha, envelope := k.apply(src), k.envelope().apply(src)
		return newGrid(rect, func(x, y int) value {
			a := alpha.at(x, y)
			if math.Abs(a.mid) < nearZero {
				a.slack = weightError * envelope.at(x, y).mid
			}
			return a
		})
	}
	weights := p.sourceWeights(c, src.rect)
	if p.premultiplied {
		return p.divided(c, k, src, weights)
	}
	for i, w := range weights.mid {
		src.mid[i] *= w
	}
	sums, totals, envelope := k.apply(src), k.apply(weights), k.envelope().apply(weights)
	return newGrid(rect, func(x, y int) value {
		sum, total := sums.at(x, y), totals.at(x, y)
		if math.Abs(total.mid) < nearZero {
			total.slack = weightError * envelope.at(x, y).mid
			sum.slack = total.slack // no sample is much over 1
		}
		return quotient(sum, total)
	})
}

// divided filters premultiplied colour as it is, divides it by the filtered alpha, and limits it to the input's codes.
func (p *placement) divided(c int, k kernel, src, weights *grid) *grid {
	sums, totals, envelope := k.apply(src), k.apply(weights), k.envelope().apply(flatGrid(src.rect, value{mid: 1}))
	return newGrid(k.rect, func(x, y int) value {
		sum, total := sums.at(x, y), totals.at(x, y)
		if math.Abs(total.mid) < nearZero {
			total.slack = weightError * envelope.at(x, y).mid
			sum.slack = total.slack
		}
		return held(p.in.Picture, c, quotient(sum, total))
	})
}

func quotient(a, b value) value {
	if b.mid == 0 {
		return value{0, anything}
	}
	least, q := math.Abs(b.mid)-b.slack, a.mid/b.mid
	if least <= 0 {
		return value{max(-1, min(q, 1)), anything}
	}
	return value{q, min(anything, (a.slack+math.Abs(q)*b.slack)/least)}
}

// averageDown takes full-resolution chroma to the samples rect of the output. alpha weights it
// when the placement is weighted.
func (p *placement) averageDown(full, alpha *grid, rect image.Rectangle) *grid {
	toX, toY := lattices(p.out, 1)
	if toX.sub == 1 && toY.sub == 1 {
		return full
	}
	if p.fields() {
		toY.cosited = false // a field's two nearest rows are weighted 3:1 or 1:3 whatever the siting
	}
	var columns, rows [][]tap
	for x := rect.Min.X; x < rect.Max.X; x++ {
		columns = append(columns, within(across(full.rect), false, averaging(toX, false, x)))
	}
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		rows = append(rows, within(down(full.rect), p.fields(), averaging(toY, p.fields(), y)))
	}
	return newGrid(rect, func(x, y int) value {
		var sum, total value
		for _, row := range rows[y-rect.Min.Y] {
			for _, column := range columns[x-rect.Min.X] {
				weight := value{mid: 1}
				if p.weighted {
					weight = alpha.at(column.index, row.index).plus(value{mid: alphaFloor})
				}
				weight = weight.times(row.weight * column.weight)
				v := full.at(column.index, row.index)
				sum = sum.plus(v.times(weight.mid)).plus(value{slack: weight.slack * (math.Abs(v.mid) + v.slack)})
				total = total.plus(weight)
			}
		}
		return quotient(sum, total)
	})
}

// samples is the samples of the output's component c that the picture can touch.
func (p *placement) samples(c int) image.Rectangle {
	subX, subY := layoutOf(p.out.Format).sub(c)
	seen := p.seen()
	rows := down(seen).touched(subY)
	if subY > 1 && p.fields() {
		pairs := down(seen).touched(2 * subY)
		rows = span{2 * pairs.lo, min(2*pairs.hi, ceilDiv(p.out.Height, subY))}
	}
	return rectOf(across(seen).touched(subX), rows)
}

// render gives the picture in the output's components, each on the output's grid for it.
// Alpha is there whether or not the output has it.
func (p *placement) render() (out [4]*grid) {
	if p.byComponent() {
		for c := range out {
			if layoutOf(p.out.Format).has(c) || c == Alpha {
				toX, toY := lattices(p.out, c)
				out[c] = p.resample(c, toX, toY, p.samples(c))
			}
		}
		return out
	}

	rect := p.seen()
	for c := range out {
		out[c] = p.resample(c, everyPixel, everyPixel, rect)
	}
	decode, change, encode := toRGB(p.in.Picture), lightBetween(p.in.Colour, p.out.Colour, p.Options), fromRGB(p.out)
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		for x := rect.Min.X; x < rect.Max.X; x++ {
			rgb := decode.carry([3]value{out[0].at(x, y), out[1].at(x, y), out[2].at(x, y)})
			for c, v := range encode.carry(change.carry(rgb)) {
				out[c].set(x, y, v)
			}
		}
	}
	for c := 1; c <= 2; c++ {
		out[c] = p.averageDown(out[c], out[Alpha], p.samples(c))
	}
	return out
}
