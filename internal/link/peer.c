#include "peer.h"

#include <dlfcn.h>

#include "_cgo_export.h"

// The libraries register GTypes, so they are never closed.
#define BIND(field, name) (*(void **)&peer.field = dlsym(library, name))

GstGpuPeer *gstgpu_peer_load_cuda(void) {
	static GstGpuPeer peer;
	void *library = dlopen("libgstcuda-1.0.so.0", RTLD_LAZY);
	gboolean complete = library &&
		BIND(pool_type, "gst_cuda_buffer_pool_get_type") &&
		BIND(pool_new, "gst_cuda_buffer_pool_new") &&
		BIND(memory_stream, "gst_cuda_memory_get_stream") &&
		BIND(stream_handle, "gst_cuda_stream_get_handle") &&
		BIND(cuda_load, "gst_cuda_load_library") &&
		BIND(cuda_wrap, "gst_cuda_context_new_wrapped") &&
		BIND(cuda_handle, "gst_cuda_context_get_handle") &&
		BIND(cuda_stream_new, "gst_cuda_stream_new") &&
		BIND(cuda_config_stream, "gst_buffer_pool_config_set_cuda_stream") &&
		BIND(context_new, "gst_context_new_cuda_context");
	return complete && peer.cuda_load() ? &peer : NULL;
}

GstGpuPeer *gstgpu_peer_load_hip(void) {
	static GstGpuPeer peer;
	void *library = dlopen("libgsthip-1.0.so.0", RTLD_LAZY);
	if (!library)
		library = dlopen("libgsthip.so.0", RTLD_LAZY); // its name in early 1.28 releases
	gboolean complete = library &&
		BIND(pool_type, "gst_hip_buffer_pool_get_type") &&
		BIND(pool_new, "gst_hip_buffer_pool_new") &&
		BIND(memory_stream, "gst_hip_memory_get_stream") &&
		BIND(stream_handle, "gst_hip_stream_get_handle") &&
		BIND(hip_load, "gst_hip_load_library") &&
		BIND(hip_new, "gst_hip_device_new") &&
		BIND(hip_vendor, "gst_hip_device_get_vendor") &&
		BIND(hip_id, "gst_hip_device_get_device_id") &&
		BIND(hip_record, "gst_hip_stream_record_event") &&
		BIND(hip_set_event, "gst_hip_memory_set_event") &&
		BIND(context_new, "gst_context_new_hip_device");
	return complete ? &peer : NULL;
}

static void release_hold(gpointer hold) { gstgpuReleaseHold((guintptr)hold); }

GstObject *gstgpu_peer_wrap_cuda(GstGpuPeer *peer, guintptr context, int device, guintptr hold) {
	GstObject *wrapped = peer->cuda_wrap((gpointer)context, device);
	if (wrapped)
		g_object_set_data_full(G_OBJECT(wrapped), "gstgpu-device", (gpointer)hold, release_hold);
	else
		gstgpuReleaseHold(hold);
	return wrapped;
}

gboolean gstgpu_peer_hip_load(GstGpuPeer *peer, int vendor) { return peer->hip_load(vendor); }

GstObject *gstgpu_peer_new_hip(GstGpuPeer *peer, int vendor, guint device) { return peer->hip_new(vendor, device); }

guintptr gstgpu_peer_cuda_handle(GstGpuPeer *peer, GstObject *owner) { return (guintptr)peer->cuda_handle(owner); }

int gstgpu_peer_hip_vendor(GstGpuPeer *peer, GstObject *owner) { return peer->hip_vendor(owner); }

guint gstgpu_peer_hip_id(GstGpuPeer *peer, GstObject *owner) { return peer->hip_id(owner); }

GstObject *gstgpu_peer_from_context(GstContext *context, const char *field, const char *type) {
	const GValue *value = gst_structure_get_value(gst_context_get_structure(context), field);
	gpointer object = value && G_VALUE_HOLDS_OBJECT(value) ? g_value_get_object(value) : NULL;
	return object && g_type_is_a(G_OBJECT_TYPE(object), g_type_from_name(type)) ? object : NULL;
}

GstContext *gstgpu_peer_context(GstGpuPeer *peer, GstObject *owner) {
	// The library's own context is persistent, and would hold the device open after the pipeline has stopped. So its fields
	// are copied into one that is not.
	GstContext *theirs = peer->context_new(owner);
	GstContext *context = gst_context_new(gst_context_get_context_type(theirs), FALSE);
	const GstStructure *fields = gst_context_get_structure(theirs);
	for (int i = 0; i < gst_structure_n_fields(fields); i++) {
		const char *name = gst_structure_nth_field_name(fields, i);
		gst_structure_set_value(gst_context_writable_structure(context), name, gst_structure_get_value(fields, name));
	}
	gst_context_unref(theirs);
	return context;
}

GstBufferPool *gstgpu_peer_new_pool(GstGpuPeer *peer, GstObject *owner) {
	GstBufferPool *pool = peer->pool_new(owner);
	// CUDA memory with no stream of its own makes every user wait on the host.
	GstMiniObject *stream = pool && peer->cuda_stream_new ? peer->cuda_stream_new(owner) : NULL;
	if (stream)
		g_object_set_data_full(G_OBJECT(pool), "gstgpu-stream", stream, (GDestroyNotify)gst_mini_object_unref);
	return pool;
}

void gstgpu_peer_configure(GstGpuPeer *peer, GstBufferPool *pool, GstStructure *config) {
	GstMiniObject *stream = g_object_get_data(G_OBJECT(pool), "gstgpu-stream");
	if (stream)
		peer->cuda_config_stream(config, stream);
}

GstObject *gstgpu_peer_pool_owner(GstGpuPeer *peer, GstBufferPool *pool) {
	// The owner is the first public field of both kinds of pool.
	return G_TYPE_CHECK_INSTANCE_TYPE(pool, peer->pool_type()) ? *(GstObject **)(pool + 1) : NULL;
}

guintptr gstgpu_peer_stream(GstGpuPeer *peer, GstMemory *memory) {
	GstMiniObject *stream = peer->memory_stream(memory);
	return stream ? (guintptr)peer->stream_handle(stream) : 0;
}

gboolean gstgpu_peer_written(GstGpuPeer *peer, GstMemory *memory) {
	GstMiniObject *stream = peer->hip_record ? peer->memory_stream(memory) : NULL, *event = NULL;
	if (!stream)
		return TRUE;
	if (!peer->hip_record(stream, &event))
		return FALSE;
	peer->hip_set_event(memory, event);
	gst_mini_object_unref(event);
	return TRUE;
}
