package base

// #include "base.h"
import "C"

import (
	"errors"

	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// streaming is the state that only the streaming thread touches.
type streaming struct {
	inCaps     ref.Caps // owned
	sameMemory bool
	foreign    bool // the video can only pass through (foreign.go), and inCaps still has the earlier caps

	source core.Source // what result was configured for
	// waiting says that result is not yet valid for the present caps, because a live stream does not wait while its kernel
	// compiles. Each frame tries to configure again.
	waiting bool
	result  Result

	overlays overlays
}

func (e *Element) setCaps(inCaps, outCaps ref.Caps) error {
	report.Infof(e.Ref(), "from %s to %s", gstcaps.String(inCaps), gstcaps.String(outCaps))
	if e.foreign = e.passesAny && !e.canMake(inCaps, outCaps); e.foreign {
		e.passForeign()
		return nil
	}
	if e.inCaps == nil {
		if err := e.runtime.FollowUpstream(ref.Pad(e.trans.sinkpad), inCaps); err != nil {
			return err
		}
	}
	if err := errors.Join(e.input.Configure(inCaps), e.output.Configure(outCaps)); err != nil {
		return err
	}
	newInput := e.inCaps == nil || !gstcaps.Equal(e.inCaps, inCaps)
	gstcaps.Unref(e.inCaps)
	e.inCaps, e.source = gstcaps.Ref(inCaps), e.input.Nominal
	e.sameMemory = gstcaps.Entries(inCaps)[0].Memory == gstcaps.Entries(outCaps)[0].Memory
	if err := e.setOverlayCaps(inCaps, outCaps); err != nil {
		return err
	}
	if err := e.configure(e.input.Nominal); errors.Is(err, core.ErrCompiling) {
		e.result, e.waiting = Result{}, true
	} else if err != nil {
		return err
	}
	if !e.result.Same {
		e.runtime.WarnOfGuess(inCaps)
	}
	// After new caps, upstream asks for a pool of its own accord.
	if e.switchMode() && !newInput {
		C.gst_base_transform_reconfigure_sink(e.trans)
	}
	e.runtime.Recovered()
	return nil
}

// refresh applies changed settings to the caps that there are.
func (e *Element) refresh() error {
	err := e.configure(e.input.Nominal)
	if errors.Is(err, core.ErrCompiling) {
		e.markStale(false) // the earlier settings hold for now
		return nil
	}
	if err == nil && e.switchMode() {
		C.gst_base_transform_reconfigure_src(e.trans)
		C.gst_base_transform_reconfigure_sink(e.trans)
	}
	return err
}

// switchMode goes into or out of passthrough, and reports whether it did. If so, the pools on both sides were chosen for the
// old mode, and need to be negotiated again.
func (e *Element) switchMode() bool {
	passes := cbool(e.result.Same && e.sameMemory)
	switches := C.gst_base_transform_is_passthrough(e.trans) != passes
	C.gst_base_transform_set_passthrough(e.trans, passes)
	return switches
}

// target is the output for one frame's source.
func (e *Element) target(in core.Source) core.Target {
	target := e.output.Target
	if e.input.Mixed && target.Format != "" {
		target.Interlaced = in.Interlaced
	}
	return target
}

func (e *Element) configure(in core.Source) error {
	result, err := e.behaviour.Configure(in, e.target(in))
	if err != nil {
		return err
	}
	result.Cropped = e.crops
	e.source, e.result, e.waiting = in, result, false
	if result.Same {
		e.output.PrepareCopy()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.geometry = result.Geometry
	return nil
}

// transform fills a buffer, or promises to.
func (e *Element) transform(in, out ref.Buffer, facts *core.Facts) error {
	source, err := e.input.Source(facts, e.crops)
	if err == nil && (source != e.source || e.waiting) {
		err = e.configure(source)
	}
	if err == nil && e.framer != nil {
		err = e.framer.Before(in)
	}
	var draws bool
	if err == nil && (facts.HasOverlays() || e.decorator != nil) {
		draws, err = e.listMarks(in, facts, e.target(source).Picture, e.result.Geometry)
	}
	switch {
	case err != nil:
	case draws:
		err = e.output.DrawingOn(out, func() error { return e.fill(in, out) })
	default:
		err = e.fill(in, out)
	}
	if err != nil {
		return err
	}
	if source.Interlaced && e.result.Moves() {
		gstmeta.OrderFields(out, source.TopFirst, e.result.Geometry)
	}
	if facts.HasMetas() {
		change := e.result.Change
		if e.maker != nil {
			change.Warp = e.maker.Warp()
		}
		err = e.carryMetas(out, in, facts, change)
	}
	if err == nil && e.framer != nil {
		err = e.framer.After(in, out)
	}
	return err
}

func (e *Element) fill(in, out ref.Buffer) error {
	feed, product := core.Feed{Input: e.input, Buffer: in}, core.Product{Output: e.output, Buffer: out}
	if e.maker != nil {
		return e.maker.Make(feed, product)
	}
	return e.Make(feed, product)
}

// Make has the prepared work fill a buffer, now or along with the next element's.
func (e *Element) Make(feed core.Feed, product core.Product) error {
	promised, err := e.runtime.Promise(feed, product)
	if err == nil && !promised {
		err = e.runtime.Run([]core.Feed{feed}, product)
	}
	return err
}

func cbool(b bool) C.gboolean {
	if b {
		return 1
	}
	return 0
}
