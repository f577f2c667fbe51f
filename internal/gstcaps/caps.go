// Package gstcaps reads and builds caps and structures.
package gstcaps

// #cgo pkg-config: gstreamer-1.0
// #include "caps.h"
import "C"

import (
	"fmt"
	"slices"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// SystemMemory is the caps feature that caps without one have.
const SystemMemory = "memory:SystemMemory"

// Empty returns caps that the caller releases with [Unref].
func Empty() ref.Caps { return ref.Caps(C.gst_caps_new_empty()) }

// Parse reads GStreamer's syntax. The caller releases the result with [Unref].
func Parse(text string) (ref.Caps, error) {
	caps := C.gst_caps_from_string(cstr(text))
	if caps == nil {
		return nil, fmt.Errorf("%q is not caps", text)
	}
	return ref.Caps(caps), nil
}

// Unref drops a reference. The caps may be nil.
func Unref(caps ref.Caps) {
	if caps != nil {
		C.gst_caps_unref((*C.GstCaps)(caps))
	}
}

// Equal reports whether both allow exactly the same.
func Equal(a, b ref.Caps) bool { return C.gst_caps_is_equal((*C.GstCaps)(a), (*C.GstCaps)(b)) != 0 }

// Entry is one structure of caps, borrowed from them, and its memory feature. Memory is empty
// where the features are ANY.
type Entry struct {
	Structure
	Memory string
}

// Entries lists the structures of caps.
func Entries(caps ref.Caps) []Entry {
	c := (*C.GstCaps)(caps)
	entries := make([]Entry, C.gst_caps_get_size(c))
	for i := range entries {
		entries[i] = Entry{Structure{C.gst_caps_get_structure(c, C.guint(i))}, C.GoString(C.gstgpu_memory_feature(c, C.guint(i)))}
	}
	return entries
}

// Merge takes ownership of caps, and returns them with a copy of the entry added, unless they already allow all of it.
func Merge(caps ref.Caps, e Entry) ref.Caps {
	var features *C.GstCapsFeatures
	if e.Memory != SystemMemory {
		features = C.gst_caps_features_new_single(cstr(e.Memory))
	}
	return ref.Caps(C.gst_caps_merge_structure_full((*C.GstCaps)(caps), e.Copy().p, features))
}

// Fixed makes caps of one entry, with the first value of each field that is still open. The
// caller releases them with [Unref].
func Fixed(e Entry) ref.Caps { return First(Merge(Empty(), e)) }

// String spells caps as gst-launch does.
func String(caps ref.Caps) string {
	s := C.gst_caps_to_string((*C.GstCaps)(caps))
	defer C.g_free(C.gpointer(s))
	return C.GoString(s)
}

// Ref takes another reference, which the caller releases with [Unref].
func Ref(caps ref.Caps) ref.Caps { return ref.Caps(C.gst_caps_ref((*C.GstCaps)(caps))) }

// Copy gives caps that the caller may change, and releases.
func Copy(caps ref.Caps) ref.Caps { return ref.Caps(C.gst_caps_copy((*C.GstCaps)(caps))) }

// Intersect gives what both allow, in the order of first. The caller releases it.
func Intersect(first, second ref.Caps) ref.Caps {
	return ref.Caps(C.gst_caps_intersect_full((*C.GstCaps)(first), (*C.GstCaps)(second), C.GST_CAPS_INTERSECT_FIRST))
}

// Overlap reports whether there is anything that both allow.
func Overlap(a, b ref.Caps) bool {
	return C.gst_caps_can_intersect((*C.GstCaps)(a), (*C.GstCaps)(b)) != 0
}

// Within reports whether all allows everything that part does.
func Within(part, all ref.Caps) bool {
	return C.gst_caps_is_subset((*C.GstCaps)(part), (*C.GstCaps)(all)) != 0
}

// Join takes ownership of both caps, and returns the first followed by whatever the second adds to them.
func Join(first, second ref.Caps) ref.Caps {
	return ref.Caps(C.gst_caps_merge((*C.GstCaps)(first), (*C.GstCaps)(second)))
}

// Filter gives the structures of caps that keep accepts. keep sees each as caps of one structure, which it only borrows.
// The caller releases the result.
func Filter(caps ref.Caps, keep func(one ref.Caps) bool) ref.Caps {
	kept := C.gst_caps_new_empty()
	for i := range C.gst_caps_get_size((*C.GstCaps)(caps)) {
		if one := C.gst_caps_copy_nth((*C.GstCaps)(caps), i); keep(ref.Caps(one)) {
			C.gst_caps_append(kept, one)
		} else {
			C.gst_caps_unref(one)
		}
	}
	return ref.Caps(kept)
}

// AnyFeatures is what [Features] gives for a structure that allows any caps features.
const AnyFeatures = "ANY"

// Features spells all the features of one structure of caps, such as "memory:SystemMemory, format:Interlaced".
func Features(caps ref.Caps, index int) string {
	text := C.gst_caps_features_to_string(C.gst_caps_get_features((*C.GstCaps)(caps), C.guint(index)))
	defer C.g_free(C.gpointer(text))
	return C.GoString(text)
}

// First takes ownership of caps, and returns them fixated to their first structure and values.
func First(caps ref.Caps) ref.Caps { return ref.Caps(C.gst_caps_fixate((*C.GstCaps)(caps))) }

// Distinct gives the structures of caps without their features, and each only once. The caller releases the result.
func Distinct(caps ref.Caps) ref.Caps {
	distinct := Empty()
	for _, e := range Entries(caps) {
		if !slices.ContainsFunc(Entries(distinct), func(seen Entry) bool { return C.gst_structure_is_equal(seen.p, e.p) != 0 }) {
			C.gst_caps_append_structure((*C.GstCaps)(distinct), e.Copy().p)
		}
	}
	return distinct
}
