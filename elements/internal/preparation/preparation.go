// Package preparation is how gputensor and gpuinfer make a model's input from a frame: the properties that they share,
// and the plans that follow from those.
package preparation

import (
	"cmp"
	"fmt"
	"image"
	"math"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/options"
	"github.com/gstgpu/gstgpu/internal/numbers"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/tensormeta"
)

type channelOrder int

const bgr channelOrder = 1

// Settings are to be embedded in an element's.
type Settings struct {
	Fit          fit          `doc:"How a picture of another shape goes into the tensor" enum:"stretch,letterbox,crop" gtype:"GstGpuTensorFit"`
	BorderColor  convert.ARGB `doc:"The colour of the padding, as 0xAARRGGBB, before scale, mean and std"`
	ChannelOrder channelOrder `doc:"The order of the channels" enum:"rgb,bgr" gtype:"GstGpuTensorChannelOrder"`
	Scale        float64      `doc:"Multiplies values of 0 to 255; 0 means 1/255 for floats and 1 for uint8"`
	Mean         string       `doc:"Subtracted after scale: one number, or three with commas, in the tensor's channel order"`
	Std          string       `doc:"Divides after mean: one number, or three with commas, in the tensor's channel order"`
	RegionType   string       `doc:"Take only the regions of this type; unset takes all"`

	VideoDirection convert.Turn `doc:"How to turn or flip the picture, or each region; auto follows the image-orientation tag" gtype:"GstVideoOrientationMethod" caps:"true"`
	options.Filter
	options.Light
}

// Defaults are the same in both elements.
var Defaults = Settings{BorderColor: 0xff000000, Mean: "0", Std: "1", Filter: options.DefaultFilter, Light: options.DefaultLight}

// Check fails for settings that cannot make tensors of this type.
func (s *Settings) Check(t convert.ElementType) error {
	_, _, err := s.normalisation(t)
	return err
}

// Apply fills in a plan's border, channel order, options and normalisation. The plan must already have its element type. Its
// picture, turn, size and regions are for the caller to set.
func (s *Settings) Apply(plan *convert.TensorPlan) (err error) {
	plan.Border, plan.BGR, plan.Options = s.BorderColor, s.ChannelOrder == bgr, options.Of(s.Filter, s.Light)
	plan.Gain, plan.Bias, err = s.normalisation(plan.Type)
	return err
}

// Whole says where all of a frame goes in the plan's tensor.
func (s *Settings) Whole(in core.Source, plan *convert.TensorPlan) tensormeta.Transform {
	return s.Fit.place(in.Visible, in.PAR, plan.Turn, image.Pt(plan.Width, plan.Height))
}

// Part says where a region goes in the plan's tensor, unless it is of another type or outside the frame.
func (s *Settings) Part(r *regions.Region, in core.Source, plan *convert.TensorPlan) (t tensormeta.Transform, wanted bool) {
	source := r.Rect.Intersect(in.Visible)
	if source.Empty() || r.Label != cmp.Or(s.RegionType, r.Label) {
		return t, false
	}
	t = s.Fit.place(source, in.PAR, plan.Turn, image.Pt(plan.Width, plan.Height))
	t.ID = r.ID
	return t, true
}

// normalisation folds scale, mean and std into one multiplication and one addition.
func (s *Settings) normalisation(t convert.ElementType) (gain, bias [3]float64, err error) {
	scale := cmp.Or(s.Scale, 1.0/255)
	if t == convert.Uint8 {
		scale = cmp.Or(s.Scale, 1)
	}
	mean, errMean := perChannel("mean", s.Mean, 0)
	std, errStd := perChannel("std", s.Std, 1)
	if err := cmp.Or(errMean, errStd); err != nil {
		return gain, bias, err
	}
	for c := range gain {
		gain[c], bias[c] = scale/std[c], -mean[c]/std[c]
		switch {
		case std[c] == 0:
			return gain, bias, fmt.Errorf("std=%q must not have a zero, since values are divided by it", s.Std)
		case !(255*math.Abs(gain[c])+math.Abs(bias[c]) <= math.MaxFloat32):
			return gain, bias, fmt.Errorf("scale=%g mean=%q std=%q give values too large for a float: lower scale or mean, or raise std",
				scale, s.Mean, s.Std)
		}
	}
	return gain, bias, nil
}

// perChannel reads one number or three.
func perChannel(name, text string, unset float64) ([3]float64, error) {
	values, err := numbers.ParseList(text)
	switch {
	case err != nil:
		return [3]float64{}, fmt.Errorf("%s must be one number or three, but %w", name, err)
	case len(values) == 0:
		return [3]float64{unset, unset, unset}, nil
	case len(values) == 1:
		return [3]float64{values[0], values[0], values[0]}, nil
	case len(values) != 3:
		return [3]float64{}, fmt.Errorf("%s=%q must be one number, or three with commas, such as 0.485,0.456,0.406", name, text)
	}
	return [3]float64(values), nil
}
