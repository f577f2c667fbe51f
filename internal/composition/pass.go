package composition

// #include "composition.h"
import "C"

import (
	"errors"
	"image"
	"slices"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Moved gives the place that a rectangle has once the picture has moved.
func (r Rectangle) Moved(g gstmeta.Geometry) paint.Box {
	x0, y0 := g.Forward(r.Exact.X0, r.Exact.Y0)
	x1, y1 := g.Forward(r.Exact.X1, r.Exact.Y1)
	return paint.Box{X0: min(x0, x1), Y0: min(y0, y1), X1: max(x0, x1), Y1: max(y0, y1)}
}

// Remove takes the overlays off a writable buffer, once they have been drawn.
func Remove(b ref.Buffer) { C.gstgpu_remove_overlays((*C.GstBuffer)(b)) }

// Passer copies the overlays of an element's input frames to its output frames. While an overlay and the geometry stay the
// same, it attaches the same output rectangle again, so that downstream need not upload it again. The zero value is ready.
type Passer struct {
	reader Reader

	// The last frame's geometry and input rectangles, and the output rectangles and composition that were made from them. A
	// rectangle that ends up outside the picture maps to nil in moved.
	geometry gstmeta.Geometry
	sources  []source
	moved    map[source]*C.GstVideoOverlayRectangle
	made     *C.GstVideoOverlayComposition
}

// source identifies an input rectangle, so that it can be recognised on the next frame.
type source struct {
	seqnum uint32
	place  paint.Box
}

func sourceOf(r Rectangle) source { return source{r.Seqnum, r.Exact} }

// Pass gives dst the overlays of src, moved with the picture.
func (p *Passer) Pass(dst, src ref.Buffer, g gstmeta.Geometry) error {
	if !g.Moves() {
		C.gstgpu_copy_overlays((*C.GstBuffer)(dst), (*C.GstBuffer)(src))
		return nil
	}
	rectangles, err := p.reader.Read(src)
	if err != nil {
		return err
	}
	if g != p.geometry {
		p.Reset()
		p.geometry = g
	}
	if !slices.EqualFunc(p.sources, rectangles, func(s source, r Rectangle) bool { return s == sourceOf(r) }) {
		if err := p.compose(rectangles); err != nil {
			p.Reset()
			return err
		}
	}
	if p.made != nil {
		C.gst_buffer_add_video_overlay_composition_meta((*C.GstBuffer)(dst), p.made)
	}
	return nil
}

func (p *Passer) compose(rectangles []Rectangle) (err error) {
	if err := CheckSizes(rectangles); err != nil {
		return err
	}
	// The earlier composition keeps its rectangles alive, so it is released only after the new one has taken those it
	// reuses.
	earlier, earlierMade := p.moved, p.made
	defer unref(unsafe.Pointer(earlierMade))
	p.sources, p.moved, p.made = p.sources[:0], map[source]*C.GstVideoOverlayRectangle{}, nil
	for _, r := range rectangles {
		moved, known := earlier[sourceOf(r)]
		if !known {
			if moved, err = r.move(p.geometry); err != nil {
				return err
			}
			defer unref(unsafe.Pointer(moved))
		}
		p.sources, p.moved[sourceOf(r)] = append(p.sources, sourceOf(r)), moved
		switch {
		case moved == nil:
		case p.made == nil:
			p.made = C.gst_video_overlay_composition_new(moved)
		default:
			C.gst_video_overlay_composition_add_rectangle(p.made, moved)
		}
	}
	return nil
}

// Reset lets go of the last frame's overlays.
func (p *Passer) Reset() {
	unref(unsafe.Pointer(p.made))
	*p = Passer{}
}

func unref(object unsafe.Pointer) {
	if object != nil {
		C.gst_mini_object_unref((*C.GstMiniObject)(object))
	}
}

// move gives a new rectangle at the moved place, or nil if none of this one is left in the picture. The two share their
// pixels, unless the pixels must be turned or cut. They are cut where they would show on a border, or reach so far outside
// the picture that the coordinates could overflow.
func (r Rectangle) move(g gstmeta.Geometry) (moved *C.GstVideoOverlayRectangle, err error) {
	const farthest = 1 << 20
	place := r.Moved(g)
	outer := place.Outer()
	if r.Place.Empty() || !outer.Overlaps(g.Into) {
		return nil, nil
	}
	if g.Turn == convert.NoTurn && outer.Intersect(image.Rectangle{Max: g.Out}).In(g.Into) && outer.In(g.Into.Inset(-farthest)) {
		return r.at(place, nil), nil
	}
	err = r.View(func(p Pixels) error {
		walk := paint.WalkOf(image.Pt(p.Width, p.Height), image.Pt(4, p.Stride), g.Turn)
		x0, x1 := cut(&place.X0, &place.X1, g.Into.Min.X, g.Into.Max.X, walk.Size.X)
		y0, y1 := cut(&place.Y0, &place.Y1, g.Into.Min.Y, g.Into.Max.Y, walk.Size.Y)
		var yuv C.gboolean
		if p.Format == "AYUV" {
			yuv = 1
		}
		first := (*C.guint8)(&p.Bytes[walk.First+x0*walk.Step.X+y0*walk.Step.Y])
		pixels := C.gstgpu_gather_overlay(first, C.gssize(walk.Step.X), C.gssize(walk.Step.Y), C.int(x1-x0), C.int(y1-y0), yuv)
		if pixels == nil {
			return errors.New("there is no memory to turn or cut an overlay")
		}
		moved = r.at(place, pixels)
		return nil
	})
	return moved, err
}

// cut clips the interval from start to end, which is one axis of a rectangle's place, to the range from low to high. The
// whole interval shows this many texels. It gives the range of those that remain, which holds at least one.
func cut(start, end *float64, low, high, texels int) (first, after int) {
	from, to := max(*start, float64(low)), min(*end, float64(high))
	scale := float64(texels) / (*end - *start)
	first = min(int((from-*start)*scale+0.5), texels-1)
	after = max(int((to-*start)*scale+0.5), first+1)
	*start, *end = from, to
	return first, after
}

// at gives a copy of this rectangle in another place. It takes ownership of pixels. If pixels is nil, the copy shares this
// rectangle's.
func (r Rectangle) at(place paint.Box, pixels *C.GstBuffer) *C.GstVideoOverlayRectangle {
	whole := place.Nearest()
	return C.gstgpu_place_overlay(r.native, pixels, C.OverlayFacts{
		x: C.gint(whole.Min.X), y: C.gint(whole.Min.Y), width: C.guint(max(whole.Dx(), 1)), height: C.guint(max(whole.Dy(), 1)),
		exact: [4]C.double{C.double(place.X0), C.double(place.Y0), C.double(place.X1), C.double(place.Y1)},
	})
}
