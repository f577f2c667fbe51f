package base

// #include "base.h"
import "C"

import (
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/composition"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Every element takes frames with overlays attached. It passes them on if downstream takes them, and otherwise draws
// them (draw.go). This file decides which.

// overlays is what the streaming thread knows of its neighbours.
type overlays struct {
	// inCaps and outCaps say that the input's and the output's caps have the overlay feature. demanded says that downstream
	// takes the output's caps only with that feature.
	inCaps, outCaps, demanded bool
	// drawable says that the output is video in a format that can be written.
	drawable bool
	// taken says that downstream takes overlays. It is valid only while [Element.answered] is set.
	taken  bool
	passer composition.Passer
}

// answered is set once downstream has answered an allocation query, and cleared when it asks to be reconfigured.
func (e *Element) answered() *atomic.Int32 {
	return (*atomic.Int32)(unsafe.Pointer(&(*C.GstGpuTransform)(unsafe.Pointer(e.trans)).answered))
}

// chooseFeature takes fixed output caps without the overlay feature, and gives them with it if that is called for.
func chooseFeature(in, plain, options, downstream ref.Caps) ref.Caps {
	if plain == nil {
		return nil
	}
	overlaid := gstcaps.WithFeature(plain, composition.Feature, true)
	named := gstcaps.Naming(downstream, composition.Feature)
	defer gstcaps.Unref(named)
	// The feature is kept if the input has it and downstream names it. Merely allowing any features is not enough: such an
	// element may be another overlay element, which would take the feature to mean that overlays get drawn further on. The
	// exception is a sink that allows ANY caps, which is given the input's caps unchanged if they need no work.
	wanted := gstcaps.Overlap(overlaid, named) && core.Overlaid(in) || gstcaps.IsAny(downstream) && gstcaps.Equal(overlaid, in)
	if gstcaps.Overlap(overlaid, options) && (wanted || !gstcaps.Overlap(plain, options)) {
		plain, overlaid = overlaid, plain
	}
	gstcaps.Unref(overlaid)
	return plain
}

// setOverlayCaps notes what the negotiated caps say about overlays. Call it after the input and the output are configured.
func (e *Element) setOverlayCaps(in, out ref.Caps) error {
	o := &e.overlays
	o.inCaps, o.outCaps, o.demanded = core.Overlaid(in), core.Overlaid(out), false
	o.drawable = slices.Contains(convert.Formats(), e.output.Format)
	e.answered().Store(0)
	if o.outCaps {
		plain := gstcaps.WithFeature(out, composition.Feature, false)
		defer gstcaps.Unref(plain)
		o.demanded = !e.DownstreamTakes(plain)
	}
	if e.decorator == nil {
		return nil
	}
	_, err := e.output.BeginDrawing(e.output.Picture)
	return err
}

// noteAnswer takes downstream's answer to an allocation query. Overlays are passed on to another of our elements even if the
// caps lack the feature, so that a capsfilter between the two need not name it.
func (e *Element) noteAnswer(q ref.Query) {
	o := &e.overlays
	o.taken = o.demanded || core.TakesOverlays(q) && (o.outCaps || e.runtime.FeedsOwn())
	e.answered().Store(1)
	if o.inCaps && !o.taken && e.drawsOverlays() {
		// Start compiling now, since a live stream cannot wait for the compiler when its first overlay comes. Any failure is
		// reported at that frame.
		_, _ = e.output.BeginDrawing(e.output.Picture)
	}
}

// drawsOverlays reports whether the output is video that the element can draw on.
func (e *Element) drawsOverlays() bool { return !e.foreign && e.inCaps != nil && e.overlays.drawable }

// passesOverlays reports whether downstream takes overlays. It sends its own allocation query if downstream has not answered
// one since it last changed, as happens in passthrough mode when the source asks for no pool.
func (e *Element) passesOverlays() bool {
	if e.answered().Load() == 0 {
		query := C.gst_query_new_allocation((*C.GstCaps)(e.output.Caps), C.FALSE)
		defer C.gst_query_unref(query)
		C.gst_pad_peer_query(e.trans.srcpad, query)
		e.noteAnswer(ref.Query(query))
	}
	return e.overlays.taken
}

// takesOverlays reports whether upstream may attach overlays. They are never drawn on a tensor.
func (e *Element) takesOverlays() bool {
	return e.drawsOverlays() || !e.foreign && e.input.Nominal.Format != "" && e.output.Format == ""
}

// proposePassing finishes the answer that downstream has given to upstream's allocation query while frames pass through. It
// adds that overlays may be attached, and reports whether the query must count as answered even if downstream did not answer
// it.
func (e *Element) proposePassing(q ref.Query) bool {
	if !e.drawsOverlays() {
		return false
	}
	e.noteAnswer(q)
	core.ProposeOverlays(q)
	draws := e.decorator != nil || e.overlays.inCaps && !e.overlays.taken
	// Upstream must not use the crop meta: drawing may need a copy of the frame, and the copy has the size that the caps give.
	var index C.guint
	for draws && C.gst_query_find_allocation_meta((*C.GstQuery)(q), C.gst_video_crop_meta_api_get_type(), &index) != 0 {
		C.gst_query_remove_nth_allocation_meta((*C.GstQuery)(q), index)
	}
	return e.overlays.inCaps
}
