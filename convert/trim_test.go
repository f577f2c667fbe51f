package convert_test

import (
	"image"
	"math"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// dress gives a layer some of a turn, premultiplied alpha, an outline and a label.
func (d dice) dress(l *convert.Layer) {
	colour := func() convert.ARGB { return convert.ARGB(d.Uint32() | pick[uint32](d, 0, 0xff000000)) }
	near := func() image.Point { return image.Pt(d.IntN(12)-4, d.IntN(12)-4) }
	l.Turn, l.Premultiplied = pick(d, convert.NoTurn, convert.Turn(d.IntN(8))), d.oneIn(3)
	l.Outline = convert.Outline{
		Radius: pick(d, 0, 8, 20*d.Float64(), 1000), BorderWidth: pick(d, 0, 0, 2, 6*d.Float64(), 1000), BorderColour: colour(),
	}
	if d.oneIn(2) {
		mask := d.mask(d.length(60), d.length(20))
		into := image.Rectangle{Max: mask.Rect.Size().Add(near())}.Add(l.Into.Min.Add(near()))
		l.Label = convert.Label{Mask: mask, Into: into, Colour: colour(), Background: pick(d, 0, colour())}
	}
}

// mask is noise, as a part of a larger image.
func (d dice) mask(width, height int) *image.Alpha {
	all := image.NewAlpha(image.Rect(0, 0, width+5, height+2))
	for i := range all.Pix {
		all.Pix[i] = pick(d, 0, 255, byte(d.Uint32()))
	}
	part, _ := all.SubImage(image.Rect(3, 1, 3+width, 1+height)).(*image.Alpha)
	return part
}

// The tiles are large enough to hide whole tiles of the schedules, and at their sizes a GPU takes the one with quads.
func TestDressedWall(t *testing.T) {
	t.Parallel()
	everywhere(t, "four", func(r *rig) {
		d := newDice(1)
		for _, turns := range [][4]convert.Turn{{}, {1, 0, 4, 7}, {1, 3, 6, 7}} {
			scene := wall(2, 160, 160, 270, 130)
			for i := range scene.Layers {
				l := &scene.Layers[i]
				l.Turn, l.Outline = turns[i], convert.Outline{Radius: float64(22 * i), BorderWidth: float64(i % 2 * 3), BorderColour: 0xff20c040}
				l.Label = convert.Label{Mask: d.mask(70, 21), Into: l.Into.Add(image.Pt(9, 100)), Colour: 0xffffffff, Background: 0x99000000}
			}
			scene.Layers = append([]convert.Layer{{In: scene.Layers[0].In, Into: image.Rect(0, 0, 540, 260), Alpha: 1}}, scene.Layers...)
			r.check(r.on.CheckScene(scene, aligned))
			if r.on.Runner.Launches() != 1 {
				r.Errorf("%d launches, want 1", r.on.Runner.Launches())
			}
		}
	})
}

func TestHalfClearPremultipliedWhite(t *testing.T) {
	t.Parallel()
	everywhere(t, "over-grey", func(r *rig) {
		white := frame("RGBA", 8, 8).Fill([4]int{128, 128, 128, 128})
		for premultiplied, want := range map[bool]int{true: 160, false: 96} {
			scene := convert.Scene{Out: picture("RGBA", 13, 8), Background: 0xff404040, Layers: []convert.Layer{
				{In: white.Picture, Premultiplied: premultiplied, Into: image.Rect(0, 0, 13, 8), Alpha: 1},
			}}
			out, err := r.on.Make(scene, scene.Out, aligned, white)
			devtest.Check(r, err)
			r.wantCodes(out, [4]int{want, want, want, 255})
		}
	})
}

// The reference has the same ramp across the edge as the kernels. This holds that ramp to the circle itself.
func TestCornersHaveTheAreaOfACircle(t *testing.T) {
	t.Parallel()
	everywhere(t, "disc", func(r *rig) {
		const radius, fine = 20, 32
		white := frame("RGBA", 8, 8).Fill([4]int{255, 255, 255, 255})
		scene := convert.Scene{Out: picture("RGBA", 2*radius, 2*radius), Layers: []convert.Layer{
			{In: white.Picture, Into: image.Rect(0, 0, 2*radius, 2*radius), Alpha: 1, Outline: convert.Outline{Radius: radius}},
		}}
		out, err := r.on.Make(scene, scene.Out, aligned, white)
		devtest.Check(r, err)
		for i := range 4 * radius * radius {
			x, y, inside := i%(2*radius), i/(2*radius), 0.0
			for k := range fine * fine {
				if math.Hypot(float64(x-radius)+(float64(k%fine)+0.5)/fine, float64(y-radius)+(float64(k/fine)+0.5)/fine) < radius {
					inside += 255.0 / (fine * fine)
				}
			}
			// Across a diagonal edge, the true area strays from a ramp by up to 4.3%.
			if alpha := out.At(reference.Alpha, x, y); math.Abs(float64(alpha)-inside) > 13 || alpha > 0 && out.At(0, x, y) != 255 {
				r.Fatalf("pixel %d,%d is %d with alpha %d, and %.0f of it is inside the circle", x, y, out.At(0, x, y), alpha, inside)
			}
		}
	})
}

// It is not parallel, because it counts the process's transfers.
func TestAMaskIsUploadedWhenItChanges(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		rig, scene, roll := pixeltest.NewRig(t, d), wall(2, 32, 32, 32, 32), newDice(2)
		transfers := func() int64 {
			before := stats.HostCrossings.Load()
			devtest.Check(t, rig.CheckScene(scene, aligned))
			return stats.HostCrossings.Load() - before
		}
		plain := transfers()
		want := func(masks int64, after string) {
			t.Helper()
			if got := transfers() - plain; got != masks {
				t.Errorf("%d masks were uploaded after %s, want %d", got, after, masks)
			}
		}
		for i := range scene.Layers {
			scene.Layers[i].Label = convert.Label{Mask: roll.mask(20, 9), Into: scene.Layers[i].Into, Colour: 0xffffffff}
		}
		want(4, "the first labels")
		scene.Layers[0].Outline.Radius, scene.Layers[1].Label.Into.Min.X = 5, 37
		want(0, "a move")
		scene.Layers[2].Label.Mask = roll.mask(20, 9)
		want(1, "a new name")
		scene.Layers[3].Label.Mask = roll.mask(900, 90)
		want(4, "the buffer grew")
	})
}
