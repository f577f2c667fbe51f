// Package text turns a line of plain text into a mask of its coverage.
//
// The font is Go Medium, which is built in and covers the Latin, Greek and Cyrillic scripts. Any other character comes
// from the machine's fonts, and is an empty box if none has it. Scripts that join their letters or run from right to
// left are laid out as they should be.
package text

import (
	"fmt"
	"image"
	"slices"
	"sync"
	"unicode"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

// The limits of a line. Text past MaxRunes or MaxWidth gives way to an ellipsis.
const (
	MaxHeight = 512
	MaxWidth  = 4096
	MaxRunes  = 256
)

// The size of the font, and the depth of the baseline, as parts of a line's height.
const (
	emShare       = 0.78
	baselineShare = 0.77
)

// typesetter has the caches that all lines share.
var typesetter struct {
	sync.Mutex
	fonts     fonts
	segmenter shaping.Segmenter
	shaper    shaping.HarfbuzzShaper
	wrapper   shaping.LineWrapper
}

// Line draws s on one line of this height in pixels. The mask starts at 0,0 and is as wide as the text, but no wider
// than maxWidth. Nothing in s is markup. A control character is a space, and a byte that is not UTF-8 is U+FFFD.
//
// It takes some 100 µs, so keep the result. The first time that the built-in font lacks a character, the machine's fonts
// are indexed, which may take seconds. Line is safe to call from any thread.
func Line(s string, height, maxWidth int) (mask *image.Alpha, err error) {
	if height < 1 || height > MaxHeight {
		return nil, fmt.Errorf("text cannot be %d pixels high: use 1 to %d", height, MaxHeight)
	}
	typesetter.Lock()
	defer typesetter.Unlock()
	defer func() {
		if failure := recover(); failure != nil { // the machine's font files may be damaged
			mask, err = nil, fmt.Errorf("cannot draw the text %.40q: %v", s, failure)
		}
	}()
	maxWidth = min(max(maxWidth, 0), MaxWidth)
	runs := layOut(plain(s), fixed.Int26_6(64*emShare*float64(height)), maxWidth)
	var advance fixed.Int26_6
	for _, run := range runs {
		advance += run.Advance
	}
	mask = image.NewAlpha(image.Rect(0, 0, min(max(advance.Ceil(), 0), maxWidth), height))
	if !mask.Rect.Empty() {
		fill(mask, runs)
	}
	return mask, nil
}

func plain(s string) []rune {
	var runes []rune
	for _, r := range s {
		switch {
		case len(runes) == MaxRunes:
			runes[MaxRunes-1] = '…'
			return runes
		case unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp):
			runes = append(runes, ' ')
		case r != '\uFEFF':
			runes = append(runes, r)
		}
	}
	return runes
}

// directionOf goes by the first letter.
func directionOf(runes []rune) di.Direction {
	if i := slices.IndexFunc(runes, unicode.IsLetter); i >= 0 {
		switch language.LookupScript(runes[i]) {
		case language.Arabic, language.Hebrew, language.Syriac, language.Thaana, language.Nko, language.Adlam:
			return di.DirectionRTL
		}
	}
	return di.DirectionLTR
}

// layOut gives the runs of glyphs that fit the width, from left to right.
func layOut(runes []rune, size fixed.Int26_6, width int) []shaping.Output {
	if len(runes) == 0 {
		return nil
	}
	t := &typesetter
	t.fonts = fonts{}
	whole := shaping.Input{Text: runes, RunEnd: len(runes), Direction: directionOf(runes), Size: max(size, 64)}
	var runs []shaping.Output
	for _, part := range t.segmenter.Split(whole, &t.fonts) {
		runs = append(runs, t.shaper.Shape(part))
	}
	ellipsis := shaping.Input{Text: []rune{'…'}, RunEnd: 1, Direction: whole.Direction, Size: whole.Size, Face: builtIn()}
	config := shaping.WrapConfig{Direction: whole.Direction, TruncateAfterLines: 1, BreakPolicy: shaping.Always, DisableTrailingWhitespaceTrim: true}
	lines, _ := t.wrapper.WrapParagraph(config.WithTruncator(&t.shaper, ellipsis), width, runes, shaping.NewSliceIterator(runs))
	if len(lines) == 0 {
		return nil
	}
	return slices.SortedFunc(slices.Values(lines[0]), func(a, b shaping.Output) int { return int(a.VisualIndex - b.VisualIndex) })
}

func fill(mask *image.Alpha, runs []shaping.Output) {
	size := mask.Rect.Size()
	path := vector.NewRasterizer(size.X, size.Y)
	baseline := fixed.I(int(baselineShare*float64(size.Y) + 0.5))
	var pen fixed.Int26_6
	for _, run := range runs {
		scale := float32(run.Size) / 64 / float32(run.Face.Upem())
		for _, g := range run.Glyphs {
			if outline, ok := run.Face.GlyphDataOutline(g.GlyphID); ok {
				trace(path, outline, float32(pen+g.XOffset)/64, float32(baseline-g.YOffset)/64, scale)
			}
			pen += g.Advance
		}
	}
	path.Draw(mask, mask.Rect, image.Opaque, image.Point{})
}

// trace adds a glyph whose origin is at x, y.
func trace(path *vector.Rasterizer, outline font.GlyphOutline, x, y, scale float32) {
	for _, s := range outline.Segments {
		p := s.Args
		for i := range p {
			p[i].X, p[i].Y = x+p[i].X*scale, y-p[i].Y*scale
		}
		switch s.Op {
		case opentype.SegmentOpMoveTo:
			path.ClosePath()
			path.MoveTo(p[0].X, p[0].Y)
		case opentype.SegmentOpLineTo:
			path.LineTo(p[0].X, p[0].Y)
		case opentype.SegmentOpQuadTo:
			path.QuadTo(p[0].X, p[0].Y, p[1].X, p[1].Y)
		case opentype.SegmentOpCubeTo:
			path.CubeTo(p[0].X, p[0].Y, p[1].X, p[1].Y, p[2].X, p[2].Y)
		}
	}
	path.ClosePath()
}
