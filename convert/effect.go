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
// The source is CUDA that compiles for every device, as docs/kernel-language.md lists it. It defines one of
//
//	DEVICE float4 pixel(Image in, int x, int y, Params p)
//	DEVICE float component(Image in, int c, int x, int y, Params p)
//	DEVICE void planes(Frame in, Frame out, int x, int y, Params p)
//	DEVICE void measure(Image in, int x, int y, Params p, Totals *t)
//
// pixel is called for each pixel of Out, and returns straight RGBA from 0 to 1 in .x .y .z .w. It
// reads the input in the same form, in any format, with at(in, x, y), which repeats the
// edge, or sample(in, fx, fy), which interpolates between pixel centres at n+0.5. An Image has
// width and height.
//
// component is called for each sample of Y, U, V or R, G, B and alpha, which c counts from 0, and returns its code.
// It reads codes with code(in, c, x, y), where x and y count that component's samples.
//
// planes is called for each pixel of Out and does its own reading and writing. A Frame has width, height,
// data[4] (unsigned char *) and pitch[4].
//
// measure is called exactly once for each pixel of In, and reads as pixel or component does. See Totals.
//
// The source is scanned to find which pixels it reads, and the schedule is chosen to suit. Where the scan cannot tell, a line
// "// reach = N" says that most reads are within N pixels of x, y. That changes the speed, and never the result.
type Effect struct {
	In, Out Picture
	// Name stands for the source in compiler messages, whose line numbers are the source's own.
	Name, Source string
	// Raw says that the source defines planes rather than pixel.
	Raw bool
	// Params become the float fields of the kernel's Params, and only their names select code. The exception is a
	// whole number of up to 32 bits that a float would round: its field is a double.
	Params []Param
	// Members are the other fields of Params. Run takes the planes of In, and then those of each [Picture] here.
	Members []Member
	// Totals, if there are any, say that the source defines measure, and are the fields of its Totals. It updates a float
	// itself, and a histogram with count(t->NAME, bin). Out then plays no part: Run writes [TotalsSize] bytes at the
	// output's first plane, which must be aligned to 8.
	Totals []Total
	// Options say when the transfer function and gamut are converted between In and Out, as for a [Plan]. The conversion comes
	// before pixel reads the input, so the kernel works in the colours of Out. It does not apply to the other three kinds of
	// kernel, or to pictures among the Members. The scaling filter and Dither play no part.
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
	name    string
	params  []Param
	members []member
	totals  []Total
	tally   tally
	access  access
	// area is where the kernel's picture lies in the output, which may show only a part of it.
	area image.Rectangle
	// grid is the picture for whose pixels or samples the kernel is called: the output, or the input if the kernel measures.
	grid side
}

// maxParams is the most parameters that an Effect can have.
const maxParams = 32

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (e Effect) lower() (*stages, error) {
	if len(e.Totals) > 0 {
		e.Out = Picture{Format: "GRAY8", Width: e.In.Width, Height: e.In.Height} // it only gives the launch its size
	}
	s, err := between(e.In, e.Out, e.Options)
	if err = cmp.Or(err, e.checkNames()); err != nil {
		return nil, err
	}
	use, err := e.use(s)
	if err != nil {
		return nil, err
	}
	p := s.add(0, geometry{crop: s.inputs[0].bounds(), into: s.store.out.bounds()}, Options{}, replace)
	p.steps[0].kernel = use
	if use.access.ownsMemory() || !e.Options.ChangesLight(e.In.Colour, e.Out.Colour) {
		return s, nil
	}
	first, err := e.lightStep()
	p.steps = slices.Insert(p.steps, 0, first)
	return s, err
}

func (e *Effect) checkNames() error {
	if len(e.Params) > maxParams {
		return fmt.Errorf("an effect has %d parameters: the limit is %d", len(e.Params), maxParams)
	}
	var params, totals []string
	for _, p := range e.Params {
		params = append(params, p.Name)
	}
	for _, m := range e.Members {
		params = append(params, m.Name)
		if t, ok := m.Value.(*Table); ok && t != nil && t.pitch == 0 {
			params = append(params, m.Name+"_count")
		}
	}
	for _, t := range e.Totals {
		totals = append(totals, t.Name)
	}
	for _, names := range [][]string{params, totals} {
		for i, name := range names {
			if !identifier.MatchString(name) || slices.Contains(names[:i], name) {
				return fmt.Errorf("parameter %q needs a name that is a C identifier and that no other has", name)
			}
		}
	}
	return nil
}

// use finds out how the kernel is to be called, and adds its further inputs to the stages.
func (e *Effect) use(s *stages) (_ *kernelUse, err error) {
	in := s.inputs[0]
	u := &kernelUse{
		userKernel: scanKernel(e.Source), name: cmp.Or(e.Name, "kernel"), params: slices.Clone(e.Params), totals: slices.Clone(e.Totals),
		area: in.bounds(), grid: s.store.out,
	}
	switch u.access = u.seen; {
	case len(e.Totals) > 0:
		u.access, u.grid = measureAccess, in
	case e.Raw:
		u.access = planesAccess
	case u.definesComponent():
		u.access = componentAccess
	case in.bounds() != s.store.out.bounds():
		u.access = anywhere
	}
	if err = u.checkEntry(u.access); err != nil {
		return nil, fmt.Errorf("%s %w", u.name, err)
	}
	if u.tally, err = tallyOf(e.Totals); err != nil {
		return nil, err
	}
	if err = u.addMembers(s, e.Members); err != nil || !u.access.readsCodes() {
		return u, err
	}
	input := member{Member: Member{inputMember, e.In}}
	err = input.setPicture(e.In)
	if u.members = append(u.members, input); u.access == measureAccess {
		u.members = append(u.members, member{Member: Member{"gstgpu_totals", blankTotals}, table: blankTotals})
	}
	return u, err
}

// lightStep gives a step that converts the input to the output's transfer function and gamut. Its target is 16-bit RGBA, which is
// never stored and is deep enough to lose nothing.
func (e Effect) lightStep() (step, error) {
	lit := e.In
	lit.Format, lit.Colour = "RGBA64_LE", Colour{Transfer: e.Out.Colour.Transfer, Primaries: e.Out.Colour.Primaries, FullRange: true}
	to, err := newSide("input", lit)
	e.Options.Dither = false
	return step{to: to, options: e.Options}, err
}
