package tensor

/*
#include <gst/video/video.h>

#define META_NAME "GstGpuTensorMeta"
#define ENTRY_NAME(name, i) char name[24]; g_snprintf(name, sizeof name, "tensor-%d", i)

typedef struct {
	GstVideoRectangle source, into;
	int id;
	double scale_x, scale_y, offset_x, offset_y;
} TensorEntry;

// With no tags, the meta is carried by whatever copies the tensor.
static void register_meta(void) {
	if (!gst_meta_get_info(META_NAME))
		gst_meta_register_custom_simple(META_NAME);
}

static void add_meta(GstBuffer *buffer, const TensorEntry *entries, int count, int dropped) {
	GstStructure *s = gst_custom_meta_get_structure(gst_buffer_add_custom_meta(buffer, META_NAME));
	gst_structure_set_static_str(s, "count", G_TYPE_INT, count, "dropped", G_TYPE_INT, dropped, NULL);
	for (int i = 0; i < count; i++) {
		const TensorEntry *e = &entries[i];
		GValue value = G_VALUE_INIT;
		g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE), gst_structure_new_static_str("transform",
			"source-x", G_TYPE_INT, e->source.x, "source-y", G_TYPE_INT, e->source.y,
			"source-width", G_TYPE_INT, e->source.w, "source-height", G_TYPE_INT, e->source.h,
			"x", G_TYPE_INT, e->into.x, "y", G_TYPE_INT, e->into.y,
			"width", G_TYPE_INT, e->into.w, "height", G_TYPE_INT, e->into.h,
			"scale-x", G_TYPE_DOUBLE, e->scale_x, "scale-y", G_TYPE_DOUBLE, e->scale_y,
			"offset-x", G_TYPE_DOUBLE, e->offset_x, "offset-y", G_TYPE_DOUBLE, e->offset_y,
			"id", G_TYPE_INT, e->id, NULL));
		ENTRY_NAME(name, i);
		gst_structure_take_value(s, name, &value);
	}
}

static gboolean read_entry(GstBuffer *buffer, int i, TensorEntry *e) {
	GstCustomMeta *meta = gst_meta_get_info(META_NAME) ? gst_buffer_get_custom_meta(buffer, META_NAME) : NULL;
	ENTRY_NAME(name, i);
	const GValue *value = meta ? gst_structure_get_value(gst_custom_meta_get_structure(meta), name) : NULL;
	return value && GST_VALUE_HOLDS_STRUCTURE(value) && gst_structure_get(gst_value_get_structure(value),
		"source-x", G_TYPE_INT, &e->source.x, "source-y", G_TYPE_INT, &e->source.y,
		"source-width", G_TYPE_INT, &e->source.w, "source-height", G_TYPE_INT, &e->source.h,
		"x", G_TYPE_INT, &e->into.x, "y", G_TYPE_INT, &e->into.y,
		"width", G_TYPE_INT, &e->into.w, "height", G_TYPE_INT, &e->into.h,
		"id", G_TYPE_INT, &e->id, NULL);
}

static GstVideoRegionOfInterestMeta *next_interest(GstBuffer *buffer, gpointer *state) {
	return (void *)gst_buffer_iterate_meta_filtered(buffer, state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE);
}
*/
import "C"

import (
	"image"
	"runtime"
	"unsafe"

	"github.com/go-gst/go-gst/pkg/gst"

	"github.com/gstgpu/gstgpu/internal/shim"
)

// Transform says where one tensor of a batch came from: the part Source of the frame was scaled
// to exactly fill the part Into of the tensor. The rest of the tensor is border.
type Transform struct {
	Source, Into image.Rectangle
	// ID is that of the region-of-interest meta, or -1 for a whole frame.
	ID int
}

// Back gives the place in the frame of a point of the tensor. On both, pixel i covers i to i+1.
func (t Transform) Back(x, y float64) (frameX, frameY float64) {
	return float64(t.Source.Min.X) + (x-float64(t.Into.Min.X))*float64(t.Source.Dx())/float64(t.Into.Dx()),
		float64(t.Source.Min.Y) + (y-float64(t.Into.Min.Y))*float64(t.Source.Dy())/float64(t.Into.Dy())
}

// Transforms reads the meta on a buffer from gputensor. It has an entry for each tensor that holds a
// picture, and those come first in the batch. It is empty for any other buffer.
func Transforms(b *gst.Buffer) []Transform {
	if b == nil {
		return nil
	}
	defer runtime.KeepAlive(b)
	var all []Transform
	var e C.TensorEntry
	for C.read_entry((*C.GstBuffer)(gst.UnsafeBufferToGlibNone(b)), C.int(len(all)), &e) != 0 {
		all = append(all, Transform{rectangle(e.source), rectangle(e.into), int(e.id)})
	}
	return all
}

func rectangle(r C.GstVideoRectangle) image.Rectangle {
	return image.Rect(int(r.x), int(r.y), int(r.x+r.w), int(r.y+r.h))
}

func videoRectangle(r image.Rectangle) C.GstVideoRectangle {
	return C.GstVideoRectangle{x: C.gint(r.Min.X), y: C.gint(r.Min.Y), w: C.gint(r.Dx()), h: C.gint(r.Dy())}
}

func registerMeta() { C.register_meta() }

// batch is the contents of the next meta.
type batch struct {
	entries []C.TensorEntry
	dropped int // regions for which there was no room
}

func (b *batch) reset() { *b = batch{entries: b.entries[:0]} }

func (b *batch) add(t Transform) {
	x, y := t.Back(0, 0)
	b.entries = append(b.entries, C.TensorEntry{
		source: videoRectangle(t.Source), into: videoRectangle(t.Into), id: C.int(t.ID),
		scale_x: C.double(t.Source.Dx()) / C.double(t.Into.Dx()), offset_x: C.double(x),
		scale_y: C.double(t.Source.Dy()) / C.double(t.Into.Dy()), offset_y: C.double(y),
	})
}

func (b *batch) attach(out shim.Buffer) {
	C.add_meta((*C.GstBuffer)(out), unsafe.SliceData(b.entries), C.int(len(b.entries)), C.int(b.dropped))
}

// region is a region-of-interest meta.
type region struct {
	rect image.Rectangle
	kind string
	id   int
}

func appendRegions(to []region, in shim.Buffer) []region {
	var state C.gpointer
	for r := C.next_interest((*C.GstBuffer)(in), &state); r != nil; r = C.next_interest((*C.GstBuffer)(in), &state) {
		// Detectors do store a negative corner in these unsigned fields.
		corner := image.Pt(int(int32(r.x)), int(int32(r.y)))
		rect := image.Rectangle{Min: corner, Max: corner.Add(image.Pt(int(r.w), int(r.h)))}
		to = append(to, region{rect, C.GoString(C.g_quark_to_string(r.roi_type)), int(r.id)})
	}
	return to
}
