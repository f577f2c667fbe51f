package soak

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

// In each case one branch of a tee takes nothing, for as long as the other plays.
func TestAnIdleBranchGathersNoFrames(t *testing.T) {
	onEachDevice(t, func(t *testing.T, _ device.Vendor) {
		for name, branch := range map[string]string{
			"nothing is linked downstream": "gpudeinterlace mode=interlaced",
			"the main input is shut":       "echo.input_0 fork. ! valve name=valve ! " + echo + " ! fakesink async=false",
		} {
			p := pipetest.New(t, nil, "videotestsrc ! %s ! gpuupload ! tee name=fork ! fakesink name=sink fork. ! %s", raw("NV12", 64, 48), branch)
			p.Play()
			if flow(t, p, 10, "sink"); name == "the main input is shut" {
				p.Set("valve", "drop", "true")
			}
			flow(t, p, 200, "sink")
			before := measure(t).Live
			flow(t, p, 500, "sink")
			if after := measure(t).Live; after.Buffers > before.Buffers+8 {
				t.Errorf("while %s, %d buffers became %d", name, before.Buffers, after.Buffers)
			}
			p.Close()
			expectNothingLeft(t, "when "+name)
		}
	})
}

func TestUnlinkingASilentInputLetsTheMainOneGoOn(t *testing.T) {
	onEachDevice(t, func(t *testing.T, _ device.Vendor) {
		p := pipetest.New(t, nil, "videotestsrc ! %[1]s ! %[2]s ! fakesink name=sink videotestsrc ! %[1]s ! valve name=valve ! echo.input_0", raw("NV12", 64, 48), echo)
		var last atomic.Int64
		onEachBuffer(p.Pad("sink.sink"), func(ref.Buffer, time.Duration) { last.Store(time.Now().UnixNano()) })
		p.Play()
		flow(t, p, 2, "sink")
		p.Set("valve", "drop", "true")
		await(t, p, "the main input to wait", func() bool { return time.Since(time.Unix(0, last.Load())) > 100*time.Millisecond })
		unlink(p.Pad("valve.src"), p.Pad("echo.input_0"))
		flow(t, p, 10, "sink")
	})
}
