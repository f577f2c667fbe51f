// Trampolines from GstBaseTransform's methods to Go. They borrow their arguments, and do in C what
// can be decided without Go, so that a frame makes one call into Go, or none in passthrough.
#include "../../../internal/forked/forked.h"
#include "_cgo_export.h"

static GstBaseTransformClass *parent;
static GstPadChainFunction parent_chain;

void gstgpu_base_mark_stale(GstBaseTransform *trans) { g_atomic_int_set(&((GstGpuTransform *)trans)->stale, TRUE); }

static gboolean take_stale(GstBaseTransform *trans) {
	gint *stale = &((GstGpuTransform *)trans)->stale;
	return g_atomic_int_get(stale) && g_atomic_int_compare_and_exchange(stale, TRUE, FALSE);
}

void gstgpu_base_count_caps_change(GstBaseTransform *trans) { g_atomic_int_inc(&((GstGpuTransform *)trans)->caps_changes); }

// A step of negotiation reads the settings several times. If another thread changes them in between, the step may fail though
// both the old and the new would do, so it is then tried again.
typedef struct {
	gint caps_changes, left;
} Tries;

static Tries first_try(GstBaseTransform *trans) { return (Tries){g_atomic_int_get(&((GstGpuTransform *)trans)->caps_changes), 16}; }

static gboolean worth_another_try(GstBaseTransform *trans, Tries *tries) {
	gint before = tries->caps_changes;
	tries->caps_changes = first_try(trans).caps_changes;
	return tries->caps_changes != before && --tries->left > 0;
}

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change) {
	return gstgpu_change_state(GST_ELEMENT_CLASS(parent), element, change);
}

static void set_context(GstElement *element, GstContext *context) { gstgpu_set_context(GST_ELEMENT_CLASS(parent), element, context); }

static void explain_refusal(GstBaseTransform *trans, GstCaps *in, GstGpuOutlook outlook) {
	GstCaps *downstream = gst_pad_peer_query_caps(trans->srcpad, NULL);
	if (in)
		gstgpuRefused(trans, in, downstream, outlook);
	gst_caps_unref(downstream);
}

static gboolean has_empty_answer(GstQuery *query) {
	GstCaps *answer = NULL;
	if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS)
		gst_query_parse_caps_result(query, &answer);
	return answer && gst_caps_is_empty(answer);
}

static void explain_empty_answer(GstBaseTransform *trans, GstQuery *query) {
	GstCaps *filter;
	gst_query_parse_caps(query, &filter);
	gstgpu_explain(GST_ELEMENT(trans), filter, FALSE);
	// Memory that the device cannot use is only a warning when upstream offers it, as upstream may have another kind. If
	// downstream takes nothing else, no frame can ever flow, so that is an error once the element has started.
	gstgpu_explain_downstream(GST_ELEMENT(trans), trans->srcpad, gst_pad_is_active(trans->sinkpad));
	explain_refusal(trans, filter, gstgpu_outlook(trans->sinkpad, filter));
}

static gboolean is_flushing(GstPad *pad) {
	GST_OBJECT_LOCK(pad);
	gboolean flushing = GST_PAD_IS_FLUSHING(pad);
	GST_OBJECT_UNLOCK(pad);
	return flushing;
}

// Go gives NULL after a panic.
static GstCaps *or_empty(GstCaps *caps) { return caps ? caps : gst_caps_new_empty(); }

// Answers as the parent class would, but with steps whose results Go remembers.
static gboolean answer_caps(GstBaseTransform *trans, gboolean sink, GstQuery *query) {
	GstCaps *filter;
	gst_query_parse_caps(query, &filter);
	GstCaps *caps = filter ? or_empty(gstgpuCapsForPeer(trans, sink, filter)) : NULL;
	if (!caps || !gst_caps_is_empty(caps)) {
		gst_caps_take(&caps, gst_pad_peer_query_caps(sink ? trans->srcpad : trans->sinkpad, caps));
		gst_caps_take(&caps, or_empty(gstgpuCapsFromPeer(trans, sink, caps, filter)));
	}
	gst_query_set_caps_result(query, caps);
	gst_caps_unref(caps);
	return TRUE;
}

