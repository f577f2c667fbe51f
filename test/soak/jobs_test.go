package soak

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gstgpu/gstgpu/test/pipetest"
)

// A job is what stands between an NV12 source and a sink that reads every frame.
type job struct {
	name, text string
	// doubles says that each frame gives two.
	doubles bool
	live    bool
}

const (
	invert = `gpukernel name=effect params="p,level=1" source="DEVICE float4 pixel(Image in, int x, int y, Params p) {` +
		` float4 c = at(in, x, y); return make_float4(p.level - c.x, c.y, c.z, c.w); }"`
	// echo reads an earlier frame and a further input.
	echo = `gpukernel name=echo source="// param before = earlier(2)` + "\n// param other = input(0)\n" +
		`DEVICE float4 pixel(Image in, int x, int y, Params p) { return (at(in, x, y) + at(p.before, x, y) + at(p.other, x, y)) / 3.0f; }"`
	grade  = "gpulut name=lut location=identity.cube"
	detect = "gpuinfer name=infer model=app:" + stampReader + " batch-timeout=2"
	// fusedChain runs as one launch.
	fusedChain = grade + " ! " + invert + " ! gpuscale name=scale"
)

// recall gives a kernel that shows the frame so many ago.
func recall(frames int) string {
	return fmt.Sprintf(`gpukernel source="// param before = earlier(%d)`+"\n"+`DEVICE float4 pixel(Image in, int x, int y, Params p) { return at(p.before, x, y); }"`, frames)
}

// basicJobs need few kernels, and so run in every suite.
var basicJobs = []job{
	{name: "main", text: "gpuupload ! gpuconvertscale ! gpudownload ! " + raw("RGBA", 80, 60)},
	{name: "copy", text: "gpuupload ! gpudownload"},
	{name: "system", text: "gpuconvertscale ! " + raw("RGBA", 80, 60)},
	{name: "kernel", text: "gpuupload ! " + invert + " ! gpudownload"},
	{name: "tensor", text: "gputensor width=32 height=32 ! gpudownload"},
	{name: "compositor", text: "gpuupload ! gpucompositor sink_0::xpos=4 ! gpudownload"},
}

var furtherJobs = []job{
	{name: "deinterlace", text: "gpudeinterlace mode=interlaced", doubles: true},
	// With a message for every frame, an endless source would post them faster than a test reads them.
	{name: "stats", text: "gpuupload ! gpustats histogram=true interval=100"},
	{name: "inputs", text: "tee name=fork ! queue ! echo.input_0 fork. ! queue ! " + echo},
	{name: "boxes", text: "gpuupload ! " + detect + " ! gpuoverlay redact=pixelate"},
	{name: "fused", text: "gpuupload ! " + fusedChain + " ! " + raw("NV12", 54, 38)},
	{name: "live", text: "gpuupload ! " + fusedChain + " ! " + raw("NV12", 54, 38), live: true},
	{name: "lut", text: grade},
	{name: "warp", text: "gpuwarp angle=10"},
	{name: "blur", text: "gpublur sigma=1 ! gpublur sigma=20"},
	{name: "text", text: "gpuupload ! timeoverlay ! gpudownload ! " + raw("NV12", 64, 48)},
	{name: "tile", text: "gpuupload ! timeoverlay ! " + grade + " ! gpucompositor sink_0::label=Gate sink_0::corner-radius=6 ! gpudownload"},
}

// allJobs gives the jobs for this run. A short one has only the further jobs whose kernels the storms need too.
func allJobs() []job { return slices.Concat(basicJobs, furtherJobs[:count(4, len(furtherJobs))]) }

// jobFrames is how many frames the source of a job that ends by itself gives.
const jobFrames = 3

// outputs is how many frames then reach the sink.
func (j job) outputs() int {
	if j.doubles {
		return 2 * jobFrames
	}
	return jobFrames
}

func newJob(t *testing.T, j job, buffers int) *pipetest.Pipeline {
	t.Helper()
	registerModel(t)
	rate := 30
	if j.live {
		rate = 1000
	}
	p := pipetest.New(t, nil, "videotestsrc num-buffers=%d is-live=%v ! %s,framerate=%d/1 ! %s ! fakesink name=sink",
		buffers, j.live, raw("NV12", 64, 48), rate, j.text)
	frames(p.Pad("sink.sink"))
	return p
}

// finish runs a job to its end, frees it, and gives the digest of its output.
func finish(t *testing.T, j job) uint32 {
	t.Helper()
	p := newJob(t, j, jobFrames)
	defer p.Close()
	p.Play()
	p.Wait()
	if n := frames(p.Pad("sink.sink")); n != j.outputs() {
		t.Fatalf("%s gave %d frames of %d", j.text, n, j.outputs())
	}
	return digest(p.Pad("sink.sink"))
}

// writeIdentityTable writes a 3D table that changes no colour.
func writeIdentityTable(path string, points int) error {
	text, last := fmt.Appendln(nil, "LUT_3D_SIZE", points), float64(points-1)
	for i := range points * points * points {
		text = fmt.Appendf(text, "%.6f %.6f %.6f\n", float64(i%points)/last, float64(i/points%points)/last, float64(i/points/points)/last)
	}
	return os.WriteFile(path, text, 0o600)
}

// TestMain works in a folder that has the pipelines' table, which child processes inherit.
func TestMain(m *testing.M) {
	if _, err := os.Stat("identity.cube"); err != nil {
		dir, err := os.MkdirTemp("", "soak")
		if err != nil {
			panic(err)
		}
		defer os.RemoveAll(dir)
		if err := errors.Join(os.Chdir(dir), writeIdentityTable(filepath.Join(dir, "identity.cube"), 5)); err != nil {
			panic(err)
		}
	}
	m.Run()
}
