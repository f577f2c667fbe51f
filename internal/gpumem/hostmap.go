package gpumem

// #include "block.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/report"
)

//export gstgpuMap
func gstgpuMap(memory *C.GstGpuBlock, flags C.GstMapFlags) C.guint64 {
	defer report.Guard(nil)
	if err := (*block)(memory).backing().keepPromise(); err != nil {
		report.Warnf(nil, "cannot map memory: %v", err)
		return 0
	}
	address, err := (*block)(memory).mapFor(flags)
	if err != nil {
		(*block)(memory).report(fmt.Errorf("cannot map memory: %w", err))
		return 0
	}
	return address
}

//export gstgpuUnmap
func gstgpuUnmap(memory *C.GstGpuBlock, flags C.GstMapFlags) {
	defer report.Guard(nil)
	if b := (*block)(memory); flags&C.GST_MAP_WRITE != 0 && b.isMirroredFor(flags) {
		if err := b.backing().writeBack(); err != nil {
			b.report(fmt.Errorf("cannot upload what the host wrote: %w", err))
		}
	}
}

// isMirroredFor reports whether a map with these flags gives a copy on the host.
func (b *block) isMirroredFor(flags C.GstMapFlags) bool {
	return b.pinned == 0 && !b.synchronous() && flags&C.GST_MAP_GPU == 0
}

func (b *block) mapFor(flags C.GstMapFlags) (C.guint64, error) {
	o, write := b.backing(), flags&C.GST_MAP_WRITE != 0
	switch {
	case b.isMirroredFor(flags):
		return o.mapMirror(write)
	case write:
		b.setMirrored(false)
	case flags&C.GST_MAP_GPU != 0 && flags&C.GST_MAP_GPU_NO_WAIT != 0:
		_, err := b.pending(o.dev, false)
		return b.address, err
	}
	return b.address, b.await(o.dev, write)
}

// mapMirror gives the address of the host's copy of the block, and downloads it first if it is stale. It does so for a
// writer too, which may change only a part.
func (o *backing) mapMirror(write bool) (C.guint64, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	b, err := o.block, o.failure
	if o.failure = nil; err != nil {
		return 0, err
	}
	if o.mirror.bytes == nil {
		// The mirror of the application's memory is not pinned: it lasts only one frame, and to free pinned memory the
		// driver spins until the GPU is idle.
		if o.mirror, err = newMirror(o.dev, int(b.memory().maxsize), !o.lent); err != nil {
			return 0, err
		}
	}
	if !b.setMirrored(true) {
		err = b.withStream(o.dev, false, func(s *device.Stream) error { return o.mirror.fill(s, device.Pointer(b.address)) })
	} else if write {
		err = b.await(o.dev, false) // the last upload may still be reading the mirror
	}
	if err != nil {
		b.setMirrored(false)
		return 0, err
	}
	if write {
		o.writers++
	}
	return C.guint64(uintptr(unsafe.Pointer(unsafe.SliceData(o.mirror.bytes)))), nil
}

// writeBack queues the upload when the last writer unmaps, so the device's copy is always the true one.
func (o *backing) writeBack() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writers--; o.writers > 0 {
		return nil
	}
	b := o.block
	o.failure = b.withStream(o.dev, true, func(s *device.Stream) error { return o.mirror.send(s, device.Pointer(b.address)) })
	b.setMirrored(o.failure == nil)
	return o.failure
}
