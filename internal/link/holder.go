package link

import (
	"fmt"
	"sync"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Holder is an element's side of the protocol by which a pipeline shares a device.
// The zero value takes any device.
type Holder struct {
	mu     sync.Mutex // never held across a query or a message
	vendor device.Vendor
	id     int
	idSet  bool
	el     ref.Element
	links  *Set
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
func (h *Holder) Ensure(el ref.Element) (*device.Device, error) {
	if links := h.Links(); links != nil {
		return links.Device(), nil
	}
	report.ForgetLoss(el)
	asked, id := h.wanted()
	vendor, err := asked.Resolve()
	if err != nil {
		return nil, report.Settings.Wrap(err)
	}
	decoder := -1
	if id == -1 && (vendor == device.Auto || vendor == device.NVIDIA) {
		decoder = upstreamGPU(el)
	}
	links, foundIn, err := find(el, vendor, id, decoder)
	if err != nil {
		return nil, err
	}
	if links == nil && decoder != -1 {
		// A failure is ignored here: the ordinary search below then runs, and reports its own error if it finds no device
		// either.
		if d, err := device.Open(device.NVIDIA, decoder); err == nil {
			links = NewSet(el, d, Address{provisional: true})
		}
	}
	if links == nil {
		d, err := device.Open(vendor, id)
		if err != nil {
			return nil, report.NotFound.Wrap(err)
		}
		links = NewSet(el, d, Address{provisional: id == -1})
		if why := d.PassedOver(); why != nil && vendor == device.Auto {
			report.PostWarning(el, report.NotFound.Wrap(fmt.Errorf(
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
	report.Infof(el, "using %v device %d (%s)", info.Vendor, info.ID, info.Name)
	if foundIn != ContextType {
		links.Announce()
	}
	links.Advertise()
	return links.Device(), nil
}

// find opens the first suitable device that a context offers, and says which type of context that was. decoder is the
// NVIDIA GPU that feeds the element, or -1. An offer of another NVIDIA GPU is declined if it is only provisional.
func find(el ref.Element, vendor device.Vendor, id, decoder int) (links *Set, contextType string, err error) {
	take := func(c ref.Context) bool {
		at, unreadable := Read(c)
		if unreadable != nil {
			report.Warnf(el, "declining a context: %v", unreadable)
			return false
		}
		if at.Vendor == device.Auto {
			at.Vendor = vendor
		}
		if at.ID == -1 && at.Native == 0 {
			at.ID = id
		}
		at.provisional = at.provisional && id == -1
		awayFromDecoder := at.provisional && decoder != -1 && at.Vendor == device.NVIDIA && at.ID != decoder
		if vendor != device.Auto && vendor != at.Vendor || id != -1 && id != at.ID || awayFromDecoder {
			report.Debugf(el, "declining %v device %d", at.Vendor, at.ID)
			return false
		}
		var d *device.Device
		if d, err = at.Open(); err == nil {
			links = NewSet(el, d, at)
		}
		return true
	}
	for _, contextType := range ContextTypes(vendor) {
		if Find(el, contextType, take) {
			return links, contextType, report.NotFound.Wrap(err)
		}
	}
	return nil, "", nil
}

// Upstream asks the element upstream of a sink pad for a context of this type, and opens the device that it names if the
// holder should move there. It should if the present device is provisional, and upstream has another device or context of
// the same vendor. Otherwise Upstream gives nil. Pass the result to [Holder.Replace].
func (h *Holder) Upstream(sink ref.Pad, contextType string) (better *Set, err error) {
	now := h.Links()
	if now == nil || !now.provisional || contextType == "" {
		return nil, nil
	}
	askUpstream(sink, contextType, func(c ref.Context) {
		at, unreadable := Read(c)
		info := now.dev.Info()
		if unreadable != nil || at.Vendor != info.Vendor || at.ID == info.ID && (at.Native == 0 || at.Native == now.dev.Context()) {
			return
		}
		var d *device.Device
		if d, err = at.Open(); err == nil {
			report.Infof(now.el, "following upstream to %v device %d", at.Vendor, at.ID)
			better = NewSet(now.el, d, at)
		}
	})
	return better, report.NotFound.Wrap(err)
}

// Replace closes the holder's device and keeps another.
func (h *Holder) Replace(links *Set) error {
	h.mu.Lock()
	earlier := h.links
	h.links = links
	h.mu.Unlock()
	return earlier.Close()
}

// SetContext notes a context for a later Ensure. A holder that has a device keeps it.
func (h *Holder) SetContext(el ref.Element, c ref.Context) {
	if c == nil {
		return
	}
	h.mu.Lock()
	h.el = el
	h.mu.Unlock()
	Keep(el, c)
}

// Answer answers a context query about the device or the GL context, once the holder has them.
func (h *Holder) Answer(q ref.Query) bool {
	links := h.Links()
	return links != nil && links.Answer(q)
}

// Links is how package gpumem reaches the CUDA, HIP and GL objects. It is nil before Ensure.
func (h *Holder) Links() *Set {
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
		Forget(el)
	}
	if links != nil {
		if err := links.Close(); err != nil {
			report.Warnf(el, "closing the device: %v", err)
		}
	}
}
