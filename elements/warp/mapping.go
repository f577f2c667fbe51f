package warp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gstgpu/gstgpu/convert"
)

// This file is the geometry, in OpenCV's terms: the centre of a pixel is at a whole number.

type matrix [9]float64

var identity = matrix{1, 0, 0, 0, 1, 0, 0, 0, 1}

func shift(x, y float64) matrix { return matrix{1, 0, x, 0, 1, y, 0, 0, 1} }

// then gives the matrix that applies m and then next.
func (m matrix) then(next matrix) (out matrix) {
	for i := range out {
		out[i] = next[i/3*3]*m[i%3] + next[i/3*3+1]*m[3+i%3] + next[i/3*3+2]*m[6+i%3]
	}
	return out
}

// inverse has an infinity or a NaN if there is none.
func (m matrix) inverse() (out matrix) {
	cofactor := func(row, column int) float64 {
		at := func(i, j int) float64 { return m[(row+i)%3*3+(column+j)%3] }
		return at(1, 1)*at(2, 2) - at(1, 2)*at(2, 1)
	}
	determinant := m[0]*cofactor(0, 0) + m[1]*cofactor(0, 1) + m[2]*cofactor(0, 2)
	for i := range out {
		out[i] = cofactor(i%3, i/3) / determinant
	}
	return out
}

func (m matrix) invertible() bool {
	inverse := m.inverse()
	return !slices.ContainsFunc(inverse[:], func(v float64) bool { return !(math.Abs(v) < math.MaxFloat32) })
}

// apply reports false for a point beyond the horizon.
func (m matrix) apply(x, y float64) (float64, float64, bool) {
	w := m[6]*x + m[7]*y + m[8]
	return (m[0]*x + m[1]*y + m[2]) / w, (m[3]*x + m[4]*y + m[5]) / w, w > 0
}

func cameraOf(numbers []float64) matrix {
	if len(numbers) == 4 {
		return matrix{numbers[0], 0, numbers[2], 0, numbers[1], numbers[3], 0, 0, 1}
	}
	return matrix(numbers)
}

func check(s settings) error {
	for name, camera := range map[string][]float64{"camera": s.Camera, "new-camera": s.NewCamera} {
		if n := len(camera); n != 0 && (n != 4 && n != 9 || !cameraOf(camera).invertible() || [3]float64(new(cameraOf(camera))[6:]) != [3]float64{0, 0, 1}) {
			return fmt.Errorf("%s must be fx fy cx cy, or the 9 numbers fx 0 cx 0 fy cy 0 0 1, with focal lengths other than 0", name)
		}
	}
	// OpenCV's longest list ends with the sensor's tilt.
	untilted := len(s.Distortion) == 14 && s.Distortion[12] == 0 && s.Distortion[13] == 0
	switch n := len(s.Distortion); {
	case len(s.Matrix) != 0 && len(s.Matrix) != 9:
		return fmt.Errorf("matrix has %d numbers, and takes 9", len(s.Matrix))
	case len(s.Matrix) != 0 && !matrix(s.Matrix).invertible():
		return errors.New("matrix flattens the picture to a line or a point: it must have an inverse")
	case len(s.Camera) == 0 && n+len(s.NewCamera) > 0:
		return errors.New("distortion and new-camera need camera, from the same calibration")
	case s.Lens == fisheye && n != 0 && n != 4:
		return fmt.Errorf("distortion has %d numbers, and lens=fisheye takes 4", n)
	case !slices.Contains([]int{0, 4, 5, 8, 12}, n) && !untilted:
		return fmt.Errorf("distortion has %d numbers, and takes 4, 5, 8 or 12; a tilted sensor is not supported", n)
	}
	return nil
}

// The models, as warp.cu numbers them.
const (
	noLens = iota
	pinholeLens
	fisheyeLens
)

// mapping takes a point of the output back to the input: through a matrix, and then, if there is a lens, through its
// distortion and its camera.
type mapping struct {
	in, out convert.Picture
	back    matrix
	model   int
	camera  matrix
	// k is in OpenCV's order for a pinhole lens: k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4.
	k [12]float64
}

func centre(p convert.Picture) (x, y float64) { return float64(p.Width-1) / 2, float64(p.Height-1) / 2 }

func newMapping(s settings, in, out convert.Picture) mapping {
	m := mapping{in: in, out: out, camera: identity}
	inX, inY := centre(in)
	outX, outY := centre(out)
	forward := identity
	switch {
	case len(s.Matrix) > 0:
		// A matrix and its negative are the same map, so the side of the horizon that shows is the one with the output's centre.
		if forward = matrix(s.Matrix); !facesViewer(forward, outX, outY, inX, inY) {
			forward = forward.then(matrix{-1, 0, 0, 0, -1, 0, 0, 0, -1})
		}
	case len(s.Camera) == 0:
		forward = shift(outX-inX, outY-inY)
	}
	sin, cos := math.Sincos(math.Mod(s.Angle, 360) * math.Pi / 180)
	m.back = forward.then(shift(-outX, -outY)).then(matrix{cos, -sin, 0, sin, cos, 0, 0, 0, 1}).then(shift(outX, outY)).inverse()
	if len(s.Camera) > 0 {
		m.model, m.camera = pinholeLens+int(s.Lens), cameraOf(s.Camera)
		ideal := m.camera
		if len(s.NewCamera) > 0 {
			ideal = cameraOf(s.NewCamera)
		}
		m.back = m.back.then(ideal.inverse())
		copy(m.k[:], s.Distortion)
	}
	return m
}

