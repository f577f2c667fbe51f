package convert_test

import (
	"image"
	"math"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

func onHost(t *testing.T, name string, test func(r *rig)) {
	devtest.NeedsToolchain(t)
	target{name: "cpu", vendor: device.CPU}.run(t, name, test)
}

// inColumns runs the plan, and fails unless the host's schedule for scaling bytes did the work.
func (r *rig) inColumns(p convert.Plan, in *reference.Frame, s reference.Spacing) *reference.Frame {
	r.Helper()
	out, err := r.on.Make(p, p.Out, s, in)
	if v := r.on.Runner.Variant(); err != nil || v != "columns" {
		r.Fatalf("the kernel is %q, and the error %v\n  %+v", v, err, p)
	}
	return out
}

// Sums in 16 bits may add only a little to the half code that rounding costs, and must not lean either way.
func TestColumns(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pair
		filter string
	}{
		{pair{"NV12", "NV12"}, "bilinear"}, {pair{"I420", "NV21"}, "lanczos"}, {pair{"NV12", "Y42B"}, "area"},
		{pair{"AYUV", "YV12"}, "fixed-bilinear"}, {pair{"Y41B", "NV24"}, "bicubic"}, {pair{"RGB", "xBGR"}, "bilinear"},
		{pair{"ARGB", "BGR"}, "bicubic"}, {pair{"GBR", "RGBA"}, "area"}, {pair{"BGRA", "BGRA"}, "bilinear"}, {pair{"ARGB", "BGRA"}, "lanczos"},
	} {
		onHost(t, c.String()+" "+c.filter, func(r *rig) {
			d := newDice(1)
			for _, width := range []int{130, 211, 333, 599, 901, 1290} {
				p := c.plan(600+d.IntN(4), 240+d.IntN(4), width, pick(d, 53, 131, 240, 333))
				p.Options, p.Turn = filters[c.filter], pick(d, convert.NoTurn, convert.NoTurn, convert.FlipHorizontal, convert.Rotate180)
				if d.IntN(3) == 0 {
					p.Crop = image.Rect(d.IntN(9), d.IntN(9), 600-d.IntN(9), 239)
				}
				spacing := pick(d, aligned, awkward)
				in := reference.NewFrame(p.In, spacing).Noise(1)
				off := reference.Plan(p, in).Compare(r.inColumns(p, in, spacing), 0.65)
				if err := off.Err(); err != nil || math.Abs(off.Bias()) > 0.01 {
					r.Errorf("bias %.4f, %v\n  %+v", off.Bias(), err, p)
				}
			}
		})
	}
}

// Rounding errors that all go one way add up most where the weights are many and equal.
func TestColumnsKeepFlatColours(t *testing.T) {
	t.Parallel()
	for _, filter := range []string{"area", "lanczos"} {
		onHost(t, filter, func(r *rig) {
			p := pair{"RGB", "RGB"}.plan(620, 217, 20, 7)
			if p.Options = filters[filter]; filter == "lanczos" {
				p.Out = picture("RGB", 121, 43)
			}
			in := reference.NewFrame(p.In, pixeltest.Aligned)
			for code := range 86 {
				codes := [4]int{code, code + 85, code + 170}
				r.wantCodes(r.inColumns(p, in.Fill(codes), aligned), codes)
			}
		})
	}
}

func TestColumnsScaleEachField(t *testing.T) {
	t.Parallel()
	onHost(t, "NV12", func(r *rig) {
		p := pair{"NV12", "NV12"}.plan(720, 482, 1281, 362)
		p.In.Interlaced, p.Out.Interlaced = true, true
		in := reference.NewFrame(p.In, awkward).Noise(1)
		r.check(reference.Plan(p, in).Check(r.inColumns(p, in, awkward)))
	})
}
