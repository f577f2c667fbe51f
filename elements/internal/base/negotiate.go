package base

import (
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// padCaps is caps for each of an element's pads. They last as long as its class.
type padCaps struct{ sink, src ref.Caps }

// facing gives the caps of the pad that a step starts from, and then those of the other pad.
func (c padCaps) facing(downstream bool) (near, far ref.Caps) {
	if downstream {
		return c.sink, c.src
	}
	return c.src, c.sink
}

// otherCaps gives all that the other pad could have, within filter unless that is nil. The caller releases it.
func (e *Element) otherCaps(caps, filter ref.Caps, downstream bool) ref.Caps {
	other := e.converted(caps, downstream)
	if e.passes() {
		other = gstcaps.Unite(other, gstcaps.Ref(caps))
	}
	if filter == nil {
		return other
	}
	defer gstcaps.Unref(other)
	return gstcaps.Meet(filter, other)
}

// across is [Element.otherCaps] for caps that may go beyond the pads' templates.
func (e *Element) across(caps, filter ref.Caps, downstream bool) ref.Caps {
	near, far := e.templates.facing(downstream)
	taken := gstcaps.Meet(caps, near)
	defer gstcaps.Unref(taken)
	other := e.otherCaps(taken, filter, downstream)
	defer gstcaps.Unref(other)
	return gstcaps.Meet(other, far)
}

// possible gives what the sink pad, or else the source pad, can have when the other pad's peer takes these caps. What the peer
// takes as it is comes first, since that needs no conversion.
func (e *Element) possible(peer, filter ref.Caps, sink bool) ref.Caps {
	all := e.across(peer, filter, !sink)
	return gstcaps.Unite(gstcaps.Meet(peer, all), all)
}

// converted is the part of [Element.otherCaps] that the element can reach by doing its work, leaving out video that it can only
// pass through.
func (e *Element) converted(caps ref.Caps, downstream bool) ref.Caps {
	near, far := e.workable.facing(downstream)
	usable := gstcaps.Recall("usable", caps, near, func() ref.Caps {
		usable := gstcaps.Filter(caps, func(one ref.Caps) bool {
			return gstcaps.Overlap(one, near) && !core.FieldsApart(gstcaps.Entries(one)[0].Structure)
		})
		defer gstcaps.Unref(usable)
		return gstcaps.Distinct(usable)
	})
	defer gstcaps.Unref(usable)
	other := e.rewritten(usable, downstream, func(s gstcaps.Structure) { e.behaviour.Other(s, downstream) })
	if b, ok := e.behaviour.(Brancher); ok && !downstream && b.Branches() {
		other = gstcaps.Unite(other, e.rewritten(usable, downstream, b.OtherInput))
	}
	defer gstcaps.Unref(other)
	return gstcaps.Recall("overlaid", other, far, func() ref.Caps { return core.OrOverlaid(gstcaps.Intersect(other, far)) })
}

// rewritten gives the structures of caps, rewritten, in each kind of memory. Rewriting depends on the element's settings, so it
// is the one step that is never remembered.
func (e *Element) rewritten(caps ref.Caps, downstream bool, rewrite func(gstcaps.Structure)) ref.Caps {
	caps = gstcaps.Copy(caps)
	defer gstcaps.Unref(caps)
	for _, entry := range gstcaps.Entries(caps) {
		rewrite(entry.Structure)
	}
	return e.runtime.InEveryMemory(caps, downstream)
}

// canMake reports whether the element's work can make frames with the caps out from frames with the caps in.
func (e *Element) canMake(in, out ref.Caps) bool {
	possible := e.converted(in, true)
	defer gstcaps.Unref(possible)
	return gstcaps.Overlap(possible, out)
}

// canWorkOn reports whether the element can make anything of these caps.
func (e *Element) canWorkOn(in ref.Caps) bool { return e.canMake(in, e.workable.src) }

// explain tells the user why negotiation fails: either the element cannot work on the caps in, or it can make nothing from them
// that downstream takes.
func (e *Element) explain(in, downstream ref.Caps, outlook core.Outlook) {
	if e.runtime.ExplainInput(e.workable.sink, in, outlook) {
		return
	}
	possible := e.converted(in, true)
	defer gstcaps.Unref(possible)
	if m := core.MismatchOf(possible, downstream); m != nil {
		e.runtime.Tell(m, m.Ungivable(gstcaps.Entries(in)), outlook)
	}
}

// fixate chooses the output among the options, or returns nil. downstream is all that the peer takes.
func (e *Element) fixate(caps, options, downstream ref.Caps) ref.Caps {
	if e.passes() && gstcaps.Overlap(caps, options) && !e.canMake(caps, caps) {
		return gstcaps.First(gstcaps.Intersect(caps, options))
	}
	return chooseFeature(caps, e.fixatePlain(caps, options, downstream), options, downstream)
}

// fixatePlain fixes everything in the output's caps except whether they have the overlay composition feature.
func (e *Element) fixatePlain(caps, options, downstream ref.Caps) ref.Caps {
	in := gstcaps.Entries(caps)[0]
	pick := func(options []gstcaps.Structure) gstcaps.Structure { return e.behaviour.Fixate(in.Structure, options) }
	prefer := e.prefer
	if prefer == nil {
		prefer = core.StayOnDevice
		if idler, ok := e.behaviour.(Idler); e.behaviour.Idle() || ok && idler.IdleFor(in.Structure) {
			// If frames can pass through untouched, that is better than copying them to a preferred kind of memory.
			out := core.Fixate(options, []string{in.Memory}, pick)
			if out != nil && gstcaps.Entries(out)[0].IsSubset(in.Structure) {
				return out
			}
			gstcaps.Unref(out)
		}
	}
	return core.Fixate(options, prefer(e.runtime.Offer(in.Memory, downstream)), pick)
}
