package convert

import (
	"cmp"
	"fmt"
	"image"
	"regexp"
	"slices"
)

// Effect runs the caller's kernel source from one picture to another.
//
// The source is the C subset of CUDA, so that it compiles for every device. It defines one of
//
//	DEVICE float4 pixel(Image in, int x, int y, Params p)
//	DEVICE void planes(Frame in, Frame out, int x, int y, Params p)
//
// which is called for each pixel of Out. pixel returns straight RGBA from 0 to 1 in .x .y .z .w,
// and reads the input in the same form, in any format, with at(in, x, y), which repeats the
// edge, or sample(in, fx, fy), which interpolates between pixel centres at n+0.5. An Image has
// width and height; a Frame also has data[4] (unsigned char *) and pitch[4].
//
// The source shows which pixels it reads, and that picks its schedule. A line "// reach = N" says that most reads
// are within N pixels of x, y, where that cannot be seen. It changes the speed, and never the result.
type Effect struct {
	In, Out Picture
	// Name stands for the source in compiler messages, whose line numbers are the source's own.
	Name, Source string
	// Raw says that the source defines planes rather than pixel.
	Raw bool
	// Params become the float fields of the kernel's Params, and only their names select code. The exception is a
	// whole number of up to 32 bits that a float would round: its field is a double.
	Params []Param
	// Options say when the light changes between In and Out, as for a [Plan]. That happens before pixel reads the input,
	// so it works in the colours of Out. The filter and Dither play no part, and planes is given the input as it is.
	Options Options
}

// Param is a named number for an [Effect]. Name must be a C identifier.
type Param struct {
	Name  string
	Value float64
}

// kernelUse is a user's kernel at one place in a path.
type kernelUse struct {
	*userKernel
	name   string
	params []Param
	access access
	// area is where the kernel's picture lies in the output, which may show only a part of it.
	area image.Rectangle
}

// maxParams is the most parameters that an Effect can have.
const maxParams = 32

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (e Effect) lower() (*stages, error) {
	s, err := between(e.In, e.Out, e.Options)
	if err != nil {
		return nil, err
	}
	if len(e.Params) > maxParams {
		return nil, fmt.Errorf("an effect has %d parameters: the limit is %d", len(e.Params), maxParams)
	}
	for i, p := range e.Params {
		if !identifier.MatchString(p.Name) || slices.ContainsFunc(e.Params[:i], func(q Param) bool { return q.Name == p.Name }) {
			return nil, fmt.Errorf("parameter %q needs a name that is a C identifier and that no other has", p.Name)
		}
	}
	use := &kernelUse{userKernel: scanKernel(e.Source), name: cmp.Or(e.Name, "kernel"), params: slices.Clone(e.Params), area: s.inputs[0].bounds()}
	if err := use.checkEntry(e.Raw); err != nil {
		return nil, fmt.Errorf("%s %w", use.name, err)
	}
	g := geometry{crop: s.inputs[0].bounds(), into: s.store.out.bounds()}
	switch use.access = use.seen; {
	case e.Raw:
		use.access = planesAccess
	case g.scales():
		use.access = anywhere
	}
	p := s.add(0, g, Options{}, replace)
	p.steps[0].kernel = use
	if e.Raw || !e.Options.ChangesLight(e.In.Colour, e.Out.Colour) {
		return s, nil
	}
	first, err := e.lightStep()
	p.steps = slices.Insert(p.steps, 0, first)
	return s, err
}

// lightStep takes the input to the output's light, in a picture that is never stored and that loses nothing.
func (e Effect) lightStep() (step, error) {
	lit := e.In
	lit.Format, lit.Colour = "RGBA64_LE", Colour{Transfer: e.Out.Colour.Transfer, Primaries: e.Out.Colour.Primaries, FullRange: true}
	to, err := newSide("input", lit)
	e.Options.Dither = false
	return step{to: to, options: e.Options}, err
}
