#include "frameclass.h"

#define META_NAME "GstGpuClassMeta"

// With no tags, the meta is carried by whatever converts or scales the frame.
void gstgpu_register_frame_class(void) {
	if (!gst_meta_get_info(META_NAME))
		gst_meta_register_custom(META_NAME, (const gchar *[]){NULL}, NULL, NULL, NULL);
}

void gstgpu_add_frame_class(GstBuffer *buffer, const char *label, int index, double confidence) {
	gst_structure_set(gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, META_NAME)),
		"label", G_TYPE_STRING, label, "class", G_TYPE_INT, index, "confidence", G_TYPE_DOUBLE, confidence, NULL);
}

gboolean gstgpu_next_frame_class(GstBuffer *buffer, gpointer *state, FrameClass *c) {
	const GstMetaInfo *info = gst_meta_get_info(META_NAME);
	GstMeta *meta = info ? gst_buffer_iterate_meta_filtered(buffer, state, info->api) : NULL;
	if (!meta)
		return FALSE;
	const GstStructure *s = gst_custom_meta_get_structure((GstCustomMeta *)meta);
	c->label = gst_structure_get_string(s, "label");
	return gst_structure_get(s, "class", G_TYPE_INT, &c->index, "confidence", G_TYPE_DOUBLE, &c->confidence, NULL);
}
