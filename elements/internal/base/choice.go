package base

/*
#include <gst/gst.h>

#define CHOICE_TYPE "gst.gpu.choice"

static gboolean ask_peer(GstElement *element, GstPad *pad, gpointer query) { return !gst_pad_peer_query(pad, query); }

static void ask_choice(GstElement *element, int *vendor, int *id) {
	GstContext *context = gst_element_get_context(element, "gst.gpu.device");
	if (context) {
		gst_context_unref(context);
		return;
	}
	GstQuery *query = gst_query_new_context(CHOICE_TYPE);
	gst_element_foreach_sink_pad(element, ask_peer, query);
	gst_query_parse_context(query, &context);
	if (context)
		gst_structure_get(gst_context_get_structure(context), "vendor", G_TYPE_INT, vendor, "device-id", G_TYPE_INT, id, NULL);
	gst_query_unref(query);
}

static gboolean answer_choice(GstQuery *query, int vendor, int id) {
	const char *type;
	if (!gst_query_parse_context_type(query, &type) || !g_str_equal(type, CHOICE_TYPE))
		return FALSE;
	GstContext *context = gst_context_new(CHOICE_TYPE, FALSE);
	gst_structure_set(gst_context_writable_structure(context), "vendor", G_TYPE_INT, vendor, "device-id", G_TYPE_INT, id, NULL);
	gst_query_set_context(query, context);
	gst_context_unref(context);
	return TRUE;
}
*/
import "C"

import (
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/shim"
)

// Inherit gives an element that has neither a choice of device nor a context the choice of the nearest
// element upstream that has one. A pipeline starts from its sinks, so the last element would
// otherwise open the first device before the one with device-id=1 had its turn.
func Inherit(el shim.Element, own object.Choice) object.Choice {
	if own != object.AnyDevice {
		return own
	}
	vendor, id := C.int(own.Vendor), C.int(own.DeviceID)
	C.ask_choice((*C.GstElement)(el), &vendor, &id)
	return object.Choice{Vendor: device.Vendor(vendor), DeviceID: int(id)}
}

// Bequeath answers a context query that comes from [Inherit], if there is a choice to pass on.
func Bequeath(q shim.Query, own object.Choice) bool {
	return own != object.AnyDevice && C.answer_choice((*C.GstQuery)(q), C.int(own.Vendor), C.int(own.DeviceID)) != 0
}
