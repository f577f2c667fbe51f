#pragma once
#include <stdlib.h>
#include <gst/gst.h>

#define MAX_OFFERS 32

void gstgpu_keep_offer(GstElement *el, GstContext *context);

int gstgpu_ref_offers(GstElement *el, const char *type, GstContext **found);

void gstgpu_forget_offers(GstElement *el);

void gstgpu_ask_downstream(GstElement *el, char *type);

void gstgpu_ask_upstream(GstElement *el, char *type);

void gstgpu_ask_application(GstElement *el, char *type);

// Stores the context on the outermost bin, unless that has one of the type already, so that the bin answers later
// need-context messages with it. A have-context message would do the same, but this posts none.
void gstgpu_leave_with_bin(GstElement *el, GstContext *context);
