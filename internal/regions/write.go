package regions

// #include "regions.h"
import "C"

import (
	"sync"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// quarks spares each label a C string at every frame. GLib keeps a quark for ever in any case.
var quarks sync.Map

func quarkOf(label string) C.GQuark {
	if q, ok := quarks.Load(label); ok {
		return q.(C.GQuark)
	}
	q := C.g_quark_from_string((*C.char)(unsafe.Pointer(&append([]byte(label), 0)[0])))
	quarks.Store(C.GoString(C.g_quark_to_string(q)), q)
	return q
}

func (r *Region) facts() C.RegionFacts {
	f := C.RegionFacts{
		x0: C.gint64(r.Rect.Min.X), y0: C.gint64(r.Rect.Min.Y), x1: C.gint64(r.Rect.Max.X), y1: C.gint64(r.Rect.Max.Y),
		label:      quarkOf(r.Label),
		confidence: C.float(r.Confidence), class_index: C.int(r.Class), track: C.guint64(r.Track),
	}
	if r.Tracked {
		f.tracked = 1
	}
	return f
}

// Add gives a writable buffer each region as both kinds of meta. The regions of interest get ids above those that
// the buffer has.
func Add(b ref.Buffer, found []Region) {
	if len(found) == 0 {
		return
	}
	facts := make([]C.RegionFacts, len(found))
	for i := range found {
		facts[i] = found[i].facts()
	}
	C.gstgpu_add_regions((*C.GstBuffer)(b), &facts[0], C.int(len(facts)))
}

// Classify adds a classification to a region that was read from this writable buffer, or from the one that it is a
// copy of. The classes are in falling order of confidence, and the region of interest takes only the first. A region
// that is there as one kind of meta gets the other too.
//
// With a nil region it classifies the whole frame, which only the analytics meta can say.
func Classify(b ref.Buffer, r *Region, classes []Class) {
	if len(classes) == 0 {
		return
	}
	labels, confidences := make([]C.GQuark, len(classes)), make([]C.float, len(classes))
	for i, c := range classes {
		labels[i], confidences[i] = quarkOf(c.Label), C.float(c.Confidence)
	}
	if r == nil {
		C.gstgpu_classify_region((*C.GstBuffer)(b), nil, nil, nil, &labels[0], &confidences[0], C.int(len(classes)))
		return
	}
	facts, interest, detection := r.facts(), r.interest, r.detection
	C.gstgpu_classify_region((*C.GstBuffer)(b), &facts, &interest, &detection, &labels[0], &confidences[0], C.int(len(classes)))
	r.interest, r.detection = interest, detection
}
