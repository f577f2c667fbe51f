// A compositor blends by alpha, but its pads take formats without any just as gladly. So an element that makes alpha
// asks whether one is downstream, with a query that queues, tees and filters pass on.
#pragma once
#include <gst/base/base.h>

// Whether the frames of a source pad reach a compositor.
gboolean gstgpu_alpha_is_blended(GstPad *src);

// Whether a query is that question. A compositor answers by handling it.
gboolean gstgpu_asks_about_alpha(GstQuery *);
