#include "_cgo_export.h"
#include "block.h"

GType gstgpu_private_type(GType parent, const char *name, guint class_size, GClassInitFunc init, guint instance_size) {
	// Several plugins in the process may each have a copy of this code, and must not pick the same name. Any lock that they
	// can all reach would prevent that, so the system allocator's is used.
	GstAllocator *common = gst_allocator_find(GST_ALLOCATOR_SYSMEM);
	GST_OBJECT_LOCK(common);
	char numbered[64];
	int n = 0;
	do
		g_snprintf(numbered, sizeof numbered, "%s-%d", name, n++);
	while (g_type_from_name(numbered));
	GType type = g_type_register_static_simple(parent, numbered, class_size, init, instance_size, NULL, 0);
	GST_OBJECT_UNLOCK(common);
	gst_object_unref(common);
	return type;
}

static GstGpuBlock *root(GstMemory *memory) { return (GstGpuBlock *)(memory->parent ? memory->parent : memory); }

static gpointer block_map(GstMemory *memory, GstMapInfo *info, gsize maxsize) {
	return (gpointer)(guintptr)gstgpuMap(root(memory), info->flags);
}

static void block_unmap(GstMemory *memory, GstMapInfo *info) { gstgpuUnmap(root(memory), info->flags); }

static gsize rest(GstMemory *memory, gssize offset, gssize size) {
	return size != -1 ? size : MAX((gssize)memory->size - offset, 0);
}

static GstMemory *block_share(GstMemory *memory, gssize offset, gssize size) {
	GstGpuBlock *share = g_new0(GstGpuBlock, 1), *parent = root(memory);
	share->head = parent->head;
	share->head.n_planes = 0;
	gst_memory_init(&share->head.memory, GST_MINI_OBJECT_FLAGS(parent) | GST_MINI_OBJECT_FLAG_LOCK_READONLY,
		memory->allocator, &parent->head.memory, memory->maxsize, memory->align, memory->offset + offset,
		rest(memory, offset, size));
	return &share->head.memory;
}

static GstMemory *block_copy(GstMemory *memory, gssize offset, gssize size) {
	return (GstMemory *)gstgpuCopy(root(memory), memory->offset + offset, rest(memory, offset, size));
}

static void block_free(GstAllocator *allocator, GstMemory *memory) {
	GstGpuBlock *block = (GstGpuBlock *)memory;
	if (block->release)
		block->release(block->owner);
	else
		g_free(block);
}

static void allocator_class_init(gpointer class, gpointer data) { GST_ALLOCATOR_CLASS(class)->free = block_free; }

static GType allocator_type(void) {
	static gsize type;
	if (g_once_init_enter(&type))
		g_once_init_leave(&type, gstgpu_private_type(GST_TYPE_ALLOCATOR, "GstGpuAllocator", sizeof(GstAllocatorClass),
			allocator_class_init, sizeof(GstAllocator)));
	return type;
}

static GstAllocator *allocator(gboolean pinned) {
	static GstAllocator *made[2];
	if (g_once_init_enter(&made[pinned])) {
		GstAllocator *a = gst_object_ref_sink(g_object_new(allocator_type(), NULL));
		a->mem_type = pinned ? GSTGPU_PINNED_TYPE : GST_GPU_MEMORY_TYPE;
		a->mem_map_full = block_map;
		a->mem_unmap_full = block_unmap;
		a->mem_share = block_share;
		if (!pinned)
			a->mem_copy = block_copy;
		GST_OBJECT_FLAG_SET(a, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC | GST_OBJECT_FLAG_MAY_BE_LEAKED);
		g_once_init_leave(&made[pinned], a);
	}
	return made[pinned];
}

GstGpuBlock *gstgpu_block_new(gsize size, gboolean pinned, guintptr owner) {
	GstGpuBlock *block = g_new0(GstGpuBlock, 1);
	gst_memory_init(&block->head.memory, 0, allocator(pinned), NULL, size, 0, 0, size);
	block->head.version = GST_GPU_MEMORY_VERSION;
	block->pinned = pinned;
	block->owner = owner;
	block->release = gstgpuFree;
	return block;
}

gboolean gstgpu_is_block(GstMemory *memory) {
	const char *type = memory->allocator->mem_type;
	if (memory->allocator->mem_map_full == block_map)
		return TRUE;
	return (g_strcmp0(type, GST_GPU_MEMORY_TYPE) == 0 || g_strcmp0(type, GSTGPU_PINNED_TYPE) == 0) &&
		((GstGpuMemory *)memory)->version == GST_GPU_MEMORY_VERSION;
}

gpointer gstgpu_block_release_function(void) { return gstgpuFree; }