// facesViewer chooses a matrix's sign: by the output's centre if the input shows there, and otherwise by the input's centre.
func facesViewer(forward matrix, outX, outY, inX, inY float64) bool {
	if x, y, ahead := forward.inverse().apply(outX, outY); math.Abs(x-inX) <= inX+0.5 && math.Abs(y-inY) <= inY+0.5 {
		return ahead
	}
	_, _, ahead := forward.apply(inX, inY)
	return ahead
}

func (m *mapping) params() params {
	vector := func(values ...float64) (v convert.Vector) {
		for i, value := range values {
			v[i] = float32(value)
		}
		return v
	}
	k := m.k
	p := params{
		X: vector(m.back[:3]...), Y: vector(m.back[3:6]...), W: vector(m.back[6:]...), Skew: m.camera[1],
		Camera: vector(m.camera[0], m.camera[4], m.camera[2], m.camera[5]),
		Radial: vector(k[0], k[1], k[4], k[5]), Rest: vector(k[6], k[7], k[2], k[3]), Prism: vector(k[8:]...),
	}
	if m.model == fisheyeLens {
		p.Radial = vector(k[:4]...)
	}
	return p
}

// distort is the same as warp.cu's.
func (m *mapping) distort(x, y float64) (float64, float64) {
	k, r2 := m.k, x*x+y*y
	switch m.model {
	case pinholeLens:
		radial := (1 + r2*(k[0]+r2*(k[1]+r2*k[4]))) / (1 + r2*(k[5]+r2*(k[6]+r2*k[7])))
		x, y = x*radial+2*k[2]*x*y+k[3]*(r2+2*x*x)+r2*(k[8]+r2*k[9]), y*radial+k[2]*(r2+2*y*y)+2*k[3]*x*y+r2*(k[10]+r2*k[11])
	case fisheyeLens:
		r := max(math.Sqrt(r2), 1e-8)
		angle := math.Atan(r)
		a2 := angle * angle
		scale := angle * (1 + a2*(k[0]+a2*(k[1]+a2*(k[2]+a2*k[3])))) / r
		x, y = x*scale, y*scale
	}
	x, y, _ = m.camera.apply(x, y)
	return x, y
}

func (m *mapping) source(x, y float64) (float64, float64, bool) {
	x, y, ahead := m.back.apply(x, y)
	x, y = m.distort(x, y)
	return x, y, ahead
}

// shrinking gives the least and the most that the picture shrinks, in any direction and wherever it shows.
func (m *mapping) shrinking() (least, most float64) {
	const steps = 16
	least = math.Inf(1)
	note := func(x, y float64) {
		u, v, ahead := m.source(x, y)
		if !ahead || !(u >= -1 && v >= -1 && u <= float64(m.in.Width) && v <= float64(m.in.Height)) {
			return
		}
		a, c, _ := m.source(x+1, y)
		b, d, _ := m.source(x, y+1)
		a, b, c, d = a-u, b-u, c-v, d-v
		// The singular values of the Jacobian.
		sum, difference := math.Hypot(a+d, c-b), math.Hypot(a-d, c+b)
		least, most = min(least, math.Abs(sum-difference)/2), max(most, (sum+difference)/2)
	}
	for i := range (steps + 1) * (steps + 1) {
		across, down := float64(i%(steps+1))/steps, float64(i/(steps+1))/steps
		note(across*float64(m.out.Width-1), down*float64(m.out.Height-1))
		// A picture that has shrunk a lot may lie between those points.
		x, y, ok := m.forward(0.5+across*float64(m.in.Width-1), 0.5+down*float64(m.in.Height-1))
		if ok && x >= 0 && y >= 0 && x <= float64(m.out.Width) && y <= float64(m.out.Height) {
			note(x-0.5, y-0.5)
		}
	}
	return min(least, most), most
}

// forward takes a point of the input to the output, with pixel centres at n+0.5 as the framework has them.
func (m *mapping) forward(x, y float64) (float64, float64, bool) {
	x, y = x-0.5, y-0.5
	u, v, _ := m.camera.inverse().apply(x, y)
	// Newton's method undoes the distortion.
	found := m.model == noLens
	for i := 0; i < 20 && !found; i++ {
		const step = 1e-6
		atX, atY := m.distort(u, v)
		a, c := m.distort(u+step, v)
		b, d := m.distort(u, v+step)
		a, b, c, d = a-atX, b-atX, c-atY, d-atY
		scale := step / (a*d - b*c)
		u, v, found = u+scale*(d*(x-atX)-b*(y-atY)), v+scale*(a*(y-atY)-c*(x-atX)), math.Hypot(x-atX, y-atY) < 0.01
	}
	x, y, ahead := m.back.inverse().apply(u, v)
	return x + 0.5, y + 0.5, found && ahead
}
