package overlay_test

import (
	"bytes"
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/composition"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// These tests are of what every element does with the overlays that are attached to its frames.

func picture(f convert.Format, width, height int) *reference.Frame {
	return reference.NewFrame(pixeltest.Picture(f, width, height), reference.Spacing{Pad: 8}).Noise(uint64(height))
}

// overlays are of every kind, overlap each other, and hang over two edges of a frame of 96x64.
func overlays() []reference.Overlay {
	return []reference.Overlay{
		reference.Overlay{Pixels: picture("BGRA", 40, 21), Alpha: 1}.At(image.Rect(-7, 9, 33, 30)),
		reference.Overlay{Pixels: pixeltest.Premultiply(picture("BGRA", 30, 20)), Premultiplied: true, Alpha: 0.5}.At(image.Rect(21, 19, 51, 39)),
		reference.Overlay{Pixels: picture("AYUV", 16, 12), Alpha: 0.75}.At(image.Rect(60, 45, 92, 69)),
	}
}

func drawn(f *reference.Frame, all []reference.Overlay) *reference.Drawing {
	want := reference.NewDrawing(f)
	for _, o := range all {
		want.Overlay(o)
	}
	return want
}

func overlaid(f *reference.Frame, attach func(ref.Buffer)) pipetest.Buffer {
	return pipetest.Buffer{Frame: f, Caps: pipetest.Overlaid(pipetest.Caps(f.Picture)), Edit: attach}
}

// pull also gives the overlays that are still attached.
func pull(p *pipetest.Pipeline) (got pipetest.Buffer, left []reference.Overlay) {
	p.Inspect("out", func(b ref.Buffer, caps ref.Caps) {
		got = pipetest.Read(b, caps)
		left, _ = p.OverlaysOf(b)
	})
	return got, left
}

func TestOverlaysAreDrawnExactlyOnce(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		for _, elements := range []string{
			"gpuconvertscale",
			"gpuconvertscale ! video/x-raw",
			"gpuupload",
			"gpuoverlay",
			"gpuupload ! gpuconvert ! queue ! gpuscale ! gpuoverlay ! gpudownload",
			"gpuupload ! " + onDevice + " ! gpuconvert ! queue ! " + onDevice + " ! gpudownload",
			"gpuupload ! tee name=t ! queue ! gpuconvert ! fakesink t. ! queue ! gpuconvert",
			"gpuupload ! video/x-raw(memory:GLMemory) ! gpudownload ! video/x-raw",
			"gpuupload ! video/x-raw(memory:GLMemory," + composition.Feature + ") ! gpuconvert ! video/x-raw(memory:GLMemory) ! gldownload",
		} {
			if strings.Contains(elements, "GLMemory") && gstvideo.Minor() < 26 {
				continue // conda-forge's older builds lack EGL, and so have no GL without a display
			}
			t.Run(elements, func(t *testing.T) {
				p, in := play(t, d, elements), noise(96, 64)
				attach := p.AttachOverlays(overlays()...)
				for _, edit := range []func(ref.Buffer){attach, nil, attach} {
					p.PushTo("in", overlaid(in, edit))
					got, left := pull(p)
					if edit == nil {
						check(t, drawn(in, nil), got)
					} else if check(t, drawn(in, overlays()), got); len(left) > 0 {
						t.Errorf("%d overlays are still attached", len(left))
					}
				}
			})
		}
	})
}

// textoverlay does this with the composition that it is given.
func TestRectanglesThatASecondMetaRepeatsAreDrawnOnce(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p, in := play(t, d, "gpuconvert"), noise(96, 64)
		first, second := p.AttachOverlays(overlays()[:2]...), p.AttachOverlays(overlays()[2])
		p.PushTo("in", pipetest.Buffer{Frame: in, Edit: func(b ref.Buffer) { first(b); first(b); second(b) }})
		check(t, drawn(in, overlays()), p.Pull())
	})
}

func TestAFrameIsDrawnOnInPlaceOnlyIfItIsOurs(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p, in := play(t, d, "gpuconvertscale"), noise(96, 64)
		attach := p.AttachOverlays(overlays()[1])
		for _, shared := range []bool{false, true, false} {
			var pushed ref.Buffer
			p.PushTo("in", overlaid(in, func(b ref.Buffer) {
				if attach(b); shared {
					p.Hold(b)
				}
				pushed = b
			}))
			p.Inspect("out", func(b ref.Buffer, caps ref.Caps) {
				if check(t, drawn(in, overlays()[1:2]), pipetest.Read(b, caps)); (b == pushed) == shared {
					t.Errorf("shared is %v, and in place is %v", shared, b == pushed)
				}
				if shared && !bytes.Equal(pipetest.Read(pushed, caps).Bytes, in.Bytes) {
					t.Error("a frame that someone else holds was changed")
				}
			})
		}
	})
}

