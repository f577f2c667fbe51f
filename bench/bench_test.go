package bench

import (
	"encoding/xml"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/bench/worker"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/plugin"
	"github.com/gstgpu/gstgpu/test/devtest"
)

// These tests check the harness and judge no speed.

var self = []string{os.Args[0], AsWorker}

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || os.Args[1] != AsWorker {
		os.Exit(m.Run())
	}
	if err := plugin.Register(); err != nil {
		log.Fatal(err)
	}
	if err := worker.Serve(); err != nil {
		log.Fatal(err)
	}
}

func newSession(t *testing.T, d *device.Device) *session {
	s := &session{device: d, ours: self, peer: self, patience: 2 * time.Minute, hosts: map[string]*host{}}
	t.Cleanup(s.close)
	return s
}

var small = from(frame("NV12", 65, 34), frame("RGBA", 128, 64))

func TestEveryKindOfPipelineRuns(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		s := newSession(t, d)
		for _, p := range []worker.Pipeline{
			small.onDevice(), small.roundTrip(), small.onHost("gpuconvertscale"), small.tiled(2), upload(small.in), fromGL(64, 64),
			crossing(small.in, hop{"@convertscale", small.out}),
			dressed(small.tiled(2), "corner-radius=8", "label-size=10"),
			interlaced(filtering(small.in, "gpudeinterlace")), smoothed(filtering(small.in, "gpublur")), filtering(small.in, "gpustats"),
			chain(small.in, hop{"@convert", frame("RGBA", 65, 34)}, hop{"@scale", small.out}),
		} {
			if f := s.alone(p, pace{30, 3}); len(f.Samples) != 3 || f.median() <= 0 || f.onProcessor().median() <= 0 {
				t.Errorf("%s: %+v", p.Text, f)
			}
		}
	})
}

func TestStreamsAreTimedOverAllTheirSinks(t *testing.T) {
	s := newSession(t, nil)
	timed := func(chain string) figure {
		return s.time(pace{40, 2}, entrant{"", s.host("streams", self), worker.Job{Streams: &worker.Streams{Chain: chain, Copies: 4}}})[0]
	}
	// A busy machine can only make it slower than four streams of 50 frames a second, or bunch up a few frames.
	if f := timed("fakesrc ! identity sleep-time=20000"); len(f.Samples) != 2 || f.median() < 4000 {
		t.Errorf("steady streams: %+v", f)
	}
	for chain, cause := range map[string]string{
		"fakesrc num-buffers=2": "ended", "nosuchsrc": "nosuchsrc", "fakesrc ! identity error-after=3": "identity", "filesrc location=/no/such": "filesrc",
	} {
		if f := timed(chain); f.ok() || !strings.Contains(f.Error, cause) {
			t.Errorf("%s: want a failure that says %q, got %+v", chain, cause, f)
		}
	}
}

func TestOverlayRowsDrawOnEveryFrame(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		s, f := newSession(t, d), frame("NV12", 320, 180)
		for _, p := range []worker.Pipeline{subtitled(f), boxed(f, "", worker.Interests), boxed(f, "", worker.BothMetas)} {
			if got := s.alone(p, pace{30, 1}); !got.ok() || got.Launches != 1 {
				t.Errorf("%s: %+v", p.Text, got)
			}
		}
	})
}

func TestBadContenderSparesTheOthers(t *testing.T) {
	s := newSession(t, nil)
	job := func(element, needs string) worker.Job {
		p := from(frame("NV12", 64, 64), frame("RGBA", 64, 64)).onHost(element)
		p.Needs = needs
		return worker.Job{Pipeline: &p}
	}
	good := job("videoconvertscale", "")
	blank := job("videobalance", "")
	blank.Pipeline.Text = strings.Replace(blank.Pipeline.Text, "!", "contrast=0 saturation=0 ! videoconvertscale !", 1)
	figures := s.time(pace{4, 2},
		entrant{"", s.host("good", self), good},
		entrant{"no element", s.host("missing", self), job("nosuchconverter", "")},
		entrant{"blank frame", s.host("blank", self), blank},
		entrant{"not a fair baseline", s.host("unfair", self), job("videoconvertscale", "libnosuch")},
		entrant{"died", s.host("dead", []string{"false"}), good},
	)
	if !figures[0].ok() {
		t.Errorf("the good contender: %+v", figures[0])
	}
	for _, f := range figures[1:] {
		if f.ok() || !strings.Contains(f.Error, f.Name) {
			t.Errorf("want a failure that says %q, got %+v", f.Name, f)
		}
	}

	hung := s.host("hung", []string{"sleep", "600"})
	if _, err := hung.ask(worker.Request{}, time.Millisecond); err == nil || !strings.Contains(err.Error(), "no answer") {
		t.Errorf("a hung worker gave %v", err)
	}
	hung.command = self
	if f := s.time(pace{4, 2}, entrant{"", hung, good})[0]; !f.ok() {
		t.Errorf("the worker was not started again: %+v", f)
	}
}

