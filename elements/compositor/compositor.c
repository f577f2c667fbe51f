// Trampolines from GstVideoAggregator's methods to Go. They borrow their arguments, and a frame
// makes one call into Go however many inputs it has.
#include "../../internal/forked/forked.h"
#include "../internal/core/alpha.h"
#include "_cgo_export.h"

// Marks an output that was not drawn. The parent class advances its time only after a frame that seems to have been made, so
// such an output is returned as a success, and finish_buffer drops it.
#define FLAG_DROPPED GST_BUFFER_FLAG_DECODE_ONLY

static GstAggregatorClass *parent;

static GstStateChangeReturn change_state(GstElement *element, GstStateChange change) {
	return gstgpu_change_state(GST_ELEMENT_CLASS(parent), element, change);
}

static void set_context(GstElement *element, GstContext *context) { gstgpu_set_context(GST_ELEMENT_CLASS(parent), element, context); }

static GstPad *request_new_pad(GstElement *element, GstPadTemplate *template, const gchar *name, const GstCaps *caps) {
	GstPad *pad = GST_ELEMENT_CLASS(parent)->request_new_pad(element, template, name, caps);
	if (pad)
		gst_child_proxy_child_added(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_OBJECT_NAME(pad));
	return pad;
}

static void release_pad(GstElement *element, GstPad *pad) {
	gst_child_proxy_child_removed(GST_CHILD_PROXY(element), G_OBJECT(pad), GST_OBJECT_NAME(pad));
	gst_object_ref(pad);
	// This waits for the frame in hand, and no later one sees the pad.
	GST_ELEMENT_CLASS(parent)->release_pad(element, pad);
	if (!gstgpu_forked())
		gstgpuMixReleasePad(element, pad);
	gst_object_unref(pad);
}

static gboolean start(GstAggregator *agg) { return parent->start(agg) && gstgpuMixStart(GST_ELEMENT(agg)); }

static gboolean stop_pad(GstElement *element, GstPad *pad, gpointer unused) {
	gstgpuMixStopPad(element, pad);
	return TRUE;
}

static gboolean stop(GstAggregator *agg) {
	gboolean ok = parent->stop(agg);
	gst_element_foreach_sink_pad(GST_ELEMENT(agg), stop_pad, NULL);
	gstgpuMixStop(GST_ELEMENT(agg));
	return ok;
}

static gboolean src_query(GstAggregator *agg, GstQuery *query) {
	return gstgpu_answer_context(GST_ELEMENT(agg), query) || parent->src_query(agg, query);
}

// Whether the element takes any of the caps that are asked about. If it takes none, this tells the user why.
static gboolean takes(GstAggregator *agg, GstAggregatorPad *pad, GstCaps *possible, GstCaps *asked) {
	if (gst_caps_can_intersect(asked, possible))
		return TRUE;
	gstgpuMixUntaken(GST_ELEMENT(agg), possible, asked, gstgpu_outlook(GST_PAD(pad), asked));
	return FALSE;
}

// What an input may be does not depend on the output or on the other inputs.
static gboolean sink_query(GstAggregator *agg, GstAggregatorPad *pad, GstQuery *query) {
	if (gstgpu_forked()) // the template is enough to link
		return gst_pad_query_default(GST_PAD(pad), GST_OBJECT(agg), query);
	GstCaps *asked, *possible;
	switch (GST_QUERY_TYPE(query)) {
	case GST_QUERY_CAPS:
		if (!(possible = gstgpuMixSinkCaps(GST_ELEMENT(agg))))
			return FALSE;
		gst_query_parse_caps(query, &asked);
		if (asked && !takes(agg, pad, possible, asked))
			gstgpu_explain(GST_ELEMENT(agg), asked, FALSE);
		if (asked)
			gst_caps_take(&possible, gst_caps_intersect_full(asked, possible, GST_CAPS_INTERSECT_FIRST));
		gst_query_set_caps_result(query, possible);
		gst_caps_unref(possible);
		return TRUE;
	case GST_QUERY_ACCEPT_CAPS:
		if (!(possible = gstgpuMixSinkCaps(GST_ELEMENT(agg))))
			return FALSE;
		gst_query_parse_accept_caps(query, &asked);
		gst_query_set_accept_caps_result(query, takes(agg, pad, possible, asked));
		gst_caps_unref(possible);
		return TRUE;
	case GST_QUERY_ALLOCATION:
		return gstgpuMixPropose(GST_ELEMENT(agg), GST_PAD(pad), query);
	default:
		return gstgpu_answer_context(GST_ELEMENT(agg), query) || gstgpu_asks_about_alpha(query) || parent->sink_query(agg, pad, query);
	}
}

