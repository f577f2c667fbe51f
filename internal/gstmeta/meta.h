#pragma once
#include <dlfcn.h>
#include <gst/video/video.h>

typedef struct {
	gboolean moves, recolours, keep_crop;
	int in_width, in_height, out_width, out_height;
	GstVideoRectangle from, into;
	double matrix[2][3];
} MetaMove;

// Returns TRUE if it has copied an analytics meta that this GStreamer cannot move.
gboolean gstgpu_carry_metas(GstBuffer *dst, GstBuffer *src, MetaMove m);
