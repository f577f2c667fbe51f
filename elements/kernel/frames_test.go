package kernel_test

import (
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

const everyPicture = `// param before = earlier(2): two frames ago
// param other = input(0)
// param logo = picture(a logo.png)
DEVICE float4 pixel(Image in, int x, int y, Params p) {
  return make_float4(at(p.before, x, y).x, at(p.other, x, y).x, at(p.logo, x, y).x, (p.frame + 250 * p.time) / 255.0f);
}`

func TestKernelReadsEarlierFramesAnotherStreamAFileAndTheTime(t *testing.T) {
	dir := t.TempDir()
	for name, level := range map[string]uint8{"a logo.png": 70, "other.png": 80} {
		logo := image.NewGray(image.Rect(0, 0, 1, 1))
		logo.SetGray(0, 0, color.Gray{Y: level})
		f, err := os.Create(filepath.Join(dir, name))
		devtest.Check(t, errors.Join(err, png.Encode(f, logo), f.Close()))
	}
	location := filepath.Join(dir, "k.cu")
	devtest.Check(t, os.WriteFile(location, []byte(everyPicture), 0o600))
	flat := func(level int) *reference.Frame {
		return reference.NewFrame(pixeltest.Picture("RGBA", 8, 2), reference.Spacing{}).Fill([4]int{level, 0, 0, 255})
	}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! gpukernel name=k location=%s ! %s appsrc name=other format=time ! k.input_0", pipetest.In, location, pipetest.Out)
		for i, want := range [][]byte{{1, 11, 70, 0}, {1, 12, 70, 11}, {1, 13, 80, 22}, {2, 14, 80, 33}} {
			switch i {
			case 2:
				p.Set("k", "picture", filepath.Join(dir, "other.png"))
			case 3:
				p.Set("k", "picture", location)
			}
			p.PushTo("other", pipetest.Buffer{Frame: flat(11 + i)})
			if got := p.Through(flat(1+i)).Row(0, 0)[:4]; !slices.Equal(got, want) {
				t.Errorf("frame %d is %v, want %v", i, got, want)
			}
		}
		if w := p.Messages("warning"); len(w) != 1 {
			t.Errorf("a file that is no picture gave the warnings %+v", w)
		}
		p = pipetest.Play(t, d, "%s ! gpukernel location=%s ! %s", pipetest.In, location, pipetest.Out)
		p.Push(flat(1))
		p.Failure("input_0", "nothing is linked")
	})
}
