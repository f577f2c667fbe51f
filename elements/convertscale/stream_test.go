package convertscale_test

import (
	"fmt"
	"image"
	"runtime"
	"runtime/debug"
	"strconv"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// Tests that read the process's counters do not run in parallel.

func TestInputChangesMidStream(t *testing.T) {
	out := picture("RGBA", 320, 180)
	var frames []*reference.Frame
	var want []*reference.Expected
	for _, p := range []convert.Picture{
		coloured(picture("NV12", 640, 360), bt601), picture("NV12", 1920, 1080), picture("P010_10LE", 1280, 720), picture("I420", 321, 181),
	} {
		frames = append(frames, noise(p))
		want = append(want, reference.Plan(convert.Plan{In: p, Out: out}, frames[len(frames)-1]))
	}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		before := stats.Now()
		p := pipetest.New(t, d, "%s ! gpuupload ! gpuconvertscale ! gpudownload ! %s ! %s", pipetest.In, pipetest.Caps(out), pipetest.Out)
		for range 2 {
			p.Play()
			var afterFirstRound int64
			for n := range 120 {
				got := p.Through(frames[n/10%4])
				if got.PTS != time.Duration(n)*pipetest.FrameTime {
					t.Fatalf("frame %d has the time %v", n, got.PTS)
				}
				if n%10 == 0 {
					if err := want[n/10%4].Check(got.Frame); err != nil {
						t.Errorf("frame %d: %v", n, err)
					}
				}
				// A pool may hold one more frame, as the threads happen to fall.
				if n == 39 {
					afterFirstRound = stats.Bytes.Load()
				} else if now := stats.Bytes.Load(); n == 119 && now > afterFirstRound+1<<20 {
					t.Errorf("device memory grew from %d to %d bytes", afterFirstRound, now)
				}
			}
			p.EndOfStream()
			p.Wait()
			p.Stop()
		}
		p.Close()
		if after := stats.Now(); after != before {
			t.Errorf("left %+v, began with %+v", after, before)
		}
	})
}

// Sizes are arguments. A GPU has three schedules to choose from by the ratio, and the CPU has one.
func TestSizesCompileNoMoreThanEachSchedule(t *testing.T) {
	// With an empty cache, every kernel that is new to the process is counted.
	if !pipetest.Alone(t, "GST_GPU_CACHE_DIR="+t.TempDir()) {
		return
	}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p, start := play(t, d, "gpuconvertscale add-borders=false", "video/x-raw"), stats.Compiles.Load()
		for _, c := range [][4]int{
			{160, 90, 100, 60}, {320, 180, 100, 60}, {320, 180, 160, 90}, {333, 181, 41, 23}, {64, 48, 200, 150}, {64, 48, 64, 48}, {64, 48, 64, 20},
			{640, 360, 20, 12},
		} {
			p.Set("caps", "caps", fmt.Sprintf("video/x-raw,format=RGBA,width=%d,height=%d", c[2], c[3]))
			in := noise(picture("NV12", c[0], c[1]))
			got := p.Through(in)
			wantSize(t, got, c[2], c[3])
			check(t, convert.Plan{}, in, got)
		}
		want := int64(3)
		if d.Info().Vendor == device.CPU {
			want = 1
		}
		if got := stats.Compiles.Load() - start; got != want {
			t.Errorf("%d kernels were compiled, want %d", got, want)
		}
	})
}

func TestOutputChangesMidStream(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		in := noise(picture("NV12", 96, 64))
		p := play(t, d, "gpuconvertscale", "video/x-raw")
		for n, caps := range []string{
			"video/x-raw", "video/x-raw,format=RGBA", "video/x-raw(memory:GPUMemory),format=NV12", "video/x-raw,format=NV12",
			"video/x-raw(memory:GPUMemory),format=RGBA,width=48,height=32", "video/x-raw,format=NV12,width=96",
		} {
			p.Set("caps", "caps", caps)
			got := p.Through(in)
			asked, _ := gstcaps.Parse(caps)
			have, _ := gstcaps.Parse(got.Caps)
			if a, h := gstcaps.Entries(asked)[0], gstcaps.Entries(have)[0]; !h.IsSubset(a.Structure) || h.Memory != a.Memory ||
				got.PTS != time.Duration(n)*pipetest.FrameTime {
				t.Errorf("asked for %s, got %s at %v", caps, got.Caps, got.PTS)
			}
			gstcaps.Unref(asked)
			gstcaps.Unref(have)
			check(t, convert.Plan{}, in, got)
		}
	})
}

