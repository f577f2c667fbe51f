package text

import (
	"bytes"
	"io"
	"log"
	"os"
	"path/filepath"
	"sync"
	"unicode"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/language"
	"golang.org/x/image/font/gofont/gomedium"
)

var builtIn = sync.OnceValue(func() *font.Face {
	face, _ := font.ParseTTF(bytes.NewReader(gomedium.TTF)) // a constant, which the tests parse
	return face
})

// installed has the machine's fonts, or is nil if there are none. Their index is kept in the user's cache.
var installed = sync.OnceValue(func() *fontscan.FontMap {
	cache, err := os.UserCacheDir()
	all := fontscan.NewFontMap(log.New(io.Discard, "", 0))
	if err != nil || all.UseSystemFonts(filepath.Join(cache, "gstgpu-fonts")) != nil {
		return nil
	}
	all.SetQuery(fontscan.Query{Families: []string{fontscan.SansSerif}})
	return all
})

// fonts chooses the font of each character.
type fonts struct {
	script language.Script
	last   *font.Face
}

// SetScript implements shaping.FontmapScript.
func (f *fonts) SetScript(s language.Script) { f.script = s }

// ResolveFace implements shaping.Fontmap. An accent stays in the font of its letter, where the two may be one glyph.
func (f *fonts) ResolveFace(r rune) *font.Face {
	if f.last == nil || !unicode.IsMark(r) {
		f.last = f.find(r)
	}
	return f.last
}

func (f *fonts) find(r rune) *font.Face {
	if _, has := builtIn().NominalGlyph(r); has || installed() == nil {
		return builtIn()
	}
	installed().SetScript(f.script)
	if face := installed().ResolveFace(r); face != nil {
		// A font of coloured bitmaps has no outlines to draw.
		if glyph, has := face.NominalGlyph(r); has {
			if _, drawn := face.GlyphDataOutline(glyph); drawn {
				return face
			}
		}
	}
	return builtIn()
}
