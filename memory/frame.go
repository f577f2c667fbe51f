package memory

// #include "block.h"
import "C"

import (
	"errors"
	"fmt"
	"io"
	"time"
	"unsafe"

	"github.com/go-gst/go-gst/pkg/gst"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/shim"
)

// Frame is a picture or a tensor in device memory, on loan from its pipeline for reading. It must be released:
// the garbage collector does not do that. It stays valid after the pipeline has stopped, and is not safe for
// concurrent use.
type Frame struct {
	// Device is open until the release.
	Device *device.Device
	// Picture is zero for a tensor, and Tensor is zero for a picture.
	Picture convert.Picture
	Tensor  Tensor
	// Planes has the addresses and pitches. A tensor is one row of the first plane.
	Planes convert.Planes
	// Ready is reached when the contents are. Make a stream wait for it, or Sync it, before reading.
	Ready *device.Event
	// PTS is the buffer's timestamp, or -1.
	PTS time.Duration

	where frame
	ready device.Event
}

var errReleased = errors.New("the frame was used after its release")

// Take gives the frame in a sample whose caps have [Feature]. It consumes the sample, even when it fails: go-gst
// would keep the buffer from its pool until the next garbage collection. A nil sample, which is how an appsink
// reports the end of the stream, gives [io.EOF].
func Take(sample *gst.Sample) (*Frame, error) {
	if sample == nil {
		return nil, io.EOF
	}
	native := (*C.GstSample)(gst.UnsafeSampleToGlibFull(sample))
	if native == nil {
		return nil, errors.New("the sample was already taken")
	}
	defer C.gst_sample_unref(native)
	buffer, caps := C.gst_sample_get_buffer(native), shim.Caps(C.gst_sample_get_caps(native))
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

func (f *Frame) describe(buffer *C.GstBuffer, caps shim.Caps) error {
	d, err := describe(caps)
	if err != nil {
		return err
	}
	layout, err := layoutOf(caps, &d.shape)
	if err != nil {
		return err
	}
	if err := f.where.locate(shim.Buffer(buffer), &d.shape, layout); err != nil {
		return err
	}
	f.Picture, f.Tensor = d.picture, d.tensor
	for i, pl := range f.where.planes[:d.shape.Planes] {
		if pl.part.kind != (blockKind{}) || rootOf(pl.part.memory).pinned != 0 {
			return fmt.Errorf("the sample is not in device memory (%s): give the appsink caps with %s, and put "+
				"gpuupload before it", shim.CapsString(caps), Feature)
		}
		start := device.Pointer(rootOf(pl.part.memory).address) + device.Pointer(pl.part.memory.offset)
		f.Planes[i] = convert.Plane{Data: start + device.Pointer(pl.skip), Pitch: pl.pitch}
	}
	return nil
}

// open opens the device and marks the moment that the frame is ready.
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
		// One event cannot stand for several memories.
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
func (f *Frame) Buffer() *gst.Buffer {
	return gst.UnsafeBufferFromGlibBorrow(unsafe.Pointer(f.where.buffer))
}

// Release gives the frame back, when nothing reads it any more. A second release does nothing.
func (f *Frame) Release() error {
	if f.where.buffer == nil {
		return nil
	}
	// The device goes first, as the memory may be what keeps an adopted context alive.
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
		// A reader stands for the write before it, so it must follow that.
		b := rootOf(f.where.parts[i].memory)
		err = errors.Join(err, b.order(s, false), b.note(s, false, borrowed))
	}
	return errors.Join(err, f.Release())
}
