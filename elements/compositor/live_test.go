package compositor_test

import (
	"fmt"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

// camera is a live source that sends its caps at once, and red frames only when the valve of that name is opened.
func camera(name string) string {
	return "videotestsrc is-live=true pattern=red ! video/x-raw,format=RGBA,width=16,height=16,framerate=100/1 ! " +
		"valve name=" + name + " drop=true drop-mode=forward-sticky-events"
}

const liveMix = "gpucompositor name=mix background=black ignore-inactive-pads=true ! video/x-raw,format=RGBA,width=16,height=16 ! " +
	pipetest.Out + " max-buffers=1 drop=true"

// awaitRed waits for that red, and then for ten frames more. Opening a valve makes its camera negotiate again, and the aggregator
// of GStreamer 1.20 is not safe to flush or stop while it answers an allocation query.
func awaitRed(t *testing.T, p *pipetest.Pipeline, red int) {
	t.Helper()
	for range 3000 {
		if p.Pull().At(0, 8, 8) == red {
			p.Discard(10)
			return
		}
	}
	t.Fatalf("red never became %d", red)
}

func TestLiveMixOutlastsALateFirstFrame(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! %s", camera("late"), liveMix)
		awaitRed(t, p, 0)
		p.Set("late", "drop", "false")
		awaitRed(t, p, 255)
	})
}

func TestLiveMixOutlastsItsOnlyActiveInput(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! %s", camera("late"), liveMix)
		p.Attach("guest", camera("early"), "mix")
		p.Set("early", "drop", "false")
		awaitRed(t, p, 255)
		p.Detach("guest", "mix")
		awaitRed(t, p, 0)
		p.Set("late", "drop", "false")
		awaitRed(t, p, 255)
	})
}

func TestLiveMixEndsWithItsLastActiveInput(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		pipetest.Play(t, d, "%s ! %s wait-on-eos=false videotestsrc is-live=true num-buffers=5 ! mix.", camera("never"), liveMix).Wait()
	})
}

// It is not parallel, because it counts what the process holds.
func TestPadsComeAndGoConcurrentlyWhileLive(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		const live = "videotestsrc is-live=true pattern=%s ! video/x-raw,format=RGBA,width=%d,height=16,framerate=100/1"
		buffers := stats.Now()
		p := pipetest.Play(t, d, live+" ! gpucompositor name=mix ignore-inactive-pads=true latency=200000000 ! video/x-raw,format=RGBA,width=32,height=16 ! %s max-buffers=1 drop=true",
			"red", 32, pipetest.Out)
		await := func(green int) {
			for range 3000 {
				got := p.Pull()
				if got.At(1, 8, 8) == green && got.At(0, 24, 8) == 255 {
					return
				}
			}
			t.Fatalf("green never became %d beside red", green)
		}
		await(0)
		for i := range 6 {
			name := fmt.Sprint("guest", i)
			p.Attach(name, fmt.Sprintf(live, "green", 16)+[]string{" ! gpuupload", " ! identity"}[i%2], "mix")
			await(255)
			p.Detach(name, "mix")
			await(0)
		}
		p.Close()
		if now := stats.Now(); now.Buffers != buffers.Buffers || now.Streams != buffers.Streams {
			t.Errorf("the process held %+v, and now holds %+v", buffers, now)
		}
	})
}
