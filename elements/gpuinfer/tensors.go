package gpuinfer

// #include "tensors.h"
import "C"

import (
	"errors"
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/infer/batch"
	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/infer/model"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/report"
	"github.com/gstgpu/gstgpu/internal/tensormeta"
)

// This file passes a model's outputs on as GstTensorMeta, for decoder=none.

// tensorTypes gives the GstTensorDataType of each type. Before 1.28 there is none for a bool, which is a byte.
var tensorTypes = map[model.Type]C.int{
	model.Int8: 1, model.Int16: 2, model.Int32: 3, model.Int64: 4, model.Uint8: 6, model.Bool: 6, model.Uint16: 7, model.Uint32: 8,
	model.Uint64: 9, model.Float16: 10, model.Float32: 11, model.Float64: 12, model.BFloat16: 13,
}

// tensorGroup is how the outputs are named. GStreamer's tensor decoders recognise their input by the names of the group and of
// each tensor.
type tensorGroup struct {
	name string
	// ids has one for each output, or is nil if they keep their own names.
	ids    []string
	layout decode.Layout
	// columnMajor labels the output as column-major. yolov8tensordec expects that label on YOLOv8's output, although it reads
	// the data in the model's own order.
	columnMajor bool
	// asked says that a decoder downstream asks for this group by name, so the outputs must be adapted to the form that it
	// reads.
	asked bool
}

func groupOf(outputs []model.Tensor, input image.Point) tensorGroup {
	alone := func(name string) tensorGroup { return tensorGroup{name: name, ids: []string{name}} }
	l, err := decode.Choice{}.Find(outputs, input)
	g := tensorGroup{name: "outputs"}
	switch {
	case err != nil:
	case l.RowsAreChannels() && len(outputs) == 1:
		g = alone("yolo-v8-out")
		g.columnMajor = true
	case l.Decoder == decode.Classify && len(outputs[0].Dims) == 2 && areProbabilities(outputs[0].Floats()):
		g = alone("classification-generic-softmaxed-out")
	case l.Decoder == decode.Classify && len(outputs[0].Dims) == 2:
		g = alone("classification-generic-out")
	case l.Decoder == decode.SSD && slices.Equal(outputs[1-l.BoxOutput()].Dims[2:], []int{2}):
		g = tensorGroup{name: "ultra-lightweight-face-detection-rfb-320-v1-variant-1-out", ids: make([]string, 2)}
		g.ids[l.BoxOutput()], g.ids[1-l.BoxOutput()] = "ssd-mobilenet-v1-variant-1-out-boxes", g.name+"-scores"
	}
	g.layout = l
	return g
}

func areProbabilities(values []float32) bool {
	var sum float64
	for _, v := range values {
		sum += float64(v)
	}
	return math.Abs(sum-1) < 0.02 && slices.Min(values) >= 0
}

// unquotable is what a string cannot have in the caps of a tensor, which are nested in other caps.
var unquotable = regexp.MustCompile(`[^\w+./:-]`)

func (g *tensorGroup) id(output int, t model.Tensor) string {
	if g.ids != nil {
		return g.ids[output]
	}
	return unquotable.ReplaceAllString(t.Name, "_")
}

// spell gives the group's value in caps.
func (g *tensorGroup) spell(outputs []model.Tensor) string {
	order := "row-major"
	if g.columnMajor {
		order = "col-major"
	}
	each := make([]string, len(outputs))
	for i, t := range outputs {
		if t.Type == model.Bool {
			t.Type = model.Uint8
		}
		dims := strings.ReplaceAll(strings.Trim(fmt.Sprint(t.Dims), "[]"), " ", ",")
		each[i] = fmt.Sprintf("(GstCaps)[tensor/strided,tensor-id=(string)%s,dims=(int)<%s>,dims-order=(string)%s,type=(string)%v]",
			g.id(i, t), dims, order, t.Type)
	}
	return "(/uniquelist){" + strings.Join(each, ",") + "}"
}

