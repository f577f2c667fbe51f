package object

/*
#include <stdlib.h>
#include "object.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/report"
)

// Property is one field of a settings struct.
type Property struct {
	Name string
	// AffectsCaps is the tag caps.
	AffectsCaps bool
	field       reflect.StructField
	initial     reflect.Value
}

// Table is the properties of one settings struct.
type Table []*Property

var (
	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	validName = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)
)

// Fields lists the exported fields of a struct type, by the names of their properties. Embedded structs are flattened.
func Fields(t reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for _, f := range reflect.VisibleFields(t) {
			name := cmp.Or(f.Tag.Get("name"), strings.ToLower(wordStart.ReplaceAllString(f.Name, "$1-$2")))
			if f.IsExported() && (!f.Anonymous || f.Type.Kind() != reflect.Struct) && !yield(name, f) {
				return
			}
		}
	}
}

// TableOf lists the exported fields of a struct, except the properties named in omit.
func TableOf[S any](defaults S, omit ...string) Table {
	var table Table
	v := reflect.ValueOf(defaults)
	for name, f := range Fields(v.Type()) {
		if !slices.Contains(omit, name) {
			table = append(table, &Property{name, f.Tag.Get("caps") != "", f, v.FieldByIndex(f.Index)})
		}
	}
	return table
}

// Number reads a number, an enum or a boolean.
func Number(v reflect.Value) (float64, bool) {
	switch {
	case v.CanInt():
		return float64(v.Int()), true
	case v.CanUint():
		return float64(v.Uint()), true
	case v.CanFloat():
		return v.Float(), true
	case v.Kind() == reflect.Bool && v.Bool():
		return 1, true
	}
	return 0, v.Kind() == reflect.Bool
}

// limits narrows low and high by the tag range.
func (p *Property) limits(low, high float64) (float64, float64, error) {
	limits := [2]float64{low, high}
	first, second, _ := strings.Cut(p.field.Tag.Get("range"), ",")
	for i, text := range [2]string{strings.TrimSpace(first), strings.TrimSpace(second)} {
		if text == "" {
			continue
		}
		v, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return 0, 0, fmt.Errorf(`the tag must read range:"LOW,HIGH": %w`, err)
		}
		limits[i] = min(max(v, low), high)
	}
	if v, _ := Number(p.initial); !(v >= limits[0] && v <= limits[1]) {
		return 0, 0, fmt.Errorf("the default %v is outside the range %v to %v", v, limits[0], limits[1])
	}
	return limits[0], limits[1], nil
}

func (p *Property) spec(owner string) (*C.GParamSpec, error) {
	if !validName.MatchString(p.Name) {
		return nil, errors.New("a name is lower-case letters, digits and hyphens: set one with the tag name")
	}
	tag, v := p.field.Tag, p.initial
	name, doc := C.CString(p.Name), C.CString(cmp.Or(tag.Get("doc"), p.field.Name))
	defer C.free(unsafe.Pointer(name))
	defer C.free(unsafe.Pointer(doc))
	flags := C.GParamFlags(C.G_PARAM_READWRITE)
	if tag.Get("when") != "null" {
		flags |= C.GST_PARAM_MUTABLE_PLAYING
		if v.Kind() != reflect.String && !p.isTyped() {
			flags |= C.GST_PARAM_CONTROLLABLE
		}
	}
	switch {
	case v.Kind() == reflect.Bool:
		on, _ := Number(v)
		return C.g_param_spec_boolean(name, name, doc, C.gboolean(on), flags), nil
	case v.Kind() == reflect.String, p.isTyped():
		var initial *C.char
		if text := p.defaultText(); text != "" {
			initial = C.CString(text)
			defer C.free(unsafe.Pointer(initial))
		}
		return C.g_param_spec_string(name, name, doc, initial, flags), nil
	case v.CanInt() && tag.Get("enum")+tag.Get("gtype") != "":
		typeName, nicks := C.CString(cmp.Or(tag.Get("gtype"), owner+Camel(p.Name))), C.CString(tag.Get("enum"))
		defer C.free(unsafe.Pointer(typeName))
		defer C.free(unsafe.Pointer(nicks))
		enum := C.gstgpu_enum_register(typeName, nicks)
		if C.gstgpu_enum_has(enum, C.int(v.Int())) == 0 {
			return nil, fmt.Errorf("the default %d is not one of the enum's values", v.Int())
		}
		return C.g_param_spec_enum(name, name, doc, enum, C.gint(v.Int()), flags), nil
	case v.Kind() == reflect.Int, v.Kind() == reflect.Int32:
		low, high, err := p.limits(math.MinInt32, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		return C.g_param_spec_int(name, name, doc, C.gint(low), C.gint(high), C.gint(v.Int()), flags), nil
	case v.Kind() == reflect.Int64:
		const edge = 1 << 63
		low, high, err := p.limits(math.Inf(-1), math.Inf(1))
		if err != nil {
			return nil, err
		}
		least, most := C.gint64(math.MinInt64), C.gint64(math.MaxInt64)
		if low > -edge {
			least = C.gint64(low)
		}
		if high < edge {
			most = C.gint64(high)
		}
		return C.g_param_spec_int64(name, name, doc, least, most, C.gint64(v.Int()), flags), nil
	case v.Kind() == reflect.Uint, v.Kind() == reflect.Uint32:
		low, high, err := p.limits(0, math.MaxUint32)
		if err != nil {
			return nil, err
		}
		return C.g_param_spec_uint(name, name, doc, C.guint(low), C.guint(high), C.guint(v.Uint()), flags), nil
	case v.CanFloat():
		low, high, err := p.limits(-math.MaxFloat32, math.MaxFloat32)
		if err != nil {
			return nil, err
		}
		return C.g_param_spec_double(name, name, doc, C.gdouble(low), C.gdouble(high), C.gdouble(v.Float()), flags), nil
	}
	return nil, fmt.Errorf("a %s cannot be a property: use bool, int, int64, uint32, float64, string, a list of float64 or a TextUnmarshaler", v.Type())
}

//export gstgpuSetProperty
func gstgpuSetProperty(object *C.GObject, id C.guint, value *C.GValue) {
	defer report.Guard(elementOrNil(unsafe.Pointer(object)))
	b := lookup(unsafe.Pointer(object))
	s := b.slots[id-1]
	if s.property.isTyped() {
		b.instance.Properties()[s.table].writeText(s.property, C.GoString(C.g_value_get_string(value)))
		b.instance.Changed(s.property)
		return
	}
	b.instance.Properties()[s.table].write(s.property, func(v reflect.Value) {
		switch {
		case v.Kind() == reflect.Bool:
			v.SetBool(C.g_value_get_boolean(value) != 0)
		case v.Kind() == reflect.String:
			v.SetString(C.GoString(C.g_value_get_string(value)))
		case C.gstgpu_holds_enum(value) != 0:
			v.SetInt(int64(C.g_value_get_enum(value)))
		case v.Kind() == reflect.Int64:
			v.SetInt(int64(C.g_value_get_int64(value)))
		case v.CanInt():
			v.SetInt(int64(C.g_value_get_int(value)))
		case v.CanUint():
			v.SetUint(uint64(C.g_value_get_uint(value)))
		default:
			v.SetFloat(float64(C.g_value_get_double(value)))
		}
	})
	b.instance.Changed(s.property)
}

//export gstgpuGetProperty
func gstgpuGetProperty(object *C.GObject, id C.guint, value *C.GValue) {
	defer report.Guard(elementOrNil(unsafe.Pointer(object)))
	b := lookup(unsafe.Pointer(object))
	s := b.slots[id-1]
	b.instance.Properties()[s.table].read(s.property, func(v reflect.Value) {
		n, _ := Number(v)
		switch {
		case v.Kind() == reflect.Bool:
			C.g_value_set_boolean(value, C.gboolean(n))
		case v.Kind() == reflect.String:
			if v.String() != "" {
				text := C.CString(v.String())
				defer C.free(unsafe.Pointer(text))
				C.g_value_set_string(value, text)
			}
		case C.gstgpu_holds_enum(value) != 0:
			C.g_value_set_enum(value, C.gint(n))
		case v.Kind() == reflect.Int64:
			C.g_value_set_int64(value, C.gint64(v.Int()))
		case v.CanInt():
			C.g_value_set_int(value, C.gint(n))
		case v.CanUint():
			C.g_value_set_uint(value, C.guint(n))
		default:
			C.g_value_set_double(value, C.gdouble(n))
		}
	})
}
