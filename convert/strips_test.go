package convert_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/reference"
)

// hasGPUSchedules reports whether the rig runs a GPU's kernels, whether on a GPU or emulated.
func (r *rig) hasGPUSchedules() bool { return r.emulated || r.on.Device.Info().Vendor != device.CPU }

func TestStripsInEachKindOfFormat(t *testing.T) {
	t.Parallel()
	topLeft := convert.Colour{Matrix: convert.MatrixBT709, CositedX: true, CositedY: true}
	for i, plan := range []convert.Plan{
		pair{"I420", "RGB"}.plan(131, 37, 300, 85),
		pair{"RGB", "YUY2"}.plan(150, 40, 291, 70),
		pair{"P010_10LE", "NV12"}.plan(200, 48, 302, 70),
		pair{"RGBA64_BE", "BGRA"}.plan(97, 31, 290, 77),
		pair{"RGB16", "GRAY8"}.plan(120, 33, 301, 71),
		pair{"RGB8P", "RGBA"}.plan(120, 33, 301, 71),
		pair{"YUY2", "I420"}.plan(131, 33, 301, 75),
		pair{"YUY2", "NV12"}.plan(200, 51, 301, 75),
		{In: picture("Y42B", 200, 48), Out: coloured("I420", 300, 72, topLeft)},
		pair{"UYVY", "BGRx"}.plan(130, 33, 301, 71),
		pair{"Y212_BE", "Y210"}.plan(121, 33, 301, 71),
		{In: picture("BGRx", 170, 41), Out: coloured("NV12", 401, 91, topLeft)},
		{In: picture("NV12", 170, 41), Out: picture("I420", 301, 75), Options: filters["bicubic"]},
		{In: picture("I420", 170, 41), Out: picture("NV12", 301, 75), Options: filters["lanczos"]},
		{In: picture("Y444", 140, 31), Out: picture("NV12", 301, 75)},
		{In: picture("GRAY16_LE", 170, 41), Out: picture("GRAY8", 301, 75), Options: filters["fixed-bicubic"]},
		{In: picture("BGRA", 170, 41), Out: picture("BGRA", 301, 75), Options: filters["nearest"], Turn: convert.FlipHorizontal},
	} {
		everywhere(t, fmt.Sprint(i), func(r *rig) {
			r.on.Runner.TakeAllAsLarge()
			// The last has rows that do not start at a whole cell, which another kernel must read.
			for _, spacing := range []reference.Spacing{aligned, {Pad: 3, Gap: 24, Align: 8}, awkward} {
				r.check(r.on.CheckPlan(plan, spacing))
			}
			if r.hasGPUSchedules() && r.on.Runner.Variant() != "strips" {
				r.Errorf("%+v runs the kernel %q", plan, r.on.Runner.Variant())
			}
		})
	}
}

func TestStripsInAnyGeometry(t *testing.T) {
	t.Parallel()
	for seed, p := range []pair{{"NV12", "NV12"}, {"NV12", "RGBA"}, {"RGBA", "I420"}, {"YUY2", "NV12"}} {
		everywhere(t, p.String(), func(r *rig) {
			r.on.Runner.TakeAllAsLarge()
			d, plan, inStrips := newDice(seed), p.plan(1, 1, 1, 1), 0
			for i := range 30 {
				from := image.Pt(12+d.IntN(120), 12+d.IntN(30))
				to := from.Mul(2).Add(image.Pt(1+d.IntN(150), 1+d.IntN(40)))
				plan.Crop, plan.Into, plan.Border = d.around(&plan.In, from), d.around(&plan.Out, to), convert.ARGB(d.Uint32())
				if i > 0 { // the first plan chooses the program
					plan.Turn = pick(d, convert.NoTurn, convert.NoTurn, convert.FlipHorizontal, convert.FlipVertical)
					plan.In.Interlaced = d.oneIn(4)
					plan.Out.Interlaced = plan.In.Interlaced
				}
				r.check(r.on.CheckPlan(plan, d.spacing()))
				if r.on.Runner.Variant() == "strips" {
					inStrips++
				}
			}
			if r.hasGPUSchedules() && inStrips < 15 {
				r.Errorf("only %d plans ran in strips", inStrips)
			}
		})
	}
}
