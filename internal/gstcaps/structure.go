package gstcaps

// #include "structure.h"
import "C"

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"
)

// Structure is a GstStructure. It is borrowed unless it came from [ParseStructure] or
// [Structure.Copy].
type Structure struct{ p *C.GstStructure }

// Fraction is a GstFraction.
type Fraction struct{ Num, Den int }

// cstr is s as a C string in Go memory, for a call that does not keep it.
func cstr(s string) *C.char { return (*C.char)(unsafe.Pointer(&append([]byte(s), 0)[0])) }

// ParseStructure reads GStreamer's syntax. The caller frees the result.
func ParseStructure(text string) (Structure, error) {
	p := C.gst_structure_from_string(cstr(text), nil)
	if p == nil {
		return Structure{}, fmt.Errorf("%q is not of the form name,field=value,field=value", text)
	}
	return Structure{p}, nil
}

// Copy returns a structure that the caller frees.
func (s Structure) Copy() Structure { return Structure{C.gst_structure_copy(s.p)} }

// Free releases a structure that the caller owns.
func (s Structure) Free() { C.gst_structure_free(s.p) }

func (s Structure) String() string {
	text := C.gst_structure_to_string(s.p)
	defer C.g_free(C.gpointer(text))
	return C.GoString(text)
}

// Name is the media type.
func (s Structure) Name() string { return C.GoString(C.gst_structure_get_name(s.p)) }

// SetName changes the media type.
func (s Structure) SetName(name string) { C.gst_structure_set_name(s.p, cstr(name)) }

// Fields lists the names of the fields.
func (s Structure) Fields() []string {
	names := make([]string, C.gst_structure_n_fields(s.p))
	for i := range names {
		names[i] = C.GoString(C.gst_structure_nth_field_name(s.p, C.guint(i)))
	}
	return names
}

func (s Structure) value(field string) *C.GValue { return C.gst_structure_get_value(s.p, cstr(field)) }

// Has reports whether the field is present.
func (s Structure) Has(field string) bool { return s.value(field) != nil }

// Remove takes fields away, which in caps allows any value.
func (s Structure) Remove(fields ...string) {
	for _, field := range fields {
		C.gst_structure_remove_field(s.p, cstr(field))
	}
}

// IsSubset reports whether s allows nothing that other does not.
func (s Structure) IsSubset(other Structure) bool {
	return C.gst_structure_is_subset(s.p, other.p) != 0
}

// Conflicts lists the fields that have no value that both allow.
func (s Structure) Conflicts(other Structure) []string {
	return slices.DeleteFunc(s.Fields(), func(field string) bool {
		theirs := other.value(field)
		return theirs == nil || C.gst_value_can_intersect(s.value(field), theirs) != 0 && C.gst_value_intersect(nil, s.value(field), theirs) != 0
	})
}

// Text spells a field's value, and is empty when there is no such field.
func (s Structure) Text(field string) string {
	if all := s.Strings(field); len(all) > 0 || !s.Has(field) {
		return strings.Join(all, " or ")
	}
	text := C.gst_value_serialize(s.value(field))
	defer C.g_free(C.gpointer(text))
	return C.GoString(text)
}

// SetStrings sets a field to one string, or to a list of several.
func (s Structure) SetStrings(field string, values []string) {
	if len(values) == 1 {
		s.SetString(field, values[0])
	} else {
		s.Set(field + "=(string){" + strings.Join(values, ",") + "}")
	}
}

// Int reads a field that holds one integer.
func (s Structure) Int(field string) (int, bool) {
	var v C.gint
	ok := C.gst_structure_get_int(s.p, cstr(field), &v) != 0
	return int(v), ok
}

// Fraction reads a field that holds one fraction.
func (s Structure) Fraction(field string) (Fraction, bool) {
	var num, den C.gint
	ok := C.gst_structure_get_fraction(s.p, cstr(field), &num, &den) != 0
	return Fraction{int(num), int(den)}, ok
}

// Strings reads a field that holds a string or a list of them.
func (s Structure) Strings(field string) []string {
	v := s.value(field)
	if v == nil {
		return nil
	}
	values := []*C.GValue{v}
	if C.gstgpu_holds_list(v) != 0 {
		values = make([]*C.GValue, C.gst_value_list_get_size(v))
		for i := range values {
			values[i] = C.gst_value_list_get_value(v, C.guint(i))
		}
	}
	var all []string
	for _, v := range values {
		if text := C.gstgpu_string_of(v); text != nil {
			all = append(all, C.GoString(text))
		}
	}
	return all
}

// SetInt sets a field.
func (s Structure) SetInt(field string, v int) { C.gstgpu_set_int(s.p, cstr(field), C.int(v)) }

// SetString sets a field.
func (s Structure) SetString(field, v string) { C.gstgpu_set_string(s.p, cstr(field), cstr(v)) }

// SetFraction sets a field.
func (s Structure) SetFraction(field string, v Fraction) {
	C.gstgpu_set_fraction(s.p, cstr(field), C.int(v.Num), C.int(v.Den))
}

// Set sets fields from GStreamer's syntax, such as "width=[1,64],format={NV12,I420}". The text is
// the program's own, so a mistake in it is a panic.
func (s Structure) Set(fields string) {
	parsed, err := ParseStructure("fields," + fields)
	if err != nil {
		panic(err)
	}
	defer parsed.Free()
	s.CopyFields(parsed, parsed.Fields()...)
}

// CopyFields copies the named fields from another structure, and skips any that it lacks.
func (s Structure) CopyFields(from Structure, fields ...string) {
	for _, field := range fields {
		if v := from.value(field); v != nil {
			C.gst_structure_set_value(s.p, cstr(field), v)
		}
	}
}

// NearestInt is the value closest to want that the field allows.
func (s Structure) NearestInt(field string, want int) int {
	if !s.Has(field) {
		return want
	}
	trial := s.Copy()
	defer trial.Free()
	C.gst_structure_fixate_field_nearest_int(trial.p, cstr(field), C.int(min(want, C.G_MAXINT)))
	v, _ := trial.Int(field)
	return v
}

// NearestFraction is the value closest to want that the field allows.
func (s Structure) NearestFraction(field string, want Fraction) Fraction {
	if !s.Has(field) {
		return want
	}
	trial := s.Copy()
	defer trial.Free()
	C.gst_structure_fixate_field_nearest_fraction(trial.p, cstr(field), C.int(want.Num), C.int(want.Den))
	v, _ := trial.Fraction(field)
	return v
}
