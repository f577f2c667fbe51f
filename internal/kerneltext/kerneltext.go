// Package kerneltext reads what a user's kernel says about itself: which function it defines, and its parameters.
// The elements and the gstgpu command share it, so that a file means the same to all of them.
package kerneltext

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/internal/numbers"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Clean drops a byte-order mark and gives every line the same end. The name is for the error.
func Clean(name, source string) (string, error) {
	if strings.Contains(source, "\x00") {
		return "", fmt.Errorf("%s holds zero bytes, as UTF-16 and binary files do: save it as UTF-8 text", name)
	}
	return lineEnds.Replace(strings.TrimPrefix(source, "\ufeff")), nil
}

// Param is a declared parameter and its default.
type Param struct {
	Name  string
	Value float64
}

var (
	declaration = regexp.MustCompile(`^\s*//\s*param\s+([A-Za-z_]\w*)\s*=(.*)`)
	// description matches the start of the text that follows a parameter's default: a colon, a comment, or a space before a
	// letter or a bracket. Anything else, such as the rest of "1 + 2" or "16:9", counts as part of the number, and so gives
	// an error instead of being silently ignored.
	description = regexp.MustCompile(`[;,]?\s*(?:$|:(?:$|\D|\d+\s+\pL)|//|/\*)|[;,]?\s+(?:[-–—#]+\s*)?[\pL(\[]`)
	anySpace    = regexp.MustCompile(`\p{Zs}`)
)

// Params finds the lines "// param NAME = DEFAULT: description" in clean source.
func Params(name, source string) ([]Param, error) {
	var params []Param
	for i, line := range strings.Split(anySpace.ReplaceAllString(source, " "), "\n") {
		m := declaration.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		text := strings.TrimSpace(m[2])
		if pictureValue.MatchString(text) {
			continue
		}
		v, err := numbers.Parse(text[:description.FindStringIndex(text)[0]])
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s:%d: declare the parameter as // param %s = NUMBER: description, since %w", name, i+1, m[1], err)
		case slices.ContainsFunc(params, func(p Param) bool { return p.Name == m[1] }):
			return nil, fmt.Errorf("%s:%d: declare the parameter %s only once", name, i+1, m[1])
		}
		params = append(params, Param{m[1], v})
	}
	return params, nil
}

var (
	planes = regexp.MustCompile(`\bvoid\s+planes\s*\(`)
	pixel  = regexp.MustCompile(`\bfloat4\s+pixel\s*\(`)
)

// IsRaw reports whether the source defines planes rather than pixel. If it has both, its conditionals decide.
func IsRaw(source string) bool {
	likely := likelyCode(source)
	return planes.MatchString(likely) || !pixel.MatchString(likely) && planes.MatchString(Code(source))
}
