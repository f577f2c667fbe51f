package core

import (
	"cmp"
	"errors"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gpumem"
)

// This file is for an element that makes a frame in several launches, with pictures of its own between them.

// Passes has a runner for each launch of a frame.
type Passes struct {
	runtime *Runtime
	all     []programs
}

// NewPasses gives passes with no work. Close them before the runtime stops.
func (r *Runtime) NewPasses() *Passes { return &Passes{runtime: r} }

var errNotYet = errors.New("not compiled yet")

// Prepare gives each runner its work, of which any may be nil, and compiles them side by side. While
// [Runtime.Hurried], the error may be [ErrCompiling]. After an error, some runners have the new work and some the old.
func (p *Passes) Prepare(works []convert.Work) error {
	r := p.runtime
	r.pace()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = untilFlush
	for len(p.all) < len(works) {
		p.all = append(p.all, r.newPrograms())
	}
	var late []int
	for i, w := range works {
		switch err := p.begin(&p.all[i], w); {
		case errors.Is(err, ErrCompiling), errors.Is(err, errNotYet):
			late = append(late, i)
		case err != nil:
			return err
		}
	}
	if len(late) > 0 && r.Hurried() {
		p.all[0].pending()
		return ErrCompiling
	}
	for _, i := range late {
		if err := p.all[i].load(&task{works[i]}); err != nil {
			return err
		}
	}
	if len(works) > 0 {
		p.all[0].arrived()
	}
	return nil
}

// begin loads work whose program is at hand, and otherwise starts the compiler.
func (p *Passes) begin(pass *programs, w convert.Work) error {
	if w == nil || pass.loaded != nil && SameWork(pass.loaded.work, w) {
		return nil
	}
	if p.runtime.live.Load() {
		return pass.tryLoad(&task{w})
	}
	pass.runner.WaitWith(giveUp)
	defer pass.runner.WaitWith(p.runtime.await)
	return pass.load(&task{w})
}

func giveUp(<-chan struct{}) error { return errNotYet }

// Run queues the work of pass i. Call it within [Runtime.Use].
func (p *Passes) Run(i int, out convert.Planes, in []convert.Planes) error {
	return p.all[i].runner.Run(p.runtime.stream, out, in...)
}

// Close frees the programs.
func (p *Passes) Close() (err error) {
	for _, pass := range p.all {
		err = errors.Join(err, pass.runner.Close())
	}
	p.all = nil
	return err
}

// Use lends work the planes of the feeds, and those of the product unless that is nil. What it queues on
// [Runtime.Stream] is ordered with every other use of the buffers. No two feeds may share an Input.
func (r *Runtime) Use(feeds []Feed, product *Product, work func(in []convert.Planes, out convert.Planes) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting, r.reads = untilFlush, r.reads[:0]
	for _, f := range feeds {
		r.reads = append(r.reads, f.read())
	}
	return r.reading(r.reads, func() (err error) {
		if product == nil {
			return work(r.planes, convert.Planes{})
		}
		product.port.Expect(&product.form)
		planes, err := product.port.Begin(&gpumem.Target{Buffer: product.Buffer})
		if err != nil {
			return err
		}
		err = work(r.planes, planes)
		return cmp.Or(err, product.port.End())
	})
}

// Flowing notes that a frame's work has been queued. From then on a live stream does not wait for the compiler.
func (r *Runtime) Flowing() { r.running = true }

// Stream is the element's, from its first caps until it stops.
func (r *Runtime) Stream() *device.Stream { return r.stream }

// OnDevice reports whether reading a feed takes no copy.
func (r *Runtime) OnDevice(f Feed) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	f.port.Expect(&f.form)
	return f.port.Survey(f.Buffer).OnDevice
}

// CopyOut copies a feed's frame to planes on the device.
func (r *Runtime) CopyOut(f Feed, to convert.Planes) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	f.port.Expect(&f.form)
	return f.port.CopyTo(&to, f.Buffer)
}

// Interrupted reports whether an error only says that a flush or a stop has ended a wait.
func Interrupted(err error) bool { return errors.Is(err, errInterrupted) }
