package core

// #include "core.h"
import "C"

import (
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/fixate"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Source is an input's picture. Without a crop meta, Visible is all of it. For a tensor all is zero.
type Source struct {
	convert.Picture
	Visible image.Rectangle
	PAR     gstcaps.Fraction
	// TopFirst says that the caps put the top field first. Where they do not, each buffer's flags tell.
	TopFirst bool
}

// Facts is what a buffer says about itself beyond its caps. C gathers it, so that a frame makes one call into Go.
type Facts C.GstGpuFrameFacts

// HasMetas reports whether the buffer has any meta but its video meta.
func (f *Facts) HasMetas() bool { return f.more_metas != 0 }

// HasOverlays reports whether it has an overlay composition meta.
func (f *Facts) HasOverlays() bool { return f.overlays != 0 }

// HasCrop reports whether it has a crop meta.
func (f *Facts) HasCrop() bool { return f.cropped != 0 }

// describe parses fixed caps of video or of a tensor.
func describe(caps ref.Caps) (Source, error) {
	s := gstcaps.Entries(caps)[0]
	if s.Name() != video {
		return Source{}, nil
	}
	picture, err := gstvideo.Picture(caps)
	if err != nil {
		return Source{}, report.Format.Wrap(err)
	}
	topFirst := s.Text(fixate.FieldOrder) == fixate.TopFirst
	return Source{picture, image.Rect(0, 0, picture.Width, picture.Height), fixate.ShapeOf(s.Structure).PAR, topFirst}, nil
}

// Input is the way from a sink pad's buffers to the device.
type Input struct {
	// Nominal is the picture as the caps have it.
	Nominal Source
	// Mixed says that each buffer tells whether it is interlaced.
	Mixed bool

	runtime *Runtime
	port    *gpumem.Input // nil until there are caps
	form    gpumem.Form
	read    image.Point // the size that the form has

	textures textures
	painter  *paint.Painter // nil until overlays are to be drawn on the input's own frames
}

// AddInput gives a new input, which lasts until it is removed.
func (r *Runtime) AddInput() *Input {
	r.mu.Lock()
	defer r.mu.Unlock()
	in := &Input{runtime: r}
	r.inputs = append(r.inputs, in)
	return in
}

// RemoveInput frees an input that no later frame uses. It is for any thread.
func (r *Runtime) RemoveInput(in *Input) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inputs = slices.DeleteFunc(r.inputs, func(other *Input) bool { return other == in })
	return in.reset()
}

func (in *Input) reset() (err error) {
	if in.port != nil {
		err = errors.Join(in.port.Close(), in.textures.trim(in.runtime.stream, 0), in.painter.Close())
	}
	*in = Input{runtime: in.runtime}
	return err
}

// Configured reports whether the input has had caps since the element started.
func (in *Input) Configured() bool { return in.port != nil }

// Configure takes the negotiated caps.
func (in *Input) Configure(caps ref.Caps) error {
	nominal, err := describe(caps)
	if err != nil {
		return err
	}
	form, err := gpumem.FormOf(caps)
	if err != nil {
		return err
	}
	r := in.runtime
	if in.port == nil {
		in.port = gpumem.NewInput(r.el, &r.holder, r.stream)
	}
	in.form, in.Nominal, in.read, r.paced = form, nominal, nominal.Visible.Size(), false
	in.Mixed = slices.Contains(gstcaps.Entries(caps)[0].Strings("interlace-mode"), "mixed")
	return nil
}

// Source applies what the next buffer says about itself to what the caps say, and readies the input to read that picture. With
// crops set, the element must apply the crop meta by honouring [Source.Visible]. Otherwise it passes the meta on.
func (in *Input) Source(facts *Facts, crops bool) (Source, error) {
	s := in.Nominal
	if in.Mixed {
		s.Interlaced = facts.interlaced != 0
	}
	if facts.cropped != 0 && s.Format != "" {
		if err := s.applyCrop(facts, crops); err != nil {
			return s, report.Format.Wrap(err)
		}
	}
	if size := image.Pt(s.Width, s.Height); size != in.read {
		in.read = size
		in.form.Reshape(gpumem.ShapeOf(s.Format, s.Width, s.Height))
	}
	return s, nil
}

func (s *Source) applyCrop(facts *Facts, crops bool) error {
	x, y := int(facts.x), int(facts.y)
	visible, coded := image.Rect(x, y, x+int(facts.width), y+int(facts.height)), s.Visible
	if facts.coded_width > 0 {
		coded = image.Rect(0, 0, int(facts.coded_width), int(facts.coded_height))
	}
	switch {
	case visible.Empty() || !visible.In(coded) || max(coded.Dx(), coded.Dy()) > convert.MaxSize:
		return fmt.Errorf("the buffer's crop meta %v is not inside its frame of %dx%d: mend the element that set it",
			visible, coded.Dx(), coded.Dy())
	case crops:
		s.Width, s.Height, s.Visible = coded.Dx(), coded.Dy(), visible
	case !visible.In(s.Visible):
		return fmt.Errorf("the buffer's crop meta %v reaches beyond the %dx%d of its caps: apply it first with gpuconvertscale",
			visible, s.Width, s.Height)
	}
	return nil
}
