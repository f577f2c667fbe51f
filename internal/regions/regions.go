// Package regions reads and writes what has been found in a frame.
//
// GStreamer has two metas for that: GstVideoRegionOfInterestMeta, and from 1.24 on the detections, classifications and
// tracks of GstAnalyticsRelationMeta. Both are read, and both are written. A region of interest keeps its details in
// parameters: "detection" has confidence and label_id, "object_id" has the id of a track, and any other with a label
// and a confidence is a classification.
package regions

// #cgo pkg-config: gstreamer-video-1.0
// #cgo CFLAGS: -D_GNU_SOURCE
// #cgo LDFLAGS: -ldl
// #include "regions.h"
import "C"

import "image"

// Unknown stands for a confidence or a class that no meta gives.
const Unknown = -1

// Region is something that has been found in a frame.
type Region struct {
	// Rect may reach beyond the frame, or be empty.
	Rect image.Rectangle
	// Label is the meta's type, such as "face". It may be empty.
	Label string
	// Confidence is from 0 to 1, and Class is the label's index in the model's list. Either may be [Unknown].
	Confidence float32
	Class      int
	// ID is that of the region-of-interest meta, or else that of the detection. [Add] chooses its own.
	ID int
	// Track follows the object from frame to frame, if it is Tracked.
	Track   uint64
	Tracked bool
	// Classes has the likeliest class of each classification. [Add] passes over it: use [Classify].
	Classes []Class

	// Where a region that was read is in its buffer: its place among the regions of interest, and its id among the
	// analytics. Each is Unknown if that meta is absent.
	interest, detection C.int
}

// Class is one answer of a classifier.
type Class struct {
	Label      string
	Confidence float32
}

// HasAnalytics reports whether this GStreamer has the analytics library. Without it, only regions of interest are written.
func HasAnalytics() bool { return C.gstgpu_analytics() != nil }
