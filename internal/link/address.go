package link

/*
#include "peer.h"

#define CONTEXT_TYPE "gst.gpu.device"

typedef struct {
	guint version;
	const char *vendor;
	gint id;
	guint64 native;
} Fields;

static Fields read_fields(GstContext *context) {
	Fields f = {1, NULL, -1, 0};
	if (!gst_context_has_context_type(context, CONTEXT_TYPE))
		return f;
	const GstStructure *s = gst_context_get_structure(context);
	f.vendor = gst_structure_get_string(s, "vendor");
	gst_structure_get_uint(s, "version", &f.version);
	gst_structure_get_int(s, "device-id", &f.id);
	gst_structure_get_uint64(s, "native-context", &f.native);
	return f;
}

static GstContext *write_fields(_GoString_ vendor, gint id, guint64 native, GstObject *cuda, gboolean persistent) {
	GstContext *context = gst_context_new(CONTEXT_TYPE, persistent);
	GstStructure *s = gst_context_writable_structure(context);
	char *name = g_strndup(_GoStringPtr(vendor), _GoStringLen(vendor));
	gst_structure_set(s, "version", G_TYPE_UINT, 1, "vendor", G_TYPE_STRING, name, "device-id", G_TYPE_INT, id,
		"native-context", G_TYPE_UINT64, native, NULL);
	g_free(name);
	if (cuda)
		gst_structure_set(s, "gst.cuda.context", G_OBJECT_TYPE(cuda), cuda, NULL);
	return context;
}

static gint cuda_id(GstObject *cuda) {
	guint id = 0;
	g_object_get(cuda, "cuda-device-id", &id, NULL);
	return id;
}
*/
import "C"

import (
	"errors"
	"fmt"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/shim"
)

// ContextType is the type of our GstContext.
const ContextType = C.CONTEXT_TYPE

// Address names a device in plain values, which mean the same in every Go runtime of the process.
type Address struct {
	Vendor device.Vendor
	ID     int
	// Native is a CUcontext, or zero for the primary context.
	Native device.ContextHandle
	// cuda is the GstCudaContext that keeps Native alive, if there is one. It is borrowed.
	cuda Owner
}

// ContextTypes lists the contexts that can name a device of this vendor, best first.
func ContextTypes(v device.Vendor) []string {
	switch v {
	case device.CPU:
		return []string{ContextType}
	case device.AMD:
		return []string{ContextType, HIP.contextType}
	default:
		return []string{ContextType, CUDA.contextType, HIP.contextType}
	}
}

// Read gives the address in a context of any of the [ContextTypes]. It is valid while the context is.
func Read(c shim.Context) (Address, error) {
	cuda := CUDA.owner(c)
	if f := C.read_fields((*C.GstContext)(c)); f.vendor != nil {
		if f.version != 1 {
			return Address{}, fmt.Errorf("the %s context has version %d, and this build reads 1: "+
				"build all GPU plugins with one release of gstgpu", ContextType, f.version)
		}
		v, err := device.ParseVendor(C.GoString(f.vendor))
		return Address{Vendor: v, ID: int(f.id), Native: device.ContextHandle(f.native), cuda: cuda}, err
	}
	if cuda != nil {
		native := C.gstgpu_peer_cuda_handle(CUDA.functions(), (*C.GstObject)(cuda))
		return Address{device.NVIDIA, int(C.cuda_id((*C.GstObject)(cuda))), device.ContextHandle(native), cuda}, nil
	}
	if hip := HIP.owner(c); hip != nil {
		return hipAddress(hip), nil
	}
	return Address{}, errors.New("the context names no device: it must be a " + ContextType +
		" with a vendor field, a gst.cuda.context or a gst.hip.device")
}

// Open opens the device.
func (a Address) Open() (*device.Device, error) {
	if a.Native == 0 {
		return device.Open(a.Vendor, a.ID)
	}
	if a.cuda == nil {
		return device.Adopt(a.Vendor, a.Native, nil)
	}
	release := func() { C.gst_object_unref(C.gpointer(a.cuda)) }
	C.gst_object_ref(C.gpointer(a.cuda))
	d, err := device.Adopt(a.Vendor, a.Native, release)
	if err != nil {
		release()
	}
	return d, err
}

// NewContext gives a persistent context that names d, for the caller to unref.
func NewContext(d *device.Device) shim.Context { return shim.Context(newContext(d, nil, C.TRUE)) }

func newContext(d *device.Device, cuda Owner, persistent C.gboolean) *C.GstContext {
	info := d.Info()
	return C.write_fields(info.Vendor.String(), C.gint(info.ID), C.guint64(d.Context()), (*C.GstObject)(cuda), persistent)
}
