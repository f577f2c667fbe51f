package regions

// #include "regions.h"
import "C"

import (
	"image"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// MoveDetections sets the boxes of the detections that have just been copied from src to dst, by applying move to their
// boxes in src. GStreamer's own transform leaves a detection that has been cropped away lying beside the picture, and
// before 1.28 it cannot crop, pad or turn them at all. A tilted detection becomes the upright box around it, unless
// spareTilted says that GStreamer has already moved the tilted ones correctly.
func MoveDetections(dst, src ref.Buffer, move func(image.Rectangle) image.Rectangle, spareTilted bool) {
	r := Reader{Plain: true}
	interests := r.gather(src).interests
	detections := r.facts[interests:]
	if len(detections) == 0 {
		return
	}
	for i := range detections {
		f := &detections[i]
		to := move(rectOf(f))
		f.x0, f.y0, f.x1, f.y1 = C.gint64(to.Min.X), C.gint64(to.Min.Y), C.gint64(to.Max.X), C.gint64(to.Max.Y)
	}
	var spare C.gboolean
	if spareTilted {
		spare = 1
	}
	C.gstgpu_place_detections((*C.GstBuffer)(dst), &detections[0], C.int(len(detections)), spare)
}

// AppendDetections adds the detections of src, with their tracks and likeliest classes, to the analytics meta that dst
// already has. GStreamer can merge the two only from 1.28 on. If dst has no analytics, it does nothing and reports false.
func AppendDetections(dst, src ref.Buffer) bool {
	if !HasAnalytics() {
		return false
	}
	var r Reader
	counts := r.gather(src)
	return C.gstgpu_append_detections((*C.GstBuffer)(dst), unsafe.SliceData(r.facts), counts.interests, counts.regions, unsafe.SliceData(r.found), counts.classes) != 0
}

// MoveInterests moves the regions of interest of a writable buffer, and removes those of which nothing is left.
func MoveInterests(b ref.Buffer, move func(image.Rectangle) image.Rectangle) {
	var (
		buffer = (*C.GstBuffer)(b)
		state  C.gpointer
		gone   []*C.GstMeta
	)
	for {
		meta := C.gst_buffer_iterate_meta_filtered(buffer, &state, C.gst_video_region_of_interest_meta_api_get_type())
		if meta == nil {
			break
		}
		roi := (*C.GstVideoRegionOfInterestMeta)(unsafe.Pointer(meta))
		// Detectors do store a negative corner in these unsigned fields.
		to := move(image.Rect(0, 0, int(roi.w), int(roi.h)).Add(image.Pt(int(int32(roi.x)), int(int32(roi.y)))))
		roi.x, roi.y, roi.w, roi.h = C.guint(to.Min.X), C.guint(to.Min.Y), C.guint(to.Dx()), C.guint(to.Dy())
		if to.Empty() {
			gone = append(gone, meta)
		}
	}
	for _, meta := range gone {
		C.gst_buffer_remove_meta(buffer, meta)
	}
}
