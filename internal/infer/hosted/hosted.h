#pragma once
#include "../../../memory/gstgpu.h"

// Copies the model of that name, if there is one. Of another version of the struct, only the version is copied.
gboolean gstgpu_find_model(const char *name, GstGpuModel *copy);

gboolean gstgpu_run_model(const GstGpuModel *, GstGpuBatch *);

// Ends the life of a batch's outputs.
void gstgpu_release_outputs(GstGpuBatch *);

// Registers a model whose run is this Go runtime's function of that number. The name then owns it.
void gstgpu_offer_model(const char *name, const GstGpuTensor *input, guint number);

// Takes the name away, unless it has since been given to another model.
void gstgpu_withdraw_model(const char *name, guint number);

// Gives a copy of some bytes that lasts as long as the batch's outputs.
gpointer gstgpu_keep_with_outputs(GstGpuBatch *, gconstpointer bytes, gsize size);
