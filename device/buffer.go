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
	p, err := allocate(d, size, "device", d.drv.Alloc)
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

// create makes something that holds the device open.
func create[T any](d *Device, native func() (T, error)) (made T, err error) {
	if err = d.hold(); err != nil {
		return made, err
	}
	if made, err = native(); err != nil {
		err = errors.Join(err, d.drop())
	}
	return made, err
}

// Pointer gives the address of the first byte.
func (b *Buffer) Pointer() Pointer { return b.pointer }

// Size gives the size in bytes.
func (b *Buffer) Size() int { return b.size }

// Free waits for queued work that uses the memory and frees it. A second call does nothing.
func (b *Buffer) Free() error {
	if b.freed.Swap(true) {
		return nil
	}
	stats.Buffers.Add(-1)
	stats.Bytes.Add(-int64(b.size))
	return errors.Join(b.dev.drv.Free(driver.Pointer(b.pointer), b.size), b.dev.drop())
}

// HostBuffer is pinned host memory, outside the Go heap, which a GPU reads and writes by DMA.
type HostBuffer struct {
	dev   *Device
	bytes []byte
	freed atomic.Bool
}

// AllocHost gives size bytes of pinned memory, aligned to 256, with unknown contents.
func (d *Device) AllocHost(size int) (*HostBuffer, error) {
	bytes, err := allocate(d, size, "pinned", d.drv.AllocHost)
	if err != nil {
		return nil, err
	}
	stats.HostBuffers.Add(1)
	return &HostBuffer{dev: d, bytes: bytes}, nil
}

// Bytes gives the memory, which is valid until Free.
func (b *HostBuffer) Bytes() []byte { return b.bytes }

// Free waits for queued work that uses the memory and frees it. A second call does nothing.
func (b *HostBuffer) Free() error {
	if b.freed.Swap(true) {
		return nil
	}
	stats.HostBuffers.Add(-1)
	return errors.Join(b.dev.drv.FreeHost(b.bytes), b.dev.drop())
}
