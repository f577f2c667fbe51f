package compositor_test

import (
	"fmt"
	"image"
	"image/draw"
	"math"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/internal/text"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// The tests here keep to NV12 and RGBA inputs on this stage, so that they share their programs.
const stage = "video/x-raw,format=NV12,colorimetry=bt709,chroma-site=mpeg2,width=160,height=90,pixel-aspect-ratio=1/1"

// set takes a pad's properties as gst-launch spells them.
func (m mix) set(pad int, properties string) {
	for property := range strings.FieldsSeq(properties) {
		name, value, _ := strings.Cut(property, "=")
		m.Set(fmt.Sprint("mix.sink_", pad), name, value)
	}
}

func cropped(l convert.Layer, crop image.Rectangle, turn convert.Turn) convert.Layer {
	l.Crop, l.Turn = crop, turn
	return l
}

func TestCropsAndTurns(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		const fill = "sizing-policy=keep-aspect-ratio-with-crop "
		in, m := noise("NV12", 80, 48), play(t, d, "gpucompositor", stage, direct(1)...)
		for _, c := range []struct {
			properties string
			want       convert.Layer
		}{
			{"crop-left=10 crop-right=20 crop-top=3 crop-bottom=5", cropped(at(0, 0, 50, 40), image.Rect(10, 3, 60, 43), convert.NoTurn)},
			{"crop-left=10 video-direction=90r", cropped(at(0, 0, 48, 70), image.Rect(10, 0, 80, 48), convert.Rotate90)},
			{"video-direction=horiz width=99 height=51", cropped(at(0, 0, 99, 51), image.Rect(0, 0, 80, 48), convert.FlipHorizontal)},
			{"video-direction=custom", at(0, 0, 80, 48)},
			{"sizing-policy=keep-aspect-ratio video-direction=90l width=100 height=40", cropped(at(38, 0, 24, 40), image.Rect(0, 0, 80, 48), convert.Rotate270)},
			{fill + "width=60 height=60", cropped(at(0, 0, 60, 60), image.Rect(16, 0, 64, 48), convert.NoTurn)},
			{fill + "width=160 height=40 crop-top=8", cropped(at(0, 0, 160, 40), image.Rect(0, 18, 80, 38), convert.NoTurn)},
			{fill + "width=96 height=48 video-direction=90r", cropped(at(0, 0, 96, 48), image.Rect(28, 0, 52, 48), convert.Rotate90)},
			{fill + "width=2147483647 height=9", cropped(at(0, 0, math.MaxInt32, 9), image.Rect(0, 23, 80, 24), convert.NoTurn)},
		} {
			m.set(0, "crop-left=0 crop-right=0 crop-top=0 crop-bottom=0 video-direction=identity sizing-policy=none width=-1 height=-1 "+c.properties)
			check(t, m.step(in), onChecker(c.want), in)
		}

		// With pixels twice as wide, a square is 24 of them across.
		m = play(t, d, "gpucompositor", stage, direct(1)...)
		m.set(0, fill+"width=60 height=60")
		m.PushTo("in", pipetest.Buffer{Frame: in, Caps: strings.Replace(pipetest.Caps(in.Picture), "ratio=1/1", "ratio=2/1", 1)})
		check(t, m.Pull(), onChecker(cropped(at(0, 0, 60, 60), image.Rect(28, 0, 52, 48), convert.NoTurn)), in)
		if x, y := m.Point(15, 30); x != 34 || y != 24 {
			t.Errorf("the input sees the pointer at %v, %v, want 34, 24", x, y)
		}
	})
}

