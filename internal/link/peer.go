package link

/*
#cgo pkg-config: gstreamer-video-1.0
#cgo LDFLAGS: -ldl
#include <stdlib.h>
#include "peer.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime/cgo"
	"sync"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Borrowed pointers.
type (
	Owner     unsafe.Pointer // GstCudaContext or GstHipDevice
	Memory    unsafe.Pointer // GstMemory
	Structure unsafe.Pointer // GstStructure
)

// Peer is one of GStreamer's own GPU libraries.
type Peer struct {
	// ContextType is the type of the GstContext that holds the library's object for a device.
	ContextType      string
	field, ownerType string
	// These are for the error message when the library is missing. since is the first release of GStreamer that will do.
	name, library, since string
	// functions gives nil where the library is missing.
	functions func() *C.GstGpuPeer
}

// The peers.
var (
	CUDA = &Peer{
		ContextType: "gst.cuda.context", field: "gst.cuda.context", ownerType: "GstCudaContext",
		name: "CUDA", library: "libgstcuda", since: "1.24",
		functions: sync.OnceValue(func() *C.GstGpuPeer { return C.gstgpu_peer_load_cuda() }),
	}
	HIP = &Peer{
		ContextType: "gst.hip.device", field: "device", ownerType: "GstHipDevice",
		name: "HIP", library: "libgsthip", since: "1.28",
		functions: sync.OnceValue(func() *C.GstGpuPeer { return C.gstgpu_peer_load_hip() }),
	}
)

// owner gives the peer's object in a context, or nil.
func (p *Peer) owner(c ref.Context) Owner {
	field, typeName := C.CString(p.field), C.CString(p.ownerType)
	defer C.free(unsafe.Pointer(field))
	defer C.free(unsafe.Pointer(typeName))
	o := C.gstgpu_peer_from_context((*C.GstContext)(c), field, typeName)
	if o == nil || p.functions() == nil {
		return nil
	}
	return Owner(o)
}

// Serves reports whether memory of this owner can be used on d as it is.
func (p *Peer) Serves(o Owner, d *device.Device) bool {
	if o == nil || !p.Suits(d) {
		return false
	}
	if p == CUDA {
		return device.ContextHandle(C.gstgpu_peer_cuda_handle(p.functions(), (*C.GstObject)(o))) == d.Context()
	}
	at := hipAddress(o)
	return at.Vendor == d.Info().Vendor && at.ID == d.Info().ID
}

// Suits reports whether the library is there and works in the same context as d.
func (p *Peer) Suits(d *device.Device) bool {
	switch backend := d.Info().Backend; {
	case p == CUDA && backend == "cuda":
		return p.functions() != nil
	case p == HIP && backend == "hip":
		return hipOnAMD()
	case p == HIP && backend == "cuda" && !d.Adopted():
		return hipOnNVIDIA()
	}
	return false
}

// libgsthip needs each vendor's runtime library, which a host that has only the driver lacks.
var hipOnAMD, hipOnNVIDIA = hipLoads(C.GSTGPU_HIP_AMD), hipLoads(C.GSTGPU_HIP_NVIDIA)

func hipLoads(vendor C.int) func() bool {
	return sync.OnceValue(func() bool { return HIP.functions() != nil && C.gstgpu_peer_hip_load(HIP.functions(), vendor) != 0 })
}

// Unusable is the error for a pipeline that insists on the peer's memory when d cannot use it.
func (p *Peer) Unusable(d *device.Device) error {
	info := d.Info()
	return report.NotFound.Wrap(fmt.Errorf("cannot use %s memory, as %s is missing or cannot share %v device %d (%s): "+
		"install gst-plugins-bad %s or later and run on a GPU that it supports, or ask for other memory",
		p.name, p.library, info.Vendor, info.ID, info.Name, p.since))
}

// WorksElsewhere reports whether the element upstream of a sink pad uses this library on another device or in another
// context, so that its memory cannot be used on d.
func (p *Peer) WorksElsewhere(sink ref.Pad, d *device.Device) (elsewhere bool) {
	askUpstream(sink, p.ContextType, func(c ref.Context) {
		theirs := p.owner(c)
		elsewhere = theirs != nil && !p.Serves(theirs, d)
	})
	return elsewhere
}

func hipAddress(o Owner) Address {
	at := Address{Vendor: device.AMD, ID: int(C.gstgpu_peer_hip_id(HIP.functions(), (*C.GstObject)(o))), provisional: true}
	if C.gstgpu_peer_hip_vendor(HIP.functions(), (*C.GstObject)(o)) == C.GSTGPU_HIP_NVIDIA {
		at.Vendor = device.NVIDIA
	}
	return at
}

// wrappers has a weak reference to the GstCudaContext of each CUcontext. GStreamer's elements compare
// these objects, not the handles in them, and copy frames between two that differ.
var wrappers = struct {
	sync.Mutex
	of map[device.ContextHandle]*C.GWeakRef
}{of: map[device.ContextHandle]*C.GWeakRef{}}

// isWrapper reports whether o is this runtime's own wrapper of a context.
func isWrapper(o Owner, native device.ContextHandle) bool {
	wrappers.Lock()
	var ours C.gpointer
	if weak := wrappers.of[native]; weak != nil {
		ours = C.g_weak_ref_get(weak)
	}
	wrappers.Unlock()
	if ours != nil {
		C.gst_object_unref(ours)
	}
	return Owner(ours) == o
}

// newOwner gives a reference to an object that stands for d, or nil.
func (p *Peer) newOwner(d *device.Device) Owner {
	if !p.Suits(d) {
		return nil
	}
	info := d.Info()
	if p == HIP {
		vendor := C.int(C.GSTGPU_HIP_AMD)
		if info.Vendor == device.NVIDIA {
			vendor = C.GSTGPU_HIP_NVIDIA
		}
		return Owner(C.gstgpu_peer_new_hip(p.functions(), vendor, C.guint(info.ID)))
	}
	wrappers.Lock()
	defer wrappers.Unlock()
	weak := wrappers.of[d.Context()]
	if weak == nil {
		weak = (*C.GWeakRef)(C.g_malloc0(C.sizeof_GWeakRef))
		wrappers.of[d.Context()] = weak
	}
	o := Owner(C.g_weak_ref_get(weak))
	if o == nil {
		hold := C.guintptr(cgo.NewHandle(d.Retain()))
		o = Owner(C.gstgpu_peer_wrap_cuda(p.functions(), C.guintptr(d.Context()), C.int(info.ID), hold))
		C.g_weak_ref_set(weak, C.gpointer(o))
	}
	return o
}

//export gstgpuReleaseHold
func gstgpuReleaseHold(hold C.guintptr) {
	defer report.Guard(nil)
	h := cgo.Handle(hold)
	defer h.Delete()
	if d, ok := h.Value().(*device.Device); ok {
		if err := d.Close(); err != nil {
			report.Warnf(nil, "closing the device of a CUDA context: %v", err)
		}
	}
}

// NewPool makes a pool of the peer's memory, which the caller unrefs.
func (p *Peer) NewPool(o Owner) ref.Pool {
	return ref.Pool(C.gstgpu_peer_new_pool(p.functions(), (*C.GstObject)(o)))
}

// Configure adds to a pool's configuration what the peer's memory needs.
func (p *Peer) Configure(pool ref.Pool, config Structure) {
	C.gstgpu_peer_configure(p.functions(), (*C.GstBufferPool)(pool), (*C.GstStructure)(config))
}

// PoolServes reports whether a pool is the peer's, and its memory can be used on d.
func (p *Peer) PoolServes(pool ref.Pool, d *device.Device) bool {
	return p.Suits(d) && p.Serves(Owner(C.gstgpu_peer_pool_owner(p.functions(), (*C.GstBufferPool)(pool))), d)
}

// OwnerOf gives the owner of a peer's memory.
func OwnerOf(m Memory) Owner { return Owner((*C.GstGpuPeerMemory)(m).owner) }

// Stream gives the stream that orders work on the peer's memory; zero is the default stream.
func (p *Peer) Stream(m Memory) device.StreamHandle {
	return device.StreamHandle(C.gstgpu_peer_stream(p.functions(), (*C.GstMemory)(m)))
}

// Written tells the library that a write has just been queued on the memory's stream. Only HIP needs that: CUDA memory
// learns it from the flags of the map.
func (p *Peer) Written(m Memory) error {
	if C.gstgpu_peer_written(p.functions(), (*C.GstMemory)(m)) == 0 {
		return errors.New("libgsthip could not record an event: GST_DEBUG=hip*:3 shows why")
	}
	return nil
}
