#include <gst/app/app.h>
#include <gst/video/video.h>

void pipetest_add_time_code(GstBuffer *, int rate, int frames);
// Gives NULL if there is none. The caller frees the text.
char *pipetest_time_code(GstBuffer *);
GstVideoCaptionMeta *pipetest_next_caption(GstBuffer *, gpointer *state);
GstClockTime pipetest_latency(GstPad *src);
gboolean pipetest_seek(GstElement *, GstClockTime);
