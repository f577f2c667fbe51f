package warp_test

import (
	_ "embed"
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/oracle"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

//go:embed testdata/opencv.py
var opencv string

func paint(width, height int, colour func(c int, x, y float64) float64) *reference.Frame {
	return reference.NewFrame(pixeltest.Picture("RGBA", width, height), reference.Spacing{}).Paint(func(c, x, y int) int {
		if c == 3 {
			return 255
		}
		return int(255*colour(c, float64(x), float64(y)) + 0.5)
	})
}

func play(t *testing.T, d *device.Device, properties string, width, height int) *pipetest.Pipeline {
	return pipetest.Play(t, d, "%s ! gpuwarp name=it %s ! video/x-raw,width=%d,height=%d ! %s", pipetest.In, properties, width, height, pipetest.Out)
}

const camera = "camera=150,0,82,0,148,57,0,0,1"

func TestIsWithin48dBOfOpenCV(t *testing.T) {
	in := paint(160, 120, func(c int, x, y float64) float64 {
		return 0.5 + 0.3*math.Sin(x/float64(2+c)+y*y/900) + 0.2*float64((int(x)/23+int(y)/17)%2*2-1)
	})
	for _, properties := range []string{
		"matrix=1.3,0.2,-20,-0.1,1.4,-5,0.0005,-0.0004,1", "matrix=-2.6,0,40,0,-2.8,10,0,0,-2", "angle=33", "angle=-400.5",
		"matrix=0.5,0.1,20,0,0.6,10,0.001,0,1 antialias=false",
		camera + " distortion=-0.3,0.1,0.002,-0.003,-0.02", camera + " distortion=0.2,0.1,0,0,0,0.5,0.1,0.01,0.004,-0.002,0.003,0.001",
		camera + " distortion=-0.05,0.02,-0.01,0.003 lens=fisheye new-camera=160,0,90,0,160,70,0,0,1",
	} {
		want := oracle.Python(t, opencv, oracle.Packed(in), strings.Fields("160 120 180 140 "+properties)...)
		devtest.Each(t, func(t *testing.T, d *device.Device) {
			got := oracle.PSNR(oracle.Packed(play(t, d, properties+" border-color=0xff336699", 180, 140).Through(in).Frame), want)
			if t.Logf("%s: %.1f dB", properties, got); got < 48 {
				t.Fail()
			}
		})
	}
}

// A ramp shows where each pixel came from, since any symmetric filter leaves one as it is.
func TestEachModelReadsTheRightPlace(t *testing.T) {
	in := paint(200, 200, func(c int, x, y float64) float64 { return [3]float64{x, y, 0}[c] / 255 })
	lens := func(bend func(r float64) float64) func(x, y float64) (float64, float64) {
		return func(x, y float64) (float64, float64) {
			r := math.Hypot(x-100.5, y-90) / 150
			return 100.5 + (x-100.5)*bend(r)/r, 90 + (y-90)*bend(r)/r
		}
	}
	for properties, source := range map[string]func(x, y float64) (float64, float64){
		"angle=90":                                                  func(x, y float64) (float64, float64) { return y, 199 - x },
		"matrix=1,0,0,0,1,0,0.002,0,1":                              func(x, y float64) (float64, float64) { return x / (1 - 0.002*x), y / (1 - 0.002*x) },
		"matrix=0.2,0,0,0,0.2,0,0,0,1":                              func(x, y float64) (float64, float64) { return 5 * x, 5 * y },
		"camera=150,150,100.5,90 distortion=0.2,0,0,0":              lens(func(r float64) float64 { return r * (1 + 0.2*r*r) }),
		"camera=150,150,100.5,90 distortion=0.1,0,0,0 lens=fisheye": lens(func(r float64) float64 { return math.Atan(r) * (1 + 0.1*math.Pow(math.Atan(r), 2)) }),
	} {
		devtest.Each(t, func(t *testing.T, d *device.Device) {
			got := play(t, d, properties+" border-color=0xff0000ff", 200, 200).Through(in)
			for i := range 200 * 200 {
				x, y := i%200, i/200
				u, v := source(float64(x), float64(y))
				depth := min(u, v, 199-u, 199-v)
				if depth > 8 && math.Hypot(float64(got.At(0, x, y))-u, float64(got.At(1, x, y))-v) > 1 || depth < -8 && got.At(2, x, y) != 255 {
					t.Fatalf("%s: %d, %d is %v, and comes from %.1f, %.1f", properties, x, y, got.Row(0, y)[4*x:][:4], u, v)
				}
			}
		})
	}
}

// Such formats are copied to RGB first, which must lose nothing that shows.
func TestYUVIsMovedAsItIs(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for _, format := range []convert.Format{"NV12", "I420_10LE"} {
			in := reference.NewFrame(pixeltest.Picture(format, 70, 20), reference.Spacing{}).Noise(1)
			want := reference.Effect(in, in.Picture, func(in *reference.Image, x, y int) [4]float64 { return in.At(in.Width-1-x, in.Height-1-y) })
			devtest.Check(t, want.Check(play(t, d, "angle=180", 70, 20).Through(in).Frame))
		}
	})
}

