#pragma once
#include <gst/video/video.h>

// The properties of an overlay rectangle, without its pixels.
typedef struct {
	GstVideoOverlayRectangle *rectangle;
	guint seqnum, width, height;
	gint x, y;
	double exact[4]; // its left, top, right and bottom, before they were rounded
	gfloat alpha;
	gboolean premultiplied;
} OverlayFacts;

// Fills in up to `room` of the buffer's rectangles, and returns how many the buffer has. If that is more than `room`, call
// again with an array of that size.
int gstgpu_read_overlays(GstBuffer *, OverlayFacts *, int room);

// A rectangle's mapped pixels, in their original size and format.
typedef struct {
	GstBuffer *buffer;
	GstMapInfo map;
	const guint8 *first;
	int width, height, stride;
	gboolean yuv;
} OverlayPixels;

gboolean gstgpu_map_overlay(GstVideoOverlayRectangle *, OverlayPixels *);
void gstgpu_unmap_overlay(OverlayPixels *);

// Sets `exact` to the unrounded place that gstgpu_place_overlay stored on the rectangle, or else to x, y, width and height.
void gstgpu_read_place(OverlayFacts *);

// Returns a new rectangle with the flags and global alpha of `like`, at `place`. It takes ownership of `pixels`. If that is
// NULL, the new rectangle shares the pixels of `like`.
GstVideoOverlayRectangle *gstgpu_place_overlay(GstVideoOverlayRectangle *like, GstBuffer *pixels, OverlayFacts place);

// Copies pixels into a new, tightly packed buffer for a rectangle. `across` and `down` are the distances in bytes between
// neighbouring source pixels, and may be negative. Returns NULL if there is no memory.
GstBuffer *gstgpu_gather_overlay(const guint8 *first, gssize across, gssize down, int width, int height, gboolean yuv);

void gstgpu_copy_overlays(GstBuffer *dst, GstBuffer *src);
void gstgpu_remove_overlays(GstBuffer *);
