package convert

import (
	"cmp"
	"fmt"
	"image"
	"slices"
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

// tensorLayouts describes each kind of tensor as a pixel format, so that the usual store can write it.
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

// TensorBatch makes one batch from several pictures, of any sizes and formats, in one launch. Run takes a frame for each
// plan, and their regions follow one another in the batch.
//
// The plans may differ only in In, Regions and Options, and in Turn if all or none of them swap the axes. A plan with no
// regions is not read. It keeps its format in the program, so that pictures can come and go with nothing to compile.
type TensorBatch []TensorPlan

// Joins reports whether the two plans can be in one [TensorBatch].
func (t TensorPlan) Joins(other TensorPlan) bool {
	return t.Width == other.Width && t.Height == other.Height && t.kind() == other.kind() && t.Border == other.Border &&
		t.Gain == other.Gain && t.Bias == other.Bias && t.Turn.SwapsAxes() == other.Turn.SwapsAxes()
}

func (b TensorBatch) equal(other TensorBatch) bool {
	return slices.EqualFunc(b, other, func(t, u TensorPlan) bool {
		return t.Joins(u) && t.In == u.In && t.Turn == u.Turn && t.Options == u.Options && slices.Equal(t.Regions, u.Regions)
	})
}

func (b TensorBatch) clone() TensorBatch {
	b = slices.Clone(b)
	for i := range b {
		b[i].Regions = slices.Clone(b[i].Regions)
	}
	return b
}

func (t TensorPlan) kind() tensorKind { return tensorKind{t.Type, t.Interleaved, t.BGR} }

func (t TensorPlan) lower() (*stages, error) {
	s, err := TensorBatch{t}.lower()
	if err == nil && len(t.Regions) == 1 {
		s.store.arrangement = single
	}
	return s, err
}

func (b TensorBatch) lower() (*stages, error) {
	const maxRegions = 65535 // the depth of a launch's grid
	regions := 0
	for i, t := range b {
		if regions += len(t.Regions); i > 0 && !t.Joins(b[0]) {
			return nil, fmt.Errorf("plan %d makes other tensors than plan 0: only In, Regions, Options and turns that keep the same axes may differ", i)
		}
	}
	if regions < 1 || regions > maxRegions {
		return nil, fmt.Errorf("a batch of %d regions is out of range: give from 1 to %d", regions, maxRegions)
	}
	first := b[0]
	l := tensorLayouts[first.kind()]
	if l == nil {
		return nil, fmt.Errorf("element type %d is unknown: use Float32, Float16 or Uint8", first.Type)
	}
	if err := checkSize("tensor", first.Width, first.Height); err != nil {
		return nil, err
	}
	out := side{Picture{Width: first.Width, Height: first.Height, Colour: Colour{FullRange: true}}, l}
	s := &stages{store: store{out: out, arrangement: batched, background: first.Border, tensor: true}}
	s.inputs, s.paths = make([]side, 0, len(b)), make([]path, 0, regions)
	s.store.gain, s.store.bias = first.normalisation()
	for _, t := range b {
		if err := t.addTo(s); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// addTo adds the plan's picture as an input, and a path for each region. A plan with no regions gets one path with an empty
// target, which keeps its format in the program.
func (t TensorPlan) addTo(s *stages) error {
	in, err := newSide("input", t.In)
	if err = cmp.Or(t.check(), t.Turn.check(), err); err != nil {
		return err
	}
	input := len(s.inputs)
	s.inputs = append(s.inputs, in)
	if len(t.Regions) == 0 {
		s.add(input, geometry{crop: in.bounds()}, t.Options, replace)
	}
	for i, region := range t.Regions {
		b := replace
		if b.hidden = region.Into.Empty() && region.Into != (image.Rectangle{}); b.hidden {
			region = Region{image.Rect(0, 0, 1, 1), image.Rect(0, 0, 1, 1)}
		}
		crop, errCrop := in.part("crop", region.Crop)
		into, errInto := s.store.out.part("target rectangle", region.Into)
		if err := cmp.Or(errCrop, errInto); err != nil {
			return fmt.Errorf("region %d: %w", i, err)
		}
		s.add(input, geometry{crop: crop, into: into, turn: t.Turn}, t.Options, b)
	}
	return nil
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
