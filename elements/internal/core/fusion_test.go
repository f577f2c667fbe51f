package core_test

import (
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

var size = image.Pt(64, 36)

func converters(pictures ...convert.Picture) (text string) {
	for _, p := range pictures {
		text += fmt.Sprintf(" ! gpuconvertscale ! capsfilter caps=%q", pipetest.Caps(p))
	}
	return text
}

// through gives one frame's result, and the launches that it took.
func through(t *testing.T, d *device.Device, fuse, middle string, in *reference.Frame) (out pipetest.Buffer, made int) {
	t.Setenv("GST_GPU_FUSE", fuse)
	p := pipetest.Play(t, d, "%s%s ! %s", pipetest.In, middle, pipetest.Out)
	defer p.Close()
	made = launches(func() { out = p.Through(in) })
	return out, made
}

func TestFusionKeepsTheLossesThatWereAskedFor(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		rgba := picture("RGBA", size)
		for name, between := range map[string]convert.Picture{
			"size": picture("RGBA", size.Div(4)), "grey": picture("GRAY8", size), "alpha": picture("RGBx", size), "chroma": picture("NV12", size),
		} {
			in, middle := noise(rgba, 1), converters(between, rgba)
			fused, _ := through(t, d, "1", middle, in)
			apart, made := through(t, d, "0", middle, in)
			if err := reference.Unchanged(apart.Frame).Check(fused.Frame); err != nil || made != 2 {
				t.Errorf("%s: %v; %d launches with GST_GPU_FUSE=0", name, err, made)
			}
		}
	})
}

func TestFusesIntoATensor(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		in := noise(picture("NV12", size), 1)
		middle := " ! gpuupload ! gpuconvert ! video/x-raw(memory:GPUMemory),format=RGBA ! gputensor width=64 height=36 type=uint8"
		fused, one := through(t, d, "1", middle, in)
		apart, two := through(t, d, "0", middle, in)
		if one != 1 || two != 2 || len(fused.Bytes) != 3*64*36 {
			t.Fatalf("%d launches fused, %d apart, %d bytes", one, two, len(fused.Bytes))
		}
		for i, b := range apart.Bytes {
			if math.Abs(float64(b)-float64(fused.Bytes[i])) > 1 {
				t.Fatalf("byte %d is %d fused and %d apart", i, fused.Bytes[i], b)
			}
		}
	})
}

// A mixer takes a frame after the converter before it has gone on to the next.
func TestASettingBelongsToItsFrame(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		in, out := noise(picture("NV12", size), 1), picture("RGBA", image.Pt(56, 36))
		p := pipetest.New(t, d, "%s ! gpuupload ! video/x-raw(memory:GPUMemory) ! queue ! gpuconvertscale name=it add-borders=false crop-right=8 ! %s ! "+
			"gpucompositor name=mix ! capsfilter caps=%q ! %s appsrc name=late format=time ! mix.",
			pipetest.In, "video/x-raw(memory:GPUMemory),format=RGBA,width=56,height=36,pixel-aspect-ratio=1/1", pipetest.Caps(out), pipetest.Out)
		lefts, rights := []float64{0, 8, 2, 6}, []float64{8, 0, 6, 2}
		p.Control("it", "crop-left", lefts...)
		p.Control("it", "crop-right", rights...)
		p.Set("mix.sink_1", "alpha", "0")
		p.Play()
		made := launches(func() {
			for range lefts {
				p.Push(in)
			}
			for _, left := range lefts {
				p.PushTo("late", pipetest.Buffer{Frame: in})
				plan := convert.Plan{In: in.Picture, Out: out, Crop: image.Rect(int(left), 0, int(left)+56, 36)}
				if err := reference.Plan(plan, in).Check(p.Pull().Frame); err != nil {
					t.Errorf("crop-left=%v: %v", left, err)
				}
			}
		})
		if made != len(lefts) {
			t.Errorf("%d launches for %d frames", made, len(lefts))
		}
	})
}

func TestAPromiseStarvesNoPool(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.New(t, d, "videotestsrc num-buffers=20 ! video/x-raw,format=NV12,width=64,height=36 ! gpuupload ! "+
			"video/x-raw(memory:GPUMemory) ! gpuconvert name=it ! video/x-raw(memory:GPUMemory),format=RGBA ! gpucompositor ! fakesink")
		p.LimitPool("it.sink", 1)
		p.Play()
		p.Wait()
	})
}

func TestAFaultIsBlamedOnItsOwnElement(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		broken := kernelElement(pixeltest.Kernel{Source: "DEVICE float4 pixel(Image in, int x, int y, Params p) { return nonsense; }"})
		p := pipetest.Play(t, d, "%s ! %s name=broken ! gpuconvert ! video/x-raw,format=RGBA ! %s", pipetest.In, broken, pipetest.Out)
		p.Push(noise(picture("NV12", size), 1))
		if m := p.Failure("nonsense"); m.Source != "broken" {
			t.Errorf("the error is from %s", m.Source)
		}
	})
}

func TestTheLogSaysWhatWasFused(t *testing.T) {
	log := pipetest.Tool(t, []string{"GST_DEBUG=gpu*:4", "GST_DEBUG_NO_COLOR=1"}, "gst-launch-1.0", strings.Fields(
		"videotestsrc num-buffers=1 ! video/x-raw,format=RGBA,width=64,height=36 ! gpuconvert name=a ! video/x-raw,format=NV12 ! "+
			"gpuconvert name=b ! video/x-raw,format=RGBA ! gpuscale name=c ! video/x-raw,width=16,height=9 ! fakesink")...)
	for _, want := range []string{"fused into one launch: b, c", "not fused with a: NV12 has less chroma", "the next element is not one of"} {
		if !strings.Contains(log, want) {
			t.Errorf("the log lacks %q:\n%s", want, log)
		}
	}
}

func TestABadFuseVariableIsNamed(t *testing.T) {
	t.Setenv("GST_GPU_FUSE", "perhaps")
	pipetest.Play(t, nil, "videotestsrc ! gpuconvert ! fakesink").Failure("GST_GPU_FUSE", "perhaps")
}
