// The element's pads. Frames and the events between them go to Go, and come back on the source pad's thread.
#include "../../internal/forked/forked.h"
#include "_cgo_export.h"

static GstElementClass *parent;

// Takes over caps, and returns them followed by a copy that has the overlay composition feature. The element passes overlays on
// untouched.
static GstCaps *with_overlays_too(GstCaps *caps) {
	GstCaps *overlaid = gst_caps_copy(caps);
	for (guint i = 0; i < gst_caps_get_size(overlaid); i++) {
		GstCapsFeatures *features = gst_caps_features_copy(gst_caps_get_features(overlaid, i));
		gst_caps_features_add(features, GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
		gst_caps_set_features(overlaid, i, features);
	}
	return gst_caps_merge(caps, overlaid);
}

static GstCaps *without_tensors(GstCaps *caps) {
	caps = gst_caps_make_writable(caps);
	for (guint i = 0; i < gst_caps_get_size(caps); i++)
		gst_structure_remove_field(gst_caps_get_structure(caps, i), TENSORS_FIELD);
	return caps;
}

// Answers a caps query on either pad with the caps that the other pad's peer takes, limited to those that the element can read.
static gboolean answer_caps(GstGpuInfer *self, GstPad *pad, GstQuery *query) {
	GstCaps *usable = gstgpuInferUsable(self), *filter;
	if (!usable)
		return FALSE;
	usable = with_overlays_too(usable);
	gst_query_parse_caps(query, &filter);
	GstCaps *caps = gst_pad_peer_query_caps(pad == self->sink ? self->src : self->sink, NULL);
	if (gstgpuInferMayAddTensors(self))
		caps = without_tensors(caps);
	gst_caps_take(&caps, gst_caps_intersect_full(caps, usable, GST_CAPS_INTERSECT_FIRST));
	if (filter)
		gst_caps_take(&caps, gst_caps_intersect_full(filter, caps, GST_CAPS_INTERSECT_FIRST));
	if (filter && pad == self->sink && !gst_caps_can_intersect(filter, usable)) {
		gstgpu_explain(GST_ELEMENT(self), filter, FALSE);
		gstgpuInferRefused(self, filter, gstgpu_outlook(pad, filter));
	}
	gst_query_set_caps_result(query, caps);
	gst_caps_unref(caps);
	gst_caps_unref(usable);
	return TRUE;
}

static gboolean answer_latency(GstGpuInfer *self, GstQuery *query) {
	if (!gst_pad_peer_query(self->sink, query))
		return FALSE;
	gboolean live;
	GstClockTime least, most, own = gstgpuInferLatency(self);
	gst_query_parse_latency(query, &live, &least, &most);
	gst_query_set_latency(query, live, least + own, GST_CLOCK_TIME_IS_VALID(most) ? most + own : most);
	return TRUE;
}

static gboolean query(GstPad *pad, GstObject *object, GstQuery *query) {
	GstGpuInfer *self = (GstGpuInfer *)object;
	if (gstgpu_forked()) // the templates are enough to link
		return gst_pad_query_default(pad, object, query);
	if (gstgpu_answer_context(GST_ELEMENT(self), query))
		return TRUE;
	if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
		return answer_caps(self, pad, query);
	if (GST_QUERY_TYPE(query) == GST_QUERY_LATENCY && pad == self->src)
		return answer_latency(self, query);
	if (GST_QUERY_IS_SERIALIZED(query) && pad == self->sink)
		return gstgpuInferDrain(self) && gst_pad_peer_query(self->src, query);
	return gst_pad_query_default(pad, object, query);
}

static GstFlowReturn chain(GstPad *pad, GstObject *object, GstBuffer *buffer) {
	GstGpuInfer *self = (GstGpuInfer *)object;
	FrameTimes times = {GST_BUFFER_PTS(buffer), -1, GST_BUFFER_DURATION(buffer)};
	if (self->segment.format == GST_FORMAT_TIME) {
		times.running_time = gst_segment_to_running_time(&self->segment, GST_FORMAT_TIME, times.pts);
		GstClockTime stream_time = gst_segment_to_stream_time(&self->segment, GST_FORMAT_TIME, times.pts);
		if (GST_CLOCK_TIME_IS_VALID(stream_time))
			gst_object_sync_values(object, stream_time);
	}
	GstGpuFrameFacts facts = gstgpu_frame_facts(buffer);
	return gstgpuInferFrame(self, buffer, &facts, &times);
}

// The source pad's task.
static void push_next(gpointer data) {
	GstGpuInfer *self = data;
	GstMiniObject *next = NULL;
	if (!gstgpuInferNext(self, &next)) {
		gst_pad_pause_task(self->src);
		return;
	}
	if (next && GST_IS_BUFFER(next)) {
		gstgpuInferPushed(self, TRUE, gst_pad_push(self->src, GST_BUFFER_CAST(next)));
		return;
	}
	if (next)
		gst_pad_push_event(self->src, GST_EVENT_CAST(next));
	gstgpuInferPushed(self, FALSE, GST_FLOW_OK);
}

static gboolean activate_src(GstPad *pad, GstObject *object, GstPadMode mode, gboolean active) {
	if (mode != GST_PAD_MODE_PUSH || gstgpu_forked())
		return !active;
	gstgpuInferSetFlushing((GstGpuInfer *)object, !active);
	return active ? gst_pad_start_task(pad, push_next, object, NULL) : gst_pad_stop_task(pad);
}

static gboolean flush_start(GstGpuInfer *self, GstEvent *event) {
	gboolean pushed = gst_pad_push_event(self->src, event);
	gstgpuInferSetFlushing(self, TRUE);
	gst_pad_pause_task(self->src);
	return pushed;
}

static gboolean flush_stop(GstGpuInfer *self, GstEvent *event) {
	// Some senders leave out flush-start.
	gstgpuInferSetFlushing(self, TRUE);
	gst_pad_pause_task(self->src);
	gst_segment_init(&self->segment, GST_FORMAT_UNDEFINED);
	gboolean pushed = gst_pad_push_event(self->src, event);
	gstgpuInferDiscard(self);
	GST_OBJECT_LOCK(self->src);
	gboolean active = GST_PAD_IS_ACTIVE(self->src);
	if (active) // under the lock, so that the pad cannot be shut in between and leave the streaming thread waiting
		gstgpuInferSetFlushing(self, FALSE);
	GST_OBJECT_UNLOCK(self->src);
	return active && gst_pad_start_task(self->src, push_next, self, NULL) && pushed;
}

static gboolean take_caps(GstGpuInfer *self, GstEvent *event) {
	GstCaps *in;
	gst_event_parse_caps(event, &in);
	GstCaps *out = gstgpuInferDrain(self) ? gstgpuInferCaps(self, in) : NULL;
	gboolean taken = out && gst_pad_set_caps(self->src, out);
	gst_clear_caps(&out);
	gst_event_unref(event);
	return taken;
}

// Upstream is told the flow result of each push when it sends its next buffer. No buffer follows EOS, so the element posts the
// error itself if the last push failed.
static gboolean end_stream(GstGpuInfer *self, GstEvent *event) {
	if (!gstgpuInferDrain(self)) {
		gst_event_unref(event);
		return FALSE;
	}
	GstFlowReturn flow = gstgpuInferTakeFlow(self);
	if (flow == GST_FLOW_NOT_LINKED || flow == GST_FLOW_NOT_NEGOTIATED)
		GST_ELEMENT_FLOW_ERROR(self, flow);
	return gst_pad_push_event(self->src, event);
}

static void read_event(GstGpuInfer *self, GstEvent *event) {
	if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
		gst_event_copy_segment(event, &self->segment);
	} else if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
		const char *id;
		gst_event_parse_stream_start(event, &id);
		gstgpuInferStartStream(self, (char *)id);
	} else if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
		GstTagList *tags;
		GstVideoOrientationMethod method;
		gst_event_parse_tag(event, &tags);
		gboolean tagged = gst_video_orientation_from_tag(tags, &method);
		gstgpuInferOrient(self, gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_GLOBAL, tagged ? (int)method : -1);
	}
}

