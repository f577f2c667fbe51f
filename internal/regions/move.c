#include "regions.h"

// The library has no setter. A detection starts like this, with radians only in the versions that have tilted_location.
typedef struct {
	GQuark type;
	gint x, y, w, h;
	gfloat radians;
} Detection;

static gboolean is_tilted(const Analytics *a, const Mtd *entry) {
	gint x, y, w, h;
	gfloat radians, confidence;
	return a->tilted_location && a->tilted_location(entry, &x, &y, &w, &h, &radians, &confidence) && radians != 0;
}

void gstgpu_place_detections(GstBuffer *buffer, const RegionFacts *facts, int count, gboolean spare_tilted) {
	const Analytics *a = gstgpu_analytics();
	GstMeta *meta = gst_buffer_get_meta(buffer, a->api);
	for (gsize id = meta ? a->length(meta) : 0; id-- > 0 && count > 0;) {
		const Mtd entry = {id, meta};
		if (a->kind(&entry) != a->detection)
			continue;
		const RegionFacts *f = &facts[--count];
		Detection *d = a->data(meta, id);
		if (is_tilted(a, &entry)) {
			if (spare_tilted && f->x1 > f->x0)
				continue;
			d->radians = 0;
		}
		d->x = f->x0, d->y = f->y0, d->w = f->x1 - f->x0, d->h = f->y1 - f->y0;
	}
}
