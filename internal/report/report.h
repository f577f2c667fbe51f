#pragma once
#include <stdlib.h>
#include <gst/gst.h>

#include "../entry/floor.h"

gboolean gstgpu_logs(GstDebugLevel level);

void gstgpu_log_line(GstDebugLevel level, void *object, const char *file, int line, const char *text);

// Sets or clears the mark on the element's pipeline that says a lost device has been reported. Returns whether the mark
// changed.
gboolean gstgpu_mark_loss(GstObject *element, gboolean lost);
