package overlay_test

import (
	"math"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// hasPango reports whether textoverlay is there. conda-forge builds it from 1.26 on.
func hasPango(t *testing.T) bool {
	has := pipetest.HasPlugin("pango")
	if !has && gstvideo.Minor() >= 26 {
		t.Fatal("this GStreamer has no textoverlay: install its pango plugin (Debian and Ubuntu: gstreamer1.0-x)")
	}
	return has
}

// psnr is over all samples.
func psnr(a, b *reference.Frame) float64 {
	var sum, count float64
	for c := range 3 {
		size := a.Size(c)
		for i := range size.X * size.Y {
			d := float64(a.At(c, i%size.X, i/size.X) - b.At(c, i%size.X, i/size.X))
			sum, count = sum+d*d, count+1
		}
	}
	return 10 * math.Log10(255*255*count/sum)
}

const (
	bars    = "videotestsrc num-buffers=1 ! video/x-raw,width=1280,height=720,colorimetry=bt709,format=NV12"
	rgbBars = "videotestsrc num-buffers=1 ! video/x-raw,width=1280,height=720,format=BGRA"
	caption = `textoverlay text="The quick brown fox" font-desc="Sans 24"`
)

func TestTextIsAsTheHostDrawsIt(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		if !hasPango(t) {
			return
		}
		run := func(elements string) *reference.Frame {
			p := pipetest.Play(t, d, "%s ! video/x-raw ! %s", elements, pipetest.Out)
			defer p.Close()
			return p.Pull().Frame
		}
		for _, c := range []struct{ source, text, after string }{
			{bars, caption, "gpuconvertscale"},
			{rgbBars, caption + " color=0x80ff8020", "gpuconvertscale"},
			{bars, "timeoverlay ! " + caption + " color=0xc0ffffff", "gpudownload"},
			{bars, "timeoverlay ! gpuconvert ! " + caption, "gpudownload"},
			{bars, "timeoverlay ! " + caption, "gpucompositor sink_0::corner-radius=60 sink_0::alpha=0.9"},
			{bars, "timeoverlay", "gpuscale ! " + onDevice + ",width=854,height=480 ! gpudownload"},
		} {
			got := run(c.source + " ! gpuupload ! " + onDevice + " ! " + c.text + " ! " + c.after)
			// A filter of plain caps makes each overlay element draw on the host.
			onHost := strings.ReplaceAll(c.text, "! gpuconvert ", "")
			host, bare := run(c.source+" ! "+onHost+" ! video/x-raw ! "+c.after), run(c.source+" ! "+c.after)
			same, without := psnr(got, host), psnr(bare, host)
			if t.Logf("%s: %.1f dB, and %.1f with no text", c.text, same, without); same < 45 || without > 40 {
				t.Errorf("%s ! %s is %.1f dB from the host's text, and a frame with no text %.1f", c.text, c.after, same, without)
			}
		}
	})
}

// It counts what the whole process does, so it runs alone.
func TestTextMovesNoFrameThroughTheHost(t *testing.T) {
	if !hasPango(t) {
		return
	}
	for _, v := range devtest.Vendors(t) {
		crossings := func(text string, frames int) int64 {
			_, n := counted(func() {
				p := pipetest.Play(t, devtest.Open(t, v), "videotestsrc num-buffers=%d ! video/x-raw,format=NV12 ! gpuupload ! %s ! %s ! gpuconvertscale name=it ! fakesink", frames, onDevice, text)
				defer p.Close()
				if p.Wait(); !strings.Contains(p.Caps("it.sink"), "GPUMemory") {
					t.Errorf("%s gave %s", text, p.Caps("it.sink"))
				}
			})
			return n
		}
		// The one caption and its place go up once. A clock's picture does at each frame, and its place at most as often.
		bare := crossings("identity", 20)
		if got := crossings(caption, 20) - bare; got != 2 {
			t.Errorf("%v: a caption on 20 frames took %d transfers", v, got)
		}
		if got := crossings("timeoverlay", 20) - bare; got < 20 || got > 40 {
			t.Errorf("%v: the time on 20 frames took %d transfers", v, got)
		}
	}
}

func TestTextReachesASinkThatLooksAtNothing(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		if !hasPango(t) {
			return
		}
		run := func(elements string) *reference.Frame {
			return pipetest.Play(t, d, "%s ! %s ! %s", bars, elements, pipetest.Out).Pull().Frame
		}
		host := run("timeoverlay ! " + caption + " ! video/x-raw")
		for _, elements := range []string{"timeoverlay ! " + caption + " ! gpuconvertscale", "timeoverlay ! gpuconvertscale ! " + caption} {
			if same := psnr(run(elements), host); same < 45 {
				t.Errorf("%s is %.1f dB from the host's text", elements, same)
			}
		}
	})
}