// moves are settings of gpuscale for a frame of 96x64, and where they take a point.
var moves = []struct {
	properties, size string
	turn             convert.Turn
	clip             image.Rectangle
	point            func(x, y float64) (float64, float64)
}{
	{"", "width=36,height=24", convert.NoTurn, image.Rectangle{}, func(x, y float64) (float64, float64) { return x * 3 / 8, y * 3 / 8 }},
	{"crop-left=32", "width=96,height=64", convert.NoTurn, image.Rect(16, 0, 80, 64), func(x, y float64) (float64, float64) { return x - 16, y }},
	{"video-direction=90r", "width=64,height=96", convert.Rotate90, image.Rectangle{}, func(x, y float64) (float64, float64) { return 64 - y, x }},
}

func moved(all []reference.Overlay, move int) []reference.Overlay {
	m := moves[move]
	all = slices.Clone(all)
	for i, o := range all {
		x0, y0 := m.point(o.Left, o.Top)
		x1, y1 := m.point(o.Right, o.Bottom)
		o.Left, o.Top, o.Right, o.Bottom, o.Turn, o.Clip = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1), m.turn, m.clip
		all[i] = o
	}
	return all
}

// scaler gives the elements of a move, with these features on their output.
func scaler(move int, features string) string {
	return fmt.Sprintf("gpuscale %s ! video/x-raw%s,pixel-aspect-ratio=1/1,%s", moves[move].properties, features, moves[move].size)
}

func TestOverlaysMoveWithThePicture(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		// The third overlay is stretched, so one that is cut has another edge.
		in, all := noise(96, 64), overlays()[:2]
		for move := range moves {
			for _, after := range []string{"", " ! gpuupload ! gpudownload"} { // the scaler draws them, or passes them on
				p := play(t, d, scaler(move, "")+after)
				p.PushTo("in", overlaid(in, nil))
				bare := p.Pull().Frame
				p.PushTo("in", overlaid(in, p.AttachOverlays(all...)))
				if check(t, drawn(bare, moved(all, move)), p.Pull()); t.Failed() {
					t.Fatalf("that was %s%s", scaler(move, ""), after)
				}
			}
		}
	})
}

func TestOverlaysGoOnToASinkThatTakesThem(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		in, all := noise(96, 64), overlays()[:2]
		for move := range moves {
			// The sink takes caps with the feature or without, as GStreamer's do.
			caps := scaler(move, "")
			_, caps, _ = strings.Cut(caps, " ! ")
			p := pipetest.New(t, d, "%s ! gpuscale %s ! %s caps=%q", pipetest.In, moves[move].properties, pipetest.Out, caps+";"+pipetest.Overlaid(caps))
			p.TakeOverlays("out.sink")
			p.Play()
			p.PushTo("in", overlaid(in, nil))
			bare, attach := p.Pull(), p.AttachOverlays(all...)
			if !strings.Contains(bare.Caps, composition.Feature) {
				t.Errorf("the caps are %s", bare.Caps)
			}
			var first []uint32
			for range 2 {
				p.PushTo("in", overlaid(in, attach))
				p.Inspect("out", func(b ref.Buffer, caps ref.Caps) {
					check(t, drawn(bare.Frame, nil), pipetest.Read(b, caps))
					got, seqnums := p.OverlaysOf(b)
					if first == nil {
						first = seqnums
					} else if !slices.Equal(first, seqnums) {
						t.Errorf("the seqnums went from %v to %v, so the sink would upload again", first, seqnums)
					}
					checkPassed(t, bare.Frame, got, moved(all, move), move == 0)
				})
			}
		}
	})
}

// checkPassed compares what a sink would draw. A scaled rectangle has its place rounded, so then the places are compared.
func checkPassed(t *testing.T, frame *reference.Frame, got, want []reference.Overlay, scaled bool) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d overlays came of %d", len(got), len(want))
	}
	for i, w := range want {
		g := got[i]
		if off := []float64{g.Left - w.Left, g.Top - w.Top, g.Right - w.Right, g.Bottom - w.Bottom}; scaled {
			if slices.Min(off) < -0.5 || slices.Max(off) > 0.5 {
				t.Errorf("overlay %d is %v from its place", i, off)
			}
			got[i].Left, got[i].Top, got[i].Right, got[i].Bottom = w.Left, w.Top, w.Right, w.Bottom
		}
	}
	a, b := drawn(frame, got).Expected(), drawn(frame, want).Expected()
	for i := range frame.Width * frame.Height {
		x, y := i%frame.Width, i/frame.Width
		p, _ := a.At(0, x, y)
		if q, _ := b.At(0, x, y); p-q > 1e-3 || q-p > 1e-3 {
			t.Fatalf("at %d,%d the sink would draw %.2f, want %.2f", x, y, p, q)
		}
	}
}

func TestCapsThatDemandTheFeatureGetTheOverlays(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p, in := play(t, d, "gpuupload ! video/x-raw(memory:GPUMemory,"+composition.Feature+")"), noise(96, 64)
		p.PushTo("in", overlaid(in, p.AttachOverlays(overlays()...)))
		got, left := pull(p)
		if check(t, drawn(in, nil), got); len(left) != 3 {
			t.Errorf("%d overlays came", len(left))
		}
	})
}

