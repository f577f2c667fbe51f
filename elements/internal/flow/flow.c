// The methods of the transform base that a flow replaces. Each ends in the base's own.
#include "../../../internal/forked/forked.h"
#include "_cgo_export.h"

// The methods that package base put in the class, saved before they are replaced. They are the same for every such class.
static GstBaseTransformClass base;

static GstFlowReturn make(GstBaseTransform *trans, GstGpuFlowJob *job, GstBuffer **out) {
	GstBaseTransformClass *klass = GST_BASE_TRANSFORM_GET_CLASS(trans);
	GstFlowReturn flow = klass->prepare_output_buffer(trans, job->buffer, out);
	if (flow == GST_FLOW_OK)
		flow = klass->transform(trans, job->buffer, *out);
	if (*out != job->buffer)
		gst_buffer_unref(job->buffer);
	if (flow != GST_FLOW_OK)
		gst_clear_buffer(out);
	return flow;
}

static GstFlowReturn next_output(GstBaseTransform *trans, gboolean draining, GstBuffer **out) {
	for (;;) {
		GstGpuFlowJob job = {0};
		GstFlowReturn flow = GST_FLOW_OK;
		*out = NULL;
		switch (gstgpuFlowNext(trans, g_steal_pointer(&trans->queued_buf), draining, &job)) {
		case GSTGPU_FLOW_MAKE:
			flow = make(trans, &job, out);
			break;
		case GSTGPU_FLOW_PASS:
			*out = job.buffer;
			break;
		case GSTGPU_FLOW_PUSH:
			*out = job.buffer;
			return GST_FLOW_OK;
		case GSTGPU_FLOW_IDLE:
			return GST_FLOW_OK;
		case GSTGPU_FLOW_FLUSHING:
			return GST_FLOW_FLUSHING;
		default:
			return GST_FLOW_ERROR;
		}
		if (*out && (job.retimed || job.progressive || job.captions || job.held)) {
			*out = gst_buffer_make_writable(*out);
			gstgpu_flow_stamp(*out, &job);
		}
		gst_clear_buffer(&job.captions);
		if (*out && job.held)
			gstgpuFlowHold(trans, *out);
		else if (flow != GST_BASE_TRANSFORM_FLOW_DROPPED)
			return flow;
	}
}

static GstFlowReturn generate_output(GstBaseTransform *trans, GstBuffer **out) { return next_output(trans, FALSE, out); }

// Makes and pushes every output that is being held back, without waiting for later frames.
static void drain(GstBaseTransform *trans) {
	GstBuffer *out;
	GstFlowReturn flow = GST_FLOW_OK;
	while (flow == GST_FLOW_OK && next_output(trans, TRUE, &out) == GST_FLOW_OK && out)
		flow = gst_pad_push(trans->srcpad, out);
	// No buffer follows the end of a stream to carry the failure upstream.
	if (flow == GST_FLOW_NOT_NEGOTIATED)
		GST_ELEMENT_FLOW_ERROR(trans, flow);
	gstgpuFlowDrained(trans);
}

static gboolean brings_new_caps(GstBaseTransform *trans, GstEvent *event) {
	GstCaps *caps, *current = gst_pad_get_current_caps(trans->sinkpad);
	gst_event_parse_caps(event, &caps);
	gboolean differ = !current || !gst_caps_is_equal(caps, current);
	gst_clear_caps(&current);
	return differ;
}

static gboolean sink_event(GstBaseTransform *trans, GstEvent *event) {
	GstEventType type = GST_EVENT_TYPE(event);
	gboolean new_caps = type == GST_EVENT_CAPS && brings_new_caps(trans, event);
	// A tag, or caps that are repeated, may overtake a frame. No other event may.
	if (new_caps || (GST_EVENT_IS_SERIALIZED(event) && type != GST_EVENT_FLUSH_STOP && type != GST_EVENT_TAG && type != GST_EVENT_CAPS))
		drain(trans);
	if (type != GST_EVENT_CAPS || new_caps)
		gstgpuFlowEvent(trans, type);
	return base.sink_event(trans, event);
}

static gboolean push_to_input(GstElement *element, GstPad *pad, gpointer event) {
	if (pad != GST_BASE_TRANSFORM_SINK_PAD(element))
		gst_pad_push_event(pad, gst_event_ref(event));
	return TRUE;
}

