#include <dlfcn.h>

#include "_cgo_export.h"

const char *gstgpu_too_old(void) {
	guint major, minor, micro, nano;
	gst_version(&major, &minor, &micro, &nano);
	if (minor >= GSTGPU_OLDEST_MINOR)
		return NULL;
	char text[100];
	g_snprintf(text, sizeof text, "gstgpu needs GStreamer 1.%d or later, and this is %u.%u.%u", GSTGPU_OLDEST_MINOR, major, minor, micro);
	return g_intern_string(text);
}

void gstgpu_add_status_error(GstPlugin *plugin, const char *text) {
	void (*add)(GstPlugin *, const char *) = dlsym(RTLD_DEFAULT, "gst_plugin_add_status_error");
	if (add)
		add(plugin, text);
}

// GStreamer reads this from a library that it has opened.
GST_PLUGIN_EXPORT GstPluginDesc gst_plugin_desc = {.plugin_init = gstgpuLoad};

// GModule calls this on opening the library, before GStreamer reads anything. Go starts on a thread of
// its own, and a call into Go waits for it, so the description is complete on return. GStreamer prints a text that is returned.
GST_PLUGIN_EXPORT const char *g_module_check_init(void *module) {
	if (gstgpu_too_old())
		return gstgpu_too_old();
	return gstgpuDescribe(&gst_plugin_desc) ? NULL : "the library exports no plugin: call Export from an init function";
}

// Removes the plugin of this name from the registry if it is listed there but not loaded, so that a static plugin can take
// the name. Returns FALSE if it is loaded already.
gboolean gstgpu_make_way(const char *name) {
	GstPlugin *known = gst_registry_find_plugin(gst_registry_get(), name);
	if (!known)
		return TRUE;
	gboolean loaded = gst_plugin_is_loaded(known);
	if (!loaded)
		gst_registry_remove_plugin(gst_registry_get(), known);
	gst_object_unref(known);
	return !loaded;
}

static gboolean load_static(GstPlugin *plugin, gpointer handle) { return gstgpuLoadStatic(plugin, (uintptr_t)handle); }

gboolean gstgpu_register_static(const GstPluginDesc *d, uintptr_t handle) {
	return gst_plugin_register_static_full(d->major_version, d->minor_version, d->name, d->description, load_static,
			d->version, d->license, d->source, d->package, d->origin, (gpointer)handle);
}
