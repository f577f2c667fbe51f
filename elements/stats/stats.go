// Package stats implements gpustats, with nothing but the public framework. Programs register it with package plugin.
package stats

import (
	_ "embed"
	"math"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements"
)

type settings struct {
	Interval        int     `doc:"Post the measurements of every Nth frame; 0 posts only black, frozen and scene messages" range:"0,"`
	Histogram       bool    `doc:"Add a histogram of 256 bins for each component to the measurements"`
	BlackLevel      float64 `doc:"The brightness, from black at 0 to white at 1, up to which a pixel is dark" range:"0,1"`
	BlackThreshold  float64 `doc:"The share of dark pixels from which a frame is black" range:"0,1"`
	BlackDuration   int64   `doc:"How long frames must be black before that is posted, in nanoseconds" range:"0,"`
	FrozenThreshold float64 `doc:"The mean difference from the frame before, from 0 to 1, up to which a frame is frozen" range:"0,1"`
	FrozenDuration  int64   `doc:"How long frames must be frozen before that is posted, in nanoseconds" range:"0,"`
	SceneThreshold  float64 `doc:"The rise in that difference from which a frame starts a scene" range:"0,1"`
	SceneDuration   int64   `doc:"The shortest scene, in nanoseconds" range:"0,"`
}

// Element is gpustats.
var Element elements.Element = elements.Processor[settings]{
	Name: "gpustats", Description: "Measures frames, and finds black, frozen frames and scene changes", Author: "The gstgpu authors",
	Settings: settings{
		Interval: 1, BlackLevel: 0.1, BlackThreshold: 0.98, BlackDuration: int64(2 * time.Second),
		FrozenThreshold: 0.001, FrozenDuration: int64(2 * time.Second), SceneThreshold: 0.1,
	},
	SameFormat: true,
	Passes:     func(settings, elements.Video) bool { return true },
	Window:     func(settings) (int, int) { return 1, 0 },
	New:        func() elements.Instance[settings] { return new(watcher) },
}

//go:embed stats.cu
var source string

type params struct {
	Previous elements.Picture
	// A pixel is dark if its codes times Weights come to no more than Dark.
	Weights convert.Vector
	Dark    float64
}

// totals has an element for each component. Changes is the sum of the differences from the frame before.
type totals struct {
	Sums, Changes             [4]elements.Sum
	Least                     [4]elements.Minimum
	Most                      [4]elements.Maximum
	Dark                      elements.Sum
	ChromaColumns, ChromaRows elements.Maximum
}

type totalsWithBins struct {
	totals
	Bins [4][256]elements.Count
}

var (
	meter         = elements.Meter[params, totals]{Name: "stats.cu", Source: "#define BINS 0\n" + source}
	meterWithBins = elements.Meter[params, totalsWithBins]{Name: "stats.cu", Source: "#define BINS 1\n" + source}
)

// measurements is the message gpustats. Its lists have an element for each component that the format has, in codes.
type measurements struct {
	Components       string
	Bits, Min, Max   []int
	Mean             []float64
	Dark, Difference float64
	Histogram0       []elements.Count `name:"histogram-0"`
	Histogram1       []elements.Count `name:"histogram-1"`
	Histogram2       []elements.Count `name:"histogram-2"`
	Histogram3       []elements.Count `name:"histogram-3"`
}

func (w *watcher) Process(f *elements.Frame, s settings) error {
	previous, follows := f.At(-1)
	p, in := params{Previous: previous}, f.In.Picture
	p.Weights, p.Dark = darkness(in, s.BlackLevel)
	report := func(r *elements.Report, m measurements) {
		if s.Interval > 0 && r.Number%int64(s.Interval) == 0 {
			elements.Post(r, "gpustats", m)
		}
		w.watch(r, s, m, follows)
	}
	if s.Histogram {
		meterWithBins.Run(f, f.In, p, func(r *elements.Report, t *totalsWithBins) { report(r, summarise(in, &t.totals, &t.Bins)) })
	} else {
		meter.Run(f, f.In, p, func(r *elements.Report, t *totals) { report(r, summarise(in, t, nil)) })
	}
	return nil
}

// darkness gives whole weights and a whole limit, so that a float compares them exactly. RGB has BT.709's luma.
func darkness(p convert.Picture, level float64) (weights convert.Vector, limit float64) {
	bits := max(p.Format.Bits(0), p.Format.Bits(1))
	black, white := 0.0, math.Ldexp(1, bits)-1
	if !p.Colour.FullRange {
		black, white = math.Ldexp(16, bits-8), math.Ldexp(235, bits-8)
	}
	if weights[0] = 256; p.Format.IsRGB() {
		for c, share := range [3]float64{54, 183, 19} {
			weights[c] = float32(math.Ldexp(share, bits-p.Format.Bits(c)))
		}
	}
	return weights, math.Floor(256 * (black + level*(white-black)))
}

// lists holds the short lists of one frame's measurements, in a single allocation.
type lists struct {
	bits, least, most [4]int
	means             [4]float64
}

func summarise(in convert.Picture, t *totals, bins *[4][256]elements.Count) measurements {
	format, pixels, chroma := in.Format, float64(in.Width*in.Height), float64(t.ChromaColumns*t.ChromaRows)
	samples := [4]float64{pixels, chroma, chroma, pixels}
	m, names := measurements{Dark: float64(t.Dark) / pixels}, "YUVA"
	if format.IsRGB() {
		names = "RGBA"
	}
	room, present := new(lists), make([]byte, 0, 4)
	m.Bits, m.Min, m.Max, m.Mean = room.bits[:0], room.least[:0], room.most[:0], room.means[:0]
	var colourSamples float64
	for c, histogram := range [4]*[]elements.Count{&m.Histogram0, &m.Histogram1, &m.Histogram2, &m.Histogram3} {
		bits := format.Bits(c)
		if bits == 0 {
			continue
		}
		present, m.Bits, m.Mean = append(present, names[c]), append(m.Bits, bits), append(m.Mean, float64(t.Sums[c])/samples[c])
		m.Min, m.Max = append(m.Min, int(t.Least[c])), append(m.Max, int(t.Most[c]))
		if bins != nil {
			*histogram = bins[c][:]
		}
		if c < 3 {
			m.Difference, colourSamples = m.Difference+float64(t.Changes[c])/(math.Ldexp(1, bits)-1), colourSamples+samples[c]
		}
	}
	m.Components, m.Difference = string(present), m.Difference/colourSamples
	return m
}
