// Package gstmeta carries a buffer's metas to the buffer that was made from it, and moves them with the picture.
package gstmeta

// #cgo pkg-config: gstreamer-video-1.0
// #cgo CFLAGS: -D_GNU_SOURCE
// #cgo LDFLAGS: -ldl
// #include "meta.h"
import "C"

import (
	"image"
	"math"

	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
)

// Change is what an element did to a picture, which decides the fate of its metas.
type Change struct {
	Geometry
	// Recoloured says that the pixels' values changed, and Cropped that the crop meta was applied.
	Recoloured, Cropped bool
	// Warp, if set, is used instead of Geometry to move regions of interest and detections. Other metas that depend on the
	// picture's size or orientation are then dropped.
	Warp Warp
}

// Carry gives dst those metas of src that are still true after the change, moved with the
// picture. Regions of interest and detections are cut to what is left of it. Overlays are left to package composition.
func Carry(dst, src ref.Buffer, c Change) {
	m := C.MetaMove{
		moves: cbool(c.Moves()), warps: cbool(c.Warp != nil), recolours: cbool(c.Recoloured), keep_crop: cbool(!c.Cropped),
		in_width: C.int(c.In.X), in_height: C.int(c.In.Y), out_width: C.int(c.Out.X), out_height: C.int(c.Out.Y),
		from: crect(c.From), into: crect(c.Into),
	}
	if c.Moves() {
		for row, values := range c.matrix() {
			m.matrix[row] = [3]C.double{C.double(values[0]), C.double(values[1]), C.double(values[2])}
		}
	}
	analytics := C.gstgpu_carry_metas((*C.GstBuffer)(dst), (*C.GstBuffer)(src), m)
	if c.Warp != nil {
		regions.MoveInterests(dst, c.Warp)
	}
	if analytics == nil {
		return
	}
	var moved bool
	if C.gstgpu_analytics_merge() != 0 || !regions.AppendDetections(dst, src) {
		moved = C.gstgpu_carry_analytics((*C.GstBuffer)(dst), analytics, (*C.GstBuffer)(src), m) != 0
	}
	if c.Warp != nil {
		regions.MoveDetections(dst, src, c.Warp, false)
	} else if c.Moves() {
		regions.MoveDetections(dst, src, c.moveRegion, moved && c.keepsShapes())
	}
}

// keepsShapes reports whether the picture is scaled alike both ways, to within a hundredth, and not mirrored.
func (g Geometry) keepsShapes() bool {
	m := g.matrix()
	across, down := math.Abs(m[0][0]+m[0][1]), math.Abs(m[1][0]+m[1][1])
	return math.Abs(across-down) <= across/100 && m[0][0]*m[1][1] > m[0][1]*m[1][0]
}

// moveRegion gives the place of what is left of a rectangle.
func (g Geometry) moveRegion(r image.Rectangle) image.Rectangle {
	if r = r.Intersect(g.From); r.Empty() {
		return image.Rectangle{}
	}
	x0, y0 := g.Forward(float64(r.Min.X), float64(r.Min.Y))
	x1, y1 := g.Forward(float64(r.Max.X), float64(r.Max.Y))
	moved := image.Rect(int(math.Round(x0)), int(math.Round(y0)), int(math.Round(x1)), int(math.Round(y1)))
	return moved.Union(image.Rectangle{moved.Min, moved.Min.Add(image.Pt(1, 1))}).Intersect(image.Rectangle{Max: g.Out})
}

func crect(r image.Rectangle) C.GstVideoRectangle {
	return C.GstVideoRectangle{x: C.gint(r.Min.X), y: C.gint(r.Min.Y), w: C.gint(r.Dx()), h: C.gint(r.Dy())}
}

func cbool(b bool) C.gboolean {
	if b {
		return 1
	}
	return 0
}

// OrderFields sets or clears the top-field-first flag of an interlaced output buffer, which already has its input's flags.
// topFirst says that the input's caps declare top field first, whatever the flag says.
func OrderFields(b ref.Buffer, topFirst bool, g Geometry) {
	buffer := (*C.GstBuffer)(b)
	if (topFirst || C.gst_buffer_has_flags(buffer, C.GST_VIDEO_BUFFER_FLAG_TFF) != 0) != g.SwapsFields() {
		C.gst_buffer_set_flags(buffer, C.GST_VIDEO_BUFFER_FLAG_TFF)
	} else {
		C.gst_buffer_unset_flags(buffer, C.GST_VIDEO_BUFFER_FLAG_TFF)
	}
}
