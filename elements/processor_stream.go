package elements

import (
	"image"
	"io"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/flow"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
)

// processor is one element of a [Processor].
type processor[S any] struct {
	*Processor[S]
	*flow.Flow
	element  *base.Element
	settings watched[S]

	// The streaming thread's own.
	now      S
	from, to Rate
	// relights says that the output has another transfer function or gamut than the kernels make.
	relights bool
	instance Instance[S]
	frame    Frame
	tables   tables
}

// Configure implements [base.Behaviour].
func (p *processor[S]) Configure(source core.Source, target core.Target) (result base.Result, err error) {
	if p.now, err = p.settings.load(p.Check); err != nil {
		return result, err
	}
	in, _ := videoOf(gstcaps.Entries(p.element.InputCaps())[0].Structure)
	out, _ := videoOf(gstcaps.Entries(target.Caps)[0].Structure)
	p.from, p.to = in.Rate, out.Rate
	p.relights = !p.Recolours && p.element.Light().ChangesLight(source.Colour, target.Colour)

	inSize, outSize := image.Pt(in.Width, in.Height), image.Pt(out.Width, out.Height)
	terms := flow.Terms{Passes: p.passes(p.now, in) && inSize == outSize && in.Rate == out.Rate, Holds: p.Attaches}
	terms.Deinterlaces = p.Deinterlaces && !terms.Passes
	if p.Window != nil {
		if terms.Earlier, terms.Later = p.Window(p.now); terms.Passes && !p.Attaches && terms.Later > 0 {
			terms.Later = 0 // frames that pass are not delayed
		}
	}
	result.Same = terms.Passes && in == out
	result.Recoloured = !result.Same
	if inSize != outSize {
		result.Geometry = gstmeta.Geometry{In: inSize, Out: outSize, From: image.Rectangle{Max: inSize}, Into: image.Rectangle{Max: outSize}}
	}
	return result, p.Agree(terms)
}

// Stop implements [base.Stopper].
func (p *processor[S]) Stop() {
	p.Flow.Stop()
	p.settings.stop()
}

// client is the processor as its flow sees it.
type client[S any] struct{ *processor[S] }

func (c client[S]) Outputs(in flow.Picture) int {
	if c.Processor.Outputs == nil {
		return -1
	}
	return max(c.Processor.Outputs(c.now, pictureOf(in), c.from, c.to), 0)
}

func (c client[S]) Record(inner *flow.Frame) error {
	if c.instance == nil {
		c.instance = c.New()
	}
	out := inner.Out
	if c.relights {
		lit := out.Picture
		lit.Format, lit.Colour = "RGBA64_LE", inner.In.Colour
		lit.Colour.FullRange = true
		out = inner.Scratch(lit)
	}
	c.tables.age()
	c.frame = Frame{
		In: pictureOf(inner.In), Out: pictureOf(out), Time: inner.Stream, Duration: inner.Duration,
		Number: inner.Number, Part: inner.Part, First: inner.First, inner: inner, inputs: c.Inputs, tables: &c.tables,
	}
	err := c.instance.Process(&c.frame, c.now)
	if c.relights && inner.Writes(out) {
		inner.Add(flow.Step{Work: convert.Plan{In: out.Picture, Out: inner.Out.Picture, Options: c.element.Light()}, Pictures: []flow.Picture{out}, To: inner.Out})
	}
	return err
}

func (c client[S]) Forget() error {
	closer, closes := c.instance.(io.Closer)
	if c.instance, c.tables = nil, nil; closes {
		return closer.Close()
	}
	return nil
}
