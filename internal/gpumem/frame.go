package gpumem

// #include "block.h"
import "C"

import (
	"errors"
	"fmt"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Frame is a buffer in device memory that a program has taken for reading. Package memory/raw explains its fields.
type Frame struct {
	Device  *device.Device
	Picture convert.Picture
	Tensor  Tensor
	Planes  convert.Planes
	Ready   *device.Event
	PTS     time.Duration

	where frame
	ready device.Event
}

var errReleased = errors.New("the frame was used after its release")

// Take gives the frame in a sample, and drops the caller's reference to the sample even when it fails.
func Take(sample ref.Sample) (*Frame, error) {
	native := (*C.GstSample)(sample)
	defer C.gst_sample_unref(native)
	buffer, caps := C.gst_sample_get_buffer(native), ref.Caps(C.gst_sample_get_caps(native))
	if buffer == nil {
		return nil, errors.New("the sample has no buffer")
	}
	f := &Frame{PTS: time.Duration(buffer.pts)}
	if err := f.describe(buffer, caps); err != nil {
		return nil, err
	}
	if err := f.open(); err != nil {
		return nil, err
	}
	C.gst_buffer_ref(buffer)
	return f, nil
}

func (f *Frame) describe(buffer *C.GstBuffer, caps ref.Caps) error {
	d, layout, err := describeLayout(caps)
	if err != nil {
		return err
	}
	if err := f.where.locate(ref.Buffer(buffer), &d.shape, layout); err != nil {
		return err
	}
	f.Picture, f.Tensor = d.picture, d.tensor
	for i, pl := range f.where.planes[:d.shape.Planes] {
		if pl.part.kind != (blockKind{}) || rootOf(pl.part.memory).pinned != 0 {
			return fmt.Errorf("the sample is not in device memory (%s): give the appsink caps with %s, and put "+
				"gpuupload before it", gstcaps.String(caps), Feature)
		}
		if err := pl.part.demand(); err != nil {
			return err
		}
		start := device.Pointer(rootOf(pl.part.memory).address) + device.Pointer(pl.part.memory.offset)
		f.Planes[i] = convert.Plane{Data: start + device.Pointer(pl.skip), Pitch: pl.pitch}
	}
	return nil
}

// open opens the frame's device, and makes sure that the event Ready has been recorded.
func (f *Frame) open() (err error) {
	first := rootOf(f.where.parts[0].memory)
	at := link.Address{Vendor: device.Vendor(first.head.vendor), ID: int(first.head.device_id), Native: device.ContextHandle(first.head.context)}
	if first.isOurs() {
		f.Device = first.backing().dev.Retain()
	} else if f.Device, err = at.Open(); err != nil {
		return err
	}
	f.ready = f.Device.WrapEvent(device.EventHandle(first.head.ready))
	f.Ready = &f.ready
	_, err = first.pending(f.Device, false)
	for i := 1; err == nil && i < f.where.count; i++ {
		// Ready covers only the first memory, so the host waits here for the others.
		if b := rootOf(f.where.parts[i].memory); b.isOn(f.Device) {
			err = b.await(f.Device, false)
		} else {
			err = errors.New("the frame's planes are on different devices: put gpuconvert before the appsink")
		}
	}
	if err != nil {
		return errors.Join(err, f.Device.Close())
	}
	return nil
}

// Buffer borrows the frame's buffer until the release, for its flags and metas. It is nil afterwards.
func (f *Frame) Buffer() ref.Buffer { return ref.Buffer(f.where.buffer) }

// Release gives the frame back, when nothing reads it any more. A second release does nothing.
func (f *Frame) Release() error {
	if f.where.buffer == nil {
		return nil
	}
	// The device is closed before the buffer is dropped, as the memory may be all that keeps an adopted context alive.
	err := f.Device.Close()
	C.gst_buffer_unref(f.where.buffer)
	*f = Frame{}
	return err
}

// ReleaseAfter gives the frame back while work queued on s still reads it. It does not wait: the memory's next
// writer does. [device.Device.WrapStream] makes a Stream of a native one.
func (f *Frame) ReleaseAfter(s *device.Stream) (err error) {
	if f.where.buffer == nil {
		return nil
	}
	if s == nil || s.Device() != f.Device {
		return errors.New("the frame was not released: the stream must be one of the frame's device")
	}
	for i := range f.where.count {
		// Later work on a reader's stream is assumed to follow the last write, so s must wait for that write before it is
		// noted.
		b := rootOf(f.where.parts[i].memory)
		err = errors.Join(err, b.order(s, false), b.note(s, false, borrowed))
	}
	return errors.Join(err, f.Release())
}
