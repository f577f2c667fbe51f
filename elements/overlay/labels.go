package overlay

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/text"
)

const (
	// longestPhrase is the width at which a label or a class is cut short, as a multiple of the line's height.
	longestPhrase = 20
	// mostClasses is how many of a region's classes are written in its label.
	mostClasses = 8
	// An atlas that holds more than these is emptied before the next frame. That happens only if labels seldom repeat.
	keptBytes, keptPhrases = paint.MaxAtlasBytes / 2, 1 << 16
)

var errAtlasFull = fmt.Errorf("the text of one frame takes more than %d MiB: lower label-size", (paint.MaxAtlasBytes-keptBytes)>>20)

// labels puts a region's text together from pieces in the atlas: "car", "0.87", "#", "1", "2". So each is drawn by the
// font library and uploaded once, however the numbers change.
type labels struct {
	atlas  *paint.Atlas
	height int
	// failure is why a piece of this frame could not be had.
	failure error

	phrases     map[string]paint.Piece
	recent      recent[paint.Piece]
	space, hash entry
	confidences [101]entry
	digits      [10]entry

	line []paint.Piece // kept for its storage
}

// entry caches a common piece, such as a digit, so that it needs no lookup in the map of phrases.
type entry struct {
	paint.Piece
	made bool
}

// begin starts a frame.
func (l *labels) begin(atlas *paint.Atlas, height int) {
	if height != l.height || atlas != l.atlas || atlas.Bytes() > keptBytes || len(l.phrases) > keptPhrases {
		atlas.Clear()
		*l = labels{atlas: atlas, height: height, phrases: map[string]paint.Piece{}}
	}
	l.failure = nil
}

// of gives the pieces of a region's text, which last until the next call, and their width.
func (l *labels) of(r *regions.Region) (pieces []paint.Piece, width int) {
	l.line = append(l.line[:0], l.get(&l.space, " "))
	if r.Label != "" {
		l.word(l.label(r.Label))
	} else if r.Class != regions.Unknown {
		l.number(uint64(r.Class))
	}
	if r.Confidence != regions.Unknown {
		hundredths := int(min(r.Confidence, 1)*100 + 0.5)
		e := &l.confidences[hundredths]
		if !e.made {
			l.get(e, strconv.FormatFloat(float64(hundredths)/100, 'f', 2, 64))
		}
		l.word(e.Piece)
	}
	if r.Tracked {
		l.line = append(l.line, l.get(&l.hash, "#"))
		l.number(r.Track)
	}
	for _, c := range r.Classes[:min(len(r.Classes), mostClasses)] {
		l.word(l.phrase(c.Label))
	}
	if len(l.line) == 1 {
		return nil, 0
	}
	for _, p := range l.line {
		width += p.Width()
	}
	return l.line, width
}

// word adds a piece and a space.
func (l *labels) word(p paint.Piece) { l.line = append(l.line, p, l.space.Piece) }

func (l *labels) number(n uint64) {
	l.digitsOf(n)
	l.line = append(l.line, l.space.Piece)
}

func (l *labels) digitsOf(n uint64) {
	if n >= 10 {
		l.digitsOf(n / 10)
	}
	n %= 10
	l.line = append(l.line, l.get(&l.digits[n], "0123456789"[n:n+1]))
}

func (l *labels) get(e *entry, s string) paint.Piece {
	if !e.made {
		e.Piece, e.made = l.make(s)
	}
	return e.Piece
}

func (l *labels) label(s string) paint.Piece {
	p, known := l.recent.get(s)
	if !known {
		if p = l.phrase(s); l.failure == nil {
			l.recent.put(s, p)
		}
	}
	return p
}

func (l *labels) phrase(s string) paint.Piece {
	s = s[:min(len(s), 4*(text.MaxRunes+1))] // more than is ever drawn
	p, made := l.phrases[s]
	if !made {
		if p, made = l.make(s); made {
			l.phrases[strings.Clone(s)] = p
		}
	}
	return p
}

func (l *labels) make(s string) (p paint.Piece, made bool) {
	if errors.Is(l.failure, errAtlasFull) {
		return p, false
	}
	mask, err := text.Line(s, l.height, longestPhrase*l.height)
	if err != nil {
		l.failure = err
		return p, true // it would fail again
	}
	if p, made = l.atlas.Add(mask); !made {
		l.failure = errAtlasFull
	}
	return p, made
}