func TestATensorNeverHasOverlays(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		for _, before := range []string{"gpuconvert", "gpuupload ! " + onDevice} {
			p, in := play(t, d, before+" ! gputensor type=uint8 ! gpudownload"), noise(96, 64)
			p.PushTo("in", overlaid(in, nil))
			bare := p.Pull()
			p.PushTo("in", overlaid(in, p.AttachOverlays(overlays()...)))
			if !bytes.Equal(p.Pull().Bytes, bare.Bytes) {
				t.Errorf("after %s, the tensor has overlays", before)
			}
		}
	})
}

func TestOverlaysPastALimitAreRefused(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		for _, c := range []struct {
			count, width, height int
			says                 string
		}{
			{4097, 1, 1, "4097 overlay rectangles, and the limit is 4096"},
			{1, 16385, 1, "16385x1, and the limit is 16384"},
			{4096, 4096, 4096, "pixels in all, and the limit is 268435456"},
		} {
			for _, elements := range []string{"gpuconvert", "gpuscale video-direction=180 ! gpuupload", "gpucompositor"} {
				p := play(t, d, elements)
				p.PushTo("in", overlaid(noise(96, 64), func(b ref.Buffer) { pipetest.AttachBlankOverlays(b, c.count, c.width, c.height) }))
				p.Failure(c.says)
				p.Close()
			}
		}
	})
}

// counted gives the launches and the copies to or from the host that some work takes.
func counted(work func()) (launches, crossings int64) {
	launches, crossings = stats.Launches.Load(), stats.HostCrossings.Load()
	work()
	return stats.Launches.Load() - launches, stats.HostCrossings.Load() - crossings
}

// It counts what the whole process does, so it runs alone.
func TestOnlyWhatChangesIsUploaded(t *testing.T) {
	for _, v := range devtest.Vendors(t) {
		p, in := play(t, devtest.Open(t, v), "gpuupload ! gpuscale ! "+onDevice+",width=36,height=24 ! gpuconvert ! "+onDevice), noise(96, 64)
		frame := func(attach func(ref.Buffer)) (launches, crossings int64) {
			return counted(func() {
				p.PushTo("in", overlaid(in, attach))
				p.Discard(1)
			})
		}
		logo, caption := overlays()[0], overlays()[1]
		both := p.AttachOverlays(logo, caption)
		frame(both)
		bareLaunches, bare := frame(nil)
		faded, other := caption, caption
		faded.Alpha, other.Pixels = 0.25, picture("BGRA", 30, 19)
		for _, c := range []struct {
			what    string
			attach  func(ref.Buffer)
			uploads int64 // of pictures, and of the list of where they go
		}{
			{"the same rectangles", both, 0},
			{"new rectangles that are the same", p.AttachOverlays(logo, caption), 0},
			{"a fade", p.AttachOverlays(logo, faded), 1},
			{"one new picture", p.AttachOverlays(logo, other), 2},
		} {
			if launches, crossings := frame(c.attach); launches != bareLaunches+1 || crossings != bare+c.uploads {
				t.Errorf("%v, %s: %d more launches and %d uploads, want 1 and %d", v, c.what, launches-bareLaunches, crossings-bare, c.uploads)
			}
		}
	}
}

func TestChangingOverlaysLeakNothing(t *testing.T) {
	for _, v := range devtest.Vendors(t) {
		d := devtest.Open(t, v)
		before := stats.Now()
		p, in := play(t, d, "gpuconvertscale"), noise(96, 64)
		var most int64
		for n := range 60 {
			o := reference.Overlay{Pixels: picture("BGRA", 20+n, 10+n), Alpha: 1}.At(image.Rect(0, 0, 20+n, 10+n))
			attach := p.AttachOverlays(o)
			p.PushTo("in", overlaid(in, func(b ref.Buffer) {
				if attach(b); n == 5 {
					p.Hold(b)
				}
			}))
			check(t, drawn(in, []reference.Overlay{o}), p.Pull())
			most = max(most, stats.Buffers.Load()-before.Buffers)
		}
		if p.Close(); most > 10 || stats.Now() != before {
			t.Errorf("%v: there were %d buffers at once, and %+v became %+v", v, most, before, stats.Now())
		}
	}
}

func TestFusionGoesOnUpToTheElementThatDraws(t *testing.T) {
	for _, v := range devtest.Vendors(t) {
		p, in := play(t, devtest.Open(t, v), "gpuupload ! gpuconvert ! "+onDevice+",format=Y444 ! gpuscale ! gpuconvert ! "+onDevice+",format=NV12"), noise(96, 64)
		attach := p.AttachOverlays(overlays()...)
		p.PushTo("in", overlaid(in, nil))
		bare := p.Pull().Frame
		launches, _ := counted(func() {
			p.PushTo("in", overlaid(in, attach))
			check(t, drawn(bare, overlays()), p.Pull())
		})
		if launches != 2 {
			t.Errorf("%v: %d launches, want one for the frame and one for its overlays", v, launches)
		}
	}
}
