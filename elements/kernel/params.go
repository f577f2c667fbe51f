package kernel

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/numbers"
)

// This file reads the property params. It takes what a GstStructure of numbers looks like, but not with GStreamer's
// parser, which stops quietly at a semicolon, takes any first word for a name and reads 0xff336699 as negative.

var (
	separator = regexp.MustCompile(`[,;\r\n]`)
	// nextName finds where another NAME= follows a value with only spaces between.
	nextName      = regexp.MustCompile(`[\s\p{Zs}]+([A-Za-z_][\w-]*\s*=)`)
	structureName = regexp.MustCompile(`^[A-Za-z][\w/-]*$`)
	paramName     = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

	booleans = map[string]string{"true": "1", "yes": "1", "t": "1", "on": "1", "false": "0", "no": "0", "f": "0", "off": "0"}
	boolType = regexp.MustCompile(`^\((?:b|bool|g?boolean)\)\s*`)
)

func index(params []convert.Param, name string) int {
	return slices.IndexFunc(params, func(p convert.Param) bool { return p.Name == name })
}

// assign returns the values with the property params applied. A source that declares no parameter
// takes any. Otherwise an unknown name is an error, unless lenient is set.
func (p *program) assign(values []convert.Param, params string, lenient bool) ([]convert.Param, error) {
	values = slices.Clone(values)
	for _, item := range p.items(params) {
		given, err := parseItem(item)
		switch i := index(values, given.Name); {
		case err != nil:
			return nil, fmt.Errorf("params: %w", err)
		case i >= 0:
			values[i] = given
		case len(p.Params) == 0:
			values = append(values, given)
		case !lenient:
			names := make([]string, len(values))
			for i, known := range values {
				names[i] = known.Name
			}
			return nil, fmt.Errorf("params: %s has no parameter %s: use %s", p.Name, given.Name, strings.Join(names, ", "))
		}
	}
	return values, nil
}

// items splits params into what should each be NAME=NUMBER.
func (p *program) items(params string) (items []string) {
	params = nextName.ReplaceAllString(strings.TrimPrefix(params, "\ufeff"), ",$1")
	for _, item := range separator.Split(params, -1) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	// A first word is the structure's name, unless it looks like a parameter whose value was forgotten.
	if len(items) > 0 && (items[0] == "p" || items[0] == "params" || len(items) > 1 && structureName.MatchString(items[0]) && !p.has(items[0])) {
		return items[1:]
	}
	return items
}

// has reports whether the source declares a parameter, or else reads a field of its name.
func (p *program) has(name string) bool {
	name = strings.ReplaceAll(name, "-", "_")
	if len(p.Params) > 0 {
		return index(p.Params, name) >= 0
	}
	return regexp.MustCompile(`\.\s*` + regexp.QuoteMeta(name) + `\b`).MatchString(p.Source)
}

func parseItem(item string) (convert.Param, error) {
	name, text, ok := strings.Cut(item, "=")
	if name = strings.TrimSpace(name); !ok || !paramName.MatchString(name) {
		return convert.Param{}, fmt.Errorf("%q is not of the form NAME=NUMBER: write them as strength=0.8,radius=2", item)
	}
	text = strings.Trim(strings.TrimSpace(text), `"'`)
	if digit, ok := booleans[boolType.ReplaceAllString(strings.ToLower(text), "")]; ok {
		text = digit
	}
	v, err := numbers.Parse(text)
	if err != nil {
		return convert.Param{}, fmt.Errorf("%s=%w", name, err)
	}
	return convert.Param{Name: strings.ReplaceAll(name, "-", "_"), Value: v}, nil
}
