#include <gst/base/gstbasetransform.h>

#include "../core/core.h"

// An element. Its own fields are read and written atomically, so that a frame takes no lock for them.
typedef struct {
	GstBaseTransform parent;
	gint stale; // a property or a tag has changed since the streaming thread last looked
	gint caps_changes; // counts the changes to settings that may alter the caps
	gint promised; // how many frames are promised and not yet made or dropped
	gint answered; // downstream has answered an allocation query since it last changed
	gboolean decorates; // it is a Decorator, so any meta may need drawing, not only overlays. Never changes
} GstGpuTransform;

// A frame that passes through: what became of it, and the buffer that is to go on.
typedef struct {
	GstGpuOutcome outcome;
	GstBuffer *buffer;
} GstGpuPassed;

void gstgpu_base_class_init(void *klass, GstCaps *sink, GstCaps *src);
void gstgpu_base_mark_stale(GstBaseTransform *trans);
void gstgpu_base_count_caps_change(GstBaseTransform *trans);
