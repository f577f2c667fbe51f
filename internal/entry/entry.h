#include <gst/gst.h>
#include <stdint.h>

gboolean gstgpu_make_way(const char *name);
gboolean gstgpu_register_static(const GstPluginDesc *desc, uintptr_t handle);
