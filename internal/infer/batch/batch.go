package batch

import (
	"errors"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// batch is one batch in flight, with the memory that it uses. The struct and its memory are reused for later batches.
type batch struct {
	parts []part
	// count is how many pictures it has, and room how many it could have had.
	count, room int
	input       model.Tensor
	outputs     []model.Tensor
	// readings has an entry for each distinct choice of decoder among the parts.
	readings []reading
	err      error

	tensors  memory // the input
	uploaded memory // outputs that the model left on the host
	sieves   []*decode.Sieve
	raw      *device.HostBuffer // the outputs, for decode.None
	finished *device.Event
}

// part is the share of a request that is in one batch: count of its regions, starting with region first. They take the
// batch's pictures from index at onwards.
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

// reserve makes the memory at least size bytes, and reports whether it had to allocate anew. No queued work may still be
// using the memory.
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
