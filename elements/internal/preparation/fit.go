package preparation

import (
	"image"
	"math"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/tensormeta"
)

type fit int

const (
	stretch fit = iota
	letterbox
	crop
)

// place turns a part of a frame, whose pixels have the aspect ratio par, and fits it to a tensor of square pixels.
func (f fit) place(source image.Rectangle, par gstcaps.Fraction, turn convert.Turn, tensor image.Point) tensormeta.Transform {
	t := tensormeta.Transform{Source: source, Into: image.Rectangle{Max: tensor}, ID: -1, Turn: turn}
	wide := float64(par.Num) / float64(par.Den)
	turned := func(width, height float64) (float64, float64) {
		if turn.SwapsAxes() {
			return height, width
		}
		return width, height
	}
	switch f {
	case letterbox:
		width, height := turned(float64(source.Dx())*wide, float64(source.Dy()))
		t.Into = largestIn(t.Into, width, height)
	case crop:
		width, height := turned(float64(tensor.X), float64(tensor.Y))
		t.Source = largestIn(source, width, height*wide)
	case stretch:
	}
	return t
}

// largestIn centres in room the largest rectangle of the shape width:height. It rounds as Python
// does, and an odd pixel of padding goes to the right or the bottom, as in YOLO's letterbox.
func largestIn(room image.Rectangle, width, height float64) image.Rectangle {
	ratio := min(float64(room.Dx())/width, float64(room.Dy())/height)
	size := image.Pt(max(1, int(math.RoundToEven(width*ratio))), max(1, int(math.RoundToEven(height*ratio))))
	return image.Rectangle{Max: size}.Add(room.Min).Add(room.Size().Sub(size).Div(2))
}
