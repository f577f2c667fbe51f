package convert

import (
	"fmt"
	"slices"
)

// Format is a pixel format, by its GStreamer name.
type Format string

// subsampling is how many pixels share a chroma sample, across and down.
type subsampling struct{ x, y int }

var (
	s444 = subsampling{1, 1}
	s422 = subsampling{2, 1}
	s420 = subsampling{2, 2}
	s411 = subsampling{4, 1}
	s410 = subsampling{4, 4}
)

// endian says from which end of each byte, and of each field, a row of the table counts bits.
type endian int

const (
	little endian = iota // from the lowest bit up
	big                  // from the highest bit down
)

// formatRow spells a format as its planes, separated by "|". A plane is the fields of its smallest repeating cell,
// in the order of memory. Each is a letter and a width in bits:
//
//   - Y, U, V, R, G, B and A are components.
//   - x is padding that is written as zeros. X is written as ones, since many readers take it for alpha.
//   - I is an index into a palette, which is the next plane and has one cell for each colour.
//
// A "." in a cell says that a row ends there if the fields after it would hold no pixel.
type formatRow struct {
	name   Format
	sub    subsampling
	endian endian
	planes string
}

var formatTable = []formatRow{
	// The common formats, up to GRAY16_LE. Of two formats that suit equally well, elements choose the earlier.
	{"NV12", s420, little, "Y8 | U8 V8"},
	{"I420", s420, little, "Y8 | U8 | V8"},
	{"YV12", s420, little, "Y8 | V8 | U8"},
	{"NV21", s420, little, "Y8 | V8 U8"},
	{"NV16", s422, little, "Y8 | U8 V8"},
	{"NV24", s444, little, "Y8 | U8 V8"},
	{"Y42B", s422, little, "Y8 | U8 | V8"},
	{"Y444", s444, little, "Y8 | U8 | V8"},
	{"A420", s420, little, "Y8 | U8 | V8 | A8"},
	{"YUY2", s422, little, "Y8 U8 Y8 V8"},
	{"UYVY", s422, little, "U8 Y8 V8 Y8"},
	{"YVYU", s422, little, "Y8 V8 Y8 U8"},
	{"AYUV", s444, little, "A8 Y8 U8 V8"},
	{"VUYA", s444, little, "V8 U8 Y8 A8"},
	{"P010_10LE", s420, little, "x6 Y10 | x6 U10 x6 V10"},
	{"P012_LE", s420, little, "x4 Y12 | x4 U12 x4 V12"},
	{"P016_LE", s420, little, "Y16 | U16 V16"},
	{"I420_10LE", s420, little, "Y10 x6 | U10 x6 | V10 x6"},
	{"I420_12LE", s420, little, "Y12 x4 | U12 x4 | V12 x4"},
	{"I422_10LE", s422, little, "Y10 x6 | U10 x6 | V10 x6"},
	{"I422_12LE", s422, little, "Y12 x4 | U12 x4 | V12 x4"},
	{"Y444_10LE", s444, little, "Y10 x6 | U10 x6 | V10 x6"},
	{"Y444_12LE", s444, little, "Y12 x4 | U12 x4 | V12 x4"},
	{"Y444_16LE", s444, little, "Y16 | U16 | V16"},
	{"Y210", s422, little, "x6 Y10 x6 U10 x6 Y10 x6 V10"},
	{"Y410", s444, little, "U10 Y10 V10 A2"},
	{"v210", s422, little, "U10 Y10 V10 x2 Y10 U10 Y10 x2 V10 Y10 U10 x2 Y10 V10 Y10 x2"},
	{"RGBA", s444, little, "R8 G8 B8 A8"},
	{"BGRA", s444, little, "B8 G8 R8 A8"},
	{"ARGB", s444, little, "A8 R8 G8 B8"},
	{"ABGR", s444, little, "A8 B8 G8 R8"},
	{"RGBx", s444, little, "R8 G8 B8 X8"},
	{"BGRx", s444, little, "B8 G8 R8 X8"},
	{"xRGB", s444, little, "X8 R8 G8 B8"},
	{"xBGR", s444, little, "X8 B8 G8 R8"},
	{"RGB", s444, little, "R8 G8 B8"},
	{"BGR", s444, little, "B8 G8 R8"},
	{"RGBP", s444, little, "R8 | G8 | B8"},
	{"BGRP", s444, little, "B8 | G8 | R8"},
	{"GBR", s444, little, "G8 | B8 | R8"},
	{"GBRA", s444, little, "G8 | B8 | R8 | A8"},
	{"GBR_10LE", s444, little, "G10 x6 | B10 x6 | R10 x6"},
	{"GBR_12LE", s444, little, "G12 x4 | B12 x4 | R12 x4"},
	{"GBR_16LE", s444, little, "G16 | B16 | R16"},
	{"RGB10A2_LE", s444, little, "R10 G10 B10 A2"},
	{"BGR10A2_LE", s444, little, "B10 G10 R10 A2"},
	{"RGBA64_LE", s444, little, "R16 G16 B16 A16"},
	{"GRAY8", s444, little, "Y8"},
	{"GRAY16_LE", s444, little, "Y16"},

	// The rarer ones.
	{"NV61", s422, little, "Y8 | V8 U8"},
	{"VYUY", s422, little, "V8 Y8 U8 Y8"},
	{"v308", s444, little, "Y8 U8 V8"},
	{"IYU2", s444, little, "U8 Y8 V8"},
	{"AV12", s420, little, "Y8 | U8 V8 | A8"},
	{"A422", s422, little, "Y8 | U8 | V8 | A8"},
	{"A444", s444, little, "Y8 | U8 | V8 | A8"},
	{"Y41B", s411, little, "Y8 | U8 | V8"},
	{"IYU1", s411, little, "U8 Y8 Y8 V8 Y8 Y8"},
	{"YUV9", s410, little, "Y8 | U8 | V8"},
	{"YVU9", s410, little, "Y8 | V8 | U8"},
	{"A420_10LE", s420, little, "Y10 x6 | U10 x6 | V10 x6 | A10 x6"},
	{"A420_12LE", s420, little, "Y12 x4 | U12 x4 | V12 x4 | A12 x4"},
	{"A420_16LE", s420, little, "Y16 | U16 | V16 | A16"},
	{"A422_10LE", s422, little, "Y10 x6 | U10 x6 | V10 x6 | A10 x6"},
	{"A422_12LE", s422, little, "Y12 x4 | U12 x4 | V12 x4 | A12 x4"},
	{"A422_16LE", s422, little, "Y16 | U16 | V16 | A16"},
	{"A444_10LE", s444, little, "Y10 x6 | U10 x6 | V10 x6 | A10 x6"},
	{"A444_12LE", s444, little, "Y12 x4 | U12 x4 | V12 x4 | A12 x4"},
	{"A444_16LE", s444, little, "Y16 | U16 | V16 | A16"},
	{"Y212_LE", s422, little, "x4 Y12 x4 U12 x4 Y12 x4 V12"},
	{"Y216_LE", s422, little, "Y16 U16 Y16 V16"},
	{"v216", s422, little, "U16 Y16 V16 Y16"},
	{"Y412_LE", s444, little, "x4 U12 x4 Y12 x4 V12 x4 A12"},
	{"Y416_LE", s444, little, "U16 Y16 V16 A16"},
	{"AYUV64", s444, little, "A16 Y16 U16 V16"},
	{"NV12_10LE32", s420, little, "Y10 Y10 Y10 x2 | U10 V10 U10 x2 . V10 U10 V10 x2"},
	{"NV12_10LE40", s420, little, "Y10 Y10 Y10 Y10 | U10 V10 U10 V10"},
	{"NV16_10LE32", s422, little, "Y10 Y10 Y10 x2 | U10 V10 U10 x2 . V10 U10 V10 x2"},
	{"NV16_10LE40", s422, little, "Y10 Y10 Y10 Y10 | U10 V10 U10 V10"},
	{"RBGA", s444, little, "R8 B8 G8 A8"},
	{"RGB16", s444, little, "B5 G6 R5"},
	{"BGR16", s444, little, "R5 G6 B5"},
	{"RGB15", s444, little, "B5 G5 R5 x1"},
	{"BGR15", s444, little, "R5 G5 B5 x1"},
	{"RGB10x2_LE", s444, little, "R10 G10 B10 X2"},
	{"BGR10x2_LE", s444, little, "B10 G10 R10 X2"},
	{"GBRA_10LE", s444, little, "G10 x6 | B10 x6 | R10 x6 | A10 x6"},
	{"GBRA_12LE", s444, little, "G12 x4 | B12 x4 | R12 x4 | A12 x4"},
	{"BGRA64_LE", s444, little, "B16 G16 R16 A16"},
	{"ARGB64_LE", s444, little, "A16 R16 G16 B16"},
	{"ABGR64_LE", s444, little, "A16 B16 G16 R16"},
	{"ARGB64", s444, little, "A16 R16 G16 B16"},
	{"GRAY10_LE16", s444, little, "Y10 x6"},
	{"GRAY10_LE32", s444, little, "Y10 Y10 Y10 x2"},

	{"P010_10BE", s420, big, "Y10 x6 | U10 x6 V10 x6"},
	{"P012_BE", s420, big, "Y12 x4 | U12 x4 V12 x4"},
	{"P016_BE", s420, big, "Y16 | U16 V16"},
	{"I420_10BE", s420, big, "x6 Y10 | x6 U10 | x6 V10"},
	{"I420_12BE", s420, big, "x4 Y12 | x4 U12 | x4 V12"},
	{"I422_10BE", s422, big, "x6 Y10 | x6 U10 | x6 V10"},
	{"I422_12BE", s422, big, "x4 Y12 | x4 U12 | x4 V12"},
	{"Y444_10BE", s444, big, "x6 Y10 | x6 U10 | x6 V10"},
	{"Y444_12BE", s444, big, "x4 Y12 | x4 U12 | x4 V12"},
	{"Y444_16BE", s444, big, "Y16 | U16 | V16"},
	{"A420_10BE", s420, big, "x6 Y10 | x6 U10 | x6 V10 | x6 A10"},
	{"A420_12BE", s420, big, "x4 Y12 | x4 U12 | x4 V12 | x4 A12"},
	{"A420_16BE", s420, big, "Y16 | U16 | V16 | A16"},
	{"A422_10BE", s422, big, "x6 Y10 | x6 U10 | x6 V10 | x6 A10"},
	{"A422_12BE", s422, big, "x4 Y12 | x4 U12 | x4 V12 | x4 A12"},
	{"A422_16BE", s422, big, "Y16 | U16 | V16 | A16"},
	{"A444_10BE", s444, big, "x6 Y10 | x6 U10 | x6 V10 | x6 A10"},
	{"A444_12BE", s444, big, "x4 Y12 | x4 U12 | x4 V12 | x4 A12"},
	{"A444_16BE", s444, big, "Y16 | U16 | V16 | A16"},
	{"UYVP", s422, big, "U10 Y10 V10 Y10"},
	{"Y212_BE", s422, big, "Y12 x4 U12 x4 Y12 x4 V12 x4"},
	{"Y216_BE", s422, big, "Y16 U16 Y16 V16"},
	{"Y412_BE", s444, big, "U12 x4 Y12 x4 V12 x4 A12 x4"},
	{"Y416_BE", s444, big, "U16 Y16 V16 A16"},
	{"r210", s444, big, "x2 R10 G10 B10"},
	{"GBR_10BE", s444, big, "x6 G10 | x6 B10 | x6 R10"},
	{"GBR_12BE", s444, big, "x4 G12 | x4 B12 | x4 R12"},
	{"GBR_16BE", s444, big, "G16 | B16 | R16"},
	{"GBRA_10BE", s444, big, "x6 G10 | x6 B10 | x6 R10 | x6 A10"},
	{"GBRA_12BE", s444, big, "x4 G12 | x4 B12 | x4 R12 | x4 A12"},
	{"RGBA64_BE", s444, big, "R16 G16 B16 A16"},
	{"BGRA64_BE", s444, big, "B16 G16 R16 A16"},
	{"ARGB64_BE", s444, big, "A16 R16 G16 B16"},
	{"ABGR64_BE", s444, big, "A16 B16 G16 R16"},
	{"GRAY16_BE", s444, big, "Y16"},

	{"RGB8P", s444, little, "I8 | B8 G8 R8 A8"},
}

