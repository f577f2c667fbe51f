package soak

// #include "soak.h"
import "C"

import (
	"runtime/cgo"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/ref"
)

// onEachBuffer lends f each buffer that passes a pad, on the pad's thread.
func onEachBuffer(p ref.Pad, f func(b ref.Buffer, pts time.Duration)) {
	C.soak_add_probe((*C.GstPad)(p), C.uintptr_t(cgo.NewHandle(f)))
}

//export soakProbe
func soakProbe(handle C.uintptr_t, b *C.GstBuffer) {
	cgo.Handle(handle).Value().(func(ref.Buffer, time.Duration))(ref.Buffer(b), time.Duration(b.pts))
}

//export soakProbeRemoved
func soakProbeRemoved(handle C.uintptr_t) { cgo.Handle(handle).Delete() }

// edit lends f the bytes of a writable buffer, and reports whether it could.
func edit(b ref.Buffer, f func([]byte)) bool {
	var info C.GstMapInfo
	if C.gst_buffer_map((*C.GstBuffer)(b), &info, C.GST_MAP_READ|C.GST_MAP_WRITE) == 0 {
		return false
	}
	defer C.gst_buffer_unmap((*C.GstBuffer)(b), &info)
	f(unsafe.Slice((*byte)(info.data), info.size))
	return true
}
