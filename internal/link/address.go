package link

// #include "address.h"
import "C"

import (
	"errors"
	"fmt"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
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
	// provisional says that the device is only a default, which nobody chose for our elements. They may therefore move to
	// the device that their decoder uses.
	provisional bool
}

// ContextTypes lists the contexts that can name a device of this vendor, best first.
func ContextTypes(v device.Vendor) []string {
	switch v {
	case device.CPU:
		return []string{ContextType}
	case device.AMD:
		return []string{ContextType, HIP.ContextType}
	default:
		return []string{ContextType, CUDA.ContextType, HIP.ContextType}
	}
}

// Read gives the address in a context of any of the [ContextTypes]. It is valid while the context is.
func Read(c ref.Context) (Address, error) {
	cuda := CUDA.owner(c)
	if f := C.gstgpu_read_fields((*C.GstContext)(c)); f.vendor != nil {
		if f.version != 1 {
			return Address{}, fmt.Errorf("the %s context has version %d, and this build reads 1: "+
				"build all GPU plugins with one release of gstgpu", ContextType, f.version)
		}
		v, err := device.ParseVendor(C.GoString(f.vendor))
		return Address{Vendor: v, ID: int(f.id), Native: device.ContextHandle(f.native), cuda: cuda, provisional: f.provisional != 0}, err
	}
	if cuda != nil {
		native := C.gstgpu_peer_cuda_handle(CUDA.functions(), (*C.GstObject)(cuda))
		return Address{device.NVIDIA, int(C.gstgpu_cuda_id((*C.GstObject)(cuda))), device.ContextHandle(native), cuda, true}, nil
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
	// A GstCudaContext that we made ourselves holds the device open. If the device held a reference to it in turn, neither
	// would ever be freed.
	if a.cuda == nil || isWrapper(a.cuda, a.Native) {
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

// OpenContext opens the device that a context names, for the caller to close.
func OpenContext(c ref.Context) (*device.Device, error) {
	if c == nil {
		return nil, errors.New("no context was given: a pipeline has one only from READY on")
	}
	at, err := Read(c)
	if err != nil {
		return nil, err
	}
	return at.Open()
}

// NewContext gives a persistent context that names d, for the caller to unref.
func NewContext(d *device.Device) ref.Context { return ref.Context(newContext(d, nil, C.TRUE, false)) }

func newContext(d *device.Device, cuda Owner, persistent C.gboolean, provisional bool) *C.GstContext {
	info := d.Info()
	vendor := C.CString(info.Vendor.String())
	defer C.g_free(C.gpointer(vendor))
	context := C.gstgpu_write_fields(vendor, C.gint(info.ID), C.guint64(d.Context()), (*C.GstObject)(cuda), persistent)
	if provisional {
		C.gstgpu_mark_provisional(context)
	}
	return context
}
