// Package warp implements gpuwarp, with nothing but the public framework. Programs register it with package plugin.
package warp

import (
	_ "embed"
	"fmt"
	"math"
	"reflect"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements"
)

type lens int

const fisheye lens = 1

type settings struct {
	Matrix      []float64       `doc:"9 numbers that take the input to the output, row by row, as for OpenCV's warpPerspective; with neither this nor camera, the picture is centred"`
	Angle       float64         `doc:"Degrees to turn the result clockwise, about the output's centre"`
	Camera      []float64       `doc:"The camera matrix of an OpenCV calibration: its 9 numbers, or fx fy cx cy"`
	NewCamera   []float64       `doc:"The camera matrix of the undistorted picture; unset is camera"`
	Distortion  []float64       `doc:"OpenCV's coefficients: 4, 5, 8 or 12 for a pinhole lens, and 4 for a fisheye"`
	Lens        lens            `doc:"The model that camera and distortion were calibrated for" enum:"pinhole,fisheye"`
	BorderColor elements.Colour `doc:"The colour where the input does not reach, as 0xAARRGGBB"`
	Antialias   bool            `doc:"Widen the filter where the picture shrinks; false is OpenCV's plain bilinear"`
}

// Element is gpuwarp.
var Element elements.Element = elements.Processor[settings]{
	Name: "gpuwarp", Description: "Perspective, rotation and lens undistortion", Author: "The gstgpu authors",
	Settings:   settings{BorderColor: 0xff000000, Antialias: true},
	Check:      check,
	MakesAlpha: func(s settings) bool { return s.BorderColor>>24 != 0xff },
	Size:       func(settings, elements.Video) (int, int) { return 0, 0 },
	Passes:     func(s settings, _ elements.Video) bool { return len(s.Matrix)+len(s.Camera) == 0 && s.Angle == 0 },
	New:        func() elements.Instance[settings] { return new(warper) },
}

//go:embed warp.cu
var source string

type params struct {
	// X, Y and W are the rows of the mapping's matrix.
	X, Y, W convert.Vector
	// Camera is fx, fy, cx, cy. Radial is k1 to k4, Rest is k5, k6, p1, p2, and Prism is s1 to s4.
	Camera, Radial, Rest, Prism convert.Vector
	Skew                        float64
	// Shrunk is the size of the picture that is read, as shares of the input's.
	ShrunkX, ShrunkY float64
	Border           elements.Colour
}

// kernels is indexed by the mapping's model, and by whether the filter widens.
var kernels = func() (all [3][2]elements.Kernel[params]) {
	for i := range 6 {
		all[i/2][i%2].Name, all[i/2][i%2].Source = "warp.cu", fmt.Sprintf("// reach = 0\n#define MODEL %d\n#define WIDENS %d\n%s", i/2, i%2, source)
	}
	return
}()

// warper keeps what it has worked out, for as long as the settings and the output's size stay.
type warper struct {
	settings     settings
	out          convert.Picture
	mapping      mapping
	least, worst float64
}

const (
	// mildest is the shrinking that bilinear filtering takes with no aliasing to speak of.
	mildest = 1.02
	// A picture that shrinks everywhere by more than this is first scaled down, which is faster than a wide filter.
	scaleFirst = 3
)

func (w *warper) Process(f *elements.Frame, s settings) error {
	if w.out != f.Out.Picture || !reflect.DeepEqual(w.settings, s) {
		w.settings, w.out, w.mapping = s, f.Out.Picture, newMapping(s, f.In.Picture, f.Out.Picture)
		w.least, w.worst = w.mapping.shrinking()
	}
	in, widens := f.In, 0
	if s.Antialias && w.worst > mildest {
		widens = 1
	}
	switch {
	case widens == 1 && w.least > scaleFirst:
		// Each pixel of the output still has two of these across it, so the two filters blur little more than one.
		in = inRGB(f, "RGBA64_LE", int(math.Ceil(2*float64(in.Width)/w.least)), int(math.Ceil(2*float64(in.Height)/w.least)))
	case in.Format.Planes() == 1 && in.Format.IsRGB() || in.Format.Bits(1) == 0:
		// A pixel is one read already. In any other format it is up to nine, for each tap of the filter.
	case in.Format.Bits(0) <= 8 && in.Format.Bits(3) == 0:
		in = inRGB(f, "RGB10A2_LE", in.Width, in.Height)
	default:
		in = inRGB(f, "RGBA64_LE", in.Width, in.Height)
	}
	p := w.mapping.params()
	p.Border, p.ShrunkX, p.ShrunkY = s.BorderColor, float64(in.Width)/float64(f.In.Width), float64(in.Height)/float64(f.In.Height)
	kernels[w.mapping.model][widens].Run(f, in, f.Out, p)
	f.Moves(w.mapping.forward)
	return nil
}

// inRGB gives a copy of the frame's input in an RGB format.
func inRGB(f *elements.Frame, format convert.Format, width, height int) elements.Picture {
	from, to := f.In, f.In.Picture
	to.Format, to.Width, to.Height, to.Colour.FullRange = format, width, height, true
	from.Interlaced, to.Interlaced = false, false
	copied := f.Scratch(to)
	f.Convert(from, copied, convert.Options{})
	return copied
}
