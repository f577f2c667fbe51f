#pragma once
#include <gst/gl/gl.h>

// Returns a reference to a neighbour's GL context, or else to one that the display already has, or else to a new one that
// shares with the application's. Returns NULL on failure.
GstGLContext *gstgpu_ensure_context(GstElement *el, GstGLDisplay *display, GstGLContext *app, GError **error);