// A quarter turn changes how far the input reaches, and so perhaps the output's size.
static void read_orientation(GstAggregator *agg, GstPad *pad, GstEvent *event) {
	GstTagList *tags;
	GstVideoOrientationMethod method;
	gst_event_parse_tag(event, &tags);
	int turn = gst_video_orientation_from_tag(tags, &method) ? (int)method : -1;
	if (gstgpuMixOrient(GST_ELEMENT(agg), pad, gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_GLOBAL, turn))
		gst_pad_mark_reconfigure(agg->srcpad);
}

static gboolean sink_event(GstAggregator *agg, GstAggregatorPad *pad, GstEvent *event) {
	if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
		GstCaps *caps;
		gst_event_parse_caps(event, &caps);
		caps = gst_caps_copy(caps);
		gstgpuMixAdapt(GST_ELEMENT(agg), caps);
		gst_event_take(&event, gst_event_new_caps(caps));
		gst_caps_unref(caps);
	} else if (GST_EVENT_TYPE(event) == GST_EVENT_STREAM_START) {
		const char *id;
		gst_event_parse_stream_start(event, &id);
		gstgpuMixStartStream(GST_ELEMENT(agg), GST_PAD(pad), (char *)id);
	} else if (GST_EVENT_TYPE(event) == GST_EVENT_TAG) {
		read_orientation(agg, GST_PAD(pad), event);
	}
	return parent->sink_event(agg, pad, event);
}

typedef struct {
	GstEvent *event;
	double x, y;
	gboolean handled;
} Navigation;

static gboolean navigate(GstElement *element, GstPad *pad, gpointer data) {
	Navigation *n = data;
	double x = n->x, y = n->y;
	if (gstgpuMixLocate(element, pad, &x, &y))
		n->handled |= gst_pad_push_event(pad, gstgpu_pointer_moved(n->event, x, y));
	return TRUE;
}

// A pointer event goes to each input under the pointer, in that input's coordinates.
static gboolean src_event(GstAggregator *agg, GstEvent *event) {
	Navigation n = {event};
	if (!gstgpu_pointer_of(event, &n.x, &n.y))
		return parent->src_event(agg, event);
	gst_element_foreach_sink_pad(GST_ELEMENT(agg), navigate, &n);
	gst_event_unref(event);
	return n.handled;
}

// The pad's info describes the frame in hand, while its caps may be ahead of that. They still
// give the kind of memory and the HDR fields, which the info lacks.
static GstCaps *caps_from_info(GstElement *element, GstPad *pad) {
	GST_OBJECT_LOCK(element);
	GstVideoInfo info = GST_VIDEO_AGGREGATOR_PAD(pad)->info;
	GST_OBJECT_UNLOCK(element);
	if (!info.finfo || GST_VIDEO_INFO_FORMAT(&info) == GST_VIDEO_FORMAT_UNKNOWN)
		return NULL;
	GstCaps *caps = gst_video_info_to_caps(&info), *current = gst_pad_get_current_caps(pad);
	if (current) {
		GstVideoMasteringDisplayInfo display;
		GstVideoContentLightLevel level;
		if (gst_video_mastering_display_info_from_caps(&display, current))
			gst_video_mastering_display_info_add_to_caps(&display, caps);
		if (gst_video_content_light_level_from_caps(&level, current))
			gst_video_content_light_level_add_to_caps(&level, caps);
		gst_caps_set_features(caps, 0, gst_caps_features_copy(gst_caps_get_features(current, 0)));
		gst_caps_unref(current);
	}
	return caps;
}

static gboolean collect_offer(GstElement *element, GstPad *pad, gpointer offers) {
	GstCaps *caps = caps_from_info(element, pad);
	if (caps)
		g_array_append_vals(offers, &(GstGpuMixOffer){gst_object_ref(pad), caps}, 1);
	return TRUE;
}

static void clear_offer(gpointer data) {
	GstGpuMixOffer *offer = data;
	gst_object_unref(offer->pad);
	gst_caps_unref(offer->caps);
}

static GstFlowReturn update_src_caps(GstAggregator *agg, GstCaps *options, GstCaps **chosen) {
	GArray *offers = g_array_new(FALSE, FALSE, sizeof(GstGpuMixOffer));
	g_array_set_clear_func(offers, clear_offer);
	gst_element_foreach_sink_pad(GST_ELEMENT(agg), collect_offer, offers);
	GstCaps *downstream = gst_pad_peer_query_caps(agg->srcpad, NULL);
	GstCaps *live = gst_pad_get_current_caps(agg->srcpad);
	if (live && !GST_CLOCK_TIME_IS_VALID(gst_aggregator_get_latency(agg)))
		gst_clear_caps(&live);
	*chosen = gstgpuMixChoose(GST_ELEMENT(agg), (GstGpuMixOffer *)offers->data, offers->len, options, downstream, live);
	gst_clear_caps(&live);
	gst_caps_unref(downstream);
	g_array_unref(offers);
	return *chosen ? GST_FLOW_OK : GST_FLOW_NOT_NEGOTIATED;
}

