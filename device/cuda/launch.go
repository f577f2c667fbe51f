package cuda

import (
	"cmp"
	"runtime"
	"structs"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/cudalike"
	"github.com/gstgpu/gstgpu/device/internal/driver"
)

const (
	functionStackBytes = 3
	functionPTXVersion = 5
	// launchOverlap is the attribute for programmatic stream serialisation.
	launchOverlap = 6
	// firstToOverlap is the first architecture with griddepcontrol.
	firstToOverlap = 90
	// lastDefaultStream is the highest of the special handles, 0 to 2, that mean a default stream of the current context.
	lastDefaultStream = 2
)

// device launches with cuLaunchKernelEx, which can overlap kernels. Its manual asks only that the stream and the
// function be of one context, so a launch is a single call, with no context made current around it.
type device struct {
	*textures
	// needsContext is set once the driver has refused such a launch and then taken it with the context current.
	needsContext atomic.Bool
}

// launchConfig is CUlaunchConfig.
type launchConfig struct {
	_           structs.HostLayout
	grid, block [3]uint32
	shared      uint32
	stream      driver.Stream
	attributes  *launchAttribute
	count       uint32
}

// launchAttribute is a CUlaunchAttribute that holds an int.
type launchAttribute struct {
	_     structs.HostLayout
	id, _ uint32
	value int32
	_     [60]byte
}

type launch struct {
	config  launchConfig
	overlap launchAttribute
	params  cudalike.Params
}

var launches = sync.Pool{New: func() any { return &launch{overlap: launchAttribute{id: launchOverlap, value: 1}} }}

func dimensions(d [3]int) [3]uint32 { return [3]uint32{uint32(d[0]), uint32(d[1]), uint32(d[2])} }

func (d *device) Launch(s driver.Stream, k driver.Kernel, spec driver.Launch) error {
	l, _ := launches.Get().(*launch)
	defer launches.Put(l)
	l.config = launchConfig{grid: dimensions(spec.Grid), block: dimensions(spec.Block), shared: uint32(spec.Shared), stream: s}
	if spec.Overlap {
		l.config.attributes, l.config.count = &l.overlap, 1
	}
	f, args := d.lib.launchEx, [...]uintptr{uintptr(unsafe.Pointer(&l.config)), uintptr(k), l.params.Set(spec.Args), 0}
	if s <= lastDefaultStream || d.needsContext.Load() {
		return d.Call(f, args[:]...)
	}
	returned := f.Fast(args[:]...)
	if r := cudalike.Result(returned); r != cudalike.InvalidContext && r != cudalike.InvalidHandle {
		return d.lib.Check(f, returned)
	}
	err := d.Call(f, args[:]...)
	if err == nil {
		d.needsContext.Store(true)
	}
	return err
}

func (d *device) Inspect(k driver.Kernel) (driver.KernelFacts, error) {
	version, stack := new(int32), new(int32)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	ask := func(attribute uintptr, value *int32) error {
		pinner.Pin(value)
		return d.Call(d.lib.funcAttribute, uintptr(unsafe.Pointer(value)), attribute, uintptr(k))
	}
	err := cmp.Or(ask(functionPTXVersion, version), ask(functionStackBytes, stack))
	return driver.KernelFacts{CanOverlap: *version >= firstToOverlap, StackBytes: int(*stack)}, err
}
