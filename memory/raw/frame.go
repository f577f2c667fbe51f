package raw

import (
	"image"
	"io"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Tensor describes a tightly packed array.
type Tensor struct {
	// Dims is the size of each dimension, as the caps give them.
	Dims []int
	// Type is the name of the elements' type in the caps, such as "float32".
	Type string
}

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
	// Ready is reached when the contents are complete. Make a stream wait for it, or Sync it, before reading.
	Ready *device.Event
	// PTS is the buffer's timestamp, or -1.
	PTS time.Duration

	taken gpumem.Frame
}

// Take gives the frame in a sample whose caps have the feature memory:GPUMemory. It takes over the caller's
// reference to the sample, even when it fails. A nil sample, which is how an appsink reports the end of the stream,
// gives [io.EOF].
func Take(sample Sample) (*Frame, error) {
	if sample == nil {
		return nil, io.EOF
	}
	f, err := gpumem.Take(ref.Sample(sample))
	if err != nil {
		return nil, err
	}
	return &Frame{Device: f.Device, Picture: f.Picture, Tensor: Tensor(f.Tensor), Planes: f.Planes, Ready: f.Ready, PTS: f.PTS, taken: *f}, nil
}

// Buffer borrows the frame's buffer until the release, for its flags and metas. It is nil afterwards.
func (f *Frame) Buffer() Buffer { return Buffer(f.taken.Buffer()) }

// Release gives the frame back, when nothing reads it any more. A second release does nothing.
func (f *Frame) Release() error {
	defer f.forgetIfReleased()
	return f.taken.Release()
}

// ReleaseAfter gives the frame back while work queued on s still reads it. It does not wait: the memory's next
// writer does. [device.Device.WrapStream] makes a Stream of a native one.
func (f *Frame) ReleaseAfter(s *device.Stream) error {
	defer f.forgetIfReleased()
	return f.taken.ReleaseAfter(s)
}

func (f *Frame) forgetIfReleased() {
	if f.taken.Buffer() == nil {
		*f = Frame{}
	}
}

// Image converts a picture to 8-bit sRGB on its device and copies it to the host. The matrix, range and chroma siting are
// those of the caps; HDR is tone mapped and a BT.2020 gamut narrowed. If you need every frame of a stream as an image, a
// pipeline that ends in RGBA is faster.
func (f *Frame) Image() (*image.NRGBA, error) { return f.taken.Image() }

// Loan is a program's own device memory, lent to a pipeline.
type Loan struct {
	Device *device.Device
	// Caps is fixed video or tensor caps, usually those of the appsrc. Wrap only borrows them.
	Caps Caps
	// Planes has the addresses and pitches. A tensor needs only the first address.
	Planes convert.Planes
	// Stream has the queued work that fills the memory. It is nil if the contents are complete.
	Stream *device.Stream
	// Release, unless nil, is called once, on any goroutine, when the pipeline and the device have both finished
	// with the memory. It is not called if Wrap fails. A panic in it goes to GStreamer's log.
	Release func()
}

// Wrap makes a read-only buffer of the memory, with no copy, for an appsrc whose caps have the feature
// memory:GPUMemory. The caller owns the buffer: push it, or unref it.
func Wrap(l Loan) (Buffer, error) {
	buffer, err := gpumem.Wrap(gpumem.Loan{Device: l.Device, Caps: ref.Caps(l.Caps), Planes: l.Planes, Stream: l.Stream, Release: l.Release})
	return Buffer(buffer), err
}
