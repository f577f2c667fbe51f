package base

// #include "base.h"
import "C"

import (
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/elements/internal/options"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Element is one instance of an element.
type Element struct {
	trans     *C.GstBaseTransform // borrowed: the Go side goes when the object does
	runtime   *core.Runtime
	input     *core.Input
	output    *core.Output
	stores    []object.Store
	light     *object.Settings[options.Light]
	behaviour Behaviour
	framer    Framer
	maker     Maker
	decorator Decorator
	workable  padCaps // what it can work on, and what it can make
	templates padCaps // those, and what it can only pass on
	passesAny bool
	crops     bool
	prefer    func(core.Offer) []string

	capsChange  atomic.Bool // a setting has changed that may alter the output's caps
	orientation orientation
	warnedOf    string // the refusal that [Vet] last posted

	mu       sync.Mutex
	geometry gstmeta.Geometry // a copy of the result's, for navigation events

	streaming // from PAUSED up
}

// Runtime implements [core.Owner].
func (e *Element) Runtime() *core.Runtime { return e.runtime }

// Behaviour is what [Spec.New] gave.
func (e *Element) Behaviour() Behaviour { return e.behaviour }

// Input is the way from the sink pad to the device.
func (e *Element) Input() *core.Input { return e.input }

// Output is the way from the device to the source pad.
func (e *Element) Output() *core.Output { return e.output }

// Ref is the element, for logging and posting.
func (e *Element) Ref() ref.Element { return e.runtime.Element() }

// Prepare makes w the work for the frames to come. On an error the earlier work stays. If the error is [core.ErrCompiling], the
// behaviour should return it from Configure, which is then called again at the next frame.
func (e *Element) Prepare(w convert.Work) error { return e.output.Prepare(w) }

// InputCaps are the sink pad's, borrowed. It is for the streaming thread.
func (e *Element) InputCaps() ref.Caps { return e.inCaps }

// Light reads the properties that [Spec.Light] adds. Without them it gives their defaults.
func (e *Element) Light() convert.Options {
	if e.light == nil {
		return options.DefaultLight.Options()
	}
	return e.light.Load().Options()
}

// Properties implements [object.Instance].
func (e *Element) Properties() []object.Store { return e.stores }

// Changed implements [object.Instance].
func (e *Element) Changed(p *object.Property) {
	defer e.runtime.Guard()
	if w, ok := e.behaviour.(Watcher); ok {
		w.Changed(p.Name)
	}
	e.markStale(p.AffectsCaps)
}

func (e *Element) markStale(caps bool) {
	if caps {
		C.gstgpu_base_count_caps_change(e.trans)
		e.capsChange.Store(true)
	}
	C.gstgpu_base_mark_stale(e.trans)
}

func (e *Element) report(err error) C.gboolean { return cbool(e.runtime.Report(err)) }

func (e *Element) stop() error {
	gstcaps.Unref(e.inCaps)
	e.overlays.passer.Reset()
	e.streaming = streaming{}
	e.orientation.Reset()
	e.warnedOf = ""
	for _, s := range e.stores {
		s.Release()
	}
	if b, ok := e.behaviour.(Stopper); ok {
		b.Stop()
	}
	return e.runtime.Stop()
}
