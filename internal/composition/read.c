#include "composition.h"

static gboolean listed(const OverlayFacts *facts, int count, const GstVideoOverlayRectangle *r) {
	for (int i = 0; i < count; i++)
		if (facts[i].rectangle == r)
			return TRUE;
	return FALSE;
}

int gstgpu_read_overlays(GstBuffer *buffer, OverlayFacts *facts, int room) {
	int count = 0;
	gpointer state = NULL;
	for (GstMeta *meta; (meta = gst_buffer_iterate_meta_filtered(buffer, &state, GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE));) {
		GstVideoOverlayComposition *all = ((GstVideoOverlayCompositionMeta *)meta)->overlay;
		// An overlay element may add a meta that repeats the rectangles of the one before it.
		int earlier = MIN(count, room);
		for (guint i = 0, n = all ? gst_video_overlay_composition_n_rectangles(all) : 0; i < n; i++) {
			GstVideoOverlayRectangle *r = gst_video_overlay_composition_get_rectangle(all, i);
			if (listed(facts, earlier, r) || count++ >= room)
				continue;
			OverlayFacts *f = &facts[count - 1];
			*f = (OverlayFacts){r, gst_video_overlay_rectangle_get_seqnum(r), .alpha = gst_video_overlay_rectangle_get_global_alpha(r)};
			f->premultiplied = (gst_video_overlay_rectangle_get_flags(r) & GST_VIDEO_OVERLAY_FORMAT_FLAG_PREMULTIPLIED_ALPHA) != 0;
			gst_video_overlay_rectangle_get_render_rectangle(r, &f->x, &f->y, &f->width, &f->height);
			gstgpu_read_place(f);
		}
	}
	return count;
}

gboolean gstgpu_map_overlay(GstVideoOverlayRectangle *r, OverlayPixels *p) {
	// With these flags, GStreamer neither converts the pixels nor multiplies them by the global alpha.
	p->buffer = gst_video_overlay_rectangle_get_pixels_unscaled_raw(r, gst_video_overlay_rectangle_get_flags(r) | GST_VIDEO_OVERLAY_FORMAT_FLAG_GLOBAL_ALPHA);
	GstVideoMeta *meta = p->buffer ? gst_buffer_get_video_meta(p->buffer) : NULL;
	if (!meta || !meta->width || !meta->height || meta->stride[0] < 4 * (gint64)meta->width || !gst_buffer_map(p->buffer, &p->map, GST_MAP_READ))
		return FALSE;
	if (meta->offset[0] + (guint64)meta->stride[0] * (meta->height - 1) + 4 * (guint64)meta->width > p->map.size) {
		gstgpu_unmap_overlay(p);
		return FALSE;
	}
	p->first = p->map.data + meta->offset[0];
	p->width = meta->width, p->height = meta->height, p->stride = meta->stride[0];
	p->yuv = meta->format == GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_YUV;
	return TRUE;
}

void gstgpu_unmap_overlay(OverlayPixels *p) { gst_buffer_unmap(p->buffer, &p->map); }
