package gpuinfer

// #include "infer.h"
import "C"

import (
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// The functions that infer.c calls. After a panic each returns zero, which is failure.

func elementOf(p *C.GstGpuInfer) *element { return object.Lookup[*element](unsafe.Pointer(p)) }

//export gstgpuInferStart
func gstgpuInferStart(p *C.GstGpuInfer) bool {
	e := elementOf(p)
	defer e.runtime.Guard()
	return e.runtime.Report(e.start())
}

//export gstgpuInferStop
func gstgpuInferStop(p *C.GstGpuInfer) {
	e := elementOf(p)
	defer e.runtime.Guard()
	e.runtime.Report(e.stop())
}

//export gstgpuInferUsable
func gstgpuInferUsable(p *C.GstGpuInfer) *C.GstCaps {
	e := elementOf(p)
	defer e.runtime.Guard()
	return (*C.GstCaps)(e.usable())
}

//export gstgpuInferMayAddTensors
func gstgpuInferMayAddTensors(p *C.GstGpuInfer) bool {
	decoder := elementOf(p).settings.Load().Decoder
	return decoder == decode.None || decoder == decode.Auto
}

//export gstgpuInferRefused
func gstgpuInferRefused(p *C.GstGpuInfer, offered *C.GstCaps, outlook C.GstGpuOutlook) {
	e := elementOf(p)
	defer e.runtime.Guard()
	e.runtime.ExplainInput(e.readable, ref.Caps(offered), core.Outlook(outlook))
}

//export gstgpuInferLatency
func gstgpuInferLatency(p *C.GstGpuInfer) C.GstClockTime {
	now := elementOf(p).settings.Load()
	return C.GstClockTime(now.timeout())
}

//export gstgpuInferCaps
func gstgpuInferCaps(p *C.GstGpuInfer, in *C.GstCaps) *C.GstCaps {
	e := elementOf(p)
	defer e.runtime.Guard()
	out, err := e.setCaps(ref.Caps(in))
	if !e.runtime.Report(err) {
		gstcaps.Unref(out)
		return nil
	}
	return (*C.GstCaps)(out)
}

//export gstgpuInferFrame
func gstgpuInferFrame(p *C.GstGpuInfer, buffer *C.GstBuffer, facts *C.GstGpuFrameFacts, times *C.FrameTimes) (flow C.GstFlowReturn) {
	e := elementOf(p)
	defer e.runtime.Guard()
	flow = C.GST_FLOW_ERROR
	return e.take(buffer, (*core.Facts)(unsafe.Pointer(facts)), *times)
}

//export gstgpuInferHold
func gstgpuInferHold(p *C.GstGpuInfer, event *C.GstEvent) bool {
	e := elementOf(p)
	defer e.runtime.Guard()
	return e.line.hold(&event.mini_object)
}

//export gstgpuInferDrain
func gstgpuInferDrain(p *C.GstGpuInfer) bool {
	e := elementOf(p)
	defer e.runtime.Guard()
	return e.line.drain()
}

//export gstgpuInferTakeFlow
func gstgpuInferTakeFlow(p *C.GstGpuInfer) C.GstFlowReturn { return elementOf(p).line.takeFlow() }

//export gstgpuInferSetFlushing
func gstgpuInferSetFlushing(p *C.GstGpuInfer, flushing bool) { elementOf(p).line.setFlushing(flushing) }

//export gstgpuInferDiscard
func gstgpuInferDiscard(p *C.GstGpuInfer) {
	e := elementOf(p)
	defer e.runtime.Guard()
	e.runtime.Recovered()
	e.runtime.Report(e.discard())
}

// gstgpuInferNext waits for the next thing to push, which is NULL if it has failed. It reports false on a flush.
//
//export gstgpuInferNext
func gstgpuInferNext(p *C.GstGpuInfer, next **C.GstMiniObject) (goesOn bool) {
	e := elementOf(p)
	defer e.runtime.Guard()
	first := e.line.first()
	if goesOn = first != nil; goesOn {
		*next = e.release(first)
	}
	return goesOn
}

//export gstgpuInferPushed
func gstgpuInferPushed(p *C.GstGpuInfer, wasBuffer bool, flow C.GstFlowReturn) {
	elementOf(p).line.pushed(wasBuffer, flow)
}

//export gstgpuInferStartStream
func gstgpuInferStartStream(p *C.GstGpuInfer, id *C.char) {
	e := elementOf(p)
	e.orientation.Start(C.GoString(id))
	e.untilRun = 0
}

//export gstgpuInferOrient
func gstgpuInferOrient(p *C.GstGpuInfer, global bool, turn C.int) {
	elementOf(p).orientation.Tag(global, convert.Turn(turn))
}
