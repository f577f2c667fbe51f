// Package blur implements gpublur, with nothing but the public framework. Programs register it with package plugin.
package blur

import (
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

const (
	// Up to widestSigma, a blur is done as it is. Past that, the picture is shrunk until the blur is smallSigma.
	widestSigma = 3.5
	smallSigma  = 2
	// A blur that spans more than 1/edgeShare of the picture is shrunk only to fineSigma, since shrinking is least exact at the edges.
	edgeShare = 32
	fineSigma = 6
)

// process does a wide blur in three steps: it shrinks the picture, blurs that a little, and enlarges the result, which
// has lost the detail that enlarging cannot bring back.
func process(f *elements.Frame, s settings) error {
	in := f.In
	in.Interlaced = false
	ratio := s.Sigma / smallSigma
	if s.Sigma*edgeShare > float64(min(in.Width, in.Height)) {
		ratio = s.Sigma / fineSigma
	}
	const fewest = 16
	ratio = min(ratio, float64(min(in.Width, in.Height))/fewest)
	if s.Sigma <= widestSigma || ratio < widestSigma/smallSigma {
		f.Convert(in, f.Out, convert.Options{Blur: s.Sigma})
		return nil
	}
	between := in.Picture
	between.Format = deepFormatLike(in.Format)
	between.Width, between.Height = int(math.Round(float64(in.Width)/ratio)), int(math.Round(float64(in.Height)/ratio))
	small, blurred := f.Scratch(between), f.Scratch(between)
	// Shrinking and enlarging each blur by a triangle, whose variance is a sixth of a sample.
	sigma := s.Sigma * math.Sqrt(float64(between.Width*between.Height)/float64(in.Width*in.Height))
	f.Convert(in, small, convert.Options{})
	f.Convert(small, blurred, convert.Options{Blur: math.Sqrt(sigma*sigma - 2.0/6)})
	f.Convert(blurred, f.Out, convert.Options{})
	return nil
}

// deepFormatLike gives a format of 16 bits with the same components and no subsampling. Colours then need no
// converting, and those outside the range of RGB are not clipped.
func deepFormatLike(f convert.Format) convert.Format {
	switch {
	case f.IsRGB():
		return "RGBA64_LE"
	case f.Bits(3) > 0:
		return "AYUV64"
	case f.Bits(1) == 0:
		return "GRAY16_LE"
	}
	return "Y444_16LE"
}
