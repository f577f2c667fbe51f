package core

// #include "core.h"
import "C"

import (
	"github.com/gstgpu/gstgpu/internal/composition"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// An overlay element attaches its pictures, rather than drawing them, if the next pad takes caps with the overlay
// feature and names the meta in its answer to the allocation query.

// OrOverlaid takes caps, and returns them followed by their video with the overlay feature.
func OrOverlaid(caps ref.Caps) ref.Caps {
	pictures := gstcaps.Filter(caps, func(one ref.Caps) bool { return gstcaps.Entries(one)[0].Name() == video })
	defer gstcaps.Unref(pictures)
	return gstcaps.Append(caps, gstcaps.WithFeature(pictures, composition.Feature, true))
}

// Overlaid reports whether any structure of caps names the overlay feature.
func Overlaid(caps ref.Caps) bool {
	named := gstcaps.Naming(caps, composition.Feature)
	defer gstcaps.Unref(named)
	return len(gstcaps.Entries(named)) > 0
}

// TakesOverlays reads downstream's answer to an allocation query.
func TakesOverlays(q ref.Query) bool {
	return C.gst_query_find_allocation_meta((*C.GstQuery)(q), C.gst_video_overlay_composition_meta_api_get_type(), nil) != 0
}

// ProposeOverlays tells upstream, in the answer to its allocation query, that it may attach overlays.
func ProposeOverlays(q ref.Query) {
	if !TakesOverlays(q) {
		C.gst_query_add_allocation_meta((*C.GstQuery)(q), C.gst_video_overlay_composition_meta_api_get_type(), nil)
	}
}

// FeedsOwn reports whether the next element that works on the frames is one of this plugin's.
func (r *Runtime) FeedsOwn() bool { return r.next().kind != toOther }
