package convert

import (
	"fmt"
	"math"
)

type vector [3]float64

// affine maps v to the first three columns times v, plus the fourth.
type affine [3][4]float64

func diagonal(gain, offset vector) affine {
	var m affine
	for i := range m {
		m[i][i], m[i][3] = gain[i], offset[i]
	}
	return m
}

var identity = diagonal(vector{1, 1, 1}, vector{})

func (m affine) apply(v vector) vector {
	var out vector
	for i, row := range m {
		out[i] = row[0]*v[0] + row[1]*v[1] + row[2]*v[2] + row[3]
	}
	return out
}

// then gives the map that applies m and then next.
func (m affine) then(next affine) affine {
	var out affine
	for i, row := range next {
		for j := range 4 {
			out[i][j] = row[0]*m[0][j] + row[1]*m[1][j] + row[2]*m[2][j]
		}
		out[i][3] += row[3]
	}
	return out
}

func (m affine) inverse() affine {
	cofactor := func(i, j int) float64 {
		return m[(i+1)%3][(j+1)%3]*m[(i+2)%3][(j+2)%3] - m[(i+1)%3][(j+2)%3]*m[(i+2)%3][(j+1)%3]
	}
	determinant := m[0][0]*cofactor(0, 0) + m[0][1]*cofactor(0, 1) + m[0][2]*cofactor(0, 2)
	var out affine
	for i := range 3 {
		for j := range 3 {
			out[i][j] = cofactor(j, i) / determinant
			out[i][3] -= out[i][j] * m[j][3]
		}
	}
	return out
}

// extremes gives the least and the most that each component can be, for values from 0 to largest.
func (m affine) extremes(largest float64) (low, high vector) {
	for i, row := range m {
		low[i], high[i] = row[3], row[3]
		for _, factor := range row[:3] {
			low[i], high[i] = low[i]+min(factor, 0)*largest, high[i]+max(factor, 0)*largest
		}
	}
	return low, high
}

// coversUnitCube reports whether each of the first so many components depends only on itself, and maps values outside 0 to 1 to
// values outside 0 to 1. A clamp after such a map makes a clamp before it needless.
func (m affine) coversUnitCube(components int) bool {
	const rounding = 1e-9
	for i, row := range m[:components] {
		if math.Abs(row[(i+1)%3])+math.Abs(row[(i+2)%3]) > rounding || row[3] > rounding || row[i]+row[3] < 1-rounding {
			return false
		}
	}
	return true
}

func (m affine) args() [3][4]float32 {
	var out [3][4]float32
	for i, row := range m {
		for j, v := range row {
			out[i][j] = float32(v)
		}
	}
	return out
}

// lumaWeights are the shares of red and blue in Y.
type lumaWeights struct{ red, blue float64 }

var matrices = map[Matrix]lumaWeights{
	0:            {0.2126, 0.0722},
	MatrixBT709:  {0.2126, 0.0722},
	2:            {0.2126, 0.0722},
	4:            {0.30, 0.11},
	5:            {0.299, 0.114},
	MatrixBT601:  {0.299, 0.114},
	7:            {0.212, 0.087},
	MatrixBT2020: {0.2627, 0.0593},
}

// side is an input, an output or a picture between two steps: a Picture that has been checked, with its format's layout.
type side struct {
	Picture
	*layout
}

func newSide(what string, p Picture) (side, error) {
	l, err := p.Format.layout()
	if err != nil {
		return side{}, fmt.Errorf("%s: %w", what, err)
	}
	if _, known := matrices[p.Colour.Matrix]; !known && l.model != modelRGB {
		return side{}, fmt.Errorf("%s: colour matrix %d of H.273 is not supported: use BT.601, BT.709, BT.2020, FCC or SMPTE 240M", what, p.Colour.Matrix)
	}
	return side{p, l}, checkSize(what, p.Width, p.Height)
}

func newOutput(p Picture) (side, error) {
	s, err := newSide("output", p)
	if err == nil && s.hasPalette {
		err = fmt.Errorf("output: %s has a palette, and can only be read: write RGBA or another format", p.Format)
	}
	return s, err
}

func checkSize(what string, width, height int) error {
	if width < 1 || height < 1 || width > MaxSize || height > MaxSize {
		return fmt.Errorf("%s: size %dx%d is out of range: width and height must be from 1 to %d", what, width, height, MaxSize)
	}
	return nil
}

// toCodes maps the side's components, Y or R, G, B from 0 to 1 and U, V from -½ to ½, to codes.
func (s side) toCodes() affine {
	var gain, zero vector
	for c := range gain {
		codes := s.codes(c)
		gain[c], zero[c] = 219*codes/256, 16*codes/256
		if s.Colour.FullRange {
			gain[c], zero[c] = codes-1, 0
		}
		if c > 0 && s.model != modelRGB {
			if zero[c] = codes / 2; !s.Colour.FullRange {
				gain[c] = 224 * codes / 256
			}
		}
	}
	return diagonal(gain, zero)
}

// read maps what a kernel loads, code / 2^bits, to components.
func (s side) read() affine {
	m := diagonal(vector{s.codes(0), s.codes(1), s.codes(2)}, vector{}).then(s.toCodes().inverse())
	if s.model == modelGray {
		m[1], m[2] = [4]float64{}, [4]float64{}
	}
	return m
}

// write maps components to what a kernel stores, code / largest code.
func (s side) write() affine {
	return s.toCodes().then(diagonal(vector{1 / (s.codes(0) - 1), 1 / (s.codes(1) - 1), 1 / (s.codes(2) - 1)}, vector{}))
}

// fromRGB maps R'G'B' to the side's components.
func (s side) fromRGB() affine {
	if s.model == modelRGB {
		return identity
	}
	k := matrices[s.Colour.Matrix]
	green, u, v := 1-k.red-k.blue, 2*(1-k.blue), 2*(1-k.red)
	return affine{{k.red, green, k.blue}, {-k.red / u, -green / u, 0.5}, {0.5, -green / v, -k.blue / v}}
}

func (s side) writeRGB() affine { return s.fromRGB().then(s.write()) }

// sameComponents reports whether each component of a means what its namesake in b does.
func sameComponents(a, b side) bool {
	if a.model == modelRGB || b.model == modelRGB {
		return a.model == b.model
	}
	return a.model == modelGray || b.model == modelGray || matrices[a.Colour.Matrix] == matrices[b.Colour.Matrix]
}

// terms says which of a matrix's nine factors can be other than zero.
type terms [3][3]bool

// matrixTerms gives the terms that any matrix between two models may need. They depend only on the models, so that changing from
// BT.601 to BT.709, say, needs no new program.
func matrixTerms(from, to model, viaGrey bool) terms {
	const o, x = false, true
	switch {
	case from == modelGray:
		return terms{{x, o, o}, {x, o, o}, {x, o, o}}
	case viaGrey || from == modelRGB && to != modelRGB:
		return terms{{x, x, x}, {x, x, x}, {x, x, x}}
	case from == modelRGB:
		return terms{{x, o, o}, {o, x, o}, {o, o, x}}
	case to == modelRGB:
		return terms{{x, o, x}, {x, x, x}, {x, x, o}}
	}
	return terms{{x, x, x}, {o, x, x}, {o, x, x}}
}
