#include <gst/gst.h>

void gstgpu_object_class_init(void *klass);
GType gstgpu_enum_register(const char *name, const char *nicks);
