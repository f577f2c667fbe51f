package convert

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"
)

// Outline rounds the corners of a layer, and draws a border just inside its edge. The zero value changes nothing.
type Outline struct {
	// Radius rounds the corners, with antialiasing. More than half of the shorter side counts as half.
	Radius float64
	// BorderWidth is how far the border reaches in over the picture. It and Radius are from 0 to MaxSize pixels.
	BorderWidth  float64
	BorderColour ARGB
}

// Label is text on a plate, drawn over a layer's picture and under its border. It is a part of the layer: it is cut by
// the outline, and fades with the rest. With no Mask there is none.
type Label struct {
	// Mask says how much of each pixel the text covers. It is never scaled. A runner copies it to the device only
	// once, so its pixels must not change: make a new one instead.
	Mask *image.Alpha
	// Into is the plate, in the output. The mask starts at its upper left corner, and each is cut to the other.
	Into               image.Rectangle
	Colour, Background ARGB
}

// trim is a layer's checked outline and label.
type trim struct {
	rect    image.Rectangle
	outline Outline
	label   Label
}

// newTrim gives nil for a layer that is only its picture.
func newTrim(l Layer) (*trim, error) {
	o, label := l.Outline, l.Label
	if !(o.Radius >= 0 && o.Radius <= MaxSize && o.BorderWidth >= 0 && o.BorderWidth <= MaxSize) {
		return nil, fmt.Errorf("corner radius %v or border width %v is out of range: each must be from 0 to %d", o.Radius, o.BorderWidth, MaxSize)
	}
	if m := label.Mask; m == nil || m.Rect.Empty() {
		label = Label{}
	} else if err := checkMask(m); err != nil {
		return nil, err
	}
	if o == (Outline{}) && label.Mask == nil {
		return nil, nil
	}
	o.Radius = min(o.Radius, float64(l.Into.Dx())/2, float64(l.Into.Dy())/2)
	return &trim{l.Into, o, label}, nil
}

func checkMask(m *image.Alpha) error {
	width, height := m.Rect.Dx(), m.Rect.Dy()
	if err := checkSize("label", width, height); err != nil {
		return err
	}
	if m.Stride < width || len(m.Pix) < width || (len(m.Pix)-width)/m.Stride < height-1 {
		return fmt.Errorf("label: %d bytes with a stride of %d do not hold a mask of %dx%d", len(m.Pix), m.Stride, width, height)
	}
	return nil
}

// trimmedRowsFirst gives the order in which a GPU should start a mix's rows of tiles, as 16-bit numbers, or nil if any will do. A
// tile with a corner or a label takes several times as long as others, so its row goes first. Started last, it would keep running
// while the rest of the GPU stood idle.
func trimmedRowsFirst(layers []layer, tileHeight, rows int) (order []byte) {
	var slow []bool
	mark := func(from, to int) {
		for row := max(from/tileHeight, 0); from < to && row < min(ceilDiv(to, tileHeight), rows); row++ {
			slow[row] = true
		}
	}
	for i := range layers {
		t := layers[i].path.blend.trim
		if t == nil {
			continue
		}
		if slow == nil {
			slow = make([]bool, rows)
		}
		depth := int(math.Ceil(max(t.outline.Radius, t.outline.BorderWidth)))
		mark(t.rect.Min.Y, t.rect.Min.Y+depth)
		mark(t.rect.Max.Y-depth, t.rect.Max.Y)
		mark(t.label.Into.Min.Y, t.label.Into.Max.Y)
	}
	for _, first := range []bool{true, false} {
		for row, isSlow := range slow {
			if isSlow == first {
				order = binary.NativeEndian.AppendUint16(order, uint16(row))
			}
		}
	}
	return order
}

// placedMask is a label's mask, and where it lies after the list of layers in device memory. Its rows have no gaps there.
type placedMask struct {
	mask   *image.Alpha
	offset int
}

// putTrim writes a layer's trim into the list at an offset, and finds room for its mask.
func (ls *launches) putTrim(at int, t *trim, out side) {
	// An edge this far outside the output has no effect on it, wherever it is.
	near := out.bounds().Inset(-2 * MaxSize)
	args := valueAt[trimArgs](ls.list, at)
	*args = trimArgs{
		outline: rectOf(t.rect.Intersect(near)), radius: float32(t.outline.Radius), borderWidth: float32(t.outline.BorderWidth),
		border: out.paint(t.outline.BorderColour),
	}
	mask := t.label.Mask
	if mask == nil || !t.label.Into.Overlaps(out.bounds()) {
		return
	}
	size := mask.Rect.Size()
	args.label = rectOf(t.label.Into.Intersect(image.Rectangle{Max: size}.Add(t.label.Into.Min)).Intersect(near))
	args.text, args.plate = out.paint(t.label.Colour), out.paint(t.label.Background)
	args.mask, args.maskPitch = int64(ls.listBytes), int64(size.X)
	ls.masks = append(ls.masks, placedMask{mask, ls.listBytes})
	ls.listBytes += size.X * size.Y
}
