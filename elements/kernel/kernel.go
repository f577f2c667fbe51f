// Package kernel implements gpukernel. Programs register it with package plugin.
package kernel

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/effect"
	"github.com/gstgpu/gstgpu/elements/internal/flow"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/kernelfile"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

type settings struct {
	Location string `doc:"A file of kernel source, read each time this is set" caps:"true"`
	Source   string `doc:"Kernel source; the later of this and location is used" caps:"true"`
	Params   string `doc:"The kernel's parameters, as in strength=0.8,radius=2"`
	Picture  string `doc:"A PNG or JPEG file for the first parameter that is declared as picture(...), read each time this is set"`
}

// Register adds the element to a plugin.
func Register(plugin ref.Plugin) error {
	return base.Register(plugin, base.Spec[settings]{
		Name: "gpukernel", Title: "GPU kernel", Category: effect.Category, Author: core.Author,
		Description: "Runs your own kernel on each frame", Sink: core.InputVideo(), Src: core.Video(), Light: true,
		Subclass: flow.Subclass(flow.RequestedInputs),
		New: func(e *base.Element, s *object.Settings[settings]) base.Behaviour {
			k := &kernel{element: e, settings: s, set: noProgram}
			k.asked.Store(&request{program: noProgram})
			k.Effect = effect.New(e, func() (*kernelfile.Kernel, bool) {
				// While the running kernel converts between formats, do not renegotiate for a new kernel that needs the same
				// format on both sides. Let the new one fail in Configure instead, where the running one can be kept.
				next := k.asked.Load().program.Kernel
				return next, next.KeepsFormat() && !k.converting.Load()
			})
			return k
		},
	})
}

// request is what the properties ask for.
type request struct {
	program *program
	params  string
	picture *picture // nil unless that property is set
}

type kernel struct {
	*effect.Effect
	element  *base.Element
	settings *object.Settings[settings]
	// asked is what to run. It is what the properties say, until Configure finds that it cannot run that.
	asked      atomic.Pointer[request]
	converting atomic.Bool // the running kernel has different formats on its two sides

	// mu orders the changes of properties.
	mu      sync.Mutex
	set     *program // from location or source, whether or not it works
	setFrom string   // which of the two
	picture *picture

	// The streaming thread's own.
	running request
	values  []convert.Param
}

// Changed reads the source on the setter's thread, so that the file is as it was then.
func (k *kernel) Changed(property string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	s := k.settings.Load()
	next := request{k.asked.Load().program, s.Params, k.asked.Load().picture}
	if property == "picture" {
		k.picture = loadPicture(s.Picture)
		next.picture = k.picture
	}
	// Of location and source, clearing the one in use falls back on the other. Clearing the one not in use changes nothing.
	cleared := property == k.setFrom && (property == "location" && s.Location == "" || property == "source" && s.Source == "")
	switch {
	case s.Location != "" && (property == "location" || cleared):
		k.set, k.setFrom = load(s.Location), "location"
		next.program = k.set
	case s.Source != "" && (property == "source" || cleared):
		k.set, k.setFrom = parse("source", s.Source, "."), "source"
		next.program = k.set
	case cleared:
		k.set, k.setFrom = noProgram, ""
		next.program = k.set
	}
	k.asked.Store(&next)
}

// Stop forgets the running kernel and goes back to what the properties say, so that a mistake in them is an error
// on the next start.
func (k *kernel) Stop() {
	k.Effect.Stop()
	k.running, k.values = request{}, nil
	k.converting.Store(false)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.asked.Store(&request{k.set, k.settings.Load().Params, k.picture})
}

func (k *kernel) Configure(in core.Source, out core.Target) (base.Result, error) {
	asked := k.asked.Load()
	result, err := k.run(*asked, in, out)
	if err == nil || errors.Is(err, core.ErrCompiling) || k.running.program == nil || *asked == k.running {
		return result, err
	}
	// The kernel or its parameters were changed while playing. A mistake must not end the stream, so go back to the running
	// kernel. Storing that as the request keeps the faulty one from being compiled again at each later change.
	report.PostWarning(k.element.Ref(), fmt.Errorf("keeping the kernel that was running: %w", err))
	kept := k.running
	k.asked.CompareAndSwap(asked, &kept)
	return k.run(kept, in, out)
}

func (k *kernel) run(r request, in core.Source, out core.Target) (base.Result, error) {
	if r.program.err != nil {
		return base.Result{}, r.program.err
	}
	values := r.program.Params
	if len(values) == 0 && k.running.program == r.program {
		values = k.values // undeclared parameters have no default to return to
	}
	// If params has not changed, it may name parameters that only the previous kernel had. Those are ignored, not errors.
	leftOver := k.running.program != nil && r.params == k.running.params
	values, err := r.program.assign(values, r.params, leftOver)
	if err != nil {
		return base.Result{}, report.Settings.Wrap(err)
	}
	members, err := r.program.members(r.picture)
	if err != nil {
		return base.Result{}, err
	}
	result, err := k.Prepare(r.program.Kernel, values, members, in, out)
	if err == nil {
		k.running, k.values = r, values
		k.converting.Store(in.Format != out.Format)
	}
	return result, err
}
