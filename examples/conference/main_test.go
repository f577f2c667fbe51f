package main

import (
	"bytes"
	"context"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

func small(t *testing.T) recording {
	return recording{filepath.Join(t.TempDir(), "meeting.mkv"), "jpegenc", image.Pt(160, 90)}
}

// watch plays a whole file, and gives for each frame how much of its middle row is red and how much is blue.
func watch(t *testing.T, file string) (frames [][2]int) {
	t.Helper()
	data, err := os.ReadFile(file)
	devtest.Check(t, err)
	// The muxer writes the index last. Its name stands once more, in the table of contents.
	if cues := []byte{0x1c, 0x53, 0xbb, 0x6b}; bytes.Count(data, cues) < 2 {
		t.Fatal("the file has no index")
	}
	p := pipetest.Play(t, nil, "filesrc location=%q ! matroskademux ! jpegdec ! video/x-raw,format=I420 ! %s", file, pipetest.Out)
	var last time.Duration
	for range bytes.Count(data, []byte("JFIF")) {
		f := p.Pull()
		if step := f.PTS - last; frames != nil && (step < 30*time.Millisecond || step > 36*time.Millisecond) {
			t.Errorf("the frame after %v is at %v", last, f.PTS)
		}
		var widths [2]int
		for x := range f.Width {
			widths[0] += f.At(2, x/2, f.Height/4) / 200
			widths[1] += f.At(1, x/2, f.Height/4) / 200
		}
		frames, last = append(frames, widths), f.PTS
	}
	p.Wait()
	return frames
}

func TestPeopleComeAndGo(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		t.Setenv("GST_GPU_VENDOR", d.Info().Vendor.String())
		to := small(t)
		steps := []step{joins("red", camera("red", 160, 90)), joins("blue", camera("blue", 48, 64)), speaks("blue"), leaves("red")}
		devtest.Check(t, record(t.Context(), to, steps, 2*glide))
		frames := watch(t, to.file)
		// Each is how wide red and blue are, to within a chroma sample at each end.
		near := func(a, b [2]int) bool { return max(a[0]-b[0], b[0]-a[0], a[1]-b[1], b[1]-a[1]) <= 4 }
		rest := frames
		for _, want := range [][2]int{{0, 0}, {156, 0}, {77, 77}, {0, 154}} {
			at := slices.IndexFunc(rest, func(f [2]int) bool { return near(f, want) })
			if at < 0 {
				t.Fatalf("no frame has the widths %v in its turn: %v", want, frames)
			}
			rest = rest[at:]
		}
		if !slices.ContainsFunc(frames, func(f [2]int) bool { return f[1] > 95 && f[1] < 135 }) {
			t.Errorf("blue did not glide from half of the frame to all of it: %v", frames)
		}
	})
}

func TestTheFileIsWholeAfterAnInterruptionOrAMistake(t *testing.T) {
	t.Setenv("GST_GPU_VENDOR", "cpu")
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	for says, last := range map[string]step{"": func(*room) error { interrupt(); return nil }, "not in the room": leaves("blue")} {
		to, within := small(t), ctx
		if says != "" {
			within = t.Context()
		}
		err := record(within, to, []step{joins("red", camera("red", 160, 90)), last}, glide)
		if (err == nil) != (says == "") || err != nil && !strings.Contains(err.Error(), says) {
			t.Errorf("got the error %v, want %q", err, says)
		}
		if frames := watch(t, to.file); len(frames) < 12 {
			t.Errorf("%v of the meeting has only %d frames", glide, len(frames))
		}
	}
}
