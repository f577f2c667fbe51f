package reference

import (
	"image"
	"math"

	"github.com/gstgpu/gstgpu/convert"
)

// trim is a layer's outline and label.
type trim struct {
	convert.Outline
	rect  image.Rectangle
	label convert.Label
	// paints holds the plate's, the text's and the border's colour, each as one pixel of the output.
	paints [3]*Expected
}

func newTrim(l convert.Layer, out convert.Picture) *trim {
	t := &trim{Outline: l.Outline, rect: l.Into, label: l.Label}
	out.Width, out.Height = 1, 1
	for i, colour := range t.colours() {
		t.paints[i] = blank(out, colour)
	}
	return t
}

func (t *trim) colours() [3]convert.ARGB {
	return [3]convert.ARGB{t.label.Background, t.label.Colour, t.BorderColour}
}

// cover is how much of a pixel is inside the outline when that is moved in by inset: a ramp, one pixel wide, of the
// distance from the pixel's centre to it.
func (t *trim) cover(p image.Point, inset float64) value {
	halfX, halfY := float64(t.rect.Dx())/2, float64(t.rect.Dy())/2
	radius := min(t.Radius, halfX, halfY)
	// The outline is all that lies within the radius of a smaller rectangle. Depths that are whole numbers come out exactly,
	// since a colour with no alpha changes all at once where a cover falls short of 1.
	across, down := halfX-math.Abs(float64(p.X-t.rect.Min.X)+0.5-halfX), halfY-math.Abs(float64(p.Y-t.rect.Min.Y)+0.5-halfY)
	depth := value{mid: min(across, down)}
	if x, y := radius-across, radius-down; x > 0 && y > 0 {
		depth = value{radius - math.Sqrt(x*x+y*y), radius * weightError}
	}
	return value{0.5 + depth.mid - inset, depth.slack}.clamp(0, 1)
}

// shares gives how much of the covered part of a pixel each paint makes, and how much is left for the picture.
func (t *trim) shares(p image.Point) (paints [3]float64, left float64) {
	if mask := t.label.Mask; mask != nil && p.In(t.label.Into) {
		if at := p.Sub(t.label.Into.Min).Add(mask.Rect.Min); at.In(mask.Rect) {
			paints[0], paints[1] = 1, float64(mask.AlphaAt(at.X, at.Y).A)/255
		}
	}
	if all := t.cover(p, 0).mid; all > 0 {
		paints[2] = 1 - t.cover(p, t.BorderWidth).mid/all
	}
	left = 1
	for i := len(paints) - 1; i >= 0; i-- {
		paints[i] *= left * float64(t.colours()[i]>>24) / 255
		left -= paints[i]
	}
	return paints, left
}

// alpha is that of a pixel of the picture with the paints on it.
func (t *trim) alpha(p image.Point, picture value) value {
	_, left := t.shares(p)
	return picture.times(left).plus(value{mid: 1 - left})
}

// paint puts the paints on a sample of component c, whose pixels each count by their cover and their alpha.
func (t *trim) paint(c int, colour value, pixels []image.Point, alpha *grid) value {
	var painted, sum float64
	var bare value
	for _, p := range pixels {
		if !p.In(alpha.rect) {
			continue
		}
		cover := t.cover(p, 0).hi()
		paints, left := t.shares(p)
		for i, share := range paints {
			painted, sum = painted+cover*share, sum+cover*share*t.paints[i].components[c].at(0, 0).mid
		}
		bare = bare.plus(alpha.at(p.X, p.Y).times(cover * left))
	}
	if painted == 0 {
		return colour
	}
	// A pixel that just touches the border's inner edge may have none of it, which shows if the picture is clear there.
	if painted <= min(t.Radius, float64(t.rect.Dx()))*weightError && bare.lo() <= 0 {
		return mix(colour, value{mid: sum / painted}, between(0, 1))
	}
	return mix(colour, value{mid: sum / painted}, between(painted/(painted+bare.hi()), painted/(painted+bare.lo())))
}
