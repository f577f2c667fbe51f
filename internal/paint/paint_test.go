package paint_test

import (
	"bytes"
	"errors"
	"image"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/rtc"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// rig gives the same marks to a painter and to the reference.
type rig struct {
	*testing.T
	device  *device.Device
	stream  *device.Stream
	painter *paint.Painter
	random  *rand.Rand

	frame *reference.Frame
	want  *reference.Drawing
}

func newRig(t *testing.T, d *device.Device) *rig {
	r := &rig{T: t, device: d, stream: devtest.Stream(t, d), random: rand.New(rand.NewPCG(1, 2))}
	r.painter = paint.New(r.stream)
	t.Cleanup(func() { devtest.Check(t, r.painter.Close()) })
	return r
}

func (r *rig) begin(p convert.Picture, s reference.Spacing) {
	r.frame = reference.NewFrame(p, s).Noise(r.random.Uint64())
	r.want = reference.NewDrawing(r.frame)
	devtest.Check(r, r.painter.Begin(p))
}

func (r *rig) upload(b []byte) device.Pointer {
	data := devtest.Alloc(r, r.device, len(b))
	devtest.Check(r, r.stream.Upload(data, b, devtest.Flat(len(b))))
	return data
}

func (r *rig) planes() (planes convert.Planes, first device.Pointer) {
	first = r.upload(r.frame.Bytes)
	for i := range r.frame.Planes() {
		planes[i] = convert.Plane{Data: first + device.Pointer(r.frame.Offset[i]), Pitch: r.frame.Pitch[i]}
	}
	return planes, first
}

func (r *rig) run() *reference.Frame {
	planes, first := r.planes()
	got := *r.frame
	got.Bytes = make([]byte, len(got.Bytes))
	devtest.Check(r, r.painter.Run(planes))
	devtest.Check(r, r.stream.Download(got.Bytes, first, devtest.Flat(len(got.Bytes))))
	return &got
}

func (r *rig) check() {
	r.Helper()
	got := r.run()
	if err := errors.Join(r.want.Expected().Check(got), got.CheckGuards(), got.CheckPadding()); err != nil {
		r.Fatalf("%+v: %v", got.Picture, err)
	}
}

// somewhere gives a rectangle that may hang over any edge.
func (r *rig) somewhere() image.Rectangle {
	w, h := r.frame.Width, r.frame.Height
	corner := image.Pt(r.random.IntN(w+10)-15, r.random.IntN(h+10)-15)
	return image.Rectangle{corner, corner.Add(image.Pt(16+r.random.IntN(w), 16+r.random.IntN(h)))}
}

func (r *rig) colour() convert.ARGB { return convert.ARGB(r.random.Uint32()) }

func (r *rig) outline(box image.Rectangle, width int, c convert.ARGB) {
	r.painter.Outline(box, width, r.painter.Ink(c))
	r.want.Outline(box, width, c)
}

func (r *rig) text() {
	box, ink, paper := r.somewhere().Add(image.Pt(15, 15)), r.colour(), r.colour()
	var masks []*image.Alpha
	var pieces []paint.Piece
	for range 3 {
		mask := image.NewAlpha(image.Rect(0, 0, r.random.IntN(12), 14))
		for i := range mask.Pix {
			mask.Pix[i] = byte(r.random.Uint32())
		}
		piece, _ := r.painter.Atlas.Add(mask)
		masks, pieces = append(masks, mask), append(pieces, piece)
	}
	r.painter.Text(box, pieces, r.painter.Ink(ink), r.painter.Ink(paper))
	r.want.Text(box, ink, paper, masks...)
}

func (r *rig) overlay(o reference.Overlay) {
	if o.Clip.Empty() {
		o.Clip = r.painter.Bounds()
	}
	texture := paint.Texture{Data: r.upload(o.Pixels.Bytes), Size: image.Pt(o.Pixels.Width, o.Pixels.Height), YUV: o.Pixels.Format == "AYUV"}
	r.painter.Sprite(paint.Sprite{
		Texture: texture, Premultiplied: o.Premultiplied, Alpha: float32(o.Alpha), Turn: o.Turn, Clip: o.Clip,
		Place: paint.Box{X0: o.Left, Y0: o.Top, X1: o.Right, Y1: o.Bottom},
	})
	r.want.Overlay(o)
}

// anyOverlay is of every kind in turn, and of its own size or of any other.
func (r *rig) anyOverlay(n int) reference.Overlay {
	box := r.somewhere()
	o := reference.Overlay{Premultiplied: n%2 == 1, Alpha: min(0.3+r.random.Float64(), 1), Turn: convert.Turn(n % 8)}.At(box)
	size, format := box.Size(), convert.Format("BGRA")
	if o.Turn.SwapsAxes() {
		size.X, size.Y = size.Y, size.X
	}
	if n%3 > 0 {
		size = image.Pt(1+r.random.IntN(3*size.X), 1+r.random.IntN(3*size.Y))
		o.Left, o.Bottom, o.Clip = o.Left+r.random.Float64(), o.Bottom-r.random.Float64(), r.somewhere()
	}
	// HDR clips colours that YUV has and RGB lacks.
	if n%5 == 4 && r.frame.Colour.Transfer < convert.TransferPQ {
		format = "AYUV"
	}
	o.Pixels = reference.NewFrame(pixeltest.Picture(format, size.X, size.Y), reference.Spacing{}).Noise(r.random.Uint64())
	if o.Premultiplied {
		pixeltest.Premultiply(o.Pixels)
	}
	return o
}

func (r *rig) hide(box image.Rectangle, how int) {
	switch c := r.colour(); how % 3 {
	case 0:
		r.painter.Pixelate(box)
		r.want.Hide(box, false)
	case 1:
		r.painter.Blur(box)
		r.want.Hide(box, true)
	default:
		r.painter.Fill(box, r.painter.Ink(c))
		r.want.Fill(box, c)
	}
}

// everyMark draws frames with each kind of mark over the others.
func (r *rig) everyMark(p convert.Picture, frames int) {
	for n := range frames {
		spacing := pixeltest.Aligned
		if p.Width, p.Height, p.Interlaced = 84-n, 40, n%4 == 3; n%2 == 1 {
			spacing = pixeltest.Awkward
		} else {
			p.Height += n
		}
		if n%4 == 2 {
			p.Width, p.Height = p.Width+1, p.Height+1
		}
		r.begin(p, spacing)
		r.hide(r.somewhere(), n)
		r.outline(r.somewhere(), 1+n, r.colour())
		r.text()
		r.overlay(r.anyOverlay(2 * n))
		r.overlay(r.anyOverlay(2*n + 1))
		r.check()
	}
}

var (
	nv12 = pixeltest.Picture("NV12", 320, 200)
	pq   = convert.Picture{Format: "P010_10LE", Colour: convert.Colour{Matrix: convert.MatrixBT2020, Transfer: convert.TransferPQ}}
	hlg  = convert.Picture{Format: "Y410", Colour: convert.Colour{Matrix: convert.MatrixBT2020, Transfer: convert.TransferHLG}}
)

// There is one format for each kind of layout, as each costs a compile.
func TestMarksAgreeWithTheReference(t *testing.T) {
	t.Parallel()
	pictures := []convert.Picture{pq, hlg, {Format: "UYVY", Colour: convert.Colour{Matrix: convert.MatrixBT601, FullRange: true}}}
	for _, f := range []convert.Format{"NV12", "A420", "BGRA", "RGB", "GRAY16_BE", "v210", "YUV9", "NV12_10LE40", "RGBA64_LE"} {
		pictures = append(pictures, pixeltest.Picture(f, 1, 1))
	}
	for _, p := range pictures {
		t.Run(string(p.Format), func(t *testing.T) {
			t.Parallel()
			devtest.Each(t, func(t *testing.T, d *device.Device) { newRig(t, d).everyMark(p, 8) })
		})
	}
}

func TestGPUScheduleOnTheHost(t *testing.T) {
	t.Parallel()
	r := newRig(t, devtest.Open(t, device.CPU))
	header, err := os.ReadFile("../../convert/testdata/gpu_on_host.h")
	devtest.Check(t, err)
	r.painter.RunGPUScheduleOnHost(string(header))
	r.everyMark(nv12, 4)
}

func TestProgramsCompileForGPUs(t *testing.T) {
	t.Parallel()
	for target, variable := range map[rtc.Target]string{"sm_90": "GSTGPU_CUDA_PREFIX", "gfx942": "GSTGPU_ROCM_PREFIX"} {
		compiler, err := rtc.LoadFrom(target.Kind(), devtest.Prefix(t, variable))
		devtest.Check(t, err)
		frame := pq
		frame.Width, frame.Height = 16, 16
		program, err := paint.Program(frame)
		devtest.Check(t, err)
		result, err := compiler.Compile(program, target, rtc.Native)
		if devtest.Check(t, err); result.Log != "" {
			t.Errorf("%s warns:\n%s", target, result.Log)
		}
	}
}

func TestThousandsOfMarksKeepTheirOrder(t *testing.T) {
	t.Parallel()
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		r := newRig(t, d)
		r.begin(nv12, pixeltest.Aligned)
		for n := range 9000 {
			corner := image.Pt(r.random.IntN(nv12.Width), r.random.IntN(nv12.Height))
			if box := image.Rect(0, 0, 9, 7).Add(corner); n < 300 {
				r.hide(box, n)
			} else {
				r.outline(box, 1, r.colour())
			}
		}
		r.check()
	})
}

