package bench

import (
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/bench/worker"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
)

func TestSweepReportsWhatStandsOut(t *testing.T) {
	of := func(micros float64) figure { return figure{Samples: []float64{micros}} }
	special := figure{Samples: []float64{12}, Special: "narrow"}
	var found findings
	details := found.add("s", neighbourhood{"n", []*sweepCase{
		{name: "cheap", bytes: 100, ours: of(10), stock: &worker.Pipeline{}, peer: of(11)},
		{name: "fused", bytes: 100, ours: of(1), doesLess: true},
		{name: "larger", bytes: 200, ours: of(29)},
		{name: "cliff", bytes: 100, ours: of(16)},
		{name: "loser", bytes: 100, isSpecial: true, ours: special, general: of(10)},
		{name: "winner", bytes: 100, isSpecial: true, ours: special, general: of(13)},
		{name: "slower", bytes: 100, ours: of(12), stock: &worker.Pipeline{}, peer: of(11)},
		{name: "broken", bytes: 100, ours: figure{Error: "no"}},
	}})
	var got []string
	for _, line := range found.summary("s", true, 0) {
		if line.Unit == "cases" {
			line.Work = line.ID + " " + line.Ours.String()
		}
		got = append(got, line.Work)
	}
	want := []string{"n: cliff", "s-cliffs 1", "n: loser (narrow)", "s-special 1", "n: slower", "s-slower 1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if len(details) != 8 || details[7].verdict() != didNotRun {
		t.Errorf("the broken case is lost: %+v", details)
	}
}

func TestSweepTimesASpecialKernelAndTheGeneralOne(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		s := newSession(t, d)
		w := sweeper{session: s, onCPU: d.Info().Vendor == device.CPU}
		c := w.through("", frame("YUY2", 640, 360), hop{"@convertscale", frame("RGBA", 640, 360)})
		w.compile([]neighbourhood{{cases: []*sweepCase{c}}})
		w.measure([]*sweepCase{c})
		if !c.ours.ok() || !strings.HasPrefix(c.ours.Special, "direct") || !c.general.ok() || c.general.Special != "" {
			t.Errorf("ours %+v, general %+v", c.ours, c.general)
		}
	})
}
