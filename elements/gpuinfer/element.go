package gpuinfer

// #include "infer.h"
import "C"

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/infer/batch"
	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/report"
)

// element is the Go side of a gpuinfer.
type element struct {
	native      *C.GstGpuInfer // borrowed: the Go side goes when the object does
	readable    ref.Caps       // the class's
	runtime     *core.Runtime
	input       *core.Input
	settings    *object.Settings[settings]
	orientation core.Orientation
	lender      core.Lender
	line        *line

	streaming
}

// streaming is the state from PAUSED up.
type streaming struct {
	// These change only while the line is empty.
	started startSettings
	labels  labels
	results *os.File
	client  *batch.Client // from the first caps on
	choice  decode.Choice
	// tensor is a plan in which only the shape and type of the model's input are filled in. Each frame completes a copy.
	tensor convert.TensorPlan
	group  tensorGroup

	// These are the streaming thread's.
	frames   int // so far
	untilRun int // frames that keep the last results before the model runs again
	compiled compiledFor
	found    regions.Reader

	// These are the source pad's thread's.
	last    results   // what the frames between runs keep
	crowded sync.Once // warns of too many boxes
}

func newElement(instance unsafe.Pointer, readable ref.Caps) *element {
	r := core.New(ref.Element(instance))
	e := &element{
		native: (*C.GstGpuInfer)(instance), readable: readable, runtime: r, input: r.AddInput(),
		settings: object.NewSettings(defaults), line: newLine(),
	}
	return e
}

// Runtime implements [core.Owner].
func (e *element) Runtime() *core.Runtime { return e.runtime }

// Properties implements [object.Instance].
func (e *element) Properties() []object.Store { return []object.Store{e.runtime.Choice, e.settings} }

// Changed implements [object.Instance].
func (e *element) Changed(p *object.Property) {
	if p.Name == "batch-timeout" {
		C.gst_element_post_message(&e.native.parent, C.gst_message_new_latency(&e.native.parent.object))
	}
}

// usable gives the caps that the device can read. The caller releases them.
func (e *element) usable() ref.Caps {
	return e.runtime.InEveryMemory(e.readable, false)
}

// start reads what needs no device. The model waits for the first caps, which may lead to another device.
func (e *element) start() (err error) {
	if err := e.runtime.Start(); err != nil {
		return err
	}
	e.started = e.settings.Load().startSettings
	if e.started.Model == "" {
		return report.Settings.Wrap(errors.New("there is no model: set the property model to an ONNX file, or to app:NAME"))
	}
	if e.labels, err = readLabels(e.started.Labels); err != nil {
		return err
	}
	e.results, err = e.started.openResults()
	return err
}

func (e *element) stop() error {
	errs := []error{e.discard()}
	if e.client != nil {
		errs = append(errs, e.client.Leave())
	}
	if e.results != nil {
		errs = append(errs, e.results.Close())
	}
	e.streaming = streaming{}
	e.orientation.Reset()
	e.settings.Release()
	return errors.Join(append(errs, e.lender.Close(), e.runtime.Stop())...)
}

// discard drops what is waiting. The source pad's thread must be paused.
func (e *element) discard() (err error) {
	items := e.line.reset()
	for _, it := range items {
		if it.frame != nil && it.frame.request != nil {
			it.frame.request.Cancel()
		}
	}
	for _, it := range items {
		if it.frame != nil {
			err = errors.Join(err, e.endLoan(it.frame))
		}
		C.gstgpu_infer_drop(e.native, it.object)
	}
	e.untilRun = 0
	return err
}

// setCaps gives the source pad's caps, for the caller to release. The line is empty.
func (e *element) setCaps(in ref.Caps) (ref.Caps, error) {
	if e.client == nil {
		if err := e.runtime.FollowUpstream(ref.Pad(e.native.sink), in); err != nil {
			return nil, err
		}
		if err := e.join(); err != nil {
			return nil, e.started.blame(err)
		}
	}
	if err := e.input.Configure(in); err != nil {
		return nil, err
	}
	e.runtime.WarnOfGuess(in)
	e.untilRun = 0
	downstream := ref.Caps(C.gst_pad_peer_query_caps(e.native.src, nil))
	defer gstcaps.Unref(downstream)
	e.choice = decode.Choice{Decoder: e.started.Decoder, Labels: len(e.labels)}
	if e.choice.Decoder == decode.Auto && hasTensors(downstream) && !hasTensors(in) {
		e.choice.Decoder = decode.None // one of GStreamer's decoders follows
	}
	if e.choice.Decoder != decode.None {
		return gstcaps.Ref(in), nil
	}
	out, err := e.describeTensors(in, downstream)
	return out, e.started.blame(err)
}

// blame names the model in an error, which may be nil.
func (s *startSettings) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("model %s: %w", s.Model, err)
}
