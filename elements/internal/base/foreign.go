package base

// #include "base.h"
import "C"

import (
	"errors"

	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Foreign video is what an element can pass on but cannot work on: a tiled format, say, or another library's memory.

// anyVideo is added to the pads' templates of an element that passes foreign video.
const anyVideo = "video/x-raw(ANY)"

// passes reports whether the element accepts foreign video with its present settings. It does not while it follows orientation
// tags, since a tag could ask it to turn the very next frame.
func (e *Element) passes() bool {
	return e.passesAny && e.behaviour.Idle() && !e.orientation.followed()
}

// passForeign puts the element in passthrough mode, once caps of foreign video have been negotiated.
func (e *Element) passForeign() {
	e.result, e.sameMemory = Result{Same: true}, true
	if e.switchMode() && e.inCaps != nil {
		C.gst_base_transform_reconfigure_sink(e.trans)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.geometry = gstmeta.Geometry{}
}

// refreshForeign deals with settings that have changed while foreign video passes. They take effect only once caps that the
// element can work on are negotiated, so it asks for such caps where it can.
func (e *Element) refreshForeign(in ref.Caps) {
	if e.passes() {
		return
	}
	if e.canWorkOn(in) {
		C.gst_base_transform_reconfigure_src(e.trans)
		return
	}
	upstream := ref.Caps(C.gst_pad_peer_query_caps(e.trans.sinkpad, nil))
	defer gstcaps.Unref(upstream)
	if e.canWorkOn(upstream) {
		C.gst_base_transform_reconfigure_sink(e.trans)
	}
	taken := core.Woven(e.workable.sink)
	defer gstcaps.Unref(taken)
	if m := core.MismatchOf(taken, in); m != nil {
		e.runtime.Warn(report.Settings.Wrap(errors.New("frames pass with no crop or turn while their caps stay: " + m.Untaken().Error())))
	}
}
