package compositor

import (
	"image"
	"image/draw"
	"math"
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/text"
)

// labelPosition is three places along the bottom of a tile, and then three along its top, each from the left.
type labelPosition int

// plate is a label's text, drawn with room at its ends. It never changes.
type plate struct {
	text string
	size int
	// limit is the width that it had to fit in.
	limit int
	mask  *image.Alpha
	err   error
}

func drawPlate(s string, size, limit int) *plate {
	p, padding := &plate{text: s, size: size, limit: limit}, size/4
	line, err := text.Line(s, size, limit-2*padding)
	if p.err = err; err == nil && !line.Rect.Empty() {
		p.mask = image.NewAlpha(image.Rect(0, 0, line.Rect.Dx()+2*padding, size))
		draw.Draw(p.mask, line.Rect.Add(image.Pt(padding, 0)), line, image.Point{}, draw.Src)
	}
	return p
}

// labeller keeps a pad's label ready to be drawn.
type labeller struct {
	// changing orders the changes of whole, which is nil while there is no label.
	changing sync.Mutex
	whole    atomic.Pointer[plate]
	// short is the label as it was last cut to fit a narrow tile. Only the aggregator's thread touches it.
	short *plate
}

// update draws the text on the thread that set it, so that a live mix does not wait while a font is looked for.
func (l *labeller) update(load func() padSettings) {
	l.changing.Lock()
	defer l.changing.Unlock()
	switch now, old := load(), l.whole.Load(); {
	case now.Label == "":
		l.whole.Store(nil)
	case old == nil || old.text != now.Label || old.size != now.LabelSize:
		l.whole.Store(drawPlate(now.Label, now.LabelSize, text.MaxWidth))
	}
}

// on gives the label of a tile. It ends in an ellipsis where the tile is narrow, and there is none where it is tiny.
func (l *labeller) on(tile image.Rectangle, now *padSettings) (convert.Label, error) {
	p := l.whole.Load()
	if p == nil {
		return convert.Label{}, nil
	}
	// The plate keeps a margin of half its height from the tile's edge, or more if a border or a rounded corner would otherwise
	// reach it.
	radius := min(now.CornerRadius, float64(min(tile.Dx(), tile.Dy()))/2)
	room := tile.Inset(int(math.Ceil(max(float64(p.size/2), now.BorderWidth+max(radius-now.BorderWidth, 0)*(1-math.Sqrt2/2)))))
	if room.Dy() < p.size {
		return convert.Label{}, nil
	}
	if p.mask != nil && p.mask.Rect.Dx() > room.Dx() {
		// The width goes in steps, so that a tile that is being resized does not draw its text again for each frame.
		limit := room.Dx() - room.Dx()%max(p.size/2, 1)
		if limit < 2*p.size {
			return convert.Label{}, nil
		}
		if s := l.short; s == nil || s.text != p.text || s.size != p.size || s.limit != limit {
			l.short = drawPlate(p.text, p.size, limit)
		}
		p = l.short
	}
	if p.mask == nil {
		return convert.Label{}, p.err
	}
	const across = 3
	spare := room.Size().Sub(p.mask.Rect.Size())
	corner := room.Min.Add(image.Pt(spare.X*int(now.LabelPosition%across)/2, spare.Y*int(1-now.LabelPosition/across)))
	return convert.Label{Mask: p.mask, Into: p.mask.Rect.Add(corner), Colour: now.LabelColor, Background: now.LabelBackground}, nil
}
