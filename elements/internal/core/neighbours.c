#include "neighbours.h"

#include <gst/base/base.h>

#include "../object/object.h"

// Follows a pad's link into or out of bins. It gives a reference to a pad of a real element, or NULL.
static GstPad *real_peer(GstPad *pad) {
	GstPad *peer = gst_pad_get_peer(pad);
	while (peer && GST_IS_PROXY_PAD(peer)) {
		GstPad *inner = (GstPad *)gst_proxy_pad_get_internal(GST_PROXY_PAD(peer));
		gst_object_unref(peer);
		peer = inner ? gst_pad_get_peer(inner) : NULL;
		gst_clear_object(&inner);
	}
	return peer;
}

static GstElement *element_across(GstPad *pad) {
	GstPad *peer = real_peer(pad);
	GstElement *element = peer ? gst_pad_get_parent_element(peer) : NULL;
	gst_clear_object(&peer);
	return element;
}

static gboolean is_a(GstElement *element, const char *type) { return g_str_equal(G_OBJECT_TYPE_NAME(element), type); }

// Borrows the only source pad of a capsfilter, or of an element of ours.
static GstPad *src_of(GstElement *element) {
	return element->srcpads->data; // each has one, for all its life
}

GstGpuNext gstgpu_next_of(GstElement *element) {
	GstElement *next = element_across(src_of(element));
	if (!next)
		return (GstGpuNext){GSTGPU_TO_OTHER};
	if (gstgpu_is_own(next) && GST_IS_AGGREGATOR(next))
		return (GstGpuNext){GSTGPU_TO_MIXER, next};
	// Our other elements, such as gpuinfer, pass on the very frame that they are given, so it has to be made.
	gboolean own = gstgpu_is_own(next) && GST_IS_BASE_TRANSFORM(next);
	GstGpuNext found = {own ? GSTGPU_TO_TRANSFORM : GSTGPU_TO_OTHER};
	if (own ? gst_base_transform_is_passthrough(GST_BASE_TRANSFORM(next)) : is_a(next, "GstCapsFilter"))
		found = gstgpu_next_of(next);
	gst_object_unref(next);
	return found;
}

GstElement *gstgpu_feeder_of(GstPad *sink) {
	GstElement *before = element_across(sink);
	if (!before || gstgpu_is_own(before))
		return before;
	GstElement *feeder = NULL;
	if (is_a(before, "GstCapsFilter") || is_a(before, "GstTee") || is_a(before, "GstIdentity")) {
		GstPad *further = gst_element_get_static_pad(before, "sink");
		feeder = gstgpu_feeder_of(further);
		gst_object_unref(further);
	}
	gst_object_unref(before);
	return feeder;
}

// A pipeline stops from its sinks, and each element waits for its streaming thread. That thread may be waiting for the compiler
// in an element further upstream, which has not been told to stop yet. So the waiting element has to check whether the elements
// downstream are stopping.
gboolean gstgpu_is_interrupted(GstElement *element, gboolean flushes) {
	GstPad *src = src_of(element);
	GST_OBJECT_LOCK(src);
	gboolean interrupted = flushes ? GST_PAD_IS_FLUSHING(src) : !GST_PAD_IS_ACTIVE(src);
	GST_OBJECT_UNLOCK(src);
	GstElement *next = interrupted ? NULL : element_across(src);
	if (!next)
		return interrupted;
	if (gstgpu_is_own(next) || is_a(next, "GstCapsFilter")) {
		interrupted = gstgpu_is_interrupted(next, FALSE);
	} else {
		// Pads are shut in the change from PAUSED to READY, before the state is updated.
		GST_OBJECT_LOCK(next);
		interrupted = GST_STATE(next) == GST_STATE_PAUSED && GST_STATE_NEXT(next) == GST_STATE_READY;
		GST_OBJECT_UNLOCK(next);
	}
	gst_object_unref(next);
	return interrupted;
}

static gboolean ask_upstream(GstElement *element, GstPad *sink, gpointer data) {
	gboolean *live = data;
	GstQuery *query = gst_query_new_latency();
	if (gst_pad_peer_query(sink, query))
		gst_query_parse_latency(query, live, NULL, NULL);
	gst_query_unref(query);
	return !*live;
}

gboolean gstgpu_is_live(GstElement *element) {
	gboolean live = FALSE;
	if (GST_IS_AGGREGATOR(element) && g_object_class_find_property(G_OBJECT_GET_CLASS(element), "force-live"))
		g_object_get(element, "force-live", &live, NULL);
	if (!live)
		gst_element_foreach_sink_pad(element, ask_upstream, &live);
	return live;
}
