package fixate

import (
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
)

const (
	colorimetry = "colorimetry"
	chromaSite  = "chroma-site"
)

var hdrFields = []string{"mastering-display-info", "content-light-level"}

// HDR reports whether a colour is PQ or HLG.
func HDR(c convert.Colour) bool {
	return c.Transfer == convert.TransferPQ || c.Transfer == convert.TransferHLG
}

// KeepsLight reports whether a picture keeps its HDR and its wide gamut in a format, where downstream leaves that open. HDR is
// kept only in more than 8 bits, or in YUV if the input itself had no more than 8. 8-bit RGB is shown as sRGB whatever its caps
// say, by image files and screens alike.
func KeepsLight(from convert.Picture, format convert.Format, o convert.Options) bool {
	source, target := gstvideo.TraitsOf(from.Format), gstvideo.TraitsOf(format)
	switch {
	case target.Bits > 8 || format == from.Format:
		return true
	case HDR(from.Colour):
		return source.Bits <= 8 && !target.RGB && !target.Gray
	}
	remaps := (o.RemapWideGamut || o.RemapPrimaries) && from.Colour.Primaries.Wide()
	return !remaps || !target.RGB || source.RGB && source.Bits <= 8
}

// Colour fixes the colorimetry and chroma siting of out, whose format and size are fixed, to as much
// of the input's as downstream and [KeepsLight] allow.
func Colour(in, out gstcaps.Structure, o convert.Options) {
	from, ok := Picture(in)
	bare := out.Copy()
	defer bare.Free()
	bare.Remove(colorimetry, chromaSite)
	assumed, ok2 := Picture(bare)
	if !ok || !ok2 {
		return // setting the caps says what is wrong
	}
	source, target := gstvideo.TraitsOf(from.Format), gstvideo.TraitsOf(assumed.Format)

	want := from.Colour
	if source.RGB != target.RGB || source.Gray != target.Gray {
		want.Matrix, want.FullRange = assumed.Colour.Matrix, assumed.Colour.FullRange
		if want.Primaries == convert.PrimariesBT2020 && !target.Gray {
			want.Matrix = convert.MatrixBT2020
		}
	}
	switch {
	case KeepsLight(from, assumed.Format, o):
	case HDR(want):
		want = assumed.Colour
	default:
		want.Primaries = convert.PrimariesBT709
	}
	name, usual := gstvideo.Colorimetry(want, target), gstvideo.Colorimetry(assumed.Colour, target)
	stated := in.Strings(colorimetry)
	// What we had to guess is spelt out for the next element, unless the frames can pass through as they are.
	untouched := from.Format == assumed.Format && from.Width == assumed.Width && from.Height == assumed.Height
	if len(stated) > 0 && name == gstvideo.Colorimetry(from.Colour, source) && (untouched || !guessed(in)) {
		name = stated[0]
	}
	// An input without the field gives an output without it, unless the default, which depends on the size, would be wrong.
	silent := len(stated) == 0 && (name == usual || source.RGB != target.RGB || source.Gray != target.Gray)
	switch allowed := out.Strings(colorimetry); {
	case len(allowed) > 0:
		out.SetString(colorimetry, closest(bare, allowed, name, want))
	case !silent && name != "":
		out.SetString(colorimetry, name)
	}

	if source.Subsampled() && target.Subsampled() {
		site(in, out, from.Colour)
	}
	if to, _ := Picture(out); HDR(to.Colour) && to.Colour.Transfer == from.Colour.Transfer {
		for _, field := range hdrFields {
			if !out.Has(field) {
				out.CopyFields(in, field)
			}
		}
	} else if HDR(from.Colour) && !HDR(to.Colour) {
		out.Remove(hdrFields...)
	}
}

// closest picks the allowed colorimetry that is nearest to the wanted colour, putting HDR first and gamut second. It uses trial
// as scratch space, and overwrites its colorimetry.
func closest(trial gstcaps.Structure, allowed []string, name string, want convert.Colour) string {
	if slices.Contains(allowed, name) {
		return name
	}
	distance := func(name string) []int {
		trial.SetString(colorimetry, name)
		p, _ := Picture(trial)
		c := p.Colour
		return []int{
			count(HDR(c) != HDR(want)), count(HDR(c) && c.Transfer != want.Transfer), count(c.Primaries != want.Primaries),
			count(c.Matrix != want.Matrix), count(c.FullRange != want.FullRange), count(c.Transfer != want.Transfer),
		}
	}
	return slices.MinFunc(allowed, func(a, b string) int { return slices.Compare(distance(a), distance(b)) })
}

// site keeps the input's chroma siting if it may.
func site(in, out gstcaps.Structure, from convert.Colour) {
	name := gstvideo.ChromaSite(from)
	if stated := in.Strings(chromaSite); len(stated) > 0 {
		name = stated[0]
	} else if to, _ := Picture(out); !out.Has(chromaSite) && gstvideo.ChromaSite(to.Colour) == name {
		return
	}
	if !out.Has(chromaSite) || slices.Contains(out.Strings(chromaSite), name) {
		out.SetString(chromaSite, name)
	}
}

// Picture reads a structure, with the first value of each field that is still open.
func Picture(s gstcaps.Structure) (convert.Picture, bool) {
	caps := gstcaps.Fixed(gstcaps.Entry{Structure: s, Memory: gstcaps.SystemMemory})
	defer gstcaps.Unref(caps)
	p, err := gstvideo.Picture(caps)
	return p, err == nil
}

func guessed(s gstcaps.Structure) bool {
	caps := gstcaps.Fixed(gstcaps.Entry{Structure: s, Memory: gstcaps.SystemMemory})
	defer gstcaps.Unref(caps)
	return gstvideo.Guess(caps) != nil
}
