package convert_test

import (
	"math"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

var (
	picture          = pixeltest.Picture
	aligned, awkward = pixeltest.Aligned, pixeltest.Awkward
)

// target is somewhere to run kernels.
type target struct {
	name   string
	vendor device.Vendor
	// emulated runs the GPU's schedule on the host, which is about 50 times slower.
	emulated bool
}

func targets(t *testing.T) (all []target) {
	for _, v := range devtest.Vendors(t) {
		all = append(all, target{v.String(), v, false})
		if v == device.CPU {
			all = append(all, target{"gpu-schedule", v, true})
		}
	}
	return all
}

// everywhere runs a parallel subtest on each target. Its frames should be small.
func everywhere(t *testing.T, name string, test func(r *rig)) {
	for _, on := range targets(t) {
		on.run(t, name, test)
	}
}

// onDevices is everywhere without the emulation, for large frames and long lists of programs.
func onDevices(t *testing.T, name string, test func(r *rig)) {
	for _, on := range targets(t) {
		if !on.emulated {
			on.run(t, name, test)
		}
	}
}

// onHost runs a parallel subtest on the CPU device alone.
func onHost(t *testing.T, name string, test func(r *rig)) {
	devtest.NeedsToolchain(t)
	target{name: "cpu", vendor: device.CPU}.run(t, name, test)
}

func (on target) run(t *testing.T, name string, test func(r *rig)) {
	t.Run(name+"/"+on.name, func(t *testing.T) {
		t.Parallel()
		r := &rig{T: t, emulated: on.emulated, on: pixeltest.NewRig(t, devtest.Open(t, on.vendor))}
		if on.emulated {
			r.on.Runner = convert.NewGPUScheduleRunner(r.on.Device)
		}
		test(r)
	})
}

// rig is a subtest and its target.
type rig struct {
	*testing.T
	on       *pixeltest.Rig
	emulated bool
	failures int
}

// check reports err, and ends the subtest when it has said enough.
func (r *rig) check(err error) {
	r.Helper()
	if err == nil {
		return
	}
	r.Error(err)
	if r.failures++; r.failures == 3 {
		r.FailNow()
	}
}

// plan holds the plan to the reference on noise, in aligned and in awkward frames.
func (r *rig) plan(p convert.Plan) {
	r.Helper()
	err := r.on.CheckPlan(p, aligned)
	if err == nil {
		err = r.on.CheckPlan(p, awkward)
	}
	r.check(err)
}

// inKernel runs the plan, and fails unless the named variant did the work.
func (r *rig) inKernel(variant string, p convert.Plan, in *reference.Frame, s reference.Spacing) *reference.Frame {
	r.Helper()
	out, err := r.on.Make(p, p.Out, s, in)
	if got := r.on.Runner.Variant(); err != nil || got != variant {
		r.Fatalf("the kernel is %q, and the error %v\n  %+v", got, err, p)
	}
	return out
}

// planInShorts checks one of the host's kernels that sum in 16 bits. Those may add only a little to the half code that rounding
// costs, and on average may lean either way by only mostBias of a code.
func (r *rig) planInShorts(variant string, mostBias float64, p convert.Plan, s reference.Spacing) {
	r.Helper()
	in := reference.NewFrame(p.In, s).Noise(1)
	off := reference.Plan(p, in).Compare(r.inKernel(variant, p, in, s), 0.6)
	if err := off.Err(); err != nil || math.Abs(off.Bias()) > mostBias {
		r.Errorf("bias %.4f, %v\n  %+v", off.Bias(), err, p)
	}
}

// convert runs the plan, with p.In set to in's picture, and returns the output.
func (r *rig) convert(in *reference.Frame, p convert.Plan) *reference.Frame {
	r.Helper()
	p.In = in.Picture
	out, err := r.on.Make(p, p.Out, aligned, in)
	if err != nil {
		r.Fatalf("%v\n  %+v", err, p)
	}
	return out
}

// to converts in to the picture out with the default options.
func (r *rig) to(in *reference.Frame, out convert.Picture) *reference.Frame {
	r.Helper()
	return r.convert(in, convert.Plan{Out: out})
}

// wantCodes requires every sample of f to have its component's code.
func (r *rig) wantCodes(f *reference.Frame, codes [4]int) {
	r.Helper()
	r.check(reference.Same(f, reference.NewFrame(f.Picture, aligned).Fill(codes)))
}

func frame(f convert.Format, width, height int) *reference.Frame {
	return reference.NewFrame(picture(f, width, height), aligned)
}

func coloured(f convert.Format, width, height int, c convert.Colour) convert.Picture {
	return convert.Picture{Format: f, Width: width, Height: height, Colour: c}
}

// pair is an input and an output format.
type pair struct{ in, out convert.Format }

func (p pair) String() string { return string(p.in + "-" + p.out) }

func (p pair) plan(inWidth, inHeight, outWidth, outHeight int) convert.Plan {
	return convert.Plan{In: picture(p.in, inWidth, inHeight), Out: picture(p.out, outWidth, outHeight)}
}

// filters is every method, with and without antialiasing where that makes a difference.
var filters = map[string]convert.Options{
	"nearest":        {Method: convert.Nearest},
	"area":           {Method: convert.Area},
	"bilinear":       {Method: convert.Bilinear},
	"bicubic":        {Method: convert.Bicubic},
	"lanczos":        {Method: convert.Lanczos},
	"fixed-bilinear": {Method: convert.Bilinear, NoAntialias: true},
	"fixed-bicubic":  {Method: convert.Bicubic, NoAntialias: true},
	"fixed-lanczos":  {Method: convert.Lanczos, NoAntialias: true},
}
