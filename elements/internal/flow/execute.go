package flow

import (
	"errors"
	"image"
	"slices"
	"sync"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/ref"
)

var writableFormats = sync.OnceValue(convert.Formats)

// executor compiles and queues an output's steps.
type executor struct {
	frame Frame
	// buffer is the input in hand, borrowed: the timeline may have given its reference to the job.
	buffer ref.Buffer
	// last is the recording that was last queued, which a live stream falls back on while a new one compiles.
	last recording
	// prepared is the work that queueAlone last gave to the element's output, for frames that have only one step.
	prepared convert.Work
	// fresh says that nothing has been queued since the stream last started. observes says that the element measures frames, or
	// calls its own code on them, even though they pass through unchanged.
	fresh, observes bool

	passes  *core.Passes
	scratch []gpumem.Canvas
	states  []state
	// ports read the earlier and later frames. The first portsReady have the present caps.
	ports      []*core.Input
	portsReady int

	// These are kept for their storage.
	feeds  []core.Feed
	fed    []Place
	works  []convert.Work
	planes []convert.Planes
}

// state is a picture that lasts from frame to frame, as the last and the next.
type state struct {
	picture  convert.Picture
	canvases [2]gpumem.Canvas
}

// Make implements [base.Maker].
func (f *Flow) Make(in core.Feed, out core.Product) error {
	if f.terms.Prepared {
		return f.element.Make(in, out)
	}
	if len(f.frame.steps) == 0 {
		// No steps were recorded, because Terms.Prepared was set when the frame was begun. A new kernel has finished compiling
		// since then and changed the terms, so record the steps now.
		f.made--
		err := f.record(&f.frames[f.now], &f.job)
		if f.made++; err != nil {
			return err
		}
	}
	return f.execute(&out)
}

// Warp implements [base.Maker].
func (f *Flow) Warp() gstmeta.Warp {
	if f.frame.Move == nil {
		return nil
	}
	return gstmeta.WarpOf(f.frame.Move, image.Rect(0, 0, f.frame.Out.Width, f.frame.Out.Height))
}

// execute queues the frame's steps. There is no product for a frame that passes.
func (f *Flow) execute(out *core.Product) error {
	err := f.queue(&f.frame.recording, out)
	if errors.Is(err, core.ErrCompiling) && f.canRepeat() {
		return f.queue(&f.last, out)
	}
	if err == nil {
		f.last, f.fresh = f.frame.recording, false
		f.runtime.Flowing()
	}
	return err
}

// canRepeat reports whether the last output's steps can make this one too.
func (f *Flow) canRepeat() bool {
	stillThere := func(p Picture) bool {
		switch p.Place.kind {
		case inMain, inSide:
			h := f.source(p.Place)
			return h != nil && h.Format == p.Format && h.Width == p.Width && h.Height == p.Height
		case inOutput:
			return p.Picture == f.frame.Out.Picture
		default:
			return true
		}
	}
	draws := func(s Step) bool { return s.writes(Place{kind: inOutput}) }
	return slices.ContainsFunc(f.last.steps, draws) && slices.ContainsFunc(f.frame.steps, draws) && !slices.ContainsFunc(f.last.steps, func(s Step) bool {
		return s.Then != nil || s.Call != nil || !stillThere(s.To) || slices.ContainsFunc(s.Pictures, func(p Picture) bool { return !stillThere(p) })
	})
}

// source gives the input frame at a place, or nil.
func (f *Flow) source(p Place) *held {
	if p.kind == inSide {
		return &f.sides.all[p.index].shown.held
	}
	if i := f.now + p.index; p.kind == inMain && i >= 0 && i < len(f.frames) {
		return &f.frames[i]
	}
	return nil
}

