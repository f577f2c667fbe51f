package kerneltext

import (
	"regexp"
	"slices"
	"strings"
)

var (
	alphaKept = regexp.MustCompile(`(?m)^\s*//\s*alpha\s*=\s*kept\b`)
	// hiding matches directives that could bring in code which this analysis does not see: a macro that is more than a
	// number, and an #include of one of the user's files.
	hiding    = regexp.MustCompile(`(?m)^\s*#\s*(define\s+\w+(\(|[ \t].*[^\s\d.fF()*/+-])|include\s*")`)
	pixelBody = regexp.MustCompile(`\bfloat4\s+pixel\s*\([^{};]*\{`)
	word      = regexp.MustCompile(`[A-Za-z_]\w*|\.?\d[\w.]*|\+\+|--|&&|[-+*/%&|^<>=!]=|\S`)
	one       = regexp.MustCompile(`^1(\.0*[fF]?)?$`)
)

// MayMakeAlpha reports whether a kernel might give a pixel an alpha that is neither its input's nor 1. It is false only
// where the source plainly shows that it does not, or says so in a line "// alpha = kept".
func MayMakeAlpha(source string) bool {
	if alphaKept.MatchString(strings.TrimPrefix(source, "\ufeff")) {
		return false
	}
	code := Code(source)
	starts := pixelBody.FindAllStringIndex(code, -1)
	if len(starts) != 1 || hiding.MatchString(code) {
		return true
	}
	body := words(word.FindAllString(code[starts[0][1]-1:], -1)).bracketed()
	for i, w := range body {
		if w == "return" && !body.keepsAlpha(body[i+1:].until(";")) {
			return true
		}
	}
	return !slices.Contains(body, "return")
}

// words is the tokens of some code.
type words []string

func (w words) at(i int) string {
	if i < 0 || i >= len(w) {
		return ""
	}
	return w[i]
}

// until gives the tokens up to the first one that is among ends and outside any brackets.
func (w words) until(ends ...string) words {
	depth := 0
	for i, s := range w {
		switch {
		case depth == 0 && slices.Contains(ends, s):
			return w[:i]
		case strings.Contains("([{", s):
			depth++
		case strings.Contains(")]}", s):
			depth--
		}
	}
	return w
}

// bracketed gives what is inside the bracket that w starts with.
func (w words) bracketed() words { return w[1:].until(")", "}") }

// argumentsOf gives the arguments if w is nothing but a call of one of the functions, and otherwise nil.
func (w words) argumentsOf(functions ...string) words {
	if slices.Contains(functions, w.at(0)) && w.at(1) == "(" && len(w[1:].bracketed()) == len(w)-3 {
		return w[2 : len(w)-1]
	}
	return nil
}

// keepsAlpha reports whether an expression in a function's body is a pixel with the input's alpha, or an opaque one.
func (w words) keepsAlpha(pixel words) bool {
	last := pixel.argumentsOf("make_float4")
	if last == nil {
		return w.isInput(pixel)
	}
	for range 3 {
		last = last[min(len(last.until(","))+1, len(last)):]
	}
	n := len(last)
	return n == 1 && one.MatchString(last[0]) || last.at(n-2) == "." && last.at(n-1) == "w" && w.isInput(last[:n-2])
}

// isInput reports whether an expression reads the input, or is a variable that starts as such a read and whose alpha
// nothing can change.
func (w words) isInput(pixel words) bool {
	if len(pixel) != 1 {
		return pixel.argumentsOf("at", "sample") != nil
	}
	declared := false
	for i, s := range w {
		switch {
		case s != pixel[0] || w.at(i-1) == "." || w.at(i-1) == "return" && w.at(i+1) == ";":
		case slices.Contains([]string{"&", "++", "--"}, w.at(i-1)):
			return false
		case w.at(i+1) == "=" && w[i+2:].until(",", ";").argumentsOf("at", "sample") != nil:
			declared = true
		case w.at(i+1) != "." || w.at(i+2) == "w" && slices.Contains([]string{"=", "+=", "-=", "*=", "/=", "++", "--"}, w.at(i+3)):
			return false
		}
	}
	return declared
}
