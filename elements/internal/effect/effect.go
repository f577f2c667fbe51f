// Package effect is the behaviour that gpukernel and users' own elements share.
package effect

import (
	"errors"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/fixate"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Category is the metadata class of an effect.
const Category = "Filter/Effect/Video/Hardware"

// Caps is the negotiating half of a [base.Behaviour]. The size stays. A kernel over pixels may change
// the format, and a raw one may not.
type Caps struct {
	Element *base.Element
	Raw     func() bool
	// MakesAlpha, unless nil, reports whether the kernel may make alpha. A compositor downstream is then given a format with some.
	MakesAlpha func() bool
}

// Other implements [base.Behaviour].
func (c Caps) Other(s gstcaps.Structure, _ bool) {
	if !c.Raw() {
		fixate.OpenFormat(s)
	}
}

// Fixate implements [base.Behaviour].
func (c Caps) Fixate(in gstcaps.Structure, options []gstcaps.Structure) gstcaps.Structure {
	if c.MakesAlpha != nil && c.MakesAlpha() && core.AlphaIsBlended(c.Element.Ref()) {
		options, _ = fixate.Narrow(options, fixate.HasFineAlpha)
	}
	out := fixate.Format(in, options)
	fixate.Colour(in, out, c.Element.Light())
	return out
}

// Idle implements [base.Behaviour].
func (Caps) Idle() bool { return false }

// Prepare makes the kernel the element's work, between these pictures.
func Prepare(e *base.Element, kernel convert.Effect, in core.Source, out core.Target) (base.Result, error) {
	kernel.Options = e.Light()
	if kernel.Raw && kernel.Options.ChangesLight(in.Colour, out.Colour) {
		return base.Result{}, report.Format.Wrap(errors.New(
			"a kernel over planes cannot convert between gamuts, or to or from HDR: put gpuconvertscale before or after it"))
	}
	if kernel.Raw && in.Format != out.Format {
		return base.Result{}, report.Format.Wrap(errors.New(
			"a kernel over planes needs one format on both sides: put gpuconvertscale before or after it"))
	}
	kernel.In, kernel.Out = in.Picture, out.Picture
	return base.Result{Change: gstmeta.Change{Recoloured: true}}, e.Prepare(kernel)
}
