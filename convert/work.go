// Package convert turns a description of video work into one kernel and runs it on a device.
//
// The work is a plain value: a [Plan] converts a picture, a [Scene] mixes several, a [TensorPlan]
// makes model input and an [Effect] runs the caller's code. Layouts, filters and curves select
// code; sizes, positions, matrices and colours are arguments, so changing them compiles nothing.
// docs/pixels.md defines the result.
package convert

import "image"

// Work is a [Plan], a [Scene], a [TensorPlan], a [TensorBatch], an [Effect], or what [Fuse] makes of them.
type Work interface {
	// lower checks the work and writes it as stages.
	lower() (*stages, error)
}

// Plan converts one picture into another.
type Plan struct {
	In, Out Picture
	// Crop is the part of In to take, before the turn. The zero value takes all of it.
	Crop image.Rectangle
	Turn Turn
	// Into is where the picture goes in Out. The zero value fills Out.
	Into image.Rectangle
	// Border is the colour of Out outside Into.
	Border ARGB
	Options
}

// ARGB is an SDR colour, 0xAARRGGBB, with straight alpha.
type ARGB uint32

// Options say how to scale and to convert. A change to any of them may need a new program, except for a new value of Blur or
// SourcePeak. The zero value is antialiased bilinear scaling.
type Options struct {
	Method Method
	// NoAntialias keeps a filter from widening as the picture shrinks. Bilinear, bicubic and Lanczos are then OpenCV's.
	NoAntialias bool
	// Blur, unless zero, takes the place of Method. It is the standard deviation of a Gaussian in the input's pixels, up to 256,
	// and applies whether or not the size changes. Its cost grows with it.
	Blur float64
	// Dither adds an ordered pattern when the output has fewer bits than the input.
	Dither      bool
	ToneMapping ToneMapping
	// RemapTransfer and RemapPrimaries convert between SDR curves and between SDR gamuts, which
	// are otherwise left alone. To or from HDR, both are always converted.
	RemapTransfer, RemapPrimaries bool
	// RemapWideGamut converts between SDR gamuts only where one of them is [Primaries.Wide].
	RemapWideGamut bool
	// SourcePeak, unless zero, is the brightest light of every HDR input in nits, whatever its Colour says.
	// HLG holds no more than 1,000.
	SourcePeak float64
}

// Method is a scaling filter. The first five are Pillow's, and docs/pixels.md defines them all.
//
// The names of videoscale's method property stand for these:
//
//	nearest-neighbour  Nearest
//	bilinear           Bilinear with NoAntialias
//	4-tap              FourTap
//	lanczos            Lanczos, which has three lobes where videoscale's has two
//	bilinear2          Bilinear
//	sinc               Sinc
//	hermite            Hermite
//	spline             Spline
//	catrom             Bicubic
//	mitchell           Mitchell
type Method int

// The scaling filters.
const (
	Bilinear Method = iota
	Nearest
	Bicubic
	Lanczos
	Area
	// FourTap is Sinc without antialiasing, whatever NoAntialias says.
	FourTap
	// Sinc is sin(πx)/πx as far as its second zero.
	Sinc
	// Hermite, Spline and Mitchell are the cubics whose (B, C) are (0, 0), (1, 0) and (⅓, ⅓). The last two blur a little, but
	// like every filter they leave alone an axis whose size stays.
	Hermite
	Spline
	Mitchell
)

// ToneMapping is how light too bright for the output is brought within it.
type ToneMapping int

// The tone curves. ToneAuto is BT.2390.
const (
	ToneAuto ToneMapping = iota
	ToneBT2390
	ToneHable
	ToneClip
)

// Turn is one of the eight orientations, numbered as GstVideoOrientationMethod is.
type Turn int

// The turns. Rotations are clockwise; Transpose mirrors in the diagonal from the upper left
// corner, and Transverse in the other.
const (
	NoTurn Turn = iota
	Rotate90
	Rotate180
	Rotate270
	FlipHorizontal
	FlipVertical
	Transpose
	Transverse
)

// SwapsAxes reports whether the turn exchanges width and height.
func (t Turn) SwapsAxes() bool {
	return t == Rotate90 || t == Rotate270 || t == Transpose || t == Transverse
}
