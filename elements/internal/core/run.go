package core

// #include "messages.h"
import "C"

import (
	"cmp"
	"errors"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Feed is one input of a frame's work. With no buffer, the work must not read it.
type Feed struct {
	*Input
	Buffer ref.Buffer
	// Marks, unless nil, are drawn on a copy of the frame, which [Runtime.Run] reads in its place.
	Marks *paint.Painter
}

// Product is a buffer for an output's work to fill.
type Product struct {
	*Output
	Buffer ref.Buffer
}

// FeedError is the failure to read one of a frame's feeds.
type FeedError struct {
	error
	Index int
}

func (e FeedError) Unwrap() error { return e.error }

// read is a buffer, and the port that reads it. With fusion, the buffer may be the input of an element upstream.
type read struct {
	port   *gpumem.Input
	buffer ref.Buffer
	form   gpumem.Form
	marks  *paint.Painter
}

// write is a task, and where its frame goes.
type write struct {
	task   *task
	target gpumem.Target
	form   gpumem.Form
}

func (f Feed) read() read { return read{f.port, f.Buffer, f.form, f.Marks} }

// Run queues each product's prepared work, whose inputs are the feeds in their order. A feed is mapped or uploaded
// once, however many products there are. No two feeds may share an Input.
func (r *Runtime) Run(feeds []Feed, products ...Product) error {
	r.pace()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting, r.reads = untilFlush, r.reads[:0]
	for _, f := range feeds {
		r.reads = append(r.reads, f.read())
	}
	for _, p := range products {
		if err := p.start(); err != nil {
			return err
		}
	}
	var err error
	if p := products[0]; len(products) == 1 {
		err = p.make(r.reads, &write{p.task, gpumem.Target{Buffer: p.Buffer}, p.form})
	} else {
		err = r.makeEach(products)
	}
	r.running = r.running || err == nil
	return err
}

// start has a live stream wait for the element's own program, which it does only at its first frame.
func (out *Output) start() error {
	switch {
	case out.task == nil:
		return errors.New("a buffer came before its caps: set caps upstream")
	case out.task.work != nil && out.runtime.live.Load():
		return out.own.load(out.task)
	}
	return nil
}

// make queues a frame's work, fused with as much as possible of the work that elements upstream have promised for its inputs.
func (out *Output) make(reads []read, w *write) error {
	defer out.fusion.release()
	chosen, err := out.fuse(reads, w.task)
	if err == nil && chosen == nil && w.task.work != nil {
		chosen, err = &out.own, out.own.load(w.task)
	}
	if err != nil {
		return err
	}
	out.port.Expect(&w.form)
	if chosen == nil {
		reads[0].port.Expect(&reads[0].form)
		if out.drawsOn(w.target.Buffer) {
			return out.copyAndDraw(reads[0], &w.target)
		}
		return gpumem.Transfer(reads[0].port, out.port, reads[0].buffer, &w.target)
	}
	return out.runtime.reading(reads, func() error { return out.fill(chosen.runner, &w.target) })
}

// makeEach fills several products from the same inputs. It fuses nothing, as the work upstream would then be repeated for each
// product.
func (r *Runtime) makeEach(products []Product) error {
	return r.reading(r.reads, func() error {
		for _, p := range products {
			if err := p.own.load(p.task); err != nil {
				return err
			}
			p.port.Expect(&p.form)
			if err := p.fill(p.own.runner, &gpumem.Target{Buffer: p.Buffer}); err != nil {
				return err
			}
		}
		return nil
	})
}

// reading maps or uploads the reads, and calls work while their planes are in r.planes.
func (r *Runtime) reading(reads []read, work func() error) (err error) {
	r.planes = r.planes[:0]
	defer func() {
		for i := range r.planes {
			if reads[i].buffer != nil {
				err = cmp.Or(err, reads[i].port.End())
			}
		}
	}()
	for i := range reads {
		var planes convert.Planes
		if in := &reads[i]; in.buffer != nil {
			in.port.Expect(&in.form)
			if planes, err = in.begin(); err != nil {
				return FeedError{err, i}
			}
		}
		r.planes = append(r.planes, planes)
	}
	return work()
}

func (out *Output) fill(runner *convert.Runner, target *gpumem.Target) (err error) {
	planes, err := out.port.Begin(target)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, out.port.End()) }()
	if err := runner.Run(out.runtime.stream, planes, out.runtime.planes...); err != nil {
		return err
	}
	return out.finish(target, planes)
}

// Outcome is what became of a frame, for C.
type Outcome C.GstGpuOutcome

// Conclude tells the application what it should know of a frame that ended in err, which may be nil. The segment is
// that of the buffer's timestamps.
func (r *Runtime) Conclude(err error, segment ref.Segment, buffer ref.Buffer) Outcome {
	switch {
	case err == nil:
		r.processed++
		return C.GSTGPU_MADE
	case errors.Is(err, errInterrupted):
		return C.GSTGPU_FLUSHING
	case errors.Is(err, ErrCompiling):
		r.dropped++
		C.gstgpu_post_drop(r.native(), (*C.GstSegment)(segment), (*C.GstBuffer)(buffer), C.guint64(r.processed), C.guint64(r.dropped))
		return C.GSTGPU_DROPPED
	}
	r.Report(err)
	return C.GSTGPU_FAILED
}
