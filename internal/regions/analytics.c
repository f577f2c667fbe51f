#include "analytics.h"

#include <dlfcn.h>

// open_library looks beside libgstvideo, which may be in a folder that the loader does not search. A library from
// elsewhere could belong to another GStreamer.
static void *open_library(void) {
	const char *name = "libgstanalytics-1.0.so.0";
	void *library = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
	Dl_info video;
	if (library || !dladdr(gst_video_format_to_string(GST_VIDEO_FORMAT_NV12), &video))
		return library;
	g_autofree char *folder = g_path_get_dirname(video.dli_fname), *path = g_build_filename(folder, name, NULL);
	return dlopen(path, RTLD_NOW);
}

static gboolean bind(Analytics *a) {
	void *library = open_library();
	GType (*api)(void);
	guintptr (*detection)(void), (*classification)(void), (*track)(void);
	const struct {
		const char *name;
		void *function;
	} symbols[] = {
		{"gst_analytics_relation_meta_api_get_type", &api},
		{"gst_analytics_od_mtd_get_mtd_type", &detection},
		{"gst_analytics_cls_mtd_get_mtd_type", &classification},
		{"gst_analytics_tracking_mtd_get_mtd_type", &track},
		{"gst_buffer_add_analytics_relation_meta_full", &a->add_meta},
		{"gst_analytics_relation_get_length", &a->length},
		{"gst_analytics_relation_meta_iterate", &a->iterate},
		{"gst_analytics_relation_meta_get_direct_related", &a->related},
		{"gst_analytics_relation_meta_get_relation", &a->relation},
		{"gst_analytics_relation_meta_set_relation", &a->relate},
		{"gst_analytics_mtd_get_mtd_type", &a->kind},
		{"gst_analytics_relation_meta_get_mtd_data", &a->data},
		{"gst_analytics_relation_meta_add_od_mtd", &a->add_detection},
		{"gst_analytics_od_mtd_get_location", &a->location},
		{"gst_analytics_od_mtd_get_obj_type", &a->object_type},
		{"gst_analytics_relation_meta_add_cls_mtd", &a->add_classes},
		{"gst_analytics_cls_mtd_get_length", &a->class_count},
		{"gst_analytics_cls_mtd_get_level", &a->class_level},
		{"gst_analytics_cls_mtd_get_quark", &a->class_quark},
		{"gst_analytics_relation_meta_add_tracking_mtd", &a->add_track},
		{"gst_analytics_tracking_mtd_get_info", &a->track_info},
	};
	for (gsize i = 0; i < G_N_ELEMENTS(symbols); i++) {
		void *address = library ? dlsym(library, symbols[i].name) : NULL;
		if (!address)
			return FALSE;
		memcpy(symbols[i].function, &address, sizeof address);
	}
	a->tilted_location = dlsym(library, "gst_analytics_od_mtd_get_oriented_location");
	a->api = api(), a->detection = detection(), a->classification = classification(), a->track = track();
	return TRUE;
}

const Analytics *gstgpu_analytics(void) {
	enum { ABSENT = 1, PRESENT };
	static Analytics analytics;
	static gsize state;
	if (g_once_init_enter(&state))
		g_once_init_leave(&state, bind(&analytics) ? PRESENT : ABSENT);
	return state == PRESENT ? &analytics : NULL;
}
