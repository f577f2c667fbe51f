#pragma once
#include <dlfcn.h>
#include <gst/video/video.h>

typedef struct {
	gboolean moves, warps, recolours, keep_crop;
	int in_width, in_height, out_width, out_height;
	GstVideoRectangle from, into;
	double matrix[2][3];
} MetaMove;

// Carries all but overlays and the analytics meta. It returns the latter, or NULL if src has none.
// For a warp, regions of interest are copied as they are.
GstMeta *gstgpu_carry_metas(GstBuffer *dst, GstBuffer *src, MetaMove m);

// Whether this GStreamer can carry analytics to a buffer that has some already, as 1.28 can.
gboolean gstgpu_analytics_merge(void);

// Has the analytics library copy its meta to dst. Returns TRUE if the library has also moved the detections with the
// picture.
gboolean gstgpu_carry_analytics(GstBuffer *dst, GstMeta *meta, GstBuffer *src, MetaMove m);
