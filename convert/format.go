package convert

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Format is a pixel format, by its GStreamer name.
type Format string

// subsampling is how many pixels share a chroma sample, across and down.
type subsampling struct{ x, y int }

var (
	s444 = subsampling{1, 1}
	s422 = subsampling{2, 1}
	s420 = subsampling{2, 2}
)

// formatRow spells a format as its planes, separated by "|". A plane is the fields of its
// smallest repeating cell from the lowest bit up, each a component and a width; "x" is padding.
type formatRow struct {
	name   Format
	sub    subsampling
	planes string
}

var formatTable = []formatRow{
	{"NV12", s420, "Y8 | U8 V8"},
	{"I420", s420, "Y8 | U8 | V8"},
	{"YV12", s420, "Y8 | V8 | U8"},
	{"NV21", s420, "Y8 | V8 U8"},
	{"NV16", s422, "Y8 | U8 V8"},
	{"NV24", s444, "Y8 | U8 V8"},
	{"Y42B", s422, "Y8 | U8 | V8"},
	{"Y444", s444, "Y8 | U8 | V8"},
	{"A420", s420, "Y8 | U8 | V8 | A8"},
	{"YUY2", s422, "Y8 U8 Y8 V8"},
	{"UYVY", s422, "U8 Y8 V8 Y8"},
	{"YVYU", s422, "Y8 V8 Y8 U8"},
	{"AYUV", s444, "A8 Y8 U8 V8"},
	{"VUYA", s444, "V8 U8 Y8 A8"},
	{"P010_10LE", s420, "x6 Y10 | x6 U10 x6 V10"},
	{"P012_LE", s420, "x4 Y12 | x4 U12 x4 V12"},
	{"P016_LE", s420, "Y16 | U16 V16"},
	{"I420_10LE", s420, "Y10 x6 | U10 x6 | V10 x6"},
	{"I420_12LE", s420, "Y12 x4 | U12 x4 | V12 x4"},
	{"I422_10LE", s422, "Y10 x6 | U10 x6 | V10 x6"},
	{"I422_12LE", s422, "Y12 x4 | U12 x4 | V12 x4"},
	{"Y444_10LE", s444, "Y10 x6 | U10 x6 | V10 x6"},
	{"Y444_12LE", s444, "Y12 x4 | U12 x4 | V12 x4"},
	{"Y444_16LE", s444, "Y16 | U16 | V16"},
	{"Y210", s422, "x6 Y10 x6 U10 x6 Y10 x6 V10"},
	{"Y410", s444, "U10 Y10 V10 A2"},
	{"v210", s422, "U10 Y10 V10 x2 Y10 U10 Y10 x2 V10 Y10 U10 x2 Y10 V10 Y10 x2"},
	{"RGBA", s444, "R8 G8 B8 A8"},
	{"BGRA", s444, "B8 G8 R8 A8"},
	{"ARGB", s444, "A8 R8 G8 B8"},
	{"ABGR", s444, "A8 B8 G8 R8"},
	{"RGBx", s444, "R8 G8 B8 x8"},
	{"BGRx", s444, "B8 G8 R8 x8"},
	{"xRGB", s444, "x8 R8 G8 B8"},
	{"xBGR", s444, "x8 B8 G8 R8"},
	{"RGB", s444, "R8 G8 B8"},
	{"BGR", s444, "B8 G8 R8"},
	{"RGBP", s444, "R8 | G8 | B8"},
	{"BGRP", s444, "B8 | G8 | R8"},
	{"GBR", s444, "G8 | B8 | R8"},
	{"GBRA", s444, "G8 | B8 | R8 | A8"},
	{"GBR_10LE", s444, "G10 x6 | B10 x6 | R10 x6"},
	{"GBR_12LE", s444, "G12 x4 | B12 x4 | R12 x4"},
	{"GBR_16LE", s444, "G16 | B16 | R16"},
	{"RGB10A2_LE", s444, "R10 G10 B10 A2"},
	{"BGR10A2_LE", s444, "B10 G10 R10 A2"},
	{"RGBA64_LE", s444, "R16 G16 B16 A16"},
	{"GRAY8", s444, "Y8"},
	{"GRAY16_LE", s444, "Y16"},
}

