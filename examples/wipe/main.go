// Command wipe is a GStreamer plugin whose element wipes from one stream to another. Build it with
//
//	go build -buildmode=c-shared -o libgstwipe.so
package main

import "github.com/gstgpu/gstgpu/elements"

type settings struct {
	Start    float64 `doc:"When the wipe starts, in seconds" range:"0,"`
	Length   float64 `doc:"How long it takes, in seconds" range:"0.001,"`
	Softness float64 `doc:"The width of its edge, as a share of the picture's" range:"0.001,1"`
}

type params struct {
	Other          elements.Picture
	Edge, Softness float64
}

var wipe = elements.Kernel[params]{Name: "wipe", Source: `
DEVICE float4 pixel(Image in, int x, int y, Params p) {
  float u = (x + 0.5f) / in.width, v = (y + 0.5f) / in.height;
  float4 other = sample(p.other, u * p.other.width, v * p.other.height);
  return mix(other, at(in, x, y), smoothstep(p.edge - p.softness, p.edge, u));
}`}

func process(f *elements.Frame, s settings) error {
	// While the other input has no frame yet, no step is listed, and so the picture goes on as it is.
	if other, ok := f.Input("other"); ok {
		progress := min(max((f.Time.Seconds()-s.Start)/s.Length, 0), 1)
		wipe.Run(f, f.In, f.Out, params{other, progress * (1 + s.Softness), s.Softness})
	}
	return nil
}

func init() {
	elements.Plugin{
		Name: "wipe", Description: "An example of an element with two inputs", Version: "1.0", License: "MIT/X11",
		Elements: []elements.Element{elements.Processor[settings]{
			Name:        "wipe",
			Description: "Wipes from the left to another stream",
			Settings:    settings{Length: 1, Softness: 0.05},
			Inputs:      []string{"other"},
			New:         elements.Stateless(process),
		}},
	}.Export()
}

func main() {}
