// Package lut implements gpulut, with nothing but the public framework. Programs register it with package plugin.
package lut

import (
	_ "embed"
	"fmt"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements"
)

type settings struct {
	Location cube    `doc:"A .cube file, read each time this is set; unset passes frames through"`
	Strength float64 `doc:"How much of the table's change to apply" range:"0,1"`
}

// Element is gpulut.
var Element elements.Element = elements.Processor[settings]{
	Name: "gpulut", Description: "Applies a 1D or 3D colour lookup table", Author: "The gstgpu authors",
	Settings: settings{Strength: 1}, Recolours: true,
	Passes: func(s settings, _ elements.Video) bool { return s.Location == cube{} },
	New:    elements.Stateless(process),
}

//go:embed lut.cu
var source string

type params struct {
	Strength float64
	// A colour's place in a table is colour times scale plus offset, which is 0 at its first point and 1 at its last.
	Curves, Lattice                                        *convert.Table
	CurvesScale, CurvesOffset, LatticeScale, LatticeOffset convert.Vector
	CurvesLast, LatticeLast                                int
}

// kernels is indexed by whether there are curves, and whether there is a lattice.
var kernels = func() (all [2][2]elements.Kernel[params]) {
	for i := range 4 {
		all[i/2][i%2].Name, all[i/2][i%2].Source = "lut.cu", fmt.Sprintf("#define CURVES %d\n#define LATTICE %d\n%s", i/2, i%2, source)
	}
	return
}()

var unused = convert.NewTable([][4]float32{})

func process(f *elements.Frame, s settings) error {
	c := s.Location
	if c == (cube{}) {
		return nil
	}
	p := params{Strength: s.Strength}
	p.Curves, p.CurvesScale, p.CurvesOffset, p.CurvesLast = c.curves.arguments()
	p.Lattice, p.LatticeScale, p.LatticeOffset, p.LatticeLast = c.lattice.arguments()
	kernels[min(c.curves.points, 1)][min(c.lattice.points, 1)].Run(f, f.In, f.Out, p)
	return nil
}

func (t table) arguments() (values *convert.Table, scale, offset convert.Vector, last int) {
	if t.points == 0 {
		return unused, scale, offset, 0
	}
	for c := range t.low {
		span := t.high[c] - t.low[c]
		scale[c], offset[c] = float32(1/span), float32(-t.low[c]/span)
	}
	return t.values, scale, offset, t.points - 1
}
