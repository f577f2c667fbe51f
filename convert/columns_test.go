package convert_test

import (
	"image"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/test/reference"
)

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
				r.planInShorts("columns", 0.01, p, pick(d, aligned, awkward))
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
			in := reference.NewFrame(p.In, aligned)
			for code := range 86 {
				codes := [4]int{code, code + 85, code + 170}
				r.wantCodes(r.inKernel("columns", p, in.Fill(codes), aligned), codes)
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
		r.check(reference.Plan(p, in).Check(r.inKernel("columns", p, in, awkward)))
	})
}

// Where black and white alternate, a filter with negative weights goes furthest beyond the codes, above all where an edge cuts it.
func TestRingingDoesNotWrapRound(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]convert.Options{
		"lanczos": filters["lanczos"], "fixed-lanczos": filters["fixed-lanczos"], "sinc": {Method: convert.Sinc},
	} {
		onHost(t, name, func(r *rig) {
			d := newDice(1)
			for _, turn := range []convert.Turn{convert.NoTurn, convert.Rotate180} {
				p := pair{"I420", "NV21"}.plan(270, 22, 2100, 160)
				p.Options, p.Turn, p.Crop = options, turn, image.Rect(2, 2, 268, 20)
				p.In.Colour.CositedY, p.Out.Colour.CositedY = true, true
				in := reference.NewFrame(p.In, aligned)
				in.Paint(func(_, _, _ int) int { return 255 * d.IntN(2) })
				r.check(r.on.CheckPlanOn(p, in, aligned))
			}
		})
	}
}
