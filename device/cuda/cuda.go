// Package cuda is the NVIDIA back end of package device, on the CUDA driver API. Use it through that package.
package cuda

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/cudalike"
	"github.com/gstgpu/gstgpu/device/internal/driver"
)

// Backend is for package device.
var Backend = &driver.Backend{Name: "cuda", List: list, Open: open, Adopt: adopt}

// inlineUpload is the largest upload that the driver copies into its command queue, and so makes without waiting for the
// stream.
const inlineUpload = 64 << 10

func list() ([]driver.Info, error) {
	l, err := loaded.Get(load)
	if err != nil {
		return nil, err
	}
	return l.infos, nil
}

func open(id int) (driver.Device, error) {
	l, err := loaded.Get(load)
	if err != nil {
		return nil, err
	}
	context, err := l.retainPrimary(l.handles[id])
	if err != nil {
		return nil, err
	}
	return l.device(context, l.handles[id]), nil
}

func adopt(context driver.Context) (driver.Device, int, error) {
	l, err := loaded.Get(load)
	if err != nil {
		return nil, 0, err
	}
	handle, err := l.deviceOf(context)
	if err != nil {
		return nil, 0, err
	}
	id := slices.Index(l.handles, handle)
	if primary, err := l.isPrimary(context, handle); primary || err != nil {
		return nil, id, err
	}
	return l.device(context, handle), id, nil
}

func (l *library) device(context driver.Context, handle int32) driver.Device {
	common := &cudalike.Device{
		API: &l.API, Scope: &scope{l, context}, ID: int(handle), Context: context, Pageable: inlineUpload,
	}
	base := &textures{Device: common, lib: l, copiers: map[driver.Resource]*copier{}}
	if !l.launchEx.Found() {
		return base
	}
	return &device{textures: base}
}

func (l *library) retainPrimary(handle int32) (driver.Context, error) {
	var context driver.Context
	err := l.Check(l.primaryRetain, l.primaryRetain.Call(uintptr(unsafe.Pointer(&context)), uintptr(handle)))
	return context, err
}

func (l *library) deviceOf(context driver.Context) (int32, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := l.Check(l.contextPush, l.contextPush.Call(uintptr(context))); err != nil {
		return 0, err
	}
	var popped driver.Context
	var handle int32
	err := l.Check(l.contextDevice, l.contextDevice.Call(uintptr(unsafe.Pointer(&handle))))
	l.contextPop.Call(uintptr(unsafe.Pointer(&popped)))
	return handle, err
}

// isPrimary asks first whether the primary context exists, since retaining it would create it.
func (l *library) isPrimary(context driver.Context, handle int32) (bool, error) {
	var flags, active int32
	returned := l.primaryState.Call(uintptr(handle), uintptr(unsafe.Pointer(&flags)), uintptr(unsafe.Pointer(&active)))
	if err := l.Check(l.primaryState, returned); err != nil || active == 0 {
		return false, err
	}
	primary, err := l.retainPrimary(handle)
	if err != nil {
		return false, err
	}
	return primary == context, l.Check(l.primaryRelease, l.primaryRelease.Call(uintptr(handle)))
}

// scope puts a context on the thread's stack of contexts for one call.
type scope struct {
	lib     *library
	context driver.Context
}

func (s *scope) Enter(*uintptr) error {
	return s.lib.Check(s.lib.contextPush, s.lib.contextPush.Fast(uintptr(s.context)))
}

func (s *scope) Leave(saved *uintptr) { s.lib.contextPop.Fast(uintptr(unsafe.Pointer(saved))) }
