#include "timing.h"

void pipetest_add_time_code(GstBuffer *buffer, int rate, int frames) {
	gst_buffer_add_video_time_code_meta_full(buffer, rate, 1, NULL, GST_VIDEO_TIME_CODE_FLAGS_INTERLACED, 1, 0, frames / rate, frames % rate, 1);
}

char *pipetest_time_code(GstBuffer *buffer) {
	GstVideoTimeCodeMeta *meta = gst_buffer_get_video_time_code_meta(buffer);
	return meta ? gst_video_time_code_to_string(&meta->tc) : NULL;
}

GstVideoCaptionMeta *pipetest_next_caption(GstBuffer *buffer, gpointer *state) {
	return (void *)gst_buffer_iterate_meta_filtered(buffer, state, GST_VIDEO_CAPTION_META_API_TYPE);
}

GstClockTime pipetest_latency(GstPad *src) {
	GstQuery *query = gst_query_new_latency();
	GstClockTime min = GST_CLOCK_TIME_NONE;
	if (gst_pad_query(src, query))
		gst_query_parse_latency(query, NULL, &min, NULL);
	gst_query_unref(query);
	return min;
}

gboolean pipetest_seek(GstElement *element, GstClockTime time) {
	return gst_element_seek_simple(element, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE, time);
}
