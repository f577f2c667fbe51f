package reference

import (
	"image"

	"github.com/gstgpu/gstgpu/convert"
)

// Expected is a picture in unrounded codes.
type Expected struct {
	convert.Picture
	components [4]*grid // alpha is there, from 0 to 1, whatever the format
}

// Plan is what the plan makes of in, which must hold the picture p.In.
func Plan(p convert.Plan, in *Frame) *Expected {
	e := blank(p.Out, p.Border)
	e.draw(&placement{
		in: describe(in, p.In), out: p.Out, crop: orAll(p.Crop, p.In), into: orAll(p.Into, p.Out), turn: p.Turn,
		weighted: Bits(p.In.Format, Alpha) > 0 && Bits(p.Out.Format, Alpha) > 0, Options: p.Options,
	}, 1, convert.Source)
	return e
}

// Scene is what the scene makes of in, which has a frame for each layer.
func Scene(s convert.Scene, in ...*Frame) *Expected {
	e := blank(s.Out, s.Background)
	if s.Checker {
		e.checker()
	}
	for i, l := range s.Layers {
		p := placement{out: s.Out, crop: orAll(l.Crop, l.In), into: l.Into, turn: l.Turn, premultiplied: l.Premultiplied, Options: s.Options}
		if l.Outline != (convert.Outline{}) || l.Label.Mask != nil {
			p.trim = newTrim(l, s.Out)
		}
		if !p.seen().Empty() {
			p.in, p.weighted = describe(in[i], l.In), Bits(l.In.Format, Alpha) > 0
			e.draw(&p, l.Alpha, l.Operator)
		}
	}
	return e
}

// Unchanged is the samples that f has.
func Unchanged(f *Frame) *Expected {
	return Plan(convert.Plan{In: f.Picture, Out: f.Picture}, f)
}

// describe reads f's bytes as the picture p.
func describe(f *Frame, p convert.Picture) *Frame {
	g := *f
	g.Picture = p
	return &g
}

// At gives the interval, in codes, that sample x, y of component c is in before rounding.
// The ends are equal unless the sample is ill-conditioned.
func (e *Expected) At(c, x, y int) (lo, hi float64) {
	v := e.components[c].at(x, y)
	if c == Alpha {
		v = v.times(e.top(Alpha))
	}
	return v.lo(), v.hi()
}

// top is the largest code of component c.
func (e *Expected) top(c int) float64 { return float64(int(1)<<Bits(e.Format, c) - 1) }

func blank(p convert.Picture, colour convert.ARGB) *Expected {
	channel := func(shift int) value { return value{mid: float64(colour>>shift&0xff) / 255} }
	rgb := [3]value{channel(16), channel(8), channel(0)}
	if isHDR(p.Colour) {
		rgb = lightBetween(convert.Colour{}, p.Colour, convert.Options{}).carry(rgb)
	}
	e, l, encode := &Expected{Picture: p}, layoutOf(p.Format), fromRGB(p)
	for c, v := range encode.carry(rgb) {
		if l.has(c) {
			zero, unit := coding(p, c)
			size := (&Frame{Picture: p}).Size(c)
			e.components[c] = flatGrid(image.Rectangle{Max: size}, v.times(unit).plus(value{mid: zero}).clamp(0, e.top(c)))
		}
	}
	alpha := value{mid: 1}
	if l.has(Alpha) {
		alpha = channel(24)
	}
	e.components[Alpha] = flatGrid(bounds(p), alpha)
	return e
}

func (e *Expected) checker() {
	e.components[Alpha] = flatGrid(bounds(e.Picture), value{mid: 1})
	for c, g := range e.components[:Alpha] {
		if g == nil {
			continue
		}
		step, grey := (e.top(c)+1)/256, c == 0 || IsRGB(e.Format)
		g.fill(g.rect, func(x, y int) value {
			if !grey {
				return value{mid: 128 * step}
			}
			return value{mid: float64(80+80*((x/8+y/8)%2)) * step}
		})
	}
}

// draw blends a picture into e.
func (e *Expected) draw(p *placement, opacity float64, op convert.Operator) {
	e.blend(p, p.render(), opacity, op)
}

