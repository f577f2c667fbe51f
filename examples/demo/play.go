package main

// #cgo pkg-config: gstreamer-app-1.0
// #include <gst/app/app.h>
import "C"

import (
	"errors"
	"io"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/memory/raw"
)

// player is a running pipeline that ends in an appsink named "out". It uses no bindings, and so runs on GStreamer 1.20.
type player struct {
	pipeline *C.GstElement
	sink     *C.GstAppSink
	bus      *C.GstBus
}

func play(description string, d *device.Device) (*player, error) {
	var failure *C.GError
	pipeline := C.gst_parse_launch_full(text(description), nil, C.GST_PARSE_FLAG_FATAL_ERRORS, &failure)
	if pipeline == nil {
		return nil, takeError(failure)
	}
	context := (*C.GstContext)(raw.NewContext(d))
	C.gst_element_set_context(pipeline, context)
	C.gst_context_unref(context)
	C.gst_element_set_state(pipeline, C.GST_STATE_PLAYING)
	sink := C.gst_bin_get_by_name((*C.GstBin)(unsafe.Pointer(pipeline)), text("out"))
	return &player{pipeline, (*C.GstAppSink)(unsafe.Pointer(sink)), C.gst_element_get_bus(pipeline)}, nil
}

// next gives the next frame, the pipeline's error, or io.EOF.
func (p *player) next() (*raw.Frame, error) {
	for {
		if sample := C.gst_app_sink_try_pull_sample(p.sink, C.GstClockTime(100*time.Millisecond)); sample != nil {
			return raw.Take(raw.Sample(sample))
		}
		if message := C.gst_bus_pop_filtered(p.bus, C.GST_MESSAGE_ERROR); message != nil {
			var failure *C.GError
			C.gst_message_parse_error(message, &failure, nil)
			C.gst_message_unref(message)
			return nil, takeError(failure)
		}
		if C.gst_app_sink_is_eos(p.sink) != 0 {
			return nil, io.EOF
		}
	}
}

func (p *player) close() {
	C.gst_element_set_state(p.pipeline, C.GST_STATE_NULL)
	C.gst_object_unref(C.gpointer(p.bus))
	C.gst_object_unref(C.gpointer(p.sink))
	C.gst_object_unref(C.gpointer(p.pipeline))
}

func takeError(failure *C.GError) error {
	defer C.g_error_free(failure)
	return errors.New(C.GoString(failure.message))
}

// text gives a C string for a call that does not keep it.
func text(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }
