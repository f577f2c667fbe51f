// Package blur implements gpublur, with nothing but the public framework. Programs register it with package plugin.
package blur

import (
	_ "embed"
	"fmt"
	"math"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements"
)

type settings struct {
	Sigma float64 `doc:"The Gaussian's standard deviation in pixels; 0 passes frames through" range:"0,256"`
}

// Element is gpublur.
var Element elements.Element = elements.Processor[settings]{
	Name: "gpublur", Description: "Gaussian blur, at a cost that hardly grows with sigma", Author: "The gstgpu authors",
	Settings: settings{Sigma: 2},
	Passes:   func(s settings, _ elements.Video) bool { return s.Sigma == 0 },
	New:      elements.Stateless(process),
}

//go:embed blur.cu
var source string

type params struct{ Sigma float64 }

// line is the kernels that blur across and down.
type line [2]*elements.Kernel[params]

// lineOf gives kernels that reach so far, or with 0, as far as any sigma needs.
func lineOf(radius int) (l line) {
	for down := range l {
		l[down] = &elements.Kernel[params]{Name: "blur.cu", Source: fmt.Sprintf("// reach = %d\n#define RADIUS %[1]d\n#define DOWN %d\n%s", radius, down, source)}
	}
	return l
}

var short, long, anyLength = lineOf(longRadius / 2), lineOf(longRadius), lineOf(0)

const (
	// longRadius is three times widestSigma, past which a Gaussian has next to no weight.
	longRadius  = 6
	widestSigma = 2
	// A blur that spans more than 1/edgeShare of the picture is shrunk only to fineSigma, since shrinking is least exact at the edges.
	edgeShare = 32
	fineSigma = 6
)

// process blurs a small sigma as it is. For a larger one it shrinks the picture until the sigma is small, and enlarges
// the result, which has lost the detail that enlarging cannot bring back.
func process(f *elements.Frame, s settings) error {
	in, out := f.In, f.Out
	in.Interlaced = false
	between := in.Picture
	between.Format, between.Colour.FullRange = "RGBA64_LE", true

	kernels, ratio := long, s.Sigma/widestSigma
	switch {
	case s.Sigma <= widestSigma/2:
		kernels = short
	case s.Sigma > widestSigma && s.Sigma*edgeShare > float64(min(in.Width, in.Height)):
		kernels, ratio = anyLength, s.Sigma/fineSigma
	}
	sigma := [2]float64{s.Sigma, s.Sigma}
	if ratio > 1 {
		between.Width, sigma[0] = shrunk(in.Width, ratio, s.Sigma)
		between.Height, sigma[1] = shrunk(in.Height, ratio, s.Sigma)
		small := f.Scratch(between)
		f.Convert(in, small, convert.Options{})
		in, out = small, small
	}
	half := f.Scratch(between)
	kernels[0].Run(f, in, half, params{sigma[0]})
	kernels[1].Run(f, half, out, params{sigma[1]})
	if ratio > 1 {
		f.Convert(out, f.Out, convert.Options{})
	}
	return nil
}

// shrunk gives a length after shrinking, and the sigma that is still wanted at that size. Shrinking and enlarging each
// blur by a triangle, whose variance is a sixth of a sample.
func shrunk(length int, ratio, sigma float64) (int, float64) {
	const fewest = 16
	small := max(int(float64(length)/ratio), min(length, fewest))
	if small == length {
		return small, sigma
	}
	sigma *= float64(small) / float64(length)
	return small, math.Sqrt(sigma*sigma - 2.0/6)
}
