package link

// #cgo pkg-config: gstreamer-gl-1.0
// #include "gl.h"
import "C"

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// GLContext is a borrowed GstGLContext.
type GLContext unsafe.Pointer

// glObjects is an element's GL display and contexts. It holds a reference to each that is not nil.
type glObjects struct {
	display      *C.GstGLDisplay
	app, context *C.GstGLContext
}

func (g glObjects) each(do func(C.gpointer)) {
	for _, o := range []unsafe.Pointer{unsafe.Pointer(g.context), unsafe.Pointer(g.app), unsafe.Pointer(g.display)} {
		if o != nil {
			do(C.gpointer(o))
		}
	}
}

func (g glObjects) unref() { g.each(func(o C.gpointer) { C.gst_object_unref(o) }) }

// GL gives the element's GL context, valid until Close. The first call finds or makes it by GStreamer's protocol.
func (s *Set) GL() (GLContext, error) {
	s.mu.Lock()
	known := s.gl.context
	s.mu.Unlock()
	if known != nil {
		return GLContext(known), nil
	}
	// Neighbours answer our queries with queries of their own, so the lock is not held.
	found, err := findGL(s.el)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && s.gl.context == nil {
		s.gl, found = found, glObjects{}
	}
	found.unref()
	return GLContext(s.gl.context), err
}

// displayTypes lists the contexts from which GStreamer makes a GL display, best first.
var displayTypes = []string{C.GST_GL_DISPLAY_CONTEXT_TYPE, "gst.x11.display.handle", "GstWaylandDisplayHandleContextType"}

func findGL(el ref.Element) (glObjects, error) {
	var g glObjects
	element := (*C.GstElement)(el)
	take := func(c ref.Context) {
		C.gst_gl_handle_set_context(element, (*C.GstContext)(c), &g.display, &g.app)
	}
	if !slices.ContainsFunc(displayTypes, func(contextType string) bool {
		return Find(el, contextType, func(c ref.Context) bool { take(c); return g.display != nil })
	}) {
		g.display = C.gst_gl_display_new()
		C.gst_gl_element_propagate_display_context(element, g.display)
	}
	Find(el, "gst.gl.app_context", func(c ref.Context) bool { take(c); return g.app != nil })
	var failure *C.GError
	if g.context = C.gstgpu_ensure_context(element, g.display, g.app, &failure); g.context != nil {
		return g, nil
	}
	reason := "no reason given"
	if failure != nil {
		reason = C.GoString(failure.message)
		C.g_error_free(failure)
	}
	window := "surfaceless"
	if gstvideo.Minor() < 24 {
		window = "egl-device"
	}
	return g, report.NotFound.Wrap(fmt.Errorf("cannot make a GL context (%s): "+
		"with no display, set GST_GL_PLATFORM=egl and GST_GL_WINDOW=%s", reason, window))
}

func (s *Set) answerGL(query *C.GstQuery) bool {
	s.mu.Lock()
	g := s.gl
	g.each(func(o C.gpointer) { C.gst_object_ref(o) })
	s.mu.Unlock()
	defer g.unref()
	return g.context != nil && C.gst_gl_handle_context_query((*C.GstElement)(s.el), query, g.display, g.context, g.app) != 0
}
