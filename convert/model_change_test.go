package convert_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/test/reference"
)

// The host has its own kernel for large pictures that go between 4:2:0 and RGB.
func TestModelChange(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pair
		cositedX, cositedY bool
	}{
		{pair{"NV12", "RGB"}, true, false}, {pair{"I420", "xBGR"}, true, false}, {pair{"YV12", "RGBA"}, false, false}, {pair{"NV21", "GBR"}, true, true},
		{pair{"BGR", "I420"}, true, false}, {pair{"RGBA", "NV21"}, true, false}, {pair{"xRGB", "YV12"}, false, false}, {pair{"GBR", "NV12"}, false, false},
	} {
		onHost(t, c.String(), func(r *rig) {
			d := newDice(1)
			for i, width := range []int{64, 65, 511, 512, 513, 545, 578, 639, 641} {
				height := 1<<17/width + 1 + i%2
				p := c.plan(width, height, width, height)
				if i%3 != 0 {
					p.In.Width, p.In.Height = width+5, height+5
					p.Crop = image.Rect(0, 0, width, height).Add(image.Pt(d.IntN(4), d.IntN(4)))
				}
				yuv, rgb := &p.In.Colour, &p.Out.Colour
				if reference.IsRGB(c.in) {
					yuv, rgb = rgb, yuv
				}
				yuv.CositedX, yuv.CositedY, yuv.Matrix, yuv.FullRange, rgb.FullRange = c.cositedX, c.cositedY, pick(d, matrices...), d.IntN(2) == 0, d.IntN(4) > 0
				r.planInShorts("matrix", 0.02, p, pick(d, aligned, awkward))
			}
		})
	}
}

// Every grey must stay untinted, and black and white exact, although the matrix is rounded to 16 bits.
func TestModelChangeKeepsGreys(t *testing.T) {
	t.Parallel()
	for _, formats := range []pair{{"NV12", "RGB"}, {"BGR", "I420"}} {
		onHost(t, formats.String(), func(r *rig) {
			for _, matrix := range matrices {
				for _, full := range []bool{false, true} {
					r.check(greysStayGrey(r, formats, convert.Colour{Matrix: matrix, FullRange: full, CositedX: true}))
				}
			}
		})
	}
}

func greysStayGrey(r *rig, formats pair, yuv convert.Colour) error {
	p, toYUV := formats.plan(512, 256, 512, 256), reference.IsRGB(formats.in)
	ends := map[int]int{0: 16, 255: 235} // from the code in RGB to that in YUV
	if yuv.FullRange {
		ends = map[int]int{0: 0, 255: 255}
	}
	if toYUV {
		p.Out.Colour = yuv
	} else {
		p.In.Colour = yuv
	}
	in := reference.NewFrame(p.In, aligned)
	in.Paint(func(c, _, y int) int {
		if c > 0 && !toYUV {
			return 128
		}
		return y
	})
	out := r.inKernel("matrix", p, in, aligned)
	for y := range 256 {
		for c := 1; c < 3; c++ {
			if toYUV && out.At(c, 9, y/2) != 128 || !toYUV && out.At(c, 9, y) != out.At(0, 9, y) {
				return fmt.Errorf("%+v tints the grey %d", yuv, y)
			}
		}
	}
	for from, to := range ends {
		if !toYUV {
			from, to = to, from
		}
		if got := out.At(0, 9, from); got != to {
			return fmt.Errorf("%+v makes %d of the grey %d, want %d", yuv, got, from, to)
		}
	}
	return nil
}
