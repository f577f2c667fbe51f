package paint

import (
	"image"
	"math"

	"github.com/gstgpu/gstgpu/convert"
)

// Marks are drawn in the order that they are added. What lies outside the frame is cut off.

// Ink is a colour in the components of frames of one format and colour.
type Ink [4]uint16

// Ink converts a colour for the frame that [Painter.Begin] was given.
func (p *Painter) Ink(c convert.ARGB) (ink Ink) {
	for i, v := range p.canvas.Paint(uint32(c)) {
		ink[i] = uint16(v*math.MaxUint16 + 0.5)
	}
	return ink
}

func setCorners(to *[4]uint16, r image.Rectangle) {
	to[0], to[1], to[2], to[3] = uint16(r.Min.X), uint16(r.Min.Y), uint16(r.Max.X), uint16(r.Max.Y)
}

// add appends a mark whose rectangle is in the frame and not empty. If the mark has details, the caller must append them to
// p.details before it adds another.
func (p *Painter) add(kind markKind, r image.Rectangle) *mark {
	if len(p.marks) == 0 {
		p.touched = r
	}
	t := &p.touched
	t.Min.X, t.Min.Y, t.Max.X, t.Max.Y = min(t.Min.X, r.Min.X), min(t.Min.Y, r.Min.Y), max(t.Max.X, r.Max.X), max(t.Max.Y, r.Max.Y)
	p.marks = append(p.marks, mark{})
	m := &p.marks[len(p.marks)-1]
	setCorners(&m.rect, r)
	m.kind, m.detail = kind, uint32(len(p.details)/detailUnit)
	return m
}

// Outline draws a line of some width just inside the part of a rectangle that is in the frame.
func (p *Painter) Outline(r image.Rectangle, width int, ink Ink) {
	if r = r.Intersect(p.Bounds()); !r.Empty() {
		m := p.add(outlineMark, r)
		m.ink = ink
		setCorners(&m.paper, r.Inset(width))
	}
}

// MaxPieces is the most that one line of text is made of.
const MaxPieces = math.MaxUint8

// Text draws pieces side by side from the top left corner of a rectangle, which must not be left of the frame or above it.
// The letters have the colour ink, and the rest of the rectangle has the colour paper.
func (p *Painter) Text(r image.Rectangle, pieces []Piece, ink, paper Ink) {
	if r = r.Intersect(p.Bounds()); !r.Empty() {
		pieces = pieces[:min(len(pieces), MaxPieces)]
		m := p.add(textMark, r)
		m.across, m.ink, m.paper = uint8(len(pieces)), ink, paper
		p.details = append(p.details, bytesOf(pieces)...)
	}
}

// cover grows a rectangle to take in every pixel that shares a chroma sample with it, and cuts it to the frame.
func (p *Painter) cover(r image.Rectangle) image.Rectangle {
	if r = r.Intersect(p.Bounds()); r.Empty() {
		return r
	}
	g := p.chromaGrid()
	return image.Rect(r.Min.X/g.X*g.X, r.Min.Y/g.Y*g.Y, ceilDiv(r.Max.X, g.X)*g.X, ceilDiv(r.Max.Y, g.Y)*g.Y).Intersect(p.Bounds())
}

// Fill hides a rectangle behind a colour, which is made opaque. Like the other ways to hide, it also takes in the
// pixels that share chroma with the rectangle.
func (p *Painter) Fill(r image.Rectangle, ink Ink) {
	ink[3] = math.MaxUint16
	p.Outline(p.cover(r), convert.MaxSize, ink)
}

// A region that is hidden keeps only the mean colours of a few cells, which are about square.
const (
	mostCells    = 8 // along its longer side
	smallestCell = 8 // pixels
)

// Pixelate hides a rectangle behind a mosaic of what the frame has there.
func (p *Painter) Pixelate(r image.Rectangle) { p.hide(pixelateMark, r) }

// Blur hides a rectangle behind a smooth surface through the same colours as [Painter.Pixelate] keeps.
func (p *Painter) Blur(r image.Rectangle) { p.hide(blurMark, r) }

func (p *Painter) hide(kind markKind, r image.Rectangle) {
	if r = p.cover(r); r.Empty() {
		return
	}
	longer := max(r.Dx(), r.Dy(), mostCells*smallestCell)
	m := p.add(kind, r)
	m.across, m.down, m.detail = uint8(max(r.Dx()*mostCells/longer, 1)), uint8(max(r.Dy()*mostCells/longer, 1)), uint32(p.cells)
	p.cells, p.hiding = p.cells+int(m.across)*int(m.down), len(p.marks)
}
