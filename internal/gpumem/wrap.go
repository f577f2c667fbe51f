package gpumem

// #include "wrap.h"
import "C"

import (
	"errors"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Loan is a program's own device memory, lent to a pipeline. Package memory/raw explains its fields.
type Loan struct {
	Device  *device.Device
	Caps    ref.Caps
	Planes  convert.Planes
	Stream  *device.Stream
	Release func()
}

// Wrap makes a read-only buffer of the memory, with no copy. The caller owns it.
func Wrap(l Loan) (ref.Buffer, error) {
	caps := l.Caps
	shape, err := l.check(caps)
	if err != nil {
		return nil, err
	}
	lent := &loan{}
	buffer := C.gst_buffer_new()
	var offsets [4]C.gsize
	var strides [4]C.gint
	for first, at := 0, 0; first < shape.Planes; {
		// Planes that adjoin share one memory. Others each get their own, as the bytes between them may not belong to the
		// program.
		last := first
		for last+1 < shape.Planes && l.Planes[last+1].Data == l.Planes[last].Data+device.Pointer(l.Planes[last].Pitch*shape.Rows[last]) {
			last++
		}
		size := int(l.Planes[last].Data-l.Planes[first].Data) + shape.extent(last, l.Planes[last].Pitch)
		b, err := lent.newBlock(l.Device, l.Planes[first].Data, size)
		if err == nil {
			C.gst_buffer_append_memory(buffer, b.memory())
			if l.Stream != nil {
				err = b.note(l.Stream, true, borrowed)
			}
		}
		if err != nil {
			C.gst_buffer_unref(buffer)
			return nil, err
		}
		for i := first; i <= last; i++ {
			skip := int(l.Planes[i].Data - l.Planes[first].Data)
			offsets[i], strides[i] = C.gsize(at+skip), C.gint(l.Planes[i].Pitch)
			if first == 0 && last == shape.Planes-1 {
				b.head.n_planes, b.head.offset[i], b.head.pitch[i] = C.guint32(shape.Planes), C.guint64(skip), C.guint64(l.Planes[i].Pitch)
			}
		}
		first, at = last+1, at+size
	}
	if isVideo(caps) {
		C.gstgpu_add_video_meta(buffer, (*C.GstCaps)(caps), &offsets[0], &strides[0])
	}
	lent.release.Store(&l.Release)
	return ref.Buffer(buffer), nil
}

// check validates the loan and gives its shape. For a tensor, it also fills in the pitch.
func (l *Loan) check(caps ref.Caps) (Shape, error) {
	if l.Device == nil || l.Stream != nil && l.Stream.Device() != l.Device {
		return Shape{}, errors.New("cannot wrap memory: set Device, and take any Stream from that device")
	}
	d, err := describe(caps)
	if err != nil {
		return Shape{}, err
	}
	if d.tensor.Dims != nil {
		l.Planes[0].Pitch = d.shape.RowBytes[0]
	}
	for i, pl := range l.Planes[:d.shape.Planes] {
		if pl.Data == 0 || pl.Pitch < d.shape.RowBytes[i] || d.tensor.Dims == nil && pl.Pitch > math.MaxInt32 {
			return Shape{}, fmt.Errorf("cannot wrap plane %d at %#x with a pitch of %d: it needs an address, and a pitch "+
				"from %d bytes to 2 GiB", i, pl.Data, pl.Pitch, d.shape.RowBytes[i])
		}
	}
	return d.shape, nil
}

// loan counts the blocks that wrap a program's memory, so that the program's Release is called when the last is freed.
type loan struct {
	blocks  atomic.Int32
	release atomic.Pointer[func()]
}

func (l *loan) newBlock(d *device.Device, address device.Pointer, size int) (*block, error) {
	b, err := newBlock(d, size, false, func() error {
		if l.blocks.Add(-1) == 0 {
			if release := l.release.Load(); release != nil && *release != nil {
				(*release)()
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	l.blocks.Add(1)
	b.backing().lent = true
	// The block lasts only one frame, so it starts eager (see fence.go): each reader records its event at once, before
	// later work is queued on its stream.
	b.address, b.eager_read = C.guint64(address), 1
	b.head.memory.mini_object.flags |= C.GST_MEMORY_FLAG_READONLY
	return b, nil
}
