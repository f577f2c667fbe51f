package compositor

// #include "compositor.h"
import "C"

import (
	"unsafe"

	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/shim"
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

//export gstgpuMixOpen
func gstgpuMixOpen(e *C.GstElement) C.gboolean {
	defer shim.Guard(shim.Element(e))
	m := mixerOf(e)
	return m.report(m.open())
}

//export gstgpuMixClose
func gstgpuMixClose(e *C.GstElement) {
	defer shim.Guard(shim.Element(e))
	mixerOf(e).close()
}

//export gstgpuMixSetContext
func gstgpuMixSetContext(e *C.GstElement, context *C.GstContext) {
	defer shim.Guard(shim.Element(e))
	mixerOf(e).holder.SetContext(shim.Element(e), shim.Context(context))
}

//export gstgpuMixAnswer
func gstgpuMixAnswer(e *C.GstElement, query *C.GstQuery) C.gboolean {
	defer shim.Guard(shim.Element(e))
	m := mixerOf(e)
	return cbool(base.Bequeath(shim.Query(query), m.choice.Load()) || m.holder.Answer(m.el, shim.Query(query)))
}

//export gstgpuMixStart
func gstgpuMixStart(e *C.GstElement) C.gboolean {
	defer shim.Guard(shim.Element(e))
	m := mixerOf(e)
	return m.report(m.start())
}

//export gstgpuMixStop
func gstgpuMixStop(e *C.GstElement) {
	defer shim.Guard(shim.Element(e))
	m := mixerOf(e)
	m.report(m.stop())
}

//export gstgpuMixReleasePad
func gstgpuMixReleasePad(e *C.GstElement, p *C.GstPad) {
	defer shim.Guard(shim.Element(e))
	m := mixerOf(e)
	m.report(m.release(padOf(p)))
}

//export gstgpuMixSinkCaps
func gstgpuMixSinkCaps(e *C.GstElement) *C.GstCaps {
	defer shim.Guard(shim.Element(e))
	return (*C.GstCaps)(sinkCaps(mixerOf(e).currentVendor()))
}

//export gstgpuMixChoose
func gstgpuMixChoose(e *C.GstElement, offers *C.GstGpuMixOffer, count C.guint, options, downstream *C.GstCaps) *C.GstCaps {
	defer shim.Guard(shim.Element(e))
	var inputs []input
	for _, o := range unsafe.Slice(offers, count) {
		inputs = append(inputs, input{shim.Entries(shim.Caps(o.caps))[0], padOf(o.pad).settings.Load()})
	}
	m := mixerOf(e)
	return (*C.GstCaps)(m.settings.Load().choose(m.currentVendor(), inputs, shim.Caps(options), shim.Caps(downstream)))
}

//export gstgpuMixSetCaps
func gstgpuMixSetCaps(e *C.GstElement, caps *C.GstCaps) C.gboolean {
	defer shim.Guard(shim.Element(e))
	m := mixerOf(e)
	return m.report(m.setCaps(shim.Caps(caps)))
}

//export gstgpuMixPropose
func gstgpuMixPropose(e *C.GstElement, query *C.GstQuery) C.gboolean {
	defer shim.Guard(shim.Element(e))
	// Upstream can do without a proposal.
	err := mixerOf(e).propose(shim.Query(query))
	if err != nil {
		shim.Warnf(shim.Element(e), "no pool to offer upstream: %v", err)
	}
	return cbool(err == nil)
}

//export gstgpuMixDecide
func gstgpuMixDecide(e *C.GstElement, query *C.GstQuery) C.gboolean {
	defer shim.Guard(shim.Element(e))
	m := mixerOf(e)
	return m.report(m.output.Decide(shim.Query(query)))
}

//export gstgpuMixFrame
func gstgpuMixFrame(e *C.GstElement, inputs *C.GstGpuMixInput, count C.guint, out *C.GstBuffer) C.gboolean {
	defer shim.Guard(shim.Element(e))
	m := mixerOf(e)
	return m.report(m.frame(unsafe.Slice(inputs, count), shim.Buffer(out)))
}

//export gstgpuMixLocate
func gstgpuMixLocate(e *C.GstElement, p *C.GstPad, x, y *C.double) C.gboolean {
	defer shim.Guard(shim.Element(e))
	inX, inY, inside := padOf(p).locate(float64(*x), float64(*y))
	*x, *y = C.double(inX), C.double(inY)
	return cbool(inside)
}
