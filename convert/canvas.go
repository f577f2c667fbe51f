package convert

import (
	"cmp"
	"image"

	"github.com/gstgpu/gstgpu/internal/canvas"
)

// Canvas describes the picture to the packages of this module that draw on frames. Its result is an internal type, and so of no
// use to other programs.
func (p Picture) Canvas() (canvas.Canvas, error) {
	frame, err := newOutput(p)
	if err != nil {
		return canvas.Canvas{}, err
	}
	code, light, errLight := planLight(Colour{Transfer: TransferBT709, Primaries: PrimariesBT709}, p.Colour, Options{})

	// An overlay in YUV has the matrix of the video that it was made for, as GStreamer's own blending assumes.
	overlay := Picture{Format: "AYUV", Width: 1, Height: 1}
	if frame.model == modelYUV && !p.Colour.isHDR() {
		overlay.Colour.Matrix = p.Colour.Matrix
	}
	ayuv, errOverlay := newSide("overlay", overlay)
	if err := cmp.Or(errLight, errOverlay); err != nil {
		return canvas.Canvas{}, err
	}

	var t text
	t.define(sharedConstants...)
	t.define(define{"ENCODE", number(code.encode)})
	t.include("platform", "rect", "format", "layout", "light")
	t.line("TABLE Format FRAME = ", sitedLayout{layout: frame.layout}.initialiser(frame.has), ";")
	return canvas.Canvas{
		Prelude: t.String(), Threads: threads, CellPixels: frame.cellPixels(), Chroma: image.Pt(frame.sub.x, frame.sub.y),
		FromAYUV: ayuv.writeRGB().inverse().args(), FromRGB: frame.writeRGB().args(), Light: appendValue(nil, light),
		Paint: func(argb uint32) [4]float32 { return frame.paint(ARGB(argb)) },
	}, nil
}
