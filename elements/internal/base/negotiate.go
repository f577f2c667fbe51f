package base

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/shim"
	"github.com/gstgpu/gstgpu/memory"
)

// Offer is what there is to go on in choosing the output's kind of memory, as caps features.
type Offer struct {
	// Kinds is all that the device can write, its own memory first.
	Kinds []string
	// Named is those of them that downstream asks for by name rather than by taking anything.
	Named []string
	// Input is the input's kind.
	Input string
}

// StayOnDevice prefers the best kind that downstream knows. Where downstream takes anything, the
// frame stays in the kind of memory that it came in.
func StayOnDevice(o Offer) []string { return slices.Concat(o.Named, []string{o.Input}, o.Kinds) }

// InEveryMemory returns the structures of caps, rewritten, in each kind of memory that a vendor's
// devices can use, for a source pad if output is set. The caller releases the result.
func InEveryMemory(caps shim.Caps, v device.Vendor, output bool, rewrite func(shim.Structure)) shim.Caps {
	plain := shim.EmptyCaps()
	for _, entry := range shim.Entries(caps) {
		s := entry.Copy()
		rewrite(s)
		plain = shim.MergeCaps(plain, shim.Entry{Structure: s, Memory: shim.SystemMemory})
		s.Free()
	}
	defer shim.UnrefCaps(plain)
	all := shim.EmptyCaps()
	for i, kind := range memory.Features(v) {
		for _, entry := range shim.Entries(plain) {
			s := entry.Copy()
			memory.Label(s, kind, output)
			// Other libraries' memory is for video only.
			if s.Name() == video && keepFormats(s, kind) || s.Name() != video && (i == 0 || kind == shim.SystemMemory) {
				all = shim.MergeCaps(all, shim.Entry{Structure: s, Memory: kind})
			}
			s.Free()
		}
	}
	return all
}

const video = "video/x-raw"

// keepFormats drops the formats that a kind of memory cannot hold, and reports whether any is left.
func keepFormats(s shim.Structure, kind string) bool {
	formats := s.Strings("format")
	held := slices.DeleteFunc(slices.Clone(formats), func(f string) bool {
		return convert.Format(f).Planes() == 0 || !memory.Holds(kind, convert.Format(f))
	})
	switch {
	case len(held) == len(formats):
	case len(held) == 0:
		return false
	case len(held) == 1:
		s.SetString("format", held[0])
	default:
		s.Set("format=(string){" + strings.Join(held, ",") + "}")
	}
	return true
}

func (e *Element) otherCaps(caps shim.Caps, downstream bool) shim.Caps {
	return InEveryMemory(caps, device.Vendor(e.vendor.Load()), downstream, func(s shim.Structure) { e.behaviour.Other(s, downstream) })
}

// explainRefusal names the limit that a picture is past, which "not negotiated" does not. It is a
// warning because upstream may yet offer another size.
func (e *Element) explainRefusal(caps shim.Caps) {
	s := shim.Entries(caps)[0]
	width, _ := s.Int("width")
	height, _ := s.Int("height")
	if max(width, height) > convert.MaxSize {
		shim.PostWarning(e.Shim(), shim.Format.Wrap(fmt.Errorf(
			"refusing a picture of %dx%d: crop or scale it first, to at most %d a side", width, height, convert.MaxSize)))
	}
}

// fixate chooses the output among the options, or returns nil. downstream is all that the peer takes.
func (e *Element) fixate(caps, options, downstream shim.Caps) shim.Caps {
	in := shim.Entries(caps)[0]
	offer := NewOffer(device.Vendor(e.vendor.Load()), downstream)
	offer.Input = in.Memory
	prefer := e.prefer
	if prefer == nil {
		prefer = StayOnDevice
		if e.behaviour.Idle() {
			// Doing nothing beats doing it in better memory.
			out := e.fixateIn(in, options, in.Memory)
			if out != nil && shim.Entries(out)[0].IsSubset(in.Structure) {
				return out
			}
			shim.UnrefCaps(out)
		}
	}
	for _, kind := range prefer(offer) {
		if out := e.fixateIn(in, options, kind); out != nil {
			return out
		}
	}
	return nil
}

// NewOffer reads the kinds of memory that downstream names in its answer to an unfiltered caps query.
func NewOffer(v device.Vendor, downstream shim.Caps) Offer {
	o := Offer{Kinds: memory.Features(v), Input: shim.SystemMemory}
	entries := shim.Entries(downstream)
	for _, kind := range o.Kinds {
		if slices.ContainsFunc(entries, func(e shim.Entry) bool { return e.Memory == kind }) {
			o.Named = append(o.Named, kind)
		}
	}
	return o
}

func (e *Element) fixateIn(in shim.Entry, options shim.Caps, kind string) shim.Caps {
	var structures []shim.Structure
	for _, option := range shim.Entries(options) {
		if option.Memory == kind {
			s := option.Copy()
			defer s.Free()
			structures = append(structures, s)
		}
	}
	if len(structures) == 0 {
		return nil
	}
	return shim.FixedCaps(shim.Entry{Structure: e.behaviour.Fixate(in.Structure, structures), Memory: kind})
}
