#pragma once
#include "infer.h"

typedef struct {
	GQuark label;
	int class_index, region, x, y, width, height;
	double confidence;
} Finding;

// Posts a frame's results. The first of the findings are detections, and the rest are classes.
void gstgpu_post_results(GstGpuInfer *, guint64 frame, FrameTimes times, gboolean fresh, const Finding *, int detections, int classes);
