package elements

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/effect"
	"github.com/gstgpu/gstgpu/elements/internal/flow"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Processor describes an element whose Go code says, for each frame, which kernels to run on which pictures.
// Only Name and New are needed. The other functions may be called on any thread, and should depend only on their arguments.
type Processor[S any] struct {
	// Name is what pipelines call the element: lower-case letters, digits, hyphens and underscores.
	Name                string
	Description, Author string

	// Settings holds the defaults, as the package's documentation describes.
	Settings S
	// Check refuses settings that cannot work. That is an error when the stream starts. Later it is a warning, and the last
	// good values stay.
	Check func(s S) error

	// New makes the state of one stream. It is called before the first frame, and again after each flush, seek, new segment
	// and change of the input's caps. An instance that is an [io.Closer] is closed at those times, and when the element stops.
	New func() Instance[S]

	// Inputs names further sink pads, up to 8, which [Frame.Input] reads. They take any format and size.
	Inputs []string
	// Window says how many earlier and later frames [Frame.At] reads, up to 64 of each. Later ones add latency.
	Window func(s S) (earlier, later int)

	// Formats limits the formats on both sides. OutFormats, unless empty, limits the output in its place.
	Formats, OutFormats []convert.Format
	// SameFormat keeps the input's format and colorimetry, as a kernel that defines component or planes mostly needs.
	SameFormat bool
	// Recolours says that the kernels themselves produce whatever transfer function and gamut the output's caps have. Otherwise
	// the kernels work in the input's, and any conversion to the output's is done after them.
	Recolours bool
	// MakesAlpha says that the output may have alpha where the input has none. If a compositor is downstream, an output format
	// with alpha is then preferred.
	MakesAlpha func(s S) bool
	// Size gives the size of the output. With 0, 0 the caps downstream choose, and by default it is the input's.
	Size func(s S, in Video) (width, height int)
	// Rates lists the frame rates that the output can have, the best first.
	Rates func(s S, in Video) []Rate
	// Outputs says how many frames an input gives, which share its duration. If it is nil, the input's and the output's frame
	// rates decide.
	Outputs func(s S, in Picture, from, to Rate) int
	// Deinterlaces makes the output progressive.
	Deinterlaces bool

	// Passes reports whether, with these settings and this input, frames are left as they are. They then go on untouched, in
	// their own memory, unless the caps downstream ask for a conversion. Process is still called, and may measure, but nothing
	// is drawn on [Frame.Out].
	Passes func(s S, in Video) bool
	// Attaches keeps each frame until its measurements are back, for [Attach]. That adds one frame of latency.
	Attaches bool
}

// Instance is the state of a [Processor] for one stream. It is used on the streaming thread alone.
type Instance[S any] interface {
	// Process lists the steps that make one output, by calling the methods of f and of kernels. They are queued on the
	// device in that order, after it returns. If none writes f.Out, the output is the input. An error ends the stream.
	Process(f *Frame, s S) error
}

// Stateless is a [Processor.New] for an element that keeps nothing in Go from frame to frame.
func Stateless[S any](process func(f *Frame, s S) error) func() Instance[S] {
	return func() Instance[S] { return processFunc[S](process) }
}

type processFunc[S any] func(*Frame, S) error

func (p processFunc[S]) Process(f *Frame, s S) error { return p(f, s) }

// Rate is frames a second, as a fraction. One that varies is 0/1.
type Rate struct{ Num, Den int }

// Video is what caps say of a stream. Interlaced is set if any of its frames may be.
type Video struct {
	convert.Picture
	Rate Rate
}

func (p Processor[S]) register(plugin ref.Plugin) error {
	err := p.check()
	if err == nil {
		err = object.CheckFree(plugin, p.Name)
	}
	if err != nil {
		return fmt.Errorf("element %q: %w", p.Name, err)
	}
	category, outFormats, sink := effect.Category, p.Formats, core.InputVideo(p.Formats...)
	if p.Deinterlaces {
		category = "Filter/Effect/Video/Deinterlace/Hardware"
	}
	if len(p.OutFormats) > 0 {
		outFormats = p.OutFormats
	}
	if p.SameFormat {
		sink = core.Video(p.Formats...)
	}
	return base.Register(plugin, base.Spec[S]{
		Name: p.Name, Title: p.Name, Category: category, Description: cmp.Or(p.Description, p.Name), Author: cmp.Or(p.Author, "unknown"),
		Sink: sink, Src: core.Video(outFormats...), Defaults: p.Settings, Light: !p.SameFormat && !p.Recolours, Subclass: flow.Subclass(p.Inputs...),
		New: func(e *base.Element, s *object.Settings[S]) base.Behaviour {
			b := &processor[S]{Processor: &p, element: e, settings: watched[S]{e, s, false, ""}}
			b.Flow = flow.New(e, client[S]{b})
			return b
		},
	})
}

func (p *Processor[S]) check() error {
	for i, name := range p.Inputs {
		if !validName.MatchString(name) || name == "sink" || name == "src" || slices.Contains(p.Inputs[:i], name) {
			return fmt.Errorf("the input %q needs a name in lower case that no other pad has", name)
		}
	}
	switch {
	case p.New == nil:
		return errors.New("there is nothing to do for a frame: set New")
	case len(p.Inputs) > flow.MaxInputs:
		return fmt.Errorf("there are %d further inputs: the limit is %d", len(p.Inputs), flow.MaxInputs)
	}
	return checkElement(p.Name, reflect.TypeFor[S](), slices.Concat(p.Formats, p.OutFormats))
}
