// Package convertscale implements gpuconvertscale, gpuconvert and gpuscale. Programs register them
// with package plugin.
package convertscale

import (
	"errors"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/elements/internal/options"
	"github.com/gstgpu/gstgpu/internal/ref"
)

type settings struct {
	scaling
	colouring
}

type scaling struct {
	options.Filter
	AddBorders  bool         `doc:"Add borders where the picture would otherwise change its shape"`
	BorderColor convert.ARGB `doc:"The colour of the borders, as 0xAARRGGBB"`
	options.Crop
	VideoDirection convert.Turn `doc:"How to turn or flip the cropped picture; auto follows the image-orientation tag" gtype:"GstVideoOrientationMethod" caps:"true"`
}

type colouring struct {
	options.Light
	Dither    bool `doc:"Dither when the output has fewer bits than the input"`
	GammaMode int  `doc:"Whether to convert between SDR transfer functions" gtype:"GstVideoGammaMode"`
}

var defaults = settings{
	scaling{Filter: options.DefaultFilter, AddBorders: true, BorderColor: 0xff000000},
	colouring{Light: options.DefaultLight},
}

func names[S any]() []string {
	var all []string
	var zero S
	for _, p := range object.TableOf(zero) {
		all = append(all, p.Name)
	}
	return all
}

// Register adds the three elements to a plugin.
func Register(plugin ref.Plugin) error {
	register := func(name, title, category, description string, can abilities, omit []string) error {
		return base.Register(plugin, base.Spec[settings]{
			Name: name, Title: title, Category: category + "/Hardware", Description: description, Author: core.Author,
			Sink: core.InputVideo(), Src: core.Video(), Crops: true, PassesAny: true, Omit: omit, Defaults: defaults,
			New: func(e *base.Element, s *object.Settings[settings]) base.Behaviour {
				e.SetDirection(func() convert.Turn { return s.Load().VideoDirection })
				return &converter{can, e, s}
			},
		})
	}
	return errors.Join(
		register("gpuconvertscale", "GPU converter and scaler", "Filter/Converter/Video/Scaler/Colorspace",
			"Converts, scales, crops, turns and tone maps video in one pass", abilities{converts: true, scales: true}, nil),
		register("gpuconvert", "GPU converter", "Filter/Converter/Video/Colorspace",
			"Converts video between formats and colour spaces", abilities{converts: true}, names[scaling]()),
		register("gpuscale", "GPU scaler", "Filter/Converter/Video/Scaler",
			"Scales, crops and turns video", abilities{scales: true}, names[colouring]()),
	)
}
