// Package hip is the AMD back end of package device, on the HIP runtime of ROCm 6 and 7. Use it through that package.
package hip

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/cudalike"
	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

// Backend is for package device.
var Backend = &driver.Backend{Name: "hip", List: list, Open: open}

func list() ([]driver.Info, error) {
	l, err := loaded.Get(load)
	if err != nil {
		return nil, err
	}
	return l.infos, nil
}

// device adds what HIP does differently from CUDA.
type device struct {
	cudalike.Device
	lib    *library
	images sync.Map // the code of each driver.Module, which HIP reads in place for as long as it is loaded
}

func open(id int) (driver.Device, error) {
	l, err := loaded.Get(load)
	if err != nil {
		return nil, err
	}
	// Pageable stays 0: HIP spins until the stream reaches a copy from pageable memory.
	d := &device{lib: l}
	d.API, d.Scope, d.ID = &l.API, d, id
	return d, nil
}

// Enter makes the device current, and keeps the ID of the thread's previous device in the low 32 bits of saved.
func (d *device) Enter(saved *uintptr) error {
	*saved = 0
	l := d.lib
	if err := l.Check(l.getDevice, l.getDevice.Fast(uintptr(unsafe.Pointer(saved)))); err != nil || int(*saved) == d.ID {
		return err
	}
	return l.Check(l.setDevice, l.setDevice.Fast(uintptr(d.ID)))
}

func (d *device) Leave(saved *uintptr) {
	if int(*saved) != d.ID {
		d.lib.setDevice.Fast(*saved)
	}
}

// call calls f with the device current. It allocates, so it is only for the few calls that are not made for each frame.
//
//go:uintptrescapes
func (d *device) call(f dl.Func, args ...uintptr) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	saved := (*uintptr)(unsafe.Pointer(&dl.Escape(make([]byte, 8))[0]))
	if err := d.Enter(saved); err != nil {
		return err
	}
	defer d.Leave(saved)
	return d.lib.Check(f, f.Fast(args...))
}

func (d *device) Load(code []byte) (driver.Module, error) {
	var m driver.Module
	image := slices.Clone(code)
	if err := d.call(d.lib.ModuleLoadData, uintptr(unsafe.Pointer(&m)), uintptr(unsafe.Pointer(unsafe.SliceData(image)))); err != nil {
		return 0, err
	}
	d.images.Store(m, image)
	return m, nil
}

// Unload waits first, which hipModuleUnload does not.
func (d *device) Unload(m driver.Module) error {
	image, _ := d.images.LoadAndDelete(m)
	defer runtime.KeepAlive(image)
	return errors.Join(d.call(d.lib.synchronize), d.Device.Unload(m))
}
