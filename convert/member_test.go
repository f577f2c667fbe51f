package convert_test

import (
	"image"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/reference"
)

func TestKernelReadsAFurtherPicture(t *testing.T) {
	t.Parallel()
	const source = `DEVICE float4 pixel(Image in, int x, int y, Params p) { return sample(p.other, x * 0.75f - 1.25f, y + 0.875f); }`
	for _, format := range []convert.Format{"NV12", "BGRA", "v210", "A420"} {
		everywhere(t, string(format), func(r *rig) {
			for _, spacing := range []reference.Spacing{aligned, awkward} {
				in, other := frame("RGBA", 67, 19), reference.NewFrame(picture(format, 41, 23), spacing).Noise(1)
				effect := convert.Effect{In: in.Picture, Out: in.Picture, Source: source, Members: []convert.Member{{Name: "other", Value: other.Picture}}}
				out, err := r.on.Make(effect, effect.Out, aligned, in, other)
				devtest.Check(r, err)
				r.check(reference.Effect(other, effect.Out, func(m *reference.Image, x, y int) [4]float64 {
					return m.Sample(float64(x)*0.75-1.25, float64(y)+0.875)
				}).Check(out))
			}
		})
	}
}

const membersKernel = `
DEVICE float4 pixel(Image in, int x, int y, Params p) {
	return make_float4((p.whole / 2 + (int)(p.large >> 40) + (p.bits >> 28)) / 255.0f, p.table[p.table_count - 1].y * p.gain,
		at(p.logo, 5, 1).z, p.tint.w);
}`

func TestMembersReachTheKernelAndCanChange(t *testing.T) {
	t.Parallel()
	logo := image.NewNRGBA(image.Rect(0, 0, 3, 2))
	logo.SetNRGBA(2, 1, color.NRGBA{B: 77}) // clear, and still blue
	logoTable, err := convert.NewPictureTable(logo)
	devtest.Check(t, err)
	short, long := convert.NewTable([][4]float32{{0, 0.2}}), convert.NewTable(slices.Repeat([][4]float32{{0, 0.4}}, 100000))
	everywhere(t, "members", func(r *rig) {
		in := frame("RGBA", 40, 2)
		for _, c := range []struct {
			whole convert.Int
			table *convert.Table
			want  [4]int
		}{{7, short, [4]int{3 + 5 + 15, 102, 77, 7}}, {9, short, [4]int{4 + 5 + 15, 102, 77, 9}}, {9, long, [4]int{4 + 5 + 15, 204, 77, 9}}} {
			effect := convert.Effect{In: in.Picture, Out: in.Picture, Source: membersKernel, Params: []convert.Param{{Name: "gain", Value: 2}}}
			effect.Members = []convert.Member{
				{Name: "whole", Value: c.whole}, {Name: "table", Value: c.table}, {Name: "large", Value: convert.Int64(5<<40 + 1)},
				{Name: "logo", Value: logoTable}, {Name: "bits", Value: convert.Uint(0xf0000001)}, {Name: "tint", Value: convert.Vector{3: float32(c.whole) / 255}},
			}
			out, err := r.on.Make(effect, in.Picture, aligned, in)
			devtest.Check(r, err)
			r.wantCodes(out, c.want)
		}
	})
}

func TestKernelFusesWithItsTable(t *testing.T) {
	t.Parallel()
	onDevices(t, "fused", func(r *rig) {
		in, out := frame("RGBA", 16, 2), picture("BGRA", 16, 2)
		effect := convert.Effect{In: in.Picture, Out: in.Picture, Members: []convert.Member{{Name: "t", Value: convert.NewTable([]float32{0.2})}},
			Source: pixelFunction("return make_float4(p.t[0], 0, 0, 1);")}
		fused, err := convert.Fuse(effect, convert.Plan{In: in.Picture, Out: out}, 0)
		devtest.Check(r, err)
		got, err := r.on.Make(fused, out, aligned, in)
		devtest.Check(r, err)
		r.wantCodes(got, [4]int{51, 0, 0, 255})
	})
}

