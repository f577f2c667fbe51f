package object

import (
	"reflect"
	"sync"

	"github.com/gstgpu/gstgpu/device"
)

// Store is a [Settings] of any struct.
type Store interface {
	// Release ends [Settings.Require]. The settings in use are again whatever the properties are set to.
	Release()
	read(p *Property, f func(field reflect.Value))
	write(p *Property, f func(field reflect.Value))
	writeText(p *Property, text string)
}

// Settings holds one object's copy of a settings struct.
type Settings[S any] struct {
	// changing is held through each change, with its checks. A check may query other elements, so Load does not take this
	// mutex.
	changing sync.Mutex
	check    func(S) error
	refusing bool // set and inUse differ

	mu sync.Mutex
	// set is what the properties read as. inUse is the same, but for values that check has refused.
	set, inUse S
	// texts has an entry for each property that is parsed from text (text.go), once it has been set.
	texts []typedText
}

// NewSettings starts from the defaults.
func NewSettings[S any](defaults S) *Settings[S] { return &Settings[S]{set: defaults, inUse: defaults} }

// Load returns a copy of the settings in use.
func (s *Settings[S]) Load() S {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.inUse
}

// Require keeps values that fail the check out of use from now on, so that the last good ones stay. A refused value is not
// forgotten: it comes into use as soon as it passes, after another property has changed or with a later check. adopted says
// that this call brought such a value into use, and refusal says why one is still refused.
func (s *Settings[S]) Require(check func(S) error) (adopted bool, refusal error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	if s.check = check; !s.refusing {
		return false, nil
	}
	if refusal = check(s.set); refusal == nil {
		s.use(s.set, false)
	}
	return refusal == nil, refusal
}

// Release implements [Store].
func (s *Settings[S]) Release() {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.check = nil
	s.use(s.set, false)
}

func (s *Settings[S]) use(value S, refusing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inUse, s.refusing = value, refusing
}

func (p *Property) in(settings reflect.Value) reflect.Value {
	return settings.Elem().FieldByIndex(p.field.Index)
}

func (s *Settings[S]) read(p *Property, f func(field reflect.Value)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p.isTyped() {
		f(reflect.ValueOf(s.textOf(p).text))
		return
	}
	f(p.in(reflect.ValueOf(&s.set)))
}

func (s *Settings[S]) write(p *Property, f func(field reflect.Value)) {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	f(p.in(reflect.ValueOf(&s.set)))
	s.mu.Unlock()
	if s.check == nil || s.check(s.set) == nil {
		s.use(s.set, false)
		return
	}
	// A bad value of one property does not hold up a good value of another.
	alone := s.inUse
	if f(p.in(reflect.ValueOf(&alone))); s.check(alone) != nil {
		alone = s.inUse
	}
	s.use(alone, true)
}

// Choice is the two properties that every element has.
type Choice struct {
	Vendor   device.Vendor `doc:"Which kind of device to use; auto follows GST_GPU_VENDOR, or else tries NVIDIA, AMD and the CPU" enum:"auto,nvidia,amd,cpu" gtype:"GstGpuVendor" when:"null"`
	DeviceID int           `doc:"Which of the vendor's devices to use; -1 takes the pipeline's, or else the first" range:"-1," when:"null"`
}

// AnyDevice is the default [Choice].
var AnyDevice = Choice{DeviceID: -1}
