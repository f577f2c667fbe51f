package amdtest_test

import (
	"image"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/schedules"
	"github.com/gstgpu/gstgpu/rtc"
	"github.com/gstgpu/gstgpu/test/amdtest"
	"github.com/gstgpu/gstgpu/test/amdtest/gfx942"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

var picture = pixeltest.Picture

// Every program states the size of Go's struct, in an assertion.
var goArgsSize = regexp.MustCompile(`sizeof\(Args\) == (\d+)`)

// checkLayout compiles the work, and holds the arguments in the code object's metadata to what the back ends pass.
func checkLayout(t *testing.T, w convert.Work, target rtc.Target) {
	t.Helper()
	program, err := convert.Program(w)
	check(t, err)
	cache, err := rtc.DefaultCache()
	check(t, err)
	compiled, err := cache.Compile(program, target, rtc.Native)
	check(t, err)
	got, kernels, err := gfx942.Describe(compiled.Code)
	stated := goArgsSize.FindStringSubmatch(program.Source)
	if err != nil || got != string(target) || len(kernels) == 0 || stated == nil {
		t.Fatalf("%d kernels for %s, with Go's size %v: %v", len(kernels), got, stated, err)
	}
	size, _ := strconv.Atoi(stated[1])
	const hiddenSize = 256
	for _, k := range kernels {
		if k.Args[0] != (gfx942.Arg{Kind: "by_value", Size: size}) || k.ExplicitSize() != size {
			t.Errorf("%s on %s takes %+v, and Go passes one struct of %d bytes", k.Name, target, k.Args, size)
		}
		if len(k.Args) > 1 && k.Args[1] != (gfx942.Arg{Kind: "hidden_block_count_x", Offset: k.KernargSize - hiddenSize, Size: 4}) {
			t.Errorf("%s on %s has its hidden arguments at %+v of %d", k.Name, target, k.Args[1], k.KernargSize)
		}
	}
}

func checkPlan(t *testing.T, rig *pixeltest.Rig, p convert.Plan) {
	t.Helper()
	checkLayout(t, p, "gfx942")
	for _, spacing := range []reference.Spacing{pixeltest.Aligned, pixeltest.Awkward} {
		if err := rig.CheckPlan(p, spacing); err != nil {
			t.Errorf("%+v: %v", spacing, err)
		}
	}
}

// Each common format is read, and written from an unlike one. So is each kind of rare layout.
func TestEveryFormatMatchesTheReference(t *testing.T) {
	const stride, parts = 20, 4
	pairs := append(pixeltest.Ring(stride, pixeltest.CommonFormats()...), pixeltest.RareKinds()...)
	for part := range parts {
		t.Run(strconv.Itoa(part), func(t *testing.T) {
			amdtest.Run(t, amdtest.HSA, func(t *testing.T, _ *amdtest.StandIn) {
				rig := pixeltest.NewRig(t, open(t, 0))
				for i := part; i < len(pairs); i += parts {
					p := convert.Plan{In: picture(pairs[i].In, 65, 33), Out: picture(pairs[i].Out, 65, 33)}
					if i%3 == 2 {
						p.Out.Width, p.Out.Height = 47, 38
					}
					t.Run(pairs[i].String(), func(t *testing.T) { checkPlan(t, rig, p) })
				}
			})
		})
	}
}

func hdr(p convert.Picture) convert.Picture {
	p.Colour.Matrix, p.Colour.Transfer, p.Colour.Primaries = convert.MatrixBT2020, convert.TransferPQ, convert.PrimariesBT2020
	return p
}

var mainPlans = map[string]convert.Plan{
	"NV12-RGBA":  {In: picture("NV12", 290, 38), Out: picture("RGBA", 290, 38)},
	"RGBA-NV12":  {In: picture("RGBA", 290, 38), Out: picture("NV12", 290, 38)},
	"P010-NV12":  {In: picture("P010_10LE", 290, 38), Out: picture("NV12", 290, 38)},
	"double":     {In: picture("NV12", 144, 20), Out: picture("NV12", 288, 40)},
	"half":       {In: picture("NV12", 288, 80), Out: picture("NV12", 144, 40)},
	"two-thirds": {In: picture("NV12", 288, 54), Out: picture("RGBA", 192, 36)},
	"lanczos":    {In: picture("RGBA", 301, 83), Out: picture("RGBA", 97, 29), Options: convert.Options{Method: convert.Lanczos}},
	"tone-map":   {In: hdr(picture("P010_10LE", 96, 40)), Out: picture("NV12", 48, 20)},
	"turn": {
		In: picture("I420", 91, 67), Out: picture("BGRx", 80, 60), Crop: image.Rect(4, 6, 88, 60), Turn: convert.Rotate90,
		Into: image.Rect(20, 0, 60, 60), Border: 0xff203040, Options: convert.Options{Method: convert.Bicubic},
	},
}

var (
	scene = convert.Scene{Out: picture("NV12", 96, 54), Background: 0xff102030, Layers: []convert.Layer{
		{In: picture("NV12", 128, 72), Into: image.Rect(-8, 0, 56, 36), Alpha: 1},
		{In: picture("RGBA", 33, 21), Into: image.Rect(41, 17, 74, 38), Alpha: 0.7},
		{
			In: picture("RGBA", 21, 33), Premultiplied: true, Turn: convert.Rotate90, Into: image.Rect(3, 28, 40, 52), Alpha: 1,
			Outline: convert.Outline{Radius: 7, BorderWidth: 1.5, BorderColour: 0xff20c040},
			Label: convert.Label{
				Mask: &image.Alpha{Pix: []byte{0, 90, 255, 255, 30, 0}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)},
				Into: image.Rect(11, 41, 14, 43), Colour: 0xffffffff, Background: 0x99000000,
			},
		},
	}}
	tensor = convert.TensorPlan{
		In: picture("NV12", 128, 72), Width: 48, Height: 48, Regions: []convert.Region{{Into: image.Rect(0, 10, 48, 37)}, {}},
		Border: 0xff727272, Type: convert.Float16, Gain: [3]float64{1. / 255, 1. / 255, 1. / 255},
	}
)

