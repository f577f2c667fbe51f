package base

// #include "base.h"
import "C"

import (
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// The functions that base.c calls. After a panic each returns zero, which is failure.

func elementOf(p *C.GstBaseTransform) *Element { return object.Lookup[*Element](unsafe.Pointer(p)) }

//export gstgpuStart
func gstgpuStart(p *C.GstBaseTransform) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	return e.report(e.runtime.Start())
}

//export gstgpuStop
func gstgpuStop(p *C.GstBaseTransform) (ok C.gboolean) {
	e := elementOf(p)
	defer e.runtime.Guard()
	ok = 1 // whatever has failed, the pipeline must reach NULL
	e.report(e.stop())
	return ok
}

//export gstgpuOtherCaps
func gstgpuOtherCaps(p *C.GstBaseTransform, downstream C.gboolean, caps, filter *C.GstCaps) *C.GstCaps {
	e := elementOf(p)
	defer e.runtime.Guard()
	return (*C.GstCaps)(e.otherCaps(ref.Caps(caps), ref.Caps(filter), downstream != 0))
}

//export gstgpuCapsForPeer
func gstgpuCapsForPeer(p *C.GstBaseTransform, sink C.gboolean, filter *C.GstCaps) *C.GstCaps {
	e := elementOf(p)
	defer e.runtime.Guard()
	return (*C.GstCaps)(e.across(ref.Caps(filter), nil, sink != 0))
}

//export gstgpuCapsFromPeer
func gstgpuCapsFromPeer(p *C.GstBaseTransform, sink C.gboolean, peer, filter *C.GstCaps) *C.GstCaps {
	e := elementOf(p)
	defer e.runtime.Guard()
	return (*C.GstCaps)(e.possible(ref.Caps(peer), ref.Caps(filter), sink != 0))
}

//export gstgpuFixate
func gstgpuFixate(p *C.GstBaseTransform, in, options, downstream *C.GstCaps) *C.GstCaps {
	e := elementOf(p)
	defer e.runtime.Guard()
	return (*C.GstCaps)(e.fixate(ref.Caps(in), ref.Caps(options), ref.Caps(downstream)))
}

//export gstgpuCanWorkOn
func gstgpuCanWorkOn(p *C.GstBaseTransform, caps *C.GstCaps) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	return cbool(e.canWorkOn(ref.Caps(caps)))
}

//export gstgpuRefused
func gstgpuRefused(p *C.GstBaseTransform, in, downstream *C.GstCaps, outlook C.GstGpuOutlook) {
	e := elementOf(p)
	defer e.runtime.Guard()
	e.explain(ref.Caps(in), ref.Caps(downstream), core.Outlook(outlook))
}

//export gstgpuRefreshForeign
func gstgpuRefreshForeign(p *C.GstBaseTransform, in *C.GstCaps) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	if e.foreign {
		e.refreshForeign(ref.Caps(in))
	}
	return cbool(e.foreign)
}

//export gstgpuSetCaps
func gstgpuSetCaps(p *C.GstBaseTransform, in, out *C.GstCaps) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	return e.report(e.setCaps(ref.Caps(in), ref.Caps(out)))
}

//export gstgpuTakeCapsChange
func gstgpuTakeCapsChange(p *C.GstBaseTransform) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	return cbool(e.capsChange.Swap(false))
}

//export gstgpuRefresh
func gstgpuRefresh(p *C.GstBaseTransform) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	if e.inCaps == nil {
		return 1
	}
	return e.report(e.refresh())
}

//export gstgpuPropose
func gstgpuPropose(p *C.GstBaseTransform, query *C.GstQuery) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	if e.takesOverlays() {
		core.ProposeOverlays(ref.Query(query))
	}
	return cbool(e.inCaps != nil && e.runtime.Propose(ref.Pad(p.sinkpad), ref.Query(query), e.crops))
}

//export gstgpuProposePassing
func gstgpuProposePassing(p *C.GstBaseTransform, query *C.GstQuery) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	return cbool(e.proposePassing(ref.Query(query)))
}

//export gstgpuDecide
func gstgpuDecide(p *C.GstBaseTransform, query *C.GstQuery) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	e.noteAnswer(ref.Query(query))
	return e.report(e.output.Decide(ref.Query(query)))
}

//export gstgpuTransform
func gstgpuTransform(p *C.GstBaseTransform, in, out *C.GstBuffer, facts *C.GstGpuFrameFacts) C.GstGpuOutcome {
	e := elementOf(p)
	defer e.runtime.Guard()
	err := e.transform(ref.Buffer(in), ref.Buffer(out), (*core.Facts)(unsafe.Pointer(facts)))
	return C.GstGpuOutcome(e.runtime.Conclude(err, ref.Segment(&p.segment), ref.Buffer(in)))
}

//export gstgpuDrawPassing
func gstgpuDrawPassing(p *C.GstBaseTransform, in *C.GstBuffer, facts *C.GstGpuFrameFacts) C.GstGpuPassed {
	e := elementOf(p)
	defer e.runtime.Guard()
	out, err := e.drawPassing(ref.Buffer(in), (*core.Facts)(unsafe.Pointer(facts)))
	if err != nil {
		out = nil
	}
	return C.GstGpuPassed{C.GstGpuOutcome(e.runtime.Conclude(err, ref.Segment(&p.segment), ref.Buffer(in))), (*C.GstBuffer)(out)}
}

//export gstgpuSettle
func gstgpuSettle(p *C.GstBaseTransform) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	return cbool(e.runtime.Settle())
}

//export gstgpuOrient
func gstgpuOrient(p *C.GstBaseTransform, global C.gboolean, turn C.int) C.gboolean {
	e := elementOf(p)
	defer e.runtime.Guard()
	return cbool(e.reorient(func(o *orientation) { o.Tag(global != 0, convert.Turn(turn)) }))
}

//export gstgpuStartStream
func gstgpuStartStream(p *C.GstBaseTransform, id *C.char) {
	e := elementOf(p)
	defer e.runtime.Guard()
	e.reorient(func(o *orientation) { o.Start(C.GoString(id)) })
}

//export gstgpuNavigate
func gstgpuNavigate(p *C.GstBaseTransform, x, y *C.double) {
	e := elementOf(p)
	defer e.runtime.Guard()
	e.mu.Lock()
	defer e.mu.Unlock()
	inX, inY := e.geometry.Back(float64(*x), float64(*y))
	*x, *y = C.double(inX), C.double(inY)
}
