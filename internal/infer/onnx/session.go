package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/dl"
	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// Session is a loaded model. It implements [model.Model]. Every provider is run in the same way: the input is bound
// where it lies, and the outputs are left in the provider's memory.
type Session struct {
	// Provider is the one in use. PassedOver says why, if auto fell back to the CPU provider on a GPU device.
	Provider   Provider
	PassedOver error

	l               *Library
	stream          *device.Stream
	session, memory handle
	runOptions      handle
	input           model.Tensor
	outputNames     []string

	// onHost holds the input of the CPU provider when the device is a GPU.
	onHost *device.HostBuffer
	// values is the array of the last run's outputs, which ONNX Runtime has allocated.
	values []handle
}

// Load loads a model's file, to be run on a stream.
func Load(path string, p Provider, stream *device.Stream) (*Session, error) {
	l, err := Open()
	if err != nil {
		return nil, err
	}
	s := &Session{l: l, stream: stream}
	if err = s.choose(path, p); err == nil {
		err = s.describe()
	}
	if err == nil {
		s.runOptions, err = l.get("CreateRunOptions")
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Session) choose(path string, p Provider) error {
	if p != Auto {
		return s.create(path, p)
	}
	var reasons []error
	for _, p := range gpuProviders[s.stream.Device().Info().Vendor] {
		err := s.create(path, p)
		if err == nil {
			return nil
		}
		reasons = append(reasons, err)
	}
	s.PassedOver = errors.Join(reasons...)
	return s.create(path, CPU)
}

func (s *Session) create(path string, p Provider) error {
	l := s.l
	options, err := l.get("CreateSessionOptions")
	if err != nil {
		return err
	}
	defer l.release("SessionOptions", options)
	// Left to itself, ONNX Runtime takes every core of the machine and spins on them between runs.
	threads := runtime.GOMAXPROCS(0)
	if info := s.stream.Device().Info(); info.Vendor == device.CPU {
		threads = info.Processors
	}
	err = errors.Join(
		l.call("SetSessionLogSeverityLevel", options, logFatalOnly),
		l.call("SetIntraOpNumThreads", options, uintptr(threads)),
		l.call("AddSessionConfigEntry", options,
			uintptr(unsafe.Pointer(dl.CString("session.intra_op.allow_spinning"))), uintptr(unsafe.Pointer(dl.CString("0")))),
		l.addProvider(options, p, s.stream))
	if err != nil {
		return err
	}
	if s.session, err = l.get("CreateSession", l.env, uintptr(unsafe.Pointer(dl.CString(path))), options); err != nil {
		return fmt.Errorf("ONNX Runtime's %v provider refused it: %w", p, err)
	}
	s.Provider = p
	return nil
}

func (s *Session) describe() error {
	l, id := s.l, 0
	if s.Provider != CPU {
		id = s.stream.Device().Info().ID
	}
	var err error
	s.memory, err = l.get("CreateMemoryInfo", uintptr(unsafe.Pointer(dl.CString(providers[s.Provider].memory))), deviceAllocator, uintptr(id), defaultMemory)
	inputs, errInputs := s.names("Input")
	outputs, errOutputs := s.names("Output")
	if err = cmp.Or(err, errInputs, errOutputs); err != nil {
		return err
	}
	if len(inputs) != 1 {
		return fmt.Errorf("it has the inputs %q, and only one, for pictures, can be given", inputs)
	}
	s.outputNames = outputs
	info, err := l.get("SessionGetInputTypeInfo", s.session, 0)
	if err != nil {
		return err
	}
	defer l.release("TypeInfo", info)
	shape, err := l.get("CastTypeInfoToTensorInfo", info)
	if err != nil || shape == 0 {
		return cmp.Or(err, fmt.Errorf("its input %q is not a tensor", inputs[0]))
	}
	s.input, err = l.tensor(inputs[0], shape)
	return err
}

// names lists the names on one side, "Input" or "Output".
func (s *Session) names(side string) (names []string, err error) {
	count, err := s.l.get("SessionGet"+side+"Count", s.session)
	for i := range count {
		name, err := s.l.get("SessionGet"+side+"Name", s.session, i, s.l.allocator)
		if err != nil {
			return nil, err
		}
		names = append(names, dl.GoString(name))
		s.l.free(name)
	}
	return names, err
}

// tensor reads an OrtTensorTypeAndShapeInfo. The dimensions are int64 in C, and are read straight into a []int, since an
// int has 64 bits on every platform that this runs on.
func (l *Library) tensor(name string, shape handle) (model.Tensor, error) {
	t := model.Tensor{Name: name}
	rank, err := l.get("GetDimensionsCount", shape)
	t.Dims = make([]int, rank)
	return t, errors.Join(err,
		l.call("GetTensorElementType", shape, uintptr(unsafe.Pointer(&t.Type))),
		l.call("GetDimensions", shape, uintptr(unsafe.Pointer(unsafe.SliceData(t.Dims))), rank))
}

// Input implements [model.Model].
func (s *Session) Input() model.Tensor { return s.input }

// Run implements [model.Model].
func (s *Session) Run(input model.Tensor, _ int) ([]model.Tensor, error) {
	l := s.l
	if err := s.releaseOutputs(); err != nil {
		return nil, err
	}
	address, err := s.reach(input)
	if err != nil {
		return nil, err
	}
	value, err := l.get("CreateTensorWithDataAsOrtValue", s.memory, address, uintptr(input.Bytes()),
		uintptr(unsafe.Pointer(&input.Dims[0])), uintptr(len(input.Dims)), uintptr(input.Type))
	if err != nil {
		return nil, err
	}
	defer l.release("Value", value)
	// Each run gets a new binding. One that has been run insists on the same output shapes again, and the next batch may
	// have another size.
	binding, err := l.get("CreateIoBinding", s.session)
	if err != nil {
		return nil, err
	}
	defer l.release("IoBinding", binding)
	err = l.call("BindInput", binding, uintptr(unsafe.Pointer(dl.CString(s.input.Name))), value)
	for _, name := range s.outputNames {
		err = cmp.Or(err, l.call("BindOutputToDevice", binding, uintptr(unsafe.Pointer(dl.CString(name))), s.memory))
	}
	if err == nil {
		err = l.call("RunWithBinding", s.session, s.runOptions, binding)
	}
	if err == nil && s.Provider == MIGraphX {
		err = l.call("SynchronizeBoundOutputs", binding) // MIGraphX works on its own stream, and ours reads the outputs
	}
	if err != nil {
		return nil, err
	}
	return s.outputs(binding)
}

// copies reports whether the input and outputs must be copied, because the CPU provider is running for a GPU device.
func (s *Session) copies() bool {
	return s.Provider == CPU && s.stream.Device().Info().Vendor != device.CPU
}

// reach gives the input's address in the provider's memory.
func (s *Session) reach(input model.Tensor) (address uintptr, err error) {
	if !s.copies() {
		return uintptr(input.Data), nil
	}
	size := input.Bytes()
	if s.onHost == nil || len(s.onHost.Bytes()) < size {
		if err = s.releaseInput(); err == nil {
			s.onHost, err = s.stream.Device().AllocHost(size)
		}
		if err != nil {
			return 0, err
		}
	}
	if err := s.stream.DownloadPinned(s.onHost.Bytes(), input.Data, device.Rows{Bytes: size, Count: 1}); err != nil {
		return 0, err
	}
	return dl.Address(s.onHost.Bytes()), s.stream.Sync()
}

func (s *Session) outputs(binding handle) ([]model.Tensor, error) {
	l := s.l
	var list, count uintptr
	if err := l.call("GetBoundOutputValues", binding, l.allocator, uintptr(unsafe.Pointer(&list)), uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	s.values = words(list, int(count))
	outputs := make([]model.Tensor, count)
	for i, value := range s.values {
		shape, err := l.get("GetTensorTypeAndShape", value)
		if err != nil {
			return nil, fmt.Errorf("its output %q is not a tensor: %w", s.outputNames[i], err)
		}
		t, err := l.tensor(s.outputNames[i], shape)
		l.release("TensorTypeAndShapeInfo", shape)
		data, errData := l.get("GetTensorMutableData", value)
		if err = cmp.Or(err, t.CheckShape(), errData); err != nil {
			return nil, err
		}
		if s.copies() {
			t.Host = dl.Bytes(data, t.Bytes())
		} else {
			t.Data = device.Pointer(data)
		}
		outputs[i] = t
	}
	return outputs, nil
}

// releaseOutputs waits for the queued work that reads the last run's outputs, and frees them.
func (s *Session) releaseOutputs() error {
	err := s.stream.Sync()
	for _, value := range s.values {
		s.l.release("Value", value)
	}
	if s.values != nil {
		s.l.free(uintptr(unsafe.Pointer(unsafe.SliceData(s.values))))
	}
	s.values = nil
	return err
}

func (s *Session) releaseInput() error {
	onHost := s.onHost
	if s.onHost = nil; onHost == nil {
		return nil
	}
	return onHost.Release(nil)
}

// Close implements [model.Model].
func (s *Session) Close() error {
	err := errors.Join(s.releaseOutputs(), s.releaseInput())
	s.l.release("RunOptions", s.runOptions)
	s.l.release("MemoryInfo", s.memory)
	s.l.release("Session", s.session)
	s.runOptions, s.memory, s.session = 0, 0, 0
	return err
}
