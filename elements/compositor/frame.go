package compositor

// #include "compositor.h"
import "C"

import (
	"errors"
	"fmt"
	"image"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/fixate"
	"github.com/gstgpu/gstgpu/elements/internal/options"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

func blame(pad *C.GstPad, err error) error {
	return fmt.Errorf("%s: %w", C.GoString(pad.object.name), err)
}

func (m *mixer) frame(inputs []C.GstGpuMixInput, out ref.Buffer) error {
	s := m.settings.Load()
	m.layers, m.origins = m.layers[:0], m.origins[:0]
	for i := range inputs {
		if err := m.addLayer(s, &inputs[i]); err != nil {
			return blame(inputs[i].pad, err)
		}
	}
	err := m.prepare(convert.Scene{
		Out: m.output.Picture, Background: backgrounds[s.Background], Checker: s.Background == checker, Layers: m.layers,
		Options: options.Of(s.Filter, s.Light),
	})
	if err != nil {
		return err
	}
	if err := m.draw(out); err != nil {
		return err
	}
	m.carryMetas(out)
	return nil
}

// carryMetas gives the output the metas of the inputs that show, from the bottom up.
func (m *mixer) carryMetas(out ref.Buffer) {
	for _, part := range m.parts {
		if o := &m.origins[part.layer]; part.drawn && o.facts.HasMetas() {
			gstmeta.Carry(out, o.feed.Buffer, gstmeta.Change{Geometry: o.geometry, Recoloured: true, Cropped: true})
		}
	}
}

// addLayer adds an input's layer to the scene. An input with nothing to show just now still gets one, which is not drawn. The
// kinds of layer select the kernel, so this way nothing has to be compiled when the input shows again.
func (m *mixer) addLayer(s settings, in *C.GstGpuMixInput) error {
	p := padOf(in.pad)
	if in.buffer != nil && p.negotiation != m.negotiation {
		if err := m.configure(p, in.pad); err != nil {
			return err
		}
	}
	if p.input == nil || !p.input.Configured() {
		return nil
	}
	facts := (*core.Facts)(unsafe.Pointer(&in.facts))
	picture, err := p.input.Source(facts, true)
	if err != nil {
		return err
	}
	layer, trouble := m.tile(s, p, &picture, in.buffer != nil)
	if trouble != nil && !p.troubled {
		report.PostWarning(m.runtime.Element(), report.Settings.Wrap(blame(in.pad, trouble)))
	}
	p.troubled = trouble != nil
	g := gstmeta.Geometry{
		In: image.Pt(picture.Width, picture.Height), Out: image.Pt(m.output.Width, m.output.Height),
		From: layer.Crop, Into: layer.Into, Turn: layer.Turn,
	}
	p.setGeometry(g)
	m.layers = append(m.layers, layer)
	m.origins = append(m.origins, origin{in.pad, core.Feed{Input: p.input, Buffer: ref.Buffer(in.buffer)}, *facts, g})
	return nil
}

// tile lays out a pad's picture, from one reading of its settings. With an error the layer can still be used: it lacks
// its label, or is not drawn. One input's trouble must not end a mix.
func (m *mixer) tile(s settings, p *pad, picture *core.Source, shows bool) (l convert.Layer, err error) {
	now, nominal := p.now(), &p.input.Nominal
	l = convert.Layer{
		In: picture.Picture, Premultiplied: now.AlphaMode == premultiplied, Turn: now.VideoDirection,
		Alpha: now.Alpha, Operator: operators[now.Operator],
	}
	if err = now.CheckCrop(picture.Visible); err != nil || !shows || now.Alpha == 0 {
		return l, err
	}
	l.Crop = now.Cropped(picture.Visible)
	l.Into, _ = s.place(&now, fixate.Shape{Width: nominal.Width, Height: nominal.Height, PAR: nominal.PAR}, m.output.PAR)
	if l.Into.Empty() {
		return l, nil
	}
	if now.SizingPolicy == cropToFill {
		l.Crop = middleOf(l.Crop, nominal.PAR, l.Turn, l.Into.Size(), m.output.PAR)
	}
	if now.CornerRadius > 0 || now.BorderWidth > 0 {
		l.Outline = convert.Outline{Radius: now.CornerRadius, BorderWidth: now.BorderWidth, BorderColour: now.BorderColor}
	}
	l.Label, err = p.label.on(l.Into, &now)
	return l, err
}

// configure gives a pad's input the caps of its buffer.
func (m *mixer) configure(p *pad, native *C.GstPad) error {
	caps := ref.Caps(C.gstgpu_mix_buffer_caps(m.aggregator(), native))
	if caps == nil {
		return report.Format.Wrap(errors.New("a buffer came before its caps: set caps upstream"))
	}
	defer gstcaps.Unref(caps)
	if p.input == nil {
		p.input = m.runtime.AddInput()
	}
	if err := p.input.Configure(caps); err != nil {
		return err
	}
	if p.negotiation = m.negotiation; core.Overlaid(caps) {
		// Start compiling now, since a live mix cannot wait for the compiler when its first overlay comes. Any failure is
		// reported at that frame.
		_ = p.input.ExpectOverlays(p.input.Nominal.Picture)
	}
	return nil
}

// draw maps or uploads only the inputs that show.
func (m *mixer) draw(out ref.Buffer) error {
	m.read = m.read[:0]
	for _, part := range m.parts {
		o := &m.origins[part.layer]
		feed := o.feed
		if !part.drawn {
			feed.Buffer = nil
		} else if o.facts.HasOverlays() {
			if err := m.addOverlays(&feed, &m.layers[part.layer], o.pad); err != nil {
				return err
			}
		}
		m.read = append(m.read, feed)
	}
	err := m.runtime.Run(m.read, core.Product{Output: m.output, Buffer: out})
	if unread, ok := errors.AsType[core.FeedError](err); ok {
		return blame(m.origins[m.parts[unread.Index].layer].pad, err)
	}
	return err
}

// addOverlays has a feed's overlays drawn on its picture. A live mix goes on without those that it cannot draw.
func (m *mixer) addOverlays(feed *core.Feed, l *convert.Layer, pad *C.GstPad) (err error) {
	feed.Marks, err = feed.OverlayMarks(feed.Buffer, l.In, l.Premultiplied)
	switch {
	case err == nil || errors.Is(err, core.ErrCompiling):
	case m.runtime.Hurried():
		m.runtime.Warn(blame(pad, fmt.Errorf("leaving this input's overlays out: %w", err)))
	default:
		return blame(pad, err)
	}
	return nil
}
