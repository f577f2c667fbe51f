#include "publish.h"

static void set_findings(GstStructure *message, const char *field, const Finding *all, int count) {
	GValue array = G_VALUE_INIT;
	g_value_init(&array, GST_TYPE_ARRAY);
	for (const Finding *f = all; f < all + count; f++) {
		GValue value = G_VALUE_INIT;
		g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), gst_structure_new("result",
			"label", G_TYPE_STRING, g_quark_to_string(f->label), "class", G_TYPE_INT, f->class_index,
			"confidence", G_TYPE_DOUBLE, f->confidence, "x", G_TYPE_INT, f->x, "y", G_TYPE_INT, f->y,
			"width", G_TYPE_INT, f->width, "height", G_TYPE_INT, f->height, "region", G_TYPE_INT, f->region, NULL));
		gst_value_array_append_and_take_value(&array, &value);
	}
	gst_structure_take_value(message, field, &array);
}

void gstgpu_post_results(GstGpuInfer *self, guint64 frame, FrameTimes times, gboolean fresh, const Finding *all, int detections, int classes) {
	GstStructure *s = gst_structure_new("gpuinfer", "frame", G_TYPE_UINT64, frame, "timestamp", G_TYPE_UINT64, times.pts,
		"running-time", G_TYPE_UINT64, times.running_time, "fresh", G_TYPE_BOOLEAN, fresh, NULL);
	set_findings(s, "detections", all, detections);
	set_findings(s, "classes", all + detections, classes);
	gst_element_post_message(GST_ELEMENT(self), gst_message_new_element(GST_OBJECT(self), s));
}
