// Package gpuinfer implements gpuinfer, which runs a model on frames and passes them on with its results. Programs
// register it with package plugin. Package inference gives it a model of their own, and reads its results.
//
// It works like a queue with a model inside. The streaming thread puts each frame on the device, asks package batch for
// the model's answers, and adds the frame to a line (stream.go). The source pad's thread takes frames from that line in
// order, waits for their answers, and writes the results (results.go).
package gpuinfer

// #cgo pkg-config: gstreamer-video-1.0
// #cgo LDFLAGS: -ldl
// #include "infer.h"
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/elements/internal/preparation"
	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/infer/frameclass"
	"github.com/gstgpu/gstgpu/internal/infer/onnx"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/tensormeta"
)

// startSettings are read when the element starts.
type startSettings struct {
	Model    string         `doc:"An ONNX file, or app:NAME for a model that the application has registered" when:"null"`
	Provider onnx.Provider  `doc:"What runs an ONNX file; auto takes the device's own if ONNX Runtime has it, and else the CPU" enum:"auto,cpu,cuda,tensorrt,migraphx" when:"null"`
	Decoder  decode.Decoder `doc:"How to read the outputs; auto goes by their shapes, and none passes them on as GstTensorMeta" enum:"auto,none,yolo,ssd,classify" when:"null"`
	Labels   string         `doc:"A text file with the name of each class on a line; unset names them by number" when:"null"`
	Width    int            `doc:"The input's width, for a model that leaves it open" range:"0,16384" when:"null"`
	Height   int            `doc:"The input's height, for a model that leaves it open" range:"0,16384" when:"null"`
	Results  string         `doc:"A file to which a line of JSON is added for each frame" when:"null"`
}

type settings struct {
	startSettings
	Threshold    float64 `doc:"The confidence that a result must exceed" range:"0,1"`
	IoU          float64 `doc:"A box is dropped if its intersection over union with a better one of its class exceeds this" range:"0,1" name:"iou"`
	Interval     int     `doc:"Run the model on one frame in so many; those between keep the last results" range:"1,"`
	BatchSize    int     `doc:"The most pictures in a batch, for a model that leaves it open" range:"1,1024"`
	BatchTimeout float64 `doc:"The milliseconds that a frame waits for others to fill its batch" range:"0,60000"`
	Regions      int     `doc:"Look at up to so many of each frame's regions, in place of the whole frame" range:"0,1000"`
	PostMessages bool    `doc:"Post each frame's results on the bus"`
	preparation.Settings
}

var defaults = settings{Threshold: 0.25, IoU: 0.45, Interval: 1, BatchSize: 8, BatchTimeout: 10, Settings: preparation.Defaults}

// Register adds the element to a plugin.
func Register(plugin ref.Plugin) error {
	tensormeta.Register()
	frameclass.Register()
	readable, err := core.Template(core.InputVideo())
	if err != nil {
		return err
	}
	t, err := object.Register(object.Class{
		Name: "GstGpuInfer", Parent: object.Type(C.gst_element_get_type()), Size: C.sizeof_GstGpuInfer,
		Interfaces: []object.Type{object.Type(C.gst_video_direction_get_type())},
		Tables:     []object.Table{object.TableOf(object.AnyDevice), object.TableOf(defaults)},
		Init: func(class unsafe.Pointer) {
			object.Describe(class, "GPU inference", "Filter/Analyzer/Video/Hardware",
				"Runs a model on frames, in batches with those of other streams, and attaches its results", core.Author)
			C.gstgpu_infer_class_init(class, (*C.GstCaps)(readable))
		},
		New: func(instance unsafe.Pointer) object.Instance { return newElement(instance, readable) },
	})
	if err != nil {
		return fmt.Errorf("element gpuinfer: %w", err)
	}
	return object.RegisterElement(plugin, "gpuinfer", t)
}
