// Our memory, as every copy of this code in a process sees it. Each plugin that is built with package elements is such
// a copy, with its own Go runtime, and may be from any release. What they know of a memory comes in three parts:
//
//   GstGpuMemory  is public, for C programs. GST_GPU_MEMORY_VERSION counts changes to it, and to nothing else.
//   GstGpuBlock   is shared by the copies, with the rules in fence.go. It is frozen, since released plugins take any
//                 memory with that public version to have these fields, and use `address` without mapping it.
//   backing       in block.go is private to the copy that made the block. It needs no version, as no other copy can
//                 reach it. New state belongs there.
//
// The allocator and the pool are private too: each copy registers types of its own.
// A Go handle is only ever passed to the function stored beside it.
#pragma once
#include <gst/video/video.h>

#include "../../memory/gstgpu.h"

#define GSTGPU_PINNED_TYPE "GPUPinnedMemory"
#define GSTGPU_USES 4

// Set on a block whose frame has not been made yet. Any map has it made. See promise.go.
#define GSTGPU_MEMORY_PROMISED GST_MEMORY_FLAG_LAST

enum { GSTGPU_USE_NONE, GSTGPU_USE_NOTED, GSTGPU_USE_RECORDED };

// A stream that has work queued on a block.
typedef struct {
	guintptr stream, event;
	guint32 state;
	guint32 borrowed; // the stream is a program's, and may be gone by now
} GstGpuUse;

// Device memory or pinned host memory. A share has a parent, and only `head` of its own.
typedef struct {
	GstGpuMemory head;
	guint64 address;
	gpointer host; // the address, where the host can use it
	guint32 pinned;
	guint32 lock; // guards the rest
	guint32 mirrored; // the host's copy of device memory is up to date
	guint32 eager_write, eager_read;
	GstGpuUse uses[GSTGPU_USES]; // the last writer, then the readers since
	GWeakRef element; // the element whose pool allocated the block
	guintptr owner;
	void (*release)(guintptr owner);
} GstGpuBlock;

// Where released plugins look for the fields.
#define GSTGPU_FROZEN(field, at) G_STATIC_ASSERT(offsetof(GstGpuBlock, field) == sizeof(GstMemory) + at)
GSTGPU_FROZEN(address, 96);
GSTGPU_FROZEN(host, 104);
GSTGPU_FROZEN(pinned, 112);
GSTGPU_FROZEN(lock, 116);
GSTGPU_FROZEN(mirrored, 120);
GSTGPU_FROZEN(eager_write, 124);
GSTGPU_FROZEN(eager_read, 128);
GSTGPU_FROZEN(uses[0].stream, 136);
GSTGPU_FROZEN(uses[0].event, 144);
GSTGPU_FROZEN(uses[0].state, 152);
GSTGPU_FROZEN(uses[0].borrowed, 156);
GSTGPU_FROZEN(element, 232);
GSTGPU_FROZEN(owner, 240);
GSTGPU_FROZEN(release, 248);

GstGpuBlock *gstgpu_block_new(gsize size, gboolean pinned, guintptr owner);

// Whether a memory is a block of any copy of this code.
gboolean gstgpu_is_block(GstMemory *);

// Returns the function that this copy stores in `release` of its blocks. Comparing the two tells whether it made a block.
gpointer gstgpu_block_release_function(void);

// Registers a GType for this copy alone. Its name is `name` followed by the first number that no other copy has taken.
GType gstgpu_private_type(GType parent, const char *name, guint class_size, GClassInitFunc, guint instance_size);

typedef enum { GSTGPU_POOL_SYSTEM, GSTGPU_POOL_PINNED, GSTGPU_POOL_DEVICE } GstGpuPoolKind;

// Whether a buffer is from a pool that makes as many as are asked for, so that holding it starves nobody.
gboolean gstgpu_is_plentiful(GstBuffer *);

// `owner` is a Go handle of the device, and is unused for system memory. Failures to allocate are posted on the element for
// as long as that exists.
GstBufferPool *gstgpu_pool_new(GstGpuPoolKind, GstElement *, guintptr owner);
