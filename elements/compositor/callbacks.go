package compositor

// #include "compositor.h"
import "C"

import (
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// The functions that compositor.c calls. After a panic each returns zero, which is failure.

func mixerOf(e *C.GstElement) *mixer { return object.Lookup[*mixer](unsafe.Pointer(e)) }

func padOf(p *C.GstPad) *pad { return object.Lookup[*pad](unsafe.Pointer(p)) }

func cbool(b bool) C.gboolean {
	if b {
		return 1
	}
	return 0
}

//export gstgpuMixStart
func gstgpuMixStart(e *C.GstElement) C.gboolean {
	m := mixerOf(e)
	defer m.runtime.Guard()
	return m.report(m.runtime.Start())
}

//export gstgpuMixStop
func gstgpuMixStop(e *C.GstElement) {
	m := mixerOf(e)
	defer m.runtime.Guard()
	m.report(m.stop())
}

//export gstgpuMixReleasePad
func gstgpuMixReleasePad(e *C.GstElement, p *C.GstPad) {
	m := mixerOf(e)
	defer m.runtime.Guard()
	m.report(m.release(padOf(p)))
}

//export gstgpuMixSinkCaps
func gstgpuMixSinkCaps(e *C.GstElement) *C.GstCaps {
	m := mixerOf(e)
	defer m.runtime.Guard()
	return (*C.GstCaps)(m.possible(false))
}

//export gstgpuMixChoose
func gstgpuMixChoose(e *C.GstElement, offers *C.GstGpuMixOffer, count C.guint, options, downstream, live *C.GstCaps) *C.GstCaps {
	m := mixerOf(e)
	defer m.runtime.Guard()
	var inputs []input
	for _, o := range unsafe.Slice(offers, count) {
		inputs = append(inputs, input{gstcaps.Entries(ref.Caps(o.caps))[0], padOf(o.pad).now()})
	}
	return (*C.GstCaps)(m.choose(inputs, ref.Caps(options), ref.Caps(downstream), ref.Caps(live)))
}

//export gstgpuMixAdapt
func gstgpuMixAdapt(e *C.GstElement, caps *C.GstCaps) {
	m := mixerOf(e)
	defer m.runtime.Guard()
	m.adapt(ref.Caps(caps))
}

//export gstgpuMixStartStream
func gstgpuMixStartStream(e *C.GstElement, p *C.GstPad, id *C.char) {
	defer mixerOf(e).runtime.Guard()
	padOf(p).orientation.Start(C.GoString(id))
}

//export gstgpuMixOrient
func gstgpuMixOrient(e *C.GstElement, p *C.GstPad, global C.gboolean, turn C.int) C.gboolean {
	defer mixerOf(e).runtime.Guard()
	before := padOf(p).now().VideoDirection
	padOf(p).orientation.Tag(global != 0, convert.Turn(turn))
	return cbool(padOf(p).now().VideoDirection.SwapsAxes() != before.SwapsAxes())
}

//export gstgpuMixStopPad
func gstgpuMixStopPad(e *C.GstElement, p *C.GstPad) {
	defer mixerOf(e).runtime.Guard()
	padOf(p).stop()
}

//export gstgpuMixRefused
func gstgpuMixRefused(e *C.GstElement, downstream *C.GstCaps) {
	m := mixerOf(e)
	defer m.runtime.Guard()
	m.report(m.refusal(ref.Caps(downstream)))
}

//export gstgpuMixUntaken
func gstgpuMixUntaken(e *C.GstElement, taken, offered *C.GstCaps, outlook C.GstGpuOutlook) {
	m := mixerOf(e)
	defer m.runtime.Guard()
	m.runtime.ExplainInput(ref.Caps(taken), ref.Caps(offered), core.Outlook(outlook))
}

//export gstgpuMixSetCaps
func gstgpuMixSetCaps(e *C.GstElement, caps *C.GstCaps) C.gboolean {
	m := mixerOf(e)
	defer m.runtime.Guard()
	return m.report(m.setCaps(ref.Caps(caps)))
}

//export gstgpuMixPropose
func gstgpuMixPropose(e *C.GstElement, p *C.GstPad, query *C.GstQuery) C.gboolean {
	m := mixerOf(e)
	defer m.runtime.Guard()
	core.ProposeOverlays(ref.Query(query))
	return cbool(m.runtime.Propose(ref.Pad(p), ref.Query(query), true))
}

//export gstgpuMixDecide
func gstgpuMixDecide(e *C.GstElement, query *C.GstQuery) C.gboolean {
	m := mixerOf(e)
	defer m.runtime.Guard()
	return m.report(m.output.Decide(ref.Query(query)))
}

//export gstgpuMixHeedAllPads
func gstgpuMixHeedAllPads(e *C.GstElement, heed C.gboolean) {
	m := mixerOf(e)
	defer m.runtime.Guard()
	m.heedingAll.Store(heed != 0)
	m.setIgnoring()
}

//export gstgpuMixFrame
func gstgpuMixFrame(e *C.GstElement, inputs *C.GstGpuMixInput, count C.guint, out *C.GstBuffer, segment *C.GstSegment) C.GstGpuOutcome {
	m := mixerOf(e)
	defer m.runtime.Guard()
	err := m.frame(unsafe.Slice(inputs, count), ref.Buffer(out))
	return C.GstGpuOutcome(m.runtime.Conclude(err, ref.Segment(segment), ref.Buffer(out)))
}

//export gstgpuMixLocate
func gstgpuMixLocate(e *C.GstElement, p *C.GstPad, x, y *C.double) C.gboolean {
	m := mixerOf(e)
	defer m.runtime.Guard()
	inX, inY, inside := padOf(p).locate(float64(*x), float64(*y))
	*x, *y = C.double(inX), C.double(inY)
	return cbool(inside)
}
