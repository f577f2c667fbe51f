package tensor

/*
#cgo pkg-config: gstreamer-video-1.0
#include <gst/gst.h>

static int nearest_dim(GstCaps *caps, guint i, int want) {
	const GValue *dims = gst_structure_get_value(gst_caps_get_structure(caps, 0), "dims");
	if (!dims || !GST_VALUE_HOLDS_ARRAY(dims) || i >= gst_value_array_get_size(dims))
		return 0;
	GstStructure *one = gst_structure_new_empty("one");
	gst_structure_set_value(one, "dim", gst_value_array_get_value(dims, i));
	gst_structure_fixate_field_nearest_int(one, "dim", want);
	gst_structure_get_int(one, "dim", &want);
	gst_structure_free(one);
	return want;
}
*/
import "C"

import (
	"fmt"

	"github.com/gstgpu/gstgpu/internal/shim"
)

func nearestDims(caps shim.Caps, want [4]int) [4]int {
	for i, n := range want {
		want[i] = int(C.nearest_dim((*C.GstCaps)(caps), C.guint(i), C.int(n)))
	}
	return want
}

// dimsOf reads fixed tensor caps.
func dimsOf(caps shim.Caps) [4]int { return nearestDims(caps, [4]int{}) }

// fixDims fixes each dimension to the value closest to the wanted one that s allows.
func fixDims(s shim.Structure, want [4]int) {
	caps := shim.MergeCaps(shim.EmptyCaps(), shim.Entry{Structure: s, Memory: shim.SystemMemory})
	defer shim.UnrefCaps(caps)
	d := nearestDims(caps, want)
	s.Set(fmt.Sprintf("dims=(int)<%d,%d,%d,%d>", d[0], d[1], d[2], d[3]))
}
