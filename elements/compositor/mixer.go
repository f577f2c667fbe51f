package compositor

// #include "compositor.h"
import "C"

import (
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// mixer is one instance of the element.
type mixer struct {
	runtime  *core.Runtime
	output   *core.Output
	settings *object.Settings[settings]

	// heedingAll overrules ignore-inactive-pads for the frame in hand. The lock ignoring puts the calls of setIgnoring in order.
	heedingAll atomic.Bool
	ignoring   sync.Mutex

	// Only the aggregator's thread touches the rest.

	// negotiation counts the negotiations of the output. A change of any pad's caps leads to one, so a pad whose own count
	// differs reads its caps again.
	negotiation int
	// placeholder says that the output's caps were made up, with neither an input nor downstream to give a size.
	placeholder bool

	preparation

	// These have an entry for each layer of the frame in hand, and are kept for their storage.
	layers  []convert.Layer
	origins []origin
	// read has an entry for each part.
	read []core.Feed
}

// origin is where a layer comes from.
type origin struct {
	pad  *C.GstPad
	feed core.Feed
	// facts are of the feed's buffer, and geometry is where its picture goes.
	facts    core.Facts
	geometry gstmeta.Geometry
}

func newMixer(el ref.Element) *mixer {
	r := core.New(el)
	return &mixer{runtime: r, output: r.AddOutput(), settings: object.NewSettings(defaults)}
}

func (m *mixer) Runtime() *core.Runtime { return m.runtime }

func (m *mixer) Properties() []object.Store { return []object.Store{m.runtime.Choice, m.settings} }

func (m *mixer) Changed(p *object.Property) {
	if p.Name == "ignore-inactive-pads" {
		m.setIgnoring()
	}
}

// setIgnoring tells the parent class whether to ignore inactive pads.
func (m *mixer) setIgnoring() {
	m.ignoring.Lock()
	defer m.ignoring.Unlock()
	C.gst_aggregator_set_ignore_inactive_pads(m.aggregator(), cbool(m.settings.Load().IgnoreInactivePads && !m.heedingAll.Load()))
}

func (m *mixer) aggregator() *C.GstAggregator { return (*C.GstAggregator)(m.runtime.Element()) }

func (m *mixer) report(err error) C.gboolean { return cbool(m.runtime.Report(err)) }

func (m *mixer) stop() error {
	m.preparation = preparation{}
	return m.runtime.Stop()
}

func (m *mixer) release(p *pad) error {
	if p.input == nil {
		return nil
	}
	return m.runtime.RemoveInput(p.input)
}

func (m *mixer) setCaps(caps ref.Caps) error {
	report.Infof(m.runtime.Element(), "output %s", gstcaps.String(caps))
	m.negotiation++
	m.refused, m.wanted = nil, convert.Scene{}
	return m.output.Configure(caps)
}
