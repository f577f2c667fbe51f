#pragma once
#include <gst/gl/gl.h>
#include "block.h"

gboolean gstgpu_is_video(GstCaps *caps);

GstStructure *gstgpu_new_config(GstBufferPool *pool, GstCaps *caps, guint size, guint min, guint max, gboolean meta, gboolean sync);

// Applies the configuration, and takes ownership of it. Returns the size of the pool's buffers, or 0 if the pool refuses.
guint gstgpu_apply_config(GstBufferPool *pool, GstStructure *config, GstCaps *caps, guint size, guint min, guint max);
