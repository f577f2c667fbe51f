package convert

import (
	"cmp"
	"errors"
	"fmt"
)

// This file has what every kind of work needs to check itself and write itself as stages, and does so for a Plan.

func lower(w Work) (*stages, error) {
	if w == nil {
		return nil, errors.New("no work was given")
	}
	return w.lower()
}

func (o Options) check() error {
	if _, known := radius[o.Method]; !known {
		return fmt.Errorf("scaling method %d is unknown: use Nearest, Bilinear, Bicubic, Lanczos, Area, FourTap, Sinc, Hermite, Spline or Mitchell", o.Method)
	}
	if !(o.Blur >= 0 && o.Blur <= maxBlur) {
		return fmt.Errorf("a blur of %v is out of range: it must be from 0 to %d", o.Blur, maxBlur)
	}
	if o.ToneMapping < ToneAuto || o.ToneMapping > ToneClip {
		return fmt.Errorf("tone mapping %d is unknown: use ToneAuto, ToneBT2390, ToneHable or ToneClip", o.ToneMapping)
	}
	return nil
}

func (t Turn) check() error {
	if t < NoTurn || t > Transverse {
		return fmt.Errorf("turn %d is unknown: there are eight, from 0 to 7", t)
	}
	return nil
}

// between gives stages from one picture to another, with no path yet.
func between(in, out Picture, o Options) (*stages, error) {
	to, errOut := newOutput(out)
	from, errIn := newSide("input", in)
	return &stages{inputs: []side{from}, store: store{out: to}}, cmp.Or(errOut, o.check(), errIn)
}

// add adds a path that converts an input straight to the output's colours.
func (s *stages) add(input int, g geometry, o Options, b blend) *path {
	s.paths = append(s.paths, path{
		input: input, geometry: g, filter: o.filter(), blend: b,
		steps: []step{{to: s.store.out, options: o, scales: g.scales() || o.Blur > 0}},
	})
	return &s.paths[len(s.paths)-1]
}

func (s *stages) place(region Region, turn Turn) (geometry, error) {
	crop, errCrop := s.inputs[0].part("crop", region.Crop)
	into, errInto := s.store.out.part("target rectangle", region.Into)
	return geometry{crop, into, turn}, cmp.Or(errCrop, errInto)
}

func (p Plan) lower() (*stages, error) {
	s, err := between(p.In, p.Out, p.Options)
	if err = cmp.Or(p.Turn.check(), err); err != nil {
		return nil, err
	}
	g, err := s.place(Region{p.Crop, p.Into}, p.Turn)
	s.store.background = p.Border
	s.add(0, g, p.Options, replace)
	return s, err
}
