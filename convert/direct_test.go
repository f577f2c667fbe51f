package convert_test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

type fixedRatio struct {
	from, to convert.Format
	in, out  int
	options  convert.Options
}

func (f fixedRatio) plan(unit image.Point) convert.Plan {
	return convert.Plan{
		In:      pixeltest.Picture(f.from, unit.X*f.in, unit.Y*f.in),
		Out:     pixeltest.Picture(f.to, unit.X*f.out, unit.Y*f.out),
		Options: f.options,
	}
}

// Each of these has a direct kernel on every device.
var fixedRatios = []fixedRatio{
	{"NV12", "RGBA", 1, 1, convert.Options{}},
	{"RGBA", "NV12", 1, 1, convert.Options{}},
	{"I420", "RGB", 1, 1, convert.Options{}},
	{"Y42B", "BGRA", 1, 1, convert.Options{}},
	{"RGBA", "BGRA", 1, 1, convert.Options{}},
	{"RGB", "YUY2", 1, 1, convert.Options{}},
	{"P010_10LE", "I420", 1, 1, convert.Options{}},
	{"v210", "NV12", 1, 1, convert.Options{}},
	{"NV12", "NV12", 2, 1, convert.Options{}},
	{"I420", "I420", 2, 1, convert.Options{Method: convert.Area}},
	{"GRAY8", "GRAY8", 2, 1, convert.Options{NoAntialias: true}},
}

// Each of these has a direct kernel on a GPU. The host's kernels for any ratio do them nearly as fast.
var fixedRatiosOfGPUs = []fixedRatio{
	{"I420", "RGBA", 2, 1, convert.Options{}},
	{"NV12", "NV12", 1, 2, convert.Options{}},
	{"I420", "NV12", 3, 1, convert.Options{}},
	{"YUY2", "RGBx", 1, 2, convert.Options{}},
	{"GRAY8", "GRAY8", 4, 1, convert.Options{Method: convert.Area}},
	{"NV12", "NV12", 1, 2, convert.Options{Method: convert.Bicubic}},
	{"UYVY", "Y444", 1, 2, convert.Options{Method: convert.Bicubic, NoAntialias: true}},
	{"NV12", "NV12", 3, 1, convert.Options{NoAntialias: true}},
	{"NV12", "RGBA", 3, 2, convert.Options{}},
	{"RGBA", "BGRA", 2, 1, convert.Options{}},
	{"BGRx", "NV12", 2, 1, convert.Options{}},
	{"YUY2", "NV12", 2, 1, convert.Options{}},
	{"NV12", "I420", 3, 2, convert.Options{Method: convert.Nearest}},
}

func TestFixedRatios(t *testing.T) {
	t.Parallel()
	check := func(t *testing.T, d *device.Device, v device.Vendor, runner func(*device.Device) *convert.Runner, size image.Point) {
		for i, f := range slices.Concat(fixedRatios, fixedRatiosOfGPUs) {
			t.Run(fmt.Sprintf("%s to %s %d:%d %+v", f.from, f.to, f.in, f.out, f.options.Method), func(t *testing.T) {
				t.Parallel()
				plan := f.plan(image.Pt(size.X/f.in/16*16, size.Y/f.in/4*4+2))
				programs, err := convert.Programs(plan, v)
				devtest.Check(t, err)
				want := v != device.CPU || i < len(fixedRatios)
				if got := strings.Contains(programs[len(programs)-1].Source, "gstgpu_direct"); got != want {
					t.Errorf("has a direct kernel: %v, want %v", got, want)
				}
				rig := pixeltest.NewRig(t, d)
				rig.Runner = runner(d)
				defer func() { devtest.Check(t, rig.Runner.Close()) }()
				for _, spacing := range []reference.Spacing{pixeltest.Aligned, pixeltest.Awkward} {
					if err := rig.CheckPlan(plan, spacing); err != nil {
						t.Errorf("%+v: %v", spacing, err)
					}
				}
			})
		}
	}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		check(t, d, d.Info().Vendor, convert.NewRunner, image.Pt(1300, 136))
		if d.Info().Vendor == device.CPU {
			t.Run("GPU schedule", func(t *testing.T) {
				check(t, d, device.NVIDIA, convert.NewGPUScheduleRunner, image.Pt(400, 56))
			})
		}
	})
}

