package gstcaps

// #include "caps.h"
import "C"

import (
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// Naming gives the structures of caps that list a feature explicitly. Structures whose features are ANY do not count. The
// caller releases the result.
func Naming(caps ref.Caps, feature string) ref.Caps {
	name := cstr(feature)
	return Filter(caps, func(one ref.Caps) bool {
		features := C.gst_caps_get_features((*C.GstCaps)(one), 0)
		return C.gst_caps_features_is_any(features) == 0 && C.gst_caps_features_contains(features, name) != 0
	})
}

// WithFeature gives a copy of caps with a feature added to every structure or, if has is false, removed from every one.
// Structures whose features are ANY stay as they are. The caller releases the result.
func WithFeature(caps ref.Caps, feature string, has bool) ref.Caps {
	changed, name := C.gst_caps_copy((*C.GstCaps)(caps)), cstr(feature)
	for i := range C.gst_caps_get_size(changed) {
		switch features := C.gst_caps_get_features(changed, i); {
		case C.gst_caps_features_is_any(features) != 0:
		case has:
			C.gst_caps_features_add(features, name)
		default:
			C.gst_caps_features_remove(features, name)
		}
	}
	return ref.Caps(changed)
}

// Append takes ownership of both caps, and returns the first followed by the second. Unlike [Join], it does not look for
// repeats.
func Append(first, second ref.Caps) ref.Caps {
	// An empty intersection, for one, may be caps that all of GStreamer shares.
	first = writable(first)
	C.gst_caps_append((*C.GstCaps)(first), (*C.GstCaps)(second))
	return first
}

// writable takes ownership of caps, and returns them, or a copy if anyone else has a reference.
func writable(caps ref.Caps) ref.Caps {
	return ref.Caps(unsafe.Pointer(C.gst_mini_object_make_writable(&(*C.GstCaps)(caps).mini_object)))
}

// IsAny reports whether caps allow everything, as those of a sink that looks at nothing do.
func IsAny(caps ref.Caps) bool { return C.gst_caps_is_any((*C.GstCaps)(caps)) != 0 }