// When negotiation fails, the parent class stops without posting an error. It leaves that to an element upstream, but one that
// has already sent EOS posts none, so the error is posted here.
static gboolean negotiate(GstAggregator *agg) {
	if (parent->negotiate(agg))
		return TRUE;
	GstCaps *downstream = gst_pad_peer_query_caps(agg->srcpad, NULL);
	gstgpu_explain(GST_ELEMENT(agg), downstream, TRUE);
	gstgpuMixRefused(GST_ELEMENT(agg), downstream);
	gst_caps_unref(downstream);
	return FALSE;
}

static GstCaps *fixate_src_caps(GstAggregator *agg, GstCaps *fixed) { return fixed; }

static gboolean hide_alpha(GstElement *element, GstPad *pad, gpointer unused) {
	GstVideoInfo *info = &GST_VIDEO_AGGREGATOR_PAD(pad)->info;
	if (info->finfo && GST_VIDEO_INFO_HAS_ALPHA(info)) {
		g_object_set_data(G_OBJECT(pad), "gstgpu-format", (gpointer)info->finfo);
		info->finfo = gst_video_format_get_info(GST_VIDEO_FORMAT_RGBx);
	}
	return TRUE;
}

static gboolean restore_alpha(GstElement *element, GstPad *pad, gpointer unused) {
	const GstVideoFormatInfo *format = g_object_steal_data(G_OBJECT(pad), "gstgpu-format");
	if (format)
		GST_VIDEO_AGGREGATOR_PAD(pad)->info.finfo = format;
	return TRUE;
}

// In GStreamer 1.20 the parent class refuses an output without alpha when an input has some, though we can blend into
// any format. So it is not shown the alpha. The pads' formats change only on this thread, and so stay as we leave them.
static gboolean negotiated_src_caps(GstAggregator *agg, GstCaps *caps) {
	if (!gstgpuMixSetCaps(GST_ELEMENT(agg), caps))
		return FALSE;
	gst_element_foreach_sink_pad(GST_ELEMENT(agg), hide_alpha, NULL);
	gboolean ok = parent->negotiated_src_caps(agg, caps);
	gst_element_foreach_sink_pad(GST_ELEMENT(agg), restore_alpha, NULL);
	// The parent class refuses an input whose interlace mode is not the output's, and it sees every input as progressive.
	GST_OBJECT_LOCK(agg);
	GST_VIDEO_AGGREGATOR(agg)->info.interlace_mode = GST_VIDEO_INTERLACE_MODE_PROGRESSIVE;
	GST_OBJECT_UNLOCK(agg);
	return ok;
}

static gboolean decide_allocation(GstAggregator *agg, GstQuery *query) {
	return gstgpuMixDecide(GST_ELEMENT(agg), query);
}

// Returns a reference to the caps of the pad's current buffer. Call it only while aggregating.
GstCaps *gstgpu_mix_buffer_caps(GstAggregator *agg, GstPad *pad) {
	GstSample *sample = gst_aggregator_peek_next_sample(agg, GST_AGGREGATOR_PAD(pad));
	GstCaps *caps = NULL;
	if (sample) {
		gst_caps_replace(&caps, gst_sample_get_caps(sample));
		gst_sample_unref(sample);
	}
	// The parent class forgets the buffer's caps in a flush, though they still hold, so they are rebuilt from the pad's info.
	return caps ? caps : caps_from_info(GST_ELEMENT(agg), pad);
}

static GstGpuMixInput read_input(GstPad *pad) {
	GstGpuMixInput in = {pad};
	GstBuffer *buffer = gst_video_aggregator_pad_get_current_buffer(GST_VIDEO_AGGREGATOR_PAD(pad));
	if (!buffer || gst_aggregator_pad_is_inactive(GST_AGGREGATOR_PAD(pad)) ||
			(GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0))
		return in;
	in.buffer = buffer;
	in.facts = gstgpu_frame_facts(buffer);
	return in;
}

// The parent class holds the lock that releasing a pad takes, so the pads and their buffers stay.
static GstFlowReturn aggregate_frames(GstVideoAggregator *vagg, GstBuffer *out) {
	GstElement *element = GST_ELEMENT(vagg);
	GstSegment *segment = &GST_AGGREGATOR_PAD(GST_AGGREGATOR(vagg)->srcpad)->segment;
	if (gst_object_has_active_control_bindings(GST_OBJECT(vagg))) {
		GstClockTime time = gst_segment_to_stream_time(segment, GST_FORMAT_TIME, GST_BUFFER_PTS(out));
		if (GST_CLOCK_TIME_IS_VALID(time))
			gst_object_sync_values(GST_OBJECT(vagg), time);
	}
	GST_OBJECT_LOCK(element);
	guint count = 0;
	GstGpuMixInput *inputs = g_new(GstGpuMixInput, element->numsinkpads);
	for (GList *pads = element->sinkpads; pads; pads = pads->next) // sorted by zorder
		inputs[count++] = read_input(pads->data);
	GST_OBJECT_UNLOCK(element);
	GstGpuOutcome outcome = gstgpuMixFrame(element, inputs, count, out, segment);
	g_free(inputs);
	if (outcome == GSTGPU_DROPPED)
		GST_BUFFER_FLAG_SET(out, FLAG_DROPPED);
	return outcome == GSTGPU_FAILED ? GST_FLOW_ERROR : outcome == GSTGPU_FLUSHING ? GST_FLOW_FLUSHING : GST_FLOW_OK;
}

