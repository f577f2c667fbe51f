// Package numbers reads numbers as people type them in properties and kernel files.
package numbers

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	// typeName is how GStreamer writes a value's type before it, as in (double)0.5.
	typeName    = regexp.MustCompile(`^\(\s*[A-Za-z]\w*\s*\)`)
	hexadecimal = regexp.MustCompile(`^([-+]?0[xX][[:xdigit:]]+)[uU]?$`)
	// withSuffix is a constant as C writes it, such as 0.5f or 3u.
	withSuffix = regexp.MustCompile(`^(.*[\d.])[fFuU]$`)
)

// Parse reads one number that a float can hold, such as 0.5, 5e-1, 0.5f, 1/2, 0xff336699 or (double)0.5. Its error message
// starts with the quoted text, so that a caller can put the name of a setting before it.
func Parse(text string) (float64, error) {
	text = strings.TrimSpace(text)
	above, below, isFraction := strings.Cut(typeName.ReplaceAllString(text, ""), "/")
	v, ok := constant(above)
	if isFraction {
		divisor, divides := constant(below)
		v, ok = v/divisor, ok && divides
	}
	switch {
	case !ok:
		return 0, fmt.Errorf("%q is not a number such as 0.5, 1/2 or 0xff", text)
	case !(math.Abs(v) <= math.MaxFloat32):
		return 0, fmt.Errorf("%q is not a finite number that a float can hold", text)
	}
	return v, nil
}

func constant(text string) (float64, bool) {
	// The minus sign of typeset text comes along with numbers that are pasted from a page.
	text = strings.ReplaceAll(strings.TrimSpace(text), "−", "-")
	if m := hexadecimal.FindStringSubmatch(text); m != nil {
		text = m[1] + "p0" // ParseFloat wants an exponent
	}
	v, err := strconv.ParseFloat(withSuffix.ReplaceAllString(text, "$1"), 64)
	return v, err == nil || math.IsInf(v, 0)
}

// ParseList reads numbers with commas, semicolons or spaces between them, and perhaps brackets around them.
// A list has one kind of separator, so that a decimal comma, as in "0,5; 1", is an error and not a further number.
func ParseList(text string) ([]float64, error) {
	text = strings.TrimSpace(text)
	for _, pair := range []string{"<>", "[]", "{}", "()"} {
		if strings.HasPrefix(text, pair[:1]) && strings.HasSuffix(text, pair[1:]) {
			text = strings.TrimSpace(text[1 : len(text)-1])
		}
	}
	words := strings.Fields(text)
	for _, separator := range []string{",", ";"} {
		if strings.Contains(text, separator) {
			words = strings.Split(strings.TrimSuffix(text, separator), separator)
		}
	}
	values := make([]float64, len(words))
	for i, word := range words {
		var err error
		if values[i], err = Parse(word); err != nil {
			return nil, err
		}
	}
	return values, nil
}
