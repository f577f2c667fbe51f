package onnx

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/dl"
)

// Provider is one of ONNX Runtime's execution providers, numbered as the property provider has them.
type Provider int

// The providers.
const (
	Auto Provider = iota
	CPU
	CUDA
	TensorRT
	MIGraphX
)

var providers = [...]struct {
	name string
	// backend is the only device back end whose memory and streams the provider can use, and memory is ONNX Runtime's name
	// for that memory.
	backend, memory string
}{
	Auto:     {name: "auto"},
	CPU:      {name: "CPU", memory: "Cpu"},
	CUDA:     {"CUDA", "cuda", "Cuda"},
	TensorRT: {"TensorRT", "cuda", "Cuda"},
	MIGraphX: {"MIGraphX", "hip", "Hip"},
}

func (p Provider) String() string { return providers[p].name }

// has reports whether the library was built with a provider.
func (l *Library) has(p Provider) bool {
	name := p.String()
	if p == TensorRT {
		name = "Tensorrt"
	}
	return slices.Contains(l.Providers, name+"ExecutionProvider")
}

// gpuProviders lists those that auto tries. CUDA is before TensorRT, which takes minutes to build an engine for each new
// size of batch.
var gpuProviders = map[device.Vendor][]Provider{device.NVIDIA: {CUDA, TensorRT}, device.AMD: {MIGraphX}}

// Suits says why a provider cannot work on a device, if it cannot.
func (l *Library) Suits(p Provider, info device.Info) error {
	switch {
	case p == CPU:
		return nil
	case !l.has(p):
		return fmt.Errorf("%s was built without the %v provider", l.Path, p)
	case info.Backend != providers[p].backend:
		return fmt.Errorf("the %v provider needs a device that is reached through %s, and %s is reached through %s",
			p, providers[p].backend, info.Name, info.Backend)
	}
	return nil
}

// For lists the GPU providers that auto would try on a device.
func (l *Library) For(info device.Info) []Provider {
	return slices.DeleteFunc(slices.Clone(gpuProviders[info.Vendor]), func(p Provider) bool { return l.Suits(p, info) != nil })
}

// addProvider has the session's work done on the stream's device.
func (l *Library) addProvider(options handle, p Provider, s *device.Stream) error {
	d := s.Device()
	if err := l.Suits(p, d.Info()); err != nil || p == CPU {
		return err
	}
	switch {
	case d.Adopted():
		return fmt.Errorf("the %v provider works only in the GPU's primary context, and the pipeline has another", p)
	case p == MIGraphX:
		// MIGraphX cannot be given our stream. That is safe, as the input is complete before a run, and [Session.Run] waits
		// for the outputs.
		var add dl.Func
		if err := l.file.Bind(dl.Symbols{"OrtSessionOptionsAppendExecutionProvider_MIGraphX": &add}); err != nil {
			return err
		}
		return l.check(add.Call(options, uintptr(d.Info().ID)))
	case p == TensorRT:
		// CUDA takes the operators that TensorRT lacks.
		if err := l.addOnStream(options, TensorRT, s); err != nil || !l.has(CUDA) {
			return err
		}
	}
	return l.addOnStream(options, CUDA, s)
}

// addOnStream adds CUDA or TensorRT, whose functions differ only in their names.
func (l *Library) addOnStream(options handle, p Provider, s *device.Stream) error {
	kind := p.String() + "ProviderOptions"
	own, err := l.get("Create" + kind)
	if err != nil {
		return err
	}
	defer l.release(kind, own)
	key, value := dl.CString("device_id"), dl.CString(strconv.Itoa(s.Device().Info().ID))
	// Setting options as text resets all other options, so the stream is set second.
	err = errors.Join(
		l.call("Update"+kind, own, uintptr(unsafe.Pointer(&key)), uintptr(unsafe.Pointer(&value)), 1),
		l.call("Update"+kind+"WithValue", own, uintptr(unsafe.Pointer(dl.CString("user_compute_stream"))), uintptr(s.Handle())))
	if err != nil {
		return err
	}
	return l.call("SessionOptionsAppendExecutionProvider_"+p.String()+"_V2", options, own)
}
