// Package driver is what a back end implements. Package device does the rest once for all of them: checking
// arguments, counting, staging pageable memory, compiling, sharing modules and keeping free lists.
//
// Every method must work from any thread and leave the thread's current context as it was.
package driver

import (
	"errors"

	"github.com/gstgpu/gstgpu/rtc"
)

// Handles. Stream and Event travel between Go runtimes, so they name only native state, never a Go value.
type (
	// Pointer is a device address.
	Pointer uint64
	// Context is a native context, or zero where there is no such thing.
	Context uintptr
	// Stream is an ordered queue of work.
	Stream uintptr
	// Event is a point in a stream.
	Event uintptr
	// Module is loaded code.
	Module uintptr
	// Kernel is a function of a module, valid until that is unloaded.
	Kernel uintptr
	// Resource is a registered GL object.
	Resource uintptr
)

// Errors that a back end wraps, so that callers can tell them apart.
var (
	ErrOutOfMemory = errors.New("out of memory")
	ErrLost        = errors.New("device lost")
	ErrNoInterop   = errors.New("no GL interop")
	// ErrRejected, from Load, makes package device try the next kind of code.
	ErrRejected = errors.New("code rejected")
)

// Backend is one way to reach a vendor's devices. It is listed in device/backends.go.
type Backend struct {
	// Name is lower case, as in "cuda".
	Name string
	// List gives at least one device, or an error that names the cause and the cure. It creates no context.
	List func() ([]Info, error)
	// Open opens a listed device. It is called once in a process for each GPU, which is never closed.
	Open func(id int) (Device, error)
	// Adopt, which may be nil, works in someone else's context. For a context that Open would give, it returns
	// a nil Device and that device's ID.
	Adopt func(Context) (d Device, id int, err error)
}

// Info describes a device.
type Info struct {
	ID         int
	Name       string
	Target     rtc.Target
	Processors int
}

// Traits say how package device should drive a device.
type Traits struct {
	Context Context
	// HostMemory says that Upload and Download take any memory, and are done on return.
	HostMemory bool
	// Pageable is the size up to which Upload takes pageable memory, and has read it on return. Larger uploads,
	// and all downloads, are staged through AllocHost memory.
	Pageable int
}

// Launch is a checked launch: no dimension is under 1, and Args is not empty. The caller may reuse Args as soon as the
// launch call returns.
type Launch struct {
	Grid, Block [3]int
	Shared      int
	Args        []byte
	// Overlap is set only for a kernel whose [KernelFacts] have CanOverlap.
	Overlap bool
}

// Rows is a checked copy: Bytes and Count are positive, and no pitch is under Bytes. Contiguous rows come as one.
type Rows struct{ Bytes, Count, DstPitch, SrcPitch int }

// Merged gives contiguous rows as one.
func (r Rows) Merged() Rows {
	if r.Count == 1 || r.DstPitch == r.Bytes && r.SrcPitch == r.Bytes {
		size := r.Bytes * r.Count
		return Rows{Bytes: size, Count: 1, DstPitch: size, SrcPitch: size}
	}
	return r
}

// Device is an open device. Work on a stream is asynchronous unless said otherwise.
type Device interface {
	Traits() Traits
	Memory() (free, total int64, err error)

	// Alloc gives memory aligned to 256 bytes. Free and FreeHost may be called while queued work still uses the
	// memory, and must then wait for it.
	Alloc(size int) (Pointer, error)
	Free(p Pointer, size int) error
	AllocHost(size int) ([]byte, error)
	FreeHost([]byte) error

	// NewStream's result is freed only in an adopted context or on the CPU.
	NewStream() (Stream, error)
	FreeStream(Stream) error
	NewEvent() (Event, error)
	FreeEvent(Event) error
	// Record may be called again while the event is pending. An earlier Wait is not affected by that.
	Record(Stream, Event) error
	// Wait, Done and Sync treat an event that was never recorded as reached. Sync sleeps.
	Wait(Stream, Event) error
	Done(Event) (bool, error)
	Sync(Event) error

	// Load takes rtc.Native code or, on NVIDIA, rtc.PTX. Unload waits for work that uses the module.
	Load(code []byte) (Module, error)
	Unload(Module) error
	Kernel(m Module, name string) (Kernel, error)
	Launch(Stream, Kernel, Launch) error

	// Upload and Download take part of an AllocHost block, or pageable memory as Traits allows.
	Upload(s Stream, dst Pointer, src []byte, r Rows) error
	Download(s Stream, dst []byte, src Pointer, r Rows) error
	Copy(s Stream, dst, src Pointer, r Rows) error
}

// KernelFacts is what the compiler made of a kernel.
type KernelFacts struct {
	// CanOverlap says that the kernel may be started before the one ahead of it has ended, because it is compiled for a GPU
	// on which it can wait for that one itself.
	CanOverlap bool
	StackBytes int
}

// Inspector is implemented by a Device that can report [KernelFacts].
type Inspector interface {
	Inspect(Kernel) (KernelFacts, error)
}

// FileLoader is implemented by a Device that would rather load a file than its bytes.
type FileLoader interface {
	LoadFile(path string) (Module, error)
}

// Access has the values of both vendors' registration flags.
type Access uint32

// Graphics is implemented by a Device that can share GL objects. The GL context is current for every call.
type Graphics interface {
	RegisterBuffer(buffer uint32, a Access) (Resource, error)
	RegisterTexture(texture, target uint32, a Access) (Resource, error)
	Unregister(Resource) error
	Map(Stream, Resource) error
	Unmap(Stream, Resource) error
	// Mapped locates a mapped buffer.
	Mapped(Resource) (p Pointer, size int, err error)
	// ReadTexture and WriteTexture copy a mapped texture, whose own pitch is ignored.
	ReadTexture(s Stream, dst Pointer, src Resource, r Rows) error
	WriteTexture(s Stream, dst Resource, src Pointer, r Rows) error
}

// CopyRows copies within host memory.
func CopyRows(dst, src []byte, r Rows) {
	for y := range r.Count {
		copy(dst[y*r.DstPitch:][:r.Bytes], src[y*r.SrcPitch:])
	}
}
