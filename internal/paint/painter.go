// Package paint draws marks on a frame where it lies: outlines, text, pictures with alpha, and the mosaics and blurs
// that hide a region.
//
// A frame's marks are one list and one launch, in any format, which touches only the bytes under them. Like package
// convert, it knows nothing of GStreamer. docs/overlays.md defines the result.
package paint

import (
	"bytes"
	"cmp"
	"errors"
	"image"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/canvas"
	"github.com/gstgpu/gstgpu/rtc"
)

// Painter has the marks of one frame, and keeps on the device what the next may need too. It is not safe for concurrent use.
type Painter struct {
	// Atlas has the pieces that text is made of.
	Atlas Atlas
	// Premultiplied says that the frames' colour has been multiplied by their alpha, and is to stay so.
	Premultiplied bool

	stream  *device.Stream
	source  func(*canvas.Canvas) rtc.Program
	picture convert.Picture
	canvas  canvas.Canvas
	program *program

	marks   []mark
	details []byte
	touched image.Rectangle
	// cells counts the cells of all marks that pixelate or blur. hiding is one more than the index of the last such mark.
	cells, hiding int

	list, atlas, means memory
	listed             []byte // the host's copy of the bytes in list
	args               []byte
}

// New gives a painter whose work goes on a stream, which must outlive it.
func New(s *device.Stream) *Painter { return &Painter{stream: s, source: programFor} }

// Begin starts an empty list for a frame. For a new format, it also starts the compiler.
func (p *Painter) Begin(frame convert.Picture) error {
	p.marks, p.details, p.touched, p.cells, p.hiding = p.marks[:0], p.details[:0], image.Rectangle{}, 0, 0
	if p.program == nil || frame.Format != p.picture.Format || frame.Colour != p.picture.Colour {
		c, err := frame.Canvas()
		if err != nil {
			return err
		}
		if source := p.source(&c); p.program == nil || source.Source != p.program.source.Source {
			if err := p.program.release(); err != nil {
				return err
			}
			p.program = compile(p.stream.Device(), source)
		}
		p.canvas = c
	}
	p.picture = frame
	return nil
}

// Compiled is closed once [Painter.Run] need not wait for the compiler.
func (p *Painter) Compiled() <-chan struct{} { return p.program.compiled }

// Bounds is the frame.
func (p *Painter) Bounds() image.Rectangle {
	return image.Rect(0, 0, p.picture.Width, p.picture.Height)
}

// Touched is the bounding box of all the marks, and is empty if there is nothing to draw. Run uses only the rows of this
// box, rounded outwards to multiples of [RowGrid].
func (p *Painter) Touched() image.Rectangle { return p.touched }

// RowGrid is the most rows that are ever changed together: four share the chroma of YUV9, in each of two fields.
const RowGrid = 8

// byFields reports whether chroma is subsampled within each field, so that the rows that share a sample are not neighbours.
func (p *Painter) byFields() bool {
	return p.picture.Interlaced && p.canvas.Chroma.Y > 1 && p.picture.Height >= 4
}

// chromaGrid is the smallest rectangle of pixels that shares no sample with those around it.
func (p *Painter) chromaGrid() image.Point {
	if p.byFields() {
		return image.Pt(p.canvas.Chroma.X, 2*p.canvas.Chroma.Y)
	}
	return p.canvas.Chroma
}

// Load waits for the compiler and puts the program on the device, as [Painter.Run] otherwise does.
func (p *Painter) Load() error {
	err := p.program.load(p.stream.Device())
	if err == nil {
		return nil
	}
	// Start the compile again, so that the next frame succeeds if a compiler has been installed or memory freed by then.
	failed := p.program
	p.program = compile(p.stream.Device(), failed.source)
	return errors.Join(err, failed.release())
}

// Run queues the drawing of the list on a frame.
func (p *Painter) Run(frame convert.Planes) error {
	if len(p.marks) == 0 {
		return nil
	}
	if err := p.Load(); err != nil {
		return err
	}
	_, err := p.means.reserve(p.stream, 16*p.cells)
	if err = cmp.Or(err, p.sendList(), p.Atlas.send(p.stream, &p.atlas)); err != nil {
		return err
	}
	tile := tileOf(&p.canvas)
	first := image.Pt(p.touched.Min.X/tile.X, p.touched.Min.Y/tile.Y)
	p.setArgs(&frame, first)
	launch := device.Launch{Block: [3]int{p.canvas.Threads}, Args: p.args, Overlap: true}
	if p.cells > 0 {
		launch.Grid, launch.Shared = [3]int{p.hiding, mostCells * mostCells}, 3*4*p.canvas.Threads
		if err := p.stream.Launch(p.program.measure, launch); err != nil {
			return err
		}
	}
	launch.Grid = [3]int{ceilDiv(p.touched.Max.X, tile.X) - first.X, ceilDiv(p.touched.Max.Y, tile.Y) - first.Y}
	launch.Shared = 8 * (1 + ceilDiv(len(p.marks), 32))
	return p.stream.Launch(p.program.paint, launch)
}

// sendList uploads the marks and their details, unless the last frame had the same.
func (p *Painter) sendList() error {
	marks := bytesOf(p.marks)
	if len(p.listed) == len(marks)+len(p.details) && bytes.HasPrefix(p.listed, marks) && bytes.HasSuffix(p.listed, p.details) {
		return nil
	}
	p.listed = append(append(p.listed[:0], marks...), p.details...)
	_, err := p.list.reserve(p.stream, len(p.listed))
	if err == nil {
		err = p.stream.Upload(p.list.pointer(), p.listed, device.Rows{Bytes: len(p.listed), Count: 1})
	}
	if err != nil {
		p.listed = nil
	}
	return err
}

func (p *Painter) setArgs(frame *convert.Planes, firstTile image.Point) {
	f, grid := &p.picture, p.chromaGrid()
	a := launchArgs{
		marks: p.list.pointer(), details: p.list.pointer() + device.Pointer(len(p.listed)-len(p.details)),
		atlas: p.atlas.pointer(), means: p.means.pointer(),
		count: int32(len(p.marks)), width: int32(f.Width), height: int32(f.Height), aligned: 1,
		column: int32(firstTile.X), row: int32(firstTile.Y), gridX: int32(grid.X), gridY: int32(grid.Y),
		fromAYUV: p.canvas.FromAYUV, fromRGB: p.canvas.FromRGB,
	}
	if p.byFields() {
		a.fields = 1
	}
	if p.Premultiplied {
		a.premultiplied = 1
	}
	for i, plane := range frame[:f.Format.Planes()] {
		rowBytes, rows := f.Format.PlaneSize(i, f.Width, f.Height)
		a.planes[i] = planeArgs{data: plane.Data, pitch: int32(plane.Pitch), rows: int32(rows), rowBytes: int32(rowBytes)}
		if (plane.Data|device.Pointer(plane.Pitch))%4 != 0 {
			a.aligned = 0
		}
	}
	p.args = append(append(p.args[:0], bytesOf(unsafe.Slice(&a, 1))...), p.canvas.Light...)
}

// Close abandons any compile, and gives up the painter's memory once the work that is queued is done. p may be nil.
func (p *Painter) Close() error {
	if p == nil {
		return nil
	}
	err := errors.Join(p.program.release(), p.list.release(p.stream), p.atlas.release(p.stream), p.means.release(p.stream))
	*p = Painter{stream: p.stream, source: p.source}
	return err
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
