package convert_test

import (
	"math"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

func TestEveryMethod(t *testing.T) {
	t.Parallel()
	sizes := [][4]int{
		{97, 41, 23, 17}, {23, 17, 97, 41}, {97, 17, 23, 41}, // down, up and both
		{97, 41, 97, 17}, {97, 41, 50, 41}, // one axis
		{192, 48, 96, 24}, {96, 24, 192, 48}, {134, 38, 67, 19}, {67, 19, 134, 38}, // exactly 2:1 and 1:2
		{192, 48, 64, 16}, {192, 48, 128, 32}, {192, 48, 48, 12}, // ratios at which box edges meet sample centres
		{100, 50, 99, 51}, {2, 2, 33, 9}, {33, 9, 2, 2},
	}
	for name, options := range filters {
		for _, p := range []pair{{"NV12", "NV12"}, {"RGBA", "RGBA"}, {"P010_10LE", "GBR_16LE"}} {
			everywhere(t, name+"/"+p.String(), func(r *rig) {
				for _, s := range sizes {
					plan := p.plan(s[0], s[1], s[2], s[3])
					plan.Options = options
					r.plan(plan)
				}
			})
		}
	}
}

// These share all but their weights with the methods above, so one pair of formats will do for each.
func TestVideoscalesMethods(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]convert.Options{
		"4-tap": {Method: convert.FourTap}, "sinc": {Method: convert.Sinc}, "hermite": {Method: convert.Hermite},
		"spline": {Method: convert.Spline}, "mitchell": {Method: convert.Mitchell},
		"fixed-mitchell": {Method: convert.Mitchell, NoAntialias: true},
	} {
		everywhere(t, name, func(r *rig) {
			// The third and fourth keep one axis, which a filter that blurs must leave alone.
			for _, s := range [][4]int{{97, 41, 23, 17}, {23, 17, 97, 41}, {97, 41, 97, 17}, {97, 41, 50, 41}, {2, 2, 33, 9}, {33, 9, 2, 2}} {
				plan := pair{"P016_LE", "P016_LE"}.plan(s[0], s[1], s[2], s[3])
				plan.Options = options
				r.plan(plan)
			}
		})
	}
}

// Fixed ratios may have code of their own, for each siting and route.
func TestHalvingAndDoubling(t *testing.T) {
	t.Parallel()
	for _, p := range []pair{{"NV12", "NV12"}, {"NV12", "RGBA"}, {"RGBA", "NV12"}, {"P010_10LE", "I420"}, {"YUY2", "Y444"}} {
		everywhere(t, p.String(), func(r *rig) {
			for _, s := range [][4]int{{576, 72, 288, 36}, {288, 36, 576, 72}, {278, 22, 139, 11}, {139, 11, 278, 22}, {2, 2, 1, 1}, {1, 1, 2, 2}} {
				for _, cosited := range [][2]bool{{true, true}, {false, false}, {true, false}} {
					plan := p.plan(s[0], s[1], s[2], s[3])
					plan.In.Colour.CositedX, plan.Out.Colour.CositedX = cosited[0], cosited[1]
					r.plan(plan)
				}
			}
		})
	}
}

func TestExtremeRatios(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		pair
		filter string
	}{{pair{"NV12", "RGBA"}, "bilinear"}, {pair{"NV12", "NV12"}, "lanczos"}, {pair{"GRAY16_LE", "GRAY16_LE"}, "area"}} {
		try := func(sizes ...[4]int) func(*rig) {
			return func(r *rig) {
				for _, s := range sizes {
					plan := c.plan(s[0], s[1], s[2], s[3])
					plan.Options = filters[c.filter]
					r.check(r.on.CheckPlan(plan, aligned))
				}
			}
		}
		const most = convert.MaxSize
		// These are too much work for the GPU's schedules on the host.
		onDevices(t, c.String()+"/large", try([4]int{1920, 1080, 1, 1}, [4]int{1, 1, 1920, 1080}, [4]int{1920, 1080, 30, 17}, [4]int{most, 1, 1, most}))
		everywhere(t, c.String()+"/thin", try(
			[4]int{most, 2, most, 2}, [4]int{most, 4, 3, 2}, [4]int{4, most, 2, 3}, [4]int{3, 2, most, 2}, [4]int{2, 3, 2, most},
			[4]int{most, 2, most - 1, 3}, [4]int{2, most - 1, 3, most}, [4]int{most, 1, 1, 64}, [4]int{64, 1, 1, most}, [4]int{640, 360, 1, 1}))
	}
}

