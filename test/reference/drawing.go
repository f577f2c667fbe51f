package reference

import (
	"image"
	"math"

	"github.com/gstgpu/gstgpu/convert"
)

// Drawing is a frame and the marks on it, as docs/overlays.md defines them. The marks are laid on each other pixel by
// pixel, and the result on the frame.
type Drawing struct {
	frame *Frame
	// marks has their colours, in codes and multiplied by alpha, and then alpha.
	marks [4]*grid
}

// NewDrawing starts with no marks.
func NewDrawing(f *Frame) *Drawing {
	d := &Drawing{frame: f}
	for c := range d.marks {
		d.marks[c] = flatGrid(bounds(f.Picture), value{})
	}
	return d
}

// lay adds a mark, whose colour in codes and whose alpha a function gives.
func (d *Drawing) lay(r image.Rectangle, at func(x, y int) ([3]value, float64)) {
	r = r.Intersect(bounds(d.frame.Picture))
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			colour, alpha := at(x, y)
			for c, v := range append(colour[:], value{mid: 1}) {
				d.marks[c].set(x, y, d.marks[c].at(x, y).times(1-alpha).plus(v.times(alpha)))
			}
		}
	}
}

// codes converts SDR R'G'B'.
func (d *Drawing) codes(sdr [3]float64) (codes [3]value) {
	p := d.frame.Picture
	rgb, encode := [3]value{{mid: sdr[0]}, {mid: sdr[1]}, {mid: sdr[2]}}, fromRGB(p)
	if isHDR(p.Colour) {
		rgb = lightBetween(convert.Colour{}, p.Colour, convert.Options{}).carry(rgb)
	}
	for c, v := range encode.carry(rgb) {
		if bits := Bits(p.Format, c); bits > 0 {
			zero, unit := coding(p, c)
			codes[c] = v.times(unit).plus(value{mid: zero}).clamp(0, float64(int(1)<<bits-1))
		}
	}
	return codes
}

func (d *Drawing) flat(c convert.ARGB) ([3]value, float64) {
	channel := func(shift int) float64 { return float64(c>>shift&0xff) / 255 }
	return d.codes([3]float64{channel(16), channel(8), channel(0)}), channel(24)
}

// Outline draws a line just inside the part of a rectangle that is in the frame.
func (d *Drawing) Outline(r image.Rectangle, width int, c convert.ARGB) {
	r = r.Intersect(bounds(d.frame.Picture))
	colour, alpha := d.flat(c)
	d.lay(r, func(x, y int) ([3]value, float64) {
		if min(x-r.Min.X, r.Max.X-1-x, y-r.Min.Y, r.Max.Y-1-y) >= width {
			return colour, 0
		}
		return colour, alpha
	})
}

// Text fills a rectangle with paper, and with ink as far as the masks cover it. They stand side by side.
func (d *Drawing) Text(r image.Rectangle, ink, paper convert.ARGB, masks ...*image.Alpha) {
	front, frontAlpha := d.flat(ink)
	back, backAlpha := d.flat(paper)
	d.lay(r, func(x, y int) (colour [3]value, alpha float64) {
		cover := 0.0
		for _, m := range masks {
			cover += float64(m.AlphaAt(x-r.Min.X, y-r.Min.Y).A) / 255
			x -= m.Rect.Dx()
		}
		alpha = cover*frontAlpha + (1-cover)*backAlpha
		for c := range colour {
			colour[c] = front[c].times(cover * frontAlpha).plus(back[c].times((1 - cover) * backAlpha)).times(1 / max(alpha, 1e-9))
		}
		return colour, alpha
	})
}

// Overlay is a rectangle of an overlay composition.
type Overlay struct {
	// Pixels is BGRA or AYUV.
	Pixels        *Frame
	Premultiplied bool
	Alpha         float64
	// It is turned, and then fills the place from Left, Top to Right, Bottom. Only what is in Clip shows, unless that is zero.
	Turn                     convert.Turn
	Left, Top, Right, Bottom float64
	Clip                     image.Rectangle
}

