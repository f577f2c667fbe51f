#pragma once
#include <gst/video/video.h>

// Has a sink pad answer the allocation query as one that draws overlays itself does.
void pipetest_take_overlays(GstPad *);

void pipetest_attach_overlays(GstBuffer *, GstVideoOverlayRectangle **, int count);
void pipetest_unref_overlay(GstVideoOverlayRectangle *);

// Removes every region-of-interest meta.
void pipetest_remove_interests(GstBuffer *);
