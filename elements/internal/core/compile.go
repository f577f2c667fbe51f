package core

// #include "messages.h"
import "C"

import (
	"errors"
	"os"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/recording"
)

// Who waits for the compiler:
//
//   - A stream that is not live always does, so that its bytes do not depend on the cache. It first waits at its first
//     frame, when it is known whether the element's work is wanted alone or fused.
//   - A live stream waits at its first frame, for each element's own program, and never again. It changes to a fused
//     program, or to one for new settings, when that is ready.

var (
	// ErrCompiling says that a live stream cannot have some work yet. Ask again at the next frame.
	ErrCompiling = errors.New("the kernel is still being compiled")

	errInterrupted = errors.New("a flush or a stop came while the kernel was being compiled")
)

const (
	// pollInterval is how often a wait looks for a reason to give up.
	pollInterval = 10 * time.Millisecond
	// progressDelay is how long a compile takes before the application is told of it.
	progressDelay = time.Second
)

// patience says what ends a wait for the compiler early.
type patience int

const (
	untilFlush patience = iota
	// untilStop ignores flushes. It is for making a promised frame, since whoever holds the buffer may still want its pixels
	// after a flush.
	untilStop
	untilDone
)

// programs is a runner, and the task that it has been given.
type programs struct {
	runtime *Runtime
	runner  *convert.Runner
	loaded  *task
	// asked is when a live stream first had to go on without the task that it wants. announced says that a progress message has
	// told the application so.
	asked     time.Time
	announced bool
}

func (r *Runtime) newPrograms() programs {
	runner := convert.NewRunner(r.device)
	runner.WaitWith(r.await)
	return programs{runtime: r, runner: runner}
}

// load gives the runner a task, and waits for the compiler if need be.
func (p *programs) load(t *task) error {
	if p.loaded == t {
		return nil
	}
	if p.runtime.live.Load() {
		// Any program that is at hand will do.
		if err := p.tryLoad(t); !errors.Is(err, ErrCompiling) {
			return err
		}
	}
	err := p.runner.Prepare(t.work)
	if p.arrived(); err == nil {
		p.loaded = t
	}
	return err
}

// tryLoad is load for a stream that cannot wait.
func (p *programs) tryLoad(t *task) error {
	if p.loaded == t {
		return nil
	}
	ready, err := p.runner.TryPrepare(t.work)
	switch {
	case err != nil:
	case ready:
		p.loaded = t
	default:
		return ErrCompiling
	}
	return err
}

// pending notes that a live stream is going on without the program that it asked for. Once that has lasted for progressDelay,
// it posts a progress message.
func (p *programs) pending() {
	switch {
	case p.asked.IsZero():
		p.asked = time.Now()
	case !p.announced && time.Since(p.asked) > progressDelay:
		p.announced = true
		p.runtime.postProgress(C.GST_PROGRESS_TYPE_START)
	}
}

// arrived notes that the wait recorded by pending is over, and completes the progress message if one was posted.
func (p *programs) arrived() {
	if p.announced {
		p.runtime.postProgress(C.GST_PROGRESS_TYPE_COMPLETE)
	}
	p.asked, p.announced = time.Time{}, false
}

// Prepare makes w the work that fills the configured output's frames. On an error the earlier work stays. While
// [Runtime.Hurried], the error may be [ErrCompiling]. If no frame has been made yet, a failure to compile may be reported only
// at the first frame.
func (out *Output) Prepare(w convert.Work) error {
	err := out.prepare(w)
	r := out.runtime
	r.mu.Lock()
	defer r.mu.Unlock()
	if errors.Is(err, ErrCompiling) {
		out.own.pending()
	} else {
		out.own.arrived()
	}
	return err
}

// PrepareMeanwhile is Prepare for stand-in work, which runs while the work that is really wanted compiles. It does not affect
// the progress messages about that compile.
func (out *Output) PrepareMeanwhile(w convert.Work) error { return out.prepare(w) }

func (out *Output) prepare(w convert.Work) (err error) {
	r, t := out.runtime, &task{w}
	r.pace()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = untilFlush
	switch {
	case r.live.Load():
		if err = out.own.tryLoad(t); !r.running && errors.Is(err, ErrCompiling) {
			err = nil
		}
	case r.running || os.Getenv(recording.Variable) != "":
		// While programs are being recorded for gstgpu precompile, the element's own program is loaded even if it will run
		// fused, so that the recording also serves pipelines in which it cannot be fused.
		if err = out.own.load(t); errors.Is(err, errInterrupted) {
			err = nil // the next frame takes up the wait
		}
	}
	if err == nil {
		out.task = t
	}
	return err
}

// await waits for a compile. The caller holds the mutex.
func (r *Runtime) await(done <-chan struct{}) (err error) {
	poll, slow := time.NewTicker(pollInterval), time.After(progressDelay)
	defer poll.Stop()
	for {
		select {
		case <-done:
			return nil
		case <-poll.C:
			if r.waiting != untilDone && r.interrupted(r.waiting == untilFlush) {
				return errInterrupted
			}
		case <-slow:
			r.postProgress(C.GST_PROGRESS_TYPE_START)
			defer func() {
				if err != nil {
					r.postProgress(C.GST_PROGRESS_TYPE_CANCELED)
				} else {
					r.postProgress(C.GST_PROGRESS_TYPE_COMPLETE)
				}
			}()
		}
	}
}

func (r *Runtime) postProgress(kind C.GstProgressType) { C.gstgpu_post_progress(r.native(), kind) }