func TestComponentKernel(t *testing.T) {
	t.Parallel()
	const source = `
DEVICE float component(Image in, int c, int x, int y, Params p) {
	if (x >= columns(in, c) || y >= rows(in, c)) return 1.0f / 0.0f;
	return (code(in, c, x, y - 1) + code(in, c, x + 2, y) + 3 * code(p.other, c, x, y) + c) % (top_code(in, c) + 1);
}`
	for _, format := range []convert.Format{"NV12", "I420", "UYVY", "v210", "RGB", "Y410", "GRAY16_BE"} {
		everywhere(t, string(format), func(r *rig) {
			for i, size := range []image.Point{{144, 12}, {67, 19}, {1, 1}} {
				p, spacing := picture(format, size.X, size.Y), []reference.Spacing{aligned, aligned, awkward}[i]
				in, other := reference.NewFrame(p, spacing).Noise(1), reference.NewFrame(p, spacing).Noise(2)
				effect := convert.Effect{In: p, Out: p, Source: source, Members: []convert.Member{{Name: "other", Value: p}}}
				out, err := r.on.Make(effect, p, spacing, in, other)
				devtest.Check(r, err)
				r.check(reference.Same(out, reference.NewFrame(p, aligned).Paint(func(c, x, y int) int {
					return (in.At(c, x, max(y-1, 0)) + in.At(c, min(x+2, in.Size(c).X-1), y) + 3*other.At(c, x, y) + c) % (1 << reference.Bits(format, c))
				})))
			}
		})
	}
}

func TestMeasuringKernel(t *testing.T) {
	t.Parallel()
	const source = `
DEVICE void measure(Image in, int x, int y, Params p, Totals *t) {
	int v = code(in, 0, x, y);
	t->sums[0] += v, t->sums[1] += 1;
	t->low = fminf(t->low, v - 70000.0f), t->high = fmaxf(t->high, v);
	count(t->bins, (v >> 13) - 1);
}`
	totals := []convert.Total{{Name: "bins", Kind: convert.Histogram, Bins: 5}, {Name: "sums", Length: 2}, {Name: "low", Kind: convert.Minimum}, {Name: "high", Kind: convert.Maximum}}
	everywhere(t, "totals", func(r *rig) {
		// The same runner measures each, so one that left its totals behind would spoil the next.
		for i, size := range []image.Point{{600, 70}, {1, 1}, {259, 33}} {
			in := reference.NewFrame(picture("GRAY16_LE", size.X, size.Y), []reference.Spacing{aligned, awkward}[i%2]).Noise(1)
			want := []float64{7: math.Inf(1), 8: math.Inf(-1)}
			for y := range size.Y {
				for x := range size.X {
					v := in.At(0, x, y)
					want[min(max(v>>13-1, 0), 4)]++
					want[5], want[6], want[7], want[8] = want[5]+float64(v), want[6]+1, min(want[7], float64(v-70000)), max(want[8], float64(v))
				}
			}
			out := frame("GRAY8", convert.TotalsSize(totals), 1)
			devtest.Check(r, r.on.Run(convert.Effect{In: in.Picture, Source: source, Totals: totals}, out, in))
			r.check(out.CheckGuards())
			if got := convert.ReadTotals(nil, totals, out.Row(0, 0)); !slices.Equal(got, want) {
				r.Errorf("%v: got %v, want %v", size, got, want)
			}
		}
	})
}

