package compositor_test

import (
	"fmt"
	"image"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

// metasOf gives those of the first two frames of a mix, whose two inputs have a caption and a timecode on each frame.
func metasOf(t *testing.T, d *device.Device, element, rate string) string {
	var all []string
	m := play(t, d, element, stage+rate, direct(2)...)
	for frame := range 3 {
		for i, width := range []int{40, 80} {
			m.PushTo(source(i), pipetest.Buffer{Frame: noise("NV12", width, 48), Edit: func(b ref.Buffer) {
				pipetest.AddCaption(b, fmt.Sprintf("%c%d", 'a'+i, frame))
				pipetest.AddTimecode(b, i+1, frame)
			}})
		}
	}
	for range 2 {
		m.Inspect("out", func(b ref.Buffer, _ ref.Caps) { all = append(all, fmt.Sprint(pipetest.Metas(b))) })
	}
	return strings.Join(all, " ")
}

func TestCaptionsAndTimecodesReachTheOutput(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		for _, c := range []struct{ properties, rate, want string }{
			{"sink_1::xpos=50", "", "[a0 01:00:00:00 b0 02:00:00:00] [a1 01:00:00:01 b1 02:00:00:01]"},
			{"sink_1::xpos=50 sink_0::zorder=5", "", "[b0 02:00:00:00 a0 01:00:00:00] [b1 02:00:00:01 a1 01:00:00:01]"},
			{"sink_1::xpos=50", ",framerate=90/1", "[a0 01:00:00:00 b0 02:00:00:00] [a0 01:00:00:00 b0 02:00:00:00]"},
			// An input that is clear, off the frame or covered gives none.
			{"sink_1::xpos=50 sink_0::alpha=0", "", "[b0 02:00:00:00] [b1 02:00:00:01]"},
			{"sink_1::xpos=500", "", "[a0 01:00:00:00] [a1 01:00:00:01]"},
			{"", "", "[b0 02:00:00:00] [b1 02:00:00:01]"},
		} {
			if got := metasOf(t, d, "gpucompositor "+c.properties, c.rate); got != c.want {
				t.Errorf("%q%s gives %s, want %s", c.properties, c.rate, got, c.want)
			}
			if gstvideo.Minor() < 28 {
				continue
			}
			// compositor loses timecodes.
			timecodes := regexp.MustCompile(` [\d:]{11}`)
			if theirs := metasOf(t, nil, "compositor "+c.properties, c.rate); timecodes.ReplaceAllString(theirs, "") != timecodes.ReplaceAllString(c.want, "") {
				t.Errorf("with %q%s, compositor gives %s", c.properties, c.rate, theirs)
			}
		}
	})
}

func TestRegionsOfEveryInputFollowTheirTiles(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		found := func(label string, track uint64, r image.Rectangle) regions.Region {
			return regions.Region{Rect: r, Label: label, Confidence: 0.5, Class: regions.Unknown, Track: track, Tracked: true}
		}
		inputs := [][]regions.Region{
			{found("whole", 1, image.Rect(20, 8, 40, 24)), found("off the edge", 2, image.Rect(0, 0, 8, 8)), found("over the edge", 3, image.Rect(4, 30, 20, 40))},
			{found("cropped away", 4, image.Rect(0, 0, 30, 30)), found("half cropped", 5, image.Rect(30, 10, 50, 20))},
		}
		want := []string{"whole #1 (10,8)-(30,24) []", "over the edge #3 (0,30)-(10,40) []", "half cropped #5 (156,0)-(160,20) [{red 0.75}]"}
		for _, detectionsOnly := range []bool{false, true} {
			m := play(t, d, "gpucompositor", stage, direct(2)...)
			m.set(0, "xpos=-10")
			m.set(1, "xpos=100 width=96 height=80 crop-left=40 video-direction=90r")
			for range 2 { // the second output comes from the pool, which keeps the analytics meta
				for i, all := range inputs {
					m.PushTo(source(i), pipetest.Buffer{Frame: noise("NV12", 80, 48), Edit: func(b ref.Buffer) {
						if regions.Add(b, all); i == 1 {
							added, _ := new(regions.Reader).Read(b)
							regions.Classify(b, &added[1], []regions.Class{{Label: "red", Confidence: 0.75}})
						}
						if detectionsOnly && regions.HasAnalytics() {
							pipetest.RemoveInterests(b)
						}
					}})
				}
				m.Inspect("out", func(b ref.Buffer, _ ref.Caps) {
					var got []string
					all, err := new(regions.Reader).Read(b)
					for _, r := range all {
						if !r.Rect.Empty() {
							got = append(got, fmt.Sprintf("%s #%d %v %v", r.Label, r.Track, r.Rect, r.Classes))
						}
					}
					if err != nil || !slices.Equal(got, want) {
						t.Errorf("detections only: %v: the output has %q (%v), want %q", detectionsOnly, got, err, want)
					}
				})
			}
		}
	})
}
