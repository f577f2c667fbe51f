package gputensor

import (
	"fmt"
	"image"
	"slices"
	"strconv"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/fixate"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/report"
	"github.com/gstgpu/gstgpu/internal/tensormeta"
)

// maker is the element's behaviour. Only the streaming thread touches the fields after settings.
type maker struct {
	element  *base.Element
	settings *object.Settings[settings]

	now   settings
	in    core.Source
	plan  convert.TensorPlan
	meta  tensormeta.Batch
	found regions.Reader
}

// unused is a place in a batch that has no picture, only border.
var unused = convert.Region{Into: image.Rect(1, 1, 1, 1)}

// dims spells the caps field, with the given width and height unless the settings have them.
func (s *settings) dims(width, height string) string {
	if s.Width > 0 {
		width = strconv.Itoa(s.Width)
	}
	if s.Height > 0 {
		height = strconv.Itoa(s.Height)
	}
	if s.Layout == nhwc {
		return fmt.Sprintf("dims=(int)<%d,%s,%s,3>", max(s.Regions, 1), height, width)
	}
	return fmt.Sprintf("dims=(int)<%d,3,%s,%s>", max(s.Regions, 1), height, width)
}

// fields spells what the settings ask of the output's caps.
func (s *settings) fields() string {
	anySize := fmt.Sprintf("[1,%d]", convert.MaxSize)
	return s.dims(anySize, anySize) + ",dims-order=row-major,type=" + typeNames[s.Type]
}

func (m *maker) Other(s gstcaps.Structure, downstream bool) {
	s.Remove(slices.DeleteFunc(s.Fields(), func(f string) bool { return f == "framerate" })...)
	if !downstream {
		s.SetName("video/x-raw")
		return
	}
	now := m.settings.Load()
	s.SetName(gpumem.TensorCaps)
	s.Set(now.fields())
}

func (m *maker) Fixate(in gstcaps.Structure, allowed []gstcaps.Structure) gstcaps.Structure {
	now := m.settings.Load()
	shape := fixate.ShapeOf(in).Turned(m.element.Turn(now.VideoDirection))
	want := [4]int{1, 3, shape.Height, shape.Width}
	if now.Layout == nhwc {
		want = [4]int{1, shape.Height, shape.Width, 3}
	}
	fixDims(allowed[0], want)
	return allowed[0]
}

func (m *maker) Idle() bool { return false }

func (m *maker) Configure(in core.Source, out core.Target) (base.Result, error) {
	plan := convert.TensorPlan{In: in.Picture}
	// The tensor's shape and type come from the caps, which decide the size of the buffers. The settings may have changed since
	// the caps were negotiated.
	caps := gstcaps.Entries(out.Caps)[0].Structure
	dims := dimsOf(out.Caps)
	plan.Type = convert.ElementType(slices.Index(typeNames, caps.Strings("type")[0]))
	plan.Interleaved = dims[1] != 3 || dims[3] == 3 && m.settings.Load().Layout == nhwc
	plan.Height, plan.Width = dims[2], dims[3]
	if plan.Interleaved {
		plan.Height, plan.Width = dims[1], dims[2]
	}
	now, err := base.Vet(m.element, m.settings, m.checker(plan, dims[0]))
	if err != nil {
		return base.Result{}, err
	}
	plan.Turn = m.element.Turn(now.VideoDirection)
	if err := now.Apply(&plan); err != nil {
		return base.Result{}, report.Settings.Wrap(err)
	}
	plan.Regions = slices.Repeat([]convert.Region{unused}, dims[0])
	whole := now.Whole(in, &plan)
	plan.Regions[0] = convert.Region{Crop: whole.Source, Into: whole.Into}
	if err := m.element.Prepare(plan); err != nil {
		return base.Result{}, err
	}
	m.now, m.in, m.plan = now, in, plan
	m.plan.Regions = slices.Clone(plan.Regions)
	m.meta.Reset()
	m.meta.Add(whole)
	// The input's metas keep their frame coordinates. The tensor meta's transforms map the tensor back to those coordinates.
	return base.Result{Change: gstmeta.Change{Recoloured: true}}, nil
}

// Before fills the batch from the frame's regions of interest and detections.
func (m *maker) Before(in ref.Buffer) error {
	if m.now.Regions == 0 {
		return nil
	}
	m.meta.Reset()
	found, err := m.found.Read(in)
	if err != nil {
		m.element.Runtime().Warn(report.NotFound.Wrap(err))
	}
	for i := range m.plan.Regions {
		m.plan.Regions[i] = unused
	}
	count := 0
	for i := range found {
		switch t, wanted := m.now.Part(&found[i], m.in, &m.plan); {
		case !wanted:
		case count == len(m.plan.Regions):
			m.meta.Dropped++
		default:
			m.meta.Add(t)
			m.plan.Regions[count] = convert.Region{Crop: t.Source, Into: t.Into}
			count++
		}
	}
	plan := m.plan
	plan.Regions = slices.Clone(plan.Regions) // work that has been prepared must not change
	return m.element.Prepare(plan)
}

func (m *maker) After(_, out ref.Buffer) error {
	m.meta.Attach(out)
	return nil
}
