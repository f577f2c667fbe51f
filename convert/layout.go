package convert

import (
	"slices"
	"strconv"
	"strings"
)

// model is what a format's first three components mean.
type model int

const (
	modelYUV model = iota
	modelRGB
	modelGray
)

// alpha is the index of the alpha component; 0 to 2 are Y, U, V or R, G, B.
const alpha = 3

// layout is a row of formatTable, parsed.
type layout struct {
	name       Format
	model      model
	sub        subsampling
	planes     []planeLayout
	components [4]component
	floating   bool // the fields are IEEE numbers, not codes
	hasPalette bool // every component is the index in plane 0, looked up in plane 1
	// highByte is 0 if each field lies within one little-endian word of up to 32 bits, and a cell is a whole number of such
	// words. Otherwise each field lies in two bytes, and this is the offset from its low byte to its high byte: 1 or -1.
	highByte int
}

type planeLayout struct {
	cellBytes, cellPixels, subY int
	// If the last cell of a row holds at most shortPixels, it is only shortBytes long. Both are 0 where cells are always whole.
	shortBytes, shortPixels int
	filler                  uint32 // padding bits to set in each cell
	colours                 int    // how many it has, if the plane is a palette
}

// component is absent when bits is 0.
type component struct {
	plane, bits int
	offsets     []int // the lowest bit of each of its samples in a cell, as 8·byte + bit
	paletteByte int   // where it is in a colour of the palette
}

var layouts = func() map[Format]*layout {
	all := make(map[Format]*layout, len(formatTable))
	for _, row := range formatTable {
		all[row.name] = row.parse()
	}
	return all
}()

func (row formatRow) parse() *layout {
	l := &layout{name: row.name, sub: row.sub, model: modelGray, hasPalette: strings.HasPrefix(row.planes, "I")}
	if strings.Contains(row.planes, "U") {
		l.model = modelYUV
	} else if strings.Contains(row.planes, "R") {
		l.model = modelRGB
	}
	for fields := range strings.SplitSeq(row.planes, "|") {
		l.addPlane(strings.Fields(fields), row.endian)
	}
	switch {
	case row.endian == big:
		l.highByte = -1
	case l.depth() > 8 && l.planes[0].cellBytes%2 == 1:
		l.highByte = 1
	}
	if l.hasPalette {
		l.planes[1].colours = 1 << (8 * l.planes[0].cellBytes)
		for c, comp := range l.components {
			l.components[c] = component{bits: comp.bits, offsets: []int{0}, paletteByte: comp.offsets[0] / 8}
		}
	}
	return l
}

func (l *layout) addPlane(fields []string, e endian) {
	plane, bit := planeLayout{cellPixels: 1, subY: 1}, 0
	for _, field := range fields {
		bits, _ := strconv.Atoi(field[1:])
		lowest := bit
		if e == big {
			lowest = (bit + bits - 1) ^ 7 // its last bit, counted from the other end of that byte
		}
		switch c := strings.IndexByte("YUVARGB", field[0]); {
		case c >= 0:
			comp, sub := &l.components[c%4], l.subOf(c%4)
			comp.plane, comp.bits, comp.offsets = len(l.planes), bits, append(comp.offsets, lowest)
			plane.cellPixels, plane.subY = max(plane.cellPixels, len(comp.offsets)*sub.x), sub.y
		case field[0] == 'X':
			plane.filler |= (1<<bits - 1) << lowest
		case field == ".":
			plane.shortBytes, plane.shortPixels = bit/8, l.wholePixels(len(l.planes))
		}
		bit += bits
	}
	plane.cellBytes = bit / 8
	l.planes = append(l.planes, plane)
}

// wholePixels is how many pixels have all their samples among the fields of a plane that have been parsed.
func (l *layout) wholePixels(plane int) int {
	pixels := MaxSize
	for c, comp := range l.components {
		if l.has(c) && comp.plane == plane {
			pixels = min(pixels, len(comp.offsets)*l.subOf(c).x)
		}
	}
	return pixels
}

// size gives the bytes in a row, without padding, and the number of rows.
func (p planeLayout) size(width, height int) (rowBytes, rows int) {
	if p.colours > 0 {
		return p.colours * p.cellBytes, 1
	}
	rowBytes = ceilDiv(width, p.cellPixels) * p.cellBytes
	if left := width % p.cellPixels; left > 0 && left <= p.shortPixels {
		rowBytes -= p.cellBytes - p.shortBytes
	}
	return rowBytes, ceilDiv(height, p.subY)
}

func (l *layout) has(c int) bool { return l.components[c].bits > 0 }

// depth is the bits of the deepest colour component.
func (l *layout) depth() int { return max(l.components[0].bits, l.components[1].bits) }

// codes is the number of codes that colour component c has. The chroma that grey lacks counts as being as deep as its luma.
func (l *layout) codes(c int) float64 {
	if !l.has(c) {
		c = 0
	}
	return float64(int64(1) << l.components[c].bits)
}

func (l *layout) subOf(c int) subsampling {
	if c == 1 || c == 2 {
		return l.sub
	}
	return s444
}

// coarse reports whether there is one chroma sample for four pixels of a row.
func (l *layout) coarse() bool { return l.sub.x > 2 }

// cellPixels is the smallest run of pixels that is whole cells in every plane.
func (l *layout) cellPixels() int {
	return slices.MaxFunc(l.planes, func(a, b planeLayout) int { return a.cellPixels - b.cellPixels }).cellPixels
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