static gboolean query(GstBaseTransform *trans, GstPadDirection direction, GstQuery *query) {
	if (gstgpu_forked()) // the templates are enough to link
		return gst_pad_query_default(direction == GST_PAD_SINK ? trans->sinkpad : trans->srcpad, GST_OBJECT(trans), query);
	if (gstgpu_answer_context(GST_ELEMENT(trans), query))
		return TRUE;
	// Unlike buffers and events, allocation queries still reach a pad that is being shut down. Answering one would race with
	// stop, and the parent class would be left holding a new pool after it had released its old one.
	if (GST_QUERY_TYPE(query) == GST_QUERY_ALLOCATION && is_flushing(trans->sinkpad))
		return FALSE;
	Tries tries = first_try(trans);
	gboolean answered;
	do
		answered = GST_QUERY_TYPE(query) == GST_QUERY_CAPS ? answer_caps(trans, direction == GST_PAD_SINK, query)
			: parent->query(trans, direction, query);
	while (answered && has_empty_answer(query) && worth_another_try(trans, &tries));
	if (answered && has_empty_answer(query) && direction == GST_PAD_SINK)
		explain_empty_answer(trans, query);
	return answered;
}

static gboolean accept_caps(GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps) {
	gboolean accepted = parent->accept_caps(trans, direction, caps);
	if (direction != GST_PAD_SINK)
		return accepted;
	// Caps that the element can pass through but cannot work on are acceptable only if downstream takes them unchanged.
	if (accepted && !gstgpuCanWorkOn(trans, caps)) {
		GstCaps *taken = gst_pad_peer_query_caps(trans->srcpad, caps);
		accepted = !gst_caps_is_empty(taken);
		gst_caps_unref(taken);
	}
	if (!accepted)
		explain_refusal(trans, caps, gstgpu_outlook(trans->sinkpad, caps));
	return accepted;
}

static GstCaps *transform_caps(GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *filter) {
	return or_empty(gstgpuOtherCaps(trans, direction == GST_PAD_SINK, caps, filter));
}

static GstCaps *fixate_caps(GstBaseTransform *trans, GstPadDirection direction, GstCaps *caps, GstCaps *options) {
	if (direction != GST_PAD_SINK)
		return parent->fixate_caps(trans, direction, caps, options);
	GstCaps *downstream = gst_pad_peer_query_caps(trans->srcpad, NULL);
	GstCaps *fixed = gstgpuFixate(trans, caps, options, downstream);
	gst_caps_unref(downstream);
	gst_caps_unref(options);
	return fixed ? fixed : gst_caps_new_empty();
}

// Whether negotiating again would give the output that there is now.
static gboolean output_stands(GstBaseTransform *trans, GstCaps *in, GstCaps *out) {
	GstCaps *template = gst_pad_get_pad_template_caps(trans->srcpad);
	GstCaps *possible = transform_caps(trans, GST_PAD_SINK, in, NULL);
	gst_caps_take(&possible, gst_caps_intersect_full(possible, template, GST_CAPS_INTERSECT_FIRST));
	GstCaps *wanted = fixate_caps(trans, GST_PAD_SINK, in, gst_pad_peer_query_caps(trans->srcpad, possible));
	gboolean same = gst_caps_is_equal(wanted, out);
	gst_caps_unref(wanted);
	gst_caps_unref(possible);
	gst_caps_unref(template);
	return same;
}

// Applies changed settings. Renegotiating replaces the buffer pool, so it is done only when the output's caps would change.
static gboolean refresh(GstBaseTransform *trans) {
	GstCaps *in = gst_pad_get_current_caps(trans->sinkpad), *out = gst_pad_get_current_caps(trans->srcpad);
	gboolean ok = TRUE;
	if (in && out && !gstgpuRefreshForeign(trans, in)) {
		if (gstgpuTakeCapsChange(trans) && !output_stands(trans, in, out)) {
			gst_base_transform_reconfigure_src(trans);
			// Should the caps come out the same after all, the next frame applies the settings.
			gstgpu_base_mark_stale(trans);
		} else {
			ok = gstgpuRefresh(trans);
		}
	}
	gst_clear_caps(&in);
	gst_clear_caps(&out);
	return ok;
}

