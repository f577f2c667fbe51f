// Command vignette is a GStreamer plugin with one GPU element. Build it with
//
//	go build -buildmode=c-shared -o libgstvignette.so
package main

import (
	_ "embed"

	"github.com/gstgpu/gstgpu/elements"
)

//go:embed vignette.cu
var source string

type settings struct {
	Strength    float64 `doc:"How dark the corners get" range:"0,1"`
	InnerRadius float64 `doc:"Where the darkening starts, with the corners at 1" range:"0,0.99"`
}

func init() {
	elements.Plugin{
		Name: "vignette", Description: "An example of a GPU element", Version: "1.0", License: "MIT/X11",
		Elements: []elements.Element{elements.Filter[settings]{
			Name:        "vignette",
			Description: "Darkens the corners",
			Settings:    settings{Strength: 0.8, InnerRadius: 0.4},
			Source:      source,
		}},
	}.Export()
}

func main() {}
