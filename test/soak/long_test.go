package soak

import (
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

func TestRestartsLeaveNothingBehind(t *testing.T) {
	onEachDevice(t, func(t *testing.T, v device.Vendor) {
		random, jobs := rand.New(rand.NewPCG(0, 20)), allJobs()
		cycle := func(n int) {
			job := jobs[n%len(jobs)]
			if n < len(jobs) || random.IntN(2) == 0 {
				finish(t, job)
			} else { // Stopped at any moment: while it starts, or in the middle of a frame.
				p := newJob(t, job, -1)
				p.Play()
				flow(t, p, random.IntN(3), "sink")
				time.Sleep(time.Duration(random.IntN(500)) * time.Microsecond)
				p.Close()
			}
			expectNothingLeft(t, "after a cycle of "+job.name)
		}
		// The threads' heaps take about this many cycles to reach their size.
		const warmUp = 150
		for n := range warmUp {
			cycle(n)
		}
		cycles, free, before := count(200, 1000), freeMiB(t, v), measure(t)
		for n := range cycles {
			cycle(warmUp + n)
		}
		freeAfter, after := freeMiB(t, v), measure(t)
		t.Logf("%d cycles: %+v became %+v; free device memory %d MiB became %d", cycles, before, after, free, freeAfter)
		expectFlat(t, before, after)
	}, oneHeap)
}

// Allocation queries are then still on their way while the elements stop.
func TestStoppingDuringNegotiation(t *testing.T) {
	onEachDevice(t, func(t *testing.T, _ device.Vendor) {
		random, jobs := rand.New(rand.NewPCG(0, 21)), allJobs()[len(basicJobs)-1:]
		for _, job := range jobs {
			finish(t, job)
		}
		for n := range count(500, 4000) {
			job := jobs[n%len(jobs)]
			p := newJob(t, job, -1)
			p.Play()
			// Sleeping is too coarse.
			for start, wait := time.Now(), time.Duration(random.IntN(3000))*time.Microsecond; time.Since(start) < wait; {
				continue
			}
			p.Close()
			expectNothingLeft(t, "after an early stop of "+job.name)
		}
	})
}

func TestLongRuns(t *testing.T) {
	t.Parallel()
	t.Run("million-frames", millionFrames)
	if soaking {
		t.Run("every-filter", everyFilter)
	}
}

func millionFrames(t *testing.T) {
	onEachDevice(t, func(t *testing.T, v device.Vendor) {
		const warmUp = 10_000
		total := count(50_000, 1_000_000)
		p := pipetest.Play(t, nil, "videotestsrc pattern=black ! %s ! queue max-size-buffers=4 ! gpuupload ! gpuconvertscale ! gpudownload ! %s"+
			" ! queue max-size-buffers=4 ! fakesink name=sink", raw("NV12", 32, 32), raw("RGBA", 32, 32))
		flow(t, p, warmUp, "sink")
		free, before, compiles := freeMiB(t, v), measure(t), stats.Compiles.Load()
		for range total / warmUp {
			flow(t, p, warmUp, "sink")
		}
		freeAfter, after := freeMiB(t, v), measure(t)
		t.Logf("%d frames: %+v became %+v; free device memory %d MiB became %d", total, before, after, free, freeAfter)
		expectFlat(t, before, after)
		if n := stats.Compiles.Load() - compiles; n != 0 {
			t.Errorf("%d compiles while playing", n)
		}
		p.Close()
		expectNothingLeft(t, "at the end")
	})
}

// Each frame has another time written on it, so whatever keeps overlays must let go of them.
func everyFilter(t *testing.T) {
	onEachDevice(t, func(t *testing.T, _ device.Vendor) {
		const warmUp, rounds = 5000, 4
		p := newJob(t, job{text: "tee name=fork ! queue max-size-buffers=4 ! echo.input_0 fork. ! queue max-size-buffers=4 ! " + echo +
			" ! gpudeinterlace mode=interlaced ! gpuwarp angle=10 ! gpublur ! gpustats interval=0 ! " + detect +
			" ! gpuoverlay redact=blur ! timeoverlay ! " + fusedChain + " ! " + raw("NV12", 54, 38)}, -1)
		p.Play()
		flow(t, p, warmUp, "sink")
		before, compiles := measure(t), stats.Compiles.Load()
		for range rounds {
			flow(t, p, warmUp, "sink")
			p.Forget()
		}
		after := measure(t)
		t.Logf("%d frames: %+v became %+v", rounds*warmUp, before, after)
		expectFlat(t, before, after)
		if n := stats.Compiles.Load() - compiles; n != 0 {
			t.Errorf("%d compiles while playing", n)
		}
		p.Close()
		expectNothingLeft(t, "at the end")
	})
}

func TestManyPipelinesAtOnce(t *testing.T) {
	onEachDevice(t, func(t *testing.T, v device.Vendor) {
		const each = 10
		free, before := freeMiB(t, v), measure(t)
		all := make([]*pipetest.Pipeline, count(64, 256))
		for i := range all {
			all[i] = pipetest.Play(t, nil, "videotestsrc is-live=true ! %s,framerate=5/1 ! %s ! fakesink name=sink",
				raw("NV12", 64, 48), basicJobs[0].text)
			frames(all[i].Pad("sink.sink"))
		}
		for _, p := range all {
			await(t, p, "frames", func() bool { return frames(p.Pad("sink.sink")) >= each })
		}
		freeDuring, during := freeMiB(t, v), measure(t)
		t.Logf("%d pipelines: %+v became %+v; free device memory %d MiB became %d", len(all), before, during, free, freeDuring)
		// On a GPU, a live stream also has the program for any size compiled, and starts with that if it is ready first.
		programs := map[bool]int64{true: 1, false: 2}[v == device.CPU]
		if during.Live.Contexts > 1 || during.Live.Modules < 1 || during.Live.Modules > programs || stats.Compiles.Load() > programs {
			t.Errorf("they share too little: %+v after %d compiles", during.Live, stats.Compiles.Load())
		}
		for _, p := range all {
			p.Close()
		}
		expectNothingLeft(t, "at the end")
	})
}

// freeMiB is for the log only, since other processes use the device too. The counters of package stats are judged.
func freeMiB(t *testing.T, v device.Vendor) int64 {
	d, err := device.Open(v, -1)
	check(t, err)
	free, _, err := d.Memory()
	check(t, err)
	check(t, d.Close())
	return free >> 20
}

// expectFlat allows for what settles but has no fixed size: the threads that GLib and Go keep for reuse, the
// allocators' free lists, and the few buffers that a pool adds when a thread is late.
func expectFlat(t *testing.T, before, after usage) {
	t.Helper()
	const spareThreads, spareKiB, spareBuffers = 8, 8 << 10, 16
	grown := after.Live.Buffers + after.Live.HostBuffers + after.Live.Events - before.Live.Buffers - before.Live.HostBuffers - before.Live.Events
	if after.Descriptors > before.Descriptors || after.Threads > before.Threads+spareThreads+runtime.GOMAXPROCS(0) ||
		after.ResidentKiB > before.ResidentKiB+spareKiB || grown > spareBuffers {
		t.Errorf("%+v grew to %+v", before, after)
	}
}
