#pragma once
#include <gst/video/video.h>

// What an overlay rectangle says, but for its pixels.
typedef struct {
	GstVideoOverlayRectangle *rectangle;
	guint seqnum, width, height;
	gint x, y;
	double exact[4]; // its left, top, right and bottom, before they were rounded
	gfloat alpha;
	gboolean premultiplied;
} OverlayFacts;

// Fills in as many of the buffer's rectangles as there is room for, and gives their number. If that is more than the
// room, call it again with as much.
int gstgpu_read_overlays(GstBuffer *, OverlayFacts *, int room);

// A rectangle's pixels as they were given to it.
typedef struct {
	GstBuffer *buffer;
	GstMapInfo map;
	const guint8 *first;
	int width, height, stride;
	gboolean yuv;
} OverlayPixels;

gboolean gstgpu_map_overlay(GstVideoOverlayRectangle *, OverlayPixels *);
void gstgpu_unmap_overlay(OverlayPixels *);

// Fills in exact from the rest.
void gstgpu_read_place(OverlayFacts *);

// Gives a rectangle like another, in the place that the facts give. It takes the pixels, or shares the other's if they are NULL.
GstVideoOverlayRectangle *gstgpu_place_overlay(GstVideoOverlayRectangle *like, GstBuffer *pixels, OverlayFacts place);

// Copies pixels that are these bytes apart into a buffer for a rectangle. It gives NULL if there is no memory.
GstBuffer *gstgpu_gather_overlay(const guint8 *first, gssize across, gssize down, int width, int height, gboolean yuv);

void gstgpu_copy_overlays(GstBuffer *dst, GstBuffer *src);
void gstgpu_remove_overlays(GstBuffer *);
