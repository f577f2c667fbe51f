package device

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/stats"
)

// Pointer is a device address. On the CPU device it is a host address outside the Go heap.
type Pointer uint64

// Buffer is device memory.
type Buffer struct {
	dev     *Device
	pointer Pointer
	size    int
	freed   atomic.Bool
}

// Alloc gives size bytes of device memory, aligned to 256, with unknown contents.
func (d *Device) Alloc(size int) (*Buffer, error) {
	p, err := allocate(d, size, "device", func(size int) (driver.Pointer, error) {
		if s, ok := d.takeMemory(spareBuffer, size); ok {
			return s.pointer, nil
		}
		return d.drv.Alloc(size)
	})
	if err != nil {
		return nil, err
	}
	stats.Buffers.Add(1)
	stats.Bytes.Add(int64(size))
	return &Buffer{dev: d, pointer: Pointer(p), size: size}, nil
}

func allocate[T any](d *Device, size int, kind string, alloc func(int) (T, error)) (T, error) {
	if size <= 0 {
		var none T
		return none, fmt.Errorf("cannot allocate %d bytes: the size must be positive", size)
	}
	memory, err := create(d, func() (T, error) { return alloc(size) })
	if err != nil {
		err = fmt.Errorf("cannot allocate %d bytes of %s memory on %s: %w", size, kind, d.info.Name, err)
	}
	return memory, err
}

// create calls native to make a driver object, and takes a hold on the device for it. Whoever frees the object calls drop.
func create[T any](d *Device, native func() (T, error)) (made T, err error) {
	if err = d.hold(); err != nil {
		return made, err
	}
	if made, err = withRoom(d, native); err != nil {
		err = errors.Join(err, d.drop())
	}
	return made, err
}

// Pointer gives the address of the first byte.
func (b *Buffer) Pointer() Pointer { return b.pointer }

// Size gives the size in bytes.
func (b *Buffer) Size() int { return b.size }

// Free waits for queued work that uses the memory and frees it. On a GPU that is a wait for all of the device's
// work, which [Buffer.Release] avoids. A second call of either does nothing.
func (b *Buffer) Free() error { return b.end(b.dev.freeSpare) }

// Release gives the memory up without waiting, and without holding up any stream. The caller promises that nothing uses the
// memory once the work now queued on the stream after is done or, if after is nil, from now on. The device keeps a bounded
// amount of such memory for Alloc to reuse, until it runs out of memory or is closed.
func (b *Buffer) Release(after *Stream) error {
	return b.end(func(s spare) error { return b.dev.keepAfter(s, after) })
}

func (b *Buffer) end(dispose func(spare) error) error {
	if b.freed.Swap(true) {
		return nil
	}
	stats.Buffers.Add(-1)
	stats.Bytes.Add(-int64(b.size))
	return errors.Join(dispose(spare{kind: spareBuffer, size: b.size, pointer: driver.Pointer(b.pointer)}), b.dev.drop())
}

// HostBuffer is pinned host memory, outside the Go heap, which a GPU reads and writes by DMA.
type HostBuffer struct {
	dev   *Device
	bytes []byte
	freed atomic.Bool
}

// AllocHost gives size bytes of pinned memory, aligned to 256, with unknown contents.
func (d *Device) AllocHost(size int) (*HostBuffer, error) {
	bytes, err := allocate(d, size, "pinned", func(size int) ([]byte, error) {
		if s, ok := d.takeMemory(sparePinned, size); ok {
			return s.pinned, nil
		}
		return d.drv.AllocHost(size)
	})
	if err != nil {
		return nil, err
	}
	stats.HostBuffers.Add(1)
	return &HostBuffer{dev: d, bytes: bytes}, nil
}

// Bytes gives the memory, which is valid until Free or Release.
func (b *HostBuffer) Bytes() []byte { return b.bytes }

// Free is [Buffer.Free] for pinned memory.
func (b *HostBuffer) Free() error { return b.end(b.dev.freeSpare) }

// Release is [Buffer.Release] for pinned memory.
func (b *HostBuffer) Release(after *Stream) error {
	return b.end(func(s spare) error { return b.dev.keepAfter(s, after) })
}

func (b *HostBuffer) end(dispose func(spare) error) error {
	if b.freed.Swap(true) {
		return nil
	}
	stats.HostBuffers.Add(-1)
	return errors.Join(dispose(spare{kind: sparePinned, size: len(b.bytes), pinned: b.bytes}), b.dev.drop())
}