func (f *Flow) queue(r *recording, out *core.Product) error {
	if err := f.gatherFeeds(r); err != nil {
		return err
	}
	if out != nil && f.standsAlone(r) {
		return f.queueAlone(r.steps[0].Work, *out)
	}
	f.works = f.works[:0]
	for i := range r.steps {
		f.works = append(f.works, r.steps[i].Work)
	}
	if f.passes == nil {
		f.passes = f.runtime.NewPasses()
	}
	if err := f.passes.Prepare(f.works); err != nil {
		return err
	}
	f.scratch = append(f.scratch, make([]gpumem.Canvas, max(len(r.scratch)-len(f.scratch), 0))...)
	f.states = append(f.states, make([]state, max(len(r.states)-len(f.states), 0))...)
	err := f.runtime.Use(f.feeds, out, func(fed []convert.Planes, output convert.Planes) error {
		for i := range r.steps {
			if err := f.queueStep(i, r, fed, output); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for n, p := range r.states {
		s := &f.states[n]
		if s.picture = p; slices.ContainsFunc(r.steps, func(step Step) bool { return step.writes(Place{inState, 2*n + 1}) }) {
			s.canvases[0], s.canvases[1] = s.canvases[1], s.canvases[0]
		}
	}
	return nil
}

// gatherFeeds lists the buffers that the steps read, each once, in the order in which they are first read.
func (f *Flow) gatherFeeds(r *recording) error {
	f.feeds, f.fed = f.feeds[:0], f.fed[:0]
	ports := 0
	for i := range r.steps {
		for _, p := range r.steps[i].Pictures {
			h := f.source(p.Place)
			if h == nil || h.copy != nil || slices.Contains(f.fed, p.Place) {
				continue
			}
			feed := core.Feed{Input: f.element.Input(), Buffer: f.buffer}
			switch {
			case p.Place.kind == inSide:
				feed = core.Feed{Input: f.sides.all[p.Place.index].input, Buffer: h.buffer}
			case p.Place.index != 0:
				if err := f.readyPort(ports); err != nil {
					return err
				}
				feed, ports = core.Feed{Input: f.ports[ports], Buffer: h.buffer}, ports+1
			}
			f.feeds, f.fed = append(f.feeds, feed), append(f.fed, p.Place)
		}
	}
	return nil
}

func (f *Flow) readyPort(i int) error {
	if i == len(f.ports) {
		f.ports = append(f.ports, f.runtime.AddInput())
	}
	if i < f.portsReady {
		return nil
	}
	f.portsReady++
	return f.ports[i].Configure(f.element.InputCaps())
}

// standsAlone reports whether the output is one launch that reads buffers which no later output needs. The runtime can
// then fuse it with the work of the elements around.
func (f *Flow) standsAlone(r *recording) bool {
	return len(r.steps) == 1 && r.steps[0].To.Place.kind == inOutput && len(r.steps[0].Pictures) == len(f.fed) && len(r.states) == 0 &&
		f.fed[0] == Place{kind: inMain} && f.terms.Earlier+f.terms.Later == 0 && f.parts == 1
}

func (f *Flow) queueAlone(w convert.Work, out core.Product) error {
	if !core.SameWork(f.prepared, w) {
		if plan, ok := w.(convert.Plan); ok && plan.In == plan.Out && plan.Blur == 0 && plan == (convert.Plan{In: plan.In, Out: plan.Out, Options: plan.Options}) {
			out.PrepareCopy()
		} else if err := f.element.Prepare(w); err != nil {
			return err
		}
		f.prepared = w
	}
	if len(f.feeds) == 1 {
		return f.element.Make(f.feeds[0], out)
	}
	return f.runtime.Run(f.feeds, out)
}

func (f *Flow) queueStep(i int, r *recording, fed []convert.Planes, output convert.Planes) error {
	find := func(p Place) (convert.Planes, error) {
		switch p.kind {
		case inScratch:
			return f.layOut(&f.scratch[p.index], r.scratch[p.index])
		case inState:
			return f.layOut(&f.states[p.index/2].canvases[p.index%2], r.states[p.index/2])
		case inMain, inSide:
			if h := f.source(p); h.copy != nil {
				return h.planes, nil
			}
			return fed[slices.Index(f.fed, p)], nil
		default:
			return output, nil
		}
	}
	s := &r.steps[i]
	f.planes = f.planes[:0]
	for _, p := range s.Pictures {
		planes, err := find(p.Place)
		if err != nil {
			return err
		}
		f.planes = append(f.planes, planes)
	}
	switch {
	case s.Call != nil:
		return s.Call(f.runtime.Stream(), f.planes)
	case s.Then != nil:
		return f.meters.measure(f, s, func(results device.Pointer) error { return f.passes.Run(i, convert.Planes{{Data: results}}, f.planes) })
	}
	to, err := find(s.To.Place)
	if err != nil {
		return err
	}
	return f.passes.Run(i, to, f.planes)
}

func (f *Flow) closeExecutor(s *device.Stream) (err error) {
	if f.passes != nil {
		err = f.passes.Close()
	}
	for i := range f.scratch {
		err = errors.Join(err, f.scratch[i].Release(s))
	}
	for i := range f.states {
		err = errors.Join(err, f.states[i].canvases[0].Release(s), f.states[i].canvases[1].Release(s))
	}
	f.executor = executor{ports: f.ports, fresh: true}
	return err
}
