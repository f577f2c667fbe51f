package lut_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/oracle"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

type colours [][3]float64

// rough gives random colours, on which any other interpolation is far off.
func rough(count int) colours {
	r, all := rand.New(rand.NewPCG(1, uint64(count))), make(colours, count)
	for i := range all {
		all[i] = [3]float64{float64(r.IntN(1001)) / 1000, float64(r.IntN(1001)) / 1000, float64(r.IntN(1001)) / 1000}
	}
	return all
}

func write(t *testing.T, header string, rows colours) string {
	var text strings.Builder
	for _, c := range rows {
		fmt.Fprintln(&text, c[0], c[1], c[2])
	}
	path := filepath.Join(t.TempDir(), "a.cube")
	devtest.Check(t, os.WriteFile(path, []byte(header+"\n"+text.String()), 0o600))
	return path
}

// walk interpolates in a lattice by going from a cell's first corner to its last, along the axis of the longest way first.
func (lattice colours) walk(points int, v [3]float64) [3]float64 {
	index, way, steps, axes := 0, [3]float64{}, [3]int{1, points, points * points}, []int{0, 1, 2}
	for c := range v {
		place := min(max(v[c], 0), 1) * float64(points-1)
		cell := min(int(place), points-2)
		index, way[c] = index+cell*steps[c], place-float64(cell)
	}
	slices.SortFunc(axes, func(a, b int) int { return int(math.Copysign(1, way[b]-way[a])) })
	out := lattice[index]
	for _, axis := range axes {
		for c := range out {
			out[c] += way[axis] * (lattice[index+steps[axis]][c] - lattice[index][c])
		}
		index += steps[axis]
	}
	return out
}

func noise(f convert.Format) *reference.Frame {
	return reference.NewFrame(pixeltest.Picture(f, 64, 48), reference.Spacing{}).Noise(1)
}

func TestIsWithinOneCodeOfFFmpeg(t *testing.T) {
	in := noise("RGBA")
	for _, c := range []struct{ filter, path string }{
		{"lut3d=interp=tetrahedral:", write(t, "LUT_3D_SIZE 33", rough(33*33*33))},
		{"lut3d=interp=tetrahedral:", write(t, "LUT_3D_SIZE 5\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 2 1 1.5", rough(125))},
		{"lut1d=interp=linear:", write(t, "LUT_1D_SIZE 40", rough(40))},
	} {
		want := oracle.FFmpeg(t, oracle.Packed(in), "-f", "rawvideo", "-pix_fmt", "rgba", "-s", "64x48", "-i", "-", "-vf", c.filter+"file="+c.path)
		devtest.Each(t, func(t *testing.T, d *device.Device) {
			for i, got := range oracle.Packed(pipetest.Play(t, d, "%s ! gpulut location=%s ! %s", pipetest.In, c.path, pipetest.Out).Through(in).Frame) {
				if math.Abs(float64(got)-float64(want[i])) > 1 {
					t.Fatalf("%s byte %d is %d, and FFmpeg's %d", c.filter, i, got, want[i])
				}
			}
		})
	}
}

func TestTablesDomainsAndStrengthChangeWhilePlaying(t *testing.T) {
	in, small, largest := noise("RGBA"), rough(27), rough(129*129*129)
	cases := []struct {
		path     string
		strength float64
		table    func(v [3]float64) [3]float64
	}{
		{write(t, "LUT_3D_SIZE 3\nDOMAIN_MIN 0.25 0 -1", small), 0.6, func(v [3]float64) [3]float64 {
			return small.walk(3, [3]float64{(v[0] - 0.25) / 0.75, v[1], (v[2] + 1) / 2})
		}},
		{write(t, "LUT_3D_SIZE 129", largest), 1, func(v [3]float64) [3]float64 { return largest.walk(129, v) }},
		{write(t, "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 3\nLUT_3D_INPUT_RANGE 0 4", append(colours{{4, 0, 0}, {0, 8, 4}}, small...)), 1,
			func(v [3]float64) [3]float64 { return small.walk(3, [3]float64{1 - v[0]/2, v[1], v[2] / 2}) }},
	}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! gpulut name=it ! %s", pipetest.In, pipetest.Out)
		devtest.Check(t, reference.Same(p.Through(in).Frame, in))
		for _, c := range cases {
			p.Set("it", "location", c.path)
			p.Set("it", "strength", fmt.Sprint(c.strength))
			want := reference.Effect(in, in.Picture, func(m *reference.Image, x, y int) [4]float64 {
				v := m.At(x, y)
				for i, looked := range c.table([3]float64(v[:3])) {
					v[i] += c.strength * (looked - v[i])
				}
				return v
			})
			devtest.Check(t, want.Check(p.Through(in).Frame))
			p.Set("it", "location", write(t, "LUT_3D_SIZE 2", small))
			devtest.Check(t, want.Check(p.Through(in).Frame))
		}
		if w := p.Messages("warning"); len(w) != len(cases) || !strings.Contains(w[0].Text, "a.cube:10: there are more") {
			t.Errorf("the warnings are %+v", w)
		}
	})
}

func TestTableMakesTheOutputsColorimetryInOneLaunchWithItsNeighbour(t *testing.T) {
	in, lattice := noise("P010_10LE"), rough(8)
	in.Colour.Matrix, in.Colour.Transfer, in.Colour.Primaries = convert.MatrixBT2020, convert.TransferPQ, convert.PrimariesBT2020
	path := write(t, "LUT_3D_SIZE 2", lattice)
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! gpulut location=%s ! video/x-raw(memory:GPUMemory),format=RGBA,colorimetry=sRGB ! gpuconvert ! video/x-raw,format=BGRA ! %s",
			pipetest.In, path, pipetest.Out)
		before := stats.Launches.Load()
		got := p.Through(in)
		if n := stats.Launches.Load() - before; n != 1 {
			t.Errorf("%d launches", n)
		}
		// The reference is told of no change of light, since the table is the change.
		codes := *in
		codes.Colour.Transfer, codes.Colour.Primaries = got.Colour.Transfer, got.Colour.Primaries
		devtest.Check(t, reference.Effect(&codes, got.Picture, func(m *reference.Image, x, y int) [4]float64 {
			v := m.At(x, y)
			looked := lattice.walk(2, [3]float64(v[:3]))
			return [4]float64{looked[0], looked[1], looked[2], 1}
		}).Check(got.Frame))
	})
}