// A seek moves every input.
static gboolean src_event(GstBaseTransform *trans, GstEvent *event) {
	if (GST_EVENT_TYPE(event) != GST_EVENT_SEEK || gstgpu_forked())
		return base.src_event(trans, event);
	GstSeekFlags flags;
	gst_event_parse_seek(event, NULL, NULL, &flags, NULL, NULL, NULL, NULL);
	gstgpuFlowSeeking(trans, (flags & GST_SEEK_FLAG_FLUSH) != 0);
	gst_element_foreach_sink_pad(GST_ELEMENT(trans), push_to_input, event);
	gboolean done = base.src_event(trans, event);
	gstgpuFlowSeeking(trans, FALSE);
	return done;
}

// Makes the latency in a query the longer of its own and that of a further input.
static gboolean include_latency(GstElement *element, GstPad *pad, gpointer all) {
	GstQuery *query = gst_query_new_latency();
	gboolean live = FALSE, any_live;
	GstClockTime min, max, all_min, all_max;
	if (pad != GST_BASE_TRANSFORM_SINK_PAD(element) && gst_pad_peer_query(pad, query))
		gst_query_parse_latency(query, &live, &min, &max);
	gst_query_parse_latency(all, &any_live, &all_min, &all_max);
	if (live)
		gst_query_set_latency(all, TRUE, any_live ? MAX(min, all_min) : min, any_live ? MAX(max, all_max) : max);
	gst_query_unref(query);
	return TRUE;
}

static void add_latency(GstBaseTransform *trans, GstQuery *query) {
	gboolean live;
	GstClockTime min, max;
	gst_element_foreach_sink_pad(GST_ELEMENT(trans), include_latency, query);
	gst_query_parse_latency(query, &live, &min, &max);
	GstClockTime own = gstgpuFlowLatency(trans, min);
	gst_query_set_latency(query, live, min + own, GST_CLOCK_TIME_IS_VALID(max) ? max + own : max);
}

// Asks upstream for as many more buffers as the element holds.
static void ask_for_more(GstQuery *query, guint held) {
	if (held && gst_query_get_n_allocation_pools(query) == 0) {
		GstCaps *caps;
		GstVideoInfo info;
		gst_query_parse_allocation(query, &caps, NULL);
		if (caps && gst_video_info_from_caps(&info, caps))
			gst_query_add_allocation_pool(query, NULL, info.size, 0, 0);
	}
	for (guint i = 0; held && i < gst_query_get_n_allocation_pools(query); i++) {
		GstBufferPool *pool;
		guint size, min, max;
		gst_query_parse_nth_allocation_pool(query, i, &pool, &size, &min, &max);
		gst_query_set_nth_allocation_pool(query, i, pool, size, MAX(min, 1) + held, max ? max + held : 0);
		gst_clear_object(&pool);
	}
}

static gboolean query(GstBaseTransform *trans, GstPadDirection direction, GstQuery *query) {
	if (gstgpu_forked())
		return base.query(trans, direction, query);
	if (direction == GST_PAD_SINK && GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) {
		drain(trans);
		gstgpuFlowGiveBack(trans);
	}
	gboolean answered = base.query(trans, direction, query);
	if (answered && direction == GST_PAD_SRC && GST_QUERY_TYPE(query) == GST_QUERY_LATENCY)
		add_latency(trans, query);
	if (answered && direction == GST_PAD_SINK && GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION)
		ask_for_more(query, gstgpuFlowHolds(trans));
	return answered;
}

// The inputs' streaming threads may be waiting for each other. They are woken before the pads are deactivated, because
// deactivating a pad waits for its thread.
static GstStateChangeReturn change_state(GstElement *element, GstStateChange change) {
	if (!gstgpu_forked() && (change == GST_STATE_CHANGE_PAUSED_TO_READY || change == GST_STATE_CHANGE_READY_TO_PAUSED))
		gstgpuFlowStopping(GST_BASE_TRANSFORM(element), change == GST_STATE_CHANGE_PAUSED_TO_READY);
	return base.parent_class.change_state(element, change);
}

static GstFlowReturn input_chain(GstPad *pad, GstObject *element, GstBuffer *buffer) {
	return gstgpuFlowInputBuffer(GST_BASE_TRANSFORM(element), pad, buffer);
}

static gboolean input_event(GstPad *pad, GstObject *element, GstEvent *event) {
	gstgpuFlowInputEvent(GST_BASE_TRANSFORM(element), pad, event);
	gst_event_unref(event);
	return TRUE;
}

