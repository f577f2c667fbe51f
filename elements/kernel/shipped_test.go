package kernel_test

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/reference"
)

type rgba = [4]float64

// around is the mean of the pixels within a radius, by a weight for each offset along an axis.
func around(in *reference.Image, x, y, radius int, weight func(int) float64) (mean rgba) {
	total := 0.0
	for j := -radius; j <= radius; j++ {
		for i := -radius; i <= radius; i++ {
			total += weight(i) * weight(j)
			for c, v := range in.At(x+i, y+j) {
				mean[c] += weight(i) * weight(j) * v
			}
		}
	}
	for c := range mean {
		mean[c] /= total
	}
	return mean
}

// clamped limits a result to 0 and 1, as happens to whatever a kernel returns.
func clamped(pixel func(*reference.Image, int, int) rgba) func(*reference.Image, int, int) rgba {
	return func(in *reference.Image, x, y int) rgba {
		v := pixel(in, x, y)
		for c := range v {
			v[c] = min(max(v[c], 0), 1)
		}
		return v
	}
}

var logo = &image.NRGBA{Pix: []byte{255, 0, 0, 255, 0, 200, 0, 100, 9, 9, 9, 0, 30, 60, 250, 180}, Stride: 8, Rect: image.Rect(0, 0, 2, 2)}

var shipped = map[string]struct {
	params string
	pixel  func(in *reference.Image, x, y int) rgba
}{
	"sepia": {"strength=0.8", func(in *reference.Image, x, y int) rgba {
		v := in.At(x, y)
		out := v
		for c, row := range [3][3]float64{{0.393, 0.769, 0.189}, {0.349, 0.686, 0.168}, {0.272, 0.534, 0.131}} {
			out[c] = 0.2*v[c] + 0.8*(row[0]*v[0]+row[1]*v[1]+row[2]*v[2])
		}
		return out
	}},
	"logo": {"left=-3,top=2,opacity=0.5", func(in *reference.Image, x, y int) rgba {
		v, at := in.At(x, y), image.Pt(x-(65-3-logo.Rect.Dx()), y-2)
		over := logo.NRGBAAt(at.X, at.Y) // clear beyond its edges
		for c, code := range [3]uint8{over.R, over.G, over.B} {
			v[c] += (float64(code)/255 - v[c]) * 0.5 * float64(over.A) / 255
		}
		return v
	}},
	"blur": {"sigma=1", func(in *reference.Image, x, y int) rgba {
		return around(in, x, y, 3, func(i int) float64 { return math.Exp(-float64(i*i) / 2) })
	}},
	"sharpen": {"amount=0.5", func(in *reference.Image, x, y int) rgba {
		v := in.At(x, y)
		for c, soft := range around(in, x, y, 1, func(i int) float64 { return [3]float64{1, 2, 1}[i+1] }) {
			v[c] += 0.5 * (v[c] - soft)
		}
		return v
	}},
	"grade": {"gain=0.9,temperature=0.5,lift=0.1,contrast=1.1,gamma=1.2,saturation=0.5", func(in *reference.Image, x, y int) rgba {
		v, luma := in.At(x, y), 0.0
		for c, balance := range [3]float64{1.1, 1, 0.9} {
			v[c] = math.Pow((0.1+0.9*0.9*balance*v[c]-0.5)*1.1+0.5, 1/1.2)
			luma += [3]float64{0.2126, 0.7152, 0.0722}[c] * v[c]
		}
		return rgba{(v[0] + luma) / 2, (v[1] + luma) / 2, (v[2] + luma) / 2, v[3]}
	}},
	"chromakey": {"tolerance=0.5,softness=0.4", func(in *reference.Image, x, y int) rgba {
		v := in.At(x, y)
		// The three primaries are the cube roots of one.
		green := complex(-0.5, math.Sqrt(3)/2)
		tint := (complex(v[0], 0) + complex(v[1], 0)*green + complex(v[2], 0)*green*green) / complex(max(v[0], v[1], v[2], 0.15), 0)
		v[3] = min(max((math.Hypot(real(tint-green), imag(tint-green))-0.5)/0.4, 0), 1)
		return v
	}},
}

func TestShippedKernels(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("../../kernels/*.cu")
	if len(paths) != len(shipped) {
		t.Fatalf("there are the kernels %v, and tests for %d", paths, len(shipped))
	}
	var encoded bytes.Buffer
	picture := filepath.Join(t.TempDir(), "logo.png")
	devtest.Check(t, png.Encode(&encoded, logo))
	devtest.Check(t, os.WriteFile(picture, encoded.Bytes(), 0o600))
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for _, path := range paths {
			name := strings.TrimSuffix(filepath.Base(path), ".cu")
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				for from, to := range map[convert.Format]string{"NV12": "NV12", "RGB": "BGRA"} {
					in := noise(from)
					got := play(t, d, "video/x-raw,format="+to, "location", path, "params", shipped[name].params, "picture", picture).Through(in)
					if err := reference.Effect(in, got.Picture, clamped(shipped[name].pixel)).Check(got.Frame); err != nil {
						t.Errorf("%s to %s: %v", from, to, err)
					}
				}
			})
		}
	})
}

func TestChromaKeyClearsGreenInShadeAndKeepsSkin(t *testing.T) {
	t.Parallel()
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := play(t, d, "video/x-raw", "location", "../../kernels/chromakey.cu")
		for colour, alpha := range map[[4]int]int{
			{0, 255, 0, 255}: 0, {10, 90, 15, 255}: 0, {224, 172, 140, 255}: 255, {128, 128, 128, 255}: 255, {0, 3, 0, 255}: 255,
		} {
			if got := p.Through(noise("RGBA").Fill(colour)).At(reference.Alpha, 5, 5); got != alpha {
				t.Errorf("%v has the alpha %d, want %d", colour, got, alpha)
			}
		}
	})
}
