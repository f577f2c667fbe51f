package gpumem

// #include "block.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// hostKind is system memory, and any other that the device cannot reach: all of them map for the host.
type hostKind struct{}

func viaHost(p *port, m *part) error {
	m.kind = hostKind{}
	return m.kind.reach(p, m)
}

func (hostKind) reach(p *port, m *part) error {
	if err := m.mapWith(p, 0); err != nil {
		return err
	}
	m.place, m.host = pageable, unsafe.Pointer(m.mapping.data)
	if p.dev.Info().Vendor == device.CPU {
		m.place, m.address = onDevice, device.Pointer(uintptr(m.host))
	}
	return nil
}

func (hostKind) leave(p *port, m *part) error {
	m.unmap(p)
	return nil
}

func (hostKind) pool(p *user, offered *C.GstBufferPool) (*C.GstBufferPool, error) {
	switch {
	case p.dev.Info().Vendor != device.CPU || p.promises:
		return p.newPool(C.GSTGPU_POOL_PINNED), nil
	case offered != nil && C.gst_buffer_pool_is_active(offered) == 0:
		return retain(offered), nil
	default:
		return p.newPool(C.GSTGPU_POOL_SYSTEM), nil
	}
}

func (m *part) mapWith(p *port, extra C.GstMapFlags) error {
	if m.memory == nil {
		if C.gst_buffer_map(p.buffer, &m.mapping, p.mapFlags()) == 0 {
			return errors.New("cannot map the buffer: GST_DEBUG=3 shows why")
		}
	} else if C.gst_memory_map(m.memory, &m.mapping, p.mapFlags()|extra) == 0 {
		return fmt.Errorf("cannot map the buffer's %s: GST_DEBUG=3 shows why", C.GoString(m.memory.allocator.mem_type))
	}
	return nil
}

func (m *part) unmap(p *port) {
	if m.memory == nil {
		C.gst_buffer_unmap(p.buffer, &m.mapping)
	} else {
		C.gst_memory_unmap(m.memory, &m.mapping)
	}
	m.mapping = C.GstMapInfo{}
}

// blockKind is our device and pinned memory.
type blockKind struct{}

func (blockKind) reach(p *port, m *part) error {
	b := rootOf(m.memory)
	if !b.isOn(p.dev) {
		return viaHost(p, m)
	}
	if b.pinned != 0 && !b.synchronous() {
		m.place, m.host = pinned, unsafe.Add(unsafe.Pointer(b.host), m.memory.offset)
	} else {
		m.place, m.address = onDevice, device.Pointer(b.address)+device.Pointer(m.memory.offset)
	}
	return b.order(p.stream, p.write)
}

func (blockKind) leave(p *port, m *part) error {
	b, when := rootOf(m.memory), lazily
	if p.dev.Adopted() && !b.isOurs() {
		// The event cannot be left for later: this runtime destroys its streams when it closes an adopted context, and
		// another runtime's block may outlive them.
		when = now
	}
	return b.note(p.stream, p.write, when)
}

func (blockKind) pool(p *user, _ *C.GstBufferPool) (*C.GstBufferPool, error) {
	return p.newPool(C.GSTGPU_POOL_DEVICE), nil
}

// peerKind is GStreamer's CUDA or HIP memory. Each such memory has a stream, and other elements either queue their work on
// that stream or wait for it. So our stream waits for theirs before our work, and theirs waits for ours after it.
type peerKind struct{ peer *link.Peer }

// mapPeer is both GST_MAP_CUDA and GST_MAP_HIP.
const mapPeer = C.GST_MAP_FLAG_LAST << 1

// serves reports whether the device can use the part where it is.
func (k *peerKind) serves(p *port, m *part) bool {
	return m.memory.parent == nil && k.peer.Serves(link.OwnerOf(link.Memory(m.memory)), p.dev)
}

func (k *peerKind) reach(p *port, m *part) (err error) {
	if !k.serves(p, m) {
		return viaHost(p, m)
	}
	if err = m.mapWith(p, mapPeer); err != nil {
		return err
	}
	m.place, m.address = onDevice, device.Pointer(uintptr(unsafe.Pointer(m.mapping.data)))
	m.stream = k.peer.Stream(link.Memory(m.memory))
	theirs := p.dev.WrapStream(m.stream)
	if err = p.splice(&theirs, p.stream); err != nil {
		m.unmap(p)
	}
	return err
}

func (k *peerKind) leave(p *port, m *part) error {
	defer m.unmap(p)
	if m.stream == 0 {
		// If the memory has no stream, other elements assume that all work on it is complete.
		return p.stream.Sync()
	}
	theirs := p.dev.WrapStream(m.stream)
	if err := p.splice(p.stream, &theirs); err != nil || !p.write {
		return err
	}
	return k.peer.Written(link.Memory(m.memory))
}

func (k *peerKind) pool(p *user, offered *C.GstBufferPool) (*C.GstBufferPool, error) {
	if offered != nil && C.gst_buffer_pool_is_active(offered) == 0 && k.peer.PoolServes(ref.Pool(offered), p.dev) {
		return retain(offered), nil // its memory is on downstream's own stream, so downstream need not wait
	}
	owner := p.holder.Links().Owner(k.peer)
	if owner == nil {
		return nil, k.peer.Unusable(p.dev)
	}
	return (*C.GstBufferPool)(k.peer.NewPool(owner)), nil
}
