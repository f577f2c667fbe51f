package convert

import (
	"math"
	"strings"
	"structs"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
)

// This file lays a kernel's parameters and members out among a launch's arguments. Fields whose size is a multiple of 8 bytes
// come first, so that there is no padding between fields. params_source.go makes the kernel's Params from them.

// pictureArgs is a gstgpu_Picture of kernel/user_shared.h.
type pictureArgs struct {
	_                      structs.HostLayout
	planes                 [4]surface
	toRGB                  [3][4]float32
	width, height, aligned int32
	_                      int32
}

func (m *member) pictureArgs() pictureArgs {
	args := pictureArgs{toRGB: m.toRGB, width: int32(m.picture.Width), height: int32(m.picture.Height)}
	if m.table != nil {
		args.planes[0].pitch = int32(m.table.pitch)
	}
	return args
}

// slot is a place in a layer's constants that takes an address at each Run.
type slot struct {
	offset int
	*member
}

// needsDouble reports whether a parameter is a whole number that a float would round.
func (p Param) needsDouble() bool {
	return p.Value == math.Trunc(p.Value) && math.Abs(p.Value) <= math.MaxUint32 && float64(float32(p.Value)) != p.Value
}

// fields declares what appendParams writes.
func (u *kernelUse) fields() string {
	var wide, narrow strings.Builder
	for _, p := range u.params {
		if p.needsDouble() {
			wide.WriteString("double " + p.Name + "; ")
		} else {
			narrow.WriteString("float " + p.Name + "; ")
		}
	}
	for _, m := range u.members {
		switch m.Value.(type) {
		case Int, Uint:
			narrow.WriteString(m.Value.cType() + " " + m.Name + "; ")
		case Int64:
			wide.WriteString("long long " + m.Name + "; ")
		case Vector:
			wide.WriteString("float " + m.Name + "[4]; ")
		default:
			if m.isPicture() {
				wide.WriteString("gstgpu_Picture " + m.Name + "; ")
			} else {
				wide.WriteString("void *" + m.Name + "; ")
				narrow.WriteString("int " + m.Name + "_count; ")
			}
		}
	}
	return wide.String() + narrow.String()
}

// appendParams writes the fields, and tells found where each address goes.
func (u *kernelUse) appendParams(b []byte, found func(slot)) []byte {
	start := len(b)
	for _, p := range u.params {
		if p.needsDouble() {
			b = appendValue(b, p.Value)
		}
	}
	for i := range u.members {
		m := &u.members[i]
		switch v := m.Value.(type) {
		case Int, Uint:
		case Int64:
			b = appendValue(b, v)
		case Vector:
			b = appendValue(b, v)
		default:
			if found(slot{len(b), m}); m.isPicture() {
				b = appendValue(b, m.pictureArgs())
			} else {
				b = appendValue(b, device.Pointer(0))
			}
		}
	}
	for _, p := range u.params {
		if !p.needsDouble() {
			b = appendValue(b, float32(p.Value))
		}
	}
	for i := range u.members {
		switch v := u.members[i].Value.(type) {
		case Int:
			b = appendValue(b, v)
		case Uint:
			b = appendValue(b, v)
		case *Table:
			if v.pitch == 0 {
				b = appendValue(b, Int(v.count))
			}
		}
	}
	if len(b) == start { // C has no empty struct
		b = appendValue(b, float32(0))
	}
	return append(b, make([]byte, -len(b)&7)...)
}

// tableBinding is a place in the arguments that points at a table.
type tableBinding struct {
	table   *Table
	address *device.Pointer
}

// bindSlots records where a launch's copy of a layer's constants points at frames and tables, so that Run can fill in the
// addresses.
func (ls *launches) bindSlots(constants []byte, slots []slot) {
	for _, s := range slots {
		place := unsafe.Pointer(&constants[s.offset])
		if s.table != nil {
			// A picture starts with the address of its first plane.
			ls.tables = append(ls.tables, tableBinding{s.table, (*device.Pointer)(place)})
			continue
		}
		args := (*pictureArgs)(place)
		ls.inputs = append(ls.inputs, binding{view: s.picture.view(wholeFrame), input: s.input, surfaces: &args.planes, aligned: &args.aligned})
	}
}
