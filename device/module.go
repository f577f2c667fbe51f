package device

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/recording"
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
	facts  driver.KernelFacts
}

// StackBytes is the memory that each thread needs for what does not fit its registers. More than a little makes a
// kernel slow. It is 0 where the device does not say, which is everywhere but on NVIDIA with CUDA 11.8 or later.
func (k *Kernel) StackBytes() int { return k.facts.StackBytes }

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
	if err := recording.Write(p); err != nil {
		return nil, err
	}
	attempt := func(output rtc.Output) (*Module, error) {
		code, err := cache.Compile(p, d.info.Target, output)
		if err != nil {
			return nil, err
		}
		return d.load(cmp.Or(p.Name, "the program"), code, func() (driver.Module, error) { return d.drv.Load(code.Code) })
	}
	m, err := attempt(rtc.Native)
	if d.info.Vendor != NVIDIA || !mayTryPTX(err) {
		return m, err
	}
	if errors.Is(err, driver.ErrRejected) {
		d.needsPTX.Store(true)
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

// mayTryPTX reports whether PTX is worth trying after a CUBIN failed with err. A missing compiler counts, since the cache
// may hold the PTX alone.
func mayTryPTX(err error) bool {
	return errors.Is(err, driver.ErrRejected) || errors.Is(err, rtc.ErrTarget) || errors.Is(err, rtc.ErrNoCompiler)
}

// LoadFile loads code that was compiled for the device beforehand, as by gstgpu compile: a CUBIN or PTX, an AMD
// code object, or a shared library. The file is code, and as trusted as the program itself.
func (d *Device) LoadFile(path string) (*Module, error) {
	code, err := os.ReadFile(path)
	if err == nil {
		err = checkWhole(code)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", path, err)
	}
	return d.load(path, &rtc.Result{Code: code}, func() (driver.Module, error) {
		if files, ok := d.drv.(driver.FileLoader); ok {
			return files.LoadFile(path)
		}
		return d.drv.Load(code)
	})
}

// checkWhole refuses an ELF file that was cut short. Loaders are given no size, and would read past its end.
func checkWhole(code []byte) error {
	errCut := errors.New("the file is empty or cut short: compile it again")
	if len(code) < len(elf.ELFMAG) {
		return errCut
	}
	if !bytes.HasPrefix(code, []byte(elf.ELFMAG)) {
		return nil
	}
	var h elf.Header64
	if _, err := binary.Decode(code, binary.LittleEndian, &h); err != nil {
		return errCut
	}
	// Compilers put the section header table or the program header table last, so a file that was cut short lacks part of
	// one.
	size := uint64(len(code))
	if max(h.Shoff, h.Phoff) > size ||
		max(h.Shoff+uint64(h.Shnum)*uint64(h.Shentsize), h.Phoff+uint64(h.Phnum)*uint64(h.Phentsize)) > size {
		return errCut
	}
	return nil
}

func (d *Device) load(name string, code *rtc.Result, native func() (driver.Module, error)) (*Module, error) {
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
		if s, ok := d.spares.take(spareModule, func(s spare) bool { return s.module.code == code }); ok {
			l.handle = s.module.handle
		} else {
			l.handle, l.err = withRoom(d, native)
		}
		if l.err == nil {
			stats.Modules.Add(1)
		}
	})
	m := &Module{dev: d, name: name, loaded: l}
	if l.err != nil {
		if code.Compiler != "" {
			name += " from " + code.Compiler
		}
		err := fmt.Errorf("%s cannot load %s: %w", d.info.Name, name, l.err)
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Close frees the module once the work queued with it is done. On a GPU that is a wait for all of the device's work,
// which [Module.Release] avoids. A second call of either does nothing.
func (m *Module) Close() error { return m.end(m.dev.freeSpare) }

// Release gives the module up without waiting, and without holding up any stream. Work that is queued with it still
// runs. The device keeps a bounded number of such modules loaded, until it runs out of memory or is closed.
func (m *Module) Release() error {
	return m.end(func(s spare) error { return m.dev.keepAfter(s, nil) })
}

func (m *Module) end(dispose func(spare) error) error {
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
		err = dispose(spare{kind: spareModule, size: len(l.code.Code), module: l})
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
	k := &Kernel{module: m, handle: handle}
	if inspector, ok := m.dev.drv.(driver.Inspector); ok {
		if k.facts, err = inspector.Inspect(handle); err != nil {
			return nil, err
		}
	}
	return k, nil
}
