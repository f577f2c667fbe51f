// Package frameclass writes and reads the meta that holds a classifier's answer for a whole frame. GStreamer's own meta
// for that needs its analytics library, which not every system has.
package frameclass

// #cgo pkg-config: gstreamer-1.0
// #include "frameclass.h"
import "C"

import (
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/dl"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Class is one classifier's answer.
type Class struct {
	Label      string
	Index      int
	Confidence float32
}

// Register defines the meta, unless another copy of this code has.
func Register() { C.gstgpu_register_frame_class() }

// Add adds a meta to a writable buffer.
func Add(b ref.Buffer, c Class) {
	C.gstgpu_add_frame_class((*C.GstBuffer)(b), (*C.char)(unsafe.Pointer(dl.CString(c.Label))), C.int(c.Index), C.double(c.Confidence))
}

// Read gives a buffer's classes, in the order that they were added.
func Read(b ref.Buffer) (all []Class) {
	var state C.gpointer
	var c C.FrameClass
	for C.gstgpu_next_frame_class((*C.GstBuffer)(b), &state, &c) != 0 {
		all = append(all, Class{C.GoString(c.label), int(c.index), float32(c.confidence)})
	}
	return all
}