// Formats lists every format that can be read and written, the most common first.
func Formats() []Format {
	return slices.DeleteFunc(InputFormats(), func(f Format) bool { return layouts[f].hasPalette })
}

// InputFormats lists every format that can be read: [Formats], and then those with a palette.
func InputFormats() []Format {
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
// Both are 0 for a plane that the format lacks. A palette is a plane of one row.
func (f Format) PlaneSize(plane, width, height int) (rowBytes, rows int) {
	if plane < 0 || plane >= f.Planes() {
		return 0, 0
	}
	return layouts[f].planes[plane].size(width, height)
}

func (f Format) layout() (*layout, error) {
	if l := layouts[f]; l != nil {
		return l, nil
	}
	return nil, fmt.Errorf("unknown pixel format %q: use one of %v", string(f), Formats())
}

// Bits gives the depth of a component: 0, 1 and 2 are Y, U, V or R, G, B, and 3 is alpha. It is 0 for one that the format lacks.
func (f Format) Bits(component int) int {
	if l := layouts[f]; l != nil && component >= 0 && component <= alpha {
		return l.components[component].bits
	}
	return 0
}

// IsRGB reports whether the format's components are red, green and blue.
func (f Format) IsRGB() bool { return layouts[f] != nil && layouts[f].model == modelRGB }
