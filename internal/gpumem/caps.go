package gpumem

// #include "caps.h"
import "C"

import (
	"fmt"
	"math"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// TensorCaps is the caps of tensors, which are GStreamer's: a tightly packed array with the fields dims and type.
const TensorCaps = "tensor/strided"

// Tensor describes a tightly packed array.
type Tensor struct {
	// Dims is the size of each dimension, as the caps give them.
	Dims []int
	// Type is the name of the elements' type in the caps, such as "float32".
	Type string
}

var elementBytes = map[string]int{
	"uint8": 1, "int8": 1, "uint16": 2, "int16": 2, "float16": 2, "bfloat16": 2,
	"uint32": 4, "int32": 4, "float32": 4, "uint64": 8, "int64": 8, "float64": 8,
}

// description is what fixed caps say: a picture or a tensor, and the shape of either.
type description struct {
	picture convert.Picture
	tensor  Tensor
	shape   Shape
}

// describeLayout is describe that also gives the layout of a buffer with no video meta. A tensor is tightly packed.
func describeLayout(caps ref.Caps) (d description, l gstvideo.Layout, err error) {
	if d, err = describe(caps); err == nil && d.tensor.Dims == nil {
		l, err = gstvideo.DefaultLayout(caps)
	} else {
		l.Stride[0], l.Size = d.shape.RowBytes[0], d.shape.RowBytes[0]
	}
	return d, l, report.Format.Wrap(err)
}

func describe(caps ref.Caps) (d description, err error) {
	f := C.gstgpu_tensor_fields((*C.GstCaps)(caps))
	if f.is_tensor == 0 {
		if d.picture, err = gstvideo.Picture(caps); err == nil {
			d.shape = ShapeOf(d.picture.Format, d.picture.Width, d.picture.Height)
		}
		return d, err
	}
	d.tensor.Type = C.GoString(f._type)
	for _, dim := range f.dims[:f.count] {
		d.tensor.Dims = append(d.tensor.Dims, int(dim))
	}
	size := tensorBytes(d.tensor.Type, d.tensor.Dims)
	if f.count == 0 || size == 0 {
		return description{}, fmt.Errorf("caps %s describe no usable tensor: they need a type such as float32, "+
			"and 1 to 8 positive dims", gstcaps.String(caps))
	}
	if err := CheckTensorSize(d.tensor.Type, d.tensor.Dims...); err != nil {
		return description{}, err
	}
	d.shape = Shape{Planes: 1, RowBytes: [4]int{int(size)}, Rows: [4]int{1}}
	return d, nil
}

// tensorBytes is a float, as the product of dims from caps may overflow an integer.
func tensorBytes(elementType string, dims []int) float64 {
	size := float64(elementBytes[elementType])
	for _, dim := range dims {
		size *= float64(max(dim, 0))
	}
	return size
}

// CheckTensorSize fails for a tensor that is too large for a buffer.
func CheckTensorSize(elementType string, dims ...int) error {
	if size := tensorBytes(elementType, dims); size > math.MaxUint32 {
		return fmt.Errorf("a %s tensor with the dims %v takes %.1f GiB, but a buffer holds under 4 GiB: "+
			"lower gputensor's regions, width or height, or choose a smaller type", elementType, dims, size/(1<<30))
	}
	return nil
}
