// Package effect is the behaviour that gpukernel and users' filters share: one kernel, from a frame to one of its size.
package effect

import (
	"errors"
	"fmt"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/fixate"
	"github.com/gstgpu/gstgpu/elements/internal/flow"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/kernelfile"
	"github.com/gstgpu/gstgpu/internal/kerneltext"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Category is the metadata class of an effect.
const Category = "Filter/Effect/Video/Hardware"

// Effect implements every method of [base.Behaviour] except Configure. The type that embeds it supplies a Configure that calls
// [Effect.Prepare], and registers its class with [flow.Subclass].
type Effect struct {
	*flow.Flow
	element *base.Element
	// next gives, on any thread, the kernel to negotiate for, and whether that kernel needs the output to have the input's
	// format.
	next func() (k *kernelfile.Kernel, keepsFormat bool)

	// The streaming thread's own: the kernel that runs, and its values.
	kernel  *kernelfile.Kernel
	params  []convert.Param
	members []convert.Member
}

// New gives the effect of a new element.
func New(e *base.Element, next func() (k *kernelfile.Kernel, keepsFormat bool)) *Effect {
	effect := &Effect{element: e, next: next}
	effect.Flow = flow.New(e, effect)
	return effect
}

// Other implements [base.Behaviour].
func (e *Effect) Other(s gstcaps.Structure, _ bool) {
	if _, keepsFormat := e.next(); !keepsFormat {
		fixate.OpenFormat(s)
	}
}

// Fixate implements [base.Behaviour]. A compositor downstream is given a format with alpha if the kernel may make some.
func (e *Effect) Fixate(in gstcaps.Structure, options []gstcaps.Structure) gstcaps.Structure {
	if k, _ := e.next(); core.AlphaIsBlended(e.element.Ref()) && kerneltext.MayMakeAlpha(k.Source) {
		options, _ = fixate.Narrow(options, fixate.HasFineAlpha)
	}
	out := fixate.Format(in, options)
	fixate.Colour(in, out, e.element.Light())
	return out
}

// Idle implements [base.Behaviour].
func (*Effect) Idle() bool { return false }

// Prepare makes the kernel the element's work, between these pictures. On an error the earlier kernel stays.
func (e *Effect) Prepare(k *kernelfile.Kernel, params []convert.Param, members []convert.Member, in core.Source, out core.Target) (base.Result, error) {
	what, relights := "a kernel over planes", e.element.Light().ChangesLight(in.Colour, out.Colour)
	if !k.Raw {
		what = "a kernel that defines component"
	}
	var err error
	switch {
	case k.KeepsFormat() && relights:
		err = errors.New(what + " cannot convert between gamuts, or to or from HDR")
	case k.KeepsFormat() && in.Format != out.Format:
		err = errors.New(what + " needs one format on both sides")
	case len(k.Frames) > 0 && relights:
		err = errors.New("a kernel that reads further frames cannot convert between gamuts, or to or from HDR")
	}
	if err != nil {
		return base.Result{}, report.Format.Wrap(fmt.Errorf("%w: put gpuconvertscale before or after it", err))
	}
	// A kernel whose work differs from frame to frame is prepared too, so that a mistake in it is found now.
	work := k.Effect(in.Picture, out.Picture, params, members, kernelfile.Moment{})
	work.Options = e.element.Light()
	if err := e.element.Prepare(work); err != nil {
		return base.Result{}, err
	}
	e.kernel, e.params, e.members = k, params, members
	terms := flow.Terms{Prepared: len(k.Frames) == 0 && len(work.Params)+len(work.Members) == len(params)+len(members)}
	for _, f := range k.Frames {
		terms.Earlier = max(terms.Earlier, f.Earlier)
	}
	return base.Result{Change: gstmeta.Change{Recoloured: true}}, e.Agree(terms)
}

// Outputs implements [flow.Client].
func (*Effect) Outputs(flow.Picture) int { return -1 }

// Forget implements [flow.Client].
func (*Effect) Forget() error { return nil }

// Record implements [flow.Client]. While a further input that the kernel reads has no frame yet, the kernel is skipped and the
// output is the input.
func (e *Effect) Record(f *flow.Frame) error {
	if e.kernel == nil {
		return nil
	}
	now, pictures := kernelfile.Moment{Time: max(f.Stream, 0), Frame: f.Number}, []flow.Picture{f.In}
	for _, declared := range e.kernel.Frames {
		p, _ := f.At(-declared.Earlier)
		if declared.Earlier == 0 {
			var shown bool
			if p, shown = f.Input(declared.Input, fmt.Sprint("input_", declared.Input)); !shown {
				return nil
			}
		}
		pictures, now.Frames = append(pictures, p), append(now.Frames, p.Picture)
	}
	work := e.kernel.Effect(f.In.Picture, f.Out.Picture, e.params, e.members, now)
	work.Options = e.element.Light()
	f.Add(flow.Step{Work: work, Pictures: pictures, To: f.Out})
	return nil
}
