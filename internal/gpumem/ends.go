package gpumem

import (
	"errors"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Input makes an element's incoming buffers, of any kind of memory, readable on its stream.
type Input struct{ p port }

// NewInput gives an input for an element whose holder has a device.
func NewInput(el ref.Element, h *link.Holder, s *device.Stream) *Input {
	return &Input{newPort(el, h, s, false)}
}

// Expect says what the next buffers are.
func (in *Input) Expect(f *Form) { in.p.Form = *f }

// Begin checks the buffer's layout and gives its planes, in place or copied to the device.
// Unless it fails, End must follow while the buffer lives.
func (in *Input) Begin(b ref.Buffer) (convert.Planes, error) {
	if err := in.p.open(b); err != nil {
		return convert.Planes{}, err
	}
	planes, err := in.p.readable()
	if err != nil {
		return planes, errors.Join(err, in.p.shut())
	}
	return planes, nil
}

func (p *port) readable() (convert.Planes, error) {
	planes, ok := p.inPlace()
	if ok {
		return planes, nil
	}
	planes, err := p.scratch.Planes(p.stream, &p.shape)
	if err != nil {
		return planes, err
	}
	return planes, p.cross(&planes)
}

// End notes that the work queued since Begin reads the buffer.
func (in *Input) End() error { return in.p.shut() }

// Close frees what the input keeps. The stream must still be open.
func (in *Input) Close() error { return in.p.close() }

// Output makes an element's outgoing buffers, of any kind of memory, writable on its stream.
type Output struct {
	p       port
	planes  convert.Planes
	inPlace bool
}

// NewOutput gives an output for an element whose holder has a device.
func NewOutput(el ref.Element, h *link.Holder, s *device.Stream) *Output {
	return &Output{p: newPort(el, h, s, true)}
}

// Expect says what the next buffers are.
func (out *Output) Expect(f *Form) { out.p.Form = *f }

// Target is what an output writes to: a buffer, or if that is nil the memory of a promised frame.
type Target struct {
	Buffer ref.Buffer
	Blank  Blank
}

func (p *port) openTarget(t *Target) error {
	if t.Buffer != nil {
		return p.open(t.Buffer)
	}
	p.locateBlank(&t.Blank)
	return p.reach()
}

// Begin gives the planes to write, every row of them. Unless it fails, End must follow while the buffer lives.
func (out *Output) Begin(t *Target) (convert.Planes, error) {
	err := out.p.openTarget(t)
	if err != nil {
		return convert.Planes{}, err
	}
	if out.planes, out.inPlace = out.p.inPlace(); out.inPlace {
		return out.planes, nil
	}
	if out.planes, err = out.p.scratch.Planes(out.p.stream, &out.p.shape); err != nil {
		return convert.Planes{}, errors.Join(err, out.p.shut())
	}
	return out.planes, nil
}

// End makes the work queued since Begin the buffer's contents. The host waits for that work only if the buffer's kind of
// memory has no way to make later users wait for it, as with ordinary system memory.
func (out *Output) End() (err error) {
	if out.p.reached > 0 && !out.inPlace {
		err = out.p.cross(&out.planes)
	}
	return errors.Join(err, out.p.shut())
}

// Close frees what the output keeps. The stream must still be open.
func (out *Output) Close() error { return out.p.close() }

// Transfer copies a frame from an input to an output, which must have the same stream and shape. If either buffer is on the
// device, that takes a single copy.
func Transfer(in *Input, out *Output, src ref.Buffer, dst *Target) error {
	from, to := &in.p, &out.p
	if from.shape != to.shape {
		return report.Format.Wrap(errors.New("cannot copy between frames of different shapes: use gpuconvertscale"))
	}
	if err := from.open(src); err != nil {
		return err
	}
	err := to.openTarget(dst)
	if err == nil {
		err = errors.Join(transfer(from, to), to.shut())
	}
	return errors.Join(err, from.shut())
}

func transfer(from, to *port) error {
	if planes, ok := to.inPlace(); ok {
		return from.cross(&planes)
	}
	planes, err := from.readable()
	if err != nil {
		return err
	}
	return to.cross(&planes)
}