static gboolean input_query(GstPad *pad, GstObject *element, GstQuery *query) {
	if (gstgpu_forked())
		return gst_pad_query_default(pad, element, query);
	switch (GST_QUERY_TYPE(query)) {
	case GST_QUERY_CAPS: {
		GstCaps *filter, *template = gst_pad_get_pad_template_caps(pad), *caps = gstgpuFlowInputCaps(GST_BASE_TRANSFORM(element));
		gst_query_parse_caps(query, &filter);
		if (caps) {
			gst_caps_take(&caps, gst_caps_intersect_full(filter ? filter : template, caps, GST_CAPS_INTERSECT_FIRST));
			gst_query_set_caps_result(query, caps);
			gst_caps_unref(caps);
		}
		gst_caps_unref(template);
		return caps != NULL;
	}
	case GST_QUERY_ALLOCATION:
		if (!gstgpuFlowInputPropose(GST_BASE_TRANSFORM(element), pad, query))
			return FALSE;
		ask_for_more(query, 2);
		return TRUE;
	case GST_QUERY_ACCEPT_CAPS:
		return gst_pad_query_default(pad, element, query);
	default:
		return gstgpu_answer_context(GST_ELEMENT(element), query);
	}
}

// Wakes the main input, which may be waiting for a frame from the pad that was unlinked. This uses the signal rather than the
// pad's unlink function, because that function is called with the pad's lock held.
static void input_unlinked(GstPad *pad, GstPad *peer, gpointer unused) {
	GstElement *element = gst_pad_get_parent_element(pad);
	if (element && !gstgpu_forked())
		gstgpuFlowInputUnlinked(GST_BASE_TRANSFORM(element));
	gst_clear_object(&element);
}

int gstgpu_flow_index_of(GstPad *pad) { return GPOINTER_TO_INT(gst_pad_get_element_private(pad)); }

// Gives NULL if the name is taken.
GstPad *gstgpu_flow_new_input(GstElement *element, GstPadTemplate *template, const char *name, int index) {
	GstPad *pad = gst_pad_new_from_template(template, name);
	gst_pad_set_element_private(pad, GINT_TO_POINTER(index));
	gst_pad_set_chain_function(pad, input_chain);
	gst_pad_set_event_function(pad, input_event);
	gst_pad_set_query_function(pad, input_query);
	g_signal_connect(pad, "unlinked", G_CALLBACK(input_unlinked), NULL);
	return gst_element_add_pad(element, pad) ? pad : NULL;
}

static GstPad *request_new_pad(GstElement *element, GstPadTemplate *template, const gchar *name, const GstCaps *caps) {
	return gstgpu_forked() ? NULL : gstgpuFlowRequestInput(GST_BASE_TRANSFORM(element), template, (char *)name);
}

static void release_pad(GstElement *element, GstPad *pad) {
	if (!gstgpu_forked())
		gstgpuFlowReleaseInput(GST_BASE_TRANSFORM(element), pad);
	gst_pad_set_active(pad, FALSE);
	gst_element_remove_pad(element, pad);
}

static void add_input(GObject *object, GstPadTemplate *template, int index) {
	GstPad *pad = gstgpu_flow_new_input(GST_ELEMENT(object), template, template->name_template, index);
	if (pad && !gstgpu_forked())
		gstgpuFlowAdoptInput(GST_BASE_TRANSFORM(object), pad);
}

static void constructed(GObject *object) {
	((GObjectClass *)&base)->constructed(object);
	int index = 0;
	for (GList *t = gst_element_class_get_pad_template_list(GST_ELEMENT_GET_CLASS(object)); t; t = t->next) {
		GstPadTemplate *template = t->data;
		if (template->direction == GST_PAD_SINK && template->presence == GST_PAD_ALWAYS && !g_str_equal(template->name_template, "sink"))
			add_input(object, template, index++);
	}
}

void gstgpu_flow_add_input(void *klass, const char *name, gboolean on_request, GstCaps *caps) {
	gst_element_class_add_pad_template(klass, gst_pad_template_new(name, GST_PAD_SINK, on_request ? GST_PAD_REQUEST : GST_PAD_ALWAYS, caps));
}

void gstgpu_flow_class_init(void *klass) {
	GstBaseTransformClass *trans = klass;
	if (!base.transform)
		base = *trans;
	G_OBJECT_CLASS(klass)->constructed = constructed;
	trans->parent_class.change_state = change_state;
	trans->parent_class.request_new_pad = request_new_pad;
	trans->parent_class.release_pad = release_pad;
	trans->generate_output = generate_output;
	trans->sink_event = sink_event;
	trans->src_event = src_event;
	trans->query = query;
}
