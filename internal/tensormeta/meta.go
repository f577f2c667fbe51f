// Package tensormeta writes and reads the meta that maps a tensor's coordinates back to its frame.
package tensormeta

// #cgo pkg-config: gstreamer-video-1.0
// #include "meta.h"
import "C"

import (
	"image"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Transform says where one tensor of a batch came from: the part Source of the frame was turned, and scaled
// to exactly fill the part Into of the tensor. The rest of the tensor is border.
type Transform struct {
	Source, Into image.Rectangle
	// ID is that of the region-of-interest meta, or -1 for a whole frame.
	ID int
	// Turn is what the property video-direction did.
	Turn convert.Turn
}

// Back gives the place in the frame of a point of the tensor. On both, pixel i covers i to i+1.
func (t Transform) Back(x, y float64) (frameX, frameY float64) {
	m := t.inverse()
	return m[0][0]*x + m[0][1]*y + m[0][2], m[1][0]*x + m[1][1]*y + m[1][2]
}

func (t Transform) inverse() [2][3]float64 {
	return gstmeta.Geometry{From: t.Source, Into: t.Into, Turn: t.Turn}.Inverse()
}

// Transforms reads the meta on a buffer from gputensor. It has an entry for each tensor that holds a
// picture, and those come first in the batch. It is empty for any other buffer.
func Transforms(b ref.Buffer) []Transform {
	var all []Transform
	var e C.TensorEntry
	for C.gstgpu_read_entry((*C.GstBuffer)(b), C.int(len(all)), &e) != 0 {
		all = append(all, Transform{rectangle(e.source), rectangle(e.into), int(e.id), convert.Turn(e.turn)})
	}
	return all
}

func rectangle(r C.GstVideoRectangle) image.Rectangle {
	return image.Rect(int(r.x), int(r.y), int(r.x+r.w), int(r.y+r.h))
}

func videoRectangle(r image.Rectangle) C.GstVideoRectangle {
	return C.GstVideoRectangle{x: C.gint(r.Min.X), y: C.gint(r.Min.Y), w: C.gint(r.Dx()), h: C.gint(r.Dy())}
}

// Register defines the meta, unless another copy of this code has.
func Register() { C.gstgpu_register_meta() }

// Batch collects the transforms of one batch of tensors, until [Batch.Attach] writes them as a meta.
type Batch struct {
	entries []C.TensorEntry
	Dropped int // regions for which there was no room
}

// Reset empties the batch and keeps its storage.
func (b *Batch) Reset() { *b = Batch{entries: b.entries[:0]} }

// Add describes the next tensor.
func (b *Batch) Add(t Transform) {
	m := t.inverse()
	b.entries = append(b.entries, C.TensorEntry{
		source: videoRectangle(t.Source), into: videoRectangle(t.Into), id: C.int(t.ID), turn: C.int(t.Turn),
		scale_x: C.double(m[0][0]), cross_x: C.double(m[0][1]), offset_x: C.double(m[0][2]),
		cross_y: C.double(m[1][0]), scale_y: C.double(m[1][1]), offset_y: C.double(m[1][2]),
	})
}

// Attach adds the meta to a buffer.
func (b *Batch) Attach(out ref.Buffer) {
	C.gstgpu_add_meta((*C.GstBuffer)(out), unsafe.SliceData(b.entries), C.int(len(b.entries)), C.int(b.Dropped))
}
