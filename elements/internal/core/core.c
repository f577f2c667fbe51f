#include "../../../internal/forked/forked.h"
#include "_cgo_export.h"

GstGpuFrameFacts gstgpu_frame_facts(GstBuffer *buffer) {
	GstGpuFrameFacts facts = {.interlaced = GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED)};
	GType video = GST_VIDEO_META_API_TYPE, cropping = GST_VIDEO_CROP_META_API_TYPE, overlay = GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE;
	gpointer state = NULL;
	for (GstMeta *meta; (meta = gst_buffer_iterate_meta(buffer, &state));) {
		if (meta->info->api == video) {
			facts.coded_width = ((GstVideoMeta *)meta)->width;
			facts.coded_height = ((GstVideoMeta *)meta)->height;
			continue;
		}
		facts.more_metas = TRUE;
		facts.overlays |= meta->info->api == overlay;
		if (meta->info->api == cropping) {
			GstVideoCropMeta *crop = (GstVideoCropMeta *)meta;
			facts.cropped = TRUE;
			facts.x = crop->x, facts.y = crop->y, facts.width = crop->width, facts.height = crop->height;
		}
	}
	return facts;
}

GstStateChangeReturn gstgpu_change_state(GstElementClass *parent, GstElement *element, GstStateChange change) {
	if (GST_STATE_TRANSITION_NEXT(change) > GST_STATE_TRANSITION_CURRENT(change) && gstgpu_refuse_forked(element))
		return GST_STATE_CHANGE_FAILURE;
	if (change == GST_STATE_CHANGE_NULL_TO_READY && !gstgpuOpen(element))
		return GST_STATE_CHANGE_FAILURE;
	GstStateChangeReturn result = parent->change_state(element, change);
	if (change == GST_STATE_CHANGE_READY_TO_NULL && !gstgpu_forked())
		gstgpuClose(element);
	return result;
}

void gstgpu_set_context(GstElementClass *parent, GstElement *element, GstContext *context) {
	if (!gstgpu_forked())
		gstgpuSetContext(element, context);
	parent->set_context(element, context);
}

gboolean gstgpu_answer_context(GstElement *element, GstQuery *query) {
	return GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT && !gstgpu_forked() && gstgpuAnswer(element, query);
}

void gstgpu_explain(GstElement *element, GstCaps *wanted, gboolean fatal) {
	if (wanted)
		gstgpuExplain(element, wanted, fatal);
}

void gstgpu_explain_downstream(GstElement *element, GstPad *src, gboolean fatal) {
	GstCaps *wanted = gst_pad_peer_query_caps(src, NULL);
	gstgpu_explain(element, wanted, fatal);
	gst_caps_unref(wanted);
}

GstGpuOutlook gstgpu_outlook(GstPad *sink, GstCaps *caps) {
	return caps && gst_caps_is_fixed(caps) && gst_pad_is_active(sink) ? GSTGPU_OFFERED : GSTGPU_ASKING;
}

gboolean gstgpu_pointer_of(GstEvent *event, double *x, double *y) {
	const GstStructure *s = GST_EVENT_TYPE(event) == GST_EVENT_NAVIGATION ? gst_event_get_structure(event) : NULL;
	return s && gst_structure_get_double(s, "pointer_x", x) && gst_structure_get_double(s, "pointer_y", y);
}

GstEvent *gstgpu_pointer_moved(GstEvent *event, double x, double y) {
	GstEvent *moved = gst_event_copy(event);
	gst_structure_set(gst_event_writable_structure(moved), "pointer_x", G_TYPE_DOUBLE, x, "pointer_y", G_TYPE_DOUBLE, y, NULL);
	return moved;
}
