// Package parallel spreads the items of a task over idle threads, with no allocation.
//
// The process has one set of helper goroutines. A caller never waits for a busy helper, so when there are many callers at
// once each does its own work, and the number of threads stays bounded. Helpers sleep between tasks. While tasks come back
// to back they poll instead, because Go wakes threads one after another, which can take longer than the task.
package parallel

import (
	"sync"
	"sync/atomic"
	"time"
)

// MaxThreads is the most threads that a task gets.
const MaxThreads = 1024

// Task is work in independent items.
type Task interface {
	// Do does one item. It is called from several goroutines at once.
	Do(item int)
}

const (
	// linger is how long a thread polls before it sleeps, while tasks come back to back.
	linger = 300 * time.Microsecond
	// glance is how long the caller polls for the last items when tasks do not come back to back: about what sleeping would
	// cost it.
	glance = 50 * time.Microsecond
	// streakToLinger is how many tasks must come back to back before threads start to poll. The planes of a single frame
	// make no more than this, so a live stream does not keep processors spinning.
	streakToLinger = 4
)

type run struct {
	task     Task
	items    int64
	linger   bool
	next     atomic.Int64
	finished atomic.Int64
	members  atomic.Int32  // the last to leave recycles the run
	done     chan struct{} // gets one value, when every item is finished
}

// helper is a worker goroutine. Its state is the run that it works on, one of the markers polling and asleep, or nil before
// it has been started.
type helper struct {
	state atomic.Pointer[run]
	wake  chan struct{}
	_     [48]byte // keeps each state in a cache line of its own
}

var (
	runs            = sync.Pool{New: func() any { return &run{done: make(chan struct{}, 1)} }}
	polling, asleep = new(run), new(run)
	helpers         [MaxThreads]helper
	hired           atomic.Int64

	epoch           = time.Now()
	lastEnd, streak atomic.Int64
)

// Run does items 0 to items-1 on up to threads threads, the caller's among them, and returns when all are done.
func Run(task Task, items, threads int) {
	threads = min(threads, items, MaxThreads)
	if threads <= 1 {
		for i := range items {
			task.Do(i)
		}
		return
	}
	if time.Since(epoch)-time.Duration(lastEnd.Load()) > linger {
		streak.Store(0)
	}
	r, _ := runs.Get().(*run)
	r.task, r.items, r.linger = task, int64(items), streak.Add(1) > streakToLinger
	r.next.Store(0)
	r.finished.Store(0)
	r.members.Store(int32(threads))
	r.members.Add(-int32(r.recruit(threads - 1)))
	r.work()
	patience := glance
	if r.linger {
		patience = linger
	}
	for start := time.Now(); len(r.done) == 0 && time.Since(start) < patience; {
		continue
	}
	<-r.done
	lastEnd.Store(int64(time.Since(epoch)))
	r.leave()
}

// recruit brings in helpers that poll, then those asleep, then new ones up to the number wanted.
// It gives how many it is short of.
func (r *run) recruit(wanted int) (short int) {
	short = wanted
	for _, idle := range [...]*run{polling, asleep} {
		for i := range hired.Load() {
			h := &helpers[i]
			if short > 0 && h.state.Load() == idle && h.state.CompareAndSwap(idle, r) {
				short--
				if idle == asleep {
					h.wake <- struct{}{}
				}
			}
		}
	}
	for n := hired.Load(); short > 0 && n < int64(wanted); n = hired.Load() {
		if hired.CompareAndSwap(n, n+1) {
			short--
			helpers[n].wake = make(chan struct{}, 1)
			helpers[n].state.Store(r)
			go helpers[n].serve()
		}
	}
	return short
}

func (h *helper) serve() {
	for {
		r := h.state.Load()
		r.work()
		lingers := r.linger
		h.state.Store(polling)
		r.leave()
		for start := time.Now(); lingers && h.state.Load() == polling && time.Since(start) < linger; {
			continue
		}
		if h.state.CompareAndSwap(polling, asleep) {
			<-h.wake
		}
	}
}

func (r *run) work() {
	for {
		item := r.next.Add(1) - 1
		if item >= r.items {
			return
		}
		r.task.Do(int(item))
		if r.finished.Add(1) == r.items {
			r.done <- struct{}{}
		}
	}
}

func (r *run) leave() {
	if r.members.Add(-1) == 0 {
		r.task = nil
		runs.Put(r)
	}
}
