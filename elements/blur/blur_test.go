package blur_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/oracle"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// gaussian blurs RGBA in float64, out to five times sigma, with colour weighted by alpha and nothing outside the picture.
func gaussian(in *reference.Frame, sigma float64) []byte {
	w, h, codes := in.Width, in.Height, oracle.Packed(in)
	v := make([][4]float64, w*h)
	for i := range v {
		a := float64(codes[4*i+3]) + 1e-6
		v[i] = [4]float64{float64(codes[4*i]) * a, float64(codes[4*i+1]) * a, float64(codes[4*i+2]) * a, a}
	}
	weights := make([]float64, int(5*sigma)+2)
	for i := range weights {
		weights[i] = math.Exp(-float64(i*i) / (2 * sigma * sigma))
	}
	for _, axis := range [2]struct{ step, length int }{{1, w}, {w, h}} {
		next := make([][4]float64, len(v))
		for i := range v {
			own, total := i/axis.step%axis.length, 0.0
			for k := max(-own, 1-len(weights)); k < min(axis.length-own, len(weights)); k++ {
				weight := weights[max(k, -k)]
				for c, value := range &v[i+k*axis.step] {
					next[i][c] += weight * value
				}
				total += weight
			}
			for c := range 4 {
				next[i][c] /= total
			}
		}
		v = next
	}
	for i, p := range v {
		copy(codes[4*i:], []byte{byte(p[0]/p[3] + 0.5), byte(p[1]/p[3] + 0.5), byte(p[2]/p[3] + 0.5), byte(p[3] + 0.5)})
	}
	return codes
}

// hard has noise in red, a zone plate in green, and in blue squares of every size, some along the edges.
func hard(width, height int) *reference.Frame {
	noise := reference.NewFrame(pixeltest.Picture("RGBA", width, height), reference.Spacing{}).Noise(1)
	return reference.NewFrame(noise.Picture, reference.Spacing{}).Paint(func(c, x, y int) int {
		return [4]int{noise.At(0, x, y), int(127.5 + 127.5*math.Cos(float64(x*x+y*y)*math.Pi/2/float64(width))), 255 * (int(math.Log2(float64(x+1))+math.Floor(math.Log2(float64(y+1)))) % 2), 255}[c]
	})
}

func TestIsWithin45dBOfATrueGaussian(t *testing.T) {
	cases := map[*reference.Frame][]float64{hard(333, 270): {0.3, 1, 1.5, 2, 2.1, 3.5, 3.6, 5, 8, 9, 30, 100, 256}, hard(40, 1): {1.5, 4, 256}}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! gpublur name=it ! %s", pipetest.In, pipetest.Out)
		for in, sigmas := range cases {
			for _, sigma := range sigmas {
				p.Set("it", "sigma", fmt.Sprint(sigma))
				if got := oracle.PSNR(oracle.Packed(p.Through(in).Frame), gaussian(in, sigma)); got < 45 {
					t.Errorf("%dx%d, sigma %v: %.1f dB", in.Width, in.Height, sigma, got)
				} else {
					t.Logf("%dx%d, sigma %v: %.1f dB", in.Width, in.Height, sigma, got)
				}
			}
		}
	})
}

// A wide blur of YUV or grey goes through pictures of another kind than one of RGB does.
func TestWideBlursOfOtherFormats(t *testing.T) {
	rgb := hard(334, 270)
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for _, format := range []convert.Format{"NV12", "GRAY8"} {
			in := reference.NewFrame(pixeltest.Picture(format, rgb.Width, rgb.Height), reference.Spacing{}).Paint(func(c, x, y int) int {
				return rgb.At((c+2)%3, x, y)
			})
			p := pipetest.Play(t, d, "%s ! gpublur name=it ! %s", pipetest.In, pipetest.Out)
			for _, sigma := range []float64{3.6, 8, 30} {
				exact := reference.Plan(convert.Plan{In: in.Picture, Out: in.Picture, Options: convert.Options{Blur: sigma}}, in)
				want := reference.NewFrame(in.Picture, reference.Spacing{}).Paint(func(c, x, y int) int {
					code, _ := exact.At(c, x, y)
					return int(math.Round(code))
				})
				p.Set("it", "sigma", fmt.Sprint(sigma))
				got := oracle.PSNR(oracle.Packed(p.Through(in).Frame), oracle.Packed(want))
				if t.Logf("%s, sigma %v: %.1f dB", format, sigma, got); got < 45 {
					t.Fail()
				}
			}
		}
	})
}

func TestClearPixelsLendNoColour(t *testing.T) {
	// Opaque red beside clear green.
	in := reference.NewFrame(pixeltest.Picture("RGBA", 333, 270), reference.Spacing{}).Paint(func(c, x, _ int) int {
		return [2][4]int{{255, 0, 0, 255}, {0, 255, 0, 0}}[min(x/160, 1)][c]
	})
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! gpublur name=it ! %s", pipetest.In, pipetest.Out)
		for _, sigma := range []float64{1.5, 6, 40} {
			p.Set("it", "sigma", fmt.Sprint(sigma))
			got, want := p.Through(in).Row(0, 100), gaussian(in, sigma)[4*333*100:]
			for x := 0; x < len(got); x += 4 {
				if got[x+3] > 0 && (got[x] < 254 || got[x+1] > 1) || math.Abs(float64(got[x+3])-float64(want[x+3])) > 3 {
					t.Fatalf("sigma %v: pixel %d is %v, want %v", sigma, x/4, got[x:x+4], want[x:x+4])
				}
			}
		}
	})
}

func TestSigmaZeroLeavesFramesAsTheyAre(t *testing.T) {
	in := reference.NewFrame(pixeltest.Picture("NV12", 64, 48), reference.Spacing{}).Noise(1)
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! gpublur name=it sigma=0 ! %s", pipetest.In, pipetest.Out)
		for _, sigma := range []string{"0", "1", "0"} {
			p.Set("it", "sigma", sigma)
			if err := reference.Same(p.Through(in).Frame, in); (err == nil) != (sigma == "0") {
				t.Errorf("sigma %s: %v", sigma, err)
			}
		}
	})
}
