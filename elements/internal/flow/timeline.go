package flow

// #include "flow.h"
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// none is a time that is not known, as GStreamer has it.
const none time.Duration = -1

// held is an input frame. Its pixels are in its copy if it has one, and otherwise in its buffer.
type held struct {
	Picture
	buffer        ref.Buffer // owned, or nil
	copy          *gpumem.Canvas
	planes        convert.Planes // of the copy
	pts, duration time.Duration
	number        int64
}

// timeline is the main input's frames.
type timeline struct {
	// frames are in their order of arrival, and the one in hand is at now.
	frames []held
	now    int
	// number counts the arrivals, and made the outputs, since the stream last started.
	number, made int64
	// The frame in hand gives parts outputs, of which part have been made so far. split says that they divide its duration
	// among them, rather than being timed by the output's frame rate.
	part, parts int
	split       bool
	// unfinished says that the last call of gstgpuFlowNext gave an output, so that more outputs may still be due.
	unfinished bool

	job      C.GstGpuFlowJob // a copy of the last, which owns nothing
	captions *C.GstBuffer    // owned: those of the frames that have given no output
	spare    []*gpumem.Canvas
}

func (f *Flow) arrive(buffer *C.GstBuffer) error {
	in := f.element.Input()
	has := func(flag C.guint) bool { return buffer.mini_object.flags&flag != 0 }
	h := held{buffer: ref.Buffer(buffer), pts: time.Duration(buffer.pts), duration: time.Duration(buffer.duration), number: f.number}
	h.Picture = Picture{Picture: in.Nominal.Picture, TopFirst: in.Nominal.TopFirst || !f.bottomFirst && has(C.GST_VIDEO_BUFFER_FLAG_TFF), Fields: 2}
	if in.Mixed {
		h.Interlaced = has(C.GST_VIDEO_BUFFER_FLAG_INTERLACED)
	}
	switch {
	case has(C.GST_VIDEO_BUFFER_FLAG_ONEFIELD) && h.Interlaced:
		h.Fields = 1
	case has(C.GST_VIDEO_BUFFER_FLAG_RFF):
		h.Fields = 3
	}
	if period := periods(f.inRate, 1); h.duration == none && period > 0 {
		h.duration = period * time.Duration(h.Fields) / 2
	}
	f.number++
	f.frames = append(f.frames, h)
	if !in.Configured() {
		return report.Format.Wrap(errors.New("a buffer came before its caps: set caps upstream"))
	}
	if f.terms.Earlier+f.terms.Later == 0 || f.terms.Passes && !f.observes {
		return nil
	}
	return f.bringToDevice(&f.frames[len(f.frames)-1], in)
}

// bringToDevice copies a frame that will be read more than once, unless reading it where it is takes no copy.
func (f *Flow) bringToDevice(h *held, in *core.Input) error {
	if h.copy != nil || f.runtime.OnDevice(core.Feed{Input: in, Buffer: h.buffer}) {
		return nil
	}
	return f.copyFrame(h, in)
}

func (f *Flow) copyFrame(h *held, in *core.Input) (err error) {
	canvas := new(gpumem.Canvas)
	if n := len(f.spare); n > 0 {
		canvas, f.spare = f.spare[n-1], f.spare[:n-1]
	}
	if h.planes, err = f.layOut(canvas, h.Picture.Picture); err == nil {
		err = f.runtime.CopyOut(core.Feed{Input: in, Buffer: h.buffer}, h.planes)
	}
	if err != nil {
		f.spare = append(f.spare, canvas)
		return err
	}
	h.copy = canvas
	return nil
}

func (f *Flow) layOut(c *gpumem.Canvas, p convert.Picture) (convert.Planes, error) {
	shape := gpumem.ShapeOf(p.Format, p.Width, p.Height)
	return c.Planes(f.runtime.Stream(), &shape)
}

func (h *held) dropBuffer() {
	if h.buffer != nil {
		gpumem.Drop(h.buffer)
	}
	h.buffer = nil
}