func (e *Expected) blend(p *placement, picture [4]*grid, opacity float64, op convert.Operator) {
	l, seen := layoutOf(e.Format), p.seen()
	under := e.components[Alpha]
	own := newGrid(seen, func(x, y int) value { return picture[Alpha].at(x, y).clamp(0, 1) })
	over, replaced := p.coverage(own, under, opacity, l.has(Alpha))

	for c, canvas := range e.components[:Alpha] {
		if canvas == nil {
			continue
		}
		zero, unit := coding(e.Picture, c)
		top, rect := e.top(c), p.samples(c)
		subX, subY := l.sub(c)
		var columns, rows [][]tap
		for x := rect.Min.X; x < rect.Max.X; x++ {
			columns = append(columns, pixelsOf(subX, false, x))
		}
		for y := rect.Min.Y; y < rect.Max.Y; y++ {
			rows = append(rows, pixelsOf(subY, p.fields(), y))
		}
		canvas.fill(rect, func(x, y int) value {
			colour := picture[c].at(x, y).times(unit).plus(value{mid: zero}).clamp(0, top)
			across, down := columns[x-rect.Min.X], rows[y-rect.Min.Y]
			if p.trim != nil {
				colour = p.trim.paint(c, colour, points(across, down), own)
			}
			if op == convert.Source {
				return mix(canvas.at(x, y), colour, share(across, down, replaced, under, op))
			}
			return mix(canvas.at(x, y), colour, share(across, down, over, under, op))
		})
	}

	if l.has(Alpha) {
		under.fill(seen, func(x, y int) value {
			s, d := over.at(x, y), under.at(x, y)
			switch op {
			case convert.Source:
				return s.plus(product(d, p.uncovered(x, y)))
			case convert.Add:
				return s.plus(d).clamp(0, 1)
			default:
				return between(union(s.lo(), d.lo()), union(s.hi(), d.hi()))
			}
		})
	}
}

// coverage gives the alpha that the picture is blended with, and how far it replaces the colour under it if its
// operator is source.
func (p *placement) coverage(own, under *grid, opacity float64, outputHasAlpha bool) (over, replaced *grid) {
	if p.trim == nil {
		return newGrid(own.rect, func(x, y int) value { return own.at(x, y).times(opacity) }), flatGrid(own.rect, value{mid: 1})
	}
	over = newGrid(own.rect, func(x, y int) value {
		return product(p.trim.alpha(image.Pt(x, y), own.at(x, y)), p.trim.cover(image.Pt(x, y), 0)).times(opacity)
	})
	return over, newGrid(own.rect, func(x, y int) value {
		cover, s, d := p.trim.cover(image.Pt(x, y), 0), over.at(x, y), product(under.at(x, y), p.uncovered(x, y))
		switch {
		case !outputHasAlpha || cover.lo() == 1 || s.hi()+d.hi() == 0:
			return cover
		case s.lo()+d.lo() <= 0:
			return between(0, 1)
		}
		return between(s.lo()/(s.lo()+d.hi()), s.hi()/(s.hi()+d.lo()))
	})
}

// uncovered is how much of a pixel a rounded corner leaves out.
func (p *placement) uncovered(x, y int) value {
	if p.trim == nil {
		return value{}
	}
	return p.trim.cover(image.Pt(x, y), 0).times(-1).plus(value{mid: 1})
}

// product is for values that are not negative.
func product(a, b value) value { return between(a.lo()*b.lo(), a.hi()*b.hi()) }

func points(columns, rows []tap) (all []image.Point) {
	for _, row := range rows {
		for _, column := range columns {
			all = append(all, image.Pt(column.index, row.index))
		}
	}
	return all
}

func union(s, d float64) float64 { return s + d - s*d }

// share is how far the sample of the given pixels moves towards a layer whose alpha is over.
func share(columns, rows []tap, over, under *grid, op convert.Operator) value {
	var least, most struct{ part, whole float64 }
	for _, row := range rows {
		for _, column := range columns {
			pixel := image.Pt(column.index, row.index)
			if !pixel.In(under.rect) {
				continue
			}
			s, d := value{}, under.at(pixel.X, pixel.Y)
			if pixel.In(over.rect) {
				s = over.at(pixel.X, pixel.Y)
			}
			if op == convert.Source {
				d = value{mid: 1}
			}
			least.part, least.whole = least.part+s.lo(), least.whole+union(s.lo(), d.hi())
			most.part, most.whole = most.part+s.hi(), most.whole+union(s.hi(), d.lo())
		}
	}
	ratio := func(part, whole float64) float64 {
		if part <= 0 {
			return 0
		}
		return part / whole
	}
	return between(ratio(least.part, least.whole), ratio(most.part, most.whole))
}

// mix moves from a towards b by t, which is from 0 to 1.
func mix(a, b, t value) value {
	lerp := func(a, b, t float64) float64 { return a*(1-t) + b*t }
	if a.slack+b.slack+t.slack == 0 {
		return value{mid: lerp(a.mid, b.mid, t.mid)}
	}
	return between(
		min(lerp(a.lo(), b.lo(), t.lo()), lerp(a.lo(), b.lo(), t.hi())),
		max(lerp(a.hi(), b.hi(), t.lo()), lerp(a.hi(), b.hi(), t.hi())))
}
