package gpumem

/*
#cgo pkg-config: gstreamer-video-1.0
#include "block.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime/cgo"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/report"
)

// block is our GstMemory. It lives in C, and may belong to another Go runtime.
type block C.GstGpuBlock

// rootOf gives the block behind one of our memories. For a memory from gst_memory_share, that is its parent.
func rootOf(m *C.GstMemory) *block {
	if m.parent != nil {
		m = m.parent
	}
	return (*block)(unsafe.Pointer(m))
}

func (b *block) memory() *C.GstMemory { return &b.head.memory }

// isOn reports whether the block belongs to the device and its context.
func (b *block) isOn(d *device.Device) bool {
	info := d.Info()
	return device.Vendor(b.head.vendor) == info.Vendor && int(b.head.device_id) == info.ID &&
		device.ContextHandle(b.head.context) == d.Context()
}

// backing is the Go state of a block, which only the Go runtime that made the block can reach. Unlike the block's layout,
// it may therefore change between releases.
type backing struct {
	dev    *device.Device
	block  *block
	events [C.GSTGPU_USES]*device.Event
	free   func() error
	// lent is set for memory that belongs to the application, and came in through [Wrap].
	lent bool
	// maker is set while the block's frame is promised.
	maker atomic.Pointer[Maker]

	mu      sync.Mutex // orders host maps
	mirror  mirror
	writers int
	failure error // of an upload, which an unmap cannot report
}

// backing may only be called in the runtime that made the block.
func (b *block) backing() *backing { return valueOf[*backing](b.owner) }

func valueOf[T any](handle C.guintptr) T {
	v, _ := cgo.Handle(handle).Value().(T)
	return v
}

// newBlock makes a block with no address yet. Its events hold the device open. free is called when the block is destroyed,
// but not if newBlock fails.
func newBlock(d *device.Device, size int, pinned bool, free func() error) (*block, error) {
	o := &backing{dev: d, free: free}
	for i := range o.events {
		var err error
		if o.events[i], err = d.NewEvent(); err != nil {
			return nil, errors.Join(err, o.closeEvents())
		}
	}
	b := (*block)(C.gstgpu_block_new(C.gsize(size), gboolean(pinned), C.guintptr(cgo.NewHandle(o))))
	o.block = b
	for i, e := range o.events {
		b.uses[i].event = C.guintptr(e.Handle())
	}
	info := d.Info()
	b.head.vendor, b.head.device_id = C.gint32(info.Vendor), C.gint32(info.ID)
	b.head.context, b.head.ready = C.guint64(d.Context()), C.guint64(o.events[writer].Handle())
	return b, nil
}

func allocDevice(d *device.Device, size int) (*block, error) {
	buffer, err := d.Alloc(size)
	if err != nil {
		return nil, err
	}
	b, err := newBlock(d, size, false, func() error { return buffer.Release(nil) })
	if err != nil {
		return nil, errors.Join(err, buffer.Free())
	}
	// New memory holds nothing worth a download.
	b.address, b.mirrored = C.guint64(buffer.Pointer()), 1
	return b, nil
}

func allocPinned(d *device.Device, size int) (*block, error) {
	buffer, err := d.AllocHost(size)
	if err != nil {
		return nil, err
	}
	b, err := newBlock(d, size, true, func() error { return buffer.Release(nil) })
	if err != nil {
		return nil, errors.Join(err, buffer.Free())
	}
	b.host = C.gpointer(unsafe.SliceData(buffer.Bytes()))
	b.address = C.guint64(uintptr(b.host))
	return b, nil
}

func (o *backing) closeEvents() (err error) {
	for _, e := range o.events {
		if e != nil {
			err = errors.Join(err, e.Close())
		}
	}
	return err
}

//export gstgpuFree
func gstgpuFree(owner C.guintptr) {
	defer report.Guard(nil)
	o := valueOf[*backing](owner)
	cgo.Handle(owner).Delete()
	o.forgetPromise()
	if !o.lent || o.block.synchronous() {
		o.destroy()
		return
	}
	// The application's memory is wrapped and freed once a frame. Waiting for the device each time would stall the
	// streaming thread, so a goroutine does that.
	_, _ = o.block.pending(o.dev, true) // records the events now; destroy reports any failure
	go o.destroy()
}

func (o *backing) destroy() {
	defer report.Guard(nil)
	defer func() {
		C.g_weak_ref_clear(&o.block.element)
		C.g_free(C.gpointer(o.block))
		if err := o.closeEvents(); err != nil {
			report.Warnf(nil, "freeing memory: %v", err)
		}
	}()
	if err := errors.Join(o.block.await(o.dev, true), o.mirror.free(), o.free()); err != nil {
		report.Warnf(nil, "freeing memory: %v", err)
	}
}

//export gstgpuCopy
func gstgpuCopy(source *C.GstGpuBlock, offset, size C.gsize) *C.GstGpuBlock {
	defer report.Guard(nil)
	twin, err := (*block)(source).duplicate(int(offset), int(size))
	if err != nil {
		report.Warnf(nil, "cannot copy device memory: %v", err)
	}
	return (*C.GstGpuBlock)(twin)
}

// duplicate queues a copy of part of the block into a new one.
func (b *block) duplicate(offset, size int) (*block, error) {
	m, d := b.memory(), b.backing().dev
	if offset < 0 || size < 0 || offset > int(m.maxsize)-size {
		return nil, fmt.Errorf("%d bytes at %d leave the memory's %d", size, offset, m.maxsize)
	}
	if err := b.backing().keepPromise(); err != nil {
		return nil, err
	}
	twin, err := allocDevice(d, max(size, 1))
	if err != nil {
		return nil, err
	}
	twin.head.memory.size = C.gsize(size)
	if offset == int(m.offset) && size == int(m.size) {
		twin.head.n_planes, twin.head.offset, twin.head.pitch = b.head.n_planes, b.head.offset, b.head.pitch
	}
	err = b.withStream(d, false, func(s *device.Stream) error {
		from := device.Pointer(b.address) + device.Pointer(offset)
		return errors.Join(s.Copy(device.Pointer(twin.address), from, device.Rows{Bytes: size, Count: 1}),
			twin.note(s, true, now))
	})
	if err != nil {
		C.gst_memory_unref(twin.memory())
		return nil, err
	}
	return twin, nil
}

// withStream queues work on the block for a caller that has no stream. It takes a temporary stream, and orders that against
// the block's other users.
func (b *block) withStream(d *device.Device, write bool, work func(*device.Stream) error) error {
	s, err := d.NewStream()
	if err != nil {
		return err
	}
	if err = b.order(s, write); err == nil {
		err = errors.Join(work(s), b.note(s, write, now))
	}
	return errors.Join(err, s.Close())
}

func gboolean(b bool) C.gboolean {
	if b {
		return C.TRUE
	}
	return C.FALSE
}

var ourRelease = unsafe.Pointer(C.gstgpu_block_release_function())

// isOurs reports whether this runtime made the block, and so may use its backing. It makes no call to C.
func (b *block) isOurs() bool { return unsafe.Pointer(b.release) == ourRelease }
