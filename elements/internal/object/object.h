#include <gst/gst.h>

#include "../../../internal/entry/floor.h"

// Registers a type whose instances have size bytes, or the size of the parent's if that is larger. Its class and its objects
// are set up by Go.
GType gstgpu_object_register(GType parent, const char *name, guint size);
// Whether an object's Go side is in this plugin, and not in another that was built with the same code.
gboolean gstgpu_is_own(void *object);
gboolean gstgpu_is_element(void *object);

gboolean gstgpu_holds_enum(const GValue *);
gboolean gstgpu_enum_has(GType, int value);
GType gstgpu_enum_register(const char *name, const char *nicks);
