package convert

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"slices"
	"unsafe"
)

// Member is a field of a kernel's Params that is not a float. Name must be a C identifier.
type Member struct {
	Name  string
	Value Value
}

// Value is what a [Member] holds. A change of its type, or of a picture's format, needs a new program. A change of number does
// not.
//
//	Int, Uint, Int64   int, unsigned, long long
//	Vector             float4
//	*Table             a pointer to the elements, and an int NAME_count; or an Image, if it holds a picture
//	Picture            an Image, or a Frame in a kernel over planes. Run takes its planes as a further input
type Value interface {
	// cType is the type of the kernel's field, or of its elements.
	cType() string
}

// The numbers that a [Member] can hold.
type (
	Int    int32
	Uint   uint32
	Int64  int64
	Vector [4]float32
)

func (Int) cType() string      { return "int" }
func (Uint) cType() string     { return "unsigned" }
func (Int64) cType() string    { return "long long" }
func (Vector) cType() string   { return "float4" }
func (Picture) cType() string  { return "Image" }
func (t *Table) cType() string { return t.element }

// Table is constant data for kernels. It belongs to no device: a [Runner] uploads it when it is first used, and frees
// that copy when its work no longer has it. It is safe for concurrent use.
type Table struct {
	element string
	count   int
	data    []byte
	// picture is zero unless the table holds one, whose rows are then pitch bytes apart.
	picture Picture
	pitch   int
}

// TableElement lists the types of a table's elements. The arrays are float2 and float4 in a kernel.
type TableElement interface {
	uint8 | uint16 | int32 | uint32 | float32 | [2]float32 | [4]float32
}

// tableAlign is what a table's size is rounded up to. There is always some padding, so that text ends in a zero.
const tableAlign = 16

// NewTable copies the values into a table. It can hold up to 2³¹-1 of them, if the device has the memory.
func NewTable[T TableElement](values []T) *Table {
	var zero T
	t := &Table{count: len(values)}
	switch any(zero).(type) {
	case uint8:
		t.element = "unsigned char"
	case uint16:
		t.element = "unsigned short"
	case int32:
		t.element = "int"
	case uint32:
		t.element = "unsigned"
	case float32:
		t.element = "float"
	case [2]float32:
		t.element = "float2"
	case [4]float32:
		t.element = "float4"
	}
	size := len(values) * int(unsafe.Sizeof(zero))
	t.data = make([]byte, roundUp(size+1, tableAlign))
	copy(t.data, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), size))
	return t
}

// NewPictureTable copies a picture into a table, with 16 bits for each of red, green, blue and straight alpha.
func NewPictureTable(m image.Image) (*Table, error) {
	size := m.Bounds().Size()
	if err := checkSize("picture", size.X, size.Y); err != nil {
		return nil, err
	}
	to := &image.NRGBA64{Stride: roundUp(8*size.X, tableAlign), Rect: image.Rectangle{Max: size}}
	to.Pix = make([]byte, to.Stride*size.Y)
	// Package draw premultiplies on the way, which would lose the colour of clear pixels.
	switch from := m.(type) {
	case *image.NRGBA:
		for y := range size.Y {
			for i, v := range from.Pix[y*from.Stride:][:4*size.X] {
				to.Pix[y*to.Stride+2*i], to.Pix[y*to.Stride+2*i+1] = v, v
			}
		}
	case *image.NRGBA64:
		for y := range size.Y {
			copy(to.Pix[y*to.Stride:], from.Pix[y*from.Stride:][:8*size.X])
		}
	default:
		draw.Draw(to, to.Rect, m, m.Bounds().Min, draw.Src)
	}
	for i := 0; i < len(to.Pix); i += 2 {
		to.Pix[i], to.Pix[i+1] = to.Pix[i+1], to.Pix[i]
	}
	p := Picture{Format: "RGBA64_LE", Width: size.X, Height: size.Y, Colour: Colour{FullRange: true}}
	return &Table{element: p.cType(), data: to.Pix, picture: p, pitch: to.Stride}, nil
}

// maxMembers and maxPictures keep the members of an Effect within a kernel's arguments.
const (
	maxMembers  = 32
	maxPictures = 10
)

// member is a checked Member.
type member struct {
	Member
	// picture has a nil layout unless the member is a picture. input is then its number among the work's inputs, except where a
	// table holds the picture.
	picture side
	input   int
	toRGB   [3][4]float32
	table   *Table
}

// setPicture makes the member a picture.
func (m *member) setPicture(p Picture) (err error) {
	if m.picture, err = newSide(m.Name, p); err == nil {
		m.toRGB = m.picture.read().then(m.picture.fromRGB().inverse()).args()
	}
	return err
}

func (m *member) isPicture() bool { return m.picture.layout != nil }

// addMembers checks the members, and makes those that are pictures inputs of the stages.
func (u *kernelUse) addMembers(s *stages, members []Member) (err error) {
	if len(members) > maxMembers {
		return fmt.Errorf("an effect has %d members: the limit is %d", len(members), maxMembers)
	}
	pictures := 0
	for _, given := range members {
		m := member{Member: given}
		switch v := given.Value.(type) {
		case Picture:
			err = m.setPicture(v)
			m.input, s.inputs = len(s.inputs), append(s.inputs, m.picture)
		case *Table:
			if m.table = v; v == nil || v.data == nil || v.count > math.MaxInt32 {
				err = fmt.Errorf("the table %s is missing, or has more than %d elements", m.Name, math.MaxInt32)
			} else if v.pitch > 0 {
				err = m.setPicture(v.picture)
			}
		case nil:
			err = fmt.Errorf("the member %s has no value", m.Name)
		}
		if err != nil {
			return err
		}
		if pictures += int(flag(m.isPicture())); pictures > maxPictures {
			return fmt.Errorf("an effect has more than %d pictures beside its input", maxPictures)
		}
		u.members = append(u.members, m)
	}
	return nil
}

// membersFit reports whether the members of several kernels are within the limits of one.
func membersFit(kernels []*kernelUse) bool {
	members, pictures := 0, 0
	for _, u := range kernels {
		for i := range u.members {
			members, pictures = members+1, pictures+int(flag(u.members[i].isPicture()))
		}
	}
	return members <= maxMembers && pictures <= maxPictures
}

func (u *kernelUse) hasPictures() bool {
	return slices.ContainsFunc(u.members, func(m member) bool { return m.isPicture() })
}

// sameShape reports whether two members differ in no more than a number.
func (m Member) sameShape(other Member) bool {
	if isNumber(m.Value) && isNumber(other.Value) {
		return m.Name == other.Name && m.Value.cType() == other.Value.cType()
	}
	return m == other
}

func isNumber(v Value) bool {
	switch v.(type) {
	case Int, Uint, Int64, Vector:
		return true
	}
	return false
}
