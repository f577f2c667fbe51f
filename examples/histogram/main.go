// Command histogram is a GStreamer plugin whose element posts each frame's brightness. Build it with
//
//	go build -buildmode=c-shared -o libgsthistogram.so
package main

import "github.com/gstgpu/gstgpu/elements"

type totals struct {
	Bins      [16]elements.Count
	Sum       elements.Sum
	Brightest elements.Maximum
}

var meter = elements.Meter[struct{}, totals]{Name: "histogram", Source: `
DEVICE void measure(Image in, int x, int y, Params p, Totals *t) {
  float4 c = at(in, x, y);
  float luma = 0.2126f * c.x + 0.7152f * c.y + 0.0722f * c.z;
  count(t->bins, (int)(luma * 16));
  t->sum += luma;
  t->brightest = fmaxf(t->brightest, luma);
}`}

type message struct {
	Bins            [16]elements.Count
	Mean, Brightest float64
}

func process(f *elements.Frame, _ struct{}) error {
	pixels := float64(f.In.Width * f.In.Height)
	meter.Run(f, f.In, struct{}{}, func(r *elements.Report, t *totals) {
		elements.Post(r, "histogram", message{t.Bins, float64(t.Sum) / pixels, float64(t.Brightest)})
	})
	return nil
}

func init() {
	elements.Plugin{
		Name: "histogram", Description: "An example of an element that measures", Version: "1.0", License: "MIT/X11",
		Elements: []elements.Element{elements.Processor[struct{}]{
			Name:        "histogram",
			Description: "Posts a histogram of each frame's brightness",
			SameFormat:  true,
			Passes:      func(struct{}, elements.Video) bool { return true },
			New:         elements.Stateless(process),
		}},
	}.Export()
}

func main() {}
