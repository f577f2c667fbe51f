package convert_test

import (
	"image"
	"math"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/test/reference"
)

func changed[W convert.Work](w W, change func(*W)) convert.Work {
	change(&w)
	return w
}

func TestBadDescriptionsAreRefused(t *testing.T) {
	t.Parallel()
	plan := pair{"NV12", "RGBA"}.plan(64, 32, 64, 32)
	tensor := unitTensor(plan.In, 16, convert.Region{})
	effect := convert.Effect{In: plan.In, Out: plan.In, Source: ghost}
	layer := func(change func(*convert.Layer)) convert.Work {
		l := convert.Layer{In: plan.In, Into: image.Rect(0, 0, 8, 8), Alpha: 1}
		change(&l)
		return convert.Scene{Out: plan.Out, Layers: []convert.Layer{l}}
	}
	cases := []struct {
		says string
		work convert.Work
	}{
		{"no work", nil},
		{"NV13", changed(plan, func(p *convert.Plan) { p.In.Format = "NV13" })},
		{"format", changed(plan, func(p *convert.Plan) { p.Out.Format = "" })},
		{"0x32", changed(plan, func(p *convert.Plan) { p.In.Width = 0 })},
		{"64x-1", changed(plan, func(p *convert.Plan) { p.Out.Height = -1 })},
		{"16384", changed(plan, func(p *convert.Plan) { p.Out.Width = convert.MaxSize + 1 })},
		{"16384", changed(plan, func(p *convert.Plan) { p.In.Height = math.MaxInt })},
		{"inside", changed(plan, func(p *convert.Plan) { p.Crop = image.Rect(1, 0, 65, 32) })},
		{"inside", changed(plan, func(p *convert.Plan) { p.Crop = image.Rect(-1, 0, 8, 8) })},
		{"one pixel", changed(plan, func(p *convert.Plan) { p.Crop = image.Rect(4, 4, 4, 8) })},
		{"inside", changed(plan, func(p *convert.Plan) { p.Into = image.Rect(0, 0, 64, 33) })},
		{"turn", changed(plan, func(p *convert.Plan) { p.Turn = 8 })},
		{"turn", changed(plan, func(p *convert.Plan) { p.Turn = -1 })},
		{"method", changed(plan, func(p *convert.Plan) { p.Method = convert.Mitchell + 1 })},
		{"tone mapping", changed(plan, func(p *convert.Plan) { p.ToneMapping = -1 })},
		{"matrix 14", changed(plan, func(p *convert.Plan) { p.In.Colour.Matrix = 14 })},
		{"transfer function 9", changed(plan, func(p *convert.Plan) { p.In.Colour.Transfer, p.RemapTransfer = 9, true })},
		{"primaries 99", changed(plan, func(p *convert.Plan) { p.In.Colour.Primaries, p.RemapPrimaries = 99, true })},
		{"nits", changed(plan, func(p *convert.Plan) { p.In.Colour = pq; p.In.Colour.PeakNits = math.NaN() })},
		{"alpha", layer(func(l *convert.Layer) { l.Alpha = 1.5 })},
		{"alpha", layer(func(l *convert.Layer) { l.Alpha = math.NaN() })},
		{"turn", layer(func(l *convert.Layer) { l.Turn = 8 })},
		{"radius", layer(func(l *convert.Layer) { l.Outline.Radius = math.NaN() })},
		{"border", layer(func(l *convert.Layer) { l.Outline.BorderWidth = -1 })},
		{"16384", layer(func(l *convert.Layer) { l.Label.Mask = image.NewAlpha(image.Rect(0, 0, convert.MaxSize+1, 1)) })},
		{"do not hold", layer(func(l *convert.Layer) { l.Label.Mask = &image.Alpha{Pix: make([]byte, 63), Stride: 8, Rect: l.Into} })},
		{"operator", layer(func(l *convert.Layer) { l.Operator = 3 })},
		{"inside", layer(func(l *convert.Layer) { l.Crop = image.Rect(0, 0, 65, 8) })},
		{"out of range", layer(func(l *convert.Layer) { l.Into = image.Rect(math.MinInt32, 0, math.MaxInt32, 8) })},
		{"regions", changed(tensor, func(p *convert.TensorPlan) { p.Regions = nil })},
		{"element type", changed(tensor, func(p *convert.TensorPlan) { p.Type = 3 })},
		{"0x16", changed(tensor, func(p *convert.TensorPlan) { p.Width = 0 })},
		{"region 1", changed(tensor, func(p *convert.TensorPlan) { p.Regions = []convert.Region{{}, {Into: image.Rect(0, 0, 17, 4)}} })},
		{"identifier", changed(effect, func(e *convert.Effect) { e.Params = []convert.Param{{Name: "a; int b"}} })},
		{"no other", changed(effect, func(e *convert.Effect) { e.Params = []convert.Param{{Name: "a"}, {Name: "a"}} })},
	}
	onDevices(t, "prepare", func(r *rig) {
		in := frame("NV12", 64, 32).Noise(1)
		before := r.convert(in, plan)
		for _, c := range cases {
			if err := r.on.Runner.Prepare(c.work); err == nil || !strings.Contains(err.Error(), c.says) {
				r.Errorf("got %v, want an error that says %q for %+v", err, c.says, c.work)
			}
		}
		after := frame("RGBA", 64, 32)
		r.check(r.on.RunPrepared(after, in))
		r.check(reference.Same(after, before))
	})
}

func TestBadFramesAreRefused(t *testing.T) {
	t.Parallel()
	onDevices(t, "run", func(r *rig) {
		in, out := frame("NV12", 64, 32).Noise(1), frame("RGBA", 64, 32)
		refuses := func(says string, out *reference.Frame, in ...*reference.Frame) {
			if err := r.on.RunPrepared(out, in...); err == nil || !strings.Contains(err.Error(), says) {
				r.Errorf("got %v, want an error that says %q", err, says)
			}
		}
		withPitch := func(f reference.Frame, plane, pitch int) *reference.Frame {
			f.Pitch[plane] = pitch
			return &f
		}
		refuses("Prepare", out, in)
		r.check(r.on.Runner.Prepare(convert.Plan{In: in.Picture, Out: out.Picture}))
		refuses("0 were given", out)
		refuses("2 were given", out, in, in)
		refuses("plane 1", out, withPitch(*in, 1, 0))
		refuses("pitch of 63", out, withPitch(*in, 0, 63))
		refuses("pitch of -256", withPitch(*out, 0, -256), in)
	})
}
