// Package gputensor implements gputensor, which makes model input from video. Programs register it with package
// plugin, and read its meta with package tensor.
package gputensor

import (
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/elements/internal/preparation"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/tensormeta"
)

type layout int

const (
	nchw layout = iota
	nhwc
)

type settings struct {
	Width   int                 `doc:"The tensor's width; 0 takes it from downstream's caps, or else from the input" range:"0,16384" caps:"true"`
	Height  int                 `doc:"The tensor's height; 0 takes it from downstream's caps, or else from the input" range:"0,16384" caps:"true"`
	Layout  layout              `doc:"The order of the dimensions" enum:"nchw,nhwc" caps:"true"`
	Type    convert.ElementType `doc:"The type of the elements" enum:"float32,float16,uint8" caps:"true"`
	Regions int                 `doc:"Make a batch of this size from each frame's regions of interest and detections; 0 makes one tensor of the whole frame" range:"0,65535" caps:"true"`
	preparation.Settings
}

// typeNames are the element types as caps spell them.
var typeNames = []string{convert.Float32: "float32", convert.Float16: "float16", convert.Uint8: "uint8"}

// Register adds the element to a plugin.
func Register(plugin ref.Plugin) error {
	tensormeta.Register()
	return base.Register(plugin, base.Spec[settings]{
		Name: "gputensor", Title: "GPU tensor maker", Category: "Filter/Converter/Video/Tensor/Hardware", Author: core.Author,
		Description: "Resizes, pads and normalises video into model input in one pass",
		Sink:        core.InputVideo(),
		Src:         gpumem.TensorCaps + ",dims-order=row-major,type={" + strings.Join(typeNames, ",") + "}",
		Crops:       true,
		Defaults:    settings{Settings: preparation.Defaults},
		New: func(e *base.Element, s *object.Settings[settings]) base.Behaviour {
			e.SetDirection(func() convert.Turn { return s.Load().VideoDirection })
			return &maker{element: e, settings: s, found: regions.Reader{Plain: true}}
		},
	})
}
