#include "alpha.h"

#define QUESTION "GstGpuIsAlphaBlended"

gboolean gstgpu_alpha_is_blended(GstPad *src) {
	GstQuery *query = gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(QUESTION));
	gboolean answered = gst_pad_peer_query(src, query);
	gst_query_unref(query);
	return answered;
}

gboolean gstgpu_asks_about_alpha(GstQuery *query) {
	const GstStructure *s = GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM ? gst_query_get_structure(query) : NULL;
	return s && gst_structure_has_name(s, QUESTION);
}
