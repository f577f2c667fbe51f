package cpu

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/device/internal/parallel"
	"github.com/gstgpu/gstgpu/internal/dl"
)

type device struct {
	threads int

	mu      sync.Mutex
	last    driver.Module
	modules map[driver.Module]*module
}

// module is a shared library, and the file that it was loaded from.
type module struct {
	lib     *dl.Library
	discard func() error
}

func (d *device) Load(code []byte) (driver.Module, error) {
	path, discard, err := executableFile(code)
	if err != nil {
		return 0, fmt.Errorf("cannot make a file for a CPU kernel: %w", err)
	}
	lib, err := dl.Open(path)
	if err != nil {
		return 0, errors.Join(fmt.Errorf("%w: %w", driver.ErrRejected, err), discard())
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.last++
	d.modules[d.last] = &module{lib, discard}
	return d.last, nil
}

func (d *device) Unload(handle driver.Module) error {
	d.mu.Lock()
	m := d.modules[handle]
	delete(d.modules, handle)
	d.mu.Unlock()
	return errors.Join(m.lib.Close(), m.discard())
}

func (d *device) Kernel(handle driver.Module, name string) (driver.Kernel, error) {
	d.mu.Lock()
	m := d.modules[handle]
	d.mu.Unlock()
	f := m.lib.Lookup(name)
	// A lookup also searches the C library, which the module depends on.
	if !f.Found() || f.File() != m.lib.Name {
		return 0, errors.New("no such function")
	}
	return driver.Kernel(f.Address()), nil
}

const alignment = 64

// aligned is reusable memory on the heap.
type aligned []byte

func (a *aligned) get(size int) []byte {
	if len(*a) < size+alignment {
		*a = make([]byte, size+alignment)
	}
	return (*a)[-dl.Address(*a)%alignment:]
}

// launch is a parallel.Task whose items are the cells of a grid.
type launch struct {
	kernel dl.Func
	grid   [3]uint32
	shared int
	args   []byte
	memory aligned
}

// cell is the private memory of one call of a kernel. It comes from a sync.Pool, which tends to hand it back to the same
// processor, whose cache still holds it.
type cell struct {
	block  [3]uint32
	shared aligned
}

var (
	launches = sync.Pool{New: func() any { return new(launch) }}
	cells    = sync.Pool{New: func() any { return new(cell) }}
)

func (d *device) Launch(_ driver.Stream, k driver.Kernel, spec driver.Launch) error {
	l, _ := launches.Get().(*launch)
	defer launches.Put(l)
	l.kernel, l.shared = dl.FuncAt(uintptr(k)), spec.Shared
	l.grid = [3]uint32{uint32(spec.Grid[0]), uint32(spec.Grid[1]), uint32(spec.Grid[2])}
	l.args = l.memory.get(len(spec.Args)) // The kernel assumes its struct's alignment.
	copy(l.args, spec.Args)
	parallel.Run(l, spec.Grid[0]*spec.Grid[1]*spec.Grid[2], d.threads)
	return nil
}

func (l *launch) Do(item int) {
	c, _ := cells.Get().(*cell)
	width, height := int(l.grid[0]), int(l.grid[1])
	c.block = [3]uint32{uint32(item % width), uint32(item / width % height), uint32(item / width / height)}
	l.kernel.Fast(dl.Address(l.args), uintptr(unsafe.Pointer(&c.block)), uintptr(unsafe.Pointer(&l.grid)),
		dl.Address(c.shared.get(l.shared)))
	cells.Put(c)
}
