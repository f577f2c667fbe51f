#pragma once
#include "../internal/core/core.h"

typedef struct {
	GstElement parent;
	GstPad *sink, *src;
	GstSegment segment; // of the buffers that come in
} GstGpuInfer;

// readable is the video that the element can read.
void gstgpu_infer_class_init(void *klass, GstCaps *readable);

// The field of video caps that describes a buffer's GstTensorMeta.
#define TENSORS_FIELD "tensors"

// A time in nanoseconds, or -1.
typedef struct {
	gint64 pts, running_time, duration;
} FrameTimes;

// Releases a buffer or an event that was waiting when a flush or a stop came.
void gstgpu_infer_drop(GstGpuInfer *, GstMiniObject *held);

static inline GstBuffer *gstgpu_as_buffer(GstMiniObject *object) { return GST_BUFFER_CAST(object); }
