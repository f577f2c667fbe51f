#include "meta.h"

static gboolean copy_meta(GstBuffer *dst, GstMeta *meta, GstBuffer *src) {
	GstMetaTransformCopy all = {FALSE, 0, -1};
	return meta->info->transform_func(dst, meta, src, _gst_meta_transform_copy, &all);
}

// move_span maps a box, given relative to the corner of MetaMove's `from`, to a start and a size along one axis of the
// output. `row` is that axis's row of the matrix. It reports whether any of the box lies between 0 and `length`.
static gboolean move_span(const double row[3], const gint64 box[4], int origin, int length, guint *start, guint *size) {
	double a = row[0] * box[0] + row[1] * box[1] + row[2], b = row[0] * box[2] + row[1] * box[3] + row[2];
	gint64 low = MAX(MIN(MIN(a, b) + 0.5, MAX(a, b) - 0.5), 0), high = MAX(MAX(a, b) + 0.5, low + 1);
	low = MAX(origin + low, 0), high = MIN(origin + high, length);
	*start = low, *size = high - low;
	return low < high;
}

static void move_region(GstBuffer *dst, GstVideoRegionOfInterestMeta *roi, const MetaMove *m) {
	// Detectors do store a negative corner in these unsigned fields.
	gint64 x = (gint64)(gint32)roi->x - m->from.x, y = (gint64)(gint32)roi->y - m->from.y;
	gint64 box[4] = {MAX(x, 0), MAX(y, 0), MIN(x + roi->w, m->from.w), MIN(y + roi->h, m->from.h)};
	guint left, top, width, height;
	if (box[0] >= box[2] || box[1] >= box[3] || !move_span(m->matrix[0], box, m->into.x, m->out_width, &left, &width) ||
			!move_span(m->matrix[1], box, m->into.y, m->out_height, &top, &height))
		return;
	GstVideoRegionOfInterestMeta *moved = gst_buffer_add_video_region_of_interest_meta_id(dst, roi->roi_type, left, top, width, height);
	moved->id = roi->id;
	moved->parent_id = roi->parent_id;
	for (GList *p = roi->params; p; p = p->next)
		gst_video_region_of_interest_meta_add_param(moved, gst_structure_copy(p->data));
}

// The layout of GstVideoMetaTransformMatrix, which headers before 1.28 lack.
typedef struct {
	const GstVideoInfo *in_info;
	GstVideoRectangle in_rectangle;
	const GstVideoInfo *out_info;
	GstVideoRectangle out_rectangle;
	gfloat matrix[3][3];
} MatrixTransform;

// matrix_quark names that transform, or is 0 when the running GStreamer is older.
static GQuark matrix_quark(void) {
	static gsize quark_plus_one;
	if (g_once_init_enter(&quark_plus_one)) {
		GQuark (*get)(void) = dlsym(RTLD_DEFAULT, "gst_video_meta_transform_matrix_get_quark");
		g_once_init_leave(&quark_plus_one, (gsize)(get ? get() : 0) + 1);
	}
	return quark_plus_one - 1;
}

// move_meta asks a meta to follow the picture, and reports whether it did. One that cannot is left behind.
static gboolean move_meta(GstBuffer *dst, GstMeta *meta, GstBuffer *src, const MetaMove *m) {
	GstVideoInfo in, out;
	gst_video_info_set_format(&in, GST_VIDEO_FORMAT_GRAY8, m->in_width, m->in_height);
	gst_video_info_set_format(&out, GST_VIDEO_FORMAT_GRAY8, m->out_width, m->out_height);
	MatrixTransform general = {&in, m->from, &out, m->into, {{0}, {0}, {0, 0, 1}}};
	for (int i = 0; i < 6; i++)
		general.matrix[i / 3][i % 3] = m->matrix[i / 3][i % 3];
	GQuark matrix = matrix_quark();
	if (matrix && meta->info->transform_func(dst, meta, src, matrix, &general))
		return TRUE;
	GstVideoMetaTransform scale = {&in, &out};
	return m->matrix[0][0] > 0 && m->matrix[1][1] > 0 && m->from.w == in.width && m->from.h == in.height &&
		m->into.w == out.width && m->into.h == out.height &&
		meta->info->transform_func(dst, meta, src, gst_video_meta_transform_scale_get_quark(), &scale);
}

static void carry_meta(GstBuffer *dst, GstMeta *meta, GstBuffer *src, const MetaMove *m) {
	GType api = meta->info->api;
	if (!meta->info->transform_func || GST_META_FLAG_IS_SET(meta, GST_META_FLAG_POOLED) || api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE ||
			(api == GST_VIDEO_CROP_META_API_TYPE && !m->keep_crop))
		return;
	gboolean placed = FALSE;
	for (const char *const *tag = gst_meta_api_type_get_tags(api); tag && *tag; tag++) {
		if (g_str_equal(*tag, GST_META_TAG_VIDEO_SIZE_STR) || g_str_equal(*tag, GST_META_TAG_VIDEO_ORIENTATION_STR))
			placed = TRUE;
		else if (g_str_has_prefix(*tag, GST_META_TAG_MEMORY_STR))
			return;
		else if (!g_str_equal(*tag, GST_META_TAG_VIDEO_STR) && m->recolours)
			return;
	}
	if (placed && m->warps && api != GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
		return;
	if (!placed || !m->moves || m->warps)
		copy_meta(dst, meta, src);
	else if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)
		move_region(dst, (GstVideoRegionOfInterestMeta *)meta, m);
	else
		move_meta(dst, meta, src, m);
}

GstMeta *gstgpu_carry_metas(GstBuffer *dst, GstBuffer *src, MetaMove m) {
	GstMeta *analytics = NULL;
	gpointer state = NULL;
	GType interest = GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE;
	for (GstMeta *meta; (meta = gst_buffer_iterate_meta(src, &state));) {
		// The analytics meta describes the frame, yet it is flagged as pooled whenever its buffer is, so carry_meta would
		// drop it.
		if (meta->info->api != interest && g_str_equal(g_type_name(meta->info->api), "GstAnalyticsRelationMetaAPI"))
			analytics = meta;
		else
			carry_meta(dst, meta, src, &m);
	}
	return analytics;
}

gboolean gstgpu_analytics_merge(void) { return matrix_quark() != 0; }

gboolean gstgpu_carry_analytics(GstBuffer *dst, GstMeta *meta, GstBuffer *src, MetaMove m) {
	if (m.moves && !m.warps && move_meta(dst, meta, src, &m))
		return TRUE;
	copy_meta(dst, meta, src);
	return FALSE;
}
