#include "_cgo_export.h"

// GStreamer reads this from a library that it has opened.
GST_PLUGIN_EXPORT GstPluginDesc gst_plugin_desc = {.plugin_init = gstgpuLoad};

// GModule calls this on opening the library, before GStreamer reads anything. Go starts on a thread of
// its own, and a call into Go waits for it, so the description is complete on return.
GST_PLUGIN_EXPORT const char *g_module_check_init(void *module) {
	return gstgpuDescribe(&gst_plugin_desc) ? NULL : "the library exports no plugin: call Export from an init function";
}

// Forgets a library of this name that is known but not loaded. Returns FALSE if one is loaded.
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
