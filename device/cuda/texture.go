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

// textures copies GL textures with a kernel, in a third of the time that the driver's own copy takes. That copy
// serves wherever the kernel cannot.
type textures struct {
	*cudalike.Device
	lib *library

	mu       sync.Mutex
	surfaces map[driver.Resource]surface // the textures that were registered as surfaces
	module   driver.Module               // loaded while there are any
	kernel   driver.Kernel
	args     textureArgs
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
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.module == 0 {
		err = t.loadKernel()
	}
	switch {
	case err == nil:
		t.surfaces[r] = surface{}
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
	t.mu.Lock()
	s := t.surfaces[r]
	delete(t.surfaces, r)
	var unused driver.Module
	if len(t.surfaces) == 0 {
		unused, t.module = t.module, 0
	}
	t.mu.Unlock()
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

// copy leaves rows that do not fit the texture to the driver's copy, which refuses them.
func (t *textures) copy(stream driver.Stream, texture driver.Resource, r driver.Rows, args textureArgs) (queued bool, err error) {
	if (int64(args.data)|args.pitch|int64(r.Bytes))%threadBytes != 0 {
		return false, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s, err := t.surfaceOf(texture)
	if err != nil || r.Bytes > s.rowBytes || r.Count > s.rows {
		return false, err
	}
	args.surface, args.bytes, args.count = s.object, uint32(r.Bytes), uint32(r.Count)
	t.args = args
	return true, t.Launch(stream, t.kernel, driver.Launch{
		Grid:  [3]int{(r.Bytes/threadBytes + blockSide - 1) / blockSide, (r.Count + blockSide - 1) / blockSide, 1},
		Block: [3]int{blockSide, blockSide, 1},
		Args:  unsafe.Slice((*byte)(unsafe.Pointer(&t.args)), unsafe.Sizeof(t.args)),
	})
}

// surfaceOf gives an empty surface for a texture that the kernel cannot copy.
func (t *textures) surfaceOf(texture driver.Resource) (surface, error) {
	s, ok := t.surfaces[texture]
	if !ok {
		return s, nil
	}
	// Each mapping may give another array.
	array, err := t.MappedArray(texture)
	if err != nil || array == s.array {
		return s, err
	}
	t.surfaces[texture] = surface{}
	if err = t.destroy(s); err == nil {
		s, err = t.newSurface(array)
	}
	if err == nil {
		t.surfaces[texture] = s
	}
	return s, err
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
