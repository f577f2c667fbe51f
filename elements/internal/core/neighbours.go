package core

// #cgo pkg-config: gstreamer-base-1.0
// #include "neighbours.h"
import "C"

import (
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// destination is what takes an element's buffers.
type destination int

const (
	toOther destination = iota
	toTransform
	toMixer
	toLiveMixer
)

func (r *Runtime) native() *C.GstElement { return (*C.GstElement)(r.el) }

// neighbour is the element that takes an output's buffers. It may be out of date for a frame after relinking, which costs time
// but does no other harm.
type neighbour struct {
	kind  destination
	mixer *Runtime
}

func (n neighbour) destination() destination {
	if n.kind == toMixer && n.mixer.live.Load() {
		return toLiveMixer
	}
	return n.kind
}

func (r *Runtime) next() neighbour {
	next := C.gstgpu_next_of(r.native())
	switch next.kind {
	case C.GSTGPU_TO_TRANSFORM:
		return neighbour{kind: toTransform}
	case C.GSTGPU_TO_MIXER:
		defer C.gst_object_unref(C.gpointer(unsafe.Pointer(next.mixer)))
		return neighbour{toMixer, runtimeOf(next.mixer)}
	}
	return neighbour{}
}

// followStream changes to the stream of the element that feeds a pad, so that a frame passes between them with no event.
func (r *Runtime) followStream(sink ref.Pad) error {
	feeder := C.gstgpu_feeder_of((*C.GstPad)(sink))
	if feeder == nil {
		return nil
	}
	defer C.gst_object_unref(C.gpointer(unsafe.Pointer(feeder)))
	shared, err := runtimeOf(feeder).shareStream(r.device)
	if shared == nil {
		return err
	}
	report.Infof(r.el, "sharing the stream of %s", C.GoString(feeder.object.name))
	r.mu.Lock()
	defer r.mu.Unlock()
	own := r.stream
	r.stream = shared
	return own.Close()
}

// shareStream gives nil unless the element is streaming on that device. It is for any thread.
func (r *Runtime) shareStream(d *device.Device) (*device.Stream, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stream == nil || r.stream.Device() != d {
		return nil, nil
	}
	return r.stream.Share()
}

// pace finds out whether the stream is live. Until the answer is yes, it asks again before the first frame and after an input
// gets new caps: a source may not know before its first frame, and a new input can make a mix live.
func (r *Runtime) pace() {
	if !r.live.Load() && (!r.running || !r.paced) {
		r.live.Store(C.gstgpu_is_live(r.native()) != 0)
		r.paced = true
	}
}

// Hurried reports whether frames are flowing in real time, so that nothing may wait for the compiler.
func (r *Runtime) Hurried() bool { return r.running && r.live.Load() }

func (r *Runtime) interrupted(flushes bool) bool {
	return C.gstgpu_is_interrupted(r.native(), cbool(flushes)) != 0
}

// name is the element's, for the log.
func (r *Runtime) name() string { return C.GoString(r.native().object.name) }
