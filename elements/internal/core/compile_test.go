package core_test

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

// A gate holds the host compiler for as long as a test likes. So nothing here depends on how long anything takes:
// a stream that waited for the compiler would wait for ever.
type gate struct {
	t    *testing.T
	path string
}

// gated gives the CPU device with an empty cache, in a process of its own. In the first process it gives nil.
func gated(t *testing.T) (*device.Device, gate) {
	if devtest.IsChild(t) {
		return devtest.Open(t, device.CPU), gate{t, os.Getenv("GST_GPU_CC") + ".shut"}
	}
	devtest.NeedsToolchain(t)
	t.Parallel()
	dir := t.TempDir()
	cc := filepath.Join(dir, "cc")
	devtest.Check(t, os.WriteFile(cc, []byte("#!/bin/sh\nwhile [ -e \"$0.shut\" ]; do sleep 0.02; done\nexec cc \"$@\" -O1\n"), 0o700))
	devtest.Child(t, "GST_GPU_CC="+cc, "GST_GPU_CACHE_DIR="+filepath.Join(dir, "cache"))
	return nil, gate{}
}

func (g gate) shut() { devtest.Check(g.t, os.WriteFile(g.path, nil, 0o600)) }
func (g gate) open() { devtest.Check(g.t, os.Remove(g.path)) }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

const newest = " ! " + pipetest.Out + " max-buffers=1 drop=true"

func camera(pattern, format string, size image.Point) string {
	return fmt.Sprintf("videotestsrc is-live=true pattern=%s ! capsfilter caps=video/x-raw,format=%s,width=%d,height=%d,framerate=30/1",
		pattern, format, size.X, size.Y)
}

// shows names the primary at a pixel of the next RGBA frame, or gives its values if it is none.
func shows(p *pipetest.Pipeline, x int) string {
	f := p.Pull()
	rgb := []int{f.At(0, x, 2), f.At(1, x, 2), f.At(2, x, 2)}
	if sorted := slices.Sorted(slices.Values(rgb)); sorted[2]-sorted[1] < 128 {
		return fmt.Sprint(rgb)
	}
	return []string{"red", "green", "blue"}[slices.Index(rgb, slices.Max(rgb))]
}

func keepsShowing(t *testing.T, p *pipetest.Pipeline, x int, colour string) {
	t.Helper()
	for range 10 {
		if got := shows(p, x); got != colour {
			t.Fatalf("a frame is %s, want %s", got, colour)
		}
	}
}

func TestALiveMixPlaysOnWhileAnInputCompiles(t *testing.T) {
	d, compiler := gated(t)
	if d == nil {
		return
	}
	p := pipetest.Play(t, d, "%s ! gpucompositor name=mix latency=200000000 ! video/x-raw,format=RGBA%s", camera("blue", "NV12", size), newest)
	comesToShow := func(colour string) { eventually(t, "the mix is "+colour, func() bool { return shows(p, 2) == colour }) }
	comesToShow("blue")
	compiler.shut()
	// An input like the output would not do. A mix that starts before its first input has the program for that already.
	red := p.Attach("red", camera("red", "BGRA", size.Div(2)), "mix")
	keepsShowing(t, p, 2, "blue")
	eventually(t, "progress is told", func() bool { return len(p.Messages("progress")) > 0 })
	keepsShowing(t, p, 2, "blue")
	compiler.open()
	comesToShow("red")
	p.Attach("green", camera("green", "I420", size.Div(2)), "mix")
	comesToShow("green")

	// With the gate shut, anything that needed the compiler would never show.
	compiler.shut()
	p.Set(red, "zorder", "9")
	comesToShow("red")
	p.Detach("red", "mix")
	comesToShow("green")
	p.Detach("green", "mix")
	comesToShow("blue")
}

func TestALiveStreamTakesNewSettingsWhenTheyAreReady(t *testing.T) {
	d, compiler := gated(t)
	if d == nil {
		return
	}
	const paint = "DEVICE float4 pixel(Image in, int x, int y, Params p) { return make_float4(%s, 1.0f); }"
	p := pipetest.New(t, d, "%s ! gpukernel name=it ! gpuconvertscale name=scale ! video/x-raw,format=RGBA,width=20,height=12%s", camera("blue", "RGBA", size), newest)
	p.Set("it", "source", fmt.Sprintf(paint, "1.0f, 0.0f, 0.0f"))
	p.Play()
	keepsShowing(t, p, 2, "red")
	compiler.shut()
	p.Set("it", "source", fmt.Sprintf(paint, "0.0f, 1.0f, 0.0f"))
	p.Set("scale", "method", "lanczos")
	keepsShowing(t, p, 2, "red")
	compiler.open()
	eventually(t, "the new source runs", func() bool { return shows(p, 2) == "green" })
}

func TestALiveStreamDropsWhatItCannotShowYet(t *testing.T) {
	d, compiler := gated(t)
	if d == nil {
		return
	}
	p := pipetest.Play(t, d, "%s ! gpuconvert ! capsfilter name=caps caps=video/x-raw,format=RGBA%s", camera("blue", "NV12", size), newest)
	keepsShowing(t, p, 2, "blue")
	compiler.shut()
	p.Set("caps", "caps", "video/x-raw,format=BGRA")
	eventually(t, "QoS is told of several frames", func() bool { return len(p.Messages("qos")) > 5 })
	compiler.open()
	eventually(t, "the new format comes", func() bool { return p.Pull().Format == "BGRA" })
	keepsShowing(t, p, 2, "blue")
}

func TestStoppingWaitsForNoCompile(t *testing.T) {
	d, compiler := gated(t)
	if d == nil {
		return
	}
	compiler.shut()
	const source = "videotestsrc ! video/x-raw,format=NV12,width=64,height=36 ! "
	for _, middle := range []string{
		"gpuconvert ! video/x-raw,format=RGBA",
		"gpuconvert ! video/x-raw,format=RGBA ! gpuscale ! video/x-raw,width=20 ! identity ! identity",
		"gpuconvert ! video/x-raw,format=RGBA ! gpucompositor",
		"gputensor width=8 height=8 ! queue",
	} {
		before := stats.Compiles.Load()
		p := pipetest.Play(t, d, "%s%s ! fakesink", source, middle)
		eventually(t, "progress is told", func() bool { return len(p.Messages("progress")) > 0 })
		if stats.Compiles.Load() == before {
			t.Errorf("%s: progress was told of no compile", middle)
		}
		p.Close()
	}
}
