package compositor

import (
	"image"
	"math"
	"math/big"
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/fixate"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
)

// place gives the rectangle that GStreamer's compositor would draw an input in once it has been cropped and turned, and the
// margin that the sizing policy leaves on each side of it.
func (s settings) place(p *padSettings, in fixate.Shape, outPAR gstcaps.Fraction) (into image.Rectangle, margin image.Point) {
	kept := p.Cropped(image.Rect(0, 0, in.Width, in.Height))
	in = fixate.Shape{Width: kept.Dx(), Height: kept.Dy(), PAR: in.PAR}.Turned(p.VideoDirection)
	length := func(asked, own int) int {
		if asked < 0 || asked == 0 && s.ZeroSizeIsUnscaled {
			return own
		}
		return asked
	}
	box := image.Pt(length(p.Width, in.Width), length(p.Height, in.Height))
	size := box
	switch {
	case box.X == 0 || box.Y == 0 || kept.Empty():
		return image.Rectangle{}, image.Point{}
	case p.SizingPolicy == keepAspectRatio:
		size = fitIn(box, in, outPAR)
		margin = box.Sub(size).Div(2)
	case in.PAR != outPAR && p.SizingPolicy != cropToFill:
		size = undistorted(box, in.PAR, outPAR)
	}
	return image.Rectangle{Max: size}.Add(image.Pt(p.Xpos, p.Ypos)).Add(margin), margin
}

// middleOf gives the largest part from the middle of a crop that, once turned, has the shape of a box.
func middleOf(crop image.Rectangle, par gstcaps.Fraction, turn convert.Turn, box image.Point, outPAR gstcaps.Fraction) image.Rectangle {
	shape := float64(box.X) * float64(max(outPAR.Num, 1)) / (float64(box.Y) * float64(outPAR.Den))
	if turn.SwapsAxes() {
		shape = 1 / shape
	}
	shape *= float64(par.Den) / float64(max(par.Num, 1)) // in the input's pixels
	cut := func(length int, wanted float64) int {
		return length - max(int(math.Round(min(wanted, float64(length)))), 1)
	}
	spare := image.Pt(cut(crop.Dx(), float64(crop.Dy())*shape), cut(crop.Dy(), float64(crop.Dx())/shape))
	return image.Rectangle{Min: crop.Min, Max: crop.Max.Sub(spare)}.Add(spare.Div(2))
}

// fitIn is the largest size within box that has the input's shape, with compositor's rounding.
func fitIn(box image.Point, in fixate.Shape, outPAR gstcaps.Fraction) image.Point {
	height := math.Floor(float64(box.X) * float64(in.Height) * float64(in.PAR.Den) * float64(outPAR.Num) /
		(float64(in.Width) * float64(in.PAR.Num) * float64(outPAR.Den)))
	if height <= float64(box.Y) {
		return image.Pt(box.X, int(height))
	}
	return image.Pt(int(float64(box.Y)*(float64(box.X)/height)), box.Y)
}

// undistorted changes one side of a picture so that it looks the same in pixels of another shape.
// Like compositor it keeps the height, unless only keeping the width is exact. It also keeps a width that would vanish.
func undistorted(size image.Point, from, to gstcaps.Fraction) image.Point {
	shape := big.NewRat(int64(size.X), int64(size.Y))
	shape.Mul(shape, big.NewRat(int64(from.Num), int64(from.Den))).Mul(shape, big.NewRat(int64(to.Den), int64(max(to.Num, 1))))
	num, _ := shape.Num().Float64()
	den, _ := shape.Denom().Float64()
	width, height := float64(size.X), float64(size.Y)
	if math.Mod(height, num) != 0 && math.Mod(width, den) == 0 || height*num < den {
		height = width * den / num
	} else {
		width = height * num / den
	}
	return image.Pt(int(min(width, math.MaxInt32)), int(min(height, math.MaxInt32)))
}

// withoutHidden returns the scene's layers, with an empty rectangle for each that is off the frame
// or wholly under opaque ones.
func withoutHidden(scene convert.Scene) []convert.Layer {
	frame := image.Rect(0, 0, scene.Out.Width, scene.Out.Height)
	cell := gstvideo.TraitsOf(scene.Out.Format).PixelsPerChroma
	layers, open := slices.Clone(scene.Layers), []image.Rectangle{frame}
	for i, l := range slices.Backward(layers) {
		switch {
		case !slices.ContainsFunc(open, l.Into.Overlaps):
			layers[i].Into = image.Rectangle{}
		case l.Operator == convert.Source || l.Alpha == 1 && gstvideo.TraitsOf(l.In.Format).AlphaBits == 0:
			for _, solid := range withoutCorners(l) {
				open = subtract(open, wholeCells(solid.Intersect(frame), frame, cell))
			}
		}
	}
	return layers
}

// withoutCorners gives a wide and a tall rectangle that a layer covers entirely.
func withoutCorners(l convert.Layer) [2]image.Rectangle {
	corner, wide, tall := int(math.Ceil(l.Outline.Radius)), l.Into, l.Into
	wide.Min.Y, wide.Max.Y = wide.Min.Y+corner, wide.Max.Y-corner
	tall.Min.X, tall.Max.X = tall.Min.X+corner, tall.Max.X-corner
	return [2]image.Rectangle{wide, tall}
}

// wholeCells shrinks r to the chroma samples that it covers entirely. A sample that it covers only in part still depends on the
// layers below.
func wholeCells(r, frame image.Rectangle, cell image.Point) image.Rectangle {
	r.Min = r.Min.Add(image.Pt(r.Min.X%cell.X, r.Min.Y%cell.Y))
	if r.Max.X < frame.Max.X {
		r.Max.X -= r.Max.X % cell.X
	}
	if r.Max.Y < frame.Max.Y {
		r.Max.Y -= r.Max.Y % cell.Y
	}
	return r
}

// subtract returns rectangles that cover what is in some and not in hole.
func subtract(some []image.Rectangle, hole image.Rectangle) (rest []image.Rectangle) {
	for _, r := range some {
		h := hole.Intersect(r)
		if h.Empty() {
			rest = append(rest, r)
			continue
		}
		rest = append(rest,
			image.Rect(r.Min.X, r.Min.Y, r.Max.X, h.Min.Y), image.Rect(r.Min.X, h.Max.Y, r.Max.X, r.Max.Y),
			image.Rect(r.Min.X, h.Min.Y, h.Min.X, h.Max.Y), image.Rect(h.Max.X, h.Min.Y, r.Max.X, h.Max.Y))
	}
	return slices.DeleteFunc(rest, image.Rectangle.Empty)
}
