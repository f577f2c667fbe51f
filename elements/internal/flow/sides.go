package flow

// #include "flow.h"
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// The main input sets the pace. Each output reads, of every further input, the last frame that starts no later than the
// output does in running time. An input that has ended keeps showing its last frame.

const (
	// slack allows for timestamps that a container has rounded.
	slack = time.Millisecond
	// liveWait is how long after it was due a live input's frame is still waited for.
	liveWait = 20 * time.Millisecond
	// sideQueue is how many frames an input may be ahead before its thread waits.
	sideQueue = 2
	// mostPostponed is how many main frames may be put off while a further input has no frame for them, when both inputs share
	// one thread, so that blocking would never let that frame arrive.
	mostPostponed = 4
	// mostQueued is how many frames are queued for a further input that shares the main input's thread. That thread cannot be
	// blocked, so beyond this the oldest frame is dropped.
	mostQueued = MaxWindow
)

// sideFrame is a frame of a further input, with its running times.
type sideFrame struct {
	held
	caps       ref.Caps // owned
	start, end time.Duration
}

func (s *sideFrame) release() {
	s.dropBuffer()
	gstcaps.Unref(s.caps)
	s.caps = nil
}

// side is a further input.
type side struct {
	// The mutex of sides guards these.
	pad             *C.GstPad // borrowed, and nil while the element has no such pad
	queue           []sideFrame
	segment         C.GstSegment
	thread          *C.GThread // that its last event or frame came on
	silentUntil     time.Duration
	flushing, ended bool
	// stale says that the frame that is shown is from before a flush.
	stale bool

	// The main streaming thread's own.
	shown         sideFrame
	input         *core.Input
	configuredFor ref.Caps // owned
}

func (s *side) empty() {
	for i := range s.queue {
		s.queue[i].release()
	}
	s.queue, s.silentUntil, s.ended, s.stale = s.queue[:0], 0, false, true
}

type sides struct {
	mu      sync.Mutex
	changed sync.Cond
	all     [MaxInputs]side
	// any says that the element has had a further input at some time. Elements that never have one skip the mutex.
	any        atomic.Bool
	mainThread *C.GThread
	// requesting is held while a request pad is made. mu cannot be, since adding a pad runs the application's signal handlers.
	requesting sync.Mutex
	// flushing, ended and seeking describe the main input. stopping is set from when the element starts to leave PAUSED for
	// READY.
	flushing, ended, seeking, stopping bool
}

// change makes a change under the mutex, and wakes whoever waits for one.
func (ss *sides) change(do func()) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	do()
	ss.changed.Broadcast()
}

func (ss *sides) clear() {
	ss.change(func() {
		for i := range ss.all {
			s := &ss.all[i]
			s.empty()
			s.shown.release()
			gstcaps.Unref(s.configuredFor)
			s.flushing, s.thread, s.configuredFor = false, nil, nil
		}
		ss.flushing, ss.ended, ss.mainThread = false, false, nil
	})
}

// take queues a buffer that came to an input's pad, whose reference it takes. It is for that pad's thread.
func (ss *sides) take(pad *C.GstPad, buffer *C.GstBuffer) C.GstFlowReturn {
	frame := sideFrame{held: held{buffer: ref.Buffer(buffer)}, caps: ref.Caps(C.gst_pad_get_current_caps(pad))}
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s, self := &ss.all[C.gstgpu_flow_index_of(pad)], C.g_thread_self()
	s.thread = self
	for len(s.queue) >= sideQueue && !s.flushing && !ss.stopping && !ss.ended && ss.mainThread != self {
		ss.changed.Wait()
	}
	flow := C.GstFlowReturn(C.GST_FLOW_OK)
	switch {
	case s.flushing || ss.stopping:
		flow = C.GST_FLOW_FLUSHING
	case ss.ended:
		flow = C.GST_FLOW_EOS
	case frame.caps == nil:
		flow = C.GST_FLOW_NOT_NEGOTIATED
	case s.place(&frame, time.Duration(buffer.pts), time.Duration(buffer.duration)):
		if len(s.queue) == mostQueued {
			s.queue[0].release()
			s.queue = slices.Delete(s.queue, 0, 1)
		}
		s.queue = append(s.queue, frame)
		ss.changed.Broadcast()
		return flow
	}
	frame.release()
	return flow
}

// place gives a frame its running times, and reports whether any of it is in the segment.
func (s *side) place(frame *sideFrame, pts, duration time.Duration) bool {
	if frame.start, frame.end = 0, none; pts == none || s.segment.format != C.GST_FORMAT_TIME {
		return true
	}
	if rate, _ := gstcaps.Entries(frame.caps)[0].Fraction("framerate"); duration == none && rate.Num > 0 {
		duration = periods(rate, 1)
	}
	var inside bool
	frame.start, frame.end, inside = runningSpan(&s.segment, pts, duration)
	return inside
}

// runningSpan gives the running times of what a segment leaves of a span. The end may be unknown.
func runningSpan(segment *C.GstSegment, pts, duration time.Duration) (start, end time.Duration, inside bool) {
	clipped := [2]C.guint64{C.guint64(pts), C.guint64(pts + duration)}
	if duration == none {
		clipped[1] = C.GST_CLOCK_TIME_NONE
	}
	copied := *segment // C may not be given a part of a Go value that holds pointers
	if C.gst_segment_clip(&copied, C.GST_FORMAT_TIME, clipped[0], clipped[1], &clipped[0], &clipped[1]) == 0 {
		return none, none, false
	}
	start = time.Duration(C.gst_segment_to_running_time(&copied, C.GST_FORMAT_TIME, clipped[0]))
	if duration == none {
		return start, none, true
	}
	end = time.Duration(C.gst_segment_to_running_time(&copied, C.GST_FORMAT_TIME, clipped[1]))
	return min(start, end), max(start, end), true
}

