package hosted

// #include "hosted.h"
import "C"

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/model"
	"github.com/gstgpu/gstgpu/internal/link"
)

// RunFunc is a Go program's model. The stream is borrowed for the call.
type RunFunc func(s *device.Stream, input model.Tensor, count int) ([]model.Tensor, error)

var (
	offered    sync.Map // a number to its RunFunc
	lastNumber atomic.Uint32
)

// Offer registers a Go function as a model.
func Offer(name string, input model.Tensor, run RunFunc) (withdraw func(), err error) {
	native, err := toC(input)
	if err != nil {
		return nil, err
	}
	if C.gst_is_initialized() == 0 {
		return nil, errors.New("GStreamer has not been initialised: call plugin.Register or gst_init first")
	}
	number := C.guint(lastNumber.Add(1))
	offered.Store(number, run)
	C.gstgpu_offer_model(cstr(name), &native, number)
	return func() {
		C.gstgpu_withdraw_model(cstr(name), number)
		offered.Delete(number)
	}, nil
}

//export gstgpuRunOffered
func gstgpuRunOffered(b *C.GstGpuBatch, number C.guint) C.gboolean {
	err := runOffered(b, number)
	if err == nil {
		return C.TRUE
	}
	C.g_strlcpy(&b.error[0], cstr(err.Error()), C.gsize(len(b.error)))
	return C.FALSE
}

func runOffered(b *C.GstGpuBatch, number C.guint) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	run, found := offered.Load(number)
	if !found {
		return errors.New("the application has unregistered it")
	}
	d, err := link.Address{Vendor: device.Vendor(b.vendor), ID: int(b.device_id), Native: device.ContextHandle(b.context)}.Open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	input, err := fromC(&b.input, "input")
	if err != nil {
		return err
	}
	stream := d.WrapStream(device.StreamHandle(b.stream))
	outputs, err := run.(RunFunc)(&stream, input, int(b.count))
	if b.n_outputs = C.gint32(len(outputs)); err != nil || len(outputs) > len(b.outputs) {
		return err // if there are too many outputs, the caller sees n_outputs and reports that
	}
	for i, t := range outputs {
		if b.outputs[i], err = outputToC(b, t); err != nil {
			return err
		}
	}
	return nil
}

func outputToC(b *C.GstGpuBatch, t model.Tensor) (C.GstGpuTensor, error) {
	keep := func(bytes []byte) C.gpointer {
		return C.gstgpu_keep_with_outputs(b, C.gconstpointer(unsafe.Pointer(unsafe.SliceData(bytes))), C.gsize(len(bytes)))
	}
	out, err := toC(t)
	if err = errors.Join(err, t.CheckShape()); err != nil {
		return out, err
	}
	out.name = (*C.char)(keep(append([]byte(t.Name), 0)))
	if t.Data == 0 {
		if len(t.Host) != t.Bytes() {
			return out, fmt.Errorf("the output %v needs %d bytes, but has %d in Host and no Data", t, t.Bytes(), len(t.Host))
		}
		out.data, out.on_host = C.guintptr(uintptr(keep(t.Host))), C.TRUE
	}
	return out, nil
}
