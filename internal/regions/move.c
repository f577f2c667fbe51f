#include "regions.h"

void gstgpu_place_detection(GstBuffer *buffer, int id, int x, int y, int w, int h) {
	// The library has no setter. In every version, a detection starts like this.
	struct {
		GQuark type;
		gint x, y, w, h;
	} *detection;
	const Analytics *a = gstgpu_analytics();
	GstMeta *meta = gst_buffer_get_meta(buffer, a->api);
	if (!meta || (gsize)id >= a->length(meta) || a->kind(&(Mtd){id, meta}) != a->detection)
		return;
	detection = a->data(meta, id);
	detection->x = x, detection->y = y, detection->w = w, detection->h = h;
}
