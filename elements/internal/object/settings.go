package object

import (
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/device"
)

// Store is a [Settings] of any struct.
type Store interface {
	access(p *Property, write bool, f func(field reflect.Value))
}

// Settings holds one object's copy of a settings struct.
type Settings[S any] struct {
	mu      sync.Mutex
	value   S
	version atomic.Uint64
}

// NewSettings starts from the defaults.
func NewSettings[S any](defaults S) *Settings[S] { return &Settings[S]{value: defaults} }

// Load returns a copy of the settings.
func (s *Settings[S]) Load() S {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.value
}

// Version rises whenever a property is set.
func (s *Settings[S]) Version() uint64 { return s.version.Load() }

func (s *Settings[S]) access(p *Property, write bool, f func(field reflect.Value)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f(reflect.ValueOf(&s.value).Elem().FieldByIndex(p.field.Index))
	if write {
		s.version.Add(1)
	}
}

// Choice is the two properties that every element has.
type Choice struct {
	Vendor   device.Vendor `doc:"Which kind of device to use; auto follows GST_GPU_VENDOR, or else tries NVIDIA, AMD and the CPU" enum:"auto,nvidia,amd,cpu" gtype:"GstGpuVendor" when:"null"`
	DeviceID int           `doc:"Which of the vendor's devices to use; -1 takes the pipeline's, or else the first" range:"-1," when:"null"`
}

// AnyDevice is the default [Choice].
var AnyDevice = Choice{DeviceID: -1}
