package device

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/rtc"
)

// Module is a program loaded on a device.
type Module struct {
	dev    *Device
	name   string
	loaded *loadedModule
	closed atomic.Bool
}

// loadedModule is shared by every Module of the same code on a device.
type loadedModule struct {
	code   *rtc.Result
	users  int // guarded by the device
	once   sync.Once
	handle driver.Module
	err    error
}

// Kernel is a function of a module, valid until that is closed.
type Kernel struct {
	module *Module
	handle driver.Kernel
}

// Load compiles a program for the device, or finds it in [rtc.DefaultCache], and loads it. On NVIDIA it tries a
// CUBIN and then PTX. A mistake in the program gives an [*rtc.CompileError].
//
// A GPU kernel is extern "C" __global__, or named by a name expression, and takes one struct by value.
// A CPU kernel is called once for each cell of the grid, from several threads:
//
//	void name(const void *args, const uint32_t block[3], const uint32_t grid[3], void *shared)
func (d *Device) Load(p rtc.Program) (*Module, error) {
	cache, err := rtc.DefaultCache()
	if err != nil {
		return nil, err
	}
	attempt := func(output rtc.Output) (*Module, error) {
		code, err := cache.Compile(p, d.info.Target, output)
		if err != nil {
			return nil, err
		}
		return d.load(cmp.Or(p.Name, "the program"), code)
	}
	m, err := attempt(rtc.Native)
	if d.info.Vendor != NVIDIA || !mayTryPTX(err) {
		return m, err
	}
	m, ptxErr := attempt(rtc.PTX)
	switch {
	case ptxErr == nil:
		return m, nil
	case errors.Is(ptxErr, driver.ErrRejected):
		return nil, fmt.Errorf("as a CUBIN: %w; as PTX: %w: update the NVIDIA driver, or set GST_GPU_NVRTC_LIBNAME "+
			"to an NVRTC no newer than the CUDA version that nvidia-smi shows", err, ptxErr)
	case errors.Is(err, driver.ErrRejected):
		return nil, fmt.Errorf("as a CUBIN: %w; as PTX: %w", err, ptxErr)
	default:
		return nil, ptxErr
	}
}

// mayTryPTX includes a missing compiler, since the cache may hold PTX alone.
func mayTryPTX(err error) bool {
	return errors.Is(err, driver.ErrRejected) || errors.Is(err, rtc.ErrTarget) || errors.Is(err, rtc.ErrNoCompiler)
}

func (d *Device) load(name string, code *rtc.Result) (*Module, error) {
	if err := d.hold(); err != nil {
		return nil, err
	}
	d.mu.Lock()
	l := d.modules[code]
	if l == nil {
		l = &loadedModule{code: code}
		d.modules[code] = l
	}
	l.users++
	d.mu.Unlock()

	l.once.Do(func() {
		if l.handle, l.err = d.drv.Load(code.Code); l.err == nil {
			stats.Modules.Add(1)
		}
	})
	m := &Module{dev: d, name: name, loaded: l}
	if l.err != nil {
		err := fmt.Errorf("%s cannot load %s from %s: %w", d.info.Name, name, code.Compiler, l.err)
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close frees the module once the work queued with it is done. A second call does nothing.
func (m *Module) Close() error {
	if m.closed.Swap(true) {
		return nil
	}
	d, l := m.dev, m.loaded
	d.mu.Lock()
	l.users--
	last := l.users == 0
	if last {
		delete(d.modules, l.code)
	}
	d.mu.Unlock()
	var err error
	if last && l.err == nil {
		stats.Modules.Add(-1)
		err = d.drv.Unload(l.handle)
	}
	return errors.Join(err, d.drop())
}

// Kernel finds a kernel by its symbol, or by one of the program's name expressions.
func (m *Module) Kernel(name string) (*Kernel, error) {
	if m.closed.Load() {
		return nil, errClosed
	}
	handle, err := m.dev.drv.Kernel(m.loaded.handle, cmp.Or(m.loaded.code.LoweredNames[name], name))
	if errors.Is(err, ErrOutOfMemory) || errors.Is(err, ErrLost) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf(`no kernel %q in %s (%w): check the name, and on a GPU declare it extern "C" __global__`,
			name, m.name, err)
	}
	return &Kernel{module: m, handle: handle}, nil
}

// Launch describes one run of a kernel.
type Launch struct {
	// Grid counts blocks, and Block the threads of each, which the CPU ignores. A zero counts as 1.
	Grid, Block [3]int
	// Shared is the bytes of dynamic shared memory for a block: at most 48 KiB on a GPU. On the CPU it is
	// scratch memory, aligned to 64.
	Shared int
	// Args is the kernel's struct. It may be reused on return.
	Args []byte
}

// Limits that hold on every GPU, and on the CPU those that keep a mistake from exhausting the process.
const (
	maxGridYZ       = 65535
	maxBlockThreads = 1024
	maxShared       = 48 << 10
	maxCPUShared    = 1 << 30
)

var noArgs = make([]byte, 1)

// Launch queues a kernel of this stream's device. It does not allocate.
func (s *Stream) Launch(k *Kernel, l Launch) error {
	if k == nil || k.module.closed.Load() {
		return errClosed
	}
	if k.module.dev != s.dev {
		return errors.New("cannot launch a kernel on a stream of another device: load the program on that device")
	}
	checked, ok := l.check(s.dev.info.Vendor == CPU)
	if !ok {
		return fmt.Errorf("cannot launch a grid of %v with blocks of %v and %d shared bytes: a GPU takes grids up to "+
			"[%d %d %[5]d], %d threads a block and %d shared bytes",
			l.Grid, l.Block, l.Shared, math.MaxInt32, maxGridYZ, maxBlockThreads, maxShared)
	}
	return s.dev.drv.Launch(s.handle, k.handle, checked)
}

func (l Launch) check(cpu bool) (driver.Launch, bool) {
	if len(l.Args) == 0 {
		l.Args = noArgs
	}
	cells, threads := 1.0, 1.0 // Floats do not wrap.
	for i := range l.Grid {
		if l.Grid[i] < 0 || l.Block[i] < 0 || l.Grid[i] > math.MaxInt32 {
			return driver.Launch{}, false
		}
		l.Grid[i], l.Block[i] = max(l.Grid[i], 1), max(l.Block[i], 1)
		cells, threads = cells*float64(l.Grid[i]), threads*float64(l.Block[i])
	}
	ok := max(l.Grid[1], l.Grid[2]) <= maxGridYZ && threads <= maxBlockThreads && l.Shared <= maxShared
	if cpu {
		ok = cells <= math.MaxInt32 && l.Shared <= maxCPUShared
	}
	return driver.Launch(l), ok && l.Shared >= 0
}