func (f *Flow) drop(h *held) {
	if h.dropBuffer(); h.copy != nil {
		f.spare = append(f.spare, h.copy)
	}
	h.copy = nil
}

// advance moves on from the frame in hand, and lets go of what no later output can read.
func (f *Flow) advance() (err error) {
	h := &f.frames[f.now]
	f.now, f.part, f.parts = f.now+1, 0, 0
	keeps := f.terms.Earlier
	if f.terms.Passes && !f.observes || h.buffer == nil && h.copy == nil {
		keeps = 0
	}
	// Copy a frame that is kept for later outputs if its pool is limited. Holding the buffer could starve upstream, even though
	// the allocation query asked for extra buffers.
	if keeps > 0 && h.copy == nil && !gpumem.Plentiful(h.buffer) {
		err = f.copyFrame(h, f.element.Input())
	}
	if h.copy != nil {
		h.dropBuffer()
	}
	old := max(f.now-keeps, 0)
	for i := range old {
		f.drop(&f.frames[i])
	}
	f.frames, f.now = slices.Delete(f.frames, 0, old), f.now-old
	return err
}

// skipRefused passes over the rest of a frame's outputs if downstream has refused one, as a pad with no link does.
// The base class then asks for no more until the next input, so frames would otherwise gather without end.
func (f *Flow) skipRefused() error {
	if f.unfinished && f.part > 0 {
		return f.advance()
	}
	return nil
}

// giveBack copies the earlier frames and releases their buffers, when an element upstream asks for them with a drain query.
func (f *Flow) giveBack() (err error) {
	for i := range f.frames[:f.now] {
		if h := &f.frames[i]; h.copy == nil && err == nil {
			if err = f.copyFrame(h, f.element.Input()); err == nil {
				h.dropBuffer()
			}
		}
	}
	return err
}

func (f *Flow) clearTimeline() {
	for i := range f.frames {
		f.drop(&f.frames[i])
	}
	if f.captions != nil {
		gpumem.Drop(ref.Buffer(f.captions))
	}
	f.timeline = timeline{frames: f.frames[:0], spare: f.spare}
}

func (f *Flow) releaseCopies(s *device.Stream) (err error) {
	for i := range f.sides.all {
		f.drop(&f.sides.all[i].shown.held)
	}
	for _, c := range f.spare {
		err = errors.Join(err, c.Release(s))
	}
	f.spare = nil
	return err
}

// firstOutput is the number of the first output that starts no earlier than an input, where the rates decide.
func (f *Flow) firstOutput(input int64) int64 {
	return int64(C.gst_util_uint64_scale_ceil(C.guint64(input), C.guint64(f.outRate.Num)*C.guint64(f.inRate.Den), C.guint64(f.outRate.Den)*C.guint64(f.inRate.Num)))
}

// count settles how many outputs the frame in hand gives.
func (f *Flow) count(h *held) error {
	f.parts, f.split = 1, false
	if f.terms.Passes || f.terms.Prepared {
		return nil
	}
	if n := f.client.Outputs(h.Picture); n >= 0 {
		f.parts, f.split = n, true
	} else if f.changesRate() {
		f.parts = int(f.firstOutput(h.number+1) - f.firstOutput(h.number))
	}
	switch {
	case f.parts > MaxOutputs:
		return report.Settings.Wrap(fmt.Errorf("one frame would give %d, and the limit is %d: ask for a lower frame rate", f.parts, MaxOutputs))
	case f.parts == 0:
		f.captions = C.gstgpu_flow_keep_captions(f.captions, (*C.GstBuffer)(h.buffer))
	case f.parts > 1:
		return f.bringToDevice(h, f.element.Input())
	}
	return nil
}