static gboolean has_not_ended(GstElement *element, GstPad *pad, gpointer unused) {
	return !gst_aggregator_pad_is_eos(GST_AGGREGATOR_PAD(pad));
}

// The parent class ends the stream when every pad that it does not ignore has ended. That also holds when it ignores them all, as
// it does when the first frame is late. So if no pad has ended, it is asked again with none ignored, and draws the background.
static GstFlowReturn aggregate(GstAggregator *agg, gboolean timeout) {
	GstFlowReturn flow = parent->aggregate(agg, timeout);
	if (flow != GST_FLOW_EOS || !gst_aggregator_get_ignore_inactive_pads(agg) ||
			!gst_element_foreach_sink_pad(GST_ELEMENT(agg), has_not_ended, NULL))
		return flow;
	gstgpuMixHeedAllPads(GST_ELEMENT(agg), TRUE);
	flow = parent->aggregate(agg, timeout);
	gstgpuMixHeedAllPads(GST_ELEMENT(agg), FALSE);
	return flow;
}

static GstFlowReturn finish_buffer(GstAggregator *agg, GstBuffer *buffer) {
	if (!GST_BUFFER_FLAG_IS_SET(buffer, FLAG_DROPPED))
		return parent->finish_buffer(agg, buffer);
	gst_buffer_unref(buffer);
	return GST_FLOW_OK;
}

static GObject *nth_child(GstChildProxy *proxy, guint index) {
	GST_OBJECT_LOCK(proxy);
	GObject *pad = g_list_nth_data(GST_ELEMENT(proxy)->sinkpads, index);
	if (pad)
		gst_object_ref(pad);
	GST_OBJECT_UNLOCK(proxy);
	return pad;
}

static guint count_children(GstChildProxy *proxy) {
	GST_OBJECT_LOCK(proxy);
	guint count = GST_ELEMENT(proxy)->numsinkpads;
	GST_OBJECT_UNLOCK(proxy);
	return count;
}

static void child_proxy_init(gpointer methods, gpointer unused) {
	((GstChildProxyInterface *)methods)->get_child_by_index = nth_child;
	((GstChildProxyInterface *)methods)->get_children_count = count_children;
}

void gstgpu_mix_add_interfaces(GType type) {
	g_type_add_interface_static(type, GST_TYPE_CHILD_PROXY, &(GInterfaceInfo){child_proxy_init});
}

// The parent class would map each frame for the host.
void gstgpu_mix_pad_class_init(void *klass) {
	((GstVideoAggregatorPadClass *)klass)->prepare_frame = NULL;
	((GstVideoAggregatorPadClass *)klass)->clean_frame = NULL;
}

void gstgpu_mix_class_init(void *klass, GType pad_type, GstCaps *sink, GstCaps *src) {
	parent = g_type_class_peek_parent(klass);
	gst_type_mark_as_plugin_api(pad_type, 0);

	GstElementClass *element = klass;
	gst_element_class_add_pad_template(element,
		gst_pad_template_new_with_gtype("sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, sink, pad_type));
	gst_element_class_add_pad_template(element,
		gst_pad_template_new_with_gtype("src", GST_PAD_SRC, GST_PAD_ALWAYS, src, GST_TYPE_AGGREGATOR_PAD));
	element->change_state = change_state;
	element->set_context = set_context;
	element->request_new_pad = request_new_pad;
	element->release_pad = release_pad;

	GstAggregatorClass *agg = klass;
	agg->start = start;
	agg->stop = stop;
	agg->src_query = src_query;
	agg->sink_query = sink_query;
	agg->src_event = src_event;
	agg->sink_event = sink_event;
	agg->negotiate = negotiate;
	agg->update_src_caps = update_src_caps;
	agg->fixate_src_caps = fixate_src_caps;
	agg->negotiated_src_caps = negotiated_src_caps;
	agg->decide_allocation = decide_allocation;
	agg->aggregate = aggregate;
	agg->finish_buffer = finish_buffer;

	((GstVideoAggregatorClass *)klass)->aggregate_frames = aggregate_frames;
}