func TestMainWorkMatchesTheReference(t *testing.T) {
	amdtest.Run(t, amdtest.HIP, func(t *testing.T, _ *amdtest.StandIn) {
		rig := pixeltest.NewRig(t, open(t, 0))
		for name, p := range mainPlans {
			t.Run(name, func(t *testing.T) { checkPlan(t, rig, p) })
		}
		t.Run("scene", func(t *testing.T) {
			checkLayout(t, scene, "gfx942")
			check(t, rig.CheckScene(scene, pixeltest.Aligned))
		})
		t.Run("tensor", func(t *testing.T) {
			checkLayout(t, tensor, "gfx942")
			check(t, rig.CheckTensor(tensor, pixeltest.Aligned))
		})
	})
}

// Only a large frame gets this schedule.
func TestStripsMatchTheReference(t *testing.T) {
	amdtest.Run(t, amdtest.HIP, func(t *testing.T, _ *amdtest.StandIn) {
		plan := convert.Plan{In: picture("NV12", 960, 540), Out: picture("NV12", 1702, 958)}
		check(t, pixeltest.NewRig(t, open(t, 0)).CheckPlan(plan, pixeltest.Aligned))
		if ran := schedules.Special.Load(); ran == nil || *ran != "strips" {
			t.Error("another schedule ran")
		}
	})
}

func TestOtherTargetsCompileWithTheSameLayout(t *testing.T) {
	t.Setenv("ROCM_PATH", devtest.Prefix(t, "GSTGPU_ROCM_PREFIX"))
	for target := range strings.FieldsSeq("gfx90a gfx1030 gfx1100") {
		for _, w := range []convert.Work{mainPlans["NV12-RGBA"], mainPlans["tone-map"], tensor} {
			checkLayout(t, w, rtc.Target(target))
		}
	}
}
