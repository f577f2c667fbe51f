package compositor

import (
	"cmp"
	"errors"
	"image"
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/fixate"
	"github.com/gstgpu/gstgpu/internal/composition"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// possible is all that the device can take, or with output, all that it can make. The caller releases it.
func (m *mixer) possible(output bool) ref.Caps {
	if output {
		return m.inEveryMemory(core.Video(), true)
	}
	// A picture with a palette cannot be drawn on.
	drawable := m.inEveryMemory(core.Video(), false)
	defer gstcaps.Unref(drawable)
	return gstcaps.Append(m.inEveryMemory(core.InputVideo(), false), gstcaps.WithFeature(drawable, composition.Feature, true))
}

func (m *mixer) inEveryMemory(template string, output bool) ref.Caps {
	plain, err := gstcaps.Parse(template)
	if err != nil {
		return gstcaps.Empty()
	}
	defer gstcaps.Unref(plain)
	woven := core.Woven(plain)
	defer gstcaps.Unref(woven)
	return m.runtime.InEveryMemory(woven, output)
}

// input is a sink pad that has caps.
type input struct {
	caps gstcaps.Entry
	padSettings
}

func (in input) format() convert.Format { return convert.Format(in.caps.Strings("format")[0]) }

func (in input) pixels() int {
	shape := fixate.ShapeOf(in.caps.Structure)
	return shape.Width * shape.Height
}

// leader is the input whose colour and kind of memory the output follows: the first of those with the most pixels.
func leader(inputs []input) input {
	return slices.MaxFunc(inputs, func(a, b input) int { return cmp.Compare(a.pixels(), b.pixels()) })
}

// choose gives the output's fixed caps, or nil. The options are those of the template that downstream allows, and
// downstream is all that it takes. live is the caps that a live mix has now, or nil.
func (m *mixer) choose(inputs []input, options, downstream, live ref.Caps) ref.Caps {
	// A live mix keeps its caps as inputs come and go, since new caps would end a recording downstream.
	if live != nil && !m.placeholder && gstcaps.Within(live, options) {
		return gstcaps.Ref(live)
	}
	s, memory := m.settings.Load(), gstcaps.SystemMemory
	if len(inputs) > 0 {
		memory = leader(inputs).caps.Memory
	}
	drawable := gstcaps.Filter(options, func(one ref.Caps) bool { return !core.FieldsApart(gstcaps.Entries(one)[0].Structure) })
	defer gstcaps.Unref(drawable)
	return core.Fixate(drawable, core.StayOnDevice(m.runtime.Offer(memory, downstream)), func(options []gstcaps.Structure) gstcaps.Structure {
		if len(inputs) > 0 {
			m.placeholder = false
			return s.fixate(inputs, options)
		}
		_, sized := options[0].Int("width")
		m.placeholder = !sized
		s.fixateGeometry(nil, options[0])
		return options[0]
	})
}

func (s settings) fixate(inputs []input, options []gstcaps.Structure) gstcaps.Structure {
	lead := leader(inputs).caps.Structure
	picture, _ := fixate.Picture(lead)
	// Keeping the leader's HDR and gamut matters more than the choice of format. Otherwise a logo with alpha would turn an HDR
	// programme into 8-bit SDR.
	options, _ = fixate.Narrow(options, func(f convert.Format) bool { return fixate.KeepsLight(picture, f, s.Options()) })
	want := commonest(inputs)
	if withAlpha := alphaFormat(inputs); withAlpha != "" {
		var possible bool
		options, possible = fixate.Narrow(options, func(f convert.Format) bool { return fixate.HasFineAlpha(f) || f == withAlpha })
		if possible {
			want = withAlpha
		}
	}
	if gstvideo.TraitsOf(want).Bits < gstvideo.TraitsOf(picture.Format).Bits && fixate.HDR(picture.Colour) {
		want = picture.Format
	}
	like := lead.Copy()
	defer like.Free()
	like.SetString("format", string(want))
	out := fixate.Format(like, options)
	s.fixateGeometry(inputs, out)
	fixate.Colour(lead, out, s.Options())
	return out
}

// commonest is the format that the most pixels have, as in GStreamer's compositor. It is empty when there are no inputs.
func commonest(inputs []input) (best convert.Format) {
	pixels := map[convert.Format]int{}
	for _, in := range inputs {
		if pixels[in.format()] += in.pixels(); pixels[in.format()] > pixels[best] {
			best = in.format()
		}
	}
	return best
}

// alphaFormat is the format that GStreamer's compositor would take for the sake of alpha. It is empty when alpha plays no part.
func alphaFormat(inputs []input) convert.Format {
	f := commonest(slices.DeleteFunc(slices.Clone(inputs), func(in input) bool { return gstvideo.TraitsOf(in.format()).AlphaBits == 0 }))
	if f == "" && slices.ContainsFunc(inputs, func(in input) bool { return in.Operator == add }) {
		return "ARGB"
	}
	return f
}

// fixateGeometry makes the output as large as the inputs reach and as fast as the fastest, if it may.
func (s settings) fixateGeometry(inputs []input, out gstcaps.Structure) {
	par := out.NearestFraction("pixel-aspect-ratio", gstcaps.Fraction{Num: 1, Den: 1})
	reach, rate := image.Pt(1, 1), gstcaps.Fraction{Den: 1}
	for _, in := range inputs {
		into, margin := s.place(&in.padSettings, fixate.ShapeOf(in.caps.Structure), par)
		if into.Empty() {
			continue
		}
		// A picture that hangs over the left or the top still counts with its whole size.
		reach.X = max(reach.X, into.Max.X+margin.X, into.Dx())
		reach.Y = max(reach.Y, into.Max.Y+margin.Y, into.Dy())
		if r, ok := in.caps.Fraction("framerate"); ok && r.Num*rate.Den > rate.Num*r.Den {
			rate = r
		}
	}
	if rate.Num == 0 {
		rate.Num = 25
	}
	out.SetFraction("pixel-aspect-ratio", par)
	out.SetInt("width", out.NearestInt("width", min(reach.X, convert.MaxSize)))
	out.SetInt("height", out.NearestInt("height", min(reach.Y, convert.MaxSize)))
	out.SetFraction("framerate", out.NearestFraction("framerate", rate))
	// A progressive frame is also a pair of fields that show the same moment.
	modes, allowed := []string{"progressive", "mixed", "interleaved"}, out.Strings("interlace-mode")
	first := slices.IndexFunc(modes, func(mode string) bool { return slices.Contains(allowed, mode) })
	out.SetString("interlace-mode", modes[max(first, 0)])
}

// adapt rewrites an input's caps before the parent class sees them, as that class keeps only the GstVideoInfo that it parses
// from them. The interlacing fields are removed: every input is drawn as a progressive picture, and the parent class would
// refuse inputs whose modes differ. A partly unknown colorimetry is spelt out in full, or that class would lose it.
func (m *mixer) adapt(caps ref.Caps) {
	s := gstcaps.Entries(caps)[0]
	s.Remove("interlace-mode", "field-order")
	if p, err := gstvideo.Picture(caps); err == nil && s.Has("colorimetry") {
		m.runtime.WarnOfGuess(caps)
		if name := gstvideo.Colorimetry(p.Colour, gstvideo.TraitsOf(p.Format)); name != "" {
			s.SetString("colorimetry", name)
		}
	}
}

// refusal says why downstream takes nothing that the element can make. It is nil if there is something.
func (m *mixer) refusal(downstream ref.Caps) error {
	possible := m.possible(true)
	defer gstcaps.Unref(possible)
	if gstcaps.Overlap(possible, downstream) {
		return nil
	}
	if mismatch := core.MismatchOf(possible, downstream); mismatch != nil {
		return mismatch.Ungivable(nil)
	}
	return errNotNegotiated
}

var errNotNegotiated = report.Format.Wrap(errors.New("not negotiated: the elements downstream cannot agree on caps, and GST_DEBUG=3 may show why"))
