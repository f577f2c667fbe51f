package object

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/gstgpu/gstgpu/internal/numbers"
)

// Some properties are set as text, which is parsed into a field of another type: a list of numbers, say, or a table read from
// the file that the text names. The code calls these properties "typed".

// typedText is what such a property was last set to, and why that was refused if it was.
type typedText struct {
	property *Property
	text     string
	refusal  error
}

// maxListBytes keeps a file that is pasted by mistake away from the parser.
const maxListBytes = 16 << 20

func (p *Property) isList() bool {
	t := p.field.Type
	return (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && t.Elem().Kind() == reflect.Float64
}

func (p *Property) isTyped() bool {
	t := p.field.Type
	return p.isList() || t.Kind() == reflect.Struct && reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func (p *Property) defaultText() string {
	switch v := p.initial; {
	case v.Kind() == reflect.String:
		return v.String()
	case p.isList():
		words := make([]string, v.Len())
		for i := range words {
			words[i] = strconv.FormatFloat(v.Index(i).Float(), 'g', -1, 64)
		}
		return strings.Join(words, " ")
	}
	if m, ok := p.initial.Interface().(encoding.TextMarshaler); ok {
		text, _ := m.MarshalText() // a default that cannot be spelt reads as unset
		return string(text)
	}
	return ""
}

// rows lets a matrix be pasted as NumPy prints it.
var rows = strings.NewReplacer("[", " ", "]", " ")

func (p *Property) parse(text string) (reflect.Value, error) {
	v := reflect.New(p.field.Type).Elem()
	switch {
	case text == "":
		return p.initial, nil
	case !p.isList():
		return v, v.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text))
	case len(text) > maxListBytes:
		return v, fmt.Errorf("the list is longer than %d MiB", maxListBytes>>20)
	}
	list, err := numbers.ParseList(rows.Replace(text))
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(list), len(list)))
	}
	if err == nil && len(list) != v.Len() {
		return v, fmt.Errorf("%d numbers were given, and it takes %d", len(list), v.Len())
	}
	for i, n := range list {
		v.Index(i).SetFloat(n)
	}
	return v, err
}

// writeText holds no lock while it parses, which may be to read a large file.
func (s *Settings[S]) writeText(p *Property, text string) {
	value, err := p.parse(text)
	if err == nil {
		s.write(p, func(field reflect.Value) { field.Set(value) })
	} else {
		err = fmt.Errorf("%s: %w", p.Name, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.texts = append(slices.DeleteFunc(s.texts, func(t typedText) bool { return t.property == p }), typedText{p, text, err})
}

// textOf needs the mutex.
func (s *Settings[S]) textOf(p *Property) typedText {
	if i := slices.IndexFunc(s.texts, func(t typedText) bool { return t.property == p }); i >= 0 {
		return s.texts[i]
	}
	return typedText{text: p.defaultText()}
}

// Mistake returns the most recent parse error among the properties that are still set to text that could not be parsed, or nil
// if there are none.
func (s *Settings[S]) Mistake() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range slices.Backward(s.texts) {
		if t.refusal != nil {
			return t.refusal
		}
	}
	return nil
}
