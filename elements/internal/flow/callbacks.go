package flow

// #include <stdlib.h>
// #include "flow.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// The functions that flow.c calls. After a panic each returns zero, which is failure.

func flowOf(p *C.GstBaseTransform) *Flow {
	return object.Lookup[*base.Element](unsafe.Pointer(p)).Behaviour().(owner).flow()
}

//export gstgpuFlowNext
func gstgpuFlowNext(p *C.GstBaseTransform, arrived *C.GstBuffer, draining C.gboolean, job *C.GstGpuFlowJob) (action C.GstGpuFlowAction) {
	f := flowOf(p)
	defer f.runtime.Guard()
	var err error
	if arrived != nil {
		err = errors.Join(f.skipRefused(), f.arrive(arrived))
	}
	if err == nil {
		action, err = f.next(draining != 0, job)
	}
	if err == nil {
		f.unfinished = action != C.GSTGPU_FLOW_IDLE
		return action
	}
	f.clearTimeline()
	if core.Interrupted(err) {
		return C.GSTGPU_FLOW_FLUSHING
	}
	f.runtime.Report(err)
	return C.GSTGPU_FLOW_FAILED
}

//export gstgpuFlowHold
func gstgpuFlowHold(p *C.GstBaseTransform, out *C.GstBuffer) {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.meters.hold(ref.Buffer(out), f.frame.serial)
}

//export gstgpuFlowDrained
func gstgpuFlowDrained(p *C.GstBaseTransform) {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.runtime.Settle()
}

//export gstgpuFlowGiveBack
func gstgpuFlowGiveBack(p *C.GstBaseTransform) {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.runtime.Report(f.giveBack())
}

//export gstgpuFlowEvent
func gstgpuFlowEvent(p *C.GstBaseTransform, kind C.GstEventType) {
	f := flowOf(p)
	defer f.runtime.Guard()
	ss := &f.sides
	switch kind {
	case C.GST_EVENT_FLUSH_START:
		ss.change(func() { ss.flushing, ss.seeking = true, false })
	case C.GST_EVENT_EOS:
		ss.change(func() { ss.ended = true })
	case C.GST_EVENT_FLUSH_STOP, C.GST_EVENT_STREAM_START, C.GST_EVENT_SEGMENT, C.GST_EVENT_CAPS:
		ss.change(func() { ss.flushing, ss.ended = ss.flushing && kind != C.GST_EVENT_FLUSH_STOP, false })
		if kind == C.GST_EVENT_CAPS {
			f.portsReady = 0
		}
		f.runtime.Report(f.forget())
	}
}

//export gstgpuFlowSeeking
func gstgpuFlowSeeking(p *C.GstBaseTransform, seeking C.gboolean) {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.sides.change(func() {
		f.sides.seeking = seeking != 0
		f.sides.ended = f.sides.ended && seeking == 0
	})
}

//export gstgpuFlowStopping
func gstgpuFlowStopping(p *C.GstBaseTransform, stopping C.gboolean) {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.sides.change(func() { f.sides.stopping = stopping != 0 })
}

//export gstgpuFlowLatency
func gstgpuFlowLatency(p *C.GstBaseTransform, upstream C.GstClockTime) C.GstClockTime {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.upstreamLatency.Store(int64(upstream))
	return C.GstClockTime(f.latency.Load() + int64(cbool(f.sides.any.Load()))*int64(liveWait))
}

//export gstgpuFlowHolds
func gstgpuFlowHolds(p *C.GstBaseTransform) C.guint {
	f := flowOf(p)
	defer f.runtime.Guard()
	return C.guint(f.holds.Load())
}

//export gstgpuFlowInputBuffer
func gstgpuFlowInputBuffer(p *C.GstBaseTransform, pad *C.GstPad, buffer *C.GstBuffer) (flow C.GstFlowReturn) {
	f := flowOf(p)
	defer f.runtime.Guard()
	flow = C.GST_FLOW_ERROR // after a panic
	return f.sides.take(pad, buffer)
}

//export gstgpuFlowInputEvent
func gstgpuFlowInputEvent(p *C.GstBaseTransform, pad *C.GstPad, event *C.GstEvent) {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.sides.event(pad, event)
}

//export gstgpuFlowInputUnlinked
func gstgpuFlowInputUnlinked(p *C.GstBaseTransform) {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.sides.change(func() {})
}

//export gstgpuFlowInputCaps
func gstgpuFlowInputCaps(p *C.GstBaseTransform) *C.GstCaps {
	f := flowOf(p)
	defer f.runtime.Guard()
	video, _ := gstcaps.Parse(core.InputVideo())
	defer gstcaps.Unref(video)
	return (*C.GstCaps)(f.runtime.InEveryMemory(video, false))
}

//export gstgpuFlowInputPropose
func gstgpuFlowInputPropose(p *C.GstBaseTransform, pad *C.GstPad, query *C.GstQuery) C.gboolean {
	f := flowOf(p)
	defer f.runtime.Guard()
	return cbool(f.runtime.Propose(ref.Pad(pad), ref.Query(query), false))
}

//export gstgpuFlowAdoptInput
func gstgpuFlowAdoptInput(p *C.GstBaseTransform, pad *C.GstPad) {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.sides.any.Store(true)
	f.sides.change(func() {
		s := &f.sides.all[C.gstgpu_flow_index_of(pad)]
		s.pad, s.flushing = pad, false
	})
}

//export gstgpuFlowRequestInput
func gstgpuFlowRequestInput(p *C.GstBaseTransform, template *C.GstPadTemplate, wanted *C.char) *C.GstPad {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.sides.requesting.Lock()
	defer f.sides.requesting.Unlock()
	for i := range f.sides.all {
		name, free := fmt.Sprint("input_", i), false
		f.sides.change(func() { free = f.sides.all[i].pad == nil })
		if !free || wanted != nil && C.GoString(wanted) != name {
			continue
		}
		cname := C.CString(name)
		defer C.free(unsafe.Pointer(cname))
		pad := C.gstgpu_flow_new_input((*C.GstElement)(f.element.Ref()), template, cname, C.int(i))
		if pad != nil {
			gstgpuFlowAdoptInput(p, pad)
		}
		return pad
	}
	report.Warnf(f.element.Ref(), "no such pad is free: the further inputs are input_0 to input_%d", MaxInputs-1)
	return nil
}

//export gstgpuFlowReleaseInput
func gstgpuFlowReleaseInput(p *C.GstBaseTransform, pad *C.GstPad) {
	f := flowOf(p)
	defer f.runtime.Guard()
	f.sides.change(func() {
		s := &f.sides.all[C.gstgpu_flow_index_of(pad)]
		for i := range s.queue {
			s.queue[i].release()
		}
		s.queue, s.pad, s.flushing = nil, nil, true
	})
}
