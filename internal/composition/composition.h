#pragma once
#include <gst/video/video.h>

// What an overlay rectangle says, but for its pixels.
typedef struct {
	GstVideoOverlayRectangle *rectangle;
	guint seqnum, width, height;
	gint x, y;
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
