/* How C programs reach the device memory in video/x-raw(memory:GPUMemory). There is nothing to link.
 *
 *     GstMemory *memory = gst_buffer_peek_memory(buffer, 0);
 *     GstMapInfo map;
 *     if (gst_is_gpu_memory(memory) && gst_memory_map(memory, &map, GST_MAP_READ | GST_MAP_GPU)) {
 *         // map.data is a device address. Finish with it before the unmap.
 *         gst_memory_unmap(memory, &map);
 *     }
 *
 * SPDX-License-Identifier: MIT
 */
#pragma once
#include <gst/gst.h>

#define GST_GPU_MEMORY_TYPE "GPUMemory"

/* Counts changes to GstGpuMemory alone. What follows that struct in memory is private. */
#define GST_GPU_MEMORY_VERSION 1

/* Gives the device address, once the queued work that the access must follow is done. */
#define GST_MAP_GPU ((GstMapFlags)(1 << 20))

/* With GST_MAP_READ | GST_MAP_GPU: returns at once. Make your stream wait for the event `ready`. */
#define GST_MAP_GPU_NO_WAIT ((GstMapFlags)(1 << 21))

enum { GST_GPU_VENDOR_NVIDIA = 1, GST_GPU_VENDOR_AMD = 2, GST_GPU_VENDOR_CPU = 3 };

/* Read-only. */
typedef struct {
	GstMemory memory;
	guint32 version;
	gint32 vendor;
	gint32 device_id;
	guint32 n_planes;  /* the planes in this memory, or 0 where only the buffer's video meta has them */
	guint64 context;   /* a CUcontext on NVIDIA, else 0 */
	guint64 ready;     /* a CUevent or hipEvent_t; see GST_MAP_GPU_NO_WAIT */
	guint64 offset[4]; /* of each plane, from the mapped address */
	guint64 pitch[4];
} GstGpuMemory;

static inline gboolean gst_is_gpu_memory(GstMemory *memory) {
	return gst_memory_is_type(memory, GST_GPU_MEMORY_TYPE) && ((GstGpuMemory *)memory)->version == GST_GPU_MEMORY_VERSION;
}

/* How C programs give gpuinfer a model of their own, which it then finds as model=app:NAME.
 *
 *     static const GstGpuModel model = {GST_GPU_MODEL_VERSION, {"images", GST_GPU_FLOAT32, 4, {-1, 3, 640, 640}}, run, NULL};
 *     gst_gpu_model_register("detector", &model);
 */

/* Counts changes to the three structs below. */
#define GST_GPU_MODEL_VERSION 1

#define GST_GPU_MODEL_KEY_PREFIX "gstgpu-model:"
#define GST_GPU_MAX_DIMS 8
#define GST_GPU_MAX_OUTPUTS 16

/* The types of a tensor's elements, numbered as in ONNX. */
enum {
	GST_GPU_FLOAT32 = 1, GST_GPU_UINT8 = 2, GST_GPU_INT8 = 3, GST_GPU_UINT16 = 4, GST_GPU_INT16 = 5, GST_GPU_INT32 = 6,
	GST_GPU_INT64 = 7, GST_GPU_BOOL = 9, GST_GPU_FLOAT16 = 10, GST_GPU_FLOAT64 = 11, GST_GPU_UINT32 = 12,
	GST_GPU_UINT64 = 13, GST_GPU_BFLOAT16 = 16,
};

/* A tightly packed array, whose last index runs fastest. */
typedef struct {
	const char *name; /* may be NULL */
	gint32 type;
	gint32 n_dims;
	gint64 dims[GST_GPU_MAX_DIMS];
	guintptr data; /* a device address, or with on_host a pointer */
	gboolean on_host;
} GstGpuTensor;

typedef struct {
	/* What the model is given. The input is complete, and its first `count` tensors hold pictures. */
	gint32 vendor;
	gint32 device_id;
	guint64 context; /* a CUcontext on NVIDIA, else 0. Make it current, as cudaSetDevice does for a primary context */
	guint64 stream;  /* a CUstream or hipStream_t */
	gint32 count;
	GstGpuTensor input;

	/* What it gives back, all of which starts as zero. The first dimension of each output is the batch.
	 * Outputs on the device need only be complete after the work that is queued on `stream`: do not wait for it.
	 * They are read by work on that stream, which is queued before the next call. Keep them, and the names, until then. */
	gint32 n_outputs;
	GstGpuTensor outputs[GST_GPU_MAX_OUTPUTS];
	GDestroyNotify release; /* if set, it is called with release_data just before the next call, or when the model is closed */
	gpointer release_data;
	char error[1024];
} GstGpuBatch;

typedef struct {
	guint32 version;
	/* [N,3,H,W] or [N,H,W,3] of FLOAT32, FLOAT16 or UINT8. N, H and W may be -1, to leave them to the element. */
	GstGpuTensor input;
	/* It is called on one thread for each device. On a failure it fills in batch->error and returns FALSE. */
	gboolean (*run)(GstGpuBatch *batch, gpointer user_data);
	gpointer user_data;
} GstGpuModel;

/* Gives a model its name in this process, after gst_init, or with NULL takes the name away.
 * The model must last until the elements that use it have stopped. */
static inline void gst_gpu_model_register(const char *name, const GstGpuModel *model) {
	gchar *key = g_strconcat(GST_GPU_MODEL_KEY_PREFIX, name, NULL);
	g_object_set_data(G_OBJECT(gst_registry_get()), key, (gpointer)model);
	g_free(key);
}
