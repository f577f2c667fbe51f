#pragma once
#include <stdbool.h>
#include "infer.h"

// Whether libgstanalytics, which must be loaded by now if there is one, has GstTensorMeta.
gboolean gstgpu_has_tensor_meta(void);

// Gives a GstTensor with a copy of the bytes. type is a GstTensorDataType.
gpointer gstgpu_new_tensor(const char *id, int type, bool column_major, gsize *dims, gsize n_dims, gconstpointer bytes, gsize size);

// Adds a GstTensorMeta that takes over the tensors.
void gstgpu_add_tensor_meta(GstBuffer *, gpointer *tensors, guint count);

// Gives a copy of fixed caps with one more group in their "tensors" field. group is the group's value, in the text form of a
// structure's field. GStreamer has the "tensors" field from 1.28 on, and with older versions the copy is unchanged.
GstCaps *gstgpu_caps_with_group(GstCaps *, const char *name, const char *group);
