package worker

/*
#include <stdlib.h>
#include <gst/gst.h>

static guint64 frames_rendered(GstElement *pipeline) {
	guint64 total = 0, frames;
	for (GList *child = GST_BIN_CHILDREN(pipeline); child; child = child->next) {
		if (!GST_OBJECT_FLAG_IS_SET(child->data, GST_ELEMENT_FLAG_SINK))
			continue;
		g_autoptr(GstStructure) stats = NULL;
		g_object_get(child->data, "stats", &stats, NULL);
		if (gst_structure_get_uint64(stats, "rendered", &frames))
			total += frames;
	}
	return total;
}

// Waits a little, and gives the reason if the pipeline has stopped.
static char *why_stopped(GstElement *pipeline) {
	g_autoptr(GstMessage) m = gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), 10 * GST_MSECOND, GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
	if (!m)
		return NULL;
	if (GST_MESSAGE_TYPE(m) == GST_MESSAGE_EOS)
		return g_strdup("the streams ended");
	g_autoptr(GError) error = NULL;
	gst_message_parse_error(m, &error, NULL);
	return g_strdup_printf("%s: %s", GST_MESSAGE_SRC_NAME(m), error->message);
}
*/
import "C"

import (
	"errors"
	"strings"
	"time"
	"unsafe"
)

// Streams is copies of a chain with an endless source of its own, such as a decoder. They share one pipeline, and run
// without a break. The time of a frame is that between frames at any of their ends.
type Streams struct {
	Chain  string
	Copies int
}

type streams struct{ pipeline *C.GstElement }

func openStreams(of Streams) (subject, error) {
	C.gst_init(nil, nil)
	text := C.CString(strings.Repeat(of.Chain+" ! fakesink sync=false enable-last-sample=false ", of.Copies))
	defer C.free(unsafe.Pointer(text))
	var refusal *C.GError
	s := streams{C.gst_parse_launch_full(text, nil, C.GST_PARSE_FLAG_FATAL_ERRORS, &refusal)}
	if refusal != nil {
		defer C.g_error_free(refusal)
		return nil, errors.New(C.GoString(refusal.message))
	}
	C.gst_element_set_state(s.pipeline, C.GST_STATE_PLAYING)
	// Sinks render nothing until all of them have a frame, so every stream has then started.
	if _, err := s.run(1); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s streams) run(frames int) (time.Duration, error) {
	start, first := time.Now(), C.frames_rendered(s.pipeline)
	for {
		if why := C.why_stopped(s.pipeline); why != nil {
			defer C.g_free(C.gpointer(why))
			return 0, errors.New(C.GoString(why))
		}
		// More may have come than were asked for.
		if done := int(C.frames_rendered(s.pipeline) - first); done >= frames {
			return time.Since(start) * time.Duration(frames) / time.Duration(done), nil
		}
	}
}

func (s streams) close() {
	C.gst_element_set_state(s.pipeline, C.GST_STATE_NULL)
	C.gst_object_unref(C.gpointer(s.pipeline))
}
