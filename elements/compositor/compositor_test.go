package compositor_test

import (
	"fmt"
	"image"
	"runtime"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/reference"
)

func TestMixedInputsAndMemory(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		sd, hdr := noise("I420", 71, 45), noise("P010_10LE", 96, 54)
		sd.Colour = convert.Colour{Matrix: convert.MatrixBT601, Transfer: 6, Primaries: 6, FullRange: true}
		hdr.Colour = convert.Colour{Matrix: convert.MatrixBT2020, Transfer: convert.TransferPQ, Primaries: convert.PrimariesBT2020, PeakNits: 4000}
		in := []*reference.Frame{noise("NV12", 320, 180), sd, hdr, noise("RGBA", 40, 40)}
		const properties = "gpucompositor background=white sink_0::width=131 sink_0::height=75 sink_1::xpos=-11 sink_1::ypos=51 " +
			"sink_2::xpos=100 sink_2::ypos=-7 sink_2::alpha=0.6 sink_3::xpos=85 sink_3::ypos=33 sink_3::width=97 sink_3::height=70"
		for _, caps := range []string{"video/x-raw,format=NV12,colorimetry=bt709", "video/x-raw(memory:GPUMemory),format=NV12,colorimetry=bt709"} {
			in[0].Interlaced = true
			m := play(t, d, properties, caps+",width=160,height=90", "gpuupload !", "", "gpuupload !", "")
			got := m.step(in...)
			in[0].Interlaced = false // it is drawn as if it were progressive
			check(t, got, convert.Scene{Background: 0xffffffff, Layers: []convert.Layer{
				at(0, 0, 131, 75), at(-11, 51, 71, 45), with(at(100, -7, 96, 54), 0.6, convert.Over), at(85, 33, 97, 70),
			}}, in...)
			if kinds := m.Caps("mix.sink_0") + m.Caps("mix.sink_1"); strings.Count(kinds, "GPUMemory") != 1 {
				t.Errorf("want one input on the device and one on the host: %s", kinds)
			}
		}
	})
}

func TestGreenLineAroundLogo(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		surface, logo := blank("NV12", 1920, 1088).Fill([4]int{}), noise("RGBA", 288, 161)
		visible := *surface
		visible.Height = 1080
		visible.Fill([4]int{128, 128, 128})
		m := play(t, d, "gpucompositor sink_1::xpos=1535 sink_1::ypos=53", "video/x-raw,format=NV12,colorimetry=bt709", direct(2)...)
		// Noise poisons the pool first.
		for range 3 {
			m.step(noise("NV12", 1920, 1080), logo)
		}
		m.PushTo("in", pipetest.Buffer{Frame: surface, Caps: pipetest.Caps(visible.Picture), Crop: image.Rect(0, 0, 1920, 1080)})
		m.PushTo("in1", pipetest.Buffer{Frame: logo})
		got, place := m.Pull(), at(1535, 53, 288, 161)
		check(t, got, onChecker(at(0, 0, 1920, 1080), place), &visible, logo)
		for i := range 960 * 540 {
			x, y := i%960, i/960
			if u, v := got.At(1, x, y), got.At(2, x, y); (u != 128 || v != 128) && !image.Rect(2*x, 2*y, 2*x+2, 2*y+2).Overlaps(place.Into) {
				t.Fatalf("chroma (%d,%d), outside the logo, is %d, %d", x, y, u, v)
			}
		}
	})
}

// It is not parallel, because it counts the process's compiles.
func TestControlledAndChangedWhilePlaying(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		back, front := noise("NV12", 96, 54), noise("RGBA", 40, 30)
		m := play(t, d, "gpucompositor", "video/x-raw,format=NV12,width=96,height=54", direct(2)...)
		xs, widths, alphas := []float64{0, 17, -30, 200, 5}, []float64{40, 23, 80, 20, 20}, []float64{1, 0.5, 0.25, 1, 0}
		m.Control("mix.sink_1", "xpos", xs...)
		m.Control("mix.sink_1", "width", widths...)
		m.Control("mix.sink_1", "alpha", alphas...)
		var compiles int64
		for i := range xs {
			check(t, m.step(back, front), onChecker(at(0, 0, 96, 54), with(at(int(xs[i]), 0, int(widths[i]), 30), alphas[i], convert.Over)), back, front)
			if i > 0 && stats.Compiles.Load() != compiles {
				t.Errorf("frame %d compiled a kernel", i)
			}
			compiles = stats.Compiles.Load()
		}
		m.Set("mix.sink_0", "ypos", "20")
		m.Set("mix", "background", "black")
		check(t, m.step(back, front), convert.Scene{Background: 0xff000000, Layers: []convert.Layer{at(0, 20, 96, 54)}}, back)
	})
}

