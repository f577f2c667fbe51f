package convert_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
)

func TestRandomScenes(t *testing.T) {
	t.Parallel()
	for seed, c := range []struct {
		out    convert.Format
		in     []convert.Format
		filter string
	}{
		{"RGBA", []convert.Format{"RGBA"}, "bilinear"},
		{"NV12", []convert.Format{"NV12"}, "bilinear"},
		{"NV12", []convert.Format{"NV12", "RGBA"}, "bilinear"},
		{"BGRx", []convert.Format{"I420", "ARGB"}, "lanczos"},
		{"A420", []convert.Format{"A420", "RGBA"}, "bilinear"},
		{"P010_10LE", []convert.Format{"YUY2", "AYUV"}, "bicubic"},
		{"RGBA64_LE", []convert.Format{"RGBA", "GRAY8"}, "area"},
		{"v210", []convert.Format{"BGRA"}, "nearest"},
	} {
		everywhere(t, fmt.Sprint(c.out, c.in), func(r *rig) {
			d := newDice(seed)
			for round := range 64 {
				scene := convert.Scene{Out: picture(c.out, d.length(200), d.length(64)), Options: filters[c.filter], Checker: d.oneIn(4)}
				scene.Background = pick(d, 0, 0xff000000, convert.ARGB(d.Uint32()))
				for i := range len(c.in) + d.IntN(4) {
					l := d.layer(c.in[i%len(c.in)], scene.Out)
					if round >= 40 {
						d.dress(&l)
					}
					scene.Layers = append(scene.Layers, l)
				}
				r.check(r.on.CheckScene(scene, d.spacing()))
			}
		})
	}
}

func (d dice) layer(format convert.Format, out convert.Picture) convert.Layer {
	l := convert.Layer{In: picture(format, 1, 1), Alpha: pick(d, 1, 1, 1, d.Float64(), d.Float64(), 0)}
	l.Operator = pick(d, convert.Over, convert.Over, convert.Source, convert.Add)
	size := image.Pt(d.length(120), d.length(48))
	l.Crop = d.around(&l.In, size)
	size = pick(d, size, image.Pt(d.length(200), d.length(64)))
	l.Into = image.Rectangle{Max: size}.Add(image.Pt(d.IntN(out.Width+size.X+2)-size.X-1, d.IntN(out.Height+size.Y+2)-size.Y-1))
	if d.oneIn(10) {
		l.Into = pick(d, image.Rectangle{}, image.Rect(0, 0, out.Width, out.Height))
	}
	return l
}

func TestEmptyScene(t *testing.T) {
	t.Parallel()
	for _, format := range []convert.Format{"RGBA", "P010_10LE"} {
		everywhere(t, string(format), func(r *rig) {
			r.check(r.on.CheckScene(convert.Scene{Out: picture(format, 67, 35), Background: 0x80204060}, awkward))
			r.check(r.on.CheckScene(convert.Scene{Out: picture(format, 67, 35), Checker: true}, aligned))
		})
	}
}

func wall(across, inWidth, inHeight, width, height int) convert.Scene {
	scene := convert.Scene{Out: picture("NV12", across*width, across*height), Checker: true}
	for i := range across * across {
		into := image.Rect(0, 0, width, height).Add(image.Pt(i%across*width, i/across*height))
		scene.Layers = append(scene.Layers, convert.Layer{In: picture("NV12", inWidth, inHeight), Into: into, Alpha: 1})
	}
	return scene
}

func TestWalls(t *testing.T) {
	t.Parallel()
	onDevices(t, "sixteen", func(r *rig) { r.check(r.on.CheckScene(wall(4, 960, 540, 480, 270), aligned)) })
	everywhere(t, "sixteen-small", func(r *rig) { r.check(r.on.CheckScene(wall(4, 240, 68, 120, 34), aligned)) })
	everywhere(t, "a-hundred", func(r *rig) { r.check(r.on.CheckScene(wall(10, 40, 20, 27, 13), aligned)) })
}

// A GPU looks for the layers that show 32 at a time.
func TestDeepStack(t *testing.T) {
	t.Parallel()
	everywhere(t, "seventy", func(r *rig) {
		for _, opaque := range []int{0, 5, 37, 38, 69} {
			scene := convert.Scene{Out: picture("NV12", 64, 16), Checker: true}
			for i := range 70 {
				scene.Layers = append(scene.Layers, convert.Layer{In: picture("NV12", 8, 8), Into: image.Rect(i%60, 0, i%60+4, 16), Alpha: 0.5})
			}
			scene.Layers[opaque].Into, scene.Layers[opaque].Alpha = image.Rect(0, 0, 64, 16), 1
			r.check(r.on.CheckScene(scene, aligned))
		}
	})
}

func TestSceneOfMixedColour(t *testing.T) {
	t.Parallel()
	for name, out := range map[string]convert.Picture{"sdr": coloured("NV12", 128, 48, sdr), "pq": coloured("P010_10LE", 128, 48, pq)} {
		everywhere(t, name, func(r *rig) {
			r.check(r.on.CheckScene(convert.Scene{Out: out, Background: 0xffffffff, Layers: []convert.Layer{
				{In: coloured("P010_10LE", 90, 40, pq), Into: image.Rect(-5, 3, 60, 40), Alpha: 1},
				{In: coloured("NV12", 64, 32, convert.Colour{Matrix: convert.MatrixBT601, FullRange: true}), Into: image.Rect(50, 10, 114, 42), Alpha: 0.7},
				{In: coloured("NV12", 64, 32, sdr), Into: image.Rect(100, 30, 140, 50), Alpha: 1},
			}}, aligned))
		})
	}
}

// mixOf lays one layer of each format side by side or, with a step of less than 16, one over another.
func mixOf(step int, formats ...convert.Format) convert.Scene {
	scene := convert.Scene{Out: picture("NV12", 160, 48), Checker: true}
	for i, f := range formats {
		scene.Layers = append(scene.Layers, convert.Layer{In: picture(f, 24, 24), Into: image.Rect(i*step, i, i*step+16, 40), Alpha: 0.9})
	}
	return scene
}

func TestAMixHasAProgramForEachKindOfLayer(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		rig := pixeltest.NewRig(t, d)
		before := stats.Now().Modules
		for _, c := range []struct {
			scene    convert.Scene
			launches int
		}{
			{mixOf(16, "NV12", "RGBA", "NV12", "RGBA", "NV12"), 2},
			{mixOf(5, "NV12", "RGBA", "NV12", "RGBA", "RGBA"), 4},
			{mixOf(5, "RGBA", "NV12"), 2},
			{mixOf(5, "RGBA"), 1},
		} {
			devtest.Check(t, rig.CheckScene(c.scene, aligned))
			if n, modules := rig.Runner.Launches(), stats.Now().Modules-before; n != c.launches || modules != 2 {
				t.Errorf("%d launches of %d programs, want %d of 2, for %+v", n, modules, c.launches, c.scene)
			}
		}
		if devtest.Check(t, rig.CheckScene(mixOf(0), aligned)); stats.Now().Modules-before != 2 {
			t.Error("an empty mix loaded a program")
		}
	})
}