// At gives the overlay with its place set.
func (o Overlay) At(r image.Rectangle) Overlay {
	o.Left, o.Top, o.Right, o.Bottom = float64(r.Min.X), float64(r.Min.Y), float64(r.Max.X), float64(r.Max.Y)
	return o
}

// texelsOf gives the texels of one pixel, with weights that add up to the part of it that the overlay covers.
func texelsOf(pixel int, start, end float64, texels int) (taps []tap) {
	scale := float64(texels) / (end - start)
	centre, total := clamp((float64(pixel)+0.5-start)*scale, 0, float64(texels)), 0.0
	for i := range texels {
		if weight := 1 - math.Abs(float64(i)+0.5-centre)/max(scale, 1); weight > 0 {
			taps, total = append(taps, tap{i, weight}), total+weight
		}
	}
	for i := range taps {
		taps[i].weight *= clamp(min(float64(pixel+1), end)-max(float64(pixel), start), 0, 1) / total
	}
	return taps
}

// Overlay draws one.
func (d *Drawing) Overlay(o Overlay) {
	turned := o.Pixels.Picture
	if o.Turn.SwapsAxes() {
		turned.Width, turned.Height = turned.Height, turned.Width
	}
	texels := Plan(convert.Plan{In: o.Pixels.Picture, Out: turned, Turn: o.Turn}, o.Pixels).components
	d.lay(orAll(o.Clip, d.frame.Picture), func(x, y int) ([3]value, float64) {
		var colour [3]float64
		var alpha float64
		for _, row := range texelsOf(y, o.Top, o.Bottom, turned.Height) {
			for _, column := range texelsOf(x, o.Left, o.Right, turned.Width) {
				weight, own := row.weight*column.weight, texels[Alpha].at(column.index, row.index).mid
				if alpha += weight * own; !o.Premultiplied {
					weight *= own
				}
				for c := range colour {
					colour[c] += weight * texels[c].at(column.index, row.index).mid / 255
				}
			}
		}
		if alpha == 0 {
			return [3]value{}, 0
		}
		colour = each(colour, func(v float64) float64 { return min(v/alpha, 1) })
		if !IsRGB(turned.Format) {
			colour = d.fromYUV(colour)
		}
		return d.codes(colour), alpha * o.Alpha
	})
}

// fromYUV takes an overlay's codes / 255 to R'G'B', by the frame's own matrix if that is SDR YUV, and else by BT.709's.
func (d *Drawing) fromYUV(v [3]float64) [3]float64 {
	p := convert.Picture{Format: "AYUV"}
	if f := d.frame.Picture; !IsRGB(f.Format) && Bits(f.Format, 1) > 0 && !isHDR(f.Colour) {
		p.Colour.Matrix = f.Colour.Matrix
	}
	for c := range v {
		zero, unit := coding(p, c)
		v[c] = (255*v[c] - zero) / unit
	}
	decode := toRGB(p)
	return decode.apply(v)
}

func (d *Drawing) fields() bool {
	_, subY := Subsampling(d.frame.Format, 1)
	return d.frame.Interlaced && d.frame.Height >= 4 && subY > 1
}

// Hidden gives the pixels that hiding a rectangle changes, and the grid that their edges lie on.
func (d *Drawing) Hidden(r image.Rectangle) (_ image.Rectangle, grid image.Point) {
	if grid.X, grid.Y = Subsampling(d.frame.Format, 1); d.fields() {
		grid.Y *= 2
	}
	r.Min = image.Pt(floorDiv(r.Min.X, grid.X)*grid.X, floorDiv(r.Min.Y, grid.Y)*grid.Y)
	r.Max = image.Pt(ceilDiv(r.Max.X, grid.X)*grid.X, ceilDiv(r.Max.Y, grid.Y)*grid.Y)
	return r.Intersect(bounds(d.frame.Picture)), grid
}

