package flow

// #include <stdlib.h>
// #include "report.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Report is the way from a measurement's results to the application. A mistake in its use fails the stream.
type Report struct {
	Times
	Number int64

	element ref.Element
	buffer  ref.Buffer // the output, if it is held
	err     error
}

// stamp is the fields that every message has, named as those of GStreamer's level are.
type stamp struct {
	Timestamp, StreamTime, RunningTime, Duration time.Duration
	Frame                                        int64
}

var validName = regexp.MustCompile(`^[A-Za-z][\w-]{2,}$`)

// names has the C strings of the names that have been used. Programs have few, and they are kept for ever.
var names sync.Map

func (r *Report) name(name string) *C.char {
	if known, ok := names.Load(name); ok {
		return known.(*C.char)
	}
	if !validName.MatchString(name) {
		r.err = cmp.Or(r.err, fmt.Errorf("%q cannot name a message or a meta: use a letter and then two or more letters, digits, hyphens and underscores", name))
		return nil
	}
	known, _ := names.LoadOrStore(name, C.CString(name))
	return known.(*C.char)
}

// Post posts an element message with the frame's times and the fields of a struct.
func (r *Report) Post(name string, fields reflect.Value) {
	cname := r.name(name)
	if cname == nil {
		return
	}
	s, el := C.gst_structure_new_empty(cname), (*C.GstElement)(r.element)
	r.fill(s, reflect.ValueOf(stamp{r.PTS, r.Stream, r.Running, r.Duration, r.Number}))
	r.fill(s, fields)
	C.gst_element_post_message(el, C.gst_message_new_element(&el.object, s))
}

// Attach gives the frame a custom meta with the fields of a struct.
func (r *Report) Attach(name string, fields reflect.Value) {
	if r.buffer == nil {
		r.err = cmp.Or(r.err, errors.New("a meta cannot be attached, as the frame has gone on: set Attaches"))
	}
	cname := r.name(name)
	if r.err != nil {
		return
	}
	if s := C.gstgpu_report_add_meta((*C.GstBuffer)(r.buffer), cname); s != nil {
		r.fill(s, fields)
	} else {
		r.err = fmt.Errorf("a meta cannot be called %s, as another type has that name", name)
	}
}

// field is an exported field of a struct, as a field of a structure.
type field struct {
	name  *C.char
	index []int
}

var fieldsOfTypes sync.Map // reflect.Type to []field

func fieldsOf(t reflect.Type) []field {
	if known, ok := fieldsOfTypes.Load(t); ok {
		return known.([]field)
	}
	var fields []field
	for name, f := range object.Fields(t) {
		fields = append(fields, field{C.CString(name), f.Index})
	}
	fieldsOfTypes.Store(t, fields)
	return fields
}

// fill copies a struct's fields into s, leaving out those that are nil slices.
func (r *Report) fill(s *C.GstStructure, fields reflect.Value) {
	if fields.Kind() != reflect.Struct {
		r.err = cmp.Or(r.err, fmt.Errorf("the fields of a message or a meta are a %v: use a struct", fields.Kind()))
		return
	}
	words := make([]uint64, 0, 4)
	for _, f := range fieldsOf(fields.Type()) {
		v := fields.FieldByIndex(f.index)
		element, count := v.Type(), -1
		if v.Kind() == reflect.Array || v.Kind() == reflect.Slice {
			element, count = element.Elem(), v.Len()
		}
		kind := typeOf(element)
		if kind == 0 {
			r.err = cmp.Or(r.err, fmt.Errorf("the field %s is a %v: use numbers, booleans, strings and arrays of those", C.GoString(f.name), v.Type()))
		}
		if kind == 0 || v.Kind() == reflect.Slice && v.IsNil() {
			continue
		}
		if words = words[:0]; count < 0 {
			words = append(words, word(v))
		}
		for i := range count {
			words = append(words, word(v.Index(i)))
		}
		C.gstgpu_report_set(s, f.name, kind, unsafe.Pointer(unsafe.SliceData(words)), C.int(count))
		for i := 0; kind == C.G_TYPE_STRING && i < len(words); i++ {
			C.free(*(*unsafe.Pointer)(unsafe.Pointer(&words[i])))
		}
	}
}

// typeOf gives 0 for a type that a structure cannot hold. A duration is a clock time.
func typeOf(t reflect.Type) C.GType {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[time.Duration](), kind == reflect.Uint64:
		return C.G_TYPE_UINT64
	case kind == reflect.Bool:
		return C.G_TYPE_BOOLEAN
	case kind == reflect.Int64:
		return C.G_TYPE_INT64
	case kind >= reflect.Int && kind <= reflect.Int32:
		return C.G_TYPE_INT
	case kind >= reflect.Uint && kind <= reflect.Uint32:
		return C.G_TYPE_UINT
	case kind == reflect.Float32, kind == reflect.Float64:
		return C.G_TYPE_DOUBLE
	case kind == reflect.String:
		return C.G_TYPE_STRING
	}
	return 0
}

// word gives a value as report.h takes it. The caller frees a string.
func word(v reflect.Value) uint64 {
	switch {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case v.Kind() == reflect.Bool:
		return uint64(cbool(v.Bool()))
	}
	return uint64(uintptr(unsafe.Pointer(C.CString(strings.ToValidUTF8(v.String(), "\uFFFD")))))
}
