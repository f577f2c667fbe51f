#pragma once
#include <gst/video/video.h>

#include "../entry/floor.h"

// Replaces the colorimetry by the one that the caps spell, if they spell one.
void gstgpu_stated_colorimetry(const GstCaps *caps, GstVideoColorimetry *colorimetry);

// Returns the peak brightness in nits: MaxCLL, or else the mastering display's peak, or else 0. Implausible values are
// skipped.
double gstgpu_peak_nits(const GstCaps *caps);
