package base

import (
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// workable is the caps that an element can work on and those that it can make. They last as long as its class.
type workable struct{ sink, src ref.Caps }

// otherCaps gives all that the other pad could have. The caller releases it.
func (e *Element) otherCaps(caps ref.Caps, downstream bool) ref.Caps {
	other := e.converted(caps, downstream)
	if e.passes() {
		other = gstcaps.Join(other, gstcaps.Ref(caps))
	}
	return other
}

// converted is the part of [Element.otherCaps] that the element can reach by doing its work, leaving out video that it can only
// pass through.
func (e *Element) converted(caps ref.Caps, downstream bool) ref.Caps {
	near, far := e.workable.sink, e.workable.src
	if !downstream {
		near, far = far, near
	}
	usable := gstcaps.Filter(caps, func(one ref.Caps) bool {
		return gstcaps.Overlap(one, near) && !core.FieldsApart(gstcaps.Entries(one)[0].Structure)
	})
	defer gstcaps.Unref(usable)
	other := e.runtime.InEveryMemory(usable, downstream, func(s gstcaps.Structure) { e.behaviour.Other(s, downstream) })
	if b, ok := e.behaviour.(Brancher); ok && !downstream && b.Branches() {
		other = gstcaps.Join(other, e.runtime.InEveryMemory(usable, downstream, b.OtherInput))
	}
	defer gstcaps.Unref(other)
	return core.OrOverlaid(gstcaps.Intersect(other, far))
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
