package convertscale

import (
	"image"
	"math"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/fixate"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/elements/internal/options"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
)

type abilities struct{ converts, scales bool }

type converter struct {
	abilities
	element  *base.Element
	settings *object.Settings[settings]
}

func (c *converter) Other(s gstcaps.Structure, downstream bool) {
	if !c.Idle() {
		c.orderFields(s, downstream)
	}
	if c.converts {
		fixate.OpenFormat(s)
	}
	if c.scales {
		fixate.OpenSize(s)
	}
}

// orderFields gives s the field order of the other side. Whether a flip swaps the fields depends on the input's height.
func (c *converter) orderFields(s gstcaps.Structure, downstream bool) {
	now := c.settings.Load()
	height, known := s.Int("height")
	g := gstmeta.Geometry{From: now.Cropped(image.Rect(0, 0, 0, height)), Turn: c.element.Turn(now.VideoDirection)}
	switch {
	case !downstream || !known:
		s.Remove(fixate.FieldOrder)
	case g.SwapsFields():
		fixate.SwapFields(s)
	}
}

func (c *converter) Fixate(in gstcaps.Structure, allowed []gstcaps.Structure) gstcaps.Structure {
	s, out := c.settings.Load(), fixate.Format(in, allowed)
	if c.scales {
		shape := fixate.ShapeOf(in)
		kept := s.Cropped(image.Rect(0, 0, shape.Width, shape.Height))
		shape.Width, shape.Height = max(kept.Dx(), 1), max(kept.Dy(), 1)
		fixate.Size(shape.Turned(c.element.Turn(s.VideoDirection)), out)
	}
	fixate.Colour(in, out, s.Options())
	return out
}

func (c *converter) Idle() bool {
	s := c.settings.Load()
	return c.element.Turn(s.VideoDirection) == convert.NoTurn && s.Cropped(image.Rectangle{}) == image.Rectangle{}
}

func (c *converter) Configure(in core.Source, out core.Target) (base.Result, error) {
	s, err := base.Vet(c.element, c.settings, func(s settings) error { return s.CheckCrop(in.Visible) })
	if err != nil {
		return base.Result{}, err
	}
	plan := convert.Plan{
		In: in.Picture, Out: out.Picture, Crop: s.Cropped(in.Visible), Turn: c.element.Turn(s.VideoDirection),
		Into: image.Rect(0, 0, out.Width, out.Height), Border: s.BorderColor,
		Options: options.Of(s.Filter, s.Light),
	}
	plan.Dither, plan.RemapTransfer = s.Dither, s.GammaMode != 0
	if c.scales && s.AddBorders {
		plan.Into = place(plan, s.Cropped(image.Rect(0, 0, in.Width, in.Height)), in.PAR, out)
	}
	change := gstmeta.Change{
		Geometry: gstmeta.Geometry{
			In: image.Pt(in.Width, in.Height), Out: image.Pt(out.Width, out.Height),
			From: plan.Crop, Into: plan.Into, Turn: plan.Turn,
		},
		Recoloured: in.Format != out.Format || !sameCodes(plan),
	}
	if !change.Moves() && !change.Recoloured && plan.Into.Size() == change.Out {
		return base.Result{Same: true, Change: change}, nil
	}
	return base.Result{Change: change}, c.element.Prepare(plan)
}

// sameCodes reports whether a plan with the same format on both sides has colours so alike that no sample value changes.
func sameCodes(p convert.Plan) bool {
	a, b := p.In.Colour, p.Out.Colour
	traits := gstvideo.TraitsOf(p.In.Format)
	return a.FullRange == b.FullRange &&
		(a.Matrix == b.Matrix || traits.RGB || traits.Gray) &&
		(a.CositedX == b.CositedX || traits.PixelsPerChroma.X == 1) &&
		(a.CositedY == b.CositedY || traits.PixelsPerChroma.Y == 1) &&
		!p.ChangesLight(a, b)
}

// place returns the rectangle of the output that the picture fills, leaving borders where it would otherwise change shape. The
// input's caps may include padding that only a crop meta removes, and the output's pixel aspect ratio was then chosen for the
// padded frame. A difference in shape that comes only from that padding gets no borders.
func place(p convert.Plan, padded image.Rectangle, par gstcaps.Fraction, out core.Target) image.Rectangle {
	shape := func(r image.Rectangle) fixate.Shape {
		return fixate.Shape{Width: r.Dx(), Height: r.Dy(), PAR: par}.Turned(p.Turn)
	}
	samePixels := out
	samePixels.PAR = shape(p.Crop).PAR
	if fit(shape(padded), out) == p.Into && fit(shape(p.Crop), samePixels) == p.Into {
		return p.Into
	}
	return fit(shape(p.Crop), out)
}

// fit centres the largest picture of that shape in the output. Its edges lie on the output's chroma
// grid, so that no chroma sample is part border.
func fit(from fixate.Shape, out core.Target) image.Rectangle {
	all := image.Rect(0, 0, out.Width, out.Height)
	shape := float64(from.Width) * float64(from.PAR.Num) * float64(out.PAR.Den) /
		(float64(from.Height) * float64(from.PAR.Den) * float64(out.PAR.Num))
	width, height := float64(out.Height)*shape, float64(out.Width)/shape
	grid := gstvideo.TraitsOf(out.Format).PixelsPerChroma
	if out.Interlaced {
		grid.Y *= 2
	}
	switch {
	case math.Abs(width-float64(out.Width)) < 1 || math.Abs(height-float64(out.Height)) < 1:
		// The output's size is the right one, rounded.
	case width < float64(out.Width):
		all.Min.X, all.Max.X = centre(width, out.Width, grid.X)
	default:
		all.Min.Y, all.Max.Y = centre(height, out.Height, grid.Y)
	}
	return all
}

func centre(length float64, room, grid int) (start, end int) {
	n := min(max(int(math.Round(length/float64(grid))), 1)*grid, room)
	start = (room - n) / 2 / grid * grid
	return start, start + n
}
