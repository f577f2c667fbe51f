package convert

import (
	"fmt"
	"image"
)

// stages is the one form that all work is lowered to. Each picture goes along a path,
//
//	load -> map coordinates -> resample -> pixel operations -> blend
//
// and one store ends them all. [Fuse] joins lists of stages, and newJob turns one into programs and arguments.
type stages struct {
	// inputs describes the frames that Run is given.
	inputs []side
	// paths go from the bottom layer to the top, or through a batch.
	paths []path
	store store
}

// lower lets the stages that Fuse returns be used as Work.
func (s *stages) lower() (*stages, error) { return s, nil }

// path is the way of one input into the output. Several paths may load the same input.
type path struct {
	input int
	geometry
	filter filter
	// steps are the pixel operations as they were asked for: one for each piece of work that was fused.
	steps []step
	blend blend
}

// geometry is which pixels go where.
type geometry struct {
	crop, into image.Rectangle
	turn       Turn
}

// scales reports whether the picture changes size.
func (g geometry) scales() bool {
	return transposed(g.crop.Size(), g.turn.SwapsAxes()) != g.into.Size()
}

// scales reports whether the path needs its filter, as it also does to blur.
func (p *path) scales() bool { return p.geometry.scales() || p.filter.blur > 0 }

// step takes a pixel to the colours and components of another picture.
type step struct {
	to      side
	options Options
	// scales marks the step whose work did the resampling. The filter weights colour by alpha only if the input's alpha is still
	// there after this step.
	scales bool
	// kernel, unless nil, runs on the way.
	kernel *kernelUse
}

// kernels lists the users' kernels on the path.
func (p *path) kernels() (all []*kernelUse) {
	for _, s := range p.steps {
		if s.kernel != nil {
			all = append(all, s.kernel)
		}
	}
	return all
}

// blend is how a path's pixels combine with what is under them.
type blend struct {
	operator Operator
	opacity  float64
	// premultiplied says that the input's colour has been multiplied by its alpha.
	premultiplied bool
	// trim, unless nil, has the path's rounded corners, border and label.
	trim *trim
	// hidden paths draw nothing. They still have a program, so that nothing need be compiled when they become visible.
	hidden bool
}

var replace = blend{operator: Source, opacity: 1}

// arrangement is what the paths make together.
type arrangement int

const (
	// single is one path, inside a border.
	single arrangement = iota
	// mixed is layers over a background.
	mixed
	// batched is a picture for each path, one after another in memory.
	batched
)

// store is the output.
type store struct {
	out         side
	arrangement arrangement
	background  ARGB
	checker     bool
	// tensor says that the output is tightly packed, and that R, G and B from 0 to 1 get gain and bias.
	tensor     bool
	gain, bias [4]float32
}

func (s side) bounds() image.Rectangle { return image.Rect(0, 0, s.Width, s.Height) }

// part checks a rectangle of the side, whose zero value stands for all of it.
func (s side) part(what string, r image.Rectangle) (image.Rectangle, error) {
	if r == (image.Rectangle{}) {
		return s.bounds(), nil
	}
	if r.Empty() || !r.In(s.bounds()) {
		return r, fmt.Errorf("%s %v must hold at least one pixel and lie inside the %dx%d picture", what, r, s.Width, s.Height)
	}
	return r, nil
}

func transposed(p image.Point, swap bool) image.Point {
	if swap {
		return image.Pt(p.Y, p.X)
	}
	return p
}
