package gpuinfer

// #include "infer.h"
import "C"

import (
	"sync"
)

// maxHeldEvents is how many events may wait behind frames, beyond the room that the frames have.
const maxHeldEvents = 256

// item is a buffer or an event that waits for its turn.
type item struct {
	object *C.GstMiniObject // owned, until it is handed on
	frame  *frame           // nil for an event
}

// line is the queue of frames and events between the streaming thread, which adds them, and the source pad's thread, which
// pushes them in the same order.
type line struct {
	mu      sync.Mutex
	changed sync.Cond
	// items[0] stays until its push has returned.
	items []*item
	// flushed is closed while flushing is set.
	flushing bool
	flushed  chan struct{}
	// flow is how the last push of a buffer went, until upstream has been told.
	flow C.GstFlowReturn
	// failed says that a frame could not be given its results. No frame passes after it.
	failed bool
}

func newLine() *line {
	l := &line{flushed: make(chan struct{})}
	l.changed.L = &l.mu
	l.setFlushing(true)
	return l
}

func (l *line) setFlushing(flushing bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case flushing == l.flushing:
	case flushing:
		close(l.flushed)
	default:
		l.flushed = make(chan struct{})
	}
	l.flushing = flushing
	l.changed.Broadcast()
}

// awaitRoom waits until the line is shorter than limit, and reports false if a flush comes first.
func (l *line) awaitRoom(limit int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for !l.flushing && len(l.items) >= limit {
		// This stream can add no frames until these have left, so their batches should not wait to be filled.
		for _, it := range l.items[:len(l.items)-limit+1] {
			if it.frame != nil && it.frame.request != nil {
				it.frame.request.Hurry()
			}
		}
		l.changed.Wait()
	}
	return !l.flushing
}

// drain waits until everything has been pushed.
func (l *line) drain() bool { return l.awaitRoom(1) }

func (l *line) add(it *item) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.items = append(l.items, it)
	l.changed.Broadcast()
}

// hold queues an event behind the waiting items, and takes it over. If the line is empty it reports false, and the caller
// pushes the event itself.
func (l *line) hold(event *C.GstMiniObject) bool {
	l.awaitRoom(maxFrames + maxHeldEvents)
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.items) == 0 {
		return false
	}
	l.items = append(l.items, &item{object: event})
	return true
}

// first waits until the first item can be pushed, and gives nil if a flush comes first.
func (l *line) first() *item {
	l.mu.Lock()
	for !l.flushing && len(l.items) == 0 {
		l.changed.Wait()
	}
	if l.flushing {
		l.mu.Unlock()
		return nil
	}
	it, flushed := l.items[0], l.flushed
	l.mu.Unlock()
	if it.frame == nil || it.frame.request == nil {
		return it
	}
	select {
	case <-it.frame.request.Done():
		return it
	case <-flushed:
		return nil
	}
}

// pushed ends the first item's turn.
func (l *line) pushed(wasBuffer bool, flow C.GstFlowReturn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.items[0], l.items = nil, l.items[1:]; wasBuffer {
		l.flow = flow
	}
	l.changed.Broadcast()
}

func (l *line) takeFlow() C.GstFlowReturn {
	l.mu.Lock()
	defer l.mu.Unlock()
	flow := l.flow
	if l.flow = C.GST_FLOW_OK; l.failed {
		return C.GST_FLOW_ERROR
	}
	return flow
}

func (l *line) fail() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failed = true
}

func (l *line) hasFailed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failed
}

// reset empties the line, while the source pad's thread is paused, and gives what was in it.
func (l *line) reset() []*item {
	l.mu.Lock()
	defer l.mu.Unlock()
	items := l.items
	l.items, l.flow, l.failed = nil, C.GST_FLOW_OK, false
	return items
}
