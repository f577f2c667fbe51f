// Package onnx runs models with ONNX Runtime, whose library is loaded at run time and called through its C API.
package onnx

import (
	"errors"
	"fmt"
	"strings"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/dl"
)

var search = dl.Search{
	What: "ONNX Runtime", Overrides: []string{"GST_GPU_ONNXRUNTIME_LIBNAME"},
	Names: []string{"libonnxruntime.so.1", "libonnxruntime.so"}, Cure: "install ONNX Runtime 1.16 or newer",
}

// apiVersion is that of ONNX Runtime 1.16, the first whose providers take a stream through their options.
const apiVersion = 16

// places gives each function that is called its index in the struct OrtApi, which only ever grows at its end.
var places = map[string]int{
	"GetErrorMessage": 2, "CreateEnv": 3, "CreateSession": 7, "CreateSessionOptions": 10, "SetSessionLogSeverityLevel": 22,
	"SetIntraOpNumThreads": 24, "SessionGetInputCount": 30, "SessionGetOutputCount": 31, "SessionGetInputTypeInfo": 33,
	"SessionGetInputName": 36, "SessionGetOutputName": 37, "CreateRunOptions": 39, "CreateTensorWithDataAsOrtValue": 49, "GetTensorMutableData": 51,
	"CastTypeInfoToTensorInfo": 55, "GetTensorElementType": 60, "GetDimensionsCount": 61, "GetDimensions": 62,
	"GetTensorTypeAndShape": 65, "CreateMemoryInfo": 68, "AllocatorFree": 76, "GetAllocatorWithDefaultOptions": 78,
	"ReleaseStatus": 93, "ReleaseMemoryInfo": 94, "ReleaseSession": 95, "ReleaseValue": 96, "ReleaseRunOptions": 97, "ReleaseTypeInfo": 98,
	"ReleaseTensorTypeAndShapeInfo": 99, "ReleaseSessionOptions": 100, "GetAvailableProviders": 125,
	"ReleaseAvailableProviders": 126, "AddSessionConfigEntry": 130, "RunWithBinding": 133, "CreateIoBinding": 134,
	"ReleaseIoBinding": 135, "BindInput": 136, "BindOutputToDevice": 138, "GetBoundOutputValues": 140, "SynchronizeBoundOutputs": 203,

	"SessionOptionsAppendExecutionProvider_TensorRT_V2": 170, "CreateTensorRTProviderOptions": 171,
	"UpdateTensorRTProviderOptions": 172, "ReleaseTensorRTProviderOptions": 174, "UpdateTensorRTProviderOptionsWithValue": 261,

	"SessionOptionsAppendExecutionProvider_CUDA_V2": 204, "CreateCUDAProviderOptions": 205,
	"UpdateCUDAProviderOptions": 206, "ReleaseCUDAProviderOptions": 208, "UpdateCUDAProviderOptionsWithValue": 263,
}

// The values of the API's enums that are used.
const (
	logFatalOnly    = 4 // ORT_LOGGING_LEVEL_FATAL: its log goes to standard error, which is not ours
	deviceAllocator = 0 // OrtDeviceAllocator
	defaultMemory   = 0 // OrtMemTypeDefault
)

// handle is a pointer to one of ONNX Runtime's objects.
type handle = uintptr

// Library is the loaded ONNX Runtime. It stays for the life of the process.
type Library struct {
	Version, Path string
	// Providers are the execution providers that it was built with, such as "CUDAExecutionProvider". One may still fail to
	// start because a library that it needs is missing.
	Providers []string

	file           *dl.Library
	api            uintptr
	env, allocator handle
}

var loaded dl.Once[Library]

// Open loads the library, once.
func Open() (*Library, error) { return loaded.Get(open) }

// words views an array of pointers that ONNX Runtime owns.
func words(address uintptr, count int) []uintptr {
	return unsafe.Slice((*uintptr)(dl.Pointer(address)), count)
}

func open() (*Library, error) {
	file, err := search.Open()
	if err != nil {
		return nil, err
	}
	var getBase dl.Func
	if err := file.Bind(dl.Symbols{"OrtGetApiBase": &getBase}); err != nil {
		return nil, err
	}
	base := words(getBase.Call(), 2) // GetApi and GetVersionString
	l := &Library{Version: dl.GoString(dl.FuncAt(base[1]).Call()), Path: getBase.File(), file: file}
	// The version is checked first, because the library prints a complaint when it is asked for an API that it lacks.
	var major, minor int
	if _, err := fmt.Sscanf(l.Version, "%d.%d", &major, &minor); err == nil && (major > 1 || minor >= apiVersion) {
		l.api = dl.FuncAt(base[0]).Call(apiVersion)
	}
	if l.api == 0 {
		return nil, fmt.Errorf("%s is ONNX Runtime %s: %s", l.Path, l.Version, search.Cure)
	}
	if l.env, err = l.get("CreateEnv", logFatalOnly, uintptr(unsafe.Pointer(dl.CString("gstgpu")))); err != nil {
		return nil, err
	}
	if l.allocator, err = l.get("GetAllocatorWithDefaultOptions"); err != nil {
		return nil, err
	}
	var names uintptr
	var count int32
	if err := l.call("GetAvailableProviders", uintptr(unsafe.Pointer(&names)), uintptr(unsafe.Pointer(&count))); err != nil {
		return nil, err
	}
	for _, name := range words(names, int(count)) {
		l.Providers = append(l.Providers, dl.GoString(name))
	}
	return l, l.call("ReleaseAvailableProviders", names, uintptr(count))
}

func (l *Library) function(name string) dl.Func {
	place, known := places[name]
	if !known {
		panic("no place for " + name)
	}
	return dl.FuncAt(words(l.api, place+1)[place])
}

// check turns an OrtStatus into an error, and releases it.
func (l *Library) check(status handle) error {
	if status == 0 {
		return nil
	}
	defer l.release("Status", status)
	return errors.New(strings.TrimSpace(dl.GoString(l.function("GetErrorMessage").Call(status))))
}

// call calls a function that returns a status. Go pointers may be passed as they may to [dl.Func.Call].
//
//go:uintptrescapes
func (l *Library) call(name string, args ...uintptr) error {
	return l.check(l.function(name).Call(args...))
}

// get is call for a function whose last argument receives a pointer or a size.
//
//go:uintptrescapes
func (l *Library) get(name string, args ...uintptr) (uintptr, error) {
	var result uintptr
	err := l.callInto(name, args, uintptr(unsafe.Pointer(&result)))
	return result, err
}

//go:uintptrescapes
func (l *Library) callInto(name string, args []uintptr, result uintptr) error {
	return l.call(name, append(args, result)...)
}

// release frees an object, which may be null, of a type such as "Session".
func (l *Library) release(kind string, object handle) {
	if object != 0 {
		l.function("Release" + kind).Call(object)
	}
}

// free gives back memory that came from the default allocator.
func (l *Library) free(memory uintptr) { _ = l.call("AllocatorFree", l.allocator, memory) } // it cannot fail
