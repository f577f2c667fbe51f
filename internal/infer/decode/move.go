package decode

import "image"

// MoveBoxes takes the boxes in one picture's output from the model's input to a frame, through a mapping of points.
// They stay in the layout's own form: pixels, or fractions of the frame's size.
func (l Layout) MoveBoxes(output []float32, toFrame func(x, y float64) (float64, float64), frame image.Point) {
	to := image.Pt(1, 1)
	if l.unit != to {
		to = frame
	}
	for row := 0; row < l.rows && row*l.boxes.row+3*l.boxes.column < len(output); row++ {
		var box [4]*float32
		for i := range box {
			box[i] = &output[row*l.boxes.row+i*l.boxes.column]
		}
		x0, y0, x1, y1 := float64(*box[0]), float64(*box[1]), float64(*box[2]), float64(*box[3])
		if !l.corners {
			x0, y0, x1, y1 = x0-x1/2, y0-y1/2, x0+x1/2, y0+y1/2
		}
		x0, y0 = toFrame(x0*float64(l.unit.X), y0*float64(l.unit.Y))
		x1, y1 = toFrame(x1*float64(l.unit.X), y1*float64(l.unit.Y))
		x0, y0, x1, y1 = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
		if !l.corners {
			x0, y0, x1, y1 = (x0+x1)/2, (y0+y1)/2, x1-x0, y1-y0
		}
		*box[0], *box[1] = float32(x0/float64(to.X)), float32(y0/float64(to.Y))
		*box[2], *box[3] = float32(x1/float64(to.X)), float32(y1/float64(to.Y))
	}
}
