package convert_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/test/reference"
)

func TestKernelsThatKnowTheirWindows(t *testing.T) {
	t.Parallel()
	lanczos := convert.Options{Method: convert.Lanczos}
	for i, c := range []struct {
		plan   convert.Plan
		slides int
	}{
		{convert.Plan{In: picture("NV12", 301, 75), Out: picture("NV12", 158, 41)}, 0},
		{convert.Plan{In: picture("P010_10LE", 70, 150), Out: picture("RGB", 170, 90), Turn: convert.Rotate270}, 0},
		{convert.Plan{In: picture("RGBA", 423, 63), Out: picture("BGRA", 141, 21), Options: lanczos}, 1},
		{convert.Plan{In: picture("NV12", 450, 126), Out: picture("I420", 75, 21)}, 2},
		{convert.Plan{In: picture("I420", 321, 69), Out: picture("RGBx", 107, 23), Options: lanczos}, 1},
		{convert.Plan{
			In: picture("A420", 171, 50), Crop: image.Rect(7, 3, 160, 44), Out: picture("A420", 190, 60), Into: image.Rect(10, 6, 163, 47),
			Options: convert.Options{Blur: 1.7},
		}, 2},
	} {
		everywhere(t, fmt.Sprint(i), func(r *rig) {
			r.on.Runner.TakeAllAsLarge()
			for _, spacing := range []reference.Spacing{aligned, awkward} {
				r.check(r.on.CheckPlan(c.plan, spacing))
			}
			if r.hasGPUSchedules() && r.on.Runner.Slides() != c.slides {
				r.Errorf("%d passes slide, want %d", r.on.Runner.Slides(), c.slides)
			}
		})
	}
}

func TestBlurInAnyGeometry(t *testing.T) {
	t.Parallel()
	for seed, pair := range [][2]convert.Format{{"NV12", "NV12"}, {"RGBA", "YUY2"}} {
		everywhere(t, fmt.Sprint(pair), func(r *rig) {
			d := newDice(seed)
			for range 16 {
				size := image.Pt(d.length(90), d.length(40))
				plan := convert.Plan{In: picture(pair[0], 1, 1), Turn: pick(d, convert.NoTurn, convert.Turn(d.IntN(8)))}
				plan.Crop, plan.Blur = d.around(&plan.In, size), pick(d, 0.05, 3*d.Float64(), 60*d.Float64())
				size = pick(d, size, size, image.Pt(d.length(90), d.length(40)))
				plan.Out = picture(pair[1], size.X, size.Y)
				r.check(r.on.CheckPlan(plan, d.spacing()))
			}
		})
	}
}
