#pragma once
#include <gst/gl/gl.h>

#include "../entry/floor.h"

// A GL memory as the device needs to know it.
typedef struct {
	guint texture, target; // target is 0 where the texture cannot be registered
	gsize row_bytes, rows;
	gboolean padded, has_buffer;
} GstGpuTexture;

GstGpuTexture gstgpu_gl_describe(GstMemory *);

// Runs the Go func behind the handle on the context's thread, and waits for it.
void gstgpu_gl_run(GstGLContext *, guintptr task);

// The registration of a memory under a key, as a Go handle, or 0. It is released with the memory.
guintptr gstgpu_gl_registration(GstMemory *, GQuark key);
void gstgpu_gl_set_registration(GstMemory *, GQuark key, guintptr registration);

// Marks a context, and reports whether this was the first mark under the key.
gboolean gstgpu_gl_mark(GstGLContext *, GQuark key);
gboolean gstgpu_gl_is_marked(GstGLContext *, GQuark key);

// These two run on the GL thread, around a copy. gstgpu_gl_begin maps the texture or the pixel buffer, brings it up to
// date, and returns its GL name, or 0 on failure.
guint gstgpu_gl_begin(GstMemory *, gboolean texture, GstMapFlags, GstMapInfo *);
void gstgpu_gl_end(GstMemory *, gboolean texture, GstMapInfo *);
