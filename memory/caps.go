package memory

/*
#include <gst/gst.h>

#define MAX_DIMS 8

typedef struct {
	gboolean is_tensor;
	const char *type;
	guint count;
	gint dims[MAX_DIMS];
} TensorFields;

static TensorFields tensor_fields(GstCaps *caps) {
	TensorFields f = {0};
	const GstStructure *s = caps && gst_caps_is_fixed(caps) ? gst_caps_get_structure(caps, 0) : NULL;
	if (!s || !(f.is_tensor = gst_structure_has_name(s, "tensor/strided")))
		return f;
	f.type = gst_structure_get_string(s, "type");
	const GValue *dims = gst_structure_get_value(s, "dims");
	if (dims && GST_VALUE_HOLDS_ARRAY(dims) && gst_value_array_get_size(dims) <= MAX_DIMS)
		f.count = gst_value_array_get_size(dims);
	for (guint i = 0; i < f.count; i++) {
		const GValue *dim = gst_value_array_get_value(dims, i);
		f.dims[i] = G_VALUE_HOLDS_INT(dim) ? g_value_get_int(dim) : 0;
	}
	return f;
}
*/
import "C"

import (
	"fmt"
	"math"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/shim"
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

// ShapeOfCaps gives the shape of fixed video or tensor caps.
func ShapeOfCaps(caps shim.Caps) (Shape, error) {
	d, err := describe(caps)
	return d.shape, err
}

func describe(caps shim.Caps) (d description, err error) {
	f := C.tensor_fields((*C.GstCaps)(caps))
	if f.is_tensor == 0 {
		if d.picture, err = shim.Picture(caps); err == nil {
			d.shape = ShapeOf(d.picture.Format, d.picture.Width, d.picture.Height)
		}
		return d, err
	}
	d.tensor.Type = C.GoString(f._type)
	size := elementBytes[d.tensor.Type]
	for _, dim := range f.dims[:f.count] {
		d.tensor.Dims = append(d.tensor.Dims, int(dim))
		size = min(size*max(int(dim), 0), math.MaxUint32+1)
	}
	if f.count == 0 || size == 0 || size > math.MaxUint32 {
		return description{}, fmt.Errorf("caps %s describe no usable tensor: they need a type such as float32, "+
			"and 1 to 8 positive dims that come to under 4 GiB", shim.CapsString(caps))
	}
	d.shape = Shape{Planes: 1, RowBytes: [4]int{size}, Rows: [4]int{1}}
	return d, nil
}
