package gpuinfer

// #include "infer.h"
import "C"

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/infer/frameclass"
	"github.com/gstgpu/gstgpu/internal/infer/model"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/report"
	"github.com/gstgpu/gstgpu/internal/tensormeta"
)

// This file is the source pad's thread's work on a frame.

// maxBoxes is the most boxes that one element gives a frame. An analytics meta grows with the square of their number.
const maxBoxes = 1000

var errCrowded = report.Settings.Wrap(fmt.Errorf("a frame has more than %d boxes, and only the best of them are kept: raise threshold", maxBoxes))

// finding is a box that a detector found, or a picture that a classifier named.
type finding struct {
	rect       image.Rectangle
	label      string
	class      int
	confidence float32
	// within is the region that the model looked at, or nil for the whole frame.
	within *regions.Region
}

// results is what the model made of a frame.
type results struct {
	detections, classes []finding
	// With decoder=none, each picture has its outputs.
	pictures []tensormeta.Transform
	outputs  [][]model.Tensor
}

// release gives the caller an item's buffer, with its results, or its event. It gives nil for a frame that has failed.
func (e *element) release(it *item) *C.GstMiniObject {
	f := it.frame
	if f == nil {
		return it.object
	}
	buffer, err := C.gstgpu_as_buffer(it.object), e.endLoan(f)
	if !e.line.hasFailed() {
		if err == nil {
			buffer, err = e.finish(f, buffer)
		}
		if e.runtime.Report(err) {
			return &buffer.mini_object
		}
		e.line.fail()
	}
	C.gst_buffer_unref(buffer)
	return nil
}

// finish takes a buffer, and returns it with its results.
func (e *element) finish(f *frame, buffer *C.GstBuffer) (_ *C.GstBuffer, err error) {
	r := e.last.keptFor(f)
	if f.runs {
		if r, err = e.decode(f); err != nil {
			return buffer, e.started.blame(err)
		}
		e.last = r
	}
	if len(r.detections)+len(r.classes)+len(r.outputs) > 0 {
		buffer = C.gstgpu_as_buffer(C.gst_mini_object_make_writable(&buffer.mini_object))
		r.attach(ref.Buffer(buffer))
		e.group.attach(ref.Buffer(buffer), &r)
	}
	return buffer, e.publish(f, &r)
}

func (e *element) decode(f *frame) (r results, err error) {
	if f.request == nil {
		return r, nil
	}
	if f.request.Err != nil {
		return r, f.request.Err
	}
	for i, answer := range f.request.Answers {
		picture := f.pictures[i]
		if answer.Outputs != nil {
			r.pictures, r.outputs = append(r.pictures, picture), append(r.outputs, e.group.adapt(answer.Outputs, picture, f.size))
		}
		for _, c := range answer.Layout.Suppress(answer.Candidates, f.iou, maxBoxes+1) {
			found := finding{rect: picture.Source, class: int(c.Class), confidence: min(c.Score, 1)}
			if found.label, err = e.labels.of(found.class, answer.Layout.FirstLabel); err != nil {
				return r, err
			}
			if f.parts != nil {
				found.within = &f.parts[i]
			}
			if answer.Layout.Decoder == decode.Classify {
				r.classes = append(r.classes, found)
			} else if found.rect = inFrame(c, picture); !found.rect.Empty() {
				r.detections = append(r.detections, found)
			}
		}
	}
	slices.SortStableFunc(r.detections, func(a, b finding) int { return cmp.Compare(b.confidence, a.confidence) })
	if len(r.detections) > maxBoxes {
		r.detections = r.detections[:maxBoxes]
		e.crowded.Do(func() { e.runtime.Warn(errCrowded) })
	}
	return r, nil
}

// inFrame gives the pixels of a candidate's box, cut to the part of the frame that the model saw.
func inFrame(c decode.Candidate, t tensormeta.Transform) image.Rectangle {
	corner := func(x, y float32) image.Point {
		frameX, frameY := t.Back(float64(x), float64(y))
		nearest := func(v float64, low, high int) int { return int(math.Round(min(max(v, float64(low)), float64(high)))) }
		return image.Pt(nearest(frameX, t.Source.Min.X, t.Source.Max.X), nearest(frameY, t.Source.Min.Y, t.Source.Max.Y))
	}
	return image.Rectangle{corner(c.X0, c.Y0), corner(c.X1, c.Y1)}.Canon()
}

// keptFor gives the results for a later frame that the model does not see. That frame has regions of its own, and each
// takes the class of the earlier region that it is most like.
func (r results) keptFor(f *frame) results {
	if f.runs || len(r.classes) == 0 || r.classes[0].within == nil {
		return r
	}
	const leastLikeness = 0.3
	earlier := r.classes
	r.classes = nil
	for i := range f.parts {
		part, best, most := &f.parts[i], finding{}, leastLikeness
		for _, c := range earlier {
			if l := likeness(c.within, part); l > most {
				best, most = c, l
			}
		}
		if best.within != nil {
			best.rect, best.within = f.pictures[i].Source, part
			r.classes = append(r.classes, best)
		}
	}
	return r
}

// likeness says how alike two regions are, from 0 to 1. Regions with different labels score 0. If both are tracked, they score
// 1 for the same track and 0 otherwise. Any others score their intersection over union.
func likeness(a, b *regions.Region) float64 {
	switch {
	case a.Label != b.Label, a.Tracked && b.Tracked && a.Track != b.Track:
		return 0
	case a.Tracked && b.Tracked:
		return 1
	}
	area := func(r image.Rectangle) float64 { return float64(r.Dx()) * float64(r.Dy()) }
	both := area(a.Rect.Intersect(b.Rect))
	return both / cmp.Or(area(a.Rect)+area(b.Rect)-both, 1)
}

// attach writes the boxes and classes as metas.
func (r *results) attach(buffer ref.Buffer) {
	for _, c := range r.classes {
		regions.Classify(buffer, c.within, []regions.Class{{Label: c.label, Confidence: c.confidence}})
		if c.within == nil {
			frameclass.Add(buffer, frameclass.Class{Label: c.label, Index: c.class, Confidence: c.confidence})
		}
	}
	found := make([]regions.Region, len(r.detections))
	for i, d := range r.detections {
		found[i] = regions.Region{Rect: d.rect, Label: d.label, Confidence: d.confidence, Class: d.class}
	}
	regions.Add(buffer, found)
}
