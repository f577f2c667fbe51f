package core

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// An element whose buffers go to another of ours does not make its frame. It keeps its input and its task, and pushes
// a buffer that holds a promise. The next element does both tasks in one launch (fusion.go) and drops the buffer, and
// the promise is forgotten. Anyone else who touches the memory has the frame made first, and so does the element itself
// if the buffer is still held when the push returns.
//
// A mixer takes its buffers later, on its own thread. So a promise to a mixer outlasts the push, and holds its input buffer
// until the mixer has used it.

// errPosted marks the failure of an element upstream, which has told the application itself.
var errPosted = errors.New("an element upstream could not make its frame")

// promise is a frame that has been pushed and not made.
type promise struct {
	// read holds a reference to the input, unless the frame has failed.
	read
	write
	lasts   bool
	failure error
}

// Promise takes the place of [Runtime.Run] if the next element may do the product's work along with its own. If the
// frame is still promised after its push, [Runtime.Settle] must follow.
func (r *Runtime) Promise(feed Feed, product Product) (bool, error) {
	out := product.Output
	if !r.fuses || out.Format == "" {
		return false, nil
	}
	next := out.next.destination()
	if next == toOther {
		out.staysAlone("the next element is not one of this plugin's")
		return false, nil
	}
	if out.drawsOn(product.Buffer) {
		out.staysAlone("it draws on its frames")
		return false, nil
	}
	r.pace()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = untilFlush
	if err := out.start(); err != nil {
		return false, err
	}
	p := promise{read: feed.read(), write: write{task: out.task, form: out.form}, lasts: next != toTransform}
	out.port.Expect(&out.form)
	if !out.port.Blank(product.Buffer, &p.target.Blank) {
		out.staysAlone("its output is in another library's memory")
		return false, nil
	}
	if out.staysAlone(out.obstacle(&p, next)); out.alone != "" {
		return false, nil
	}
	gpumem.Hold(p.buffer)
	out.promises = append(out.promises, p)
	out.count.Add(1)
	p.target.Blank.Promise(&out.maker)
	r.running = true
	return true, nil
}

// CountPromises makes the output keep count equal to its number of outstanding promises, so that C can tell when there is
// nothing to settle. It must be called before an output promises any.
func (out *Output) CountPromises(count *atomic.Int32) { out.count = count }

// obstacle returns the reason why a frame must be made at once rather than promised, or "" if there is none. When it allows a
// promise that outlasts its push, it prolongs the promises upstream on which that one depends.
func (out *Output) obstacle(p *promise, next destination) string {
	if p.task.work != nil && !p.lasts {
		return ""
	}
	defer out.fusion.release()
	links, onDevice := out.fusion.trace(p.read)
	switch {
	case !p.lasts && len(links) == 0 && !onDevice:
		return "its input has to be copied to the device in any case"
	case !p.lasts:
		return ""
	case next == toLiveMixer && !out.runtime.live.Load():
		return "the live mix after it must not wait for a stream that is not live"
	case !onDevice:
		return "the mix after it would have to copy the input to the device"
	case !gpumem.Plentiful(p.buffer) || slices.ContainsFunc(links, func(l promiseCopy) bool { return !gpumem.Plentiful(l.buffer) }):
		return "holding the input until the mix after it is ready could starve the element upstream"
	}
	for i := range links {
		links[i].maker.prolong(links[i].id)
	}
	return ""
}

// staysAlone logs the reason that frames are made rather than promised, when it is new.
func (out *Output) staysAlone(reason string) {
	if reason != out.alone && reason != "" {
		report.Infof(out.runtime.el, "not fused with what follows: %s", reason)
	}
	out.alone = reason
}

// Settle makes the promised frames that someone still holds, so that their inputs go back upstream. It reports whether
// all is well.
func (r *Runtime) Settle() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = untilFlush
	for _, out := range r.outputs {
		for i := len(out.promises) - 1; i >= 0; i-- {
			if p := &out.promises[i]; !p.lasts && errors.Is(out.keep(i), errPosted) {
				return false
			}
		}
	}
	return true
}

// keepAll makes the frames that are still held when the element stops.
func (out *Output) keepAll() {
	out.runtime.waiting = untilDone
	for i := len(out.promises) - 1; i >= 0; i-- {
		_ = out.keep(i) // posted, and kept for whoever maps the frame
	}
}

func (out *Output) find(id gpumem.BlankID) int {
	for i := range out.promises {
		if out.promises[i].target.Blank.ID == id {
			return i
		}
	}
	return -1
}

// Keep implements [gpumem.Maker].
func (out *Output) Keep(id gpumem.BlankID) error {
	r := out.runtime
	r.mu.Lock()
	defer r.mu.Unlock()
	i := out.find(id)
	if i < 0 {
		return nil
	}
	r.waiting = untilStop
	return out.keep(i)
}

// keep makes a promised frame. After an interruption the promise stands.
func (out *Output) keep(i int) error {
	p, r := &out.promises[i], out.runtime
	if p.failure != nil {
		return p.failure
	}
	r.reads = append(r.reads[:0], p.read)
	err := out.make(r.reads, &p.write)
	switch {
	case err == nil:
		out.remove(i)
	case !errors.Is(err, errInterrupted):
		r.Report(err)
		gpumem.Drop(p.buffer)
		p.buffer, p.failure = nil, fmt.Errorf("%w: %w", errPosted, err)
		return p.failure
	}
	return err
}

// Forget implements [gpumem.Maker].
func (out *Output) Forget(id gpumem.BlankID) {
	out.runtime.mu.Lock()
	defer out.runtime.mu.Unlock()
	if i := out.find(id); i >= 0 {
		out.remove(i)
	}
}

func (out *Output) remove(i int) {
	input := out.promises[i].buffer
	out.promises[i].target.Blank.Withdraw()
	out.promises = slices.Delete(out.promises, i, i+1)
	out.count.Add(-1)
	if input != nil {
		gpumem.Drop(input)
	}
}

// prolong lets a promise outlast its push, because a promise to a mixer further downstream depends on it. It is for any thread.
func (out *Output) prolong(id gpumem.BlankID) {
	out.runtime.mu.Lock()
	defer out.runtime.mu.Unlock()
	if i := out.find(id); i >= 0 {
		out.promises[i].lasts = true
	}
}

// promiseCopy is one link in the chain of promises behind an input, with a reference of its own to the input.
type promiseCopy struct {
	maker  *Output
	id     gpumem.BlankID
	task   *task
	buffer ref.Buffer
	form   gpumem.Form
}

// link returns a copy of the promise in a frame's memory. It reports false if the promise is gone or has failed, or if the
// reader expects the frame to be laid out differently from how it was promised. It is for any thread.
func (out *Output) link(blank *gpumem.Blank) (promiseCopy, bool) {
	out.runtime.mu.Lock()
	defer out.runtime.mu.Unlock()
	i := out.find(blank.ID)
	if i < 0 {
		return promiseCopy{}, false
	}
	p := &out.promises[i]
	if p.failure != nil || p.target.Blank != *blank {
		return promiseCopy{}, false
	}
	return promiseCopy{out, blank.ID, p.task, gpumem.Hold(p.buffer), p.read.form}, true
}
