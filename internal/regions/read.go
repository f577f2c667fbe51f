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
	// Plain saves the time of reading confidences, classes and tracks.
	Plain bool

	facts   []C.RegionFacts
	found   []C.RegionClass
	regions []Region
	indexOf []int // for each of facts, its index in regions
	classes [][]Class
}

var errUnreadable = errors.New("the frame has an analytics meta, and libgstanalytics-1.0.so.0 cannot be loaded to read it: install GStreamer's bad plugins")

// Read gives the buffer's regions of interest, and then its other detections. One that is there as both counts once.
// The result lasts until the next call. The labels of Classes last only as long as the buffer.
// With an error, the regions that could be read are still given.
func (r *Reader) Read(b ref.Buffer) ([]Region, error) {
	counts := r.gather(b)
	r.regions, r.indexOf = r.regions[:0], r.indexOf[:0]
	interests, next := int(counts.interests), 0
	for i := range r.facts {
		f := &r.facts[i]
		region := Region{
			Rect:  rectOf(f),
			Label: borrow(f.label), Confidence: float32(f.confidence), Class: int(f.class_index), ID: int(f.id),
			Track: uint64(f.track), Tracked: f.tracked != 0, interest: C.int(i), detection: Unknown,
		}
		if !(region.Confidence >= 0) {
			region.Confidence = Unknown
		}
		if i >= interests {
			region.interest, region.detection = Unknown, f.id
			if twin := findTwin(r.regions[:interests], &region, next); twin >= 0 {
				r.regions[twin].merge(&region)
				r.indexOf, next = append(r.indexOf, twin), twin+1
				continue
			}
		}
		r.indexOf, r.regions = append(r.indexOf, len(r.regions)), append(r.regions, region)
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

func borrow(t C.RegionText) string { return unsafe.String((*byte)(unsafe.Pointer(t.text)), t.length) }

// findTwin gives the index of the region of interest that says the same as a detection, or -1. Twins are mostly written
// in the same order, so the search begins at from.
func findTwin(interests []Region, detection *Region, from int) int {
	for n := range interests {
		i := (from + n) % len(interests)
		if r := &interests[i]; r.detection == Unknown && near(r.Rect, detection.Rect) && r.Label == detection.Label {
			return i
		}
	}
	return -1
}

// near allows for the two metas being rounded differently whenever the picture is scaled.
func near(a, b image.Rectangle) bool {
	within := func(p, q, size int) bool { return max(p-q, q-p) <= 2+size/16 }
	return within(a.Min.X, b.Min.X, a.Dx()) && within(a.Max.X, b.Max.X, a.Dx()) && within(a.Min.Y, b.Min.Y, a.Dy()) && within(a.Max.Y, b.Max.Y, a.Dy())
}

// merge adds a detection to its twin. The result covers both, so that redaction does.
func (r *Region) merge(detection *Region) {
	r.Rect, r.detection = r.Rect.Union(detection.Rect), detection.detection
	if r.Confidence == Unknown {
		r.Confidence = detection.Confidence
	}
	if detection.Tracked {
		r.Track, r.Tracked = detection.Track, true
	}
}

// shareClasses gives each region its classes, each label once.
func (r *Reader) shareClasses() {
	for _, c := range r.found {
		i, class := r.indexOf[c.region], Class{borrow(c.label), float32(c.confidence)}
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