func TestPropertiesChangeWhilePlaying(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		in := noise(picture("RGBA", 48, 32))
		p := play(t, d, "gpuconvertscale", "video/x-raw")
		p.Through(in)
		for _, c := range []struct {
			property, value string
			width, height   int
			plan            convert.Plan
		}{
			{"video-direction", "horiz", 48, 32, convert.Plan{Turn: convert.FlipHorizontal}},
			{"video-direction", "90r", 32, 48, convert.Plan{Turn: convert.Rotate90}},
			{"crop-left", "8", 32, 40, convert.Plan{Turn: convert.Rotate90, Crop: image.Rect(8, 0, 48, 32)}},
			{"video-direction", "identity", 40, 32, convert.Plan{Crop: image.Rect(8, 0, 48, 32)}},
			{"crop-left", "0", 48, 32, convert.Plan{}},
			{"video-direction", "180", 48, 32, convert.Plan{Turn: convert.Rotate180}},
		} {
			p.Set("it", c.property, c.value)
			if value := p.Get("it", c.property); value != c.value {
				t.Errorf("%s reads %s after it was set to %s", c.property, value, c.value)
			}
			got := p.Through(in)
			wantSize(t, got, c.width, c.height)
			check(t, c.plan, in, got)
		}
	})
}

func TestPropertiesChangeConcurrently(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "videotestsrc num-buffers=300 ! video/x-raw,format=RGBA,width=48,height=32 ! gpuconvertscale name=it ! %s max-buffers=2", pipetest.Out)
		for n := range 300 {
			p.Set("it", "crop-top", strconv.Itoa(n%3))
			p.Set("it", "video-direction", directions[n/7%3])
			p.Pull()
		}
		p.Wait()
	})
}

// throughPoolsOfFour passes frames along the main job, and calls sample after a tenth of them and at the end.
func throughPoolsOfFour(t *testing.T, d *device.Device, frames int, sample func()) {
	t.Helper()
	p := pipetest.New(t, d, "videotestsrc name=source pattern=black num-buffers=%d ! video/x-raw,format=NV12,width=64,height=64 ! "+
		"gpuupload ! gpuconvertscale name=it ! video/x-raw(memory:GPUMemory),format=RGBA ! gpudownload name=down ! %s max-buffers=1",
		frames+10, pipetest.Out)
	defer p.Close()
	for _, pad := range []string{"it.sink", "down.sink", "out.sink"} {
		p.LimitPool(pad, 4)
	}
	p.Play()
	for _, n := range []int{frames / 10, frames - frames/10} {
		p.Discard(n)
		sample()
	}
}

func TestFramesNeedNoGarbageCollector(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		var heaps []runtime.MemStats
		var live []stats.Live
		throughPoolsOfFour(t, d, 10000, func() {
			var heap runtime.MemStats
			runtime.ReadMemStats(&heap)
			heaps, live = append(heaps, heap), append(live, stats.Now())
		})
		allocations, bytes := float64(heaps[1].Mallocs-heaps[0].Mallocs)/9000, heaps[1].TotalAlloc-heaps[0].TotalAlloc
		t.Logf("%.3f Go allocations a frame through three elements, %d bytes in all", allocations, bytes)
		if allocations > 4 || bytes > 1<<20 || live[1].Bytes != live[0].Bytes || live[1].HostBuffers != live[0].HostBuffers {
			t.Errorf("memory is not flat: from %+v to %+v", live[0], live[1])
		}
	})
}

func TestFinalizersFreeNothingTwice(t *testing.T) {
	if !pipetest.Alone(t, "GOGC=1", "G_DEBUG=fatal-criticals") {
		return
	}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		before := stats.Now()
		for range 5 {
			throughPoolsOfFour(t, d, 200, runtime.GC)
			runtime.GC()
		}
		if after := stats.Now(); after != before {
			t.Errorf("left %+v, began with %+v", after, before)
		}
	})
}
