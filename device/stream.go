package device

import (
	"errors"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/stats"
)

// StreamHandle is a native stream, such as a CUstream. It means the same in every Go runtime of the process.
type StreamHandle uintptr

// EventHandle is a native event, such as a CUevent. It means the same in every Go runtime of the process.
type EventHandle uintptr

// Stream is a queue of work that runs in order. On the CPU device the work is done before each call returns.
type Stream struct {
	dev    *Device
	handle driver.Stream
	owned  uint32 // atomic; 1 until Close, unless borrowed
	shared *sharedStream
}

// Event is a point in a stream that other streams and the host can wait for.
// One that was never recorded counts as reached.
type Event struct {
	dev    *Device
	handle driver.Event
	owned  uint32 // atomic; 1 until Close, unless borrowed
}

// reuse takes from a free list of the device, or makes a new one.
func reuse[T any](d *Device, free *[]T, native func() (T, error)) (T, error) {
	d.mu.Lock()
	if n := len(*free); n > 0 {
		handle := (*free)[n-1]
		*free = (*free)[:n-1]
		d.mu.Unlock()
		return handle, nil
	}
	d.mu.Unlock()
	return native()
}

func recycle[T any](d *Device, free *[]T, handle T) {
	d.mu.Lock()
	defer d.mu.Unlock()
	*free = append(*free, handle)
}

// NewStream gives a stream that does not synchronise with the vendor's default stream.
func (d *Device) NewStream() (*Stream, error) {
	handle, err := create(d, func() (driver.Stream, error) { return reuse(d, &d.streams, d.drv.NewStream) })
	if err != nil {
		return nil, err
	}
	stats.Streams.Add(1)
	return &Stream{dev: d, handle: handle, owned: 1}, nil
}

// WrapStream borrows a stream of this device that someone else owns. It needs no Close.
func (d *Device) WrapStream(h StreamHandle) Stream { return Stream{dev: d, handle: driver.Stream(h)} }

// Handle gives the native stream. One from NewStream stays valid after Close, for as long as its context does.
func (s *Stream) Handle() StreamHandle { return StreamHandle(s.handle) }

// Device gives the stream's device, without opening it again.
func (s *Stream) Device() *Device { return s.dev }

// Close gives the stream back for reuse. It does not wait, and queued work still runs. A second call does nothing.
func (s *Stream) Close() error {
	if atomic.SwapUint32(&s.owned, 0) == 0 {
		return nil
	}
	stats.Streams.Add(-1)
	if s.shared == nil || s.dev.shared.leave(s.shared) {
		recycle(s.dev, &s.dev.streams, s.handle)
	}
	return s.dev.drop()
}

// Record makes e the point that the stream's queue has reached. Earlier waits for e are not affected.
func (s *Stream) Record(e *Event) error { return s.dev.drv.Record(s.handle, e.handle) }

// Wait holds back the stream's later work until e is reached. The caller does not wait.
func (s *Stream) Wait(e *Event) error { return s.dev.drv.Wait(s.handle, e.handle) }

// Sync sleeps until the work queued so far is done.
func (s *Stream) Sync() error {
	// The driver's wait for a stream spins or sleeps as whoever made the context chose. A wait for one of our events always
	// sleeps, so that is used.
	d := s.dev
	e, err := reuse(d, &d.events, d.drv.NewEvent)
	if err != nil {
		return err
	}
	defer recycle(d, &d.events, e)
	if err := d.drv.Record(s.handle, e); err != nil {
		return err
	}
	return d.drv.Sync(e)
}

// NewEvent gives an event, which is for ordering only and cannot be used for timing.
func (d *Device) NewEvent() (*Event, error) {
	handle, err := create(d, d.drv.NewEvent)
	if err != nil {
		return nil, err
	}
	stats.Events.Add(1)
	return &Event{dev: d, handle: handle, owned: 1}, nil
}

// WrapEvent borrows an event of this device that someone else owns. It needs no Close.
func (d *Device) WrapEvent(h EventHandle) Event { return Event{dev: d, handle: driver.Event(h)} }

// Handle gives the native event, which is valid until Close.
func (e *Event) Handle() EventHandle { return EventHandle(e.handle) }

// Done reports whether the event has been reached, without waiting.
func (e *Event) Done() (bool, error) { return e.dev.drv.Done(e.handle) }

// Sync sleeps until the event is reached.
func (e *Event) Sync() error { return e.dev.drv.Sync(e.handle) }

// Close frees the event. Streams that wait for it still do. A second call does nothing.
func (e *Event) Close() error {
	if atomic.SwapUint32(&e.owned, 0) == 0 {
		return nil
	}
	stats.Events.Add(-1)
	return errors.Join(e.dev.drv.FreeEvent(e.handle), e.dev.drop())
}