func TestVerdict(t *testing.T) {
	of := func(samples ...float64) figure { return figure{Samples: samples} }
	broken := figure{Error: "no"}
	for _, c := range []struct {
		result
		want verdict
	}{
		{result{Ours: of(10, 9, 90), Peers: []figure{of(40), of(25)}, Target: target{Ratio: 2.5}}, met},
		{result{Ours: of(10), Peers: []figure{of(40), of(24), broken}, Target: target{Ratio: 2.5}}, missed},
		{result{Ours: of(10), Peers: []figure{of(20)}, Copy: 8, Target: bandwidth}, met},
		{result{Ours: of(10), Peers: []figure{of(20)}, Copy: 7.9, Floor: 9, Target: bandwidth}, missed},
		{result{Ours: of(10), Peers: []figure{broken}, Beside: []figure{of(99)}, Target: target{Ratio: 1}}, noPeer},
		{result{Ours: broken, Peers: []figure{of(20)}, Target: atMost(0)}, didNotRun},
		{result{Ours: of(0), Target: atMost(0)}, met},
		{result{Ours: of(20), Floor: 8, Target: target{Floors: 2.5}}, met},
		{result{Ours: of(21), Floor: 8, Target: target{Floors: 2.5}}, missed},
		{result{Ours: of(1), Target: atMost(0)}, missed},
		{geometricMean([]result{{Ours: of(1), Peers: []figure{of(8)}}, {Ours: of(1), Peers: []figure{of(0.49)}}}), missed},
		{geometricMean([]result{{Ours: of(1), Peers: []figure{of(8)}}, {Ours: of(1), Peers: []figure{of(0.51)}}}), met},
		{geometricMean([]result{{Ours: of(1), Peers: []figure{of(8)}}, {Ours: broken}}), didNotRun},
	} {
		if got := c.verdict(); got != c.want {
			t.Errorf("%+v: %q, want %q", c.result, got, c.want)
		}
	}
}

func TestRandomPairsIncludeOddWidths(t *testing.T) {
	odd := 0
	for _, c := range drawPairs(30) {
		odd += c.in.Width % 2
		if c.in.Bytes() == 0 || c.out.Bytes() == 0 {
			t.Errorf("%v has an unknown format", c)
		}
	}
	if odd < 10 || odd > 20 {
		t.Errorf("%d of 30 widths are odd", odd)
	}
}

func TestRunAndRender(t *testing.T) {
	dir, w := t.TempDir(), Workers{Ours: self, Peer: self}
	var ran, rendered strings.Builder
	if err := Main(w, []string{"-quick", "-o", dir, "g", "I420:33x17:BGRA:64x32:method=area"}, &ran); err != nil {
		t.Fatal(err, "\n", ran.String())
	}
	if err := Main(w, []string{"-render", filepath.Join(dir, "bench.json")}, &rendered); err != nil {
		t.Fatal(err)
	}
	table, err := os.ReadFile(filepath.Join(dir, "bench.md"))
	if err != nil || string(table) != rendered.String() || !strings.Contains(rendered.String(), "| G-allocs |") ||
		!strings.Contains(rendered.String(), "I420 33x17 to BGRA 64x32 method=area") {
		t.Errorf("%v: the run wrote\n%s\nand its JSON gives\n%s", err, table, rendered.String())
	}
	if err := Main(w, []string{"NV13:1x1:RGBA:1x1"}, &ran); err == nil {
		t.Error("an unknown format was accepted")
	}
}

func TestChartScalesBars(t *testing.T) {
	line := func(peer float64) result {
		return result{Work: "a < b", Ours: figure{Samples: []float64{1}}, Peers: []figure{{Samples: []float64{peer}}}}
	}
	ourselves := line(2)
	ourselves.Peers[0].Name = "ours, at another size"
	var svg struct {
		Rects []struct {
			Width string `xml:"width,attr"`
			Fill  string `xml:"fill,attr"`
		} `xml:"rect"`
	}
	if err := xml.Unmarshal([]byte(report{Results: []result{line(0.5), line(3), ourselves}}.chart()), &svg); err != nil {
		t.Fatal(err)
	}
	if bars := svg.Rects[1:]; len(bars) != 2 || bars[0].Width != "38.0" || bars[1].Width != "228.0" || bars[0].Fill == bars[1].Fill {
		t.Errorf("bars: %+v", bars)
	}
}
