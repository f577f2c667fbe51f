package overlay_test

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/text"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/reference"
)

const (
	white, black convert.ARGB = 0xffffffff, 0xff000000
	hiding                    = "gpuoverlay name=it boxes=false labels=false "
)

// label draws words as gpuoverlay does, with a space before and after each.
func label(t *testing.T, want *reference.Drawing, corner image.Point, ink, paper convert.ARGB, pieces ...string) {
	var masks []*image.Alpha
	box := image.Rect(0, 0, 0, 14)
	for _, s := range pieces {
		mask, err := text.Line(s, box.Dy(), text.MaxWidth)
		devtest.Check(t, err)
		masks, box.Max.X = append(masks, mask), box.Max.X+mask.Rect.Dx()
	}
	want.Text(box.Add(corner), ink, paper, masks...)
}

func TestBoxesHaveLabelsWithAllThatIsKnown(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		const blue = 0xc02040c0
		car := regions.Region{Rect: image.Rect(11, 41, 90, 80), Label: "Café <b>", Confidence: 0.874, Class: 2, Track: 105, Tracked: true}
		top, gone := region("Жук", image.Rect(-5, 3, 40, 20)), region("gone", image.Rect(300, 0, 310, 10))
		in := noise(200, 90)
		want := reference.NewDrawing(in)
		want.Outline(car.Rect, 2, blue)
		want.Outline(top.Rect, 2, blue)
		label(t, want, image.Pt(11, 27), white, blue, " ", "Café <b>", " ", "0.87", " ", "#", "1", "0", "5", " ", "red", " ")
		label(t, want, image.Pt(0, 3), white, blue, " ", "Жук", " ")

		for _, elements := range []string{"gpuoverlay %s", "gpuoverlay %s ! " + onDevice, "gpuupload ! gpuoverlay %s ! gpudownload"} {
			p := play(t, d, fmt.Sprintf(elements, fmt.Sprintf("box-color=%#x", blue)))
			for _, interests := range []bool{true, !regions.HasAnalytics()} {
				p.PushTo("in", pipetest.Buffer{Frame: in, Edit: func(b ref.Buffer) {
					regions.Add(b, []regions.Region{car, top, gone})
					found, _ := new(regions.Reader).Read(b)
					if regions.Classify(b, &found[0], []regions.Class{{Label: "red", Confidence: 0.8}, {Label: "pink", Confidence: 0.1}}); !interests {
						pipetest.RemoveInterests(b)
					}
				}})
				p.Inspect("out", func(b ref.Buffer, caps ref.Caps) {
					check(t, want, pipetest.Read(b, caps))
					if found, _ := new(regions.Reader).Read(b); len(found) != 3 {
						t.Errorf("%s: these regions went on: %+v", elements, found)
					}
				})
			}
			check(t, reference.NewDrawing(in), p.Through(in))
		}
	})
}

func TestALabelStaysInTheFrame(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p, in := play(t, d, "gpuoverlay boxes=false label-size=20"), noise(200, 90)
		if got := changed(in, through(p, in, region("a long label", image.Rect(190, 50, 220, 60))).Frame); got.Max != image.Pt(200, 50) || got.Dy() != 20 || got.Dx() < 80 {
			t.Errorf("the label covers %v", got)
		}
		if got := changed(in, through(p, in, region(strings.Repeat("\xff<i>", 1<<16), image.Rect(50, 50, 60, 60))).Frame); got != image.Rect(0, 30, 200, 50) {
			t.Errorf("the endless label covers %v", got)
		}
	})
}

func TestEachClassKeepsAColourOfItsOwn(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p, in := play(t, d, "gpuoverlay labels=false"), noise(200, 90)
		var found []regions.Region
		for i := range 40 {
			found = append(found, region(fmt.Sprint("class", i%20), image.Rect(0, 0, 8, 8).Add(image.Pt(i%20*10, i/20*10))))
		}
		got, seen := through(p, in, found...), map[[3]int]bool{}
		for i := range 20 {
			colour := func(y int) [3]int { return [3]int{got.At(0, 10*i, y), got.At(1, 5*i, y/2), got.At(2, 5*i, y/2)} }
			if colour(0) != colour(10) || seen[colour(0)] {
				t.Errorf("class %d is %v and %v, after %v", i, colour(0), colour(10), seen)
			}
			seen[colour(0)] = true
		}
	})
}

