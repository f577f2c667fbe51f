package cuda

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/cudalike"
	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
	"github.com/gstgpu/gstgpu/rtc"
)

// Device attributes.
const (
	attributeMultiprocessors = 16
	attributeComputeMajor    = 75
	attributeComputeMinor    = 76
)

// library is the initialised driver.
type library struct {
	cudalike.API
	init, getErrorName                             dl.Func
	deviceCount, deviceGet, deviceName, deviceAttr dl.Func
	primaryRetain, primaryRelease, primaryState    dl.Func
	contextPush, contextPop, contextDevice         dl.Func

	describeArray, surfaceCreate, surfaceDestroy dl.Func

	funcAttribute dl.Func
	launchEx      dl.Func // optional: from CUDA 11.8

	infos   []driver.Info
	handles []int32 // the CUdevice of each
}

// symbols uses the versioned names that cuda.h maps the plain ones to. The plain symbols keep older ABIs.
func (l *library) symbols() dl.Symbols {
	return dl.Symbols{
		"cuInit":                                &l.init,
		"cuGetErrorName":                        &l.getErrorName,
		"cuDeviceGetCount":                      &l.deviceCount,
		"cuDeviceGet":                           &l.deviceGet,
		"cuDeviceGetName":                       &l.deviceName,
		"cuDeviceGetAttribute":                  &l.deviceAttr,
		"cuDevicePrimaryCtxRetain":              &l.primaryRetain,
		"cuDevicePrimaryCtxRelease_v2":          &l.primaryRelease,
		"cuDevicePrimaryCtxGetState":            &l.primaryState,
		"cuCtxPushCurrent_v2":                   &l.contextPush,
		"cuCtxPopCurrent_v2":                    &l.contextPop,
		"cuCtxGetDevice":                        &l.contextDevice,
		"cuCtxSynchronize":                      &l.CtxSynchronize,
		"cuMemGetInfo_v2":                       &l.MemGetInfo,
		"cuMemAlloc_v2":                         &l.MemAlloc,
		"cuMemFree_v2":                          &l.MemFree,
		"cuMemHostAlloc":                        &l.MemHostAlloc,
		"cuMemFreeHost":                         &l.MemFreeHost,
		"cuMemcpyHtoDAsync_v2":                  &l.MemcpyHtoDAsync,
		"cuMemcpyDtoHAsync_v2":                  &l.MemcpyDtoHAsync,
		"cuMemcpyDtoDAsync_v2":                  &l.MemcpyDtoDAsync,
		"cuMemcpy2DAsync_v2":                    &l.Memcpy2DAsync,
		"cuStreamCreate":                        &l.StreamCreate,
		"cuStreamDestroy_v2":                    &l.StreamDestroy,
		"cuStreamWaitEvent":                     &l.StreamWaitEvent,
		"cuEventCreate":                         &l.EventCreate,
		"cuEventDestroy_v2":                     &l.EventDestroy,
		"cuEventRecord":                         &l.EventRecord,
		"cuEventQuery":                          &l.EventQuery,
		"cuEventSynchronize":                    &l.EventSynchronize,
		"cuModuleLoadData":                      &l.ModuleLoadData,
		"cuModuleUnload":                        &l.ModuleUnload,
		"cuModuleGetFunction":                   &l.ModuleGetFunction,
		"cuFuncGetAttribute":                    &l.funcAttribute,
		"cuLaunchKernel":                        &l.LaunchKernel,
		"cuArrayGetDescriptor_v2":               &l.describeArray,
		"cuSurfObjectCreate":                    &l.surfaceCreate,
		"cuSurfObjectDestroy":                   &l.surfaceDestroy,
		"cuGLGetDevices_v2":                     &l.GLGetDevices,
		"cuGraphicsGLRegisterBuffer":            &l.GraphicsGLRegisterBuffer,
		"cuGraphicsGLRegisterImage":             &l.GraphicsGLRegisterImage,
		"cuGraphicsUnregisterResource":          &l.GraphicsUnregisterResource,
		"cuGraphicsMapResources":                &l.GraphicsMapResources,
		"cuGraphicsUnmapResources":              &l.GraphicsUnmapResources,
		"cuGraphicsResourceGetMappedPointer_v2": &l.GraphicsResourceGetMappedPointer,
		"cuGraphicsSubResourceGetMappedArray":   &l.GraphicsSubResourceGetMappedArray,
	}
}

var loaded dl.Once[library]

func load() (*library, error) {
	name := "libcuda.so.1"
	if runtime.GOOS == "windows" {
		name = "nvcuda.dll"
	}
	lib, err := dl.Search{
		What:      "NVIDIA driver",
		Overrides: []string{"GST_GPU_CUDA_LIBNAME"},
		Names:     []string{name},
		Cure:      "install the NVIDIA driver (in a container, run with --gpus all)",
	}.Open()
	if err != nil {
		return nil, err
	}
	l := &library{}
	l.ErrorName, l.launchEx = l.errorName, lib.Lookup("cuLaunchKernelEx")
	if err := lib.Bind(l.symbols()); err != nil {
		return nil, err
	}
	if err := l.Check(l.init, l.init.Call(0)); err != nil {
		return nil, fmt.Errorf("%w: check that nvidia-smi lists a GPU and that CUDA_VISIBLE_DEVICES does not hide it", err)
	}
	var count int32
	if err := l.Check(l.deviceCount, l.deviceCount.Call(uintptr(unsafe.Pointer(&count)))); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, errors.New("the driver lists no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES")
	}
	for id := range int(count) {
		if err := l.describe(id); err != nil {
			return nil, err
		}
	}
	return l, nil
}

func (l *library) errorName(r cudalike.Result) string {
	var text uintptr
	l.getErrorName.Call(uintptr(r), uintptr(unsafe.Pointer(&text)))
	return cmp.Or(dl.GoString(text), "unknown error")
}

func (l *library) describe(id int) error {
	var handle int32
	if err := l.Check(l.deviceGet, l.deviceGet.Call(uintptr(unsafe.Pointer(&handle)), uintptr(id))); err != nil {
		return err
	}
	var buffer [256]byte
	err := l.Check(l.deviceName, l.deviceName.Call(uintptr(unsafe.Pointer(&buffer)), uintptr(len(buffer)), uintptr(handle)))
	attribute := func(which uintptr) int {
		var value int32
		err = cmp.Or(err, l.Check(l.deviceAttr, l.deviceAttr.Call(uintptr(unsafe.Pointer(&value)), which, uintptr(handle))))
		return int(value)
	}
	name, _, _ := bytes.Cut(buffer[:], []byte{0})
	l.handles = append(l.handles, handle)
	l.infos = append(l.infos, driver.Info{
		ID:         id,
		Name:       string(name),
		Target:     rtc.Target(fmt.Sprintf("sm_%d%d", attribute(attributeComputeMajor), attribute(attributeComputeMinor))),
		Processors: attribute(attributeMultiprocessors),
	})
	return err
}
