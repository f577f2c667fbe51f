package gpumem

// #include "edit.h"
import "C"

import (
	"cmp"
	"errors"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Editable reports whether a frame may be changed in place, which needs that nobody else has the buffer or its memory. A GL
// texture is never editable, as the device reaches it only by copying all of it.
func Editable(b ref.Buffer) bool { return C.gstgpu_is_editable((*C.GstBuffer)(b)) != 0 }

// Edit calls work to read and change a frame that is [Editable]. In each plane, work may touch only the rows from
// above.Rows up to, but not including, through.Rows. If the device cannot use the memory in place, only that band of rows
// is copied to the device and back.
func (out *Output) Edit(b ref.Buffer, above, through Shape, work func(convert.Planes) error) (err error) {
	p := &out.p
	p.edits = true
	defer func() { p.edits = false }()
	if err := p.open(b); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, p.shut()) }()
	planes, inPlace := p.inPlace()
	if inPlace {
		return work(planes)
	}
	if planes, err = p.scratch.Planes(p.stream, &p.shape); err != nil {
		return err
	}
	whole, band := p.shape, planes
	defer func() { p.shape, p.write = whole, true }()
	for i := range whole.Planes {
		p.shape.Rows[i] = through.Rows[i] - above.Rows[i]
		p.planes[i].skip += above.Rows[i] * p.planes[i].pitch
		band[i].Data += device.Pointer(above.Rows[i] * band[i].Pitch)
	}
	p.write = false
	if err = p.cross(&band); err == nil {
		err = work(planes)
	}
	if p.write = true; err != nil {
		return err
	}
	return p.cross(&band)
}

// BeginCopy is [Input.Begin] for work that changes the planes, which are always a copy.
func (in *Input) BeginCopy(b ref.Buffer) (convert.Planes, error) {
	if err := in.p.open(b); err != nil {
		return convert.Planes{}, err
	}
	planes, err := in.p.scratch.Planes(in.p.stream, &in.p.shape)
	if err == nil {
		err = in.p.cross(&planes)
	}
	if err != nil {
		return planes, errors.Join(err, in.p.shut())
	}
	return planes, nil
}

// CopyTo copies a frame into device memory.
func (in *Input) CopyTo(planes *convert.Planes, b ref.Buffer) error {
	if err := in.p.open(b); err != nil {
		return err
	}
	return cmp.Or(in.p.cross(planes), in.p.shut())
}

// Pool supplies buffers to an element that has negotiated no pool with downstream. They have the default layout for their
// caps, so that any element can read them.
type Pool struct{ native *C.GstBufferPool }

// NewPool gives an active pool for fixed caps. It allocates on demand.
func NewPool(el ref.Element, h *link.Holder, caps ref.Caps) (*Pool, error) {
	query := C.gst_query_new_allocation((*C.GstCaps)(caps), C.TRUE)
	defer C.gst_query_unref(query)
	if err := Decide(el, h, ref.Query(query), false); err != nil {
		return nil, err
	}
	var native *C.GstBufferPool
	C.gst_query_parse_nth_allocation_pool(query, 0, &native, nil, nil, nil)
	pool := &Pool{native}
	if C.gst_buffer_pool_set_active(native, C.TRUE) == 0 {
		pool.Close()
		return nil, errors.New("cannot start a pool of frames: GST_DEBUG=3 shows why")
	}
	return pool, nil
}

// Like gives a buffer from the pool, with the flags and timestamps of other. [Drop] gives it back.
func (p *Pool) Like(other ref.Buffer) (ref.Buffer, error) {
	b := C.gstgpu_acquire_like(p.native, (*C.GstBuffer)(other))
	if b == nil {
		return nil, errors.New("cannot get a frame from the pool: GST_DEBUG=3 shows why")
	}
	return ref.Buffer(b), nil
}

// Close ends a pool, which may be nil. Its buffers last while they are held.
func (p *Pool) Close() {
	if p != nil {
		C.gst_buffer_pool_set_active(p.native, C.FALSE)
		C.gst_object_unref(C.gpointer(p.native))
	}
}
