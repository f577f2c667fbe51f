// Package inference gives gpuinfer a model that a Go program runs itself, and reads the results that gpuinfer leaves on
// frames. It needs no bindings, and works from GStreamer 1.20 on. docs/inference.md is its manual.
package inference

import (
	"errors"
	"fmt"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/hosted"
	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// Type is the type of a tensor's elements. The numbers are ONNX's, so any other of its numeric types converts.
type Type int32

// The types that a model's input may have, and then the others that are common in outputs.
const (
	Float32  = Type(model.Float32)
	Float16  = Type(model.Float16)
	Uint8    = Type(model.Uint8)
	BFloat16 = Type(model.BFloat16)
	Int32    = Type(model.Int32)
	Int64    = Type(model.Int64)
)

// Free is a dimension of a model's input that the element chooses.
const Free = model.Free

// Tensor is a tightly packed array, whose last index runs fastest and whose first is the batch.
type Tensor struct {
	Name string
	Type Type
	Dims []int
	// Data is its address on the device. An output that is on the host has Host instead.
	Data device.Pointer
	Host []byte
}

func (t Tensor) internal() model.Tensor {
	return model.Tensor{Name: t.Name, Type: model.Type(t.Type), Dims: t.Dims, Data: t.Data, Host: t.Host}
}

// Batch is what a model is given. It is valid during the call, and for work that the call queues on the stream.
type Batch struct {
	Stream *device.Stream
	// Input is complete. Its first Count tensors hold pictures, which is all of them unless the model fixes its batch.
	Input Tensor
	Count int
}

// Model is a model that the program runs itself.
type Model struct {
	// Input has the type and the dimensions that Run takes: [N,3,H,W] or [N,H,W,3], where N, H and W may be [Free].
	Input Tensor
	// Run is called by one goroutine for each device. Outputs on the device need only be complete after the work that it has
	// queued on the batch's stream, and must last until its next call on that stream. An error or a panic ends the streams
	// that have a frame in the batch.
	Run func(Batch) ([]Tensor, error)
}

// Register makes a model available to every gpuinfer in the process, as model=app:NAME. Call it after plugin.Register or
// gst_init. Elements that are running keep the model that they started with, and fail if that is unregistered.
func Register(name string, m Model) (unregister func(), err error) {
	if _, err = model.PicturesOf(m.Input.internal()); m.Run == nil {
		err = errors.New("it has no Run")
	}
	if err == nil {
		unregister, err = hosted.Offer(name, m.Input.internal(), m.run)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot register the model %s: %w", name, err)
	}
	return unregister, nil
}

func (m Model) run(s *device.Stream, input model.Tensor, count int) ([]model.Tensor, error) {
	outputs, err := m.Run(Batch{s, Tensor{Name: m.Input.Name, Type: Type(input.Type), Dims: input.Dims, Data: input.Data}, count})
	converted := make([]model.Tensor, len(outputs))
	for i, t := range outputs {
		converted[i] = t.internal()
	}
	return converted, err
}
