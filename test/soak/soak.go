// Package soak holds the tests of running for months: injected faults, a storm of changes, and long runs.
// They have short counts unless GSTGPU_SOAK is set. docs/reliability.md describes them.
//
// The files that are not tests are the calls into GStreamer that the tests need, since tests cannot use cgo.
package soak

// #cgo pkg-config: gstreamer-1.0
// #include "soak.h"
import "C"

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// patience is how long anything may take before it is called a hang, compilers on a busy machine included.
const patience = 2 * time.Minute

type state C.GstState

const (
	null    state = C.GST_STATE_NULL
	ready   state = C.GST_STATE_READY
	paused  state = C.GST_STATE_PAUSED
	playing state = C.GST_STATE_PLAYING
)

func element(e ref.Element) *C.GstElement { return (*C.GstElement)(e) }

func text(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }

// request starts a change of state, and does not wait for the sinks.
func request(e ref.Element, s state) error {
	if C.gst_element_set_state(element(e), C.GstState(s)) == C.GST_STATE_CHANGE_FAILURE {
		return fmt.Errorf("the change to state %d failed", s)
	}
	return nil
}

// settled reports whether no change of state is under way.
func settled(e ref.Element) bool {
	return C.gst_element_get_state(element(e), nil, nil, 0) != C.GST_STATE_CHANGE_ASYNC
}

func seek(e ref.Element, to time.Duration) error {
	if C.gst_element_seek_simple(element(e), C.GST_FORMAT_TIME, C.GST_SEEK_FLAG_FLUSH, C.gint64(to)) == 0 {
		return errors.New("the seek was refused")
	}
	return nil
}

func sendEOS(e ref.Element) { C.gst_element_send_event(element(e), C.gst_event_new_eos()) }

// keepMessages stops a pipeline from dropping what is posted on its way to NULL.
func keepMessages(e ref.Element) { C.gst_pipeline_set_auto_flush_bus((*C.GstPipeline)(e), 0) }

// frames maps each buffer that passes a pad, from when it is first asked, and counts those that it could.
func frames(p ref.Pad) int { return int(C.soak_watch((*C.GstPad)(p)).frames) }

// digest is a hash of a sample of the bytes of those buffers, once they have stopped coming.
func digest(p ref.Pad) uint32 { return uint32(C.soak_watch((*C.GstPad)(p)).hash) }

// liveObjects lists what GStreamer's leak tracer sees, a line each.
func liveObjects() string {
	list := C.soak_live_objects()
	defer C.g_free(C.gpointer(list))
	return C.GoString(list)
}

// trimHeap gives the C allocator's free memory back to the system.
func trimHeap() { C.malloc_trim(0) }

// keep takes a reference to a buffer, and gives the function that drops it.
func keep(b ref.Buffer) (release func()) {
	C.soak_ref_buffer((*C.GstBuffer)(b))
	return func() { C.soak_unref_buffer((*C.GstBuffer)(b)) }
}

// branch is a bin that was linked to a requested pad of a playing pipeline.
type branch struct {
	pipeline, owner, bin *C.GstElement
	requested            *C.GstPad
}

// graft links a new bin to a pad of owner from a template, such as "src_%u". Before the bin starts, prepare is given that pad's name.
func graft(pipeline, owner ref.Element, template, description string, prepare func(pad string)) (b branch, err error) {
	b = branch{pipeline: element(pipeline), owner: element(owner)}
	if b.bin = C.gst_parse_bin_from_description(text(description), 1, nil); b.bin == nil {
		return b, errors.New("cannot make " + description)
	}
	C.gst_bin_add((*C.GstBin)(pipeline), b.bin)
	if b.requested = C.gst_element_request_pad_simple(b.owner, text(template)); b.requested == nil {
		return b, errors.New("cannot request " + template)
	}
	// Whichever side is downstream is running before data can reach it.
	name := b.requested.object.name
	prepare(C.GoString(name))
	var linked C.gboolean
	if b.requested.direction == C.GST_PAD_SRC {
		linked = C.gst_element_sync_state_with_parent(b.bin) & C.gst_element_link_pads(b.owner, name, b.bin, nil)
	} else {
		linked = C.gst_element_link_pads(b.bin, nil, b.owner, name) & C.gst_element_sync_state_with_parent(b.bin)
	}
	if linked == 0 {
		err = errors.New("cannot link or start " + description)
	}
	return b, err
}

// unlink parts a source pad from its peer.
func unlink(src, sink ref.Pad) { C.gst_pad_unlink((*C.GstPad)(src), (*C.GstPad)(sink)) }

// pad gives the name of the requested pad.
func (b branch) pad() string { return C.GoString(b.requested.object.name) }

// prune stops whichever side is upstream from pushing, and takes the branch out.
func (b branch) prune() {
	C.gst_element_set_locked_state(b.bin, 1)
	if b.requested.direction == C.GST_PAD_SINK {
		C.gst_element_set_state(b.bin, C.GST_STATE_NULL)
	}
	C.gst_element_release_request_pad(b.owner, b.requested)
	C.gst_object_unref(C.gpointer(b.requested))
	C.gst_element_set_state(b.bin, C.GST_STATE_NULL)
	C.gst_bin_remove((*C.GstBin)(unsafe.Pointer(b.pipeline)), b.bin)
}
