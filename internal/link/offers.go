package link

// #cgo pkg-config: gstreamer-1.0
// #include "offers.h"
import "C"

import (
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// Keep notes a context that the element was given, for [Find]. It is safe under a bin's lock.
func Keep(el ref.Element, c ref.Context) {
	C.gstgpu_keep_offer((*C.GstElement)(el), (*C.GstContext)(c))
}

// Forget drops the kept contexts that are not persistent.
func Forget(el ref.Element) { C.gstgpu_forget_offers((*C.GstElement)(el)) }

// Kept calls take with each kept context of a type, newest first, until take returns true. It reports whether take did.
func Kept(el ref.Element, contextType string, take func(ref.Context) bool) (taken bool) {
	name := C.CString(contextType)
	defer C.free(unsafe.Pointer(name))
	var found [C.MAX_OFFERS]*C.GstContext
	for _, c := range found[:C.gstgpu_ref_offers((*C.GstElement)(el), name, &found[0])] {
		taken = taken || take(ref.Context(c))
		C.gst_context_unref(c)
	}
	return taken
}

// Find tries [Kept]. Until take accepts a context, it then asks downstream, upstream and the application in turn, and tries
// again after each. The answers arrive through the element's set_context, which must call [Keep].
func Find(el ref.Element, contextType string, take func(ref.Context) bool) bool {
	name := C.CString(contextType)
	defer C.free(unsafe.Pointer(name))
	element := (*C.GstElement)(el)
	for _, ask := range []func(){
		func() {},
		func() { C.gstgpu_ask_downstream(element, name) },
		func() { C.gstgpu_ask_upstream(element, name) },
		func() { C.gstgpu_ask_application(element, name) },
	} {
		if ask(); Kept(el, contextType, take) {
			return true
		}
	}
	return false
}

func leaveWithBin(el ref.Element, c *C.GstContext) { C.gstgpu_leave_with_bin((*C.GstElement)(el), c) }
