// Timestamps, flags, captions and timecodes, for when an input gives several outputs or none.
#include "flow.h"

// Metas that tell of something that happened once, rather than of the picture. Two of them are newer than GStreamer 1.20, and
// so are matched by name.
static gboolean happens_once(GstMeta *meta) {
	const char *name = g_type_name(meta->info->api);
	return meta->info->api == GST_VIDEO_CAPTION_META_API_TYPE || g_str_equal(name, "GstAncillaryMetaAPI") ||
		g_str_equal(name, "GstVideoSEIUserDataUnregisteredMetaAPI");
}

static gboolean drop_repeated(GstBuffer *buffer, GstMeta **meta, gpointer unused) {
	if (happens_once(*meta))
		*meta = NULL;
	return TRUE;
}

GstBuffer *gstgpu_flow_keep_captions(GstBuffer *kept, GstBuffer *from) {
	gpointer state = NULL;
	for (GstMeta *meta; (meta = gst_buffer_iterate_meta(from, &state));) {
		if (happens_once(meta) && meta->info->transform_func) {
			kept = kept ? kept : gst_buffer_new();
			meta->info->transform_func(kept, meta, from, _gst_meta_transform_copy, &(GstMetaTransformCopy){FALSE, 0, -1});
		}
	}
	return kept;
}

// At a multiple of the rate, each output gets a timecode of its own at that rate. Otherwise only the first has one.
static void retime_code(GstBuffer *out, const GstGpuFlowJob *job) {
	GstVideoTimeCodeMeta *meta = gst_buffer_get_video_time_code_meta(out);
	if (!meta)
		return;
	GstVideoTimeCode *code = &meta->tc, faster = *code;
	faster.config.fps_n *= job->speedup;
	faster.frames = code->frames * job->speedup + job->part;
	gboolean own_code = job->speedup > 1 && job->part < job->speedup && gst_video_time_code_is_valid(&faster);
	if (own_code)
		*code = faster;
	if (job->progressive) {
		code->config.flags &= ~GST_VIDEO_TIME_CODE_FLAGS_INTERLACED;
		code->field_count = 0;
	}
	if (job->part > 0 && !own_code)
		gst_buffer_remove_meta(out, (GstMeta *)meta);
}

void gstgpu_flow_stamp(GstBuffer *out, const GstGpuFlowJob *job) {
	if (job->progressive)
		GST_BUFFER_FLAG_UNSET(out, GST_VIDEO_BUFFER_FLAG_INTERLACED | GST_VIDEO_BUFFER_FLAG_TFF | GST_VIDEO_BUFFER_FLAG_RFF | GST_VIDEO_BUFFER_FLAG_ONEFIELD);
	if (job->retimed) {
		out->pts = job->pts, out->duration = job->duration, out->dts = GST_CLOCK_TIME_NONE;
		out->offset = out->offset_end = GST_BUFFER_OFFSET_NONE;
	}
	if (job->part > 0) {
		GST_BUFFER_FLAG_UNSET(out, GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_RESYNC);
		gst_buffer_foreach_meta(out, drop_repeated, NULL);
	}
	if (job->captions) {
		// The earlier captions go first.
		gstgpu_flow_keep_captions(job->captions, out);
		gst_buffer_foreach_meta(out, drop_repeated, NULL);
		gstgpu_flow_keep_captions(out, job->captions);
	}
	if (job->retimed || job->progressive)
		retime_code(out, job);
}
