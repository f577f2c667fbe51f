// Package deinterlace implements gpudeinterlace, with nothing but the public framework. Programs register it with package plugin.
package deinterlace

import (
	_ "embed"

	"github.com/gstgpu/gstgpu/elements"
)

// All the enums except method are numbered as those of GStreamer's deinterlace are.
type (
	mode   int
	fields int
	order  int
	method int
)

const (
	forced mode = iota + 1
	disabled
)

const (
	allFields fields = iota
	topFields
	bottomFields
	autoFields
)

const (
	topFirst order = iota + 1
	bottomFirst
)

const bob method = 1

type settings struct {
	Mode   mode   `doc:"Which frames to deinterlace: auto follows the caps and flags" enum:"auto,interlaced,disabled,auto-strict" caps:"true"`
	Fields fields `doc:"Which fields become frames; auto takes all, unless downstream asks for the input's rate" enum:"all,top,bottom,auto" caps:"true"`
	Tff    order  `doc:"Which field is the earlier: auto follows the caps and flags" enum:"auto,tff,bff"`
	Method method `doc:"adaptive keeps still areas whole, and waits for the next frame; bob reads one field alone" enum:"adaptive,bob"`
}

// Element is gpudeinterlace.
var Element elements.Element = elements.Processor[settings]{
	Name: "gpudeinterlace", Description: "Makes interlaced video progressive", Author: "The gstgpu authors",
	SameFormat: true, Deinterlaces: true,
	Passes: func(s settings, in elements.Video) bool { return !s.takes(in.Interlaced) },
	Window: func(s settings) (int, int) {
		if s.Method == bob {
			return 0, 0
		}
		return 1, 1
	},
	Rates: func(s settings, in elements.Video) []elements.Rate {
		double := elements.Rate{Num: 2 * in.Rate.Num, Den: in.Rate.Den}
		return map[fields][]elements.Rate{allFields: {double}, topFields: {in.Rate}, bottomFields: {in.Rate}, autoFields: {double, in.Rate}}[s.Fields]
	},
	Outputs: func(s settings, in elements.Picture, from, to elements.Rate) int {
		if s.takes(in.Interlaced) && (s.Fields == allFields || s.Fields == autoFields && (from != to || from.Num == 0)) {
			return in.Fields
		}
		return 1
	},
	New: elements.Stateless(process),
}

func (s settings) takes(interlaced bool) bool {
	return s.Mode == forced || interlaced && s.Mode != disabled
}

//go:embed deinterlace.cu
var source string

type bobParams struct {
	// Kept is the field's first row.
	Kept int
}

type adaptiveParams struct {
	Kept int
	// Before and After hold the fields one period earlier and later, which have the missing rows. Previous and Next hold the
	// fields two periods earlier and later, which have the same rows as the kept field.
	Before, After, Previous, Next elements.Picture
}

var (
	bobKernel      = elements.Kernel[bobParams]{Name: "deinterlace.cu", Source: "#define ADAPTIVE 0\n" + source}
	adaptiveKernel = elements.Kernel[adaptiveParams]{Name: "deinterlace.cu", Source: "#define ADAPTIVE 1\n" + source}
)

func process(f *elements.Frame, s settings) error {
	if !s.takes(f.In.Interlaced) {
		return nil
	}
	first := 1
	if s.Tff == topFirst || s.Tff != bottomFirst && f.In.TopFirst {
		first = 0
	}
	// A third output is the first field again.
	kept := (first + f.Part) % 2
	if (s.Fields == topFields || s.Fields == bottomFields) && f.In.Fields > 1 {
		kept = int(s.Fields - topFields)
	}
	if s.Method == bob || f.In.Fields == 1 {
		bobKernel.Run(f, f.In, f.Out, bobParams{kept})
		return nil
	}
	previous, hasPrevious := f.At(-1)
	next, hasNext := f.At(1)
	switch {
	case !hasPrevious && !hasNext:
		// Nothing tells a still area from a moving one.
		bobKernel.Run(f, f.In, f.Out, bobParams{kept})
		return nil
	case !hasPrevious:
		previous = next
	case !hasNext:
		next = previous
	}
	p := adaptiveParams{Kept: kept, Before: f.In, After: next, Previous: previous, Next: next}
	if kept == first && f.Part < 2 {
		p.Before, p.After = previous, f.In
	}
	adaptiveKernel.Run(f, f.In, f.Out, p)
	return nil
}
