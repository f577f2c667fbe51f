// Package parallel spreads the items of a task over idle threads, with no allocation.
//
// The process has one set of helpers. A busy helper is not waited for, so many callers at once each do their own
// work and the number of threads stays bounded.
package parallel

import (
	"sync"
	"sync/atomic"
	"time"
)

// Task is work in independent items.
type Task interface {
	// Do does one item. It is called from several goroutines at once.
	Do(item int)
}

type run struct {
	task     Task
	items    int64
	next     atomic.Int64
	finished atomic.Int64
	members  atomic.Int32  // the last to leave recycles the run
	done     chan struct{} // gets one value, when every item is finished
}

var (
	runs = sync.Pool{New: func() any { return &run{done: make(chan struct{}, 1)} }}
	// invitations is unbuffered, so that a send succeeds only to an idle helper.
	invitations = make(chan *run)
	helpers     atomic.Int64
)

// linger is how long the caller polls for the helpers' last items before it sleeps. A C thread that sleeps in Go
// takes about this long to get going again.
const linger = 50 * time.Microsecond

// Run does items 0 to items-1 on up to threads threads, the caller's among them, and returns when all are done.
func Run(task Task, items, threads int) {
	threads = min(threads, items)
	if threads <= 1 {
		for i := range items {
			task.Do(i)
		}
		return
	}
	r, _ := runs.Get().(*run)
	r.task, r.items = task, int64(items)
	r.next.Store(0)
	r.finished.Store(0)
	r.members.Store(1)
	for range threads - 1 {
		if !r.invite(int64(threads - 1)) {
			break
		}
	}
	r.work()
	for start := time.Now(); r.finished.Load() < r.items && time.Since(start) < linger; {
		continue
	}
	<-r.done
	r.leave()
}

// invite brings in an idle helper, or a new one while there are fewer than limit.
func (r *run) invite(limit int64) bool {
	r.members.Add(1)
	select {
	case invitations <- r:
		return true
	default:
	}
	if helpers.Add(1) <= limit {
		go help(r)
		return true
	}
	helpers.Add(-1)
	r.members.Add(-1)
	return false
}

func help(r *run) {
	for ; ; r = <-invitations {
		r.work()
		r.leave()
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
