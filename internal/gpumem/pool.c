#include "_cgo_export.h"
#include "block.h"

// A cache line of either GPU vendor. The common widths need no padding to reach it.
#define PITCH_ALIGN 128

typedef struct {
	GstBufferPool parent;
	GstGpuPoolKind kind;
	GWeakRef element;
	guintptr owner;

	gsize size;
	GstAllocationParams params;
	gboolean with_meta;
	GstVideoInfo info;
	GstVideoAlignment alignment;

	// In GStreamer 1.28 the parent class's queue makes a system call for each buffer, to wake a waiter. Nobody ever waits
	// for a pool with no maximum, so such a pool keeps its free buffers in a queue of its own, `shelf`.
	gboolean unbounded;
	GstAtomicQueue *shelf;
} Pool;

static GstBufferPoolClass *parent_class(void) { return g_type_class_peek(GST_TYPE_BUFFER_POOL); }

static const gchar **pool_options(GstBufferPool *base) {
	static const gchar *options[] = {GST_BUFFER_POOL_OPTION_VIDEO_META, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT, NULL};
	return options;
}

static void align_pitches(GstVideoInfo *info) {
	gsize at = 0;
	for (guint i = 0, n = GST_VIDEO_INFO_N_PLANES(info); i < n; i++) {
		gsize rows = ((i + 1 < n ? info->offset[i + 1] : info->size) - info->offset[i]) / info->stride[i];
		info->offset[i] = at;
		// A palette is one array of colours.
		if (i == 0 || !GST_VIDEO_FORMAT_INFO_HAS_PALETTE(info->finfo))
			info->stride[i] = GST_ROUND_UP_N(info->stride[i], PITCH_ALIGN);
		at += rows * info->stride[i];
	}
	info->size = at;
}

// Chooses the frames' layout. It differs from GStreamer's default only if the pool's user reads video meta.
static gboolean lay_out(Pool *pool, GstStructure *config, GstCaps *caps) {
	gboolean meta = gst_buffer_pool_config_has_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
	if (!gst_video_info_from_caps(&pool->info, caps))
		return FALSE;
	if (meta && gst_buffer_pool_config_has_option(config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT)) {
		gst_buffer_pool_config_get_video_alignment(config, &pool->alignment);
		if (!gst_video_info_align(&pool->info, &pool->alignment))
			return FALSE;
		gst_buffer_pool_config_set_video_alignment(config, &pool->alignment);
	} else if (meta && pool->kind == GSTGPU_POOL_DEVICE) {
		align_pitches(&pool->info);
	}
	pool->with_meta = meta || pool->kind == GSTGPU_POOL_DEVICE;
	return pool->info.size <= G_MAXUINT;
}

static gboolean pool_set_config(GstBufferPool *base, GstStructure *config) {
	Pool *pool = (Pool *)base;
	GstCaps *caps;
	guint size, min, max;
	if (!gst_buffer_pool_config_get_params(config, &caps, &size, &min, &max) || !caps || !gst_caps_is_fixed(caps))
		return FALSE;
	gst_allocation_params_init(&pool->params);
	gst_buffer_pool_config_get_allocator(config, NULL, &pool->params);
	gst_video_alignment_reset(&pool->alignment);
	pool->with_meta = FALSE;
	if (gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-raw")) {
		if (!lay_out(pool, config, caps))
			return FALSE;
		size = pool->info.size;
	}
	pool->size = size;
	pool->unbounded = max == 0;
	gst_structure_set(config, "size", G_TYPE_UINT, size, NULL);
	return size > 0 && parent_class()->set_config(base, config);
}

static GstMemory *pool_memory(Pool *pool) {
	GstAllocationParams params = pool->params;
	if (pool->kind == GSTGPU_POOL_SYSTEM) {
		params.align |= 63;
		return gst_allocator_alloc(NULL, pool->size, &params);
	}
	gsize prefix = GST_ROUND_UP_N(params.prefix, 256);
	GstElement *element = g_weak_ref_get(&pool->element);
	GstGpuBlock *block =
		gstgpuPoolAllocate(pool->owner, element, prefix + pool->size + params.padding, pool->kind == GSTGPU_POOL_PINNED);
	gst_clear_object(&element);
	if (!block)
		return NULL;
	gst_memory_resize(&block->head.memory, prefix, pool->size);
	block->head.n_planes = pool->with_meta ? GST_VIDEO_INFO_N_PLANES(&pool->info) : 0;
	for (guint i = 0; i < block->head.n_planes; i++) {
		block->head.offset[i] = pool->info.offset[i];
		block->head.pitch[i] = pool->info.stride[i];
	}
	return &block->head.memory;
}

