#pragma once
#include <gst/gl/gl.h>
#include "block.h"

enum { KIND_HOST, KIND_BLOCK, KIND_CUDA, KIND_HIP, KIND_GL };

// GStreamer puts no more memories than this in a buffer.
#define MAX_MEMORIES 16

typedef struct {
	GstVideoMeta *meta;
	gboolean own_map; // only the meta's map function knows where the pixels are
	guint count;
	GstMemory *memories[MAX_MEMORIES];
	guint8 kinds[MAX_MEMORIES];
} Contents;

// Gathers all that Go needs to know about a buffer in one cgo call. Go reads the rest directly from the structs.
Contents gstgpu_contents_of(GstBuffer *buffer);

typedef struct {
	gpointer data; // NULL on failure
	gint stride;
} MappedPlane;

MappedPlane gstgpu_map_plane(GstVideoMeta *meta, guint plane, GstMapInfo *info, GstMapFlags flags);