func TestHalvingWithLongWindowsIsLeftToQuads(t *testing.T) {
	t.Parallel()
	everywhere(t, "bicubic", func(r *rig) {
		r.plan(fixedRatio{"NV12", "NV12", 2, 1, convert.Options{Method: convert.Bicubic}}.plan(image.Pt(192, 32)))
		if r.hasGPUSchedules() && r.on.Runner.Variant() != "quads" {
			r.Errorf("it runs the kernel %q", r.on.Runner.Variant())
		}
	})
}

// The host halves bytes in integers, but only where the codes keep their meaning.
func TestHalving(t *testing.T) {
	onDevices(t, "NV12", func(r *rig) {
		plain := pair{"NV12", "NV12"}.plan(644, 244, 322, 122)
		centred, topLeft, full, cropped := plain, plain, plain, pair{"NV12", "NV12"}.plan(700, 260, 322, 122)
		centred.In.Colour.CositedX, centred.Out.Colour.CositedX = false, false
		topLeft.In.Colour.CositedY, topLeft.Out.Colour.CositedY = true, true
		full.Out.Colour.FullRange = true
		cropped.Crop = image.Rect(6, 10, 650, 254)
		for _, p := range []convert.Plan{centred, topLeft, cropped, full} {
			r.check(r.on.Runner.Close()) // so that each is the first of its stream
			r.plan(p)
		}
	})
}

// Where each output is one sample, the host only moves bytes.
func TestPicking(t *testing.T) {
	t.Parallel()
	devtest.NeedsToolchain(t)
	// Below these widths the general kernel is faster.
	for format, leastWidth := range map[convert.Format]int{"NV12": 123, "A420": 123, "RGB": 51, "xRGB": 301} {
		t.Run(string(format), func(t *testing.T) {
			t.Parallel()
			rig, d := pixeltest.NewRig(t, devtest.Open(t, device.CPU)), newDice(1)
			for _, width := range []int{40, 51, 97, 123, 200, 301, 599, 602, 1200, 1333} {
				plan := pair{format, format}.plan(600+d.IntN(2), 240+d.IntN(2), width, pick(d, 1, 37, 251, 481))
				plan.Method, plan.Turn = convert.Nearest, pick(d, convert.NoTurn, convert.NoTurn, convert.FlipHorizontal, convert.Rotate180)
				if d.IntN(3) == 0 {
					plan.Crop = image.Rect(d.IntN(9), d.IntN(9), 600-d.IntN(9), 239)
				}
				devtest.Check(t, rig.Runner.Close()) // so that each is the first of its stream
				devtest.Check(t, rig.CheckPlan(plan, pick(d, aligned, awkward)))
				if picks := rig.Runner.Variant() == "picking"; picks != (width >= leastWidth) {
					t.Errorf("%+v runs the kernel %q", plan, rig.Runner.Variant())
				}
			}
		})
	}
}

// NVRTC 13.0 puts the input of each of these direct kernels on the stack, 10 KiB and more.
func TestNoKernelWorksFromItsStack(t *testing.T) {
	t.Parallel()
	for _, f := range []fixedRatio{
		{"NV12", "RGBA", 3, 2, convert.Options{Method: convert.Lanczos}},
		{"I420", "RGB", 2, 1, convert.Options{Method: convert.Bicubic}},
		{"YUY2", "RGBA", 4, 1, convert.Options{}},
	} {
		t.Run(fmt.Sprintf("%s to %s", f.from, f.to), func(t *testing.T) {
			t.Parallel()
			rig := pixeltest.NewRig(t, devtest.GPU(t))
			devtest.Check(t, rig.CheckPlan(f.plan(image.Pt(320, 64)), pixeltest.Aligned))
			if n := rig.Runner.StackBytes(); n > 256 {
				t.Errorf("the kernel has %d bytes of stack", n)
			}
		})
	}
}

// A direct kernel that scales needs rows that start at multiples of 16 bytes.
func TestCropThatSpoilsAlignmentSkipsTheDirectKernel(t *testing.T) {
	t.Parallel()
	for left, want := range map[int]string{16: "direct 2:1", 2: "quads"} {
		everywhere(t, want, func(r *rig) {
			plan := pair{"NV12", "NV12"}.plan(160, 32, 64, 16)
			plan.Crop = image.Rect(left, 0, left+128, 32)
			r.check(r.on.CheckPlan(plan, aligned))
			if r.hasGPUSchedules() && r.on.Runner.Variant() != want {
				r.Errorf("it runs the kernel %q", r.on.Runner.Variant())
			}
		})
	}
}
