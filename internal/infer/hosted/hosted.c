#include <string.h>

#include "_cgo_export.h"

// GLib calls this under the lock of the object's data, so the model cannot be replaced and freed meanwhile.
static gpointer copy_model(gpointer data, gpointer copy) {
	const GstGpuModel *model = data;
	if (model && model->version == GST_GPU_MODEL_VERSION)
		*(GstGpuModel *)copy = *model;
	else if (model)
		*(GstGpuModel *)copy = (GstGpuModel){model->version};
	return data;
}

gboolean gstgpu_find_model(const char *name, GstGpuModel *copy) {
	g_autofree char *key = g_strconcat(GST_GPU_MODEL_KEY_PREFIX, name, NULL);
	return g_object_dup_data(G_OBJECT(gst_registry_get()), key, copy_model, copy) != NULL;
}

gboolean gstgpu_run_model(const GstGpuModel *model, GstGpuBatch *batch) { return model->run(batch, model->user_data); }

void gstgpu_release_outputs(GstGpuBatch *batch) {
	if (batch->release)
		batch->release(batch->release_data);
	memset(batch, 0, sizeof *batch);
}

static gboolean run_in_go(GstGpuBatch *batch, gpointer number) { return gstgpuRunOffered(batch, GPOINTER_TO_UINT(number)); }

void gstgpu_offer_model(const char *name, const GstGpuTensor *input, guint number) {
	g_autofree char *key = g_strconcat(GST_GPU_MODEL_KEY_PREFIX, name, NULL);
	GstGpuModel *model = g_new(GstGpuModel, 1);
	*model = (GstGpuModel){GST_GPU_MODEL_VERSION, *input, run_in_go, GUINT_TO_POINTER(number)};
	g_object_set_data_full(G_OBJECT(gst_registry_get()), key, model, g_free);
}

void gstgpu_withdraw_model(const char *name, guint number) {
	GstGpuModel now = {0};
	if (gstgpu_find_model(name, &now) && now.run == run_in_go && now.user_data == GUINT_TO_POINTER(number))
		gst_gpu_model_register(name, NULL);
}

gpointer gstgpu_keep_with_outputs(GstGpuBatch *batch, gconstpointer bytes, gsize size) {
	if (!batch->release) {
		batch->release = (GDestroyNotify)g_ptr_array_unref;
		batch->release_data = g_ptr_array_new_with_free_func(g_free);
	}
	gpointer copy = g_memdup2(bytes, size);
	g_ptr_array_add(batch->release_data, copy);
	return copy;
}