// Fill hides a rectangle behind a colour.
func (d *Drawing) Fill(r image.Rectangle, c convert.ARGB) {
	r, _ = d.Hidden(r)
	d.Outline(r, convert.MaxSize, c|0xff000000)
}

// sampleOf gives the place of a pixel's sample of component c.
func (d *Drawing) sampleOf(c, x, y int) image.Point {
	subX, subY := Subsampling(d.frame.Format, c)
	if d.fields() {
		return image.Pt(x/subX, y/(2*subY)*2+y%2)
	}
	return image.Pt(x/subX, y/subY)
}

// Hide pixelates a rectangle, or if smooth is set, blurs it.
func (d *Drawing) Hide(r image.Rectangle, smooth bool) {
	r, grid := d.Hidden(r)
	side := float64(max(r.Dx(), r.Dy(), 64)) / 8
	cells := image.Pt(max(int(float64(r.Dx())/side), 1), max(int(float64(r.Dy())/side), 1))
	cellOf := func(x, y int) image.Point {
		return image.Pt((x-r.Min.X)/grid.X*cells.X/ceilDiv(r.Dx(), grid.X), (y-r.Min.Y)/grid.Y*cells.Y/ceilDiv(r.Dy(), grid.Y))
	}
	var sums [8][8][4]float64 // three components, and the number of pixels
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			sum := &sums[cellOf(x, y).Y][cellOf(x, y).X]
			sum[3]++
			for c := range 3 {
				if s := d.sampleOf(c, x, y); Bits(d.frame.Format, c) > 0 {
					sum[c] += float64(d.frame.At(c, s.X, s.Y))
				}
			}
		}
	}
	// A quadratic B-spline through the cells of one direction, whose edge is repeated.
	spline := func(pixel, size, count int) []tap {
		cell, f := math.Modf((float64(pixel) + 0.5) * float64(count) / float64(size))
		i := int(cell)
		return []tap{{max(i-1, 0), (1 - f) * (1 - f) / 2}, {i, 0.5 + f*(1-f)}, {min(i+1, count-1), f * f / 2}}
	}
	d.lay(r, func(x, y int) (colour [3]value, _ float64) {
		columns, rows := []tap{{cellOf(x, y).X, 1}}, []tap{{cellOf(x, y).Y, 1}}
		if smooth {
			columns, rows = spline(x-r.Min.X, r.Dx(), cells.X), spline(y-r.Min.Y, r.Dy(), cells.Y)
		}
		for _, row := range rows {
			for _, column := range columns {
				for c := range colour {
					sum := sums[row.index][column.index]
					colour[c].mid += row.weight * column.weight * sum[c] / sum[3]
				}
			}
		}
		return colour, 1
	})
}

// Expected lays the marks on the frame.
func (d *Drawing) Expected() *Expected {
	e, all := Unchanged(d.frame), bounds(d.frame.Picture)
	under := e.components[Alpha]
	for c, g := range e.components[:Alpha] {
		if g == nil {
			continue
		}
		subX, subY := Subsampling(e.Format, c)
		g.fill(g.rect, func(x, y int) value {
			var towards value
			var whole float64
			for _, row := range pixelsOf(subY, d.fields(), y) {
				for _, column := range pixelsOf(subX, false, x) {
					if p := image.Pt(column.index, row.index); p.In(all) {
						s := d.marks[Alpha].at(p.X, p.Y).mid
						towards = towards.plus(d.marks[c].at(p.X, p.Y)).plus(g.at(x, y).times(-s))
						whole += union(s, under.at(p.X, p.Y).mid)
					}
				}
			}
			return g.at(x, y).plus(towards.times(1 / max(whole, 1e-12)))
		})
	}
	under.fill(all, func(x, y int) value { return value{mid: union(d.marks[Alpha].at(x, y).mid, under.at(x, y).mid)} })
	return e
}
