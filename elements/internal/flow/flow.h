#include <gst/base/gstbasetransform.h>

#include "../core/core.h"

// What the element is to do next.
typedef enum { GSTGPU_FLOW_FAILED, GSTGPU_FLOW_FLUSHING, GSTGPU_FLOW_IDLE, GSTGPU_FLOW_MAKE, GSTGPU_FLOW_PASS, GSTGPU_FLOW_PUSH } GstGpuFlowAction;

// One output. For the actions MAKE and PASS, buffer is the input. For PUSH, it is the finished output. The job owns the buffer.
typedef struct {
	GstBuffer *buffer;
	GstBuffer *captions; // owned, or NULL: holds the caption metas of earlier inputs that gave no output
	gboolean retimed, progressive, held;
	GstClockTime pts, duration;
	int part; // the index of this output among those made from the same input
	int speedup; // how many times the input's frame rate the output has, or 0 if not a whole number
} GstGpuFlowJob;

void gstgpu_flow_class_init(void *klass);
void gstgpu_flow_add_input(void *klass, const char *name, gboolean on_request, GstCaps *);
GstPad *gstgpu_flow_new_input(GstElement *, GstPadTemplate *, const char *name, int index);
int gstgpu_flow_index_of(GstPad *);

// Gives a job's output its timestamps, flags, captions and timecode.
void gstgpu_flow_stamp(GstBuffer *out, const GstGpuFlowJob *);

// Copies the caption metas of from to kept, and returns kept. If kept is NULL and there are captions, it makes a new buffer.
GstBuffer *gstgpu_flow_keep_captions(GstBuffer *kept, GstBuffer *from);