static GstFlowReturn flow_of(GstGpuOutcome outcome) {
	switch (outcome) {
	case GSTGPU_MADE:
		return GST_FLOW_OK;
	case GSTGPU_DROPPED:
		return GST_BASE_TRANSFORM_FLOW_DROPPED;
	case GSTGPU_FLUSHING:
		return GST_FLOW_FLUSHING;
	default:
		return GST_FLOW_ERROR;
	}
}

// Draws on the frame that the parent class has taken, if it is to pass through and has something to be drawn.
static GstFlowReturn draw_passing(GstBaseTransform *trans) {
	GstBuffer *in = trans->queued_buf;
	gboolean decorates = ((GstGpuTransform *)trans)->decorates;
	if (!(decorates || gst_buffer_get_video_overlay_composition_meta(in)) || !gst_base_transform_is_passthrough(trans))
		return GST_FLOW_OK;
	GstGpuFrameFacts facts = gstgpu_frame_facts(in);
	if (!facts.more_metas)
		return GST_FLOW_OK;
	GstGpuPassed passed = gstgpuDrawPassing(trans, in, &facts);
	if (passed.buffer != in) {
		gst_buffer_unref(in);
		trans->queued_buf = passed.buffer;
	}
	return flow_of(passed.outcome);
}

static GstFlowReturn submit_input_buffer(GstBaseTransform *trans, gboolean discont, GstBuffer *buffer) {
	if (g_atomic_pointer_get(&GST_OBJECT_CAST(trans)->control_bindings)) {
		GstClockTime time = gst_segment_to_stream_time(&trans->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer));
		if (GST_CLOCK_TIME_IS_VALID(time))
			gst_object_sync_values(GST_OBJECT(trans), time);
	}
	if (take_stale(trans) && !refresh(trans)) {
		gst_buffer_unref(buffer);
		return GST_FLOW_ERROR;
	}
	Tries tries = first_try(trans);
	GstFlowReturn flow;
	do
		flow = parent->submit_input_buffer(trans, discont, gst_buffer_ref(buffer));
	while (flow == GST_FLOW_NOT_NEGOTIATED && worth_another_try(trans, &tries));
	gst_buffer_unref(buffer);
	if (flow == GST_FLOW_NOT_NEGOTIATED) {
		GstCaps *in = gst_pad_get_current_caps(trans->sinkpad);
		explain_refusal(trans, in, GSTGPU_STUCK);
		gst_clear_caps(&in);
	}
	return flow == GST_FLOW_OK && trans->queued_buf ? draw_passing(trans) : flow;
}

static GstFlowReturn transform(GstBaseTransform *trans, GstBuffer *in, GstBuffer *out) {
	GstGpuFrameFacts facts = gstgpu_frame_facts(in);
	return flow_of(gstgpuTransform(trans, in, out, &facts));
}

// Wraps the parent class's chain function, to settle any frame that is still only promised once its push has returned (see
// core/promise.go). The parent class has no virtual method for that moment.
static GstFlowReturn chain(GstPad *pad, GstObject *element, GstBuffer *buffer) {
	GstFlowReturn flow = parent_chain(pad, element, buffer);
	GstBaseTransform *trans = GST_BASE_TRANSFORM_CAST(element);
	return g_atomic_int_get(&((GstGpuTransform *)trans)->promised) && !gstgpuSettle(trans) ? GST_FLOW_ERROR : flow;
}

static void constructed(GObject *object) {
	G_OBJECT_CLASS(parent)->constructed(object);
	GstPad *sink = GST_BASE_TRANSFORM_SINK_PAD(object);
	g_atomic_pointer_set(&parent_chain, GST_PAD_CHAINFUNC(sink));
	gst_pad_set_chain_function(sink, chain);
}