// With no histogram, the host measures many pixels at once. The sums must stay exact with the largest codes.
func TestMeasuringSubsampledPictures(t *testing.T) {
	t.Parallel()
	const source = `
DEVICE void measure(Image in, int x, int y, Params p, Totals *t) {
	t->sums[0] += code(in, 0, x, y);
	if (x % in.sub_x == 0 && y % in.sub_y == 0) t->sums[1] += code(in, 1, x / in.sub_x, y / in.sub_y);
	t->sums[2] += code(in, 2, x / in.sub_x, y / in.sub_y);
}`
	totals := []convert.Total{{Name: "sums", Length: 3}}
	for _, format := range []convert.Format{"P016_LE", "YUV9", "UYVY"} {
		onDevices(t, string(format), func(r *rig) {
			subX, subY := reference.Subsampling(format, 1)
			for _, size := range []image.Point{{1027, 301}, {3, 1}} {
				top, noise := 1<<reference.Bits(format, 0)-1, frame(format, size.X, size.Y).Noise(1)
				in := reference.NewFrame(noise.Picture, awkward).Paint(func(c, x, y int) int { return top - noise.At(c, x, y)%16 })
				want := make([]float64, 3)
				for y := range size.Y {
					for x := range size.X {
						want[0], want[2] = want[0]+float64(in.At(0, x, y)), want[2]+float64(in.At(2, x/subX, y/subY))
						if x%subX == 0 && y%subY == 0 {
							want[1] += float64(in.At(1, x/subX, y/subY))
						}
					}
				}
				out := frame("GRAY8", convert.TotalsSize(totals), 1)
				devtest.Check(r, r.on.Run(convert.Effect{In: in.Picture, Source: source, Totals: totals}, out, in))
				if got := convert.ReadTotals(nil, totals, out.Row(0, 0)); !slices.Equal(got, want) {
					r.Errorf("%v: got %v, want %v", size, got, want)
				}
			}
		})
	}
}

func TestBadMembersAreRefused(t *testing.T) {
	t.Parallel()
	p := picture("RGBA", 4, 4)
	var pictures []convert.Member
	for _, name := range strings.Fields("a b c d e f g h i j k") {
		pictures = append(pictures, convert.Member{Name: name, Value: p})
	}
	for want, e := range map[string]convert.Effect{
		"has no value":          {Members: []convert.Member{{Name: "a"}}},
		"table a is missing":    {Members: []convert.Member{{Name: "a", Value: (*convert.Table)(nil)}}},
		"no other has":          {Members: []convert.Member{{Name: "a", Value: convert.NewTable([]uint8{1})}, {Name: "a_count", Value: convert.Int(1)}}},
		"more than 10 pictures": {Members: pictures},
		"4096 bins":             {Totals: []convert.Total{{Name: "h", Kind: convert.Histogram, Bins: 2049, Length: 2}}, Source: "void measure() {}"},
		"no function measure":   {Totals: []convert.Total{{Name: "s"}}},
	} {
		if e.In, e.Out = p, p; e.Source == "" {
			e.Source = pixelFunction("return at(in, x, y);")
		}
		if _, err := convert.Program(e); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestKernelsWithMembersCompileForBothVendors(t *testing.T) {
	t.Parallel()
	p, table := picture("NV12", 64, 64), convert.NewTable([]float32{1})
	members := []convert.Member{{Name: "other", Value: p}, {Name: "t", Value: table}, {Name: "v", Value: convert.Vector{}}}
	for _, e := range []convert.Effect{
		{Source: pixelFunction("return sample(p.other, p.v.x, p.t[x]);")},
		{Source: "DEVICE float component(Image in, int c, int x, int y, Params p) { return code(p.other, c, x, y - 1); }"},
		{Source: "DEVICE void measure(Image in, int x, int y, Params p, Totals *t) { t->sum += at(in, x, y).x; count(t->h, code(in, 0, x, y)); }",
			Totals: []convert.Total{{Name: "sum"}, {Name: "h", Kind: convert.Histogram, Bins: 256}}},
	} {
		e.In, e.Out, e.Members = p, p, members
		programs, err := convert.Programs(e, device.NVIDIA)
		devtest.Check(t, err)
		for target, variable := range map[rtc.Target]string{"sm_90": "GSTGPU_CUDA_PREFIX", "gfx942": "GSTGPU_ROCM_PREFIX"} {
			compiler, err := rtc.LoadFrom(target.Kind(), devtest.Prefix(t, variable))
			devtest.Check(t, err)
			_, err = compiler.Compile(programs[len(programs)-1], target, rtc.Native)
			devtest.Check(t, err)
		}
	}
}
