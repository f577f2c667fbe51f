package pipetest

// #include <gst/gst.h>
import "C"

import "unsafe"

// Attach adds a chain of sources to the running pipeline, as a bin of that name, and links it to a
// new request pad of a mixer. It returns "mixer.pad".
func (p *Pipeline) Attach(name, description, mixer string) string {
	p.t.Helper()
	bin := C.gst_parse_bin_from_description(cstr(description), C.TRUE, nil)
	if bin == nil {
		p.t.Fatalf("cannot parse %s", description)
	}
	C.gst_object_set_name(&bin.object, cstr(name))
	// A pipeline that is still changing state would start the source before it is linked.
	C.gst_element_set_locked_state(bin, C.TRUE)
	C.gst_bin_add((*C.GstBin)(unsafe.Pointer(p.bin)), bin)
	pad := C.gst_element_request_pad_simple((*C.GstElement)(p.Element(mixer)), cstr("sink_%u"))
	defer C.gst_object_unref(C.gpointer(pad))
	link := C.gst_pad_link((*C.GstPad)(p.Pad(name+".src")), pad)
	C.gst_element_set_locked_state(bin, C.FALSE)
	if link != C.GST_PAD_LINK_OK || C.gst_element_sync_state_with_parent(bin) == 0 {
		p.t.Fatalf("cannot link and start %s", description)
	}
	return mixer + "." + take(C.gst_object_get_name(&pad.object))
}

// Detach stops and removes what [Pipeline.Attach] added, and releases the mixer's pad.
func (p *Pipeline) Detach(name, mixer string) {
	p.t.Helper()
	bin := (*C.GstElement)(p.Element(name))
	pad := C.gst_pad_get_peer((*C.GstPad)(p.Pad(name + ".src")))
	defer C.gst_object_unref(C.gpointer(pad))
	// Flushing frees a source that is waiting at the pad.
	C.gst_element_set_locked_state(bin, C.TRUE)
	C.gst_pad_send_event(pad, C.gst_event_new_flush_start())
	C.gst_element_set_state(bin, C.GST_STATE_NULL)
	C.gst_bin_remove((*C.GstBin)(unsafe.Pointer(p.bin)), bin)
	C.gst_element_release_request_pad((*C.GstElement)(p.Element(mixer)), pad)
}
