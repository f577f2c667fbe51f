package convert

import (
	"cmp"
	"fmt"
	"image"
	"strings"
)

// TensorPlan makes a tightly packed batch of RGB tensors from regions of one picture.
// Run writes it at the output's first plane and ignores the pitch.
type TensorPlan struct {
	In            Picture
	Width, Height int
	// Regions has one entry for each tensor of the batch.
	Regions []Region
	Border  ARGB
	// Turn applies to each region, after its crop.
	Turn Turn
	// Interleaved gives NHWC rather than NCHW, and BGR reverses the channels.
	Interleaved, BGR bool
	Type             ElementType
	// An element is v*Gain+Bias, where v runs from 0 to 255 and is not rounded. Both are in the
	// order of the tensor's channels. Uint8 elements are then rounded and clamped.
	Gain, Bias [3]float64
	Options
}

// Region is a part of the picture and its place in a tensor. A zero Crop takes the whole
// picture, and a zero Into fills the tensor. Any other empty Into gives a tensor of border alone.
type Region struct{ Crop, Into image.Rectangle }

// ElementType is the type of a tensor's elements.
type ElementType int

// The element types.
const (
	Float32 ElementType = iota
	Float16
	Uint8
)

type tensorKind struct {
	element          ElementType
	interleaved, bgr bool
}

// tensorLayouts makes each kind of tensor one more format.
var tensorLayouts = func() map[tensorKind]*layout {
	all := map[tensorKind]*layout{}
	for element, bits := range map[ElementType]string{Float32: "32", Float16: "16", Uint8: "8"} {
		for bgr, channels := range map[bool][]string{false: {"R", "G", "B"}, true: {"B", "G", "R"}} {
			for interleaved, gap := range map[bool]string{false: " | ", true: " "} {
				l := formatRow{"tensor", s444, little, strings.Join(channels, bits+gap) + bits}.parse()
				l.floating = element != Uint8
				all[tensorKind{element, interleaved, bgr}] = l
			}
		}
	}
	return all
}()

func (t TensorPlan) lower() (*stages, error) {
	const maxRegions = 65535 // the depth of a launch's grid
	l := tensorLayouts[tensorKind{t.Type, t.Interleaved, t.BGR}]
	if l == nil {
		return nil, fmt.Errorf("element type %d is unknown: use Float32, Float16 or Uint8", t.Type)
	}
	if len(t.Regions) < 1 || len(t.Regions) > maxRegions {
		return nil, fmt.Errorf("a batch of %d regions is out of range: give from 1 to %d", len(t.Regions), maxRegions)
	}
	in, err := newSide("input", t.In)
	if err = cmp.Or(checkSize("tensor", t.Width, t.Height), t.check(), t.Turn.check(), err); err != nil {
		return nil, err
	}
	out := side{Picture{Width: t.Width, Height: t.Height, Colour: Colour{FullRange: true}}, l}
	s := &stages{inputs: []side{in}, store: store{out: out, background: t.Border, tensor: true}}
	s.store.gain, s.store.bias = t.normalisation()
	if len(t.Regions) > 1 {
		s.store.arrangement = batched
	}
	for i, region := range t.Regions {
		b := replace
		if b.hidden = region.Into.Empty() && region.Into != (image.Rectangle{}); b.hidden {
			region = Region{image.Rect(0, 0, 1, 1), image.Rect(0, 0, 1, 1)}
		}
		g, err := s.place(region, t.Turn)
		if err != nil {
			return nil, fmt.Errorf("region %d: %w", i, err)
		}
		s.add(0, g, t.Options, b)
	}
	return s, nil
}

// normalisation gives the gain and bias that a kernel puts on R, G and B from 0 to 1.
func (t TensorPlan) normalisation() (gain, bias [4]float32) {
	unit := 1.0
	if t.Type == Uint8 {
		unit = 255
	}
	for channel := range 3 {
		c := channel
		if t.BGR {
			c = 2 - channel
		}
		gain[c], bias[c] = float32(255*t.Gain[channel]/unit), float32(t.Bias[channel]/unit)
	}
	return gain, bias
}