// schedule fills in a job with the timestamps of the next output of the frame in hand.
func (f *Flow) schedule(h *held, job *C.GstGpuFlowJob) {
	part, pts, duration := f.part, h.pts, h.duration
	if f.trans().segment.rate < 0 {
		part = f.parts - 1 - part
	}
	after := time.Duration(0)
	switch {
	case f.split && duration != none:
		after = duration * time.Duration(part) / time.Duration(f.parts)
		duration = duration*time.Duration(part+1)/time.Duration(f.parts) - after
	case f.split && part > 0:
		pts = none
	case !f.split && f.changesRate():
		after, duration = periods(f.outRate, f.firstOutput(h.number)+int64(part))-periods(f.inRate, h.number), periods(f.outRate, 1)
	}
	if pts != none {
		pts += after
	}
	*job = C.GstGpuFlowJob{
		retimed: cbool(f.parts > 1 || f.changesRate()), progressive: cbool(f.terms.Deinterlaces),
		pts: C.GstClockTime(pts), duration: C.GstClockTime(duration), part: C.int(part),
	}
	if above, below := int64(f.outRate.Num)*int64(f.inRate.Den), int64(f.outRate.Den)*int64(f.inRate.Num); below > 0 && above%below == 0 {
		job.speedup = C.int(min(above/below, MaxOutputs))
	}
}

func (f *Flow) changesRate() bool {
	return f.inRate != f.outRate && f.inRate.Num > 0 && f.outRate.Num > 0
}

// next finds the next thing to do. While draining, it waits for no later frame.
func (f *Flow) next(draining bool, job *C.GstGpuFlowJob) (C.GstGpuFlowAction, error) {
	for {
		if f.parts > 0 && f.part == f.parts {
			if err := f.advance(); err != nil {
				return 0, err
			}
		}
		idle := f.now == len(f.frames) || f.part == 0 && !draining && !f.terms.Passes && len(f.frames)-1-f.now < f.terms.Later
		// Once the next output can be made, the held one must go first, so wait for its measurements if they are not back yet.
		out, err := f.meters.collect(draining && idle, !idle || draining)
		switch {
		case err != nil:
			return 0, err
		case out != nil:
			job.buffer = (*C.GstBuffer)(out)
			return C.GSTGPU_FLOW_PUSH, nil
		case idle:
			return C.GSTGPU_FLOW_IDLE, nil
		}
		h := &f.frames[f.now]
		if f.part == 0 {
			if err := f.count(h); err != nil {
				return 0, err
			}
		}
		if f.parts > 0 {
			return f.begin(h, draining, job)
		}
		if err := f.advance(); err != nil {
			return 0, err
		}
	}
}

// begin fills in the job for the next output of the frame in hand.
func (f *Flow) begin(h *held, draining bool, job *C.GstGpuFlowJob) (C.GstGpuFlowAction, error) {
	f.schedule(h, job)
	if action, err := f.keepInStep(job, draining); action != C.GSTGPU_FLOW_MAKE || err != nil {
		return action, err
	}
	action := C.GstGpuFlowAction(C.GSTGPU_FLOW_MAKE)
	f.buffer = h.buffer
	if err := f.record(h, job); err != nil {
		return 0, err
	}
	if C.gst_base_transform_is_passthrough(f.trans()) != 0 {
		if action = C.GSTGPU_FLOW_PASS; len(f.frame.steps) > 0 {
			// A measurement that would keep a live stream waiting for the compiler is left out.
			if err := f.execute(nil); err != nil && !errors.Is(err, core.ErrCompiling) {
				return 0, err
			}
		}
	}
	f.part, f.made, f.fresh = f.part+1, f.made+1, f.fresh && action == C.GSTGPU_FLOW_MAKE
	job.buffer, job.held = (*C.GstBuffer)(h.buffer), cbool(f.terms.Holds)
	job.captions, f.captions = f.captions, nil
	// Where the flow needs the buffer no more, the job takes its reference, so that a frame that passes can be written to.
	if f.part == f.parts && (h.copy != nil || f.terms.Earlier == 0 || f.terms.Passes && !f.observes) {
		h.buffer = nil
	} else {
		gpumem.Hold(h.buffer)
	}
	return action, nil
}
