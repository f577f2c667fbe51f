#pragma once
#include <stdbool.h>
#include "infer.h"

// Whether libgstanalytics, which must be loaded by now if there is one, has GstTensorMeta.
gboolean gstgpu_has_tensor_meta(void);

// Gives a GstTensor with a copy of the bytes. type is a GstTensorDataType.
gpointer gstgpu_new_tensor(const char *id, int type, bool column_major, gsize *dims, gsize n_dims, gconstpointer bytes, gsize size);

// Adds a GstTensorMeta that takes over the tensors.
void gstgpu_add_tensor_meta(GstBuffer *, gpointer *tensors, guint count);

// Gives a copy of fixed caps whose field of tensors has one more group, which is spelt as a field of a structure.
// GStreamer has that field from 1.28 on, and before that the copy is the same.
GstCaps *gstgpu_caps_with_group(GstCaps *, const char *name, const char *group);
