package elements

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/fixate"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
)

// This file negotiates for a processor. Its methods are for any thread.

const (
	rateField      = "framerate"
	interlaceField = "interlace-mode"
	anyRate        = "[0/1,2147483647/1]"
)

// videoOf reads a structure, and reports whether that describes one stream rather than a choice.
func videoOf(s gstcaps.Structure) (v Video, fixed bool) {
	_, hasWidth := s.Int("width")
	_, hasHeight := s.Int("height")
	rate, hasRate := s.Fraction(rateField)
	if !hasWidth || !hasHeight || len(s.Strings("format")) != 1 || len(s.Strings(interlaceField)) > 1 || !hasRate && s.Has(rateField) {
		return v, false
	}
	picture, ok := fixate.Picture(s)
	return Video{picture, Rate{rate.Num, max(rate.Den, 1)}}, ok
}

func (p *processor[S]) passes(s S, in Video) bool { return p.Passes != nil && p.Passes(s, in) }

// rates gives the frame rates that the output can have, in lowest terms.
func (p *processor[S]) rates(s S, in Video) (all []*big.Rat) {
	listed := []Rate{in.Rate}
	if !p.passes(s, in) {
		listed = p.Rates(s, in)
	}
	for _, r := range listed {
		if r.Num >= 0 && r.Den > 0 {
			all = append(all, big.NewRat(int64(r.Num), int64(r.Den)))
		}
	}
	return all
}

// setRates sets the rate to a list of those that caps can hold, or to any if there are none.
func setRates(s gstcaps.Structure, rates []*big.Rat) {
	var items []string
	for _, r := range rates {
		if r.Num().BitLen() < 32 && r.Denom().BitLen() < 32 && !slices.Contains(items, r.String()) {
			items = append(items, r.String())
		}
	}
	switch len(items) {
	case 0:
		s.Set(rateField + "=" + anyRate)
	case 1:
		s.Set(rateField + "=(fraction)" + items[0])
	default:
		s.Set(rateField + "=(fraction){" + strings.Join(items, ",") + "}")
	}
}

// inputRates gives the input frame rates that lead to the output's rate, so that a source with a choice picks one of them. That
// is possible only if [Processor.Rates] multiplies the rate by fixed factors, which is tested by asking it about 1 and 7 frames
// a second. Otherwise the result is nil. kinds lists the values of Interlaced to try.
func (p *processor[S]) inputRates(s S, out gstcaps.Structure, kinds ...bool) (rates []*big.Rat) {
	rate, ok := out.Fraction(rateField)
	if !ok || rate.Num <= 0 {
		return nil
	}
	wanted, probe := big.NewRat(int64(rate.Num), int64(rate.Den)), big.NewRat(7, 1)
	for _, interlaced := range kinds {
		picture := convert.Picture{Interlaced: interlaced}
		factors := p.rates(s, Video{picture, Rate{1, 1}})
		multiplies := func(factor, r *big.Rat) bool { return factor.Sign() > 0 && r.Quo(r, probe).Cmp(factor) == 0 }
		if !slices.EqualFunc(factors, p.rates(s, Video{picture, Rate{7, 1}}), multiplies) {
			return nil
		}
		for _, factor := range factors {
			rates = append(rates, factor.Quo(wanted, factor))
		}
	}
	return rates
}

// Other implements [base.Behaviour]. Upstream of a deinterlacer, it gives the interlaced inputs.
func (p *processor[S]) Other(caps gstcaps.Structure, downstream bool) {
	if !downstream && p.Deinterlaces {
		p.other(caps, false, true)
		caps.Set(interlaceField + "={interleaved,mixed}")
		return
	}
	p.other(caps, downstream, true, false)
}

// Branches implements [base.Brancher].
func (p *processor[S]) Branches() bool { return p.Deinterlaces }

// OtherInput implements [base.Brancher], with the progressive inputs.
func (p *processor[S]) OtherInput(caps gstcaps.Structure) {
	p.other(caps, false, false)
	caps.SetString(interlaceField, "progressive")
}

func (p *processor[S]) other(caps gstcaps.Structure, downstream bool, interlaced ...bool) {
	s := p.settings.settings.Load()
	in, known := videoOf(caps)
	known = known && downstream
	switch {
	case p.Rates == nil:
	case known:
		setRates(caps, p.rates(s, in))
	case downstream:
		caps.Set(rateField + "=" + anyRate)
	default:
		setRates(caps, p.inputRates(s, caps, interlaced...))
	}
	if p.Size != nil {
		size := fmt.Sprintf("width=[1,%d],height=[1,%[1]d]", convert.MaxSize)
		if known {
			if width, height := p.Size(s, in); width != 0 || height != 0 {
				size = fmt.Sprintf("width=%d,height=%d", int32(width), int32(height))
			}
		}
		caps.Set(size)
	}
	switch {
	case !p.Deinterlaces, known && p.passes(s, in):
	case known:
		caps.Remove(fixate.FieldOrder)
		caps.SetString(interlaceField, "progressive")
	default:
		caps.Remove(interlaceField, fixate.FieldOrder)
	}
	if !p.SameFormat {
		fixate.OpenFormat(caps)
	}
}

// Fixate implements [base.Behaviour].
func (p *processor[S]) Fixate(in gstcaps.Structure, options []gstcaps.Structure) gstcaps.Structure {
	if p.MakesAlpha != nil && p.MakesAlpha(p.settings.settings.Load()) && core.AlphaIsBlended(p.element.Ref()) {
		options, _ = fixate.Narrow(options, fixate.HasFineAlpha)
	}
	out := fixate.Format(in, options)
	if p.Size != nil {
		shape := fixate.ShapeOf(in)
		if !in.Has("pixel-aspect-ratio") {
			out.SetFraction("pixel-aspect-ratio", shape.PAR)
		}
		fixate.Size(shape, out)
	}
	if video, known := videoOf(in); known && p.Rates != nil {
		for _, r := range p.rates(p.settings.settings.Load(), video) {
			if want := (gstcaps.Fraction{Num: int(r.Num().Int64()), Den: int(r.Denom().Int64())}); out.NearestFraction(rateField, want) == want {
				out.SetFraction(rateField, want)
				break
			}
		}
	}
	fixate.Colour(in, out, p.element.Light())
	return out
}

// Idle implements [base.Behaviour]. It depends on the input, which IdleFor is given.
func (*processor[S]) Idle() bool { return false }

// IdleFor implements [base.Idler].
func (p *processor[S]) IdleFor(caps gstcaps.Structure) bool {
	in, known := videoOf(caps)
	return known && p.passes(p.settings.settings.Load(), in)
}
