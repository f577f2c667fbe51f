// What the C halves of the transform base and the compositor share.
#pragma once
#include <gst/video/video.h>

#include "../../../internal/entry/floor.h"

// What a buffer says about itself beyond its caps.
typedef struct {
	gboolean cropped, interlaced, more_metas, overlays;
	guint x, y, width, height; // the crop meta
	guint coded_width, coded_height; // the video meta's size, or 0
} GstGpuFrameFacts;

GstGpuFrameFacts gstgpu_frame_facts(GstBuffer *);

// What became of a frame. A Go call that panics returns zero, which is GSTGPU_FAILED.
typedef enum { GSTGPU_FAILED, GSTGPU_MADE, GSTGPU_DROPPED, GSTGPU_FLUSHING } GstGpuOutcome;

// The change_state and set_context methods of every element, which chain up to parent. The device is found before the parent
// class leaves NULL.
GstStateChangeReturn gstgpu_change_state(GstElementClass *parent, GstElement *, GstStateChange);
void gstgpu_set_context(GstElementClass *parent, GstElement *, GstContext *);

// Answers a query if it is for a context that the element has.
gboolean gstgpu_answer_context(GstElement *, GstQuery *);

// For a failed negotiation: tells the user if the caps that a neighbour wants, which may be NULL, are all in memory
// that the device cannot use. That is an error if fatal is set, and otherwise a warning.
void gstgpu_explain(GstElement *, GstCaps *wanted, gboolean fatal);

// The same for what the peer of a source pad wants.
void gstgpu_explain_downstream(GstElement *, GstPad *src, gboolean fatal);

// How likely a refusal of caps is to end the stream.
typedef enum {
	GSTGPU_ASKING, // a neighbour is finding out what is possible
	GSTGPU_OFFERED, // upstream has these very caps, and may have others
	GSTGPU_STUCK, // no frame can go on
} GstGpuOutlook;

// The outlook for caps, which may be NULL, that a query brought to a sink pad.
GstGpuOutlook gstgpu_outlook(GstPad *sink, GstCaps *);

// Reads where a navigation event points. It is FALSE for any other event, and for one with no place, such as a key.
gboolean gstgpu_pointer_of(GstEvent *, double *x, double *y);

// Gives a copy of such an event that points elsewhere.
GstEvent *gstgpu_pointer_moved(GstEvent *, double x, double y);
