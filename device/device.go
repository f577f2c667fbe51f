// Package device runs kernels on NVIDIA and AMD GPUs and on the CPU, through one API.
//
// Vendor libraries are loaded at run time. Every method works from any goroutine or C thread, and leaves the
// thread's current context as it found it. Nothing is freed by the garbage collector: what is made is closed,
// and holds its device open until then.
package device

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/device/internal/staging"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/rtc"
)

// Errors to test for with [errors.Is].
var (
	// ErrOutOfMemory leaves the device usable.
	ErrOutOfMemory = driver.ErrOutOfMemory
	// ErrLost means that the device will do no more work for this process.
	ErrLost = driver.ErrLost
	// ErrNoInterop means that the device cannot share objects with the current GL context.
	ErrNoInterop = driver.ErrNoInterop
)

var errClosed = errors.New("device: used after it was closed or freed")

// ContextHandle is a native context: a CUcontext on NVIDIA, and zero elsewhere.
type ContextHandle uintptr

// Device is an open device. A process has one for each GPU or adopted context, so they compare with ==.
type Device struct {
	drv     driver.Device
	info    Info
	traits  driver.Traits
	adopted bool

	mu         sync.Mutex
	opens      int // calls to Close still due
	holds      int // opens, plus live buffers, streams, events, modules and resources
	released   []func()
	passedOver error
	streams    []driver.Stream // free
	events     []driver.Event  // free
	modules    map[*rtc.Result]*loadedModule

	shared  streamSet
	staging *staging.Pool
	spares  spareSet
	// needsPTX is set once the driver has refused a CUBIN.
	needsPTX atomic.Bool
}

type deviceKey struct {
	vendor  Vendor
	id      int
	adopted ContextHandle
}

// devices is locked before any Device. No driver call is made under either lock.
var devices = struct {
	sync.Mutex
	open map[deviceKey]*Device
}{open: map[deviceKey]*Device{}}

// Open opens a device, or the vendor's first if id is -1. A GPU is opened once in a process, on its primary
// context, which CUDA and HIP libraries share; each Open needs its own Close. Only Auto falls back to another
// vendor, and never because of id.
func Open(v Vendor, id int) (*Device, error) {
	named, err := v.Resolve()
	if err != nil {
		return nil, err
	}
	first, last := named, named
	if named == Auto {
		first, last = NVIDIA, CPU
	}
	var reasons []error
	for candidate := first; candidate <= last; candidate++ {
		backend, infos, err := discover(candidate)
		if err != nil {
			reasons = append(reasons, err)
			continue
		}
		info, err := pick(infos, id)
		if err != nil {
			return nil, errors.Join(append([]error{err}, reasons...)...)
		}
		d, err := open(backend, info)
		if err != nil {
			reasons = append(reasons, err)
			continue
		}
		if v == Auto && candidate == CPU {
			d.mu.Lock()
			d.passedOver = errors.Join(reasons...)
			d.mu.Unlock()
		}
		return d, nil
	}
	return nil, errors.Join(reasons...)
}

// opening makes sure that a back end opens each device only once. Creating a context is slow, so this lock is separate from
// that of devices, and opening a device that is already open does not wait for it.
var opening sync.Mutex

func open(backend *driver.Backend, info Info) (*Device, error) {
	key := deviceKey{vendor: info.Vendor, id: info.ID}
	if d := retainOpen(key); d != nil {
		return d, nil
	}
	opening.Lock()
	defer opening.Unlock()
	if d := retainOpen(key); d != nil {
		return d, nil
	}
	drv, err := backend.Open(info.ID)
	if err != nil {
		return nil, fmt.Errorf("cannot open %v device %d (%s): %w", info.Vendor, info.ID, info.Name, err)
	}
	devices.Lock()
	defer devices.Unlock()
	devices.open[key] = newDevice(drv, info)
	return devices.open[key].Retain(), nil
}

// retainOpen gives nil for a device that the process does not have.
func retainOpen(key deviceKey) *Device {
	devices.Lock()
	defer devices.Unlock()
	if d := devices.open[key]; d != nil {
		return d.Retain()
	}
	return nil
}

func newDevice(drv driver.Device, info Info) *Device {
	return &Device{
		drv: drv, info: info, traits: drv.Traits(),
		modules: map[*rtc.Result]*loadedModule{}, staging: staging.New(drv),
	}
}

