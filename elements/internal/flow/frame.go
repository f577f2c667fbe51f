package flow

// #include "flow.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
)

type placeKind int

const (
	nowhere placeKind = iota
	inMain            // index is the distance from the frame in hand, in the order of arrival
	inSide
	inScratch
	inState // index is twice the state's number, plus 1 for the picture that this frame writes
	inOutput
)

// Place is where a picture is, in terms that hold for the next frame too. The zero value is no picture.
type Place struct {
	kind  placeKind
	index int
}

// Step is one launch, or one call of the element's own.
type Step struct {
	// Work reads the pictures and writes To. An effect with totals writes no picture, and Then gets its results.
	Work     convert.Work
	Pictures []Picture
	To       Picture
	Then     func(r *Report, results []float64)
	// Call, in place of Work, is given the planes of the pictures, and may write to those that steps can write.
	Call func(s *device.Stream, planes []convert.Planes) error
}

// writes reports whether the step may change a picture.
func (s *Step) writes(p Place) bool {
	return s.To.Place == p || s.Call != nil && slices.ContainsFunc(s.Pictures, func(q Picture) bool { return q.Place == p })
}

// Times are an output's. Any may be -1, for not known.
type Times struct{ PTS, Stream, Running, Duration time.Duration }

// Frame is an output whose steps are being recorded.
type Frame struct {
	In, Out Picture
	Times
	// Number counts the outputs since the stream last started, and Part those of this input.
	Number int64
	Part   int
	// First says that no output has been made since the stream last started.
	First bool
	// Move, if set, says where the steps take a point of the input.
	Move func(x, y float64) (toX, toY float64, ok bool)

	flow *Flow
	recording
	serial int64
	err    error
}

// recording is the steps of one output, and the pictures that they need.
type recording struct {
	steps           []Step
	scratch, states []convert.Picture
}

// Limits on a recording.
const (
	maxSteps    = 256
	maxPictures = 64
)

// Fail makes the frame fail, unless it has already.
func (fr *Frame) Fail(err error) { fr.err = cmp.Or(fr.err, err) }

// At gives the input frame that is so many later, or earlier if that is negative. Where there is none, at either end
// of the stream, it gives the nearest and reports false.
func (fr *Frame) At(offset int) (Picture, bool) {
	f := fr.flow
	if offset < -f.terms.Earlier || offset > f.terms.Later {
		fr.Fail(fmt.Errorf("the frame at %+d is read, but the element has asked for %d earlier and %d later ones", offset, f.terms.Earlier, f.terms.Later))
	}
	if f.trans().segment.rate < 0 && f.terms.Earlier == f.terms.Later {
		offset = -offset
	}
	nearest := min(max(offset, -f.now), len(f.frames)-1-f.now)
	p := f.frames[f.now+nearest].Picture
	p.Place = Place{inMain, nearest}
	return p, nearest == offset
}

// Input gives the frame of a further input, or reports false if that has none for this time. The name is for errors.
func (fr *Frame) Input(index int, name string) (Picture, bool) {
	h, err := fr.flow.shownBy(index)
	if errors.Is(err, errUnlinked) {
		err = fmt.Errorf("the pad %s is read, but %w", name, err)
	}
	if fr.Fail(err); h == nil || err != nil {
		return fr.In, false
	}
	p := h.Picture
	p.Place = Place{inSide, index}
	return p, true
}

func (fr *Frame) checked(p convert.Picture, count int) bool {
	switch {
	case count >= maxPictures:
		fr.Fail(fmt.Errorf("a frame has more than %d pictures of the element's own", maxPictures))
	case !slices.Contains(writableFormats(), p.Format):
		fr.Fail(fmt.Errorf("a picture of the element's own cannot have the format %q: use one of %v", p.Format, convert.Formats()))
	case min(p.Width, p.Height) < 1 || max(p.Width, p.Height) > convert.MaxSize:
		fr.Fail(fmt.Errorf("a picture of the element's own is %dx%d: width and height must be from 1 to %d", p.Width, p.Height, convert.MaxSize))
	}
	return fr.err == nil
}

// Scratch gives a picture that lasts for this output's steps.
func (fr *Frame) Scratch(p convert.Picture) Picture {
	if !fr.checked(p, len(fr.scratch)) {
		return Picture{Picture: p}
	}
	fr.scratch = append(fr.scratch, p)
	return Picture{Picture: p, Fields: 2, Place: Place{inScratch, len(fr.scratch) - 1}}
}

