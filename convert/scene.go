package convert

import (
	"cmp"
	"fmt"
	"image"
	"math"
)

// Scene mixes pictures over a background. Run takes one input for each layer.
type Scene struct {
	Out        Picture
	Background ARGB
	// Checker replaces Background by opaque squares of 8 pixels in two greys.
	Checker bool
	// Layers go from the bottom to the top.
	Layers []Layer
	Options
}

// Layer is one picture in a [Scene]. Only the format and colour of In select code.
type Layer struct {
	In Picture
	// Premultiplied says that the colour of In has been multiplied by its alpha.
	Premultiplied bool
	// Crop is the part of In to take, before the turn. The zero value takes all of it.
	Crop image.Rectangle
	Turn Turn
	// Into is where it goes. It may hang over the edge; when empty, the layer is not drawn.
	Into image.Rectangle
	// Alpha, from 0 to 1, multiplies the picture's own.
	Alpha    float64
	Operator Operator
	Outline  Outline
	Label    Label
}

// Operator is how a layer combines with what is under it.
type Operator int

// The operators of GStreamer's compositor.
const (
	Over Operator = iota
	Source
	Add
)

func (sc Scene) lower() (*stages, error) {
	out, err := newOutput(sc.Out)
	if err = cmp.Or(err, sc.check()); err != nil {
		return nil, err
	}
	s := &stages{store: store{out: out, arrangement: mixed, background: sc.Background, checker: sc.Checker}}
	for i, layer := range sc.Layers {
		if err := layer.addTo(s, sc.Options); err != nil {
			return nil, fmt.Errorf("layer %d: %w", i, err)
		}
	}
	return s, nil
}

func (l Layer) addTo(s *stages, o Options) error {
	in, err := newSide("input", l.In)
	if err != nil {
		return err
	}
	crop, errCrop := in.part("crop", l.Crop)
	t, errTrim := newTrim(l)
	b := blend{
		operator: l.Operator, opacity: l.Alpha, premultiplied: l.Premultiplied && in.has(alpha), trim: t,
		hidden: !l.Into.Overlaps(s.store.out.bounds()) || l.Alpha == 0 && l.Operator != Source,
	}
	switch err = cmp.Or(errCrop, errTrim, l.Turn.check()); {
	case err != nil:
	case !(l.Alpha >= 0 && l.Alpha <= 1):
		err = fmt.Errorf("alpha %v is out of range: it must be from 0 to 1", l.Alpha)
	case l.Operator < Over || l.Operator > Add:
		err = fmt.Errorf("operator %d is unknown: use Over, Source or Add", l.Operator)
	case !b.hidden && (uint(l.Into.Dx()) > math.MaxInt32 || uint(l.Into.Dy()) > math.MaxInt32):
		// Only the part inside the output is drawn, so it may be far larger than a picture.
		err = fmt.Errorf("target rectangle %v is out of range: width and height must be at most %d", l.Into, math.MaxInt32)
	}
	s.add(len(s.inputs), geometry{crop, l.Into, l.Turn}, o, b)
	s.inputs = append(s.inputs, in)
	return err
}