func TestRedaction(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		in := noise(200, 90)
		faces := []regions.Region{region("face", image.Rect(13, 7, 101, 80)), region("plate", image.Rect(150, -20, 260, 31))}
		for _, elements := range []string{hiding, "gpuupload ! " + hiding} {
			p := play(t, d, elements+` region-type="face, plate" box-color=0x10ff0000`)
			for _, mode := range []string{"none", "blur", "pixelate", "fill"} {
				want := reference.NewDrawing(in)
				for _, r := range faces {
					if mode == "fill" {
						want.Fill(r.Rect, 0xff0000)
					} else if mode != "none" {
						want.Hide(r.Rect, mode == "blur")
					}
				}
				p.Set("it", "redact", mode)
				check(t, want, through(p, in, append(faces, region("tree", image.Rect(110, 40, 140, 80)))...))
			}
		}
	})
}

// Two frames whose regions have the same pixels in another order must come out the same.
func TestRedactionLeavesNoDetail(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		face := image.Rect(16, 16, 80, 80)
		a, b := noise(96, 96), noise(96, 96)
		for c := range 3 {
			sub, _ := reference.Subsampling(a.Format, c)
			cell := 8 / sub
			for y := face.Min.Y / sub; y < face.Max.Y/sub; y++ {
				for x := face.Min.X / sub; x < face.Max.X/sub; x++ {
					b.Set(c, x, y, a.At(c, x^(cell-1), y^(cell-1)))
				}
			}
		}
		for _, mode := range []string{"blur", "pixelate", "fill"} {
			p := play(t, d, hiding+"redact="+mode)
			if err := reference.Unchanged(through(p, a, region("", face)).Frame).Check(through(p, b, region("", face)).Frame); err != nil {
				t.Errorf("%s: %v", mode, err)
			}
		}
	})
}

func dots(count int) (found []regions.Region) {
	for i := range count {
		found = append(found, region("dot", image.Rect(0, 0, 2, 2).Add(image.Pt(i%64*4, i/64*4))))
	}
	return found
}

func TestPastTheLimitEverythingIsHidden(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p, in := play(t, d, hiding+"redact=pixelate"), noise(256, 264)
		want := reference.NewDrawing(in)
		for _, r := range dots(4096) {
			want.Hide(r.Rect, false)
		}
		if check(t, want, through(p, in, dots(4096)...)); len(p.Messages("warning")) > 0 {
			t.Errorf("4,096 regions gave %+v", p.Messages("warning"))
		}
		want.Fill(image.Rect(0, 0, in.Width, in.Height), black)
		check(t, want, through(p, in, dots(4097)...))
		if w := p.Messages("warning"); len(w) != 1 || !strings.Contains(w[0].Text, "4096 regions, so all of it is hidden") {
			t.Errorf("4,097 regions gave %+v", w)
		}

		p.Set("it", "redact", "none")
		p.Set("it", "boxes", "true")
		if got := changed(in, through(p, in, dots(4097)...).Frame); got != image.Rect(0, 0, 254, 254) {
			t.Errorf("the boxes cover %v", got)
		}
	})
}

func TestRegionsOfAnySizeAreHidden(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p, in := play(t, d, hiding+"redact=fill"), noise(96, 64)
		want := reference.NewDrawing(in)
		want.Fill(image.Rect(0, 10, 96, 64), black)
		p.PushTo("in", pipetest.Buffer{Frame: in, Regions: []image.Rectangle{image.Rect(math.MinInt32, 10, math.MaxInt32, 10+math.MaxUint32), {}}})
		check(t, want, p.Pull())
	})
}

