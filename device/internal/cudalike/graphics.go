package cudalike

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

// RegisterBuffer implements driver.Graphics.
func (d *Device) RegisterBuffer(buffer uint32, a driver.Access) (driver.Resource, error) {
	return d.register(d.API.GraphicsGLRegisterBuffer, uintptr(buffer), uintptr(a))
}

// RegisterTexture implements driver.Graphics.
func (d *Device) RegisterTexture(texture, target uint32, a driver.Access) (driver.Resource, error) {
	return d.register(d.API.GraphicsGLRegisterImage, uintptr(texture), uintptr(target), uintptr(a))
}

func (d *Device) register(f dl.Func, args ...uintptr) (driver.Resource, error) {
	if !f.Found() || !d.API.GLGetDevices.Found() {
		return 0, fmt.Errorf("%w: the driver lacks %s", driver.ErrNoInterop, f.Name)
	}
	var r uintptr
	err := d.drivesGL()
	if err == nil {
		r, err = d.Create(f, args...)
	}
	// Drivers report a GL context that they cannot share with by many different codes, "unknown" among them.
	if err != nil && !errors.Is(err, driver.ErrOutOfMemory) && !errors.Is(err, driver.ErrLost) {
		err = fmt.Errorf("%w: %w", driver.ErrNoInterop, err)
	}
	return driver.Resource(r), err
}

// drivesGL checks that the current GL context renders on this device. HIP also needs the call to set up interop.
func (d *Device) drivesGL() error {
	s := getScratch()
	defer scratches.Put(s)
	s.out[0] = 0
	ids := (*[64]int32)(unsafe.Pointer(&s.args))
	if err := d.callWith(s, d.API.GLGetDevices, address(&s.out[0]), address(ids), uintptr(len(ids)), GLDeviceListAll); err != nil {
		return err
	}
	if !slices.Contains(ids[:min(int(s.out[0]), len(ids))], int32(d.ID)) {
		return errors.New("GL renders on another device")
	}
	return nil
}

// Unregister implements driver.Graphics.
func (d *Device) Unregister(r driver.Resource) error {
	var err error
	if array := d.arrays.remove(r); array != 0 {
		err = d.Call(d.API.FreeArray, uintptr(array))
	}
	return errors.Join(err, d.Call(d.API.GraphicsUnregisterResource, uintptr(r)))
}

// Map implements driver.Graphics.
func (d *Device) Map(s driver.Stream, r driver.Resource) error {
	return d.handOver(d.API.GraphicsMapResources, s, r)
}

// Unmap implements driver.Graphics.
func (d *Device) Unmap(s driver.Stream, r driver.Resource) error {
	return d.handOver(d.API.GraphicsUnmapResources, s, r)
}

func (d *Device) handOver(f dl.Func, stream driver.Stream, r driver.Resource) error {
	s := getScratch()
	defer scratches.Put(s)
	s.out[0] = uintptr(r)
	return d.callWith(s, f, 1, address(&s.out[0]), uintptr(stream))
}

// Mapped implements driver.Graphics.
func (d *Device) Mapped(r driver.Resource) (driver.Pointer, int, error) {
	s := getScratch()
	defer scratches.Put(s)
	err := d.callWith(s, d.API.GraphicsResourceGetMappedPointer, address(&s.out[0]), address(&s.out[1]), uintptr(r))
	return driver.Pointer(s.out[0]), int(s.out[1]), err
}

// Array is the handle of a mapped texture's storage.
type Array uintptr

// arraySet remembers each texture's array, for drivers whose arrays must be freed (see [API.FreeArray]). Such an array is a
// view of the texture itself, so the first one serves every later mapping.
type arraySet struct {
	mu        sync.Mutex
	byTexture map[driver.Resource]Array
}

func (s *arraySet) get(r driver.Resource) Array {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byTexture[r]
}

func (s *arraySet) add(r driver.Resource, array Array) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byTexture == nil {
		s.byTexture = map[driver.Resource]Array{}
	}
	s.byTexture[r] = array
}

func (s *arraySet) remove(r driver.Resource) Array {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.byTexture, r)
	return s.byTexture[r]
}

// MappedArray locates a mapped texture.
func (d *Device) MappedArray(r driver.Resource) (Array, error) {
	if array := d.arrays.get(r); array != 0 {
		return array, nil
	}
	array, err := d.Create(d.API.GraphicsSubResourceGetMappedArray, uintptr(r), 0, 0)
	if err == nil && d.API.FreeArray.Found() {
		d.arrays.add(r, Array(array))
	}
	return Array(array), err
}

func (d *Device) texture(r driver.Resource) (Side, error) {
	array, err := d.MappedArray(r)
	return Side{Kind: MemoryArray, Array: uintptr(array)}, err
}

// ReadTexture implements driver.Graphics.
func (d *Device) ReadTexture(s driver.Stream, dst driver.Pointer, src driver.Resource, r driver.Rows) error {
	texture, err := d.texture(src)
	if err != nil {
		return err
	}
	return d.copy2D(s, onDevice(dst), texture, r)
}

// WriteTexture implements driver.Graphics.
func (d *Device) WriteTexture(s driver.Stream, dst driver.Resource, src driver.Pointer, r driver.Rows) error {
	texture, err := d.texture(dst)
	if err != nil {
		return err
	}
	return d.copy2D(s, texture, onDevice(src), r)
}
