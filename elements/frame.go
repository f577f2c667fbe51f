package elements

import (
	"fmt"
	"slices"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/internal/flow"
)

// Picture is a picture on the device. It comes from a [Frame], and is good for that frame alone.
type Picture struct {
	convert.Picture
	// TopFirst says that, of an interlaced frame's two fields, the one with the top row is the earlier.
	TopFirst bool
	// Fields is how many field periods the frame lasts: 2, or 3 if its first field is shown again, or 1 if it has only that.
	Fields int

	place flow.Place
}

func pictureOf(p flow.Picture) Picture { return Picture{p.Picture, p.TopFirst, p.Fields, p.Place} }

func (p Picture) inner() flow.Picture {
	return flow.Picture{Picture: p.Picture, TopFirst: p.TopFirst, Fields: p.Fields, Place: p.place}
}

// Frame is one output of a [Processor], while [Instance.Process] lists its steps. A mistake in a call ends the stream
// with an error that names it, so the methods return none.
type Frame struct {
	In, Out Picture
	// Time is the output's stream time. It and Duration are -1 if they are not known.
	Time, Duration time.Duration
	// Number counts the instance's outputs from 0, and Part those of this input.
	Number int64
	Part   int
	// First says that the instance has made no output yet.
	First bool

	inner  *flow.Frame
	inputs []string
	tables *tables
}

// At gives the input that is so many frames later, or earlier if that is negative, within [Processor.Window].
// At either end of the stream, where there is no such frame, it gives the nearest and reports false.
func (f *Frame) At(offset int) (Picture, bool) {
	p, ok := f.inner.At(offset)
	return pictureOf(p), ok
}

// Input gives the frame that one of [Processor.Inputs] shows at the output's running time. An input that has ended, or a
// live one that is late, keeps showing its last frame. Before its first, Input gives f.In and reports false.
func (f *Frame) Input(name string) (Picture, bool) {
	i := slices.Index(f.inputs, name)
	if i < 0 {
		f.inner.Fail(fmt.Errorf("there is no input %q: list it in Inputs", name))
		return f.In, false
	}
	p, ok := f.inner.Input(i, name)
	return pictureOf(p), ok
}

// Scratch gives a picture for one step to write and later ones to read. A frame can have 64.
func (f *Frame) Scratch(p convert.Picture) Picture { return pictureOf(f.inner.Scratch(p)) }

// State gives a picture that lasts from frame to frame: last has what a step most recently wrote to next. It starts
// as the input, converted. Several states are told apart by the order of the calls.
func (f *Frame) State(p convert.Picture) (last, next Picture) {
	l, n := f.inner.State(p)
	return pictureOf(l), pictureOf(n)
}

// Convert scales and converts one picture into another, as gpuconvertscale does.
func (f *Frame) Convert(from, to Picture, o convert.Options) {
	f.inner.Add(flow.Step{Work: convert.Plan{In: from.Picture, Out: to.Picture, Options: o}, Pictures: []flow.Picture{from.inner()}, To: to.inner()})
}

// Call adds a step that runs your own code, for example to use another library. In its turn among the steps, call is given the
// element's stream and the planes of the pictures. It should queue its work on that stream, and may write to any picture but an
// input.
func (f *Frame) Call(call func(s *device.Stream, planes []convert.Planes) error, pictures ...Picture) {
	step := flow.Step{Call: call}
	for _, p := range pictures {
		step.Pictures = append(step.Pictures, p.inner())
	}
	f.inner.Add(step)
}

// Moves says where the steps take each point of the input, so that regions of interest and detections follow the picture. The
// function reports false for a point that is no longer visible. Pixel centres are at n+0.5. If Moves is not called, regions and
// detections are scaled along with the frame.
func (f *Frame) Moves(to func(x, y float64) (toX, toY float64, ok bool)) { f.inner.Move = to }
