package core

import (
	"cmp"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// To draw on a frame, list the marks (boxes, text, overlays and so on) with [Output.BeginDrawing] and [Output.AddOverlays], and
// call [Output.AwaitDrawing]. Then either [Output.DrawOn] a frame that exists, or make one inside [Output.DrawingOn].

// drawing is what an output needs to draw on its frames. It costs nothing until it is used.
type drawing struct {
	painter *paint.Painter
	spares  *gpumem.Pool

	// onto is the buffer on which the marks are drawn as soon as work has filled it. drawn says that this has happened.
	onto  ref.Buffer
	drawn bool
}

func (out *Output) resetDrawing() error {
	d := &out.drawing
	err := d.painter.Close()
	d.spares.Close()
	*d = drawing{}
	return err
}

// BeginDrawing gives the configured output's painter, with an empty list of marks for a frame of this description. The first
// call for a format starts the compiler, and does not wait for it.
func (out *Output) BeginDrawing(frame convert.Picture) (*paint.Painter, error) {
	d := &out.drawing
	if d.painter == nil {
		d.painter = paint.New(out.runtime.stream)
	}
	return d.painter, report.Format.Wrap(d.painter.Begin(frame))
}

// AddOverlays adds a frame's overlays to the painter's list. g says how the element's work moves the picture, and the overlays
// move with it.
func (out *Output) AddOverlays(feed Feed, g gstmeta.Geometry) error {
	return feed.listOverlays(out.drawing.painter, feed.Buffer, g)
}

// AwaitDrawing waits for the painter's program. While [Runtime.Hurried], it gives [ErrCompiling] instead.
func (out *Output) AwaitDrawing() error { return out.runtime.awaitPainter(out.drawing.painter) }

func (r *Runtime) awaitPainter(p *paint.Painter) error {
	compiled := p.Compiled()
	select {
	case <-compiled:
		return nil
	default:
	}
	if r.pace(); r.Hurried() {
		return ErrCompiling
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = untilFlush
	return r.await(compiled)
}

// DrawOn draws the list on a frame that is [gpumem.Editable], and has come through this input.
func (out *Output) DrawOn(feed Feed) error { return out.edit(feed.Buffer, &feed.form) }

func (out *Output) edit(b ref.Buffer, form *gpumem.Form) error {
	r, p := out.runtime, out.drawing.painter
	r.pace()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running = true
	rows := p.Touched()
	above, through := rows.Min.Y&^(paint.RowGrid-1), min((rows.Max.Y+paint.RowGrid-1)&^(paint.RowGrid-1), p.Bounds().Dy())
	out.port.Expect(form)
	return out.port.Edit(b, gpumem.ShapeOf(out.Format, 1, above), gpumem.ShapeOf(out.Format, 1, through), p.Run)
}

// DrawingOn calls fill to make the frame in b, and draws the painter's list on it before it leaves the device. Such a frame is
// never promised to the next element, but its work can still be fused with that of the elements upstream.
func (out *Output) DrawingOn(b ref.Buffer, fill func() error) error {
	out.aimDrawing(b)
	defer out.aimDrawing(nil)
	if err := fill(); err != nil || out.drawing.drawn {
		return err
	}
	return out.edit(b, &out.form)
}

func (out *Output) aimDrawing(b ref.Buffer) {
	out.runtime.mu.Lock()
	defer out.runtime.mu.Unlock()
	out.drawing.onto, out.drawing.drawn = b, false
}

func (out *Output) drawsOn(b ref.Buffer) bool { return b != nil && b == out.drawing.onto }

// finish draws on a frame that work has just filled, if it is the one to be drawn on.
func (out *Output) finish(target *gpumem.Target, planes convert.Planes) error {
	if !out.drawsOn(target.Buffer) {
		return nil
	}
	out.drawing.drawn = true
	return out.drawing.painter.Run(planes)
}

// copyAndDraw copies a frame and draws on the copy, for a task that has no work but copying.
func (out *Output) copyAndDraw(in read, target *gpumem.Target) (err error) {
	planes, err := out.port.Begin(target)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, out.port.End()) }()
	if err := in.port.CopyTo(&planes, in.buffer); err != nil {
		return err
	}
	return out.finish(target, planes)
}

// SpareFrame returns a buffer for the output's caps, with the flags and times of like. It is for an element in passthrough
// mode, which has no output pool. Release the buffer with [gpumem.Drop].
func (out *Output) SpareFrame(like ref.Buffer) (_ ref.Buffer, err error) {
	d, r := &out.drawing, out.runtime
	if d.spares == nil {
		if d.spares, err = gpumem.NewPool(r.el, &r.holder, out.Caps); err != nil {
			return nil, err
		}
	}
	return d.spares.Like(like)
}