// Copies only flags and timestamps. Go copies the metas after the frame's work, when it knows how the picture has moved.
static gboolean copy_metadata(GstBaseTransform *trans, GstBuffer *in, GstBuffer *out) {
	return gst_buffer_copy_into(out, in, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
}

static gboolean propose_allocation(GstBaseTransform *trans, GstQuery *decided, GstQuery *query) {
	if (!gst_base_transform_is_passthrough(trans))
		return gstgpuPropose(trans, query);
	gboolean answered = gst_pad_peer_query(trans->srcpad, query);
	return gstgpuProposePassing(trans, query) || answered;
}

// An element that turns the picture as the image-orientation tag asks rewrites the tag to rotate-0. Otherwise a sink would turn
// the picture a second time.
static GstEvent *read_orientation(GstBaseTransform *trans, GstEvent *event) {
	GstTagList *tags;
	GstVideoOrientationMethod method;
	gst_event_parse_tag(event, &tags);
	gboolean tagged = gst_video_orientation_from_tag(tags, &method);
	if (!gstgpuOrient(trans, gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_GLOBAL, tagged ? (int)method : -1) || !tagged)
		return event;
	tags = gst_tag_list_copy(tags);
	gst_tag_list_add(tags, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", NULL);
	GstEvent *upright = gst_event_new_tag(tags);
	gst_event_set_seqnum(upright, gst_event_get_seqnum(event));
	gst_event_unref(event);
	return upright;
}

static gboolean take_caps(GstBaseTransform *trans, GstEvent *event) {
	GstCaps *caps;
	gst_event_parse_caps(event, &caps);
	Tries tries = first_try(trans);
	gboolean taken;
	do
		taken = parent->sink_event(trans, gst_event_ref(event));
	while (!taken && worth_another_try(trans, &tries));
	if (!taken) {
		gstgpu_explain_downstream(GST_ELEMENT(trans), trans->srcpad, TRUE);
		explain_refusal(trans, caps, GSTGPU_STUCK);
	}
	gst_event_unref(event);
	return taken;
}

static gboolean sink_event(GstBaseTransform *trans, GstEvent *event) {
	if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS)
		return take_caps(trans, event);
	if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
		const char *id;
		gst_event_parse_stream_start(event, &id);
		gstgpuStartStream(trans, (char *)id);
	} else if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
		event = read_orientation(trans, event);
	}
	return parent->sink_event(trans, event);
}

static gboolean src_event(GstBaseTransform *trans, GstEvent *event) {
	double x, y;
	if (GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE)
		g_atomic_int_set(&((GstGpuTransform *)trans)->answered, FALSE);
	if (gstgpu_pointer_of(event, &x, &y)) {
		gstgpuNavigate(trans, &x, &y);
		gst_event_take(&event, gstgpu_pointer_moved(event, x, y));
	}
	return parent->src_event(trans, event);
}

void gstgpu_base_class_init(void *klass, GstCaps *sink, GstCaps *src) {
	parent = g_type_class_peek_parent(klass);
	G_OBJECT_CLASS(klass)->constructed = constructed;

	GstElementClass *element = klass;
	gst_element_class_add_pad_template(element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink));
	gst_element_class_add_pad_template(element, gst_pad_template_new("src", GST_PAD_SRC, GST_PAD_ALWAYS, src));
	element->change_state = change_state;
	element->set_context = set_context;

	GstBaseTransformClass *trans = klass;
	trans->start = gstgpuStart;
	trans->stop = gstgpuStop;
	trans->query = query;
	trans->accept_caps = accept_caps;
	trans->transform_caps = transform_caps;
	trans->fixate_caps = fixate_caps;
	trans->set_caps = gstgpuSetCaps;
	trans->propose_allocation = propose_allocation;
	trans->decide_allocation = gstgpuDecide;
	trans->submit_input_buffer = submit_input_buffer;
	trans->copy_metadata = copy_metadata;
	trans->transform = transform;
	trans->sink_event = sink_event;
	trans->src_event = src_event;
}
