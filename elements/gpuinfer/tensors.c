#include "tensors.h"

#include <dlfcn.h>

// These came in GStreamer 1.26.
static gpointer (*new_tensor)(GQuark id, int type, GstBuffer *data, int order, gsize n_dims, gsize *dims);
static GstMeta *(*add_meta)(GstBuffer *);
static void (*set_tensors)(GstMeta *, guint count, gpointer *tensors);

enum { ROW_MAJOR, COLUMN_MAJOR };

gboolean gstgpu_has_tensor_meta(void) {
	static gsize bound;
	if (g_once_init_enter(&bound)) {
		void *library = dlopen("libgstanalytics-1.0.so.0", RTLD_NOW | RTLD_NOLOAD);
		if (library) {
			new_tensor = dlsym(library, "gst_tensor_new_simple");
			add_meta = dlsym(library, "gst_buffer_add_tensor_meta");
			set_tensors = dlsym(library, "gst_tensor_meta_set");
		}
		g_once_init_leave(&bound, TRUE);
	}
	return new_tensor && add_meta && set_tensors;
}

gpointer gstgpu_new_tensor(const char *id, int type, bool column_major, gsize *dims, gsize n_dims, gconstpointer bytes, gsize size) {
	GstBuffer *data = gst_buffer_new_wrapped(g_memdup2(bytes, size), size);
	return new_tensor(g_quark_from_string(id), type, data, column_major ? COLUMN_MAJOR : ROW_MAJOR, n_dims, dims);
}

void gstgpu_add_tensor_meta(GstBuffer *buffer, gpointer *tensors, guint count) {
	set_tensors(add_meta(buffer), count, g_memdup2(tensors, count * sizeof *tensors));
}

GstCaps *gstgpu_caps_with_group(GstCaps *in, const char *name, const char *group) {
	GstCaps *caps = gst_caps_copy(in);
	guint major, minor, micro, nano;
	gst_version(&major, &minor, &micro, &nano);
	g_autofree char *text = g_strdup_printf("tensorgroups,%s=%s", name, group);
	g_autoptr(GstStructure) own = minor >= 28 ? gst_structure_from_string(text, NULL) : NULL;
	g_autoptr(GstStructure) earlier = NULL;
	if (!own)
		return caps;
	if (gst_structure_get(gst_caps_get_structure(in, 0), TENSORS_FIELD, GST_TYPE_STRUCTURE, &earlier, NULL))
		gst_structure_set_value(earlier, name, gst_structure_get_value(own, name));
	gst_caps_set_simple(caps, TENSORS_FIELD, GST_TYPE_STRUCTURE, earlier ? earlier : own, NULL);
	return caps;
}
