package pipetest

// #cgo LDFLAGS: -ldl
// #include "overlays.h"
import "C"

import (
	"bytes"
	"image"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/composition"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/test/reference"
)

// Overlaid gives caps of system memory with the overlay feature.
func Overlaid(caps string) string {
	return strings.Replace(caps, "video/x-raw", "video/x-raw(memory:SystemMemory,"+composition.Feature+")", 1)
}

// TakeOverlays has "element.pad" answer the allocation query as a sink that draws overlays itself does.
func (p *Pipeline) TakeOverlays(pad string) { C.pipetest_take_overlays((*C.GstPad)(p.Pad(pad))) }

// AttachOverlays gives a [Buffer.Edit] that adds a composition of overlays, which must have whole places and no turn or clip.
// Every buffer that it is used on gets the same rectangles. They last until the test ends.
func (p *Pipeline) AttachOverlays(overlays ...reference.Overlay) func(ref.Buffer) {
	var rectangles []*C.GstVideoOverlayRectangle
	for _, o := range overlays {
		f := o.Pixels
		pixels := C.gst_buffer_new_memdup(C.gconstpointer(&f.Bytes[0]), C.gsize(len(f.Bytes)))
		offset, stride := [4]C.gsize{C.gsize(f.Offset[0])}, [4]C.gint{C.gint(f.Pitch[0])}
		C.gst_buffer_add_video_meta_full(pixels, 0, C.gst_video_format_from_string(cstr(string(f.Format))), C.guint(f.Width), C.guint(f.Height), 1, &offset[0], &stride[0])
		var flags C.GstVideoOverlayFormatFlags
		if o.Premultiplied {
			flags = C.GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA
		}
		r := C.gst_video_overlay_rectangle_new_raw(pixels, C.gint(o.Left), C.gint(o.Top), C.guint(o.Right-o.Left), C.guint(o.Bottom-o.Top), flags)
		C.gst_buffer_unref(pixels)
		C.gst_video_overlay_rectangle_set_global_alpha(r, C.gfloat(o.Alpha))
		rectangles = append(rectangles, r)
		p.t.Cleanup(func() { C.pipetest_unref_overlay(r) })
	}
	return func(b ref.Buffer) {
		C.pipetest_attach_overlays((*C.GstBuffer)(b), &rectangles[0], C.int(len(rectangles)))
	}
}

// OverlaysOf copies the overlays that a buffer has, with their seqnums.
func (p *Pipeline) OverlaysOf(b ref.Buffer) (overlays []reference.Overlay, seqnums []uint32) {
	p.t.Helper()
	rectangles, err := new(composition.Reader).Read(b)
	for _, r := range rectangles {
		o := reference.Overlay{Premultiplied: r.Premultiplied, Alpha: float64(r.Alpha)}.At(r.Place)
		err = r.View(func(v composition.Pixels) error {
			picture := convert.Picture{Format: v.Format, Width: v.Width, Height: v.Height, Colour: convert.Colour{FullRange: v.Format == "BGRA"}}
			o.Pixels = &reference.Frame{Picture: picture, Bytes: bytes.Clone(v.Bytes), Pitch: [4]int{v.Stride}}
			return nil
		})
		overlays, seqnums = append(overlays, o), append(seqnums, r.Seqnum)
	}
	if err != nil {
		p.t.Fatal(err)
	}
	return overlays, seqnums
}

// AttachBlankOverlays adds a composition of clear pictures. They take no memory until they are read.
func AttachBlankOverlays(b ref.Buffer, count, width, height int) {
	C.pipetest_attach_blank_overlays((*C.GstBuffer)(b), C.int(count), C.int(width), C.int(height))
}

// AddTiltedDetection adds one that is turned about its centre, and reports whether this GStreamer has such.
func AddTiltedDetection(b ref.Buffer, r image.Rectangle, radians float64) bool {
	return C.pipetest_add_tilted_detection((*C.GstBuffer)(b), C.int(r.Min.X), C.int(r.Min.Y), C.int(r.Dx()), C.int(r.Dy()), C.float(radians)) != 0
}

// RemoveInterests takes the region-of-interest metas off a buffer, which leaves what a detector of GStreamer's own writes.
func RemoveInterests(b ref.Buffer) { C.pipetest_remove_interests((*C.GstBuffer)(b)) }

// Hold keeps a reference to a buffer until the test ends, so that no element may write to it.
func (p *Pipeline) Hold(b ref.Buffer) {
	C.gst_buffer_ref((*C.GstBuffer)(b))
	p.t.Cleanup(func() { C.gst_buffer_unref((*C.GstBuffer)(b)) })
}
