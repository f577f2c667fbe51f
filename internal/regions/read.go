package regions

// #cgo noescape gstgpu_read_regions
// #cgo nocallback gstgpu_read_regions
// #include "regions.h"
import "C"

import (
	"errors"
	"image"
	"slices"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// Reader reads frames' regions into storage that it keeps, so that a frame allocates nothing. The zero value is ready.
type Reader struct {
	// Plain makes reading faster by skipping the details: the parameters of regions of interest, and classes and tracks.
	Plain bool

	facts   []C.RegionFacts
	found   []C.RegionClass
	regions []Region
	indexOf []int // for each of facts, its index in regions
	classes [][]Class
	// names has the text of recent quarks, each at its number modulo the length.
	names [128]struct {
		quark C.GQuark
		text  string
	}
}

// name gives a quark's text.
func (r *Reader) name(q C.GQuark) string {
	n := &r.names[q%C.GQuark(len(r.names))]
	if n.quark != q {
		n.quark, n.text = q, C.GoString(C.g_quark_to_string(q))
	}
	return n.text
}

var errUnreadable = errors.New("the frame has an analytics meta, and libgstanalytics-1.0.so.0 cannot be loaded to read it: install GStreamer's bad plugins")

// Read gives the buffer's regions of interest, and then its other detections. An object that is there as both kinds of meta
// counts once. The result lasts until the next call, but the labels in Classes last only as long as the buffer. With an
// error, the regions that could be read are still given.
func (r *Reader) Read(b ref.Buffer) ([]Region, error) {
	counts := r.gather(b)
	r.regions, r.indexOf = slices.Grow(r.regions[:0], len(r.facts)), r.indexOf[:0]
	interests, next := int(counts.interests), 0
	for i := range r.facts {
		f := &r.facts[i]
		if !(f.confidence >= 0) {
			f.confidence = Unknown
		}
		if i >= interests {
			if twin := r.findTwin(interests, f, next); twin >= 0 {
				r.regions[twin].merge(f)
				r.indexOf, next = append(r.indexOf, twin), twin+1
				continue
			}
		}
		r.indexOf, r.regions = append(r.indexOf, len(r.regions)), r.regions[:len(r.regions)+1]
		region := &r.regions[len(r.regions)-1]
		region.Rect, region.Label, region.Confidence, region.Class = rectOf(f), r.name(f.label), float32(f.confidence), int(f.class_index)
		region.ID, region.Track, region.Tracked, region.Classes = int(f.id), uint64(f.track), f.tracked != 0, nil
		if region.interest, region.detection = C.int(i), Unknown; i >= interests {
			region.interest, region.detection = Unknown, f.id
		}
	}
	r.shareClasses()
	if counts.unreadable != 0 {
		return r.regions, errUnreadable
	}
	return r.regions, nil
}

// gather fills facts and found.
func (r *Reader) gather(b ref.Buffer) C.RegionCounts {
	var details C.gboolean
	if !r.Plain {
		details = 1
	}
	for {
		counts := C.gstgpu_read_regions((*C.GstBuffer)(b), details,
			unsafe.SliceData(r.facts), C.int(cap(r.facts)), unsafe.SliceData(r.found), C.int(cap(r.found)))
		fits := int(counts.regions) <= cap(r.facts) && int(counts.classes) <= cap(r.found)
		r.facts = slices.Grow(r.facts[:0], int(counts.regions))[:counts.regions]
		r.found = slices.Grow(r.found[:0], int(counts.classes))[:counts.classes]
		if fits {
			return counts
		}
	}
}

func rectOf(f *C.RegionFacts) image.Rectangle {
	return image.Rect(int(f.x0), int(f.y0), int(f.x1), int(f.y1))
}

// findTwin gives the index of the region of interest that says the same as a detection, or -1. Twins are mostly written
// in the same order, so the search begins at from.
func (r *Reader) findTwin(interests int, detection *C.RegionFacts, from int) int {
	for i := from; i < from+interests; i++ {
		n := i
		if n >= interests {
			n -= interests
		}
		if r.facts[n].label == detection.label && r.regions[n].detection == Unknown && near(&r.facts[n], detection) {
			return n
		}
	}
	return -1
}

// near reports whether two boxes are about the same. It has a tolerance because the two kinds of meta are rounded
// differently whenever the picture is scaled.
func near(a, b *C.RegionFacts) bool {
	across, down := 2+(a.x1-a.x0)/16, 2+(a.y1-a.y0)/16
	return max(a.x0-b.x0, b.x0-a.x0, a.x1-b.x1, b.x1-a.x1) <= across && max(a.y0-b.y0, b.y0-a.y0, a.y1-b.y1, b.y1-a.y1) <= down
}

// merge adds a detection to the region of interest for the same object. The box then covers both, so that hiding the region
// hides all of the object.
func (r *Region) merge(detection *C.RegionFacts) {
	if rect := rectOf(detection); rect != r.Rect {
		r.Rect = r.Rect.Union(rect)
	}
	if r.detection = detection.id; r.Confidence == Unknown {
		r.Confidence = float32(detection.confidence)
	}
	if detection.tracked != 0 {
		r.Track, r.Tracked = uint64(detection.track), true
	}
}

// shareClasses gives each region its classes, each label once.
func (r *Reader) shareClasses() {
	for _, c := range r.found {
		i, class := r.indexOf[c.region], Class{unsafe.String((*byte)(unsafe.Pointer(c.label)), c.label_length), float32(c.confidence)}
		if i >= len(r.classes) {
			r.classes = append(r.classes, make([][]Class, i+1-len(r.classes))...)
		}
		region := &r.regions[i]
		if !slices.ContainsFunc(region.Classes, func(c Class) bool { return c.Label == class.Label }) {
			r.classes[i] = append(r.classes[i][:len(region.Classes)], class)
			region.Classes = r.classes[i]
		}
	}
}