static GstFlowReturn pool_alloc(GstBufferPool *base, GstBuffer **buffer, GstBufferPoolAcquireParams *params) {
	Pool *pool = (Pool *)base;
	GstMemory *memory = pool_memory(pool);
	if (!memory)
		return GST_FLOW_ERROR;
	*buffer = gst_buffer_new();
	gst_buffer_append_memory(*buffer, memory);
	if (pool->with_meta) {
		GstVideoInfo *info = &pool->info;
		GstVideoMeta *meta = gst_buffer_add_video_meta_full(*buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(info),
			info->width, info->height, GST_VIDEO_INFO_N_PLANES(info), info->offset, info->stride);
		meta->alignment = pool->alignment;
	}
	return GST_FLOW_OK;
}

static GstFlowReturn pool_acquire(GstBufferPool *base, GstBuffer **buffer, GstBufferPoolAcquireParams *params) {
	if (!GST_BUFFER_POOL_IS_FLUSHING(base) && (*buffer = gst_atomic_queue_pop(((Pool *)base)->shelf)))
		return GST_FLOW_OK;
	return parent_class()->acquire_buffer(base, buffer, params);
}

static void pool_release(GstBufferPool *base, GstBuffer *buffer) {
	Pool *pool = (Pool *)base;
	if (GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_TAG_MEMORY) || gst_buffer_get_size(buffer) != pool->size ||
			!gst_buffer_is_all_memory_writable(buffer)) {
		// The flag has the parent drop the buffer, even if its memory has become writable since.
		GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_TAG_MEMORY);
		parent_class()->release_buffer(base, buffer);
		return;
	}
	GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
	if (g_atomic_int_get(&GST_MEMORY_FLAGS(memory)) & GSTGPU_MEMORY_PROMISED)
		gstgpuForgetPromise((GstGpuBlock *)memory);
	if (pool->unbounded)
		gst_atomic_queue_push(pool->shelf, buffer);
	else
		parent_class()->release_buffer(base, buffer);
}

// A pool with no maximum can allocate each buffer when it is first needed. If memory ran out here instead, the element's parent
// class would add an error of its own to the one that names the cause.
static gboolean pool_start(GstBufferPool *base) { return ((Pool *)base)->unbounded || parent_class()->start(base); }

static gboolean pool_stop(GstBufferPool *base) {
	for (GstBuffer *buffer; (buffer = gst_atomic_queue_pop(((Pool *)base)->shelf));)
		parent_class()->release_buffer(base, buffer);
	return parent_class()->stop(base);
}

static void pool_finalize(GObject *object) {
	Pool *pool = (Pool *)object;
	pool_stop(&pool->parent); // frees any buffers that a failed start left behind
	gst_atomic_queue_unref(pool->shelf);
	g_weak_ref_clear(&pool->element);
	if (pool->kind != GSTGPU_POOL_SYSTEM)
		gstgpuPoolRelease(pool->owner);
	G_OBJECT_CLASS(parent_class())->finalize(object);
}

static void pool_class_init(gpointer class, gpointer data) {
	G_OBJECT_CLASS(class)->finalize = pool_finalize;
	GST_BUFFER_POOL_CLASS(class)->get_options = pool_options;
	GST_BUFFER_POOL_CLASS(class)->set_config = pool_set_config;
	GST_BUFFER_POOL_CLASS(class)->alloc_buffer = pool_alloc;
	GST_BUFFER_POOL_CLASS(class)->acquire_buffer = pool_acquire;
	GST_BUFFER_POOL_CLASS(class)->release_buffer = pool_release;
	GST_BUFFER_POOL_CLASS(class)->start = pool_start;
	GST_BUFFER_POOL_CLASS(class)->stop = pool_stop;
}

gboolean gstgpu_is_plentiful(GstBuffer *buffer) {
	if (!buffer->pool)
		return FALSE; // it may be one of a few that a decoder or a program lends
	if (GST_BUFFER_POOL_GET_CLASS(buffer->pool)->release_buffer == pool_release)
		return ((Pool *)buffer->pool)->unbounded;
	// A pool that overrides acquire_buffer may have a fixed set of buffers, whatever its configuration says.
	if (GST_BUFFER_POOL_GET_CLASS(buffer->pool)->acquire_buffer != parent_class()->acquire_buffer)
		return FALSE;
	GstStructure *config = gst_buffer_pool_get_config(buffer->pool);
	guint max = 1;
	gst_buffer_pool_config_get_params(config, NULL, NULL, NULL, &max);
	gst_structure_free(config);
	return max == 0;
}

GstBufferPool *gstgpu_pool_new(GstGpuPoolKind kind, GstElement *element, guintptr owner) {
	static gsize type;
	if (g_once_init_enter(&type))
		g_once_init_leave(&type, gstgpu_private_type(GST_TYPE_BUFFER_POOL, "GstGpuBufferPool", sizeof(GstBufferPoolClass),
			pool_class_init, sizeof(Pool)));
	Pool *pool = gst_object_ref_sink(g_object_new(type, NULL));
	pool->kind = kind;
	pool->shelf = gst_atomic_queue_new(16);
	g_weak_ref_init(&pool->element, element);
	pool->owner = owner;
	return &pool->parent;
}
