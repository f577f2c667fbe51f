package core

// #include "core.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// This file says why caps were refused, which GStreamer's "not negotiated" does not.

// Mismatch describes how an element's caps differ from a neighbour's, by the pair of structures that come closest to matching.
// It borrows those structures from the two caps.
type Mismatch struct {
	kind         string // the neighbour's media type and features, if they are not ours
	ours, theirs gstcaps.Structure
	fields       []string
}

// MismatchOf compares the two. It is nil if they overlap, or if either allows nothing.
func MismatchOf(ours, theirs ref.Caps) (nearest *Mismatch) {
	if gstcaps.Overlap(ours, theirs) {
		return nil
	}
	distance := func(m *Mismatch) int { return 2*len(m.fields) + 3*min(len(m.kind), 1) }
	for j, b := range gstcaps.Entries(theirs) {
		for i, a := range gstcaps.Entries(ours) {
			m := &Mismatch{ours: a.Structure, theirs: b.Structure, fields: a.Conflicts(b.Structure)}
			mine, other := gstcaps.Features(ours, i), gstcaps.Features(theirs, j)
			if a.Name() != b.Name() || mine != other && mine != gstcaps.AnyFeatures && other != gstcaps.AnyFeatures {
				m.kind = fmt.Sprintf("%s(%s)", b.Name(), other)
			}
			if nearest == nil || distance(m) < distance(nearest) {
				nearest = m
			}
		}
	}
	return nearest
}

// cure is the advice for a mismatch in one caps field. untaken is for an input value that the element does not take. kept is
// for a field that the element leaves unchanged, when downstream wants another value. unmade is for a value that downstream
// wants and the element cannot make.
type cure struct{ untaken, kept, unmade string }

var (
	sizeCure = cure{
		fmt.Sprintf("crop or scale it first, to at most %d a side", convert.MaxSize),
		"put gpuscale after this element",
		fmt.Sprintf("ask for at most %d a side, or put videoscale after this element", convert.MaxSize),
	}
	colourCure = cure{"put videoconvert before this element", "put gpuconvert after this element", "put videoconvert after this element"}
	tensorCure = cure{
		kept: "set the properties of gputensor to match", unmade: "set the properties width, height, layout, regions and type to match",
	}
	cures = map[string]cure{
		"width": sizeCure, "height": sizeCure, "pixel-aspect-ratio": sizeCure,
		"format": colourCure, "colorimetry": colourCure, "chroma-site": colourCure,
		"dims": tensorCure, "type": tensorCure,
		"framerate": {kept: "put videorate before this element"},
		"interlace-mode": {
			"put deinterlace before this element", "put deinterlace before this element", "put interlace after this element",
		},
		"field-order": {
			kept:   "put deinterlace before this element, or crop one row from the top with gpuscale",
			unmade: "a vertical flip or an odd crop swaps the fields, so ask for the other order or crop one more row",
		},
	}
)

// Untaken says why the element cannot work on the neighbour's caps, which came from upstream.
func (m *Mismatch) Untaken() error {
	var reasons []string
	for _, field := range m.fields {
		reasons = append(reasons, fmt.Sprintf("cannot work on %s=%s: %s", field, m.theirs.Text(field), cmp.Or(cures[field].untaken, "change that upstream")))
	}
	if m.kind != "" {
		reasons = append(reasons, "cannot work on "+m.kind+": ask upstream for video/x-raw with no other features")
	}
	return report.Format.Wrap(errors.New(strings.Join(reasons, "; ")))
}

// Ungivable says why the element cannot make the neighbour's caps, which came from downstream, out of any of the inputs.
func (m *Mismatch) Ungivable(inputs []gstcaps.Entry) error {
	var reasons []string
	for _, field := range m.fields {
		have, want, c := m.ours.Text(field), m.theirs.Text(field), cures[field]
		what, advice := fmt.Sprintf("give %s=%s", field, want), c.unmade
		if slices.ContainsFunc(inputs, func(in gstcaps.Entry) bool { return in.Text(field) == have }) {
			if what = fmt.Sprintf("change %s from %s to %s", field, have, want); have != "progressive" {
				advice = c.kept
			}
		}
		reasons = append(reasons, fmt.Sprintf("cannot %s, which downstream asks for: %s", what, cmp.Or(advice, "take that field out of its caps")))
	}
	if m.kind != "" {
		reasons = append(reasons, "cannot give "+m.kind+" with these fields, which downstream asks for: ask for system memory, and convert after this element")
	}
	return report.Format.Wrap(errors.New(strings.Join(reasons, "; ")))
}

// Outlook is how likely a refusal is to end the stream. core.h has the values.
type Outlook C.GstGpuOutlook

// Tell logs why caps were refused, and posts that as a warning unless the neighbour may only be trying them out,
// as it does with kinds of memory all the time. It is for any thread.
func (r *Runtime) Tell(m *Mismatch, why error, outlook Outlook) {
	report.Warnf(r.el, "%v", why)
	if outlook == C.GSTGPU_STUCK || outlook == C.GSTGPU_OFFERED && m.kind == "" {
		r.Warn(why)
	}
}

// ExplainInput tells the user why the offered caps are refused by an element that can work on the caps taken. It reports
// whether it found a mismatch to explain.
func (r *Runtime) ExplainInput(taken, offered ref.Caps, outlook Outlook) bool {
	taken = Woven(taken)
	defer gstcaps.Unref(taken)
	m := MismatchOf(taken, offered)
	if m != nil {
		r.Tell(m, m.Untaken(), outlook)
	}
	return m != nil
}

// Woven returns a copy of template caps, limited to video that is progressive or has both fields in one frame. The caller
// releases it.
func Woven(template ref.Caps) ref.Caps {
	caps := gstcaps.Copy(template)
	for _, s := range gstcaps.Entries(caps) {
		if s.Name() == video {
			s.Set("interlace-mode={progressive,mixed,interleaved}")
		}
	}
	return caps
}

// FieldsApart reports whether s allows only video whose two fields are not woven into one frame.
func FieldsApart(s gstcaps.Structure) bool {
	modes := s.Strings("interlace-mode")
	return len(modes) > 0 && !slices.ContainsFunc(modes, func(mode string) bool { return mode != "fields" && mode != "alternate" })
}
