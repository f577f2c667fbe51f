package elements

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/flow"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/picturefile"
)

// This file makes a kernel's Params from a Go struct.

// field is one field of such a struct. Exactly one of the functions number and member is set, and reads the field's value.
type field struct {
	name   string
	index  []int
	number func(reflect.Value) float64
	member func(reflect.Value, *tables) convert.Value
}

// fieldsOf lists the exported fields of a struct. For a filter, numbers of up to 32 bits are floats.
func fieldsOf(t reflect.Type, filter bool) (fields []field, err error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the parameters are a %v: use a struct, or struct{} for none", t)
	}
	for name, f := range object.Fields(t) {
		next := field{name: strings.ReplaceAll(name, "-", "_"), index: f.Index}
		if next.member = memberOf(f.Type); next.member == nil {
			next.number, next.member = numberOf(f.Type, filter)
		}
		if next.member == nil && next.number == nil {
			return nil, fmt.Errorf("the setting %s cannot reach a kernel, as it is a %v: make it a number or a bool, or unexport it", name, f.Type)
		}
		fields = append(fields, next)
	}
	return fields, nil
}

// memberOf returns the function that reads a field of a type other than a plain number, or nil if t is no such type.
func memberOf(t reflect.Type) func(reflect.Value, *tables) convert.Value {
	switch list := t.Kind() == reflect.Slice || t.Kind() == reflect.Array; {
	case t == reflect.TypeFor[Picture]():
		return func(v reflect.Value, _ *tables) convert.Value { return v.Interface().(Picture).Picture }
	case t == reflect.TypeFor[PictureFile]():
		return func(v reflect.Value, _ *tables) convert.Value {
			return cmp.Or(v.Interface().(PictureFile).table, picturefile.Blank())
		}
	case t == reflect.TypeFor[*convert.Table](), t == reflect.TypeFor[convert.Vector]():
		return func(v reflect.Value, _ *tables) convert.Value { return v.Interface().(convert.Value) }
	case t == reflect.TypeFor[Colour]():
		return func(v reflect.Value, _ *tables) convert.Value {
			part := func(shift int) float32 { return float32(v.Uint()>>shift&0xff) / 255 }
			return convert.Vector{part(16), part(8), part(0), part(24)}
		}
	case t.Kind() == reflect.String:
		return func(v reflect.Value, ts *tables) convert.Value { return ts.of(tableKey{text: v.String()}) }
	case list && (t.Elem().Kind() == reflect.Float64 || t.Elem().Kind() == reflect.Float32):
		return func(v reflect.Value, ts *tables) convert.Value {
			numbers := make([]float32, v.Len())
			for i := range numbers {
				numbers[i] = float32(v.Index(i).Float())
			}
			return ts.of(tableKey{numbers: numbers})
		}
	}
	return nil
}

func numberOf(t reflect.Type, filter bool) (func(reflect.Value) float64, func(reflect.Value, *tables) convert.Value) {
	zero := reflect.Zero(t)
	asFloat := func(v reflect.Value) float64 { n, _ := object.Number(v); return n }
	switch _, isNumber := object.Number(zero); {
	case !isNumber:
		return nil, nil
	case t.Kind() == reflect.Int64:
		return nil, func(v reflect.Value, _ *tables) convert.Value { return convert.Int64(v.Int()) }
	case filter:
		return asFloat, nil
	case zero.CanFloat():
		return func(v reflect.Value) float64 { return float64(float32(v.Float())) }, nil
	case t.Kind() == reflect.Uint64:
		return nil, nil
	case zero.CanUint():
		return nil, func(v reflect.Value, _ *tables) convert.Value { return convert.Uint(v.Uint()) }
	}
	return nil, func(v reflect.Value, _ *tables) convert.Value { return convert.Int(asFloat(v)) }
}

// bind reads the fields of a struct. The pictures are those among the members, in their order.
func bind(fields []field, from reflect.Value, ts *tables) (params []convert.Param, members []convert.Member, pictures []flow.Picture) {
	for _, f := range fields {
		v := from.FieldByIndex(f.index)
		if f.number != nil {
			params = append(params, convert.Param{Name: f.name, Value: f.number(v)})
			continue
		}
		members = append(members, convert.Member{Name: f.name, Value: f.member(v, ts)})
		if v.Type() == reflect.TypeFor[Picture]() {
			pictures = append(pictures, v.Interface().(Picture).inner())
		}
	}
	return params, members, pictures
}

// tableKey is what a small table holds: numbers, or if those are nil, text.
type tableKey struct {
	numbers []float32
	text    string
}

type knownTable struct {
	tableKey
	table *convert.Table
	used  bool
}

// tables caches the device tables that were made from slice, array and string parameters, so that the same values are not
// uploaded for each frame.
type tables []knownTable

func (ts *tables) of(key tableKey) *convert.Table {
	for i := range *ts {
		if t := &(*ts)[i]; t.text == key.text && (t.numbers == nil) == (key.numbers == nil) && slices.Equal(t.numbers, key.numbers) {
			t.used = true
			return t.table
		}
	}
	table := convert.NewTable(key.numbers)
	if key.numbers == nil {
		table = convert.NewTable([]byte(key.text))
	}
	*ts = append(*ts, knownTable{key, table, true})
	return table
}

// age forgets the tables that have not been used since it was last called.
func (ts *tables) age() {
	*ts = slices.DeleteFunc(*ts, func(t knownTable) bool { return !t.used })
	for i := range *ts {
		(*ts)[i].used = false
	}
}
