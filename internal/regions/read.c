#include "regions.h"

typedef struct {
	RegionFacts *facts;
	RegionClass *classes;
	int region_room, class_room;
	RegionCounts counts;
} Reading;

// next_region gives the place for one more region, or NULL if there is no room.
static RegionFacts *next_region(Reading *r) { return r->counts.regions++ < r->region_room ? &r->facts[r->counts.regions - 1] : NULL; }

static void add_class(Reading *r, int region, const char *label, float confidence) {
	if (r->counts.classes++ < r->class_room)
		r->classes[r->counts.classes - 1] = (RegionClass){region, label, label ? strlen(label) : 0, confidence};
}

// number reads a value of any of the types that numbers are stored in, or gives -1.
static double number(const GValue *v) {
	switch (v ? G_VALUE_TYPE(v) : G_TYPE_INVALID) {
	case G_TYPE_DOUBLE:
		return g_value_get_double(v);
	case G_TYPE_FLOAT:
		return g_value_get_float(v);
	case G_TYPE_INT:
		return g_value_get_int(v);
	case G_TYPE_UINT:
		return g_value_get_uint(v);
	case G_TYPE_INT64:
		return g_value_get_int64(v);
	case G_TYPE_UINT64:
		return g_value_get_uint64(v);
	}
	return -1;
}

static void read_param(Reading *r, RegionFacts *f, const GstStructure *param) {
	const char *name = gst_structure_get_name(param), *label;
	if (g_str_equal(name, "detection")) {
		double class_index = number(gst_structure_get_value(param, "label_id"));
		f->confidence = number(gst_structure_get_value(param, "confidence"));
		f->class_index = class_index >= 0 && class_index <= G_MAXINT ? class_index : -1;
	} else if (g_str_equal(name, "object_id")) {
		const GValue *id = gst_structure_get_value(param, "id");
		double near = number(id);
		if ((f->tracked = near >= 0))
			f->track = G_VALUE_HOLDS_UINT64(id) ? g_value_get_uint64(id) : (guint64)MIN(near, G_MAXINT64);
	} else if ((label = gst_structure_get_string(param, "label"))) {
		add_class(r, f - r->facts, label, number(gst_structure_get_value(param, "confidence")));
	}
}

static void read_interest(Reading *r, const GstVideoRegionOfInterestMeta *roi, gboolean details) {
	RegionFacts *f = next_region(r);
	if (!f)
		return;
	// Detectors do store a negative corner in these unsigned fields.
	gint64 x = (gint32)roi->x, y = (gint32)roi->y;
	*f = (RegionFacts){x, y, x + roi->w, y + roi->h, roi->roi_type, -1, -1, roi->id};
	for (GList *p = details ? roi->params : NULL; p; p = p->next)
		read_param(r, f, p->data);
}

static void read_track(const Analytics *a, RegionFacts *f, const Mtd *entry) {
	GstClockTime first, last;
	gboolean lost;
	f->tracked = a->track_info(entry, &f->track, &first, &last, &lost);
}

// read_tracks_in_order is a fast path for the usual meta, in which every entry that is not a detection is a detection's
// track, and the tracks are in the order of their detections. It reports whether the meta was like that. The general way,
// asking for each detection's relations, scans every entry once for each detection.
static gboolean read_tracks_in_order(Reading *r, const Analytics *a, GstMeta *meta) {
	const RegionFacts *next = r->facts + r->counts.interests, *end = r->facts + r->counts.regions;
	RegionFacts *owner = r->facts + r->counts.interests;
	gsize length = a->length(meta);
	for (Mtd entry = {0, meta}; entry.id < length; entry.id++) {
		if (next < end && (guint)next->id == entry.id) {
			next++;
			continue;
		}
		while (owner < end && !a->relation(meta, owner->id, entry.id))
			owner++;
		if (owner == end || a->kind(&entry) != a->track)
			return FALSE;
		read_track(a, owner++, &entry);
	}
	return TRUE;
}

// attach gives a detection what a classification or a track says.
static void attach(Reading *r, const Analytics *a, int region, const Mtd *entry) {
	guintptr kind = a->kind(entry);
	if (kind == a->track) {
		read_track(a, &r->facts[region], entry);
	} else if (kind == a->classification && a->class_count(entry) > 0) {
		gsize best = 0;
		for (gsize i = 1, n = a->class_count(entry); i < n; i++)
			if (a->class_level(entry, i) > a->class_level(entry, best))
				best = i;
		add_class(r, region, g_quark_to_string(a->class_quark(entry, best)), a->class_level(entry, best));
	}
}

// read_relations attaches classifications and tracks to their detections. A relation may point either way, so it first
// follows those from each detection, and then those from each remaining entry to a detection.
static void read_relations(Reading *r, const Analytics *a, GstMeta *meta) {
	enum { LOOSE, ATTACHED, FIRST_REGION };
	gsize length = a->length(meta);
	g_autofree int *state_of = g_new0(int, length);
	for (int i = r->counts.interests; i < r->counts.regions; i++)
		state_of[r->facts[i].id] = FIRST_REGION + i;
	Mtd other;
	for (int i = r->counts.interests; i < r->counts.regions; i++)
		for (gpointer state = NULL; a->related(meta, r->facts[i].id, ANY_RELATION, ANY_MTD, &state, &other);)
			if (state_of[other.id] < FIRST_REGION) {
				state_of[other.id] = ATTACHED;
				attach(r, a, i, &other);
			}
	for (Mtd entry = {0, meta}; entry.id < length; entry.id++)
		for (gpointer state = NULL; state_of[entry.id] == LOOSE && a->related(meta, entry.id, ANY_RELATION, a->detection, &state, &other);)
			attach(r, a, state_of[other.id] - FIRST_REGION, &entry);
}

static void read_detections(Reading *r, const Analytics *a, GstMeta *meta, gboolean details) {
	Mtd entry;
	for (gpointer state = NULL; a->iterate(meta, &state, a->detection, &entry);) {
		RegionFacts *f = next_region(r);
		gint x = 0, y = 0, w = 0, h = 0;
		gfloat confidence = -1;
		if (!f)
			continue;
		a->location(&entry, &x, &y, &w, &h, &confidence);
		*f = (RegionFacts){x, y, (gint64)x + w, (gint64)y + h, a->object_type(&entry), confidence, -1, entry.id};
	}
	gsize detections = r->counts.regions - r->counts.interests;
	if (details && r->counts.regions <= r->region_room && detections > 0 && !read_tracks_in_order(r, a, meta))
		read_relations(r, a, meta);
}

RegionCounts gstgpu_read_regions(GstBuffer *buffer, gboolean details, RegionFacts *facts, int region_room, RegionClass *classes, int class_room) {
	Reading r = {facts, classes, region_room, class_room};
	GType interest = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE, video = GST_VIDEO_META_API_TYPE;
	GstMeta *relations = NULL;
	gpointer state = NULL;
	for (GstMeta *meta; (meta = gst_buffer_iterate_meta(buffer, &state));) {
		if (meta->info->api == interest)
			read_interest(&r, (GstVideoRegionOfInterestMeta *)meta, details);
		else if (!relations && meta->info->api != video && g_str_equal(g_type_name(meta->info->api), "GstAnalyticsRelationMetaAPI"))
			relations = meta;
	}
	r.counts.interests = r.counts.regions;
	if (relations && gstgpu_analytics())
		read_detections(&r, gstgpu_analytics(), relations, details);
	else
		r.counts.unreadable = relations != NULL;
	return r.counts;
}
