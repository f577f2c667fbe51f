package gpuinfer_test

import (
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/inference"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

func TestOneFileFillsBatches(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		free, fixed := reader(), reader()
		fixed.batch = 3
		fixed.before = func(b inference.Batch) error {
			if b.Input.Dims[0] != fixed.batch {
				return fmt.Errorf("it was given %v", b.Input.Dims)
			}
			return nil
		}
		for m, want := range map[*testModel][]int{free: {4, 4, 4, 4, 4, 2}, fixed: {3, 3, 3, 3, 3, 3, 3, 1}} {
			p := m.register(t).play(t, d, "batch-size=4 "+forever)
			for i := range 22 {
				if p.Push(solid(i, 2*i, 0)); i%3 == 0 {
					p.Tag(fmt.Sprint("title=t", i)) // an event keeps its place, and ends no batch
				}
			}
			p.EndOfStream()
			for i := range 22 {
				wantRead(t, pull(t, p), i, 2*i)
			}
			p.Wait()
			if got := m.batches(); !slices.Equal(got, want) || !strings.Contains(p.Tags("out.sink"), "t21") {
				t.Errorf("the batches were %v, want %v; the last tags were %s", got, want, p.Tags("out.sink"))
			}
		}
	})
}

// The tests that count launches or memory have the process to themselves, as they are not parallel.

func TestPipelinesShareOneLaunchAndOneBatch(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		before := stats.Now()
		m := spotter().register(t)
		boxes := []image.Rectangle{spot, image.Rect(2, 4, 20, 30), image.Rect(8, 8, 10, 12)}
		frames := []pipetest.Buffer{
			{Frame: spotted("RGB", 128, 64, boxes[0])}, {Frame: spotted("NV12", 64, 64, boxes[1])}, {Frame: spotted("NV12", 32, 32, boxes[2])},
		}
		var all []*pipetest.Pipeline
		for range frames {
			all = append(all, m.play(t, d, "batch-size=3 "+forever))
		}
		// Until the program for both formats is ready, each frame takes a launch.
		eventually(t, "one launch prepares the batch, and another thresholds it", func() bool {
			launches := stats.Launches.Load()
			for i, p := range all {
				p.PushTo("in", frames[i])
			}
			for i, p := range all {
				wantBox(t, pull(t, p), boxes[i])
			}
			time.Sleep(20 * time.Millisecond)
			return stats.Launches.Load()-launches == 2 || t.Failed()
		})
		if got := m.batches(); slices.Min(got) != 3 {
			t.Errorf("the batches were %v", got)
		}
		for _, p := range all {
			p.Close()
		}
		if after := stats.Now(); after != before {
			t.Errorf("%+v was alive before, and %+v after", before, after)
		}
	})
}

func TestNextBatchIsPreparedWhileTheModelRuns(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		m := reader()
		letGo, launches := m.hold(t), stats.Launches.Load()
		p := m.register(t).play(t, d, "batch-size=2 "+forever)
		for i := range 4 {
			p.Push(solid(i, 0, 0))
		}
		eventually(t, "the second batch is prepared", func() bool { return stats.Launches.Load()-launches == 2 })
		letGo()
		for i := range 4 {
			wantRead(t, pull(t, p), i, 0)
		}
	})
}

func TestStreamsThatDifferShareABatch(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m := reader().register(t)
		plain, doubled, strict := m.play(t, d, "batch-size=3 "+forever), m.play(t, d, "std=0.5 "+forever), m.play(t, d, "threshold=0.6 "+forever)
		for _, p := range []*pipetest.Pipeline{plain, doubled, strict} {
			p.Push(solid(10, 20, 0))
		}
		wantRead(t, pull(t, plain), 10, 20)
		wantRead(t, pull(t, doubled), 20, 40)
		if got := pull(t, strict); len(got.Detections) > 0 || !slices.Equal(m.batches(), []int{3}) {
			t.Errorf("found %+v in the batches %v", got, m.batches())
		}
	})
}

func TestTimeoutEndsTheWaitAndIsLatency(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p := reader().register(t).play(t, d, "batch-timeout=30")
		for i := range 2 {
			start := time.Now()
			p.Push(solid(i, 0, 0))
			if wantRead(t, pull(t, p), i, 0); time.Since(start) < 30*time.Millisecond {
				t.Error("the frame did not wait for others")
			}
		}
		posted := len(p.Messages("latency"))
		p.Set("it", "batch-timeout", "12.5")
		if got := p.Latency("it.src") - p.Latency("in.src"); got != 12500*time.Microsecond || len(p.Messages("latency")) == posted {
			t.Errorf("the latency is %v, or its change was not posted", got)
		}
	})
}

func TestLoneCameraDoesNotWait(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		// It waits for nothing, as its next frame is further off than the timeout.
		p := pipetest.Play(t, d, "%s is-live=true ! %s ! %s", pipetest.In, reader().register(t).element("interval=2000 "+forever), pipetest.Out)
		start := time.Now()
		p.Push(solid(5, 0, 0))
		if wantRead(t, pull(t, p), 5, 0); time.Since(start) >= time.Minute {
			t.Error("the frame waited for others")
		}
	})
}