func hasTensors(caps ref.Caps) bool {
	entries := gstcaps.Entries(caps)
	return len(entries) > 0 && entries[0].Has(C.TENSORS_FIELD)
}

// describeTensors gives caps that describe the outputs. Only a run shows their shapes, so the model is run once on a blank
// input.
func (e *element) describeTensors(in, downstream ref.Caps) (ref.Caps, error) {
	if !regions.HasAnalytics() || C.gstgpu_has_tensor_meta() == 0 {
		return nil, report.NotFound.Wrap(errors.New("decoder=none needs GstTensorMeta, which is in the bad plugins of GStreamer 1.26 and newer"))
	}
	trial := &batch.Request{Plan: e.tensor, Blank: true, Size: max(e.client.Pictures().Batch, 1), Choice: e.choice}
	if err := model.InputFor(trial.Plan, trial.Size).CheckShape(); err != nil {
		return nil, report.Settings.Wrap(err)
	}
	e.client.Submit(trial)
	if <-trial.Done(); trial.Err != nil {
		return nil, trial.Err
	}
	outputs := trial.Answers[0].Outputs
	e.group = groupOf(outputs, image.Pt(e.tensor.Width, e.tensor.Height))
	named := strings.Contains(gstcaps.String(downstream), e.group.name)
	e.group.asked = named && e.group.ids != nil
	whole := image.Rect(0, 0, e.tensor.Width, e.tensor.Height)
	group := e.group.spell(e.group.adapt(outputs, tensormeta.Transform{Source: whole, Into: whole}, whole.Max))
	out := ref.Caps(C.gstgpu_caps_with_group((*C.GstCaps)(in), cstr(e.group.name), cstr(group)))
	// Caps with different groups overlap, so the name is checked too. A group that came from upstream may be the one wanted.
	if hasTensors(downstream) && (!named && !hasTensors(in) || !gstcaps.Overlap(out, downstream)) {
		return out, report.Format.Wrap(fmt.Errorf("the next element does not decode its outputs, which are %s", model.List(outputs)))
	}
	return out, nil
}

// adapt gives a picture's outputs as GStreamer's decoder reads them, if one follows. Such decoders read only float32, and
// assume that the model's input was the frame itself, so the boxes are moved to where they are in a frame of this size.
func (g *tensorGroup) adapt(outputs []model.Tensor, picture tensormeta.Transform, frame image.Point) []model.Tensor {
	if !g.asked || len(outputs) != len(g.ids) {
		return outputs
	}
	adapted := make([]model.Tensor, len(outputs))
	for i, t := range outputs {
		values := t.Floats()
		if i == g.layout.BoxOutput() && g.layout.Decoder != decode.Classify {
			g.layout.MoveBoxes(values, picture.Back, frame)
		}
		t.Type, t.Host = model.Float32, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
		adapted[i] = t
	}
	return adapted
}

// attach adds a GstTensorMeta for each picture, and the meta that says where each came from.
func (g *tensorGroup) attach(buffer ref.Buffer, r *results) {
	if len(r.outputs) == 0 {
		return
	}
	var places tensormeta.Batch
	for n, outputs := range r.outputs {
		var tensors []C.gpointer
		for i, t := range outputs {
			dims := make([]C.gsize, len(t.Dims))
			for k, dim := range t.Dims {
				dims[k] = C.gsize(dim)
			}
			// GStreamer has no tensor without elements.
			if len(t.Host) > 0 && (g.ids == nil || i < len(g.ids)) {
				tensors = append(tensors, C.gstgpu_new_tensor(cstr(g.id(i, t)), tensorTypes[t.Type], C.bool(g.columnMajor), &dims[0], C.gsize(len(dims)),
					C.gconstpointer(unsafe.Pointer(&t.Host[0])), C.gsize(len(t.Host))))
			}
		}
		C.gstgpu_add_tensor_meta((*C.GstBuffer)(buffer), unsafe.SliceData(tensors), C.guint(len(tensors)))
		places.Add(r.pictures[n])
	}
	places.Attach(buffer)
}
