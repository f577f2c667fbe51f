package device

import (
	"errors"

	"github.com/gstgpu/gstgpu/rtc"
)

type loadedModule struct{}

// Module is a program loaded on a device.
type Module struct{}

// Kernel is a function of a module.
type Kernel struct{}

// Launch describes one run of a kernel.
type Launch struct {
	Grid, Block [3]int
	Shared      int
	Args        []byte
}

// Load compiles and loads a program.
func (d *Device) Load(rtc.Program) (*Module, error) { return nil, errors.ErrUnsupported }

// Kernel finds a kernel.
func (m *Module) Kernel(string) (*Kernel, error) { return nil, errors.ErrUnsupported }

// Close unloads the module.
func (m *Module) Close() error { return nil }

// Launch queues a kernel.
func (s *Stream) Launch(*Kernel, Launch) error { return errors.ErrUnsupported }
