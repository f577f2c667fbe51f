package convert_test

import (
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

func TestCommonPairs(t *testing.T) {
	t.Parallel()
	common := []convert.Format{"NV12", "I420", "P010_10LE", "Y444", "RGBA", "BGRA", "RGBx", "BGRx", "RGB"}
	for _, in := range common {
		for _, out := range common {
			p := pair{in, out}
			onDevices(t, p.String(), func(r *rig) {
				for _, s := range [][4]int{{128, 32, 128, 32}, {131, 35, 131, 35}, {131, 35, 77, 19}, {45, 21, 131, 35}, {128, 64, 96, 40}} {
					r.plan(p.plan(s[0], s[1], s[2], s[3]))
				}
			})
		}
	}
}

// Each common format is read into the one at some distance down the table, so that each is also
// written, unscaled and scaled, and mostly from another family.
func TestEveryCommonFormatInAndOut(t *testing.T) {
	t.Parallel()
	all := pixeltest.CommonFormats()
	for i, unscaled := range pairsOf(pixeltest.CommonRing()) {
		scaled := pair{unscaled.in, all[(i+10)%len(all)]}
		everywhere(t, unscaled.String(), func(r *rig) {
			for _, s := range [][2]int{{65, 33}, {96, 8}, {1, 1}, {3, 3}, {262, 6}} {
				r.plan(unscaled.plan(s[0], s[1], s[0], s[1]))
			}
		})
		everywhere(t, scaled.String()+"-scaled", func(r *rig) {
			r.plan(scaled.plan(65, 33, 47, 21))
			r.plan(scaled.plan(47, 21, 65, 33))
		})
	}
}

func TestAwkwardSizes(t *testing.T) {
	t.Parallel()
	for _, p := range []pair{{"NV12", "RGBA"}, {"RGB", "I420"}, {"P010_10LE", "NV12"}} {
		onDevices(t, p.String(), func(r *rig) {
			// Thirteen samples of the widest kind after each row, and gaps between the planes.
			spacing := reference.Spacing{Pad: 13 * ((reference.Bits(p.in, 0) + 7) / 8), Gap: 1002}
			for _, s := range [][4]int{{1, 1, 1, 1}, {3, 3, 3, 3}, {1, 1, 3, 3}, {3, 3, 1, 1}, {1333, 750, 1333, 750}, {1266, 1068, 1266, 1068}, {1266, 1068, 1333, 750}} {
				r.check(r.on.CheckPlan(p.plan(s[0], s[1], s[2], s[3]), spacing))
			}
		})
	}
}

// Large aligned frames take the widest accesses, many tiles and every thread.
func TestLargeFrames(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]convert.Plan{
		"NV12-RGBA":      pair{"NV12", "RGBA"}.plan(1920, 1080, 1920, 1080),
		"NV12-RGBA-4K":   pair{"NV12", "RGBA"}.plan(3843, 1101, 3843, 1101),
		"YUY2-RGBA64-4K": pair{"YUY2", "RGBA64_LE"}.plan(3843, 1101, 3843, 1101),
		"RGBA-NV12":      pair{"RGBA", "NV12"}.plan(3840, 540, 3840, 540),
		"I420-BGRA":      pair{"I420", "BGRA"}.plan(1920, 1080, 1920, 1080),
		"P010-NV12":      pair{"P010_10LE", "NV12"}.plan(3840, 540, 3840, 540),
		"NV12-halved":    pair{"NV12", "NV12"}.plan(3840, 2160, 1920, 1080),
		"NV12-doubled":   pair{"NV12", "NV12"}.plan(1920, 540, 3840, 1080),
		"NV12-RGBA-720p": pair{"NV12", "RGBA"}.plan(1920, 1080, 1280, 720),
		"NV12-enlarged":  pair{"NV12", "NV12"}.plan(1280, 720, 2202, 1238),
	} {
		onDevices(t, name, func(r *rig) { r.check(r.on.CheckPlan(p, aligned)) })
	}
}

func TestSwizzlesAreExact(t *testing.T) {
	t.Parallel()
	for _, p := range []pair{
		{"RGBA", "BGRA"}, {"ARGB", "GBRA"}, {"RGB", "BGRx"}, {"xBGR", "RGBP"}, {"NV12", "I420"}, {"YV12", "NV21"},
		{"YUY2", "UYVY"}, {"AYUV", "VUYA"}, {"v210", "Y210"}, {"RGB10A2_LE", "BGR10A2_LE"}, {"RGBA64_LE", "GBR_16LE"},
	} {
		everywhere(t, p.String(), func(r *rig) {
			in := frame(p.in, 259, 67).Noise(1)
			r.check(reference.Same(r.to(in, picture(p.out, 259, 67)), frame(p.out, 259, 67).Paint(in.At)))
		})
	}
}

func TestTenBits(t *testing.T) {
	t.Parallel()
	everywhere(t, "round-trip", func(r *rig) {
		in := frame("P010_10LE", 130, 66).Noise(1)
		planar := r.to(in, picture("I420_10LE", 130, 66))
		r.check(reference.Same(planar, frame("I420_10LE", 130, 66).Paint(in.At)))
		r.check(reference.Same(r.to(planar, in.Picture), in)) // to has checked that the low six bits are zero
	})
	everywhere(t, "to-eight", func(r *rig) {
		for ten, eight := range map[int]int{64: 16, 512: 128, 940: 235} {
			out := r.to(frame("P010_10LE", 34, 6).Fill([4]int{ten, ten, ten}), picture("NV12", 34, 6))
			r.wantCodes(out, [4]int{eight, eight, eight})
		}
	})
}

// Decoders leave rubbish in padding, and it must not reach the picture.
func TestInputPaddingIsIgnored(t *testing.T) {
	t.Parallel()
	for _, p := range []pair{{"P010_10LE", "I420_10LE"}, {"I420_10LE", "P010_10LE"}, {"v210", "Y210"}, {"RGBx", "RGBA"}} {
		everywhere(t, p.String(), func(r *rig) {
			in := frame(p.in, 67, 9)
			for i := range in.Bytes {
				in.Bytes[i] = byte(i * i * 0x9e3779 >> 13)
			}
			r.check(r.on.CheckPlanOn(p.plan(67, 9, 67, 9), in, aligned))
		})
	}
}