func TestInputCapsChange(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m := play(t, d, "gpucompositor sink_1::xpos=9", "video/x-raw,format=NV12,colorimetry=bt709,chroma-site=mpeg2", direct(2)...)
		back, fronts := noise("NV12", 96, 54), []*reference.Frame{noise("RGBA", 40, 30), noise("NV12", 120, 20), noise("RGBA", 13, 70), noise("RGBA", 40, 30)}
		// All are queued at once, so that new caps arrive while older frames wait.
		for _, front := range fronts {
			m.Push(back)
			m.PushTo("in1", pipetest.Buffer{Frame: front})
		}
		m.EndOfStream() // after new caps, an aggregator waits for more before it draws
		for i, front := range fronts {
			got := m.Pull()
			if got.Width != max(96, 9+front.Width) || got.Height != max(54, front.Height) {
				t.Fatalf("frame %d has the caps %s", i, got.Caps)
			}
			check(t, got, onChecker(at(0, 0, 96, 54), at(9, 0, front.Width, front.Height)), back, front)
		}
	})
}

// A buffer too short to be read shows whether anything tries.
func TestHiddenInputsAreNotRead(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m := play(t, d, "gpucompositor sink_2::xpos=32", "video/x-raw,format=NV12", direct(3)...)
		half := noise("NV12", 32, 32)
		step := func() {
			m.PushTo("in", pipetest.Buffer{Frame: &reference.Frame{Bytes: make([]byte, 8)}, Caps: pipetest.Caps(blank("NV12", 64, 32).Picture)})
			m.PushTo("in1", pipetest.Buffer{Frame: half})
			m.PushTo("in2", pipetest.Buffer{Frame: half})
		}
		step()
		check(t, m.Pull(), onChecker(at(0, 0, 32, 32), at(32, 0, 32, 32)), half, half)
		m.Set("mix.sink_2", "xpos", "33")
		step()
		m.Failure("sink_0")
	})
}

func TestBadCropMetaIsExplained(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m := play(t, d, "gpucompositor", "video/x-raw", direct(1)...)
		m.PushTo("in", pipetest.Buffer{Frame: noise("NV12", 32, 32), Crop: image.Rect(8, 8, 40, 32)})
		m.Failure("sink_0", "crop meta", "32x32")
	})
}

func TestNavigation(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m := play(t, d, "gpucompositor sink_0::xpos=20 sink_0::ypos=10 sink_0::width=32 sink_0::height=8", "video/x-raw,width=96,height=54", direct(1)...)
		m.step(noise("NV12", 64, 32))
		if x, y := m.Point(25, 12); x != 10 || y != 8 {
			t.Errorf("the input sees the pointer at %v, %v, want 10, 8", x, y)
		}
		if x, y := m.Point(52, 12); x != -1 {
			t.Errorf("the input sees a pointer that is beside it, at %v, %v", x, y)
		}
	})
}

func TestPlaysAgainAfterTheEnd(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m := play(t, d, "gpucompositor sink_1::xpos=9", "video/x-raw,format=NV12", direct(2)...)
		for _, width := range []int{64, 96} {
			back, front := noise("NV12", width, 32), noise("NV12", 20, 20)
			m.Push(back)
			m.PushTo("in1", pipetest.Buffer{Frame: front})
			m.EndOfStream()
			check(t, m.Pull(), onChecker(at(0, 0, width, 32), at(9, 0, 20, 20)), back, front)
			m.Wait()
			m.Stop()
			m.Play()
		}
	})
}

// It is not parallel, because it counts the process's allocations.
func TestMoreInputsCostNoAllocations(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		description := "gpucompositor name=mix"
		for i := range 16 {
			description += fmt.Sprintf(" sink_%d::xpos=%d", i, 16*i)
		}
		description += " ! video/x-raw(memory:GPUMemory) ! " + pipetest.Out + " max-buffers=2" +
			strings.Repeat(" videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=16,height=16 ! gpuupload ! imagefreeze ! mix.", 16)
		p := pipetest.Play(t, d, "%s", description)
		p.Discard(50)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		p.Discard(500)
		runtime.ReadMemStats(&after)
		if each := float64(after.Mallocs-before.Mallocs) / 500; each > 4 {
			t.Errorf("a frame of 16 inputs makes %.1f Go allocations, want at most 4", each)
		} else {
			t.Logf("%.2f allocations a frame", each)
		}
	})
}
