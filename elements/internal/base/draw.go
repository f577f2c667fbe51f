package base

import (
	"errors"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/composition"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Decorator is a [Behaviour] that draws on frames what their metas say. It is not called for a frame with no metas. Marks are
// the things to draw, such as boxes and text. A frame whose marks cannot be drawn is not pushed.
type Decorator interface {
	// Decorate adds the frame's marks to the painter's list. Overlays go on top of them.
	Decorate(in ref.Buffer, p *paint.Painter) error
}

// listMarks fills the output painter's list with everything to be drawn on the frame that is made from in, and reports whether
// there is anything to draw.
func (e *Element) listMarks(in ref.Buffer, facts *core.Facts, frame convert.Picture, g gstmeta.Geometry) (bool, error) {
	blends := facts.HasOverlays() && e.drawsOverlays() && !e.passesOverlays()
	if !blends && e.decorator == nil {
		return false, nil
	}
	p, err := e.output.BeginDrawing(frame)
	if err == nil && e.decorator != nil && facts.HasMetas() {
		err = e.decorator.Decorate(in, p)
	}
	if err != nil {
		return false, err
	}
	decorated := !p.Touched().Empty()
	switch err := e.output.AwaitDrawing(); {
	case errors.Is(err, core.ErrCompiling) && !decorated:
		return false, nil // a live stream does without its overlays, rather than without its frames
	case err != nil:
		return false, err
	}
	if blends {
		err = e.output.AddOverlays(core.Feed{Input: e.input, Buffer: in}, g)
	}
	return !p.Touched().Empty(), err
}

// drawPassing draws on a frame in passthrough mode: in place if the buffer may be changed, and otherwise on a copy. It returns
// the buffer to push. If that buffer is a copy, the caller owns it.
func (e *Element) drawPassing(in ref.Buffer, facts *core.Facts) (ref.Buffer, error) {
	if !e.drawsOverlays() {
		return in, nil
	}
	source, err := e.input.Source(facts, true)
	if err != nil {
		return nil, err
	}
	if draws, err := e.listMarks(in, facts, source.Picture, gstmeta.Geometry{}); !draws || err != nil {
		return in, err
	}
	if !gpumem.Editable(in) {
		return e.drawOnCopy(in, facts)
	}
	if err := e.output.DrawOn(core.Feed{Input: e.input, Buffer: in}); err != nil {
		return nil, err
	}
	if facts.HasOverlays() && !e.overlays.taken {
		composition.Remove(in)
	}
	return in, nil
}

func (e *Element) drawOnCopy(in ref.Buffer, facts *core.Facts) (ref.Buffer, error) {
	// The copy has the size that the caps give. With a crop meta, the marks may have been listed for a larger frame, so they
	// are listed again.
	source, err := e.input.Source(facts, false)
	if err == nil && facts.HasCrop() {
		_, err = e.listMarks(in, facts, source.Picture, gstmeta.Geometry{})
	}
	if err != nil {
		return nil, err
	}
	out, err := e.output.SpareFrame(in)
	if err != nil {
		return nil, err
	}
	err = e.output.DrawingOn(out, func() error {
		return e.runtime.Run([]core.Feed{{Input: e.input, Buffer: in}}, core.Product{Output: e.output, Buffer: out})
	})
	if err == nil {
		err = e.carryMetas(out, in, facts, gstmeta.Change{})
	}
	if err != nil {
		gpumem.Drop(out)
		return nil, err
	}
	return out, nil
}

// carryMetas gives a frame those metas of its input that are still true, with the overlays unless they have been drawn.
func (e *Element) carryMetas(out, in ref.Buffer, facts *core.Facts, change gstmeta.Change) error {
	gstmeta.Carry(out, in, change)
	if facts.HasOverlays() && e.output.Format != "" && (!e.drawsOverlays() || e.overlays.taken) {
		return e.overlays.passer.Pass(out, in, change.Geometry)
	}
	return nil
}
