#pragma once
#include <gst/gst.h>

#include "../entry/floor.h"

const char *gstgpu_memory_feature(const GstCaps *caps, guint i);
gboolean gstgpu_spell_caps(GString *text, const GstCaps *caps);
