package convert_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
)

func TestRandomTensors(t *testing.T) {
	t.Parallel()
	for seed, format := range []convert.Format{"NV12", "RGBA", "I420", "P010_10LE", "RGB", "GRAY8", "NV12", "NV12"} {
		kind, interleaved := convert.ElementType(seed%3), seed%2 == 1
		everywhere(t, fmt.Sprintf("%s,type=%d,interleaved=%v", format, kind, interleaved), func(r *rig) {
			d, options := newDice(seed), convert.Options{}
			if seed > 3 {
				options = d.filter()
			}
			for range 25 {
				plan := convert.TensorPlan{
					In: picture(format, d.length(200), d.length(64)), Width: d.length(100), Height: d.length(48),
					Border: convert.ARGB(d.Uint32()), Interleaved: interleaved, BGR: d.oneIn(2), Type: kind, Options: options,
					Gain: [3]float64{1 / 58.395, 1 / 57.12, 1 / 57.375}, Bias: [3]float64{-2.118, -2.036, -1.804},
				}
				if kind == convert.Uint8 {
					plan.Gain, plan.Bias = [3]float64{1, 0.5, 1.5}, [3]float64{0, 20, -30}
				}
				if d.oneIn(5) {
					plan.Width, plan.Height = plan.In.Width, plan.In.Height
				}
				for range pick(d, 1, 1, 3, 7) {
					plan.Regions = append(plan.Regions, convert.Region{Crop: d.part(plan.In.Width, plan.In.Height), Into: d.part(plan.Width, plan.Height)})
				}
				r.check(r.on.CheckTensor(plan, d.spacing()))
			}
		})
	}
}

// part draws a rectangle within a picture, or the zero one that stands for all of it.
func (d dice) part(width, height int) image.Rectangle {
	x, y := d.IntN(width), d.IntN(height)
	return pick(d, image.Rectangle{}, image.Rect(x, y, x+1+d.IntN(width-x), y+1+d.IntN(height-y)))
}

func unitTensor(in convert.Picture, size int, regions ...convert.Region) convert.TensorPlan {
	return convert.TensorPlan{In: in, Width: size, Height: size, Regions: regions, Border: 0xff727272, Gain: [3]float64{1.0 / 255, 1.0 / 255, 1.0 / 255}}
}

func TestTensorsForModels(t *testing.T) {
	t.Parallel()
	onDevices(t, "letterbox", func(r *rig) {
		r.check(r.on.CheckTensor(unitTensor(picture("NV12", 1920, 1080), 640, convert.Region{Into: image.Rect(0, 140, 640, 500)}), aligned))
	})
	everywhere(t, "large-batch", func(r *rig) {
		d, plan := newDice(1), unitTensor(picture("NV12", 160, 90), 16)
		for range 200 {
			plan.Regions = append(plan.Regions, convert.Region{Crop: d.part(160, 90)})
		}
		plan.Regions[0].Into, plan.Regions[77].Into = image.Rect(1, 1, 1, 1), image.Rect(3, 0, 3, 9) // all border
		r.check(r.on.CheckTensor(plan, aligned))
	})
	everywhere(t, "hdr", func(r *rig) {
		plan := unitTensor(coloured("P010_10LE", 160, 90, pq), 48, convert.Region{})
		plan.Type, plan.Gain = convert.Uint8, [3]float64{1, 1, 1}
		r.check(r.on.CheckTensor(plan, aligned))
	})
}
