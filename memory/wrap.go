package memory

import (
	"runtime"
	"unsafe"

	"github.com/go-gst/go-gst/pkg/gst"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Loan is a program's own device memory, lent to a pipeline.
type Loan struct {
	Device *device.Device
	// Caps is fixed video or tensor caps, usually those of the appsrc.
	Caps *gst.Caps
	// Planes has the addresses and pitches. A tensor needs only the first address.
	Planes convert.Planes
	// Stream has the queued work that fills the memory. It is nil if the contents are complete.
	Stream *device.Stream
	// Release, unless nil, is called once, on any goroutine, when the pipeline and the device have both finished
	// with the memory. It is not called if Wrap fails. A panic in it goes to GStreamer's log.
	Release func()
}

// Wrap makes a read-only buffer of the memory, with no copy, for an appsrc whose caps have [Feature]. Pushing it
// gives it away. Drop one that is not pushed with [gst.UnsafeBufferUnref], or its Release waits for the garbage
// collector.
func Wrap(l Loan) (*gst.Buffer, error) {
	defer runtime.KeepAlive(l.Caps)
	caps := ref.Caps(gst.UnsafeCapsToGlibNone(l.Caps))
	buffer, err := gpumem.Wrap(gpumem.Loan{Device: l.Device, Caps: caps, Planes: l.Planes, Stream: l.Stream, Release: l.Release})
	if err != nil {
		return nil, err
	}
	return gst.UnsafeBufferFromGlibFull(unsafe.Pointer(buffer)), nil
}
