#include "overlays.h"

#include <dlfcn.h>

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

void pipetest_attach_blank_overlays(GstBuffer *buffer, int count, int width, int height) {
	gsize size = (gsize)4 * width * height;
	GstBuffer *pixels = gst_buffer_new_wrapped(g_malloc0(size), size);
	gst_buffer_add_video_meta(pixels, 0, GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);
	g_autofree GstVideoOverlayRectangle **all = g_new(GstVideoOverlayRectangle *, count);
	for (int i = 0; i < count; i++)
		all[i] = gst_video_overlay_rectangle_new_raw(pixels, 0, 0, 1, 1, 0);
	pipetest_attach_overlays(buffer, all, count);
	for (int i = 0; i < count; i++)
		gst_video_overlay_rectangle_unref(all[i]);
	gst_buffer_unref(pixels);
}

gboolean pipetest_add_tilted_detection(GstBuffer *buffer, int x, int y, int w, int h, float radians) {
	void *library = dlopen("libgstanalytics-1.0.so.0", RTLD_NOW);
	gboolean (*add)(GstMeta *, GQuark, gint, gint, gint, gint, gfloat radians, gfloat confidence, gpointer entry) =
		library ? dlsym(library, "gst_analytics_relation_meta_add_oriented_od_mtd") : NULL;
	if (!add)
		return FALSE;
	GstMeta *(*relations)(GstBuffer *) = dlsym(library, "gst_buffer_add_analytics_relation_meta");
	gpointer entry[2];
	return add(relations(buffer), g_quark_from_static_string("tilted"), x, y, w, h, radians, 0.5, entry);
}
