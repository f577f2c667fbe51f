#pragma once
#include <gst/gst.h>
#include <malloc.h>
#include <stdint.h>

typedef struct {
	guint frames, hash;
} Seen;

Seen soak_watch(GstPad *pad);

void soak_add_probe(GstPad *pad, uintptr_t handle);

char *soak_live_objects(void);

GstBuffer *soak_ref_buffer(GstBuffer *b);

void soak_unref_buffer(GstBuffer *b);