// Formats lists every format that can be read and written, the most common first.
func Formats() []Format {
	names := make([]Format, len(formatTable))
	for i, row := range formatTable {
		names[i] = row.name
	}
	return names
}

// Planes is the number of planes, or 0 for an unknown format.
func (f Format) Planes() int {
	if l := layouts[f]; l != nil {
		return len(l.planes)
	}
	return 0
}

// PlaneSize gives the bytes in a row of one plane, without padding, and the number of rows.
// Both are 0 for a plane that the format lacks.
func (f Format) PlaneSize(plane, width, height int) (rowBytes, rows int) {
	if plane < 0 || plane >= f.Planes() {
		return 0, 0
	}
	p := layouts[f].planes[plane]
	return ceilDiv(width, p.cellPixels) * p.cellBytes, ceilDiv(height, p.subY)
}

func (f Format) layout() (*layout, error) {
	if l := layouts[f]; l != nil {
		return l, nil
	}
	return nil, fmt.Errorf("unknown pixel format %q: use one of %v", string(f), Formats())
}

// model is what a format's first three components mean.
type model int

const (
	modelYUV model = iota
	modelRGB
	modelGray
)

// alpha is the index of the alpha component; 0 to 2 are Y, U, V or R, G, B.
const alpha = 3

// layout is a format's row, parsed.
type layout struct {
	name       Format
	model      model
	sub        subsampling
	planes     []planeLayout
	components [4]component
	floating   bool // the fields are IEEE numbers, not codes
}

type planeLayout struct {
	cellBytes, cellPixels, subY int
	filler                      uint32 // padding bits to set in each cell
}

// component is absent when bits is 0.
type component struct {
	plane, bits int
	offsets     []int // the lowest bit of each of its samples in a cell
}

var layouts = func() map[Format]*layout {
	all := make(map[Format]*layout, len(formatTable))
	for _, row := range formatTable {
		all[row.name] = row.parse()
	}
	return all
}()

func (row formatRow) parse() *layout {
	l := &layout{name: row.name, sub: row.sub, model: modelGray}
	if strings.Contains(row.planes, "U") {
		l.model = modelYUV
	} else if strings.Contains(row.planes, "R") {
		l.model = modelRGB
	}
	for index, fields := range strings.Split(row.planes, "|") {
		var plane planeLayout
		bit := 0
		for _, field := range strings.Fields(fields) {
			bits, _ := strconv.Atoi(field[1:])
			if field == "x8" {
				// Opaque, for the many readers that take RGBx for RGBA.
				plane.filler |= 0xff << bit
			} else if c := strings.IndexByte("YUVARGB", field[0]); c >= 0 {
				comp, sub := &l.components[c%4], l.subOf(c%4)
				comp.plane, comp.bits, comp.offsets = index, bits, append(comp.offsets, bit)
				plane.cellPixels, plane.subY = max(plane.cellPixels, len(comp.offsets)*sub.x), sub.y
			}
			bit += bits
		}
		plane.cellBytes = bit / 8
		l.planes = append(l.planes, plane)
	}
	return l
}

func (l *layout) has(c int) bool { return l.components[c].bits > 0 }

func (l *layout) depth() int { return l.components[0].bits }

func (l *layout) subOf(c int) subsampling {
	if c == 1 || c == 2 {
		return l.sub
	}
	return s444
}

// cellPixels is the smallest run of pixels that is whole cells in every plane.
func (l *layout) cellPixels() int {
	return slices.MaxFunc(l.planes, func(a, b planeLayout) int { return a.cellPixels - b.cellPixels }).cellPixels
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
