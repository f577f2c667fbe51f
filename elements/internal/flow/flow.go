// Package flow is the transform base for elements that need more than one frame in and one frame out.
//
// A [Flow] holds the frames before and after the one in hand, keeps further inputs in step with it, gives each input
// its number of outputs, and deals with latency, flushes, seeks and the end of the stream. For each output it asks
// its [Client] for a list of steps, which it then compiles and queues.
package flow

/*
#cgo pkg-config: gstreamer-base-1.0 gstreamer-video-1.0
#include <stdlib.h>
#include "flow.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Limits on what an element may ask for.
const (
	MaxWindow  = 64 // earlier frames, and later ones
	MaxInputs  = 8  // beside the main one
	MaxOutputs = 1024
)

// Client is the element's own part. Its methods are called on the streaming thread.
type Client interface {
	// Outputs says how many frames an input gives, which then share its duration. With -1 the frame rates decide.
	Outputs(in Picture) int
	// Record adds the steps that make one output.
	Record(f *Frame) error
	// Forget tells the client to drop its state, as the next frame does not continue from the last: after a seek, say.
	Forget() error
}

// Terms are how a flow works for the present caps and settings.
type Terms struct {
	// Earlier and Later are how many frames around the one in hand can be read.
	Earlier, Later int
	// Passes says that outputs are their inputs, and that no step draws them.
	Passes bool
	// Deinterlaces clears the interlacing flags of the output buffers and their timecodes.
	Deinterlaces bool
	// Holds keeps each output until its measurements have come back.
	Holds bool
	// Prepared says that the element has prepared its own work from one input to one output, and records no steps.
	Prepared bool
}

// Flow is embedded in a [base.Behaviour], which it makes a [base.Maker] and a [base.Stopper].
type Flow struct {
	element *base.Element
	runtime *core.Runtime
	client  Client
	sides   sides

	// For queries, on any thread: the element's own latency, that of its inputs, and the buffers that it holds.
	latency, upstreamLatency, holds atomic.Int64

	// The streaming thread's own.
	terms           Terms
	inRate, outRate gstcaps.Fraction
	bottomFirst     bool // by the caps
	timeline
	executor
	meters meters
}

// New gives the flow of a new element, whose class [Subclass] has made.
func New(e *base.Element, c Client) *Flow {
	f := &Flow{element: e, runtime: e.Runtime(), client: c}
	f.fresh = true
	f.sides.changed.L = &f.sides.mu
	return f
}

type owner interface{ flow() *Flow }

func (f *Flow) flow() *Flow { return f }

func (f *Flow) trans() *C.GstBaseTransform { return (*C.GstBaseTransform)(f.element.Ref()) }

// RequestedInputs is the name of the further inputs that an application asks for, from input_0 on.
const RequestedInputs = "input_%u"

// Subclass is for [base.Spec.Subclass]. inputs names the further sink pads. Pass [RequestedInputs] alone to have request pads
// instead.
func Subclass(inputs ...string) func(unsafe.Pointer) {
	return func(class unsafe.Pointer) {
		C.gstgpu_flow_class_init(class)
		for _, input := range inputs {
			name := C.CString(input)
			caps, _ := core.Template(core.InputVideo()) // the main pad's template has been made of such text
			C.gstgpu_flow_add_input(class, name, cbool(input == RequestedInputs), (*C.GstCaps)(caps))
			gstcaps.Unref(caps)
			C.free(unsafe.Pointer(name))
		}
	}
}

// Agree sets the terms. Call it from [base.Behaviour.Configure].
func (f *Flow) Agree(t Terms) error {
	if min(t.Earlier, t.Later) < 0 || max(t.Earlier, t.Later) > MaxWindow {
		return report.Settings.Wrap(fmt.Errorf("the element asks for %d earlier and %d later frames: each must be from 0 to %d", t.Earlier, t.Later, MaxWindow))
	}
	in := gstcaps.Entries(f.element.InputCaps())[0]
	f.terms, f.prepared = t, nil
	f.inRate, _ = in.Fraction("framerate")
	f.outRate, _ = gstcaps.Entries(f.element.Output().Caps)[0].Fraction("framerate")
	f.bottomFirst = in.Text("field-order") == "bottom-field-first"

	delay := t.Later + int(cbool(t.Holds))
	if before := f.holds.Swap(int64(t.Earlier + delay)); before < int64(t.Earlier+delay) && f.number > 0 {
		C.gst_base_transform_reconfigure_sink(f.trans())
	}
	if latency := int64(periods(f.inRate, int64(delay))); f.latency.Swap(latency) != latency {
		el := (*C.GstElement)(f.element.Ref())
		C.gst_element_post_message(el, C.gst_message_new_latency(&el.object))
	}
	return nil
}

// periods is the time that some frames take, or 0 if the rate varies.
func periods(rate gstcaps.Fraction, frames int64) time.Duration {
	if rate.Num <= 0 {
		return 0
	}
	return time.Duration(C.gst_util_uint64_scale(C.guint64(frames), C.guint64(rate.Den)*C.guint64(time.Second), C.guint64(rate.Num)))
}

// Picture is a frame that steps can read or write.
type Picture struct {
	convert.Picture
	// TopFirst says which of an interlaced frame's fields is the earlier.
	TopFirst bool
	// Fields is how many field periods the frame lasts: 2, or 3 if its first field is shown again, or 1 if it has only that.
	Fields int
	Place  Place
}

// forget drops every frame and all state, for a stream that starts again.
func (f *Flow) forget() error {
	f.clearTimeline()
	f.last.steps, f.fresh = nil, true
	return errors.Join(f.meters.abandon(), f.client.Forget())
}

// Stop implements [base.Stopper].
func (f *Flow) Stop() {
	err := f.forget()
	f.sides.clear()
	if s := f.runtime.Stream(); s != nil {
		err = errors.Join(err, f.meters.close(s), f.closeExecutor(s), f.releaseCopies(s))
	}
	f.terms = Terms{}
	f.runtime.Report(err)
}

func cbool(b bool) C.gboolean {
	if b {
		return 1
	}
	return 0
}