// event is for the thread of an input's pad.
func (ss *sides) event(pad *C.GstPad, event *C.GstEvent) {
	ss.change(func() {
		s := &ss.all[C.gstgpu_flow_index_of(pad)]
		switch event._type {
		case C.GST_EVENT_FLUSH_START:
			s.flushing = true
		case C.GST_EVENT_FLUSH_STOP:
			s.empty()
			s.flushing, ss.ended = false, false
		case C.GST_EVENT_STREAM_START:
			s.ended = false
		case C.GST_EVENT_SEGMENT:
			var segment C.GstSegment
			C.gst_event_copy_segment(event, &segment)
			s.segment, s.ended, s.thread = segment, false, C.g_thread_self()
		case C.GST_EVENT_GAP:
			var pts, duration C.GstClockTime
			if C.gst_event_parse_gap(event, &pts, &duration); s.segment.format == C.GST_FORMAT_TIME {
				start, end, _ := runningSpan(&s.segment, time.Duration(pts), time.Duration(duration))
				s.silentUntil = max(start, end)
			}
		case C.GST_EVENT_EOS, C.GST_EVENT_SEGMENT_DONE:
			s.ended = true
		}
	})
}

// catchUp advances a further input to its frame for the running time at, and reports whether that choice is final, because no
// frame still to come could fit better. If at is unknown, it advances by one frame, unless moved says that it has already.
func (f *Flow) catchUp(s *side, at time.Duration, moved *bool) bool {
	if s.stale {
		s.stale = false
		f.drop(&s.shown.held)
		s.shown.release()
	}
	for len(s.queue) > 0 && (s.queue[0].start <= at+slack || at == none) && (at != none || !*moved) {
		f.drop(&s.shown.held)
		s.shown.release()
		s.shown, *moved = s.queue[0], true
		s.queue = s.queue[:copy(s.queue, s.queue[1:])]
		f.sides.changed.Broadcast()
	}
	if at == none {
		return *moved || s.ended
	}
	return len(s.queue) > 0 || s.ended || s.silentUntil > at || s.shown.caps != nil && s.shown.end > at+slack
}

// keepInStep waits for the further inputs' frames for a job. It gives GSTGPU_FLOW_MAKE when the job can go on.
func (f *Flow) keepInStep(job *C.GstGpuFlowJob, draining bool) (C.GstGpuFlowAction, error) {
	trans, ss := f.trans(), &f.sides
	if !ss.any.Load() {
		return C.GSTGPU_FLOW_MAKE, nil
	}
	at, live, self := none, f.runtime.Live(), C.g_thread_self()
	if pts := time.Duration(job.pts); pts != none && trans.segment.format == C.GST_FORMAT_TIME {
		var inside bool
		if at, _, inside = runningSpan(&trans.segment, pts, time.Duration(job.duration)); !inside {
			at = 0 // outside the segment: it must not use up further inputs' frames that later outputs need
		}
	}
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.mainThread = self
	for i := range ss.all {
		s, moved := &ss.all[i], false
		for s.pad != nil && C.gst_pad_is_linked(s.pad) != 0 {
			if ss.flushing || ss.stopping {
				return C.GSTGPU_FLOW_FLUSHING, nil
			}
			// During a seek, one input may be in the new segment while the other is in the old.
			if !ss.seeking && f.catchUp(s, at, &moved) {
				break
			}
			if s.thread == self && !draining && len(f.frames)-f.now <= f.terms.Later+mostPostponed {
				return C.GSTGPU_FLOW_IDLE, nil // as after a tee with no queues
			}
			if s.thread == self || !f.wait(live && !ss.seeking, at) {
				break
			}
		}
	}
	return C.GSTGPU_FLOW_MAKE, nil
}

// wait waits for a change, and reports false if a live stream has no time for that.
func (f *Flow) wait(live bool, at time.Duration) bool {
	if live {
		left := liveWait // until the pipeline has a clock
		if now := time.Duration(C.gst_element_get_current_running_time((*C.GstElement)(f.element.Ref()))); now != none {
			left = at + time.Duration(f.upstreamLatency.Load()+f.latency.Load()) + liveWait - now
		}
		if left <= 0 || at == none {
			return false
		}
		defer time.AfterFunc(left, func() { f.sides.change(func() {}) }).Stop()
	}
	f.sides.changed.Wait()
	return true
}

// shownBy gives the frame that an input shows, ready to be read, or nil if it has none.
func (f *Flow) shownBy(index int) (*held, error) {
	s := &f.sides.all[index]
	f.sides.mu.Lock()
	linked := s.pad != nil && C.gst_pad_is_linked(s.pad) != 0
	f.sides.mu.Unlock()
	switch {
	case s.shown.caps == nil && !linked:
		return nil, report.Settings.Wrap(errUnlinked)
	case s.shown.caps == nil:
		return nil, nil
	case s.shown.Format != "":
		return &s.shown.held, nil
	case s.input == nil:
		s.input = f.runtime.AddInput()
	}
	if !s.input.Configured() || s.configuredFor != s.shown.caps {
		if err := s.input.Configure(s.shown.caps); err != nil {
			return nil, fmt.Errorf("a further input: %w", err)
		}
		gstcaps.Unref(s.configuredFor)
		s.configuredFor = gstcaps.Ref(s.shown.caps)
	}
	s.shown.Picture = Picture{Picture: s.input.Nominal.Picture, TopFirst: s.input.Nominal.TopFirst, Fields: 2}
	return &s.shown.held, f.bringToDevice(&s.shown.held, s.input)
}

var errUnlinked = errors.New("nothing is linked to it")
