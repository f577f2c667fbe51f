package core

// #include "core.h"
import "C"

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// Author signs this project's elements.
const Author = "The gstgpu authors"

// Video gives template caps for these formats, or when there are none, for all that can be read and written.
func Video(formats ...convert.Format) string {
	if len(formats) == 0 {
		formats = gstvideo.Formats()
	}
	names := make([]string, len(formats))
	for i, f := range formats {
		names[i] = string(f)
	}
	return fmt.Sprintf("video/x-raw,format=(string){%s},width=[1,%d],height=[1,%[2]d],framerate=[0/1,2147483647/1]",
		strings.Join(names, ","), convert.MaxSize)
}

// InputVideo is [Video] for a pad whose frames are only read. With no formats given, it also has those with a palette.
func InputVideo(formats ...convert.Format) string {
	if len(formats) == 0 {
		formats = gstvideo.InputFormats()
	}
	return Video(formats...)
}

// Template parses caps that have no features, and returns them repeated for every kind of memory that can hold them. The caller
// releases the result.
func Template(text string) (ref.Caps, error) {
	plain, err := gstcaps.Parse(text)
	if err != nil {
		return nil, err
	}
	defer gstcaps.Unref(plain)
	caps := inKinds(plain, gpumem.Features(device.Auto), false)
	// A class keeps its templates for ever, which the leak tracer must be told.
	(*C.GstMiniObject)(caps).flags |= C.GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED
	return caps, nil
}

// Offer holds the facts from which the output's kind of memory is chosen. Each kind is named by its caps feature.
type Offer struct {
	// Kinds is all that the device can write, its own memory first.
	Kinds []string
	// Named is the kinds among Kinds that downstream asks for by name rather than by taking anything.
	Named []string
	// Input is the input's kind.
	Input string
}

// StayOnDevice prefers the best kind that downstream knows. Where downstream takes anything, the
// frame stays in the kind of memory that it came in.
func StayOnDevice(o Offer) []string { return slices.Concat(o.Named, []string{o.Input}, o.Kinds) }

// InEveryMemory returns the structures of caps in each kind of memory that the device can use, for a source pad if output is
// set. The caller releases the result, and must not change it. It is for any thread.
func (r *Runtime) InEveryMemory(caps ref.Caps, output bool) ref.Caps {
	kinds := gpumem.Usable(r.holder.Links())
	return gstcaps.Recall(fmt.Sprint("in kinds", kinds, output), caps, nil, func() ref.Caps { return inKinds(caps, kinds, output) })
}

func inKinds(caps ref.Caps, kinds []string, output bool) ref.Caps {
	plain := gstcaps.Empty()
	for _, entry := range gstcaps.Entries(caps) {
		plain = gstcaps.Merge(plain, gstcaps.Entry{Structure: entry.Structure, Memory: gstcaps.SystemMemory})
	}
	defer gstcaps.Unref(plain)
	all := gstcaps.Empty()
	for i, kind := range kinds {
		for _, entry := range gstcaps.Entries(plain) {
			s := entry.Copy()
			gpumem.Label(s, kind, output)
			// Other libraries' memory is for video only.
			if s.Name() == video && keepFormats(s, kind) || s.Name() != video && (i == 0 || kind == gstcaps.SystemMemory) {
				all = gstcaps.Merge(all, gstcaps.Entry{Structure: s, Memory: kind})
			}
			s.Free()
		}
	}
	return all
}

const video = "video/x-raw"

// keepFormats drops the formats that a kind of memory cannot hold, and reports whether any is left.
func keepFormats(s gstcaps.Structure, kind string) bool {
	formats := s.Strings("format")
	held := slices.DeleteFunc(slices.Clone(formats), func(f string) bool {
		return !gstvideo.Knows(convert.Format(f)) || !gpumem.Holds(kind, convert.Format(f))
	})
	switch {
	case len(held) == len(formats):
	case len(held) == 0:
		return false
	default:
		s.SetStrings("format", held)
	}
	return true
}

// Offer reads the kinds of memory that downstream names in its answer to an unfiltered caps query.
func (r *Runtime) Offer(input string, downstream ref.Caps) Offer {
	o := Offer{Kinds: gpumem.Usable(r.holder.Links()), Input: input}
	entries := gstcaps.Entries(downstream)
	for _, kind := range o.Kinds {
		if slices.ContainsFunc(entries, func(e gstcaps.Entry) bool { return e.Memory == kind }) {
			o.Named = append(o.Named, kind)
		}
	}
	return o
}

// Fixate gives fixed caps for an output, in the first of the kinds of memory that any of the options has, or nil.
// pick is given copies of the options in that kind, and narrows and returns one. Fields that it leaves open take
// their first value. The caller releases the result.
func Fixate(options ref.Caps, kinds []string, pick func([]gstcaps.Structure) gstcaps.Structure) ref.Caps {
	entries := gstcaps.Entries(options)
	for _, kind := range kinds {
		var structures []gstcaps.Structure
		for _, option := range entries {
			if option.Memory == kind {
				s := option.Copy()
				defer s.Free()
				structures = append(structures, s)
			}
		}
		if len(structures) > 0 {
			out := pick(structures)
			gpumem.Label(out, kind, true)
			return gstcaps.Fixed(gstcaps.Entry{Structure: out, Memory: kind})
		}
	}
	return nil
}

// explain names the library that a failed negotiation lacked, which "not negotiated" does not.
func (r *Runtime) explain(wanted ref.Caps, fatal bool) {
	switch err := gpumem.Withheld(r.holder.Links(), wanted); {
	case err == nil:
	case fatal:
		r.Report(err)
	case !r.explained.Swap(true):
		report.PostWarning(r.el, err)
	}
}

// Warn posts a warning, unless it is the same as the last, since the same caps are often offered many times. It is for any
// thread.
func (r *Runtime) Warn(err error) {
	text := err.Error()
	if last := r.warned.Swap(&text); last == nil || *last != text {
		report.PostWarning(r.el, err)
	}
}

// WarnOfGuess tells the user if the colour of an input's fixed caps has to be guessed.
func (r *Runtime) WarnOfGuess(caps ref.Caps) {
	if err := gstvideo.Guess(caps); err != nil {
		r.Warn(report.Format.Wrap(err))
	}
}
