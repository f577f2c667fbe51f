// Package link ties an element's device to what GStreamer's other elements share: contexts, and the
// objects of its CUDA, HIP and GL libraries.
package link

// #include "link.h"
import "C"

import (
	"sync"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Set is an element's device, with the objects that stand for it in other libraries.
type Set struct {
	el  ref.Element
	dev *device.Device
	// provisional is as in [Address].
	provisional bool

	mu     sync.Mutex
	closed bool
	owners map[*Peer]Owner // a reference each; nil where the peer cannot serve
	gl     glObjects
}

// NewSet takes ownership of d. from is the address that d was opened from. If the element opened d itself, from names no
// device and only says whether the choice is provisional.
func NewSet(el ref.Element, d *device.Device, from Address) *Set {
	s := &Set{el: el, dev: d, provisional: from.provisional, owners: map[*Peer]Owner{}}
	if CUDA.Serves(from.cuda, d) {
		s.owners[CUDA] = Owner(C.gst_object_ref(C.gpointer(from.cuda)))
	}
	return s
}

// Device gives the device, which is open until Close.
func (s *Set) Device() *device.Device { return s.dev }

// Owner gives the peer's object for the device, valid until Close, or nil if the peer cannot use the device.
func (s *Set) Owner(p *Peer) Owner {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ownerLocked(p)
}

func (s *Set) ownerLocked(p *Peer) Owner {
	o, known := s.owners[p]
	if known || s.closed {
		return o
	}
	if !Kept(s.el, p.ContextType, func(c ref.Context) bool {
		kept := p.owner(c)
		if p.Serves(kept, s.dev) {
			o = Owner(C.gst_object_ref(C.gpointer(kept)))
		}
		return o != nil
	}) {
		o = p.newOwner(s.dev)
	}
	s.owners[p] = o
	return o
}

// context gives a context of the type for the caller to unref, or nil.
func (s *Set) context(contextType string) *C.GstContext {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	if contextType == ContextType {
		var keeper Owner
		if s.dev.Adopted() {
			keeper = s.owners[CUDA]
		}
		return newContext(s.dev, keeper, C.FALSE, s.provisional)
	}
	for _, p := range []*Peer{CUDA, HIP} {
		if contextType == p.ContextType && s.ownerLocked(p) != nil {
			return C.gstgpu_peer_context(p.functions(), (*C.GstObject)(s.owners[p]))
		}
	}
	return nil
}

// Announce posts have-context for the device.
func (s *Set) Announce() {
	if c := s.context(ContextType); c != nil {
		C.gstgpu_announce((*C.GstElement)(s.el), c)
	}
}

// Advertise leaves the device's CUDA context with the pipeline. A decoder that decodebin plugs later
// cannot query us yet, and would otherwise make a second context.
func (s *Set) Advertise() {
	if c := s.context(CUDA.ContextType); c != nil {
		leaveWithBin(s.el, c)
		C.gst_context_unref(c)
	}
}

// Answer answers a context query if it can.
func (s *Set) Answer(q ref.Query) bool {
	query := (*C.GstQuery)(q)
	var contextType *C.gchar
	if query._type != C.GST_QUERY_CONTEXT || C.gst_query_parse_context_type(query, &contextType) == 0 {
		return false
	}
	c := s.context(C.GoString(contextType))
	if c == nil {
		return s.answerGL(query)
	}
	C.gst_query_set_context(query, c)
	C.gst_context_unref(c)
	return true
}

// Close drops the device and the other objects.
func (s *Set) Close() error {
	s.mu.Lock()
	owners, gl := s.owners, s.gl
	s.owners, s.gl, s.closed = nil, glObjects{}, true
	s.mu.Unlock()
	gl.unref()
	for _, o := range owners {
		if o != nil {
			C.gst_object_unref(C.gpointer(o))
		}
	}
	return s.dev.Close()
}
