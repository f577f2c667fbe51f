#include "edit.h"

gboolean gstgpu_is_editable(GstBuffer *buffer) {
	Contents c = gstgpu_contents_of(buffer);
	gboolean editable = gst_buffer_is_writable(buffer) && c.count > 0 && !c.own_map;
	for (guint i = 0; i < c.count; i++)
		editable &= c.kinds[i] != KIND_GL && gst_memory_is_writable(c.memories[i]) && !GST_MEMORY_IS_READONLY(c.memories[i]) &&
			GST_MINI_OBJECT_REFCOUNT_VALUE(c.memories[i]) == 1;
	return editable;
}

GstBuffer *gstgpu_acquire_like(GstBufferPool *pool, GstBuffer *other) {
	GstBuffer *buffer = NULL;
	if (gst_buffer_pool_acquire_buffer(pool, &buffer, NULL) != GST_FLOW_OK)
		return NULL;
	gst_buffer_copy_into(buffer, other, GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
	return buffer;
}
