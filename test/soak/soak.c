#include "_cgo_export.h"

static GstPadProbeReturn read_buffer(GstPad *pad, GstPadProbeInfo *info, gpointer data) {
	Seen *seen = data;
	GstMapInfo map;
	if (gst_buffer_map(GST_PAD_PROBE_INFO_BUFFER(info), &map, GST_MAP_READ)) {
		for (gsize i = 0; i < map.size; i += 61)
			seen->hash = seen->hash * 33 + map.data[i];
		gst_buffer_unmap(GST_PAD_PROBE_INFO_BUFFER(info), &map);
		g_atomic_int_inc(&seen->frames);
	}
	return GST_PAD_PROBE_OK;
}

Seen soak_watch(GstPad *pad) {
	Seen *seen = g_object_get_data(G_OBJECT(pad), "soak-seen");
	if (!seen) {
		g_object_set_data_full(G_OBJECT(pad), "soak-seen", seen = g_new0(Seen, 1), g_free);
		gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, read_buffer, seen, NULL);
	}
	guint frames = g_atomic_int_get(&seen->frames);
	return (Seen){frames, seen->hash};
}

static GstPadProbeReturn call_go(GstPad *pad, GstPadProbeInfo *info, gpointer handle) {
	soakProbe((uintptr_t)handle, GST_PAD_PROBE_INFO_BUFFER(info));
	return GST_PAD_PROBE_OK;
}

static void forget_handle(gpointer handle) { soakProbeRemoved((uintptr_t)handle); }

void soak_add_probe(GstPad *pad, uintptr_t handle) { gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, call_go, (gpointer)handle, forget_handle); }

char *soak_live_objects(void) {
	GList *tracers = gst_tracing_get_active_tracers();
	if (!tracers)
		return g_strdup("the leak tracer is not running");
	GstStructure *report;
	g_signal_emit_by_name(tracers->data, "get-live-objects", &report);
	const GValue *list = gst_structure_get_value(report, "live-objects-list");
	GString *text = g_string_new("");
	for (guint i = 0; i < gst_value_list_get_size(list); i++) {
		const GValue *object = gst_structure_get_value(gst_value_get_structure(gst_value_list_get_value(list, i)), "object");
		if (G_VALUE_HOLDS(object, GST_TYPE_PLUGIN) || G_VALUE_HOLDS(object, GST_TYPE_PLUGIN_FEATURE))
			continue; // The registry keeps them.
		gchar *about = gst_info_strdup_printf("%s %" GST_PTR_FORMAT, G_VALUE_TYPE_NAME(object), g_value_peek_pointer(object));
		g_string_append_printf(text, "%.200s\n", about);
		g_free(about);
	}
	// The report is not freed, since that would drop references which the tracer never took.
	g_list_free_full(tracers, gst_object_unref);
	return g_string_free(text, FALSE);
}

GstBuffer *soak_ref_buffer(GstBuffer *b) { return gst_buffer_ref(b); }

void soak_unref_buffer(GstBuffer *b) { gst_buffer_unref(b); }
