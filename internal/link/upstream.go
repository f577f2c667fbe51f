package link

// #include <stdlib.h>
// #include "upstream.h"
import "C"

import (
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// upstreamGPU gives the NVIDIA GPU that a decoder upstream will work on, or -1. A pipeline starts from its sinks, so
// that decoder has no context to ask for yet.
func upstreamGPU(el ref.Element) int { return int(C.gstgpu_upstream_gpu((*C.GstElement)(el))) }

// askUpstream queries the peer of a sink pad for a context of a type. If the peer answers, it calls use with the context,
// which is valid only during the call.
func askUpstream(sink ref.Pad, contextType string, use func(ref.Context)) {
	name := C.CString(contextType)
	defer C.free(unsafe.Pointer(name))
	if c := C.gstgpu_upstream_context((*C.GstPad)(sink), name); c != nil {
		defer C.gst_context_unref(c)
		use(ref.Context(c))
	}
}
