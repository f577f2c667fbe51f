package shim

/*
#include <gst/gst.h>

static const char *memory_feature(const GstCaps *caps, guint i) {
	GstCapsFeatures *features = gst_caps_get_features(caps, i);
	if (gst_caps_features_is_any(features))
		return "";
	for (guint n = 0; n < gst_caps_features_get_size(features); n++) {
		const char *name = gst_caps_features_get_nth(features, n);
		if (g_str_has_prefix(name, "memory:"))
			return name;
	}
	return GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY;
}

static void unref_caps(GstCaps *caps) { gst_caps_unref(caps); }
*/
import "C"

import "fmt"

// SystemMemory is the caps feature that caps without one have.
const SystemMemory = "memory:SystemMemory"

// EmptyCaps returns caps that the caller releases with [UnrefCaps].
func EmptyCaps() Caps { return Caps(C.gst_caps_new_empty()) }

// ParseCaps reads GStreamer's syntax. The caller releases the result with [UnrefCaps].
func ParseCaps(text string) (Caps, error) {
	caps := C.gst_caps_from_string(cstr(text))
	if caps == nil {
		return nil, fmt.Errorf("%q is not caps", text)
	}
	return Caps(caps), nil
}

// UnrefCaps drops a reference. The caps may be nil.
func UnrefCaps(caps Caps) {
	if caps != nil {
		C.unref_caps((*C.GstCaps)(caps))
	}
}

// CapsEqual reports whether both allow exactly the same.
func CapsEqual(a, b Caps) bool { return C.gst_caps_is_equal((*C.GstCaps)(a), (*C.GstCaps)(b)) != 0 }

// Entry is one structure of caps, borrowed from them, and its memory feature. Memory is empty
// where the features are ANY.
type Entry struct {
	Structure
	Memory string
}

// Entries lists the structures of caps.
func Entries(caps Caps) []Entry {
	c := (*C.GstCaps)(caps)
	entries := make([]Entry, C.gst_caps_get_size(c))
	for i := range entries {
		entries[i] = Entry{Structure{C.gst_caps_get_structure(c, C.guint(i))}, C.GoString(C.memory_feature(c, C.guint(i)))}
	}
	return entries
}

// MergeCaps takes caps and returns them with a copy of the entry added, unless they cover it.
func MergeCaps(caps Caps, e Entry) Caps {
	var features *C.GstCapsFeatures
	if e.Memory != SystemMemory {
		features = C.gst_caps_features_new_single(cstr(e.Memory))
	}
	return Caps(C.gst_caps_merge_structure_full((*C.GstCaps)(caps), e.Copy().p, features))
}

// FixedCaps makes caps of one entry, with the first value of each field that is still open. The
// caller releases them with [UnrefCaps].
func FixedCaps(e Entry) Caps { return Caps(C.gst_caps_fixate((*C.GstCaps)(MergeCaps(EmptyCaps(), e)))) }
