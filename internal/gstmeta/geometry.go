package gstmeta

import (
	"image"

	"github.com/gstgpu/gstgpu/convert"
)

// Geometry says where a picture went: From, in a frame of size In, was turned and then fills Into,
// in a frame of size Out. The zero value leaves everything where it is.
type Geometry struct {
	In, Out    image.Point
	From, Into image.Rectangle
	Turn       convert.Turn
}

// affine maps (x, y, 1) to (x, y).
type affine [2][3]float64

// unitTurns move the unit square onto itself.
var unitTurns = [...]affine{
	convert.NoTurn:         {{1, 0, 0}, {0, 1, 0}},
	convert.Rotate90:       {{0, -1, 1}, {1, 0, 0}},
	convert.Rotate180:      {{-1, 0, 1}, {0, -1, 1}},
	convert.Rotate270:      {{0, 1, 0}, {-1, 0, 1}},
	convert.FlipHorizontal: {{-1, 0, 1}, {0, 1, 0}},
	convert.FlipVertical:   {{1, 0, 0}, {0, -1, 1}},
	convert.Transpose:      {{0, 1, 0}, {1, 0, 0}},
	convert.Transverse:     {{0, -1, 1}, {-1, 0, 1}},
}

// Moves reports whether any point changes its place, or is cut away.
func (g Geometry) Moves() bool { return g.Turn != convert.NoTurn || g.From != g.Into || g.In != g.Out }

// matrix maps offsets from the corner of From to offsets from the corner of Into.
func (g Geometry) matrix() affine {
	m := unitTurns[g.Turn]
	for row, size := range [2]float64{float64(g.Into.Dx()), float64(g.Into.Dy())} {
		m[row] = [3]float64{m[row][0] * size / float64(g.From.Dx()), m[row][1] * size / float64(g.From.Dy()), m[row][2] * size}
	}
	return m
}

// Forward gives the place in the output of a point of the input.
func (g Geometry) Forward(x, y float64) (float64, float64) {
	if !g.Moves() {
		return x, y
	}
	m := g.matrix()
	x, y = x-float64(g.From.Min.X), y-float64(g.From.Min.Y)
	return m[0][0]*x + m[0][1]*y + m[0][2] + float64(g.Into.Min.X), m[1][0]*x + m[1][1]*y + m[1][2] + float64(g.Into.Min.Y)
}

// Back gives the place in the input of a point of the output.
func (g Geometry) Back(x, y float64) (float64, float64) {
	if !g.Moves() {
		return x, y
	}
	m := g.Inverse()
	return m[0][0]*x + m[0][1]*y + m[0][2], m[1][0]*x + m[1][1]*y + m[1][2]
}

// Inverse maps (x, y, 1) in the output to (x, y) in the input.
func (g Geometry) Inverse() [2][3]float64 {
	back := Geometry{From: g.Into, Into: g.From, Turn: g.Turn}
	if g.Turn == convert.Rotate90 || g.Turn == convert.Rotate270 { // each of the other turns undoes itself
		back.Turn = convert.Rotate90 + convert.Rotate270 - g.Turn
	}
	m := back.matrix()
	for row, origin := range [2]int{g.From.Min.X, g.From.Min.Y} {
		m[row][2] += float64(origin) - m[row][0]*float64(g.Into.Min.X) - m[row][1]*float64(g.Into.Min.Y)
	}
	return m
}

// SwapsFields reports whether the input's even rows become the output's odd ones. It is false for a turn that swaps the
// axes, after which the rows no longer form fields.
func (g Geometry) SwapsFields() bool {
	first := g.From.Min.Y
	if g.Turn == convert.FlipVertical || g.Turn == convert.Rotate180 {
		first = g.From.Max.Y - 1
	}
	return !g.Turn.SwapsAxes() && (first+g.Into.Min.Y)&1 != 0
}
