package core

import (
	"errors"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Target is an output's picture, which is zero unless it is video. Caps are borrowed from the [Output].
type Target struct {
	convert.Picture
	PAR  gstcaps.Fraction
	Caps ref.Caps
}

// task is work as the settings had it at some moment. It never changes, so tasks can be compared by their addresses.
type task struct {
	// work is nil for a plain copy.
	work convert.Work
}

var copyTask = &task{}

// Output is the way from the device to a source pad's buffers, with the programs that fill them.
type Output struct {
	Target

	runtime *Runtime
	maker   gpumem.Maker // the output itself, at an address that memory can point to
	form    gpumem.Form
	task    *task     // for the frames to come
	next    neighbour // as it was at the last allocation query, which follows every change of links
	alone   string    // why the last frame was not promised

	// The runtime's mutex guards the rest.
	port     *gpumem.Output // nil until there are caps
	own      programs       // for the element's work alone
	fusion   fusion
	staged   bool // a launch cannot write the buffers themselves, which are filled by a copy
	drawing  drawing
	promises []promise
	count    *atomic.Int32
}

// AddOutput gives a new output, which lasts as long as the element.
func (r *Runtime) AddOutput() *Output {
	r.mu.Lock()
	defer r.mu.Unlock()
	out := &Output{runtime: r}
	out.maker = out
	r.outputs = append(r.outputs, out)
	return out
}

func (out *Output) reset() (err error) {
	if out.port != nil {
		err = errors.Join(out.own.runner.Close(), out.fusion.runner.Close(), out.resetDrawing(), out.port.Close())
	}
	gstcaps.Unref(out.Caps)
	out.Target, out.task, out.alone, out.port, out.own, out.fusion = Target{}, nil, "", nil, programs{}, fusion{}
	return err
}

// Configure takes the negotiated caps.
func (out *Output) Configure(caps ref.Caps) error {
	s, err := describe(caps)
	if err != nil {
		return err
	}
	form, err := gpumem.FormOf(caps)
	if err != nil {
		return err
	}
	r := out.runtime
	r.mu.Lock()
	defer r.mu.Unlock()
	if out.port == nil {
		out.port, out.own, out.fusion.programs = gpumem.NewOutput(r.el, &r.holder, r.stream), r.newPrograms(), r.newPrograms()
	}
	out.drawing.spares.Close()
	out.drawing.spares = nil
	earlier := out.Caps
	out.Target, out.form, out.fusion.failure = Target{s.Picture, s.PAR, gstcaps.Ref(caps)}, form, nil
	out.staged = gstcaps.Entries(caps)[0].Memory == gstcaps.SystemMemory && r.device.Info().Vendor != device.CPU
	gstcaps.Unref(earlier)
	return nil
}

// Decide makes a configured pool the first in downstream's answer to the allocation query.
func (out *Output) Decide(q ref.Query) error {
	r := out.runtime
	out.next = r.next()
	return gpumem.Decide(r.el, &r.holder, q, r.fuses && out.next.kind != toOther)
}

// PrepareCopy has the frames to come copied as they are, in place of any work.
func (out *Output) PrepareCopy() { out.task = copyTask }
