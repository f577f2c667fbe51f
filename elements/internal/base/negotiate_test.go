package base_test

import (
	"sync/atomic"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/entry"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

// meddler passes frames through, and calls a function whenever it is asked about caps.
type meddler struct {
	faulty
	asked *atomic.Pointer[func()]
}

func (m meddler) Other(gstcaps.Structure, bool) {
	if asked := m.asked.Load(); asked != nil {
		(*asked)()
	}
}

// The element after the deinterlacer stands in for another thread, and changes its rate at each moment of negotiation in turn.
func TestSettingThatChangesDuringNegotiation(t *testing.T) {
	var asked atomic.Pointer[func()]
	devtest.Check(t, entry.Static(entry.Plugin{Name: "meddling", Register: func(p ref.Plugin) error {
		return base.Register(p, base.Spec[faultSettings]{
			Name: "meddler", Title: "Meddler", Category: "Filter", Description: "Meddles", Author: core.Author, Sink: core.Video(), Src: core.Video(),
			New: func(_ *base.Element, s *object.Settings[faultSettings]) base.Behaviour {
				return meddler{faulty{s}, &asked}
			},
		})
	}}))
	d := devtest.Open(t, device.CPU)
	for moment, reached := int64(1), true; reached; moment++ {
		asked.Store(nil)
		p := pipetest.New(t, d, "videotestsrc num-buffers=4 ! video/x-raw,format=NV12,width=32,height=16,framerate=30/1 ! gpuupload ! "+
			"gpudeinterlace name=it mode=interlaced method=bob ! meddler ! fakesink")
		var calls atomic.Int64
		asked.Store(new(func() {
			switch calls.Add(1) {
			case moment:
				p.Set("it", "fields", "top")
			case moment + 9: // by when the first change has led to another negotiation
				p.Set("it", "fields", "all")
			}
		}))
		p.Play()
		p.Wait()
		p.Close()
		reached = calls.Load() >= moment
	}
}
