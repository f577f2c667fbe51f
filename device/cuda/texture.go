package cuda

import (
	_ "embed"
	"errors"
	"runtime"
	"structs"
	"sync"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/cudalike"
	"github.com/gstgpu/gstgpu/device/internal/driver"
)

//go:embed texture.ptx
var texturePTX []byte

const (
	// asSurface is the registration flag that lets a kernel reach a texture.
	asSurface driver.Access = 4
	// threadBytes is what a thread of the kernel copies, and blockSide the threads across and down a block.
	threadBytes, blockSide = 16, 16
	// The formats of an array's channel that GStreamer's textures have.
	unsigned8, unsigned16 = 1, 2
)

// textures copies GL textures with a kernel, in a third of the time that the driver's own copy takes. It falls back on the
// driver's copy wherever the kernel cannot be used.
type textures struct {
	*cudalike.Device
	lib *library

	// registering orders the loading and unloading of the kernel, which copies do not wait for.
	registering sync.Mutex
	module      driver.Module // loaded while there are copiers
	kernel      driver.Kernel

	mu      sync.Mutex
	copiers map[driver.Resource]*copier // of the textures that were registered as surfaces
}

// copier is what copying one texture needs. Only one thread at a time has a texture mapped, so it needs no lock.
type copier struct {
	surface
	kernel driver.Kernel
	args   textureArgs
}

type surfaceObject uintptr

// surface is a kernel's view of a texture. It is made at the first copy, since only a mapped texture has an array.
type surface struct {
	array          cudalike.Array
	object         surfaceObject
	rowBytes, rows int
}

type textureArgs struct {
	_                   structs.HostLayout
	surface             surfaceObject
	data                driver.Pointer
	pitch               int64
	bytes, count, write uint32
}

// resourceDescription is a CUDA_RESOURCE_DESC of an array, whose kind is 0.
type resourceDescription struct {
	_     structs.HostLayout
	kind  uint32
	array cudalike.Array
	_     [128]byte
}

// arrayDescription is CUDA_ARRAY_DESCRIPTOR.
type arrayDescription struct {
	_                structs.HostLayout
	width, height    int
	format, channels int32
}

func (t *textures) RegisterTexture(texture, target uint32, a driver.Access) (driver.Resource, error) {
	r, err := t.Device.RegisterTexture(texture, target, a|asSurface)
	if errors.Is(err, driver.ErrNoInterop) {
		return t.Device.RegisterTexture(texture, target, a)
	}
	if err != nil {
		return 0, err
	}
	t.registering.Lock()
	defer t.registering.Unlock()
	if t.module == 0 {
		err = t.loadKernel()
	}
	switch {
	case err == nil:
		t.mu.Lock()
		defer t.mu.Unlock()
		t.copiers[r] = &copier{kernel: t.kernel}
	case !errors.Is(err, driver.ErrRejected): // A driver may have its PTX compiler turned off.
		return 0, errors.Join(err, t.Device.Unregister(r))
	}
	return r, nil
}

func (t *textures) loadKernel() error {
	module, err := t.Load(texturePTX)
	if err != nil {
		return err
	}
	if t.kernel, err = t.Kernel(module, "copy_texture"); err != nil {
		return errors.Join(err, t.Unload(module))
	}
	t.module = module
	return nil
}

func (t *textures) Unregister(r driver.Resource) error {
	t.registering.Lock()
	t.mu.Lock()
	var s surface
	if c := t.copiers[r]; c != nil {
		s = c.surface
	}
	delete(t.copiers, r)
	var unused driver.Module
	if len(t.copiers) == 0 {
		unused, t.module = t.module, 0
	}
	t.mu.Unlock()
	t.registering.Unlock()
	err := errors.Join(t.destroy(s), t.Device.Unregister(r))
	if unused != 0 {
		err = errors.Join(err, t.Unload(unused))
	}
	return err
}

func (t *textures) destroy(s surface) error {
	if s.object == 0 {
		return nil
	}
	return t.FreeAfterWork(t.lib.surfaceDestroy, uintptr(s.object))
}

func (t *textures) ReadTexture(s driver.Stream, dst driver.Pointer, src driver.Resource, r driver.Rows) error {
	if queued, err := t.copy(s, src, r, textureArgs{data: dst, pitch: int64(r.DstPitch)}); queued || err != nil {
		return err
	}
	return t.Device.ReadTexture(s, dst, src, r)
}

func (t *textures) WriteTexture(s driver.Stream, dst driver.Resource, src driver.Pointer, r driver.Rows) error {
	if queued, err := t.copy(s, dst, r, textureArgs{data: src, pitch: int64(r.SrcPitch), write: 1}); queued || err != nil {
		return err
	}
	return t.Device.WriteTexture(s, dst, src, r)
}

// copy queues the kernel, and reports whether it did. It does not if the rows are not aligned to 16 bytes, if the texture
// has no surface, or if the rows do not fit the texture. The caller then tries the driver's copy, which refuses rows that
// do not fit.
func (t *textures) copy(stream driver.Stream, texture driver.Resource, r driver.Rows, args textureArgs) (queued bool, err error) {
	if (int64(args.data)|args.pitch|int64(r.Bytes))%threadBytes != 0 {
		return false, nil
	}
	t.mu.Lock()
	c := t.copiers[texture]
	t.mu.Unlock()
	if c == nil {
		return false, nil
	}
	if err := t.refresh(c, texture); err != nil || r.Bytes > c.rowBytes || r.Count > c.rows {
		return false, err
	}
	args.surface, args.bytes, args.count = c.object, uint32(r.Bytes), uint32(r.Count)
	c.args = args
	return true, t.Launch(stream, c.kernel, driver.Launch{
		Grid:  [3]int{(r.Bytes/threadBytes + blockSide - 1) / blockSide, (r.Count + blockSide - 1) / blockSide, 1},
		Block: [3]int{blockSide, blockSide, 1},
		Args:  unsafe.Slice((*byte)(unsafe.Pointer(&c.args)), unsafe.Sizeof(c.args)),
	})
}

// refresh makes a new surface if the texture's array has changed, as it may each time that the texture is mapped.
func (t *textures) refresh(c *copier, texture driver.Resource) error {
	array, err := t.MappedArray(texture)
	if err != nil || array == c.array {
		return err
	}
	old := c.surface
	c.surface = surface{}
	if err := t.destroy(old); err != nil {
		return err
	}
	s, err := t.newSurface(array)
	if err == nil {
		c.surface = s
	}
	return err
}

func (t *textures) newSurface(array cudalike.Array) (surface, error) {
	shape, resource := new(arrayDescription), &resourceDescription{array: array}
	var pinner runtime.Pinner
	pinner.Pin(shape)
	pinner.Pin(resource)
	defer pinner.Unpin()
	if err := t.Call(t.lib.describeArray, uintptr(unsafe.Pointer(shape)), uintptr(array)); err != nil {
		return surface{}, err
	}
	channelBytes := map[int32]int{unsigned8: 1, unsigned16: 2}[shape.format]
	object, err := t.Create(t.lib.surfaceCreate, uintptr(unsafe.Pointer(resource)))
	return surface{array, surfaceObject(object), shape.width * int(shape.channels) * channelBytes, shape.height}, err
}
