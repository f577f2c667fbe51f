package pipetest

// #include "frames.h"
// #include "spy.h"
import "C"

import "github.com/gstgpu/gstgpu/internal/ref"

// Spy has a probe map every buffer that passes "element.pad". Each call of the result waits for the next of them.
func (p *Pipeline) Spy(pad string) func() Buffer {
	p.t.Helper()
	seen := C.pipetest_spy((*C.GstPad)(p.Pad(pad)))
	return func() Buffer {
		p.t.Helper()
		sample := (*C.GstSample)(C.g_async_queue_timeout_pop(seen, C.guint64(patience.Microseconds())))
		if sample == nil {
			p.t.Fatalf("no frame passed %s: %+v", pad, p.Messages("error"))
		}
		defer C.pipetest_unref_sample(sample)
		return Read(ref.Buffer(C.gst_sample_get_buffer(sample)), ref.Caps(C.gst_sample_get_caps(sample)))
	}
}

// Flush sends a flush down from an appsrc, which then plays on.
func (p *Pipeline) Flush(source string) {
	p.t.Helper()
	// A bin that is flushed on its way from PAUSED to PLAYING can leave its sink paused for good.
	var state C.GstState
	if C.gst_element_get_state(p.bin, &state, nil, 0); state == C.GST_STATE_PAUSED {
		C.gst_element_get_state(p.bin, nil, nil, 2*C.GST_SECOND)
	}
	src := (*C.GstElement)(p.Element(source))
	if C.gst_element_send_event(src, C.gst_event_new_flush_start()) == 0 || C.gst_element_send_event(src, C.gst_event_new_flush_stop(C.FALSE)) == 0 {
		p.t.Fatalf("%s took no flush", source)
	}
}