static gboolean sink_event(GstPad *pad, GstObject *object, GstEvent *event) {
	GstGpuInfer *self = (GstGpuInfer *)object;
	switch (GST_EVENT_TYPE(event)) {
	case GST_EVENT_FLUSH_START:
		return flush_start(self, event);
	case GST_EVENT_FLUSH_STOP:
		return flush_stop(self, event);
	case GST_EVENT_CAPS:
		return take_caps(self, event);
	case GST_EVENT_EOS:
		return end_stream(self, event);
	default:
		read_event(self, event);
		return (GST_EVENT_IS_SERIALIZED(event) && gstgpuInferHold(self, event)) || gst_pad_push_event(self->src, event);
	}
}

void gstgpu_infer_drop(GstGpuInfer *self, GstMiniObject *held) {
	// What a sticky event says still holds after a flush, unless it is the segment.
	if (GST_IS_EVENT(held) && GST_EVENT_IS_STICKY(held) && GST_EVENT_TYPE(held) != GST_EVENT_SEGMENT)
		gst_pad_store_sticky_event(self->src, GST_EVENT_CAST(held));
	gst_mini_object_unref(held);
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change) {
	GstGpuInfer *self = (GstGpuInfer *)element;
	gboolean starts = change == GST_STATE_CHANGE_READY_TO_PAUSED && !gstgpu_forked();
	if (starts)
		gst_segment_init(&self->segment, GST_FORMAT_UNDEFINED);
	GstStateChangeReturn result = starts && !gstgpuInferStart(self) ? GST_STATE_CHANGE_FAILURE : gstgpu_change_state(parent, element, change);
	if ((starts && result == GST_STATE_CHANGE_FAILURE) || (change == GST_STATE_CHANGE_PAUSED_TO_READY && !gstgpu_forked())) {
		gst_pad_stop_task(self->src); // a flush may have started it again while the pads were being shut
		gstgpuInferStop(self);
	}
	return result;
}

static void set_context(GstElement *element, GstContext *context) { gstgpu_set_context(parent, element, context); }

static GstPad *new_pad(GObject *object, const char *name) {
	GstPad *pad = gst_pad_new_from_template(gst_element_get_pad_template(GST_ELEMENT(object), name), name);
	gst_pad_set_query_function(pad, query);
	return pad;
}

static void constructed(GObject *object) {
	G_OBJECT_CLASS(parent)->constructed(object);
	GstGpuInfer *self = (GstGpuInfer *)object;
	self->sink = new_pad(object, "sink"), self->src = new_pad(object, "src");
	gst_pad_set_chain_function(self->sink, chain);
	gst_pad_set_event_function(self->sink, sink_event);
	gst_pad_set_activatemode_function(self->src, activate_src);
	gst_element_add_pad(GST_ELEMENT(self), self->sink);
	gst_element_add_pad(GST_ELEMENT(self), self->src);
}

void gstgpu_infer_class_init(void *klass, GstCaps *readable) {
	parent = g_type_class_peek_parent(klass);
	G_OBJECT_CLASS(klass)->constructed = constructed;
	GstElementClass *element = klass;
	GstCaps *caps = with_overlays_too(gst_caps_copy(readable));
	gst_element_class_add_pad_template(element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
	gst_element_class_add_pad_template(element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
	gst_caps_unref(caps);
	element->change_state = change_state;
	element->set_context = set_context;
}
