package paint

import (
	"image"
	"math"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
)

// Box is a rectangle whose edges may lie within pixels.
type Box struct{ X0, Y0, X1, Y1 float64 }

// BoxOf converts a rectangle.
func BoxOf(r image.Rectangle) Box {
	return Box{float64(r.Min.X), float64(r.Min.Y), float64(r.Max.X), float64(r.Max.Y)}
}

// Outer gives the pixels that the box covers any part of.
func (b Box) Outer() image.Rectangle { return rounded(b, math.Floor, math.Ceil) }

// Nearest rounds each edge to the nearest whole pixel.
func (b Box) Nearest() image.Rectangle { return rounded(b, math.Round, math.Round) }

func rounded(b Box, low, high func(float64) float64) image.Rectangle {
	return image.Rectangle{image.Pt(int(low(b.X0)), int(low(b.Y0))), image.Pt(int(high(b.X1)), int(high(b.Y1)))}
}

// Walk says how to read a turned picture from the memory of the unturned one.
type Walk struct {
	// Size is that of the turned picture, and First the offset of its upper left pixel.
	Size  image.Point
	First int
	// Step is the distance to the next pixel across, and to the next down.
	Step image.Point
}

// WalkOf gives the walk through a picture that has these steps before the turn.
func WalkOf(size, step image.Point, turn convert.Turn) Walk {
	w := Walk{Size: size, Step: step}
	if turn.SwapsAxes() {
		w = Walk{Size: image.Pt(size.Y, size.X), Step: image.Pt(step.Y, step.X)}
	}
	if turn == convert.Rotate90 || turn == convert.Rotate180 || turn == convert.FlipHorizontal || turn == convert.Transverse {
		w.First, w.Step.X = w.First+(w.Size.X-1)*w.Step.X, -w.Step.X
	}
	if turn == convert.Rotate270 || turn == convert.Rotate180 || turn == convert.FlipVertical || turn == convert.Transverse {
		w.First, w.Step.Y = w.First+(w.Size.Y-1)*w.Step.Y, -w.Step.Y
	}
	return w
}

// Texture is a picture in device memory, with no gap between its rows.
type Texture struct {
	Data device.Pointer
	Size image.Point
	// YUV says that it is AYUV rather than BGRA.
	YUV bool
}

// Sprite is a texture on its way into a frame.
type Sprite struct {
	Texture
	// Premultiplied says that its colours have been multiplied by its alpha. Alpha multiplies that again.
	Premultiplied bool
	Alpha         float32
	// The texture is turned and then stretched to fill Place, of which only the part in Clip is drawn.
	Turn  convert.Turn
	Place Box
	Clip  image.Rectangle
}

// Sprite adds a mark that draws s, whose colours are taken to be SDR.
func (p *Painter) Sprite(s Sprite) {
	r := s.Place.Outer().Intersect(s.Clip).Intersect(p.Bounds())
	if r.Empty() || !(s.Alpha > 0) || s.Place.X0 == s.Place.X1 || s.Place.Y0 == s.Place.Y1 {
		return
	}
	walk := WalkOf(s.Size, image.Pt(1, s.Size.X), s.Turn)
	args := spriteArgs{
		origin: s.Data + device.Pointer(4*walk.First), alpha: min(s.Alpha, 1), yuv: s.YUV, premultiplied: s.Premultiplied,
		x:     stretch(walk.Size.X, walk.Step.X, s.Place.X0-float64(r.Min.X), s.Place.X1-float64(r.Min.X)),
		y:     stretch(walk.Size.Y, walk.Step.Y, s.Place.Y0-float64(r.Min.Y), s.Place.Y1-float64(r.Min.Y)),
		exact: s.Place == BoxOf(s.Place.Outer()) && s.Place.Outer().Size() == walk.Size,
	}
	p.add(spriteMark, r)
	p.details = append(p.details, bytesOf(unsafe.Slice(&args, 1))...)
}

func stretch(size, step int, start, end float64) stretchArgs {
	scale := float64(size) / (end - start)
	return stretchArgs{
		size: int32(size), step: int32(step), first: float32((0.5 - start) * scale), scale: float32(scale), start: float32(start), end: float32(end),
	}
}