func TestOutputFitsTheCroppedAndTaggedPicture(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		in := noise("NV12", 80, 48)
		m := play(t, d, "gpucompositor sink_0::crop-right=20 sink_0::video-direction=auto", "video/x-raw", direct(1)...)
		if got := m.step(in); got.Width != 60 || got.Height != 48 {
			t.Errorf("the caps are %s", got.Caps)
		}
		m.Tag("image-orientation=rotate-90")
		m.Push(in)
		m.EndOfStream()
		got := m.Pull()
		if got.Width != 48 || got.Height != 60 {
			t.Fatalf("after the tag, the caps are %s", got.Caps)
		}
		check(t, got, onChecker(cropped(at(0, 0, 48, 60), image.Rect(0, 0, 60, 48), convert.Rotate90)), in)
	})
}

func TestACropThatLeavesNothingHidesItsInput(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		in, m := noise("NV12", 80, 48), play(t, d, "gpucompositor sink_0::crop-left=80", stage, direct(1)...)
		check(t, m.step(in), onChecker())
		check(t, m.step(in), onChecker())
		if w := m.Messages("warning"); len(w) != 1 || !strings.Contains(w[0].Text, "sink_0: crop-left=80") {
			t.Errorf("want one warning that names the pad and the crop: %+v", w)
		}
		m.set(0, "crop-left=0")
		check(t, m.step(in), onChecker(at(0, 0, 80, 48)), in)
	})
}

// label is some text with a quarter of its height to spare at each end, in the default colours.
func label(t *testing.T, s string, size, maxWidth int) convert.Label {
	t.Helper()
	line, err := text.Line(s, size, maxWidth-size/4*2)
	devtest.Check(t, err)
	mask := image.NewAlpha(image.Rect(0, 0, line.Rect.Dx()+size/4*2, size))
	draw.Draw(mask, mask.Rect, line, image.Pt(-size/4, 0), draw.Src)
	return convert.Label{Mask: mask, Into: mask.Rect, Colour: 0xffffffff, Background: 0x99000000}
}

// It is not parallel, because it counts the process's programs.
func TestEverythingAnimatesTogetherAndCompilesNothing(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		back, front := noise("NV12", 96, 54), noise("RGBA", 40, 40)
		m := play(t, d, "gpucompositor sink_1::height=60 sink_1::label-size=12", stage, direct(2)...)
		values := map[string][]float64{
			"xpos": {0, 17, -9, 30, 5}, "width": {96, 83, 120, 70, 101}, "crop-left": {0, 3, 7, 0, 12}, "crop-bottom": {0, 0, 5, 9, 1},
			"corner-radius": {0, 4.5, 12, 13, 0}, "border-width": {0, 0, 2, 3.5, 1}, "border-color": {0, 0, 0xff20c040, 0x80ff0000, 0xffffffff},
			"video-direction": {0, 4, 1, 2, 0}, "alpha-mode": {0, 1, 0, 1, 1}, "alpha": {1, 1, 0.6, 1, 0.9},
		}
		for property, v := range values {
			if property == "video-direction" { // a binding spreads the ten values of this enum from 0 to 1
				v = []float64{0, 4.5 / 9, 1.5 / 9, 2.5 / 9, 0}
			}
			m.Control("mix.sink_1", property, v...)
		}
		var modules int64
		for i := range 5 {
			v := func(property string) int { return int(values[property][i]) }
			l := cropped(at(v("xpos"), 0, v("width"), 60), image.Rect(v("crop-left"), 0, 40, 40-v("crop-bottom")), convert.Turn(v("video-direction")))
			l.Alpha, l.Premultiplied = values["alpha"][i], v("alpha-mode") == 1
			l.Outline = convert.Outline{Radius: values["corner-radius"][i], BorderWidth: values["border-width"][i], BorderColour: convert.ARGB(v("border-color"))}
			if i >= 2 {
				m.set(1, "label=Zoë")
				inset := [...]int{2: 6, 3: 7, 4: 6}[i] // half of its height, or what the corner needs
				l.Label = label(t, "Zoë", 12, 100)
				l.Label.Into = l.Label.Into.Add(image.Pt(v("xpos")+inset, 60-inset-12))
			}
			check(t, m.step(back, front), onChecker(at(0, 0, 96, 54), l), back, front)
			if i > 0 && stats.Now().Modules != modules {
				t.Errorf("frame %d loaded a program", i)
			}
			modules = stats.Now().Modules
		}
	})
}

