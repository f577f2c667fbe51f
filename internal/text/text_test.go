package text

import (
	"bytes"
	"image"
	"strings"
	"testing"

	"github.com/go-text/typesetting/fontscan"
)

func line(t *testing.T, s string, height, width int) *image.Alpha {
	t.Helper()
	mask, err := Line(s, height, width)
	if err != nil {
		t.Fatal(err)
	}
	return mask
}

func ink(m *image.Alpha) (bounds image.Rectangle) {
	for i, a := range m.Pix {
		if a > 127 {
			bounds = bounds.Union(image.Rect(0, 0, 1, 1).Add(image.Pt(i%m.Stride, i/m.Stride)))
		}
	}
	return bounds
}

func withoutInstalledFonts(t *testing.T) {
	before := installed
	installed = func() *fontscan.FontMap { return nil }
	t.Cleanup(func() { installed = before })
}

func TestLettersStandOnTheBaselineAndFitTheLine(t *testing.T) {
	withoutInstalledFonts(t)
	if got := ink(line(t, "H", 100, MaxWidth)); got.Max.Y != 77 || got.Dy() < 50 || got.Dy() > 65 {
		t.Errorf("H covers %v", got)
	}
	if got := ink(line(t, "Égjy", 100, MaxWidth)); got.Min.Y < 1 || got.Max.Y > 99 || got.Dy() < 80 {
		t.Errorf("Égjy covers %v", got)
	}
}

func TestTextNeedsNoInstalledFont(t *testing.T) {
	withoutInstalledFonts(t)
	box := line(t, "猫", 32, MaxWidth)
	if ink(box).Empty() {
		t.Error("a character that no font has is invisible")
	}
	for _, s := range []string{"a", "ü", "Ж", "λ", "ł"} {
		if m := line(t, s, 32, MaxWidth); ink(m).Empty() || bytes.Equal(m.Pix, box.Pix) {
			t.Errorf("%s is not drawn", s)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	for _, c := range [][2]string{{"a\r\nb", "a  b"}, {"\uFEFFab", "ab"}, {"a\xffb", "a\uFFFDb"}, {"e\u0301", "é"}} {
		if !bytes.Equal(line(t, c[0], 20, MaxWidth).Pix, line(t, c[1], 20, MaxWidth).Pix) {
			t.Errorf("%q is not drawn as %q", c[0], c[1])
		}
	}
	if marked, bare := line(t, "<b>a</b>", 20, MaxWidth), line(t, "a", 20, MaxWidth); marked.Rect.Dx() < 6*bare.Rect.Dx() {
		t.Errorf("with its tags the text is %v, and without them %v", marked.Rect, bare.Rect)
	}
}

func TestLimits(t *testing.T) {
	if got, want := line(t, "MMMMMMMM", 20, 60), line(t, "MMM…", 20, 60); !bytes.Equal(got.Pix, want.Pix) {
		t.Errorf("the shortened text is %v, and MMM… is %v", got.Rect, want.Rect)
	}
	for _, width := range []int{-1, 0, 1, 1 << 30} {
		if m := line(t, strings.Repeat("long ", 1<<20), MaxHeight, width); m.Rect.Dx() > min(max(width, 0), MaxWidth) {
			t.Errorf("a line of at most %d is %v", width, m.Rect)
		}
	}
	if m := line(t, "", 20, 100); m.Rect != image.Rect(0, 0, 0, 20) {
		t.Errorf("no text is %v", m.Rect)
	}
	if _, err := Line("a", MaxHeight+1, 100); err == nil {
		t.Error("a height past the limit is taken")
	}
}