func TestWhiteOnHDRIs203Nits(t *testing.T) {
	t.Parallel()
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		r, p := newRig(t, d), pq
		p.Width, p.Height = 16, 16
		r.begin(p, pixeltest.Aligned)
		white := reference.NewFrame(pixeltest.Picture("BGRA", 4, 4), reference.Spacing{}).Fill([4]int{255, 255, 255, 255})
		r.overlay(reference.Overlay{Pixels: white, Alpha: 1}.At(image.Rect(0, 0, 4, 4)))
		r.outline(image.Rect(8, 8, 12, 12), 2, 0xffffffff)
		// PQ has 203 nits at 0.5807 of its range, which in 10 bits is 64 + 876 · 0.5807.
		if got := r.run(); got.At(0, 1, 1) != 573 || got.At(0, 9, 9) != 573 {
			t.Errorf("the overlay's white is %d, and the line's %d", got.At(0, 1, 1), got.At(0, 9, 9))
		}
	})
}

func TestBytesBesideAMarkStay(t *testing.T) {
	t.Parallel()
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		r, p := newRig(t, d), pq
		p.Width, p.Height = 16, 4
		r.begin(p, reference.Spacing{})
		for i := range r.frame.Bytes { // the padding too
			r.frame.Bytes[i] = byte(r.random.Uint32())
		}
		r.outline(image.Rect(5, 1, 6, 2), 1, 0xffff0000)
		got, want := r.run(), *r.frame
		if bytes.Equal(got.Bytes, want.Bytes) {
			t.Fatal("nothing was drawn")
		}
		want.Set(0, 5, 1, got.At(0, 5, 1))
		want.Set(1, 2, 0, got.At(1, 2, 0))
		want.Set(2, 2, 0, got.At(2, 2, 0))
		if !bytes.Equal(got.Bytes, want.Bytes) {
			t.Errorf("one pixel changed more than its three samples:\n%x\n%x", got.Bytes, want.Bytes)
		}
	})
}

// It counts what the whole process does, so it runs alone.
func TestAnUnchangedListIsOneLaunchAndNoUpload(t *testing.T) {
	for _, v := range devtest.Vendors(t) {
		r := newRig(t, devtest.Open(t, v))
		r.begin(nv12, pixeltest.Aligned)
		r.text()
		planes, _ := r.planes()
		devtest.Check(t, r.painter.Run(planes))
		launches, crossings := stats.Launches.Load(), stats.HostCrossings.Load()
		devtest.Check(t, r.painter.Run(planes))
		if launches, crossings = stats.Launches.Load()-launches, stats.HostCrossings.Load()-crossings; launches != 1 || crossings != 0 {
			t.Errorf("%v: %d launches and %d uploads", v, launches, crossings)
		}
	}
}