// Adopt opens a device in a context that someone else made. Only NVIDIA has such contexts. For a primary context it is the
// same as [Open]. The context must stay alive until release is called, which happens when the device and all that was made
// on it are closed. release may be nil, and is not called after an error.
func Adopt(v Vendor, context ContextHandle, release func()) (*Device, error) {
	backend, infos, err := discover(v)
	if err != nil {
		return nil, err
	}
	if backend.Adopt == nil || context == 0 {
		return nil, fmt.Errorf("cannot adopt %v context %#x: pass a CUcontext, or use Open", v, context)
	}
	drv, id, err := backend.Adopt(driver.Context(context))
	if err != nil {
		return nil, fmt.Errorf("cannot adopt %v context %#x: %w", v, context, err)
	}
	info, err := pick(infos, id)
	if err != nil {
		return nil, err
	}
	if drv == nil {
		d, err := open(backend, info)
		if err == nil && release != nil {
			release() // The primary context is now held by us.
		}
		return d, err
	}
	devices.Lock()
	defer devices.Unlock()
	key := deviceKey{vendor: v, id: id, adopted: context}
	d := devices.open[key]
	if d == nil {
		d = newDevice(drv, info)
		d.adopted = true
		devices.open[key] = d
	}
	if release != nil {
		d.released = append(d.released, release)
	}
	return d.Retain(), nil
}

// Retain opens an open device once more, for one more Close, and returns it.
func (d *Device) Retain() *Device {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.opens++
	if d.holds++; d.holds == 1 && d.info.Vendor != CPU {
		stats.Contexts.Add(1)
	}
	return d
}

// Close undoes one Open, Adopt or Retain. Once nothing made on the device is left either, its staging memory and
// what was released are freed. A primary context stays for the life of the process.
func (d *Device) Close() error {
	d.mu.Lock()
	if d.opens == 0 {
		d.mu.Unlock()
		return errClosed
	}
	d.opens--
	d.mu.Unlock()
	return d.drop()
}

// hold keeps the device open for something made on it, until drop.
func (d *Device) hold() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.holds == 0 {
		return errClosed
	}
	d.holds++
	return nil
}

func (d *Device) drop() error {
	d.mu.Lock()
	if d.holds > 1 {
		d.holds--
		d.mu.Unlock()
		return nil
	}
	d.mu.Unlock()
	kept, last := d.dropLast()
	if !last {
		return nil
	}
	// These calls wait for the device, so no lock is held. Whoever opens the device meanwhile starts afresh.
	_, err := d.flushSpares()
	err = errors.Join(err, d.staging.Free())
	for _, e := range kept.events {
		err = errors.Join(err, d.drv.FreeEvent(e))
	}
	for _, s := range kept.streams {
		err = errors.Join(err, d.drv.FreeStream(s))
	}
	for _, release := range kept.released {
		release()
	}
	return err
}

// leftovers is what a device kept for as long as it was held.
type leftovers struct {
	events   []driver.Event
	streams  []driver.Stream
	released []func()
}

// dropLast excludes Open and Adopt while it drops what may be the last hold.
func (d *Device) dropLast() (kept leftovers, last bool) {
	devices.Lock()
	defer devices.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.holds--; d.holds > 0 {
		return kept, false
	}
	if d.info.Vendor != CPU {
		stats.Contexts.Add(-1)
	}
	kept.events, d.events = d.events, nil
	kept.released, d.released = d.released, nil
	if d.adopted || d.info.Vendor == CPU { // The next CPU device reads GST_GPU_CPU_THREADS afresh.
		kept.streams, d.streams = d.streams, nil
		maps.DeleteFunc(devices.open, func(_ deviceKey, open *Device) bool { return open == d })
	}
	return kept, true
}

// Info describes the device.
func (d *Device) Info() Info { return d.info }

// Context gives the native context that the device works in.
func (d *Device) Context() ContextHandle { return ContextHandle(d.traits.Context) }

// Adopted reports whether the device works in a context from [Adopt] that is not the GPU's primary one.
func (d *Device) Adopted() bool { return d.adopted }

// PassedOver says why no GPU was used, if an Open of Auto fell back to this CPU device. It describes the latest such Open.
// It is nil for a GPU, and when GST_GPU_VENDOR chose the CPU.
func (d *Device) PassedOver() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.passedOver
}

// Memory gives the device's free and total memory in bytes, across all processes.
func (d *Device) Memory() (free, total int64, err error) { return d.drv.Memory() }
