// Command motion is a GStreamer plugin whose element marks what moves. Build it with
//
//	go build -buildmode=c-shared -o libgstmotion.so
package main

import "github.com/gstgpu/gstgpu/elements"

type settings struct {
	Threshold float64         `doc:"How far from the background a pixel must be" range:"0,1"`
	Learning  float64         `doc:"How fast the background follows the picture" range:"0,1"`
	Mark      elements.Colour `doc:"The colour of what moves"`
}

type params struct {
	settings
	Background elements.Picture
}

var mark = elements.Kernel[params]{Name: "mark", Source: `
DEVICE float4 pixel(Image in, int x, int y, Params p) {
  float4 c = at(in, x, y), b = at(p.background, x, y);
  float distance = fmaxf(fabsf(c.x - b.x), fmaxf(fabsf(c.y - b.y), fabsf(c.z - b.z)));
  return distance > p.threshold ? p.mark : c;
}`}

var learn = elements.Kernel[params]{Name: "learn", Source: `
DEVICE float4 pixel(Image in, int x, int y, Params p) {
  return mix(at(p.background, x, y), at(in, x, y), p.learning);
}`}

func process(f *elements.Frame, s settings) error {
	// The background has 16 bits, so that it can follow slowly.
	deep := f.In.Picture
	deep.Format, deep.Colour.FullRange = "RGBA64_LE", true
	background, next := f.State(deep)
	mark.Run(f, f.In, f.Out, params{s, background})
	learn.Run(f, f.In, next, params{s, background})
	return nil
}

var plugin = elements.Plugin{
	Name: "motion", Description: "An example of an element with state", Version: "1.0", License: "MIT/X11",
	Elements: []elements.Element{elements.Processor[settings]{
		Name:        "motion",
		Description: "Marks what moves",
		Settings:    settings{Threshold: 0.1, Learning: 0.05, Mark: 0xffff0000},
		New:         elements.Stateless(process),
	}},
}

func init() { plugin.Export() }

func main() {}
