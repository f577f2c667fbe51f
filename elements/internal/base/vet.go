package base

// #include "base.h"
import "C"

import (
	"fmt"

	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Vet returns the settings for [Behaviour.Configure] to use, in an element where check may refuse some values. At the start of
// a stream such a value is an error. Set later, it is a warning, and the last good value stays in use until the element stops.
// The check's error should name the property. The check is also called on the threads that set properties.
func Vet[S any](e *Element, settings *object.Settings[S], check func(S) error) (S, error) {
	adopted, refusal := settings.Require(check)
	if adopted {
		e.markStale(true)
	}
	if refusal == nil {
		e.warnedOf = ""
	} else if refusal.Error() != e.warnedOf {
		e.warnedOf = refusal.Error()
		report.PostWarning(e.Ref(), report.Settings.Wrap(fmt.Errorf("keeping the last good value: %w", refusal)))
	}
	now := settings.Load()
	return now, report.Settings.Wrap(check(now))
}

// DownstreamTakes reports whether the next element could take any of these caps. It is for any thread.
func (e *Element) DownstreamTakes(caps ref.Caps) bool {
	taken := C.gst_pad_peer_query_caps(e.trans.srcpad, nil)
	defer gstcaps.Unref(ref.Caps(taken))
	return C.gst_caps_can_intersect(taken, (*C.GstCaps)(caps)) != 0
}