func TestAFrameThatCannotBeRedactedDoesNotGoOn(t *testing.T) {
	if !pipetest.Alone(t, "GST_GPU_CC=/nonexistent/cc", "XDG_CACHE_HOME="+t.TempDir()) {
		return
	}
	d := devtest.Open(t, device.CPU)
	file := filepath.Join(t.TempDir(), "frames")
	p := pipetest.Play(t, d, "%s ! %s redact=blur ! filesink buffer-mode=unbuffered location=%q", pipetest.In, hiding, file)
	p.PushTo("in", pipetest.Buffer{Frame: noise(96, 64), Regions: []image.Rectangle{image.Rect(0, 0, 50, 50)}})
	p.Failure("/nonexistent/cc")
	p.Stop()
	if written, err := os.ReadFile(file); err != nil || len(written) > 0 {
		t.Errorf("%d bytes went on: %v", len(written), err)
	}
}

// GStreamer's own detectors write only analytics, on buffers of a pool.
// GStreamer stretches a tilted detection as if it were upright.
func TestATiltedDetectionIsHiddenAfterAStretch(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		for size, face := range map[string]image.Rectangle{"width=96,height=32": image.Rect(40, 6, 56, 26), "width=48,height=32": image.Rect(20, 6, 28, 26)} {
			p, in := play(t, d, "gpuscale add-borders=false ! video/x-raw,"+size+" ! "+hiding+"redact=fill"), noise(96, 64)
			want := reference.NewDrawing(p.Through(in).Frame)
			p.PushTo("in", pipetest.Buffer{Frame: in, Edit: func(b ref.Buffer) {
				if pipetest.AddTiltedDetection(b, image.Rect(28, 24, 68, 40), math.Pi/2) {
					want.Fill(face, black)
				}
			}})
			check(t, want, p.Pull())
		}
	})
}

func TestDetectionsAreHiddenWhereverThePictureHasMoved(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		in, face := noise(96, 64), image.Rect(48, 16, 80, 48)
		for move, m := range moves {
			p := play(t, d, "gpuupload ! queue ! "+scaler(move, "(memory:GPUMemory)")+" ! "+hiding+"redact=fill")
			want := reference.NewDrawing(p.Through(in).Frame)
			x0, y0 := m.point(float64(face.Min.X), float64(face.Min.Y))
			x1, y1 := m.point(float64(face.Max.X), float64(face.Max.Y))
			want.Fill(image.Rect(int(x0), int(y0), int(x1), int(y1)), black)
			p.PushTo("in", pipetest.Buffer{Frame: in, Edit: func(b ref.Buffer) {
				if regions.Add(b, []regions.Region{region("face", face)}); regions.HasAnalytics() {
					pipetest.RemoveInterests(b)
				}
			}})
			if check(t, want, p.Pull()); t.Failed() {
				t.Fatalf("that was %+v", m)
			}
		}
	})
}

// It counts what the whole process does, so it runs alone.
func TestLabelsComeFromTheAtlas(t *testing.T) {
	for _, v := range devtest.Vendors(t) {
		p, in := play(t, devtest.Open(t, v), "gpuupload ! gpuoverlay"), noise(200, 90)
		frame := func(found ...regions.Region) (launches, crossings int64) {
			return counted(func() {
				p.PushTo("in", pipetest.Buffer{Frame: in, Edit: func(b ref.Buffer) { regions.Add(b, found) }})
				p.Discard(1)
			})
		}
		car := regions.Region{Rect: image.Rect(10, 40, 50, 80), Label: "car", Confidence: 0.5, Track: 1234567890, Tracked: true}
		frame(car)
		_, bare := frame()
		car.Rect, car.Track = car.Rect.Add(image.Pt(3, 1)), 42
		if launches, crossings := frame(car, car); launches != 1 || crossings != bare+1 {
			t.Errorf("%v: %d launches and %d uploads, want one of each", v, launches, crossings-bare)
		}
	}
}
