package deinterlace_test

import (
	"fmt"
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

// weave takes the even rows of one frame and the odd rows of another.
func weave(top, bottom *reference.Frame) *reference.Frame {
	p := top.Picture
	p.Interlaced = true
	return reference.NewFrame(p, reference.Spacing{}).Paint(func(c, x, y int) int { return [2]*reference.Frame{top, bottom}[y%2].At(c, x, y) })
}

// deinterlace cuts fields from the frames, and gives what the element makes of them.
func deinterlace(t *testing.T, d *device.Device, properties string, flags pipetest.Flags, frames []*reference.Frame) (woven, made []*reference.Frame) {
	p := pipetest.Play(t, d, "%s ! gpudeinterlace %s ! %s", pipetest.In, properties, pipetest.Out)
	for pair := range slices.Chunk(frames, 2) {
		f := weave(pair[1], pair[0])
		if flags&pipetest.TopFirst != 0 {
			f = weave(pair[0], pair[1])
		}
		woven = append(woven, f)
		p.PushTo("in", pipetest.Buffer{Frame: f, Edit: pipetest.Mark(flags, "-", 0)})
	}
	for _, out := range p.Finish("") {
		made = append(made, out.Buffer.Frame)
	}
	return woven, made
}

func TestIsAsGoodAsBwdif(t *testing.T) {
	for source, flags := range map[string]pipetest.Flags{
		"testsrc2=s=320x180:r=50": pipetest.TopFirst, "mandelbrot=s=320x180:r=50:end_pts=20": 0,
		"testsrc=s=960x540:r=50,rotate=t/2,scale=320:180": pipetest.TopFirst,
	} {
		truth := oracle.FFmpeg(t, nil, "-f", "lavfi", "-i", source, "-frames:v", "24", "-pix_fmt", "nv12")
		devtest.Each(t, func(t *testing.T, d *device.Device) {
			woven, made := deinterlace(t, d, "", flags, oracle.Frames(pixeltest.Picture("NV12", 320, 180), truth))
			theirs := oracle.FFmpeg(t, oracle.Packed(woven...), "-f", "rawvideo", "-pix_fmt", "nv12", "-s", "320x180", "-i", "-", "-vf",
				"bwdif=mode=send_field:parity="+map[bool]string{true: "tff", false: "bff"}[flags != 0], "-pix_fmt", "nv12")
			got, want := oracle.PSNR(oracle.Packed(made...), truth), oracle.PSNR(theirs, truth)
			if t.Logf("%s: %.2f dB, and bwdif %.2f", source, got, want); got < want-0.3 || want < 20 {
				t.Fail()
			}
		})
	}
}

func TestStillAreasAreExactAndMovingOnesHaveNoComb(t *testing.T) {
	for format, flags := range map[convert.Format]pipetest.Flags{"NV12": pipetest.TopFirst, "v210": 0} {
		// The left half is still noise. On the right, a smooth pattern moves fast.
		noise := reference.NewFrame(pixeltest.Picture(format, 96, 36), reference.Spacing{}).Noise(1)
		var frames []*reference.Frame
		for n := range 8 {
			frames = append(frames, reference.NewFrame(noise.Picture, reference.Spacing{}).Paint(func(c, x, y int) int {
				if x < noise.Size(c).X/2 {
					return noise.At(c, x, y)
				}
				return int(math.Ldexp(0.5+0.3*math.Sin(float64(x+5*n)/4+float64(y)/30), reference.Bits(format, c)))
			}))
		}
		devtest.Each(t, func(t *testing.T, d *device.Device) {
			woven, made := deinterlace(t, d, "", flags, frames)
			if len(made) != len(frames) {
				t.Fatalf("%d fields gave %d frames", len(frames), len(made))
			}
			var left, combed float64
			for n, f := range made {
				for i := range 96 * 36 {
					x, y := i%96, i/96
					if x < 48 && (f.At(0, x, y) != noise.At(0, x, y) || f.At(2, x/2, y/2) != noise.At(2, x/2, y/2)) {
						t.Fatalf("%s: frame %d differs at %d, %d, where nothing moves", format, n, x, y)
					}
					left += math.Abs(float64(f.At(0, x, y) - frames[n].At(0, x, y)))
					combed += math.Abs(float64(woven[n/2].At(0, x, y) - frames[n].At(0, x, y)))
				}
			}
			if left > combed/10 {
				t.Errorf("%s: %.0f%% of the comb is left", format, 100*left/combed)
			}
		})
	}
}

// TestFieldsFlagsAndTimes uses bob on frames whose top field is 10n+1 and bottom field 10n+2, so each output names its field.
func TestFieldsFlagsAndTimes(t *testing.T) {
	const (
		tff, bff = pipetest.Interlaced | pipetest.TopFirst, pipetest.Interlaced
		woven    = ",interlace-mode=interleaved"
		mixed    = ",interlace-mode=mixed"
	)
	flat := func(level int) *reference.Frame {
		return reference.NewFrame(pixeltest.Picture("NV12", 16, 8), reference.Spacing{}).Fill([4]int{level, 128, 128})
	}
	for _, c := range []struct {
		element, caps string
		flags         []pipetest.Flags
		rate, want    string
	}{
		{"", woven, []pipetest.Flags{tff, bff}, "50/1", "11 0s a 00, 12 20ms  01, 22 40ms b 02, 21 60ms  03"},
		{"", woven + ",field-order=top-field-first", []pipetest.Flags{0}, "50/1", "11 0s a 00, 12 20ms  01"},
		{"tff=bff", woven, []pipetest.Flags{tff}, "50/1", "12 0s a 00, 11 20ms  01"},
		{"fields=bottom", woven, []pipetest.Flags{tff, tff}, "25/1", "12 0s a 00, 22 40ms b 01"},
		{"fields=auto ! video/x-raw,framerate=25/1", woven, []pipetest.Flags{bff}, "25/1", "12 0s a 00"},
		{"", woven, []pipetest.Flags{tff | pipetest.Repeated}, "50/1", "11 0s a 00, 12 13.333333ms  01, 11 26.666666ms  "},
		{"", woven, []pipetest.Flags{bff | pipetest.OneField}, "50/1", "12 0s a 00"},
		{"", mixed, []pipetest.Flags{tff, 0, bff}, "50/1", "11 0s a 00, 12 20ms  01, 21/22 40ms b 02, 32 80ms c 04, 31 100ms  05"},
		{"", "", []pipetest.Flags{0, 0}, "25/1", "11/12 0s a 00, 21/22 40ms b 01"},
		{"mode=interlaced tff=tff", "", []pipetest.Flags{0}, "50/1", "11 0s a 00, 12 20ms  01"},
		{"mode=disabled", woven, []pipetest.Flags{tff}, "25/1", "11/12 0s a 00"},
	} {
		devtest.Each(t, func(t *testing.T, d *device.Device) {
			p := pipetest.Play(t, d, "%s ! gpudeinterlace method=bob %s ! %s", pipetest.In, c.element, pipetest.Out)
			for n, flags := range c.flags {
				p.PushTo("in", pipetest.Buffer{Frame: weave(flat(10*n+11), flat(10*n+12)), Caps: pipetest.Caps(flat(0).Picture) + c.caps, Edit: pipetest.Mark(flags, "abc"[n:n+1], n)})
			}
			var got []string
			for _, out := range p.Finish("") {
				b, levels := out.Broadcast, fmt.Sprint(out.Buffer.At(0, 5, 2))
				if odd := out.Buffer.At(0, 5, 3); odd != out.Buffer.At(0, 5, 2) {
					levels += fmt.Sprint("/", odd)
				}
				got = append(got, fmt.Sprint(levels, " ", b.PTS, " ", b.Captions, " ", b.TimeCode[min(9, len(b.TimeCode)):]))
				if untouched := c.element == "mode=disabled"; out.Buffer.Interlaced != untouched || (b.Flags != 0) != untouched || !strings.Contains(out.Buffer.Caps, ")"+c.rate) {
					t.Errorf("%+v: got flags %x in %s", c, b.Flags, out.Buffer.Caps)
				}
			}
			if strings.Join(got, ", ") != c.want {
				t.Errorf("%+v: got %q", c, strings.Join(got, ", "))
			}
		})
	}
}

func TestASourceIsAskedForHalfTheRate(t *testing.T) {
	p := pipetest.Play(t, nil, "videotestsrc num-buffers=3 ! video/x-raw,format=NV12,width=16,height=8,interlace-mode=interleaved ! gpudeinterlace ! video/x-raw,framerate=50/1 ! %s", pipetest.Out)
	if got := len(p.Finish("")); got != 6 {
		t.Errorf("3 frames gave %d", got)
	}
}
