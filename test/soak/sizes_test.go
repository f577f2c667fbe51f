package soak

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

func TestSizes(t *testing.T) {
	t.Parallel()
	t.Run("refused", refuseSizes)
	if soaking {
		t.Run("large", largeSizes)
	}
}

// refuseSizes requires an error that names the limit, before anything is compiled or allocated.
func refuseSizes(t *testing.T) {
	onEachDevice(t, func(t *testing.T, _ device.Vendor) {
		table := filepath.Join(t.TempDir(), "huge.cube")
		check(t, os.WriteFile(table, []byte("LUT_3D_SIZE 130\n"), 0o600))
		for text, limit := range map[string]string{
			"gpulut location=" + table: "129",
			recall(65):                 "64",
			strings.Replace(echo, "input(0)", "input(8)", 1):                      "7",
			"gpuinfer width=16384 height=16384 batch-size=8 model=app:" + anySize: "4 GiB",
		} {
			p := newJob(t, job{text: text}, jobFrames)
			p.Play()
			p.Failure(limit)
			if compiles, live := stats.Compiles.Load(), stats.Now(); compiles > 0 || live.Bytes > 1<<20 {
				t.Errorf("%s was refused only after %d compiles, and with %+v", text, compiles, live)
			}
			p.Close()
		}
	})
}

// A size is something that a user chooses. Its values are a usual one, ten times that, and the limit.
type size struct {
	name   string
	values [3]int
	chain  func(n int) string
	// regions, if set, gives those that each frame has.
	regions func(n int) []regions.Region
}

func labelled(count, characters int) []regions.Region {
	all := make([]regions.Region, count)
	for i := range all {
		label := strconv.Itoa(i%20) + strings.Repeat("x", characters-1)
		all[i] = regions.Region{Rect: image.Rect(0, 0, 60, 60).Add(image.Pt(i*97%1200, i*53%660)), Label: label, Confidence: 0.5, Class: regions.Unknown}
	}
	return all
}

func sizes(t *testing.T) []size {
	overlay := func(int) string { return "gpuoverlay" }
	return []size{
		{name: "points a side of a table", values: [3]int{33, 71, 129}, chain: func(n int) string {
			path := filepath.Join(t.TempDir(), "table.cube")
			check(t, writeIdentityTable(path, n))
			return "gpulut location=" + path
		}},
		{name: "earlier frames", values: [3]int{2, 20, 64}, chain: recall},
		{name: "pictures in a batch", values: [3]int{8, 80, 1024}, chain: func(n int) string {
			return fmt.Sprintf("gpuinfer model=app:%s width=64 height=64 batch-size=%d regions=8 batch-timeout=60000", anySize, n)
		}, regions: func(int) []regions.Region { return labelled(8, 8) }},
		{name: "boxes", values: [3]int{20, 200, 4096}, chain: overlay, regions: func(n int) []regions.Region { return labelled(n, 8) }},
		{name: "characters in a label", values: [3]int{8, 80, 100_000}, chain: overlay, regions: func(n int) []regions.Region { return labelled(20, n) }},
	}
}

// largeSizes logs what each size costs on 720p frames. It requires only that each runs, and leaves nothing.
func largeSizes(t *testing.T) {
	onEachDevice(t, func(t *testing.T, _ device.Vendor) {
		registerModel(t)
		const length = 130
		for _, s := range sizes(t) {
			for _, n := range s.values {
				chain, before, start := s.chain(n), measure(t), time.Now()
				p := pipetest.New(t, nil, "videotestsrc name=source pattern=black ! %s ! gpuupload ! %s ! fakesink name=sink", raw("NV12", 1280, 720), chain)
				if s.regions != nil {
					found := s.regions(n)
					onEachBuffer(p.Pad("source.src"), func(b ref.Buffer, _ time.Duration) { regions.Add(b, found) })
				}
				made := time.Since(start)
				p.Play()
				flow(t, p, 1, "sink")
				processor := processorTime(t)
				first := frames(p.Pad("sink.sink"))
				flow(t, p, length, "sink")
				processor = (processorTime(t) - processor) / time.Duration(frames(p.Pad("sink.sink"))-first)
				after := measure(t)
				t.Logf("%d %s: made in %v; %v of processor time a frame; %d MiB on the device, and %d MiB more resident",
					n, s.name, made.Round(time.Millisecond), processor.Round(time.Microsecond), after.Live.Bytes>>20, (after.ResidentKiB-before.ResidentKiB)>>10)
				p.Close()
				expectNothingLeft(t, "after "+s.name)
			}
		}
	})
}

func processorTime(t *testing.T) time.Duration {
	var used syscall.Rusage
	check(t, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}