func TestLabels(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		const name = "<b>Ann&Bo</b>"
		in, m := noise("NV12", 80, 48), play(t, d, "gpucompositor", stage, direct(1)...)
		m.set(0, "label="+name+" label-size=12 label-color=0xffffff00 label-background=0xc0000080")
		whole := label(t, name, 12, 1000)
		width := whole.Mask.Rect.Dx()
		for _, c := range []struct {
			tile     convert.Layer
			position string
			label    convert.Label
			corner   image.Point
		}{
			{at(0, 0, 160, 90), "bottom-left", whole, image.Pt(6, 72)},
			{at(9, 7, 120, 41), "bottom-left", whole, image.Pt(15, 30)},
			{at(9, 7, 120, 41), "top-right", whole, image.Pt(123-width, 13)},
			{at(9, 7, 120, 41), "bottom", whole, image.Pt(9+(120-width)/2, 30)},
			{at(9, 7, 57, 41), "top-left", label(t, name, 12, 42), image.Pt(15, 13)},
			{at(9, 7, 120, 23), "top", convert.Label{}, image.Point{}},
			{at(9, 7, 24, 41), "top", convert.Label{}, image.Point{}},
		} {
			r := c.tile.Into
			m.set(0, fmt.Sprintf("xpos=%d ypos=%d width=%d height=%d label-position=%s", r.Min.X, r.Min.Y, r.Dx(), r.Dy(), c.position))
			c.tile.Label = convert.Label{Mask: c.label.Mask, Into: c.label.Into.Add(c.corner), Colour: 0xffffff00, Background: 0xc0000080}
			check(t, m.step(in), onChecker(c.tile), in)
		}
		m.set(0, "width=160 label=")
		check(t, m.step(in), onChecker(at(9, 7, 160, 41)), in)
	})
}

func TestWhatIsUnderARoundedCornerShows(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		back, front := noise("NV12", 80, 48), noise("NV12", 160, 90)
		m := play(t, d, "gpucompositor sink_1::corner-radius=30", stage, direct(2)...)
		rounded := at(0, 0, 160, 90)
		rounded.Outline.Radius = 30
		check(t, m.step(back, front), onChecker(at(0, 0, 80, 48), rounded), back, front)
	})
}

func TestAKernelThatMakesAlphaKeepsIt(t *testing.T) {
	const (
		clearsTheLeft = `gpukernel source="DEVICE float4 pixel(Image in, int x, int y, Params p) { float4 c = at(in, x, y); c.w = x >= 40; return c; }" !`
		keepsAlpha    = `gpukernel source="DEVICE float4 pixel(Image in, int x, int y, Params p) { return at(in, x, y); }" !`
	)
	each(t, func(t *testing.T, d *device.Device) {
		white := blank("NV12", 80, 48).Fill([4]int{235, 128, 128})
		for _, chain := range []string{clearsTheLeft, clearsTheLeft + " queue !"} {
			got := play(t, d, "gpucompositor background=black", stage, chain).step(white)
			if left, right := got.At(0, 39, 9), got.At(0, 40, 9); left != 16 || right != 235 {
				t.Errorf("%s: luma goes from %d to %d, want the black background and then white", chain, left, right)
			}
		}
		// Nothing changes for other kernels, or where no mix follows.
		m := play(t, d, "gpucompositor", stage, keepsAlpha)
		if m.step(white); !strings.Contains(m.Caps("mix.sink_0"), "NV12") {
			t.Errorf("a kernel that leaves alpha alone gives %s", m.Caps("mix.sink_0"))
		}
		if got := pipetest.Play(t, d, "%s ! %s %s", pipetest.In, clearsTheLeft, pipetest.Out).Through(white); reference.Bits(got.Format, reference.Alpha) > 0 {
			t.Errorf("with no mix, the kernel gives %s", got.Caps)
		}
	})
}