func TestStalledStreamHoldsUpNoOther(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m := reader().register(t)
		stalled := pipetest.Play(t, d, "%s ! %s ! %s max-buffers=1", pipetest.In, m.element("batch-size=2"), pipetest.Out)
		silent, busy := m.play(t, d, ""), m.play(t, d, "batch-size=2")
		silent.Push(solid(3, 0, 0))
		for i := range 30 {
			stalled.Push(solid(1, i, 0))
		}
		for i := range 30 {
			busy.Push(solid(2, i, 0))
			wantRead(t, pull(t, busy), 2, i)
		}
		for i := range 30 {
			wantRead(t, pull(t, stalled), 1, i)
		}
	})
}

func TestFlushAndStopDoNotWaitForTheModel(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m := reader()
		letGo := m.hold(t)
		m.register(t)
		flushed, stopped := m.play(t, d, "batch-size=2 "+forever), m.play(t, d, "batch-size=2 "+forever)
		flushed.Push(solid(1, 0, 0))
		stopped.Push(solid(2, 0, 0))
		eventually(t, "the model has both frames", func() bool { return len(m.batches()) == 1 })
		for range 20 {
			stopped.Push(solid(2, 0, 0))
		}
		stopped.Close()
		flushed.Flush("in")
		letGo()
		flushed.Push(solid(7, 0, 0))
		flushed.EndOfStream()
		wantRead(t, pull(t, flushed), 7, 0)
	})
}

func TestSeek(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "videotestsrc pattern=red ! video/x-raw,format=RGB,width=24,height=16,framerate=25/1 ! %s ! %s max-buffers=1",
			reader().register(t).element(""), pipetest.Out)
		pull(t, p)
		for _, to := range []time.Duration{8 * time.Second, 0, 4 * time.Second} {
			p.Seek(to)
			for i := range time.Duration(3) {
				p.Inspect("out", func(b ref.Buffer, caps ref.Caps) {
					if wantRead(t, read(t, b), 255, 0); pipetest.Read(b, caps).PTS != to+i*pipetest.FrameTime {
						t.Errorf("frame %d after a seek to %v is at %v", i, to, pipetest.Read(b, caps).PTS)
					}
				})
			}
		}
	})
}

func TestModelThatFailsFailsItsOwnStreamsOnce(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		broken, panicking, sound := reader(), reader(), reader().register(t).play(t, d, "")
		broken.before = func(inference.Batch) error { return errors.New("out of cheese") }
		panicking.before = func(inference.Batch) error { panic("out of cheese") }
		broken.register(t)
		for _, p := range []*pipetest.Pipeline{broken.play(t, d, ""), broken.play(t, d, ""), panicking.register(t).play(t, d, "")} {
			for range 40 {
				p.Push(solid(1, 0, 0))
			}
			p.Failure("model app:model", "out of cheese")
			eventually(t, "upstream has stopped", func() bool {
				p.Push(solid(1, 0, 0))
				return slices.ContainsFunc(p.Messages("error"), func(m pipetest.Message) bool { return m.Source == "in" })
			})
			if errs := p.Messages("error"); len(errs) != 2 {
				t.Errorf("the errors are %+v", errs)
			}
		}
		sound.Push(solid(9, 0, 0))
		wantRead(t, pull(t, sound), 9, 0)
	})
}

func TestStormOfStreamsEachGetTheirOwnResults(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		before, m := stats.Now(), reader().register(t)
		var streams sync.WaitGroup
		for stream := range 32 {
			streams.Go(func() {
				t.Run(fmt.Sprint(stream), func(t *testing.T) { comeAndGo(t, d, m, stream) })
			})
		}
		streams.Wait()
		if most := slices.Max(m.batches()); most < 8 {
			t.Errorf("the largest batch had %d frames", most)
		}
		if after := stats.Now(); after != before {
			t.Errorf("%+v was alive before, and %+v after", before, after)
		}
	})
}

// comeAndGo plays a stream several times. Its frames' red is the stream's number, and their green is their own.
func comeAndGo(t *testing.T, d *device.Device, m *testModel, stream int) {
	dice, sent := rand.New(rand.NewPCG(uint64(stream), 1)), 0
	for range 4 {
		p := m.play(t, d, "batch-size=16 batch-timeout=3")
		send := func(count int) {
			for range count {
				p.Push(blank("RGB", 8+stream, 8+sent/16).Fill([4]int{stream, sent, 0, 255}))
				sent++
			}
		}
		first, count := sent, 1+dice.IntN(30)
		send(count)
		ending := dice.IntN(3)
		if ending == 0 {
			p.EndOfStream()
		}
		for i := range count {
			wantRead(t, pull(t, p), stream, first+i)
		}
		if ending > 0 {
			send(10) // these are on their way when the stream is flushed or stopped
		}
		if time.Sleep(time.Duration(dice.IntN(3000)) * time.Microsecond); ending == 1 {
			p.Flush("in")
		}
		if errs := p.Messages("error"); len(errs) > 0 {
			t.Errorf("%+v", errs)
		}
		p.Close()
	}
}
