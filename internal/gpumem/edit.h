#pragma once
#include "locate.h"

gboolean gstgpu_is_editable(GstBuffer *);

// Gives a buffer of the pool with the other's flags and times, or NULL.
GstBuffer *gstgpu_acquire_like(GstBufferPool *, GstBuffer *other);
