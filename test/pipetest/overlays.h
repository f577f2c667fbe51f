#pragma once
#include <gst/video/video.h>

// Has a sink pad answer the allocation query as one that draws overlays itself does.
void pipetest_take_overlays(GstPad *);

void pipetest_attach_overlays(GstBuffer *, GstVideoOverlayRectangle **, int count);
void pipetest_unref_overlay(GstVideoOverlayRectangle *);

// Removes every region-of-interest meta.
void pipetest_remove_interests(GstBuffer *);

// Attaches this many rectangles, which share one picture that is never written, and so takes no memory.
void pipetest_attach_blank_overlays(GstBuffer *, int count, int width, int height);

// Adds a detection that is turned about its centre. It gives FALSE before GStreamer 1.26.
gboolean pipetest_add_tilted_detection(GstBuffer *, int x, int y, int w, int h, float radians);
