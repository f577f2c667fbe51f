package memory

import (
	"errors"
	"image"
	"io"
	"time"
	"unsafe"

	"github.com/go-gst/go-gst/pkg/gst"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/ref"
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
	// Ready is reached when the contents are complete. Make a stream wait for it, or Sync it, before reading.
	Ready *device.Event
	// PTS is the buffer's timestamp, or -1.
	PTS time.Duration

	taken gpumem.Frame
}

// Take gives the frame in a sample whose caps have [Feature]. It consumes the sample, even when it fails: go-gst
// would keep the buffer from its pool until the next garbage collection. A nil sample, which is how an appsink
// reports the end of the stream, gives [io.EOF].
func Take(sample *gst.Sample) (*Frame, error) {
	if sample == nil {
		return nil, io.EOF
	}
	native := ref.Sample(gst.UnsafeSampleToGlibFull(sample))
	if native == nil {
		return nil, errors.New("the sample was already taken")
	}
	f, err := gpumem.Take(native)
	if err != nil {
		return nil, err
	}
	return &Frame{Device: f.Device, Picture: f.Picture, Tensor: Tensor(f.Tensor), Planes: f.Planes, Ready: f.Ready, PTS: f.PTS, taken: *f}, nil
}

// Buffer borrows the frame's buffer until the release, for its flags and metas. It is nil afterwards.
func (f *Frame) Buffer() *gst.Buffer {
	return gst.UnsafeBufferFromGlibBorrow(unsafe.Pointer(f.taken.Buffer()))
}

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
