#include "locate.h"

static int kind_of(GstMemory *memory) {
	if (gstgpu_is_block(memory))
		return KIND_BLOCK;
	if (gst_memory_is_type(memory, GST_ALLOCATOR_SYSMEM))
		return KIND_HOST;
	if (gst_memory_is_type(memory, "gst.cuda.memory"))
		return KIND_CUDA;
	if (gst_memory_is_type(memory, "HIPMemory"))
		return KIND_HIP;
	return gst_is_gl_memory(memory) ? KIND_GL : KIND_HOST;
}

// GStreamer does not export its default map function, so that is read from a new meta.
static gboolean has_own_map(GstVideoMeta *meta) {
	static gsize usual;
	if (g_once_init_enter(&usual)) {
		GstBuffer *buffer = gst_buffer_new();
		gsize offset[GST_VIDEO_MAX_PLANES] = {0};
		gint stride[GST_VIDEO_MAX_PLANES] = {4};
		gsize map = (gsize)gst_buffer_add_video_meta_full(buffer, 0, GST_VIDEO_FORMAT_GRAY8, 1, 1, 1, offset, stride)->map;
		gst_buffer_unref(buffer);
		g_once_init_leave(&usual, map);
	}
	return meta && meta->map && (gsize)meta->map != usual;
}

Contents gstgpu_contents_of(GstBuffer *buffer) {
	Contents c = {.meta = gst_buffer_get_video_meta(buffer), .count = MIN(gst_buffer_n_memory(buffer), MAX_MEMORIES)};
	c.own_map = has_own_map(c.meta);
	for (guint i = 0; i < c.count; i++) {
		c.memories[i] = gst_buffer_peek_memory(buffer, i);
		c.kinds[i] = kind_of(c.memories[i]);
		// With CUDA, HIP or GL memory, the meta's map function is only for access from the host. The device reaches the
		// memory itself.
		c.own_map &= c.kinds[i] == KIND_HOST || c.kinds[i] == KIND_BLOCK;
	}
	return c;
}

MappedPlane gstgpu_map_plane(GstVideoMeta *meta, guint plane, GstMapInfo *info, GstMapFlags flags) {
	MappedPlane mapped = {NULL, meta->stride[plane]};
	if (!gst_video_meta_map(meta, plane, info, &mapped.data, &mapped.stride, flags))
		mapped.data = NULL;
	return mapped;
}
