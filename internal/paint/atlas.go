package paint

import (
	"image"
	"structs"

	"github.com/gstgpu/gstgpu/device"
)

// MaxAtlasBytes is the most coverage that an atlas holds.
const MaxAtlasBytes = 64 << 20

// Atlas keeps masks of text. Each goes to the device once. The zero value is empty.
type Atlas struct {
	coverage []byte
	sent     int // the bytes that the device has
}

// Piece is a mask in an [Atlas]. It is the Span of kernel/types.h.
type Piece struct {
	_             structs.HostLayout
	offset        uint32
	width, height uint16
}

// Width is in pixels.
func (p Piece) Width() int { return int(p.width) }

// Add copies a mask in, unless the atlas is full.
func (a *Atlas) Add(mask *image.Alpha) (_ Piece, added bool) {
	size := mask.Rect.Size()
	if len(a.coverage)+size.X*size.Y > MaxAtlasBytes {
		return Piece{}, false
	}
	piece := Piece{offset: uint32(len(a.coverage)), width: uint16(size.X), height: uint16(size.Y)}
	for y := range size.Y {
		a.coverage = append(a.coverage, mask.Pix[y*mask.Stride:][:size.X]...)
	}
	return piece, true
}

// Bytes is how much the atlas holds.
func (a *Atlas) Bytes() int { return len(a.coverage) }

// Clear empties the atlas, which makes all its pieces invalid. Frames that [Painter.Run] has already queued are not
// affected.
func (a *Atlas) Clear() { a.coverage, a.sent = a.coverage[:0], 0 }

func (a *Atlas) send(s *device.Stream, to *memory) error {
	lost, err := to.reserve(s, len(a.coverage))
	if lost {
		a.sent = 0
	}
	if fresh := a.coverage[a.sent:]; err == nil && len(fresh) > 0 {
		err = s.Upload(to.pointer()+device.Pointer(a.sent), fresh, device.Rows{Bytes: len(fresh), Count: 1})
	}
	if err == nil {
		a.sent = len(a.coverage)
	}
	return err
}
