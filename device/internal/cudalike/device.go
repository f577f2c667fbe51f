package cudalike

import (
	"cmp"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

// Scope makes a device current on the calling thread, which is locked from Enter to Leave.
// Both run for every call, so they must not allocate.
type Scope interface {
	// Enter may keep in saved, which is on the heap, what Leave needs to put the thread back as it was.
	Enter(saved *uintptr) error
	Leave(saved *uintptr)
}

// Device implements driver.Device and driver.Graphics.
type Device struct {
	API   *API
	Scope Scope
	// ID is the vendor's device handle, as GLGetDevices gives it.
	ID int
	// Context and Pageable are the device's traits.
	Context  driver.Context
	Pageable int

	arrays arraySet
}

// Params is the list of a kernel's one parameter. It must be on the heap.
type Params struct {
	list [1]*byte
	args [4096]byte
}

// Set stores the arguments, and gives the address of the list for the driver. The driver reads as many bytes as the kernel
// declares, so args is copied into a large array, where that read stays in bounds even if args is too short.
func (p *Params) Set(args []byte) uintptr {
	p.list[0] = &p.args[0]
	if copy(p.args[:], args) < len(args) {
		p.list[0] = &args[0]
	}
	return address(&p.list)
}

// scratch holds what calls take by address. It is pooled, so that a call allocates nothing.
type scratch struct {
	Params
	copy  Memcpy2D
	saved uintptr
	out   [2]uintptr
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func getScratch() *scratch {
	s, _ := scratches.Get().(*scratch)
	return s
}

func address[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }

// invoke calls f with the device current, and gives f's result unchecked. The error is only for a failure to make the
// device current.
func (d *Device) invoke(s *scratch, f dl.Func, args ...uintptr) (uintptr, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := d.Scope.Enter(&s.saved); err != nil {
		return 0, err
	}
	returned := f.Fast(args...)
	d.Scope.Leave(&s.saved)
	return returned, nil
}

// callWith calls f, whose arguments may point into s.
func (d *Device) callWith(s *scratch, f dl.Func, args ...uintptr) error {
	returned, err := d.invoke(s, f, args...)
	if err != nil {
		return err
	}
	return d.API.Check(f, returned)
}

// Call calls f with the device current. Its arguments may point to the heap, if the caller keeps that alive.
func (d *Device) Call(f dl.Func, args ...uintptr) error {
	s := getScratch()
	defer scratches.Put(s)
	return d.callWith(s, f, args...)
}

// Create calls a function whose first argument receives a handle.
func (d *Device) Create(f dl.Func, args ...uintptr) (uintptr, error) {
	s := getScratch()
	defer scratches.Put(s)
	if err := d.callWith(s, f, append([]uintptr{address(&s.out[0])}, args...)...); err != nil {
		return 0, err
	}
	return s.out[0], nil
}

// FreeAfterWork frees what queued work may still use.
func (d *Device) FreeAfterWork(f dl.Func, handle uintptr) error {
	var err error
	if d.API.CtxSynchronize.Found() {
		err = d.Call(d.API.CtxSynchronize)
	}
	return cmp.Or(err, d.Call(f, handle))
}

// Traits implements driver.Device.
func (d *Device) Traits() driver.Traits {
	return driver.Traits{Context: d.Context, Pageable: d.Pageable}
}

// Memory implements driver.Device.
func (d *Device) Memory() (free, total int64, err error) {
	s := getScratch()
	defer scratches.Put(s)
	if err := d.callWith(s, d.API.MemGetInfo, address(&s.out[0]), address(&s.out[1])); err != nil {
		return 0, 0, err
	}
	return int64(s.out[0]), int64(s.out[1]), nil
}

// Alloc implements driver.Device.
func (d *Device) Alloc(size int) (driver.Pointer, error) {
	p, err := d.Create(d.API.MemAlloc, uintptr(size))
	return driver.Pointer(p), err
}

// Free implements driver.Device.
func (d *Device) Free(p driver.Pointer, _ int) error {
	return d.FreeAfterWork(d.API.MemFree, uintptr(p))
}

// AllocHost implements driver.Device.
func (d *Device) AllocHost(size int) ([]byte, error) {
	p, err := d.Create(d.API.MemHostAlloc, uintptr(size), HostAllocPortable)
	if err != nil {
		return nil, err
	}
	return dl.Bytes(p, size), nil
}

// FreeHost implements driver.Device.
func (d *Device) FreeHost(b []byte) error { return d.FreeAfterWork(d.API.MemFreeHost, dl.Address(b)) }

// NewStream implements driver.Device.
func (d *Device) NewStream() (driver.Stream, error) {
	s, err := d.Create(d.API.StreamCreate, StreamNonBlocking)
	return driver.Stream(s), err
}

// FreeStream implements driver.Device.
func (d *Device) FreeStream(s driver.Stream) error { return d.Call(d.API.StreamDestroy, uintptr(s)) }

// NewEvent implements driver.Device.
func (d *Device) NewEvent() (driver.Event, error) {
	e, err := d.Create(d.API.EventCreate, EventBlockingSync|EventDisableTiming)
	return driver.Event(e), err
}

// FreeEvent implements driver.Device.
func (d *Device) FreeEvent(e driver.Event) error { return d.Call(d.API.EventDestroy, uintptr(e)) }

// Record implements driver.Device.
func (d *Device) Record(s driver.Stream, e driver.Event) error {
	return d.Call(d.API.EventRecord, uintptr(e), uintptr(s))
}

// Wait implements driver.Device.
func (d *Device) Wait(s driver.Stream, e driver.Event) error {
	return d.Call(d.API.StreamWaitEvent, uintptr(s), uintptr(e), 0)
}

// Done implements driver.Device.
func (d *Device) Done(e driver.Event) (bool, error) {
	s := getScratch()
	defer scratches.Put(s)
	returned, err := d.invoke(s, d.API.EventQuery, uintptr(e))
	if err != nil || Result(returned) == NotReady {
		return false, err
	}
	err = d.API.Check(d.API.EventQuery, returned)
	return err == nil, err
}

// poll is how long Sync polls before it sleeps: about what going to sleep and waking would cost the processor.
const poll = 20 * time.Microsecond

// longestNap bounds how late Sync can notice an event when it has no EventSynchronize. Below that bound, each nap is an
// eighth of the time waited so far, but at least poll.
const longestNap = time.Millisecond

// Sync implements driver.Device.
func (d *Device) Sync(e driver.Event) error {
	for start := time.Now(); ; {
		if done, err := d.Done(e); done || err != nil {
			return err
		}
		switch waited := time.Since(start); {
		case waited < poll:
		case d.API.EventSynchronize.Found():
			return d.Call(d.API.EventSynchronize, uintptr(e))
		default:
			nap(min(max(waited/8, poll), longestNap))
		}
	}
}

// Load implements driver.Device.
func (d *Device) Load(code []byte) (driver.Module, error) {
	image := append(code[:len(code):len(code)], 0) // PTX is a C string.
	defer runtime.KeepAlive(image)
	m, err := d.Create(d.API.ModuleLoadData, dl.Address(dl.Escape(image)))
	return driver.Module(m), err
}

// Unload implements driver.Device.
func (d *Device) Unload(m driver.Module) error {
	return d.FreeAfterWork(d.API.ModuleUnload, uintptr(m))
}

// Kernel implements driver.Device.
func (d *Device) Kernel(m driver.Module, name string) (driver.Kernel, error) {
	text := dl.Escape(append([]byte(name), 0))
	defer runtime.KeepAlive(text)
	k, err := d.Create(d.API.ModuleGetFunction, uintptr(m), dl.Address(text))
	return driver.Kernel(k), err
}

// Launch implements driver.Device.
func (d *Device) Launch(stream driver.Stream, k driver.Kernel, l driver.Launch) error {
	s := getScratch()
	defer scratches.Put(s)
	return d.callWith(s, d.API.LaunchKernel, uintptr(k),
		uintptr(l.Grid[0]), uintptr(l.Grid[1]), uintptr(l.Grid[2]),
		uintptr(l.Block[0]), uintptr(l.Block[1]), uintptr(l.Block[2]),
		uintptr(l.Shared), uintptr(stream), s.Set(l.Args), 0)
}
