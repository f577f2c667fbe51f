package overlay_test

import (
	"image"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

const onDevice = "video/x-raw(memory:GPUMemory)"

// noise is a frame in NV12, which nearly all of these tests use, so that they share their kernels.
func noise(width, height int) *reference.Frame {
	p := pixeltest.Picture("NV12", width, height)
	p.Colour.Transfer, p.Colour.Primaries = convert.TransferBT709, convert.PrimariesBT709
	return reference.NewFrame(p, reference.Spacing{Pad: 12, Gap: 20}).Noise(uint64(width))
}

func each(t *testing.T, test func(t *testing.T, d *device.Device)) {
	t.Helper()
	t.Parallel()
	devtest.Each(t, test)
}

func play(t *testing.T, d *device.Device, elements string) *pipetest.Pipeline {
	t.Helper()
	return pipetest.Play(t, d, "%s ! %s ! %s", pipetest.In, elements, pipetest.Out)
}

func region(label string, r image.Rectangle) regions.Region {
	return regions.Region{Rect: r, Label: label, Confidence: regions.Unknown, Class: regions.Unknown}
}

// through sends a frame that has regions, as both kinds of meta.
func through(p *pipetest.Pipeline, f *reference.Frame, found ...regions.Region) pipetest.Buffer {
	p.PushTo("in", pipetest.Buffer{Frame: f, Edit: func(b ref.Buffer) { regions.Add(b, found) }})
	return p.Pull()
}

// check holds a frame to a drawing, so closely that wherever nothing is drawn it must have the codes that it came with.
func check(t *testing.T, want *reference.Drawing, got pipetest.Buffer) {
	t.Helper()
	if err := want.Expected().Compare(got.Frame, 0.51).Err(); err != nil {
		t.Error(err)
	}
}

// changed holds the pixels whose luma differs.
func changed(a, b *reference.Frame) (r image.Rectangle) {
	for y := range a.Height {
		for x := range a.Width {
			if a.At(0, x, y) != b.At(0, x, y) {
				r = r.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return r
}
