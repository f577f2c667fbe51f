#include "composition.h"

static GQuark place_quark(void) { return g_quark_from_static_string("gstgpu-exact-place"); }

void gstgpu_read_place(OverlayFacts *f) {
	const double *exact = gst_mini_object_get_qdata(GST_MINI_OBJECT(f->rectangle), place_quark());
	const double whole[4] = {f->x, f->y, (double)f->x + f->width, (double)f->y + f->height};
	// The stored place is stale if another element has moved the rectangle since it was stored.
	for (int i = 0; exact && i < 4; i++)
		if (ABS(exact[i] - whole[i]) > 1.5)
			exact = NULL;
	memcpy(f->exact, exact ? exact : whole, sizeof f->exact);
}

GstVideoOverlayRectangle *gstgpu_place_overlay(GstVideoOverlayRectangle *like, GstBuffer *pixels, OverlayFacts place) {
	GstVideoOverlayRectangle *r;
	if (pixels) {
		r = gst_video_overlay_rectangle_new_raw(pixels, place.x, place.y, place.width, place.height, gst_video_overlay_rectangle_get_flags(like));
		gst_video_overlay_rectangle_set_global_alpha(r, gst_video_overlay_rectangle_get_global_alpha(like));
		gst_buffer_unref(pixels);
	} else {
		r = gst_video_overlay_rectangle_copy(like);
		gst_video_overlay_rectangle_set_render_rectangle(r, place.x, place.y, place.width, place.height);
	}
	double *exact = memcpy(g_malloc(sizeof place.exact), place.exact, sizeof place.exact);
	gst_mini_object_set_qdata(GST_MINI_OBJECT(r), place_quark(), exact, g_free);
	return r;
}

GstBuffer *gstgpu_gather_overlay(const guint8 *first, gssize across, gssize down, int width, int height, gboolean yuv) {
	guint8 *all = g_try_malloc_n(height, 4 * width), *to = all;
	if (!all)
		return NULL;
	for (int y = 0; y < height; y++)
		for (int x = 0; x < width; x++, to += 4)
			memcpy(to, first + y * down + x * across, 4);
	GstBuffer *pixels = gst_buffer_new_wrapped(all, to - all);
	gst_buffer_add_video_meta(pixels, 0, yuv ? GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_YUV : GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);
	return pixels;
}

void gstgpu_copy_overlays(GstBuffer *dst, GstBuffer *src) {
	gpointer state = NULL;
	for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(src, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE));)
		if (((GstVideoOverlayCompositionMeta *)meta)->overlay)
			gst_buffer_add_video_overlay_composition_meta(dst, ((GstVideoOverlayCompositionMeta *)meta)->overlay);
}

static gboolean drop_overlay(GstBuffer *buffer, GstMeta **meta, gpointer data) {
	if ((*meta)->info->api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE && !GST_META_FLAG_IS_SET(*meta, GST_META_FLAG_LOCKED))
		*meta = NULL;
	return TRUE;
}

void gstgpu_remove_overlays(GstBuffer *buffer) { gst_buffer_foreach_meta(buffer, drop_overlay, NULL); }
