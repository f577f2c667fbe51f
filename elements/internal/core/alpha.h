// A compositor blends by alpha, but its pads also take formats without alpha, so caps do not show that alpha is wanted. An
// element that makes alpha therefore asks whether a compositor is downstream, with a query that queues, tees and filters pass
// on.
#pragma once
#include <gst/base/base.h>

// Whether the frames of a source pad reach a compositor.
gboolean gstgpu_alpha_is_blended(GstPad *src);

// Whether a query is the one that gstgpu_alpha_is_blended sends. A compositor says yes by returning TRUE for it.
gboolean gstgpu_asks_about_alpha(GstQuery *);
