// Package composition reads and passes on the pictures that overlay elements attach to a frame, in a
// GstVideoOverlayCompositionMeta.
package composition

// #cgo pkg-config: gstreamer-video-1.0
// #cgo noescape gstgpu_read_overlays
// #cgo nocallback gstgpu_read_overlays
// #include "composition.h"
import "C"

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Feature is the caps feature with which a pad says that it takes the meta.
const Feature = "meta:GstVideoOverlayComposition"

// The most rectangles that a frame may have, and the most pixels that their pictures may have between them, which is 1 GiB.
const (
	MaxRectangles = 4096
	MaxPixels     = convert.MaxSize * convert.MaxSize
)

// Rectangle is one picture to draw on a frame. It is borrowed from the frame's buffer.
type Rectangle struct {
	// Seqnum identifies the pixels: as long as it is unchanged, so are they. A new number does not prove that the pixels
	// have changed.
	Seqnum uint32
	// Place is what the picture is stretched to fill. It may reach beyond the frame.
	Place image.Rectangle
	// Exact is Place before it was rounded to whole pixels. The two differ only if one of our elements has scaled the
	// rectangle.
	Exact paint.Box
	// Alpha is the global alpha, which the pixels have not been multiplied by.
	Alpha float32
	// Premultiplied says that the colours have been multiplied by the pixels' own alpha.
	Premultiplied bool

	native *C.GstVideoOverlayRectangle
}

// Reader reads frames' rectangles into storage that it keeps. The zero value is ready.
type Reader struct {
	facts      []C.OverlayFacts
	rectangles []Rectangle
}

// Read gives the rectangles of all of the buffer's compositions, from the bottom up. The result lasts until the next call.
func (r *Reader) Read(b ref.Buffer) ([]Rectangle, error) {
	for {
		count := int(C.gstgpu_read_overlays((*C.GstBuffer)(b), unsafe.SliceData(r.facts), C.int(cap(r.facts))))
		if count > MaxRectangles {
			return nil, fmt.Errorf("the frame has %d overlay rectangles, and the limit is %d", count, MaxRectangles)
		}
		fits := count <= cap(r.facts)
		if r.facts = slices.Grow(r.facts[:0], count)[:count]; fits {
			break
		}
	}
	r.rectangles = r.rectangles[:0]
	for _, f := range r.facts {
		place := image.Rect(0, 0, int(f.width), int(f.height)).Add(image.Pt(int(f.x), int(f.y)))
		exact := paint.Box{X0: float64(f.exact[0]), Y0: float64(f.exact[1]), X1: float64(f.exact[2]), Y1: float64(f.exact[3])}
		r.rectangles = append(r.rectangles, Rectangle{uint32(f.seqnum), place, exact, float32(f.alpha), f.premultiplied != 0, f.rectangle})
	}
	return r.rectangles, nil
}

// Pixels is a rectangle's picture, at its own size.
type Pixels struct {
	// Format is BGRA, in sRGB, or AYUV, in limited range.
	Format                convert.Format
	Width, Height, Stride int
	Bytes                 []byte
}

// Row gives the bytes of one row.
func (p Pixels) Row(y int) []byte { return p.Bytes[y*p.Stride:][:4*p.Width] }

// View maps the rectangle's pixels and calls use with them. They are valid only during that call.
func (r Rectangle) View(use func(Pixels) error) error {
	var mapped C.OverlayPixels
	if C.gstgpu_map_overlay(r.native, &mapped) == 0 {
		return errors.New("an overlay rectangle's pixels cannot be read, or are fewer than its video meta says: mend the element that attached it")
	}
	defer C.gstgpu_unmap_overlay(&mapped)
	p := Pixels{Format: "BGRA", Width: int(mapped.width), Height: int(mapped.height), Stride: int(mapped.stride)}
	if max(p.Width, p.Height) > convert.MaxSize {
		return fmt.Errorf("an overlay rectangle is %dx%d, and the limit is %d each way", p.Width, p.Height, convert.MaxSize)
	}
	if mapped.yuv != 0 {
		p.Format = "AYUV"
	}
	p.Bytes = unsafe.Slice((*byte)(mapped.first), p.Stride*(p.Height-1)+4*p.Width)
	return use(p)
}

// CheckSizes refuses a frame's rectangles if they are past a limit, without reading any pixel.
func CheckSizes(rectangles []Rectangle) error {
	total := 0
	for _, r := range rectangles {
		if err := r.View(func(p Pixels) error {
			total += p.Width * p.Height
			return nil
		}); err != nil {
			return err
		}
	}
	if total > MaxPixels {
		return fmt.Errorf("the frame's overlay rectangles have %d pixels in all, and the limit is %d", total, MaxPixels)
	}
	return nil
}
