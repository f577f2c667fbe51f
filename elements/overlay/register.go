// Package overlay implements gpuoverlay, which draws or hides the regions that a frame's metas name. Programs register
// it with package plugin.
package overlay

import (
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

type redaction int

const (
	none redaction = iota
	blur
	pixelate
	fill
)

type settings struct {
	Boxes      bool         `doc:"Draw a box around each region"`
	Labels     bool         `doc:"Write each region's label, confidence, track id and classes above it"`
	BoxColor   convert.ARGB `doc:"The colour of boxes, labels and fills, as 0xAARRGGBB; 0 gives each label a colour of its own, and fills in black"`
	Redact     redaction    `doc:"How to make each region unreadable" enum:"none,blur,pixelate,fill"`
	RegionType string       `doc:"Take only the regions with this label, or with one of several between commas; unset takes all"`
	LineWidth  int          `doc:"The width of a box's line in pixels; 0 suits it to the frame" range:"0,1024"`
	LabelSize  int          `doc:"The height of a label in pixels; 0 suits it to the frame" range:"0,512"`
}

// Register adds the element to a plugin.
func Register(plugin ref.Plugin) error {
	return base.Register(plugin, base.Spec[settings]{
		Name: "gpuoverlay", Title: "GPU region overlay", Category: "Filter/Editor/Video/Overlay/Hardware", Author: core.Author,
		Description: "Draws boxes and labels on the regions that metas name, or makes them unreadable",
		Sink:        core.Video(), Src: core.Video(), Prefer: stayInPlace, Defaults: settings{Boxes: true, Labels: true},
		New: func(e *base.Element, s *object.Settings[settings]) base.Behaviour {
			return &drawer{element: e, settings: s}
		},
	})
}

// stayInPlace leaves a frame in the memory that it came in, where it can be drawn on without a copy. But one on the host
// goes to the device if downstream wants it there in any case.
func stayInPlace(o core.Offer) []string {
	if o.Input == gstcaps.SystemMemory {
		return core.StayOnDevice(o)
	}
	return slices.Concat([]string{o.Input}, core.StayOnDevice(o))
}
