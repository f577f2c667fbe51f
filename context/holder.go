package gpucontext

import (
	"fmt"
	"sync"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/shim"
)

// Holder is an element's side of the protocol. Package elements uses it; programs do not.
// The zero value takes any device.
type Holder struct {
	mu     sync.Mutex // never held across a query or a message
	vendor device.Vendor
	id     int
	idSet  bool
	el     shim.Element
	links  *link.Set
}

// Want limits the next Ensure to a vendor and, unless id is -1, to one of its devices.
func (h *Holder) Want(v device.Vendor, id int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.vendor, h.id, h.idSet = v, id, id != -1
}

func (h *Holder) wanted() (device.Vendor, int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.idSet {
		return h.vendor, -1
	}
	return h.vendor, h.id
}

// Ensure finds or opens the device, which the holder keeps until Release.
func (h *Holder) Ensure(el shim.Element) (*device.Device, error) {
	if links := h.Links(); links != nil {
		return links.Device(), nil
	}
	shim.ForgetLoss(el)
	asked, id := h.wanted()
	vendor, err := asked.Resolve()
	if err != nil {
		return nil, shim.Settings.Wrap(err)
	}
	links, foundIn, err := find(el, vendor, id)
	if err != nil {
		return nil, err
	}
	if links == nil {
		d, err := device.Open(vendor, id)
		if err != nil {
			return nil, shim.NotFound.Wrap(err)
		}
		links = link.NewSet(el, d, link.Address{})
		if why := d.PassedOver(); why != nil && vendor == device.Auto {
			shim.PostWarning(el, shim.NotFound.Wrap(fmt.Errorf(
				"running on the CPU (set vendor=cpu or GST_GPU_VENDOR=cpu to choose that): %w", why)))
		}
	}
	h.mu.Lock()
	first := h.links
	if first == nil {
		h.el, h.links = el, links
	}
	h.mu.Unlock()
	if first != nil {
		return first.Device(), links.Close()
	}
	info := links.Device().Info()
	shim.Infof(el, "using %v device %d (%s)", info.Vendor, info.ID, info.Name)
	if foundIn != Type {
		links.Announce()
	}
	links.Advertise()
	return links.Device(), nil
}

// find opens the first suitable device that is on offer, and says in which type of context it was.
func find(el shim.Element, vendor device.Vendor, id int) (links *link.Set, contextType string, err error) {
	take := func(c shim.Context) bool {
		at, unreadable := link.Read(c)
		if unreadable != nil {
			shim.Warnf(el, "declining a context: %v", unreadable)
			return false
		}
		if at.Vendor == device.Auto {
			at.Vendor = vendor
		}
		if at.ID == -1 && at.Native == 0 {
			at.ID = id
		}
		if vendor != device.Auto && vendor != at.Vendor || id != -1 && id != at.ID {
			shim.Debugf(el, "declining %v device %d", at.Vendor, at.ID)
			return false
		}
		var d *device.Device
		if d, err = at.Open(); err == nil {
			links = link.NewSet(el, d, at)
		}
		return true
	}
	for _, contextType := range link.ContextTypes(vendor) {
		if link.Find(el, contextType, take) {
			return links, contextType, shim.NotFound.Wrap(err)
		}
	}
	return nil, "", nil
}

// SetContext notes a context for a later Ensure. A holder that has a device keeps it.
func (h *Holder) SetContext(el shim.Element, c shim.Context) {
	if c == nil {
		return
	}
	h.mu.Lock()
	h.el = el
	h.mu.Unlock()
	link.Keep(el, c)
}

// Answer answers a context query about the device or the GL context, once the holder has them.
func (h *Holder) Answer(_ shim.Element, q shim.Query) bool {
	links := h.Links()
	return links != nil && links.Answer(q)
}

// Links is how package memory reaches the CUDA, HIP and GL objects. It is nil before Ensure.
func (h *Holder) Links() *link.Set {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.links
}

// Release closes the device and forgets the contexts that are not persistent.
func (h *Holder) Release() {
	h.mu.Lock()
	el, links := h.el, h.links
	h.el, h.links = nil, nil
	h.mu.Unlock()
	if el != nil {
		link.Forget(el)
	}
	if links != nil {
		if err := links.Close(); err != nil {
			shim.Warnf(el, "closing the device: %v", err)
		}
	}
}
