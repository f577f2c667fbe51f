package gputensor

import (
	"cmp"
	"fmt"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
)

// checker gives the check of settings for a stream whose tensors now follow this plan, in batches of this size.
func (m *maker) checker(current convert.TensorPlan, batch int) func(settings) error {
	return func(s settings) error {
		if err := s.Check(s.Type); err != nil {
			return err
		}
		width, height := cmp.Or(s.Width, current.Width), cmp.Or(s.Height, current.Height)
		if width == current.Width && height == current.Height && max(s.Regions, 1) == batch &&
			s.Type == current.Type && (s.Layout == nhwc) == current.Interleaved {
			return nil
		}
		if err := gpumem.CheckTensorSize(typeNames[s.Type], max(s.Regions, 1), 3, height, width); err != nil {
			return err
		}
		caps, err := gstcaps.Parse(gpumem.TensorCaps + "(ANY)," + s.fields())
		if err != nil {
			return err
		}
		defer gstcaps.Unref(caps)
		if !m.element.DownstreamTakes(caps) {
			return fmt.Errorf("width, height, layout, type and regions ask for %s, which downstream does not take", s.fields())
		}
		return nil
	}
}
