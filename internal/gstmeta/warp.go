package gstmeta

import (
	"image"
	"math"
)

// Warp gives the place in the output of a rectangle of the input, which is empty if none of it shows.
type Warp func(image.Rectangle) image.Rectangle

// WarpOf makes a Warp from a function that moves points. A rectangle becomes the bounding box of its moved points, cut to
// the frame.
func WarpOf(move func(x, y float64) (toX, toY float64, ok bool), frame image.Rectangle) Warp {
	// A lens bends a rectangle's sides, so a grid of points is moved, and not only the corners. slack stops floating-point
	// error from adding a pixel to a box whose edges fall on whole pixels, as after a quarter turn.
	const steps, slack = 8, 1e-3
	return func(r image.Rectangle) image.Rectangle {
		left, top, right, bottom := math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
		for i := range (steps + 1) * (steps + 1) {
			across, down := float64(i%(steps+1))/steps, float64(i/(steps+1))/steps
			x, y, ok := move(float64(r.Min.X)+across*float64(r.Dx()), float64(r.Min.Y)+down*float64(r.Dy()))
			if ok && !math.IsNaN(x+y) {
				left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
			}
		}
		left, top = math.Floor(max(left+slack, float64(frame.Min.X))), math.Floor(max(top+slack, float64(frame.Min.Y)))
		right, bottom = math.Ceil(min(right-slack, float64(frame.Max.X))), math.Ceil(min(bottom-slack, float64(frame.Max.Y)))
		if left >= right || top >= bottom {
			return image.Rectangle{}
		}
		return image.Rect(int(left), int(top), int(right), int(bottom))
	}
}
