// Package cudalike is the part of a back end that CUDA's driver API and HIP have in common: the same calls, flags
// and error codes under different names.
package cudalike

import (
	"fmt"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

// API holds a vendor's functions. Each has the signature of the CUDA function of the same name.
type API struct {
	MemGetInfo, MemAlloc, MemFree, MemHostAlloc, MemFreeHost         dl.Func
	MemcpyHtoDAsync, MemcpyDtoHAsync, MemcpyDtoDAsync, Memcpy2DAsync dl.Func
	StreamCreate, StreamDestroy, StreamWaitEvent                     dl.Func
	EventCreate, EventDestroy, EventRecord, EventQuery               dl.Func
	ModuleLoadData, ModuleUnload, ModuleGetFunction, LaunchKernel    dl.Func

	GLGetDevices, GraphicsGLRegisterBuffer, GraphicsGLRegisterImage, GraphicsUnregisterResource dl.Func
	GraphicsMapResources, GraphicsUnmapResources                                                dl.Func
	GraphicsResourceGetMappedPointer, GraphicsSubResourceGetMappedArray                         dl.Func

	// CtxSynchronize is set where the calls that free do not promise to wait for the device themselves.
	CtxSynchronize dl.Func

	// EventSynchronize is set only if the vendor's function sleeps rather than spins. Without it, the host polls the event,
	// with short sleeps in between.
	EventSynchronize dl.Func
	// FreeArray is set where each call of GraphicsSubResourceGetMappedArray makes an array that the caller must free.
	FreeArray dl.Func

	// ErrorName gives the vendor's name for a result.
	ErrorName func(Result) string
	// Spell2D, if set, gives the function and the arguments to call in place of Memcpy2DAsync.
	Spell2D func(Memcpy2D, driver.Stream) (dl.Func, [9]uintptr)
}

// Result is a CUresult or hipError_t.
type Result int32

// Results that are acted on.
const (
	Success               Result = 0
	OutOfMemory           Result = 2
	Deinitialized         Result = 4
	InvalidImage          Result = 200
	InvalidContext        Result = 201
	NoBinaryForGPU        Result = 209
	ECCUncorrectable      Result = 214
	InvalidPTX            Result = 218
	JITCompilerNotFound   Result = 221
	UnsupportedPTXVersion Result = 222
	JITDisabled           Result = 223
	Contained             Result = 226
	InvalidSource         Result = 300
	InvalidHandle         Result = 400
	NotReady              Result = 600
	IllegalAddress        Result = 700
	LaunchTimeout         Result = 702
	ContextDestroyed      Result = 709
	Assert                Result = 710
	HardwareStackError    Result = 714
	IllegalInstruction    Result = 715
	MisalignedAddress     Result = 716
	InvalidAddressSpace   Result = 717
	InvalidPC             Result = 718
	LaunchFailed          Result = 719
	TensorMemoryLeak      Result = 721
	MPSClientTerminated   Result = 810
	ExternalDevice        Result = 911
)

// Flags and enumerators.
const (
	HostAllocPortable  = 1
	StreamNonBlocking  = 1
	EventBlockingSync  = 1
	EventDisableTiming = 2
	GLDeviceListAll    = 1
	MemoryHost         = 1
	MemoryDevice       = 2
	MemoryArray        = 3
)

// Check turns what a call of f returned into an error.
func (a *API) Check(f dl.Func, returned uintptr) error {
	r := Result(returned)
	if r == Success {
		return nil
	}
	what := fmt.Sprintf("%s: %s (%d)", f.Name, a.ErrorName(r), r)
	switch r {
	case OutOfMemory:
		return fmt.Errorf("%w (%s): run fewer or smaller streams on this GPU", driver.ErrOutOfMemory, what)
	case InvalidImage, NoBinaryForGPU, InvalidPTX, JITCompilerNotFound, UnsupportedPTXVersion, JITDisabled, InvalidSource:
		return fmt.Errorf("%w (%s)", driver.ErrRejected, what)
	case Deinitialized, ECCUncorrectable, IllegalAddress, LaunchTimeout, ContextDestroyed, Assert, HardwareStackError,
		IllegalInstruction, MisalignedAddress, InvalidAddressSpace, InvalidPC, LaunchFailed,
		Contained, TensorMemoryLeak, MPSClientTerminated, ExternalDevice:
		return fmt.Errorf("%w (%s): a kernel or the GPU faulted; restart the process", driver.ErrLost, what)
	default:
		return fmt.Errorf("driver call failed: %s", what)
	}
}