// State gives two pictures. last holds what a step wrote to next for an earlier output, and next is the one to write now. At
// first, last holds the input, converted. States are told apart by the order of the calls.
func (fr *Frame) State(p convert.Picture) (last, next Picture) {
	n := len(fr.states)
	if !fr.checked(p, n) {
		return Picture{Picture: p}, Picture{Picture: p}
	}
	fr.states = append(fr.states, p)
	last, next = Picture{Picture: p, Fields: 2, Place: Place{inState, 2 * n}}, Picture{Picture: p, Fields: 2, Place: Place{inState, 2*n + 1}}
	if f := fr.flow; f.fresh || n >= len(f.states) || f.states[n].picture != p {
		fr.steps = append(fr.steps, conversion(fr.In, last, convert.Options{}))
	}
	return last, next
}

func conversion(from, to Picture, o convert.Options) Step {
	return Step{Work: convert.Plan{In: from.Picture, Out: to.Picture, Options: o}, Pictures: []Picture{from}, To: to}
}

// Writes reports whether any step may change a picture.
func (fr *Frame) Writes(p Picture) bool {
	return slices.ContainsFunc(fr.steps, func(s Step) bool { return s.writes(p.Place) })
}

// Add appends a step.
func (fr *Frame) Add(s Step) {
	switch to := s.To.Place; {
	case len(fr.steps) >= maxSteps:
		fr.Fail(fmt.Errorf("a frame has more than %d steps", maxSteps))
	case slices.ContainsFunc(s.Pictures, func(p Picture) bool { return p.Place.kind == nowhere }), to.kind == nowhere && s.Then == nil && s.Call == nil:
		fr.Fail(errors.New("a step is given a picture that did not come from the frame"))
	case to.kind == inMain || to.kind == inSide:
		fr.Fail(errors.New("a step writes to an input: write to the output, or to a scratch picture"))
	case slices.ContainsFunc(s.Pictures, func(p Picture) bool { return p.Place == to }):
		fr.Fail(errors.New("a step writes to a picture that it reads: put a scratch picture between"))
	default:
		fr.steps = append(fr.steps, s)
	}
}

// record has the client record the steps for a job, and completes them.
func (f *Flow) record(h *held, job *C.GstGpuFlowJob) error {
	fr := &f.frame
	if f.job = *job; f.terms.Prepared {
		fr.steps, fr.Move = nil, nil
		return nil
	}
	segment, out := &f.trans().segment, Picture{Picture: f.element.Output().Picture, TopFirst: h.TopFirst, Fields: h.Fields, Place: Place{kind: inOutput}}
	if f.element.Input().Mixed && !f.terms.Deinterlaces {
		out.Interlaced = h.Interlaced
	}
	*fr = Frame{In: h.Picture, Out: out, Number: f.made, Part: int(job.part), First: f.fresh, flow: f, serial: fr.serial + 1}
	fr.In.Place, fr.Times = Place{kind: inMain}, Times{time.Duration(job.pts), none, none, time.Duration(job.duration)}
	if segment.format == C.GST_FORMAT_TIME {
		fr.Stream = time.Duration(C.gst_segment_to_stream_time(segment, C.GST_FORMAT_TIME, job.pts))
		fr.Running = time.Duration(C.gst_segment_to_running_time(segment, C.GST_FORMAT_TIME, job.pts))
	}
	if err := f.client.Record(fr); err != nil || fr.err != nil {
		return cmp.Or(fr.err, err)
	}
	if f.terms.Passes {
		fr.steps = slices.DeleteFunc(fr.steps, func(s Step) bool { return s.writes(out.Place) })
		if f.observes = slices.ContainsFunc(fr.steps, func(s Step) bool { return s.Then != nil || s.Call != nil }); !f.observes {
			fr.steps = nil
		}
	}
	if !fr.Writes(out) && C.gst_base_transform_is_passthrough(f.trans()) == 0 {
		in := fr.In
		in.Interlaced = out.Interlaced
		fr.steps, fr.Move = append(fr.steps, conversion(in, out, f.element.Light())), nil
	}
	return nil
}
