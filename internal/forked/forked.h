// A forked child has only the thread that called fork. Go's runtime needs its other threads, so in such a child any call
// into Go may wait for ever. Our C functions that GStreamer calls therefore check with the functions below before they call
// Go.
#pragma once

#include <gst/gst.h>
#include <pthread.h>

// Each file that includes this has a flag of its own, so the header needs nothing linked.
static gboolean gstgpu_in_child;

static void gstgpu_mark_child(void) { gstgpu_in_child = TRUE; }

__attribute__((constructor)) static void gstgpu_watch_for_fork(void) { pthread_atfork(NULL, NULL, gstgpu_mark_child); }

// Reports whether this process was forked after the plugin was loaded, and so must not call Go.
static inline gboolean gstgpu_forked(void) { return G_UNLIKELY(gstgpu_in_child); }

// Like gstgpu_forked, but in a forked process it also posts an error from the element.
static inline gboolean gstgpu_refuse_forked(GstElement *element) {
	if (!gstgpu_forked())
		return FALSE;
	gst_element_message_full(element, GST_MESSAGE_ERROR, GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT,
			g_strdup("GPU elements cannot run in a process that was forked after their plugin was loaded: fork before "
					"making the first one, or start a new program (in Python, use multiprocessing's \"spawn\" method)"),
			NULL, __FILE__, G_STRFUNC, __LINE__);
	return TRUE;
}
