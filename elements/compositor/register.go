// Package compositor implements gpucompositor. Programs register it with package plugin.
package compositor

/*
#cgo pkg-config: gstreamer-base-1.0 gstreamer-video-1.0
#include "compositor.h"
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/elements/internal/options"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// The enums are numbered as those of GStreamer's compositor are.
type (
	background   int
	operator     int
	sizingPolicy int
	alphaMode    int
)

const (
	checker         background   = 0
	keepAspectRatio sizingPolicy = 1
	cropToFill      sizingPolicy = 2
	premultiplied   alphaMode    = 1
)

const (
	source operator = iota
	over
	add
)

var (
	backgrounds = [...]convert.ARGB{checker: 0, 0xff000000, 0xffffffff, 0}
	operators   = [...]convert.Operator{source: convert.Source, over: convert.Over, add: convert.Add}
)

type settings struct {
	Background         background `doc:"What is behind the inputs" enum:"checker,black,white,transparent"`
	IgnoreInactivePads bool       `doc:"When live, do not wait for pads that have never had a buffer"`
	ZeroSizeIsUnscaled bool       `doc:"A pad's width or height of 0 means the input's own; false hides the input instead"`
	options.Filter
	options.Light
}

// padSettings lacks zorder, which the parent class has.
type padSettings struct {
	Xpos         int          `doc:"The left edge of the picture in the output"`
	Ypos         int          `doc:"The top edge of the picture in the output"`
	Width        int          `doc:"The width of the picture in the output; -1 keeps the input's"`
	Height       int          `doc:"The height of the picture in the output; -1 keeps the input's"`
	Alpha        float64      `doc:"The opacity of the picture" range:"0,1"`
	Operator     operator     `doc:"How the picture combines with what is under it" enum:"source,over,add"`
	SizingPolicy sizingPolicy `doc:"Whether the picture fills width and height, is centred in them with its shape kept, or is cropped to fill them" enum:"none,keep-aspect-ratio,keep-aspect-ratio-with-crop"`
	options.Crop
	VideoDirection  convert.Turn  `doc:"How to turn or flip the cropped picture; auto follows the image-orientation tag" gtype:"GstVideoOrientationMethod"`
	AlphaMode       alphaMode     `doc:"Whether the input's colour has been multiplied by its alpha" enum:"straight,premultiplied"`
	CornerRadius    float64       `doc:"The radius of the picture's corners, in pixels of the output" range:"0,16384"`
	BorderWidth     float64       `doc:"The width of a border inside the picture's edge, in pixels of the output" range:"0,16384"`
	BorderColor     convert.ARGB  `doc:"The colour of the border, as 0xAARRGGBB"`
	Label           string        `doc:"A line of plain text to show on the picture, such as a name"`
	LabelSize       int           `doc:"The height of the label, in pixels of the output" range:"1,512"`
	LabelPosition   labelPosition `doc:"Where the label is on the picture" enum:"bottom-left,bottom,bottom-right,top-left,top,top-right"`
	LabelColor      convert.ARGB  `doc:"The colour of the label's text, as 0xAARRGGBB"`
	LabelBackground convert.ARGB  `doc:"The colour behind the label's text, as 0xAARRGGBB"`
}

var (
	defaults    = settings{ZeroSizeIsUnscaled: true, Filter: options.DefaultFilter, Light: options.DefaultLight}
	padDefaults = padSettings{
		Width: -1, Height: -1, Alpha: 1, Operator: over,
		BorderColor: 0xffffffff, LabelSize: 28, LabelColor: 0xffffffff, LabelBackground: 0x99000000,
	}
)

// Register adds the element to a plugin.
func Register(plugin ref.Plugin) error {
	t, err := registerTypes()
	if err != nil {
		return fmt.Errorf("element gpucompositor: %w", err)
	}
	return object.RegisterElement(plugin, "gpucompositor", t)
}

func registerTypes() (object.Type, error) {
	padType, err := object.Register(object.Class{
		Name:   "GstGpuCompositorPad",
		Parent: object.Type(C.gst_video_aggregator_pad_get_type()),
		Tables: []object.Table{object.TableOf(padDefaults)},
		Init:   func(class unsafe.Pointer) { C.gstgpu_mix_pad_class_init(class) },
		New:    func(unsafe.Pointer) object.Instance { return &pad{settings: object.NewSettings(padDefaults)} },
	})
	if err != nil {
		return 0, err
	}
	sink, err := core.Template(core.InputVideo())
	if err != nil {
		return 0, err
	}
	sink = core.OrOverlaid(sink)
	defer gstcaps.Unref(sink)
	src, err := core.Template(core.Video())
	if err != nil {
		return 0, err
	}
	defer gstcaps.Unref(src)
	return object.Register(object.Class{
		Name:   "GstGpuCompositor",
		Parent: object.Type(C.gst_video_aggregator_get_type()),
		Tables: []object.Table{object.TableOf(object.AnyDevice), object.TableOf(defaults)},
		Type:   func(t object.Type) { C.gstgpu_mix_add_interfaces(C.GType(t)) },
		Init: func(class unsafe.Pointer) {
			object.Describe(class, "GPU compositor", "Filter/Editor/Video/Compositor/Hardware",
				"Scales, converts and mixes any number of video streams in one pass", core.Author)
			C.gstgpu_mix_class_init(class, C.GType(padType), (*C.GstCaps)(sink), (*C.GstCaps)(src))
		},
		New: func(instance unsafe.Pointer) object.Instance { return newMixer(ref.Element(instance)) },
	})
}
