#include "overlays.h"

static GstPadProbeReturn take_overlays(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
	GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
	if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
		return GST_PAD_PROBE_OK;
	gst_query_add_allocation_meta(query, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE, NULL);
	return GST_PAD_PROBE_HANDLED;
}

void pipetest_take_overlays(GstPad *pad) { gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, take_overlays, NULL, NULL); }

void pipetest_attach_overlays(GstBuffer *buffer, GstVideoOverlayRectangle **rectangles, int count) {
	GstVideoOverlayComposition *all = gst_video_overlay_composition_new(rectangles[0]);
	for (int i = 1; i < count; i++)
		gst_video_overlay_composition_add_rectangle(all, rectangles[i]);
	gst_buffer_add_video_overlay_composition_meta(buffer, all);
	gst_video_overlay_composition_unref(all);
}

void pipetest_unref_overlay(GstVideoOverlayRectangle *r) { gst_video_overlay_rectangle_unref(r); }

static gboolean drop_interest(GstBuffer *buffer, GstMeta **meta, gpointer data) {
	if ((*meta)->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
		*meta = NULL;
	return TRUE;
}

void pipetest_remove_interests(GstBuffer *buffer) { gst_buffer_foreach_meta(buffer, drop_interest, NULL); }
