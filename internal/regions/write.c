#include "regions.h"

static GstVideoRegionOfInterestMeta *next_interest(GstBuffer *buffer, gpointer *state) {
	return (void *)gst_buffer_iterate_meta_filtered(buffer, state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}

// free_id gives an id above those of the buffer's regions of interest, and adds the number of those regions to *count.
static int free_id(GstBuffer *buffer, int *count) {
	int id = 0;
	gpointer state = NULL;
	for (GstVideoRegionOfInterestMeta *roi; (roi = next_interest(buffer, &state)); ++*count)
		if (roi->id < G_MAXINT / 2)
			id = MAX(id, roi->id + 1);
	return id;
}

static void add_interest(GstBuffer *buffer, const RegionFacts *f, int id) {
	GstVideoRegionOfInterestMeta *roi = gst_buffer_add_video_region_of_interest_meta_id(buffer, f->label, f->x0, f->y0, f->x1 - f->x0, f->y1 - f->y0);
	roi->id = id;
	roi->parent_id = -1;
	if (f->confidence >= 0 || f->class_index >= 0) {
		GstStructure *detection = gst_structure_new_empty("detection");
		if (f->confidence >= 0)
			gst_structure_set(detection, "confidence", G_TYPE_DOUBLE, (double)f->confidence, NULL);
		if (f->class_index >= 0)
			gst_structure_set(detection, "label_id", G_TYPE_INT, f->class_index, NULL);
		gst_video_region_of_interest_meta_add_param(roi, detection);
	}
	if (f->tracked)
		gst_video_region_of_interest_meta_add_param(roi, gst_structure_new("object_id", "id", G_TYPE_UINT64, f->track, NULL));
}

// relations_of gives the buffer's relation meta. One that is new has room for this many entries, and grows by as many.
static GstMeta *relations_of(const Analytics *a, GstBuffer *buffer, gsize entries) {
	entries = MAX(entries, 16);
	return a->add_meta(buffer, &(RelationRoom){entries, 64 * entries});
}

static int add_detection(const Analytics *a, GstBuffer *buffer, GstMeta *meta, const RegionFacts *f) {
	Mtd detection, track;
	a->add_detection(meta, f->label, f->x0, f->y0, f->x1 - f->x0, f->y1 - f->y0, f->confidence, &detection);
	if (f->tracked && a->add_track(meta, f->track, GST_BUFFER_PTS(buffer), &track))
		a->relate(meta, RELATES_TO, detection.id, track.id);
	return detection.id;
}

void gstgpu_add_regions(GstBuffer *buffer, const RegionFacts *facts, int count) {
	const Analytics *a = gstgpu_analytics();
	GstMeta *meta = a ? relations_of(a, buffer, count) : NULL;
	int earlier = 0, id = free_id(buffer, &earlier);
	for (int i = 0; i < count; i++) {
		add_interest(buffer, &facts[i], id + i);
		if (meta)
			add_detection(a, buffer, meta, &facts[i]);
	}
}

static void classify_interest(GstBuffer *buffer, const RegionFacts *f, int *nth, GQuark label, double confidence) {
	if (*nth < 0) {
		*nth = 0;
		add_interest(buffer, f, free_id(buffer, nth));
	}
	gpointer state = NULL;
	GstVideoRegionOfInterestMeta *roi = next_interest(buffer, &state);
	for (int i = 0; roi && i < *nth; i++)
		roi = next_interest(buffer, &state);
	if (roi)
		gst_video_region_of_interest_meta_add_param(roi,
				gst_structure_new("classification", "label", G_TYPE_STRING, g_quark_to_string(label), "confidence", G_TYPE_DOUBLE, confidence, NULL));
}

void gstgpu_classify_region(GstBuffer *buffer, const RegionFacts *f, int *nth, int *id, GQuark *labels, float *confidences, int count) {
	if (f)
		classify_interest(buffer, f, nth, labels[0], confidences[0]);
	const Analytics *a = gstgpu_analytics();
	if (!a)
		return;
	GstMeta *meta = relations_of(a, buffer, 0);
	if (f && *id < 0)
		*id = add_detection(a, buffer, meta, f);
	Mtd classes;
	if (a->add_classes(meta, count, confidences, labels, &classes) && f)
		a->relate(meta, RELATES_TO, *id, classes.id);
}

gboolean gstgpu_append_detections(GstBuffer *buffer, const RegionFacts *facts, int first, int end, const RegionClass *classes, int class_count) {
	const Analytics *a = gstgpu_analytics();
	GstMeta *meta = gst_buffer_get_meta(buffer, a->api);
	if (!meta || a->length(meta) == 0)
		return FALSE;
	g_autofree int *ids = g_new(int, end);
	for (int i = first; i < end; i++)
		ids[i] = add_detection(a, buffer, meta, &facts[i]);
	for (const RegionClass *c = classes; c < classes + class_count; c++) {
		Mtd entry;
		if (c->region >= first && a->add_classes(meta, 1, &(gfloat){c->confidence}, &(GQuark){g_quark_from_string(c->label)}, &entry))
			a->relate(meta, RELATES_TO, ids[c->region], entry.id);
	}
	return TRUE;
}
