#include "report.h"

static GValue value_of(GType type, const void *values, int i) {
	GValue v = G_VALUE_INIT;
	gint64 whole = ((const gint64 *)values)[i];
	g_value_init(&v, type);
	switch (type) {
	case G_TYPE_BOOLEAN:
		g_value_set_boolean(&v, whole != 0);
		break;
	case G_TYPE_INT:
		g_value_set_int(&v, whole);
		break;
	case G_TYPE_UINT:
		g_value_set_uint(&v, whole);
		break;
	case G_TYPE_INT64:
		g_value_set_int64(&v, whole);
		break;
	case G_TYPE_UINT64:
		g_value_set_uint64(&v, whole);
		break;
	case G_TYPE_DOUBLE:
		g_value_set_double(&v, ((const double *)values)[i]);
		break;
	default:
		g_value_set_string(&v, ((const char *const *)values)[i]);
	}
	return v;
}

void gstgpu_report_set(GstStructure *s, const char *name, GType type, const void *values, int count) {
	GValue v = G_VALUE_INIT;
	if (count < 0)
		v = value_of(type, values, 0);
	else
		gst_value_array_init(&v, count);
	for (int i = 0; i < count; i++) {
		GValue element = value_of(type, values, i);
		gst_value_array_append_and_take_value(&v, &element);
	}
	gst_structure_take_value(s, name, &v);
}

GstStructure *gstgpu_report_add_meta(GstBuffer *buffer, const char *name) {
	static GMutex registering;
	g_mutex_lock(&registering);
	const GstMetaInfo *info = gst_meta_get_info(name);
	if (!info && !g_type_from_name(name))
		info = gst_meta_register_custom(name, (const gchar *[]){NULL}, NULL, NULL, NULL);
	g_mutex_unlock(&registering);
	return info && gst_meta_info_is_custom(info) ? gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, name)) : NULL;
}
