package regions

// #include "regions.h"
import "C"

import (
	"image"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// MoveDetections moves those of an analytics meta that has been copied from src to dst. Before 1.28, GStreamer can
// scale them but cannot crop, pad or turn them.
func MoveDetections(dst, src ref.Buffer, move func(image.Rectangle) image.Rectangle) {
	r := Reader{Plain: true}
	interests := r.gather(src).interests
	for _, f := range r.facts[interests:] {
		to := move(rectOf(&f))
		C.gstgpu_place_detection((*C.GstBuffer)(dst), f.id, C.int(to.Min.X), C.int(to.Min.Y), C.int(to.Dx()), C.int(to.Dy()))
	}
}
