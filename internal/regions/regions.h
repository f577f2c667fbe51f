#pragma once
#include "analytics.h"

// What one meta says about a region. Numbers that it does not give are negative.
typedef struct {
	gint64 x0, y0, x1, y1;
	GQuark label;
	float confidence;
	int class_index, id;
	gboolean tracked;
	guint64 track;
} RegionFacts;

// The likeliest class of one classification. region is an index into the facts.
typedef struct {
	int region;
	const char *label; // not copied
	int label_length;
	float confidence;
} RegionClass;

// What a buffer has. The facts of its regions of interest come first, and then those of its detections.
typedef struct {
	int interests, regions, classes;
	gboolean unreadable; // there is an analytics meta, and no library to read it with
} RegionCounts;

// Fills in as much as there is room for. If the counts are larger than the room, call it again with more.
RegionCounts gstgpu_read_regions(GstBuffer *, gboolean details, RegionFacts *, int region_room, RegionClass *, int class_room);

// Adds each region as both kinds of meta.
void gstgpu_add_regions(GstBuffer *, const RegionFacts *, int count);

// Adds classes, the likeliest first, to the region that is the buffer's nth region of interest and has this id among
// its detections. Where one of those is negative, that meta is made from the facts. With no facts, the classes are
// those of the whole frame.
void gstgpu_classify_region(GstBuffer *, const RegionFacts *, int *nth, int *id, GQuark *labels, float *confidences, int count);

// These two need the analytics library to be present.

// Adds detections, and their classes, to a buffer that has analytics already. With any other it does nothing, and gives
// FALSE. The regions of the classes count from the first of the facts, of which those before first are left out.
gboolean gstgpu_append_detections(GstBuffer *, const RegionFacts *, int first, int end, const RegionClass *, int class_count);

// Gives the buffer's last detections the places of these facts.
void gstgpu_place_detections(GstBuffer *, const RegionFacts *, int count, gboolean spare_tilted);
