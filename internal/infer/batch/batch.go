package batch

import (
	"errors"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// batch is one batch on its way, and the memory that it uses, which the next one takes over.
type batch struct {
	parts []part
	// count is how many pictures it has, and room how many it could have had.
	count, room int
	input       model.Tensor
	outputs     []model.Tensor
	// readings has one for each choice of decoder among the parts.
	readings []reading
	err      error

	tensors  memory // the input
	uploaded memory // outputs that the model left on the host
	sieves   []*decode.Sieve
	raw      *device.HostBuffer // the outputs, for decode.None
	finished *device.Event
}

// part is some of a request's regions, which are in the batch from picture at on.
type part struct {
	*Request
	first, count, at int
	// err is a failure of this part alone.
	err error
}

// reading is one way to read a batch's outputs.
type reading struct {
	decode.Choice
	threshold float32 // the lowest that any part asks for
	layout    decode.Layout
	err       error
}

// memory is device memory that grows as it is needed.
type memory struct{ *device.Buffer }

// reserve reports whether the memory is new. No queued work may use it.
func (m *memory) reserve(d *device.Device, size int) (fresh bool, err error) {
	if size == 0 || m.Buffer != nil && m.Size() >= size {
		return false, nil
	}
	if err = m.release(); err == nil {
		m.Buffer, err = d.Alloc(size)
	}
	return true, err
}

func (m *memory) release() error {
	old := m.Buffer
	if m.Buffer = nil; old == nil {
		return nil
	}
	return old.Release(nil)
}

func (t *batch) releaseRaw() error {
	old := t.raw
	if t.raw = nil; old == nil {
		return nil
	}
	return old.Release(nil)
}

func (t *batch) close() error {
	errs := []error{t.tensors.release(), t.uploaded.release(), t.releaseRaw()}
	for _, s := range t.sieves {
		errs = append(errs, s.Close())
	}
	if t.finished != nil {
		errs = append(errs, t.finished.Close())
	}
	return errors.Join(errs...)
}

func oneRow(bytes int) device.Rows { return device.Rows{Bytes: bytes, Count: 1} }
