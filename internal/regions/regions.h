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

// Adds classes, the likeliest first, to a region. *nth is its index among the buffer's regions of interest, and *id its id
// among the detections. If either is negative, that meta is first made from the facts, and the number is written back. If
// the facts are NULL, the classes are those of the whole frame.
void gstgpu_classify_region(GstBuffer *, const RegionFacts *, int *nth, int *id, GQuark *labels, float *confidences, int count);

// The last two functions need the analytics library to be present.
//
// Adds the facts from `first` up to `end` as detections, with their classes, to a buffer that has analytics already. On any
// other buffer it does nothing, and returns FALSE. A class's `region` is an index into all the facts, and the class is
// skipped if that is below `first`.

// Adds detections, and their classes, to a buffer that has analytics already. With any other it does nothing, and gives
// FALSE. The regions of the classes count from the first of the facts, of which those before first are left out.
gboolean gstgpu_append_detections(GstBuffer *, const RegionFacts *, int first, int end, const RegionClass *, int class_count);

// Gives the buffer's last detections the places of these facts.
void gstgpu_place_detections(GstBuffer *, const RegionFacts *, int count, gboolean spare_tilted);
