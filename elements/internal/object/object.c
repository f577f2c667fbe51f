#include <gst/video/video.h>

#include "_cgo_export.h"
#include "object.h"

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
	gstgpuSetProperty(object, id, (GValue *)value);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
	gstgpuGetProperty(object, id, value);
}

void gstgpu_object_class_init(void *klass) {
	G_OBJECT_CLASS(klass)->set_property = set_property;
	G_OBJECT_CLASS(klass)->get_property = get_property;
}

// Returns the enum of that name, registering it from its comma-separated nicks if it is new.
GType gstgpu_enum_register(const char *name, const char *nicks) {
	g_type_ensure(GST_TYPE_VIDEO_ORIENTATION_METHOD);
	g_type_ensure(GST_TYPE_VIDEO_GAMMA_MODE);
	g_type_ensure(GST_TYPE_VIDEO_PRIMARIES_MODE);
	GType type = g_type_from_name(name);
	if (type || !*nicks)
		return type;
	// A type lives as long as the process, and so do these.
	char **words = g_strsplit(nicks, ",", -1);
	guint count = g_strv_length(words);
	GEnumValue *values = g_new0(GEnumValue, count + 1);
	for (guint i = 0; i < count; i++)
		values[i] = (GEnumValue){i, words[i], words[i]};
	g_free(words);
	type = g_enum_register_static(name, values);
	gst_type_mark_as_plugin_api(type, 0);
	return type;
}
