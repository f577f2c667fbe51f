// Package shim covers what go-gst leaves unbound or binds too expensively.
//
// go-gst's wrappers keep a reference until the garbage collector runs, which stalls buffer
// pools. The pointer types here are borrowed instead: they own nothing and allocate nothing.
package shim

import "unsafe"

// Borrowed pointers to GStreamer objects, valid while the caller's reference is.
type (
	Element unsafe.Pointer // GstElement
	Pad     unsafe.Pointer // GstPad
	Buffer  unsafe.Pointer // GstBuffer
	Caps    unsafe.Pointer // GstCaps
	Query   unsafe.Pointer // GstQuery
	Context unsafe.Pointer // GstContext
	Pool    unsafe.Pointer // GstBufferPool
	Plugin  unsafe.Pointer // GstPlugin
)
