package compositor_test

import (
	"bytes"
	"image"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

func logo() reference.Overlay {
	pixels := reference.NewFrame(pixeltest.Picture("BGRA", 60, 30), reference.Spacing{}).Noise(3)
	return reference.Overlay{Pixels: pixels, Alpha: 0.8}.At(image.Rect(-5, 23, 55, 53))
}

func overlaid(f *reference.Frame, attach func(ref.Buffer)) pipetest.Buffer {
	return pipetest.Buffer{Frame: f, Caps: pipetest.Overlaid(pipetest.Caps(f.Picture)), Edit: attach}
}

// withLogo has an element that only draws do so, and holds that to the reference.
func withLogo(t *testing.T, d *device.Device, f *reference.Frame) *reference.Frame {
	t.Helper()
	p := pipetest.Play(t, d, "%s ! gpuconvert ! %s", pipetest.In, pipetest.Out)
	p.PushTo("in", overlaid(f, p.AttachOverlays(logo())))
	got, want := p.Pull().Frame, reference.NewDrawing(f)
	want.Overlay(logo())
	if err := want.Expected().Check(got); err != nil {
		t.Fatal(err)
	}
	got.Picture = f.Picture
	return got
}

// The logo is cropped, turned, rounded, bordered and faded with its picture, and another tile lies over a part of it.
func TestOverlaysAreDrawnWithTheirTile(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		in, front := noise("NV12", 80, 48), noise("NV12", 30, 30)
		drawn := withLogo(t, d, in)
		tile := with(cropped(at(9, 4, 61, 80), image.Rect(6, 0, 80, 48), convert.Rotate90), 0.7, convert.Over)
		tile.Outline = convert.Outline{Radius: 14, BorderWidth: 2, BorderColour: 0xffffffff}
		for _, chain := range []string{"", "gpuupload ! video/x-raw(memory:GPUMemory) ! gpuconvert ! queue !", "gpuupload !"} {
			m := play(t, d, "gpucompositor", stage, chain, "")
			m.set(0, "xpos=9 ypos=4 width=61 height=80 crop-left=6 video-direction=90r alpha=0.7 corner-radius=14 border-width=2")
			attach := m.AttachOverlays(logo())
			for _, c := range []struct {
				edit  func(ref.Buffer)
				shown *reference.Frame
			}{{attach, drawn}, {nil, in}, {attach, drawn}} {
				m.PushTo("in", overlaid(in, c.edit))
				m.PushTo("in1", pipetest.Buffer{Frame: front})
				m.Inspect("out", func(b ref.Buffer, caps ref.Caps) {
					if check(t, pipetest.Read(b, caps), onChecker(tile, at(0, 0, 30, 30)), c.shown, front); len(pipetest.Metas(b)) > 0 {
						t.Errorf("%q: the output has %v", chain, pipetest.Metas(b))
					}
				})
			}
		}
	})
}

func TestARepeatedFrameHasItsOverlayOnce(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		in := noise("NV12", 80, 48)
		drawn, m := withLogo(t, d, in), play(t, d, "gpucompositor", stage+",framerate=90/1", "")
		var pushed ref.Buffer
		attach := m.AttachOverlays(logo())
		m.PushTo("in", overlaid(in, func(b ref.Buffer) { attach(b); m.Hold(b); pushed = b }))
		m.EndOfStream()
		for range 2 {
			m.Inspect("out", func(b ref.Buffer, caps ref.Caps) {
				if check(t, pipetest.Read(b, caps), onChecker(at(0, 0, 80, 48)), drawn); !bytes.Equal(pipetest.Read(pushed, caps).Bytes, in.Bytes) {
					t.Error("the input was drawn on")
				}
			})
		}
	})
}

// Half-clear white over grey 64 is 160, and half-clear black over that is 80.
func TestPremultipliedInputs(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m := play(t, d, "gpucompositor sink_1::alpha-mode=premultiplied", "video/x-raw,format=RGBA", direct(2)...)
		black := reference.NewFrame(pixeltest.Picture("BGRA", 8, 8), reference.Spacing{}).Fill([4]int{0, 0, 0, 128})
		m.Push(blank("RGBA", 16, 8).Fill([4]int{64, 64, 64, 255}))
		m.PushTo("in1", overlaid(blank("RGBA", 16, 8).Fill([4]int{128, 128, 128, 128}), m.AttachOverlays(reference.Overlay{Pixels: black, Alpha: 1}.At(image.Rect(8, 0, 16, 8)))))
		if got := m.Pull(); got.At(0, 3, 3) != 160 || got.At(0, 12, 3) != 80 {
			t.Errorf("red is %d, and %d under the overlay: want 160 and 80", got.At(0, 3, 3), got.At(0, 12, 3))
		}
	})
}
