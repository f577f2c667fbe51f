package main

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
)

// variants holds the properties of gpuconvertscale and gpucompositor that change the generated code. Crops and turns do not
// change it. Sizes only add faster special programs, which a device can do without.
type variants struct {
	sizes          [][2]image.Point // in and out
	options        convert.Options
	antialias, hdr bool
}

func choice[T any](flags *flag.FlagSet, value *T, name, usage string, choices map[string]T) {
	names := strings.Join(slices.Sorted(maps.Keys(choices)), ", ")
	flags.Func(name, usage+": `one` of "+names, func(text string) error {
		chosen, ok := choices[text]
		if !ok {
			return fmt.Errorf("use one of %s", names)
		}
		*value = chosen
		return nil
	})
}

func (v *variants) define(flags *flag.FlagSet) {
	choice(flags, &v.options.Method, "method", "the element's method", map[string]convert.Method{
		"nearest": convert.Nearest, "bilinear": convert.Bilinear, "bicubic": convert.Bicubic,
		"lanczos": convert.Lanczos, "area": convert.Area,
		"nearest-neighbour": convert.Nearest, "bilinear2": convert.Bilinear, "catrom": convert.Bicubic, "4-tap": convert.FourTap,
		"sinc": convert.Sinc, "hermite": convert.Hermite, "spline": convert.Spline, "mitchell": convert.Mitchell,
	})
	choice(flags, &v.options.ToneMapping, "tone-mapping", "the element's tone-mapping", map[string]convert.ToneMapping{
		"auto": convert.ToneAuto, "bt2390": convert.ToneBT2390, "hable": convert.ToneHable, "clip": convert.ToneClip,
	})
	flags.Func("size", "also store the faster program, if there is one, for `WxH:WxH` in and out", func(text string) error {
		var in, out image.Point
		if _, err := fmt.Sscanf(text+"\n", "%dx%d:%dx%d\n", &in.X, &in.Y, &out.X, &out.Y); err != nil {
			return errors.New("write it as 3840x2160:1920x1080")
		}
		v.sizes = append(v.sizes, [2]image.Point{in, out})
		return nil
	})
	flags.BoolVar(&v.antialias, "antialias", true, "the element's antialias")
	flags.BoolVar(&v.options.Dither, "dither", false, "the element's dither")
	flags.BoolVar(&v.hdr, "hdr", false, "also cover PQ and HLG input with SDR output")
}

// programs gives the distinct programs that conversions such as NV12:RGBA or NV12,I420:RGBA may need, whatever
// matrix, range, gamut and chroma siting the caps turn out to have.
func (v *variants) programs(conversions []string, t rtc.Target) ([]rtc.Program, error) {
	var programs []rtc.Program
	seen := map[string]bool{}
	for _, conversion := range conversions {
		in, out, ok := strings.Cut(conversion, ":")
		if !ok {
			return nil, usageError(fmt.Sprintf("%q is not a conversion: write IN:OUT, as in NV12:RGBA", conversion))
		}
		for _, plan := range v.plans(strings.Split(in, ","), strings.Split(out, ",")) {
			needed, err := v.sized(plan, vendors[t.Kind()])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", conversion, err)
			}
			for _, p := range needed {
				if !seen[p.Source] {
					seen[p.Source] = true
					programs = append(programs, p)
				}
			}
		}
	}
	return programs, nil
}

var vendors = map[rtc.Kind]device.Vendor{rtc.NVRTC: device.NVIDIA, rtc.HIPRTC: device.AMD, rtc.HostC: device.CPU}

// sized gives the programs for the plan at any size, those for each of the sizes asked for, and those that draw its
// input as a layer of any mix.
func (v *variants) sized(plan convert.Plan, vendor device.Vendor) (programs []rtc.Program, err error) {
	layer := convert.Layer{In: plan.In, Into: image.Rect(0, 0, plan.Out.Width, plan.Out.Height), Alpha: 1}
	scene := convert.Scene{Out: plan.Out, Layers: []convert.Layer{layer}, Options: plan.Options}
	scene.Dither = false // gpucompositor has none
	works := []convert.Work{plan, scene, convert.Scene{Out: plan.Out}}
	for _, size := range v.sizes {
		plan.In.Width, plan.In.Height, plan.Out.Width, plan.Out.Height = size[0].X, size[0].Y, size[1].X, size[1].Y
		works = append(works, plan)
	}
	for _, w := range works {
		needed, err := convert.Programs(w, vendor)
		if err != nil {
			return nil, err
		}
		programs = append(programs, needed...)
	}
	return programs, nil
}

func (v *variants) plans(in, out []string) []convert.Plan {
	sdr := convert.Colour{Matrix: convert.MatrixBT709, Transfer: convert.TransferBT709, Primaries: convert.PrimariesBT709}
	otherMatrix, wide, srgb := sdr, sdr, sdr
	otherMatrix.Matrix, wide.Primaries, srgb.Transfer = convert.MatrixBT601, convert.PrimariesBT2020, convert.TransferSRGB
	inputs := []convert.Colour{sdr, otherMatrix, wide}
	if v.hdr {
		for _, transfer := range []convert.Transfer{convert.TransferPQ, convert.TransferHLG} {
			inputs = append(inputs, convert.Colour{Matrix: convert.MatrixBT2020, Transfer: transfer, Primaries: convert.PrimariesBT2020})
		}
	}
	options := v.options
	options.NoAntialias, options.RemapWideGamut = !v.antialias, true
	var plans []convert.Plan
	for _, from := range pictures(in, inputs...) {
		for _, to := range pictures(out, sdr, srgb) {
			plans = append(plans, convert.Plan{In: from, Out: to, Options: options})
		}
	}
	return plans
}

// pictures gives each format in each colour, with JPEG, MPEG-2 and top-left chroma siting.
func pictures(formats []string, colours ...convert.Colour) []convert.Picture {
	var all []convert.Picture
	for _, format := range formats {
		for _, colour := range colours {
			for siting := range 3 {
				colour.CositedX, colour.CositedY = siting > 0, siting > 1
				all = append(all, convert.Picture{Format: convert.Format(format), Width: 64, Height: 64, Colour: colour})
			}
		}
	}
	return all
}
