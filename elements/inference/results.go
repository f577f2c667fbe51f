package inference

import (
	"image"
	"strings"

	"github.com/gstgpu/gstgpu/internal/infer/frameclass"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/memory/raw"
)

// Results is what has been found in a frame.
type Results struct {
	Detections []Detection
	// Classes has the answer of each classifier that looked at the whole frame.
	Classes []Class
}

// Detection is a region of a frame.
type Detection struct {
	// Box is in the frame's pixels.
	Box   image.Rectangle
	Label string
	// Class is the label's number in the model, and Confidence is from 0 to 1. Either is -1 if the region's maker did not say.
	Class      int
	Confidence float32
	// ID is that of its region-of-interest meta.
	ID int
	// Classes has the answer of each classifier that looked at this region.
	Classes []Class
}

// Class is a classifier's answer.
type Class struct {
	Label      string
	Confidence float32
}

// Read gives the results on a buffer, which it borrows. They include the regions that other elements have found.
// With go-gst, pass raw.Buffer(gst.UnsafeBufferToGlibNone(buffer)).
func Read(b raw.Buffer) (r Results, err error) {
	if b == nil {
		return r, nil
	}
	var reader regions.Reader
	found, err := reader.Read(ref.Buffer(b))
	for _, region := range found {
		d := Detection{Box: region.Rect, Label: region.Label, Class: region.Class, Confidence: region.Confidence, ID: region.ID}
		for _, c := range region.Classes {
			d.Classes = append(d.Classes, Class{strings.Clone(c.Label), c.Confidence})
		}
		r.Detections = append(r.Detections, d)
	}
	for _, c := range frameclass.Read(ref.Buffer(b)) {
		r.Classes = append(r.Classes, Class{c.Label, c.Confidence})
	}
	return r, err
}
