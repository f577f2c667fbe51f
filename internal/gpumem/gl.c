#include "gl.h"

#include "_cgo_export.h"

GstGpuTexture gstgpu_gl_describe(GstMemory *memory) {
	GstGLMemory *gl = (GstGLMemory *)memory;
	GstGLFormat format;
	guint type;
	gst_gl_format_type_from_sized_gl_format(gl->tex_format, &format, &type);
	guint texel = gst_gl_format_type_n_bytes(format, type);
	gboolean plain = gl->tex_target == GST_GL_TEXTURE_TARGET_2D || gl->tex_target == GST_GL_TEXTURE_TARGET_RECTANGLE;
	// CUDA and HIP can register only textures with 1, 2 or 4 channels of whole bytes.
	gboolean whole = format == GST_GL_RED || format == GST_GL_RG || (format == GST_GL_RGBA && gl->tex_format != GST_GL_RGB10_A2);
	// GStreamer cannot read the old luminance formats into a buffer.
	gboolean readable = format != GST_GL_LUMINANCE && format != GST_GL_LUMINANCE_ALPHA;
	return (GstGpuTexture){
		.texture = gl->tex_id,
		.target = plain && whole ? gst_gl_texture_target_to_gl(gl->tex_target) : 0,
		.row_bytes = (gsize)gl->tex_width * texel,
		.rows = gst_gl_memory_get_texture_height(gl),
		.padded = memory->offset || gl->valign.padding_top || gl->valign.padding_left,
		.has_buffer = readable && gst_is_gl_memory_pbo(memory) && ((GstGLMemoryPBO *)memory)->pbo,
	};
}

static void run(GstGLContext *context, gpointer task) { gstgpuRunTask((guintptr)task); }

void gstgpu_gl_run(GstGLContext *context, guintptr task) { gst_gl_context_thread_add(context, run, (gpointer)task); }

guintptr gstgpu_gl_registration(GstMemory *memory, GQuark key) {
	return (guintptr)gst_mini_object_get_qdata(GST_MINI_OBJECT(memory), key);
}

static void unregister(gpointer registration) { gstgpuUnregister((guintptr)registration); }

void gstgpu_gl_set_registration(GstMemory *memory, GQuark key, guintptr registration) {
	gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), key, (gpointer)registration, unregister);
}

gboolean gstgpu_gl_mark(GstGLContext *context, GQuark key) {
	return g_object_replace_qdata(G_OBJECT(context), key, NULL, context, NULL, NULL);
}

gboolean gstgpu_gl_is_marked(GstGLContext *context, GQuark key) { return g_object_get_qdata(G_OBJECT(context), key) != NULL; }

static GstMemory *pixel_buffer(GstMemory *memory) { return (GstMemory *)((GstGLMemoryPBO *)memory)->pbo; }

guint gstgpu_gl_begin(GstMemory *memory, gboolean texture, GstMapFlags flags, GstMapInfo *map) {
	// Bring the pixel buffer up to date from the texture. This does nothing while an upload is pending, as the buffer is
	// then the newer of the two.
	if (!texture && (flags & GST_MAP_READ))
		gst_gl_memory_pbo_download_transfer((GstGLMemoryPBO *)memory);
	return gst_memory_map(texture ? memory : pixel_buffer(memory), map, flags | GST_MAP_GL) ? *(guint *)map->data : 0;
}

void gstgpu_gl_end(GstMemory *memory, gboolean texture, GstMapInfo *map) {
	gboolean wrote = map->flags & GST_MAP_WRITE;
	gst_memory_unmap(texture ? memory : pixel_buffer(memory), map);
	if (!wrote)
		return;
	// Of the texture and the pixel buffer, the one that was not written is now stale, whichever transfer was pending
	// before.
	GST_MINI_OBJECT_FLAG_UNSET(memory, GST_GL_BASE_MEMORY_TRANSFER_NEED_UPLOAD | GST_GL_BASE_MEMORY_TRANSFER_NEED_DOWNLOAD);
	GST_MINI_OBJECT_FLAG_SET(memory, texture ? GST_GL_BASE_MEMORY_TRANSFER_NEED_DOWNLOAD : GST_GL_BASE_MEMORY_TRANSFER_NEED_UPLOAD);
}
