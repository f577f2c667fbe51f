package model

import (
	"fmt"
	"slices"

	"github.com/gstgpu/gstgpu/convert"
)

// MaxBatch is the most pictures in a batch.
const MaxBatch = 1024

// Pictures is a model's input, understood as a batch of RGB pictures.
type Pictures struct {
	// Each of these may be [Free].
	Batch, Width, Height int
	Interleaved          bool
	Type                 convert.ElementType
}

var inputTypes = []Type{convert.Float32: Float32, convert.Float16: Float16, convert.Uint8: Uint8}

// PicturesOf says how pictures go into an input, or why they cannot.
func PicturesOf(input Tensor) (Pictures, error) {
	d := input.Dims
	p := Pictures{Type: convert.ElementType(slices.Index(inputTypes, input.Type))}
	switch {
	case len(d) == 4 && d[1] == 3:
		p.Batch, p.Height, p.Width = d[0], d[2], d[3]
	case len(d) == 4 && d[3] == 3:
		p.Batch, p.Height, p.Width, p.Interleaved = d[0], d[1], d[2], true
	default:
		return p, fmt.Errorf("its input is %v, which is not a batch of RGB pictures: it must be [N,3,H,W] or [N,H,W,3]", input)
	}
	within := func(n, limit int) bool { return n == Free || n >= 1 && n <= limit }
	switch {
	case p.Type < 0:
		return p, fmt.Errorf("its input is %v, but only float32, float16 and uint8 can be made", input)
	case !within(p.Width, convert.MaxSize) || !within(p.Height, convert.MaxSize):
		return p, fmt.Errorf("its input is %v, but each side must be from 1 to %d", input, convert.MaxSize)
	case !within(p.Batch, MaxBatch):
		return p, fmt.Errorf("its input is %v, but a batch must have from 1 to %d pictures", input, MaxBatch)
	}
	return p, nil
}

// InputFor describes a batch of so many of the tensors that a plan makes.
func InputFor(plan convert.TensorPlan, batch int) Tensor {
	t := Tensor{Name: "input", Type: inputTypes[plan.Type], Dims: []int{batch, 3, plan.Height, plan.Width}}
	if plan.Interleaved {
		t.Dims = []int{batch, plan.Height, plan.Width, 3}
	}
	return t
}
