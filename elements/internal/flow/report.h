#include <gst/gst.h>

// Sets a field to an array of count values, or to a single one if count is negative. Each value takes 8 bytes, and is a
// double, a string, or for a boolean and the integers a gint64.
void gstgpu_report_set(GstStructure *, const char *name, GType type, const void *values, int count);

// Adds a custom meta to a writable buffer, and lends its structure. It gives NULL if the name is another kind of meta's.
GstStructure *gstgpu_report_add_meta(GstBuffer *, const char *name);