func TestFineDetailTurnsGreyWhereThePictureShrinks(t *testing.T) {
	// Stripes 2.3 pixels apart across in red, and down in green.
	in := paint(400, 400, func(c int, x, y float64) float64 { return 0.5 + 0.5*math.Sin([3]float64{x, y, 0}[c]*2*math.Pi/2.3) })
	// A triangle lets 4.7% of a stripe through in its first side lobe, and as much again of the stripe's sampled twin.
	const leak = 2 * 0.047 * 127.5
	contrast := func(f pipetest.Buffer, c int) (most float64) {
		for i := range 20 * 20 {
			most = max(most, math.Abs(float64(f.At(c, 10+i%20, 10+i/20))-127.5))
		}
		return most
	}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for matrix, keepsGreen := range map[string]bool{"0.35,0.1,-5,-0.1,0.35,3,0.001,0.001,1": false, "0.11,0,0,0,0.11,0,0,0,1": false, "0.3,0,0,0,1,0,0,0,1": true} {
			smooth, aliased := play(t, d, "matrix="+matrix, 40, 40).Through(in), play(t, d, "antialias=false matrix="+matrix, 40, 40).Through(in)
			if contrast(smooth, 0) > leak || (contrast(smooth, 1) > 100) != keepsGreen || !keepsGreen && contrast(smooth, 1) > leak || contrast(aliased, 0) < 60 {
				t.Errorf("%s: red swings by %v and green by %v; without antialiasing, red by %v", matrix, contrast(smooth, 0), contrast(smooth, 1), contrast(aliased, 0))
			}
		}
	})
}

func TestRegionsFollowThePicture(t *testing.T) {
	p := play(t, nil, "angle=90", 40, 60)
	p.PushTo("in", pipetest.Buffer{Frame: paint(60, 40, func(int, float64, float64) float64 { return 0 }), Regions: []image.Rectangle{image.Rect(5, 10, 25, 15)}})
	if got := p.Pull().Regions; !slices.Equal(got, []image.Rectangle{image.Rect(25, 5, 30, 25)}) {
		t.Errorf("got %v", got)
	}
}

func TestBadGeometryIsExplained(t *testing.T) {
	in := paint(8, 8, func(int, float64, float64) float64 { return 0 })
	for properties, phrase := range map[string]string{
		"matrix=1,2,3": "has 3 numbers", "matrix=1,2,3,2,4,6,0,0,1": "inverse", "matrix=a": `"a" is not a number`, "distortion=1,2,3,4": "need camera",
		"camera=0,1,2,3": "focal lengths", camera + " distortion=1,2,3,4,5 lens=fisheye": "takes 4",
	} {
		p := play(t, nil, properties, 8, 8)
		p.Push(in)
		p.Failure(phrase)
	}
	p := play(t, nil, "angle=1", 8, 8)
	p.Through(in)
	p.Set("it", "matrix", "0 0 0 0 0 0 0 0 0")
	if p.Through(in); !strings.Contains(fmt.Sprint(p.Messages("warning")), "inverse") {
		t.Error("a bad matrix gave no warning while playing")
	}
}
