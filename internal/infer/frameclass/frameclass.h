#pragma once
#include <gst/gst.h>

#include "../../entry/floor.h"

typedef struct {
	const char *label;
	int index;
	double confidence;
} FrameClass;

void gstgpu_register_frame_class(void);
void gstgpu_add_frame_class(GstBuffer *, const char *label, int index, double confidence);

// Reads the next of a buffer's classes, whose label lasts as long as the meta. state starts as NULL.
gboolean gstgpu_next_frame_class(GstBuffer *, gpointer *state, FrameClass *);
