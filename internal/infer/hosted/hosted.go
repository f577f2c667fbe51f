// Package hosted runs the models that an application hosts itself, through the structs of gstgpu.h.
//
// A Go program's models go through those C structs too, as those of C and Python do, since gpuinfer may be in another Go
// runtime.
package hosted

// #cgo pkg-config: gstreamer-1.0
// #include "hosted.h"
import "C"

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/dl"
	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// Found is a copy of a model's registration, taken by [Find].
type Found struct {
	// native holds a GstGpuModel as plain integers, since Go's garbage collector must not see the application's pointers in
	// it.
	native []uint64
	input  model.Tensor
}

func (f *Found) model() *C.GstGpuModel { return (*C.GstGpuModel)(unsafe.Pointer(&f.native[0])) }

func cstr(s string) *C.char { return (*C.char)(unsafe.Pointer(dl.CString(s))) }

// Find looks a model up by name.
func Find(name string) (f *Found, err error) {
	f = &Found{native: make([]uint64, C.sizeof_GstGpuModel/8)}
	switch m := f.model(); {
	case C.gstgpu_find_model(cstr(name), m) == 0:
		return nil, errors.New("the application has registered no model of that name: do that before the pipeline starts")
	case m.version != C.GST_GPU_MODEL_VERSION:
		return nil, fmt.Errorf("it was registered with version %d of gstgpu.h's structs, and this plugin has version %d", m.version, C.GST_GPU_MODEL_VERSION)
	case m.run == nil:
		return nil, errors.New("it was registered with no function to run")
	}
	f.input, err = fromC(&f.model().input, "input")
	return f, err
}

// Identity is equal for models that were found with the same input, function and user data.
func (f *Found) Identity() string {
	return fmt.Sprint(f.input, f.native[unsafe.Offsetof(f.model().run)/8:])
}

// fromC reads a tensor's description, and where its data is.
func fromC(t *C.GstGpuTensor, unnamed string) (model.Tensor, error) {
	out := model.Tensor{Name: cmp.Or(C.GoString(t.name), unnamed), Type: model.Type(t._type)}
	if t.n_dims < 0 || t.n_dims > C.GST_GPU_MAX_DIMS {
		return out, fmt.Errorf("its tensor %q has %d dimensions, and the most is %d", out.Name, t.n_dims, C.GST_GPU_MAX_DIMS)
	}
	for _, dim := range t.dims[:t.n_dims] {
		out.Dims = append(out.Dims, int(dim))
	}
	if t.on_host == 0 {
		out.Data = device.Pointer(t.data)
	} else if t.data != 0 && out.CheckShape() == nil {
		out.Host = dl.Bytes(uintptr(t.data), out.Bytes())
	}
	return out, nil
}

// toC writes all but a tensor's name and its bytes on the host.
func toC(t model.Tensor) (C.GstGpuTensor, error) {
	out := C.GstGpuTensor{_type: C.gint32(t.Type), n_dims: C.gint32(len(t.Dims)), data: C.guintptr(t.Data)}
	if len(t.Dims) > len(out.dims) {
		return out, fmt.Errorf("the tensor %v has more than %d dimensions", t, len(out.dims))
	}
	for i, dim := range t.Dims {
		out.dims[i] = C.gint64(dim)
	}
	return out, nil
}

// running is a found model on one stream.
type running struct {
	*Found
	stream *device.Stream
	batch  *C.GstGpuBatch // in C's memory
}

// Load readies the model to run on a stream.
func (f *Found) Load(s *device.Stream) (model.Model, error) {
	return &running{f, s, (*C.GstGpuBatch)(C.g_malloc0(C.sizeof_GstGpuBatch))}, nil
}

func (r *running) Input() model.Tensor { return r.input }

func (r *running) Run(input model.Tensor, count int) (outputs []model.Tensor, err error) {
	b, d := r.batch, r.stream.Device()
	C.gstgpu_release_outputs(b)
	b.vendor, b.device_id, b.context = C.gint32(d.Info().Vendor), C.gint32(d.Info().ID), C.guint64(d.Context())
	b.stream, b.count = C.guint64(r.stream.Handle()), C.gint32(count)
	if b.input, err = toC(input); err != nil {
		return nil, err
	}
	if C.gstgpu_run_model(r.model(), b) == 0 {
		text, _, _ := bytes.Cut(C.GoBytes(unsafe.Pointer(&b.error), C.int(len(b.error))), []byte{0})
		return nil, errors.New(cmp.Or(string(text), "the application gave no reason"))
	}
	if b.n_outputs < 0 || b.n_outputs > C.GST_GPU_MAX_OUTPUTS {
		return nil, fmt.Errorf("it gave %d outputs, and the most is %d", b.n_outputs, C.GST_GPU_MAX_OUTPUTS)
	}
	outputs = make([]model.Tensor, b.n_outputs)
	for i := range outputs {
		if outputs[i], err = fromC(&b.outputs[i], fmt.Sprint("output", i)); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

func (r *running) Close() error {
	C.gstgpu_release_outputs(r.batch)
	C.g_free(C.gpointer(r.batch))
	return nil
}
