// Package model is what the parts of gpuinfer know of a model, however it is run.
//
// Beside it, onnx and hosted are the two kinds of model, batch feeds one with the frames of many streams, and decode
// turns its outputs into boxes and classes.
package model

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gstgpu/gstgpu/device"
)

// Model is a loaded model. It is made, run and closed on one thread, and works on the stream that it was loaded for.
type Model interface {
	// Input describes what Run takes. A dimension is [Free] where the model leaves it open.
	Input() Tensor
	// Run is given a complete batch in device memory, whose first count tensors hold pictures. The outputs are complete
	// after the work that is then queued on the stream, and last until the next call.
	Run(input Tensor, count int) ([]Tensor, error)
	Close() error
}

// Free is a dimension of any size.
const Free = -1

// Type is the type of a tensor's elements. The numbers are ONNX's, which gstgpu.h uses too.
type Type int32

// The types.
const (
	Float32  Type = 1
	Uint8    Type = 2
	Int8     Type = 3
	Uint16   Type = 4
	Int16    Type = 5
	Int32    Type = 6
	Int64    Type = 7
	Bool     Type = 9
	Float16  Type = 10
	Float64  Type = 11
	Uint32   Type = 12
	Uint64   Type = 13
	BFloat16 Type = 16
)

var types = map[Type]struct {
	name  string
	bytes int
}{
	Float32: {"float32", 4}, Uint8: {"uint8", 1}, Int8: {"int8", 1}, Uint16: {"uint16", 2}, Int16: {"int16", 2},
	Int32: {"int32", 4}, Int64: {"int64", 8}, Bool: {"bool", 1}, Float16: {"float16", 2}, Float64: {"float64", 8},
	Uint32: {"uint32", 4}, Uint64: {"uint64", 8}, BFloat16: {"bfloat16", 2},
}

// String spells the type as caps do.
func (t Type) String() string {
	if known, ok := types[t]; ok {
		return known.name
	}
	return fmt.Sprint("type ", int(t))
}

// Tensor is a tightly packed array, whose last index runs fastest.
type Tensor struct {
	Name string
	Type Type
	Dims []int
	// Data is its address on the device, unless it is in Host.
	Data device.Pointer
	Host []byte
}

// MaxBytes is the limit on a tensor, with its whole batch.
const MaxBytes = 1<<32 - 1

// Bytes is the size of a tensor that has passed [Tensor.CheckShape].
func (t Tensor) Bytes() int {
	size := types[t.Type].bytes
	for _, dim := range t.Dims {
		size *= dim
	}
	return size
}

// CheckShape fails unless the type and the dimensions describe an array within the limit.
func (t Tensor) CheckShape() error {
	size := float64(types[t.Type].bytes) // a float cannot wrap
	if size == 0 {
		return fmt.Errorf("%v has elements of a type that is not a number", t)
	}
	for _, dim := range t.Dims {
		if size *= float64(dim); dim < 0 {
			return fmt.Errorf("%v has a negative dimension", t)
		}
	}
	if size > MaxBytes {
		return fmt.Errorf("%v takes %.1f GiB, but a tensor must be under 4 GiB", t, size/(1<<30))
	}
	return nil
}

// String gives the name, type and dimensions, as in `"images" float32[?,3,640,640]`.
func (t Tensor) String() string {
	dims := make([]string, len(t.Dims))
	for i, dim := range t.Dims {
		if dims[i] = strconv.Itoa(dim); dim == Free {
			dims[i] = "?"
		}
	}
	return fmt.Sprintf("%q %v[%s]", t.Name, t.Type, strings.Join(dims, ","))
}

// List spells several tensors.
func List(tensors []Tensor) string {
	texts := make([]string, len(tensors))
	for i, t := range tensors {
		texts[i] = t.String()
	}
	return strings.Join(texts, ", ")
}
