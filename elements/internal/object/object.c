#include <gst/video/video.h>

#include "../../../internal/forked/forked.h"
#include "_cgo_export.h"
#include "object.h"

// A forked child cannot call Go. There an object has no Go side, and its properties stay at their defaults: it can be
// made, linked and freed, so that the program lives to see the error on starting it.

static void set_property(GObject *object, guint id, const GValue *value, GParamSpec *spec) {
	if (!gstgpu_forked())
		gstgpuSetProperty(object, id, (GValue *)value);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
	if (gstgpu_forked())
		g_param_value_set_default(spec, value);
	else
		gstgpuGetProperty(object, id, value);
}

static void forget(gpointer object) {
	if (!gstgpu_forked())
		gstgpuForgetObject(object);
}

static void class_init(gpointer klass, gpointer unused) {
	G_OBJECT_CLASS(klass)->set_property = set_property;
	G_OBJECT_CLASS(klass)->get_property = get_property;
	gstgpuInitClass(G_TYPE_FROM_CLASS(klass), klass);
}

// While this runs, GLib gives the instance the type whose init function this is, even if the object is of a subclass.
static void instance_init(GTypeInstance *instance, gpointer klass) {
	if (gstgpu_forked())
		return;
	gstgpuInitObject(G_TYPE_FROM_INSTANCE(instance), instance);
	// An object's data is dropped at the very end of finalizing it.
	g_object_set_data_full(G_OBJECT(instance), "gstgpu-object", instance, forget);
}

GType gstgpu_object_register(GType parent, const char *name, guint size) {
	GTypeQuery sizes;
	g_type_query(parent, &sizes);
	return g_type_register_static_simple(parent, name, sizes.class_size, class_init, MAX(size, sizes.instance_size), instance_init, 0);
}

gboolean gstgpu_is_own(void *object) { return G_OBJECT_GET_CLASS(object)->set_property == set_property; }

gboolean gstgpu_is_element(void *object) { return GST_IS_ELEMENT(object); }

gboolean gstgpu_holds_enum(const GValue *value) { return G_VALUE_HOLDS_ENUM(value); }

gboolean gstgpu_enum_has(GType type, int value) { return G_TYPE_IS_ENUM(type) && g_enum_get_value(g_type_class_ref(type), value); }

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
