#pragma once
#include "../../../memory/gstgpu.h"

// Copies the model of that name, and reports whether there is one. If it was registered with another version of the struct,
// only its version field is copied.
gboolean gstgpu_find_model(const char *name, GstGpuModel *copy);

gboolean gstgpu_run_model(const GstGpuModel *, GstGpuBatch *);

// Ends the life of a batch's outputs.
void gstgpu_release_outputs(GstGpuBatch *);

// Registers a model that runs the Go function which Offer has stored under `number`. The struct is freed when the name is
// withdrawn or given to another model.
void gstgpu_offer_model(const char *name, const GstGpuTensor *input, guint number);

// Takes the name away, unless it has since been given to another model.
void gstgpu_withdraw_model(const char *name, guint number);

// Gives a copy of some bytes that lasts as long as the batch's outputs.
gpointer gstgpu_keep_with_outputs(GstGpuBatch *, gconstpointer bytes, gsize size);