// At 2:1 a filter that skips samples would pass by luck.
func TestNoAliasingAtThreeToOne(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bilinear", "bicubic", "lanczos"} {
		everywhere(t, name, func(r *rig) {
			in := frame("RGBA", 300, 6).Paint(func(c, x, _ int) int { return 255 * max(x%2, c/reference.Alpha) })
			out := r.convert(in, convert.Plan{Out: picture("RGBA", 100, 2), Options: filters[name]})
			lo, hi := 255, 0
			for x := 1; x < 99; x++ {
				lo, hi = min(lo, out.At(1, x, 0)), max(hi, out.At(1, x, 0))
			}
			if contrast := float64(hi-lo) / 255; contrast >= 0.15 {
				r.Errorf("alternating columns keep %.0f%% of their contrast, want under 15%%", 100*contrast)
			}
		})
	}
}

func TestZonePlateMatchesPillow(t *testing.T) {
	t.Parallel()
	const size = 1024
	in := frame("RGB", size, size).Paint(func(_, x, y int) int {
		dx, dy := float64(x-size/2), float64(y-size/2)
		return int(math.Round(127.5 + 127.5*math.Cos(math.Pi*(dx*dx+dy*dy)/size)))
	})
	for _, name := range []string{"bilinear", "bicubic", "lanczos"} {
		onDevices(t, name, func(r *rig) {
			want := pixeltest.Pillow.Resize(r, in, 200, 200, filters[name].Method)
			got := r.convert(in, convert.Plan{Out: want.Picture, Options: filters[name]})
			squares := 0.0
			for y := range want.Height {
				for i, b := range want.Row(0, y) {
					squares += math.Pow(float64(got.Row(0, y)[i])-float64(b), 2)
				}
			}
			psnr := 10 * math.Log10(255*255*float64(len(want.Bytes))/squares)
			r.Logf("%.1f dB", psnr)
			if psnr < 48 {
				r.Errorf("%.1f dB from Pillow, want at least 48", psnr)
			}
		})
	}
}

func TestResizeThatModelsAreTrainedWith(t *testing.T) {
	t.Parallel()
	for name, library := range map[string]pixeltest.Library{"bilinear": pixeltest.Pillow, "fixed-bilinear": pixeltest.OpenCV} {
		onDevices(t, string(library), func(r *rig) {
			for _, s := range [][4]int{{1280, 720, 224, 224}, {161, 97, 640, 360}} {
				in := frame("RGB", s[0], s[1]).Noise(1)
				want := library.Resize(r, in, s[2], s[3], convert.Bilinear)
				got := r.convert(in, convert.Plan{Out: want.Picture, Options: filters[name]})
				r.check(reference.Unchanged(want).Compare(got, 1.001).Err())
			}
		})
	}
}

func TestClearPixelsLendNoColour(t *testing.T) {
	t.Parallel()
	// Opaque red stripes among clear green ones.
	in := frame("RGBA", 96, 24).Paint(func(c, x, y int) int {
		if (x/3+y/3)%2 == 0 {
			return [4]int{255, 0, 0, 255}[c]
		}
		return [4]int{0, 255, 0, 0}[c]
	})
	for _, name := range []string{"bilinear", "lanczos", "area"} {
		everywhere(t, name, func(r *rig) {
			for _, out := range []convert.Picture{picture("RGBA", 41, 11), picture("RGBA", 211, 53)} {
				got := r.convert(in, convert.Plan{Out: out, Options: filters[name]})
				for i := range out.Width * out.Height {
					if x, y := i%out.Width, i/out.Width; got.At(reference.Alpha, x, y) > 0 && got.At(1, x, y) > 0 {
						r.Fatalf("(%d,%d) has alpha %d and green %d", x, y, got.At(reference.Alpha, x, y), got.At(1, x, y))
					}
				}
			}
		})
	}
	everywhere(t, "chroma", func(r *rig) {
		got := r.to(in, coloured("A420", 96, 24, convert.Colour{}))
		// This sample's pixels are (2,0) and (2,1), which are red, and (3,0) and (3,1).
		if u, v := got.At(1, 1, 0), got.At(2, 1, 0); u != 102 || v != 240 {
			r.Errorf("chroma on the edge of red is %d, %d, want red's 102, 240", u, v)
		}
	})
}
