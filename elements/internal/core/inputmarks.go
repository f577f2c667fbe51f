package core

import (
	"errors"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// A mixer draws overlays on its inputs and not on its output, so that they are cut, faded and covered along with their
// picture. It draws on a copy, since it may show one frame many times.

// ExpectOverlays starts the compiler for drawing on such frames, and does not wait for it.
func (in *Input) ExpectOverlays(frame convert.Picture) error {
	if in.painter == nil {
		in.painter = paint.New(in.runtime.stream)
	}
	return report.Format.Wrap(in.painter.Begin(frame))
}

// OverlayMarks returns a painter that lists a frame's overlays, for [Feed.Marks], or nil if none of them is visible. The list
// is valid until the next call. While [Runtime.Hurried], the error may be [ErrCompiling].
func (in *Input) OverlayMarks(b ref.Buffer, frame convert.Picture, premultiplied bool) (*paint.Painter, error) {
	if err := in.ExpectOverlays(frame); err != nil {
		return nil, err
	}
	p := in.painter
	p.Premultiplied = premultiplied
	if err := in.runtime.awaitPainter(p); err != nil {
		return nil, err
	}
	if err := p.Load(); err != nil {
		return nil, err
	}
	if err := in.listOverlays(p, b, gstmeta.Geometry{}); err != nil || p.Touched().Empty() {
		return nil, err
	}
	return p, nil
}

// begin gives the planes to read. Unless it fails, the port's End must follow.
func (in *read) begin() (convert.Planes, error) {
	if in.marks == nil {
		return in.port.Begin(in.buffer)
	}
	planes, err := in.port.BeginCopy(in.buffer)
	if err != nil {
		return planes, err
	}
	if err := in.marks.Run(planes); err != nil {
		return planes, errors.Join(err, in.port.End())
	}
	return planes, nil
}
