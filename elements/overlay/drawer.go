package overlay

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/report"
)

// maxRegions is the most that a frame may have to be drawn or hidden one by one.
const maxRegions = 4096

var (
	errTooManyToDraw = report.Format.Wrap(fmt.Errorf("a frame has more than %d regions, so only the first are drawn: raise the detector's threshold, or set region-type", maxRegions))
	errTooManyToHide = report.Format.Wrap(fmt.Errorf("a frame has more than %d regions, so all of it is hidden: raise the detector's threshold, or set region-type", maxRegions))
)

// drawer is the element's behaviour. Only the streaming thread touches the fields after settings.
type drawer struct {
	element  *base.Element
	settings *object.Settings[settings]

	now     settings
	types   []string // that region-type names
	reader  regions.Reader
	chosen  []*regions.Region // the frame's, kept for their storage
	inks    []*inks           // of each of those
	colours colours
	labels  labels
}

func (d *drawer) Other(gstcaps.Structure, bool) {}

func (d *drawer) Fixate(_ gstcaps.Structure, options []gstcaps.Structure) gstcaps.Structure {
	return options[0]
}

func (d *drawer) Idle() bool { return false }

func (d *drawer) Configure(core.Source, core.Target) (base.Result, error) {
	d.colours.forgetInks()
	return base.Result{Same: true}, nil
}

func (d *drawer) Stop() { *d = drawer{element: d.element, settings: d.settings} }

// refresh reads the settings for each frame, so that no frame escapes a redaction that has been asked for.
func (d *drawer) refresh() {
	now := d.settings.Load()
	if now == d.now {
		return
	}
	d.now, d.types, d.reader.Plain = now, nil, !now.Labels && !now.Boxes
	if now.RegionType != "" {
		d.types = []string{now.RegionType} // a label may have a comma in it
		for label := range strings.SplitSeq(now.RegionType, ",") {
			d.types = append(d.types, strings.TrimSpace(label))
		}
	}
	d.colours.forgetInks()
}

// Decorate hides the regions, then draws all boxes, and then all labels, so that no box crosses a label.
func (d *drawer) Decorate(in ref.Buffer, p *paint.Painter) error {
	d.refresh()
	found, err := d.reader.Read(in)
	if err != nil && d.now.Redact != none {
		return report.Format.Wrap(err)
	} else if err != nil {
		d.warn(report.Format.Wrap(err))
	}
	d.chosen = d.chosen[:0]
	for i := range found {
		if r := &found[i]; r.Rect.Overlaps(p.Bounds()) && (d.types == nil || slices.Contains(d.types, r.Label)) {
			d.chosen = append(d.chosen, r)
		}
	}
	switch tooMany := len(d.chosen) > maxRegions; {
	case tooMany && d.now.Redact != none:
		d.warn(errTooManyToHide)
		p.Fill(p.Bounds(), p.Ink(d.now.BoxColor))
		return nil
	case tooMany:
		d.warn(errTooManyToDraw)
		d.chosen = d.chosen[:maxRegions]
	}
	d.hide(p)
	d.inks = d.inks[:0]
	if colour := d.boxColour(); d.now.Boxes || d.now.Labels {
		for _, r := range d.chosen {
			d.inks = append(d.inks, d.colours.of(r, colour, p))
		}
	}
	if d.now.Boxes {
		d.drawBoxes(p)
	}
	if d.now.Labels {
		d.drawLabels(p)
	}
	return nil
}

func (d *drawer) warn(err error) { d.element.Runtime().Warn(err) }

func (d *drawer) hide(p *paint.Painter) {
	var hide func(image.Rectangle)
	switch d.now.Redact {
	case none:
		return
	case blur:
		hide = p.Blur
	case pixelate:
		hide = p.Pixelate
	default:
		ink := p.Ink(d.now.BoxColor)
		hide = func(r image.Rectangle) { p.Fill(r, ink) }
	}
	for _, r := range d.chosen {
		hide(r.Rect)
	}
}

// shortSide is the frame's shorter side, from which the default line width and label size are worked out.
func shortSide(p *paint.Painter) int { return min(p.Bounds().Dx(), p.Bounds().Dy()) }

func (d *drawer) drawBoxes(p *paint.Painter) {
	width := cmp.Or(d.now.LineWidth, max(shortSide(p)/540, 2))
	for i, r := range d.chosen {
		p.Outline(r.Rect, width, d.inks[i].box)
	}
}

// boxColour takes a colour that has no alpha at all, such as 0xff0000, to be opaque.
func (d *drawer) boxColour() convert.ARGB {
	if c := d.now.BoxColor; c != 0 && c>>24 == 0 {
		return c | opaque
	}
	return d.now.BoxColor
}

// drawLabels puts each label above the left corner of its box, or as near to that as the frame allows.
func (d *drawer) drawLabels(p *paint.Painter) {
	frame := p.Bounds()
	height := cmp.Or(d.now.LabelSize, max(shortSide(p)/45, 14))
	d.labels.begin(&p.Atlas, height)
	for i, r := range d.chosen {
		pieces, width := d.labels.of(r)
		if len(pieces) == 0 {
			continue
		}
		corner := image.Pt(max(min(r.Rect.Min.X, frame.Dx()-width), 0), max(r.Rect.Min.Y, 0))
		if corner.Y >= height {
			corner.Y -= height
		}
		p.Text(image.Rectangle{corner, corner.Add(image.Pt(width, height))}, pieces, d.inks[i].text, d.inks[i].box)
	}
	if err := d.labels.failure; err != nil {
		d.warn(report.Format.Wrap(fmt.Errorf("some labels are left out: %w", err)))
	}
}
