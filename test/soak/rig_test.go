package soak

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/fakecuda"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

var check = devtest.Check

var soaking = os.Getenv("GSTGPU_SOAK") != ""

func count(short, full int) int {
	if soaking {
		return full
	}
	return short
}

const (
	fatalCriticals = "G_DEBUG=fatal-criticals"
	leakTracer     = "GST_TRACERS=leaks"
	// oneHeap turns off glibc's heaps and caches for each thread. Where threads come and go, those keep freed memory resident,
	// which would be taken for a leak or hide one.
	oneHeap = "GLIBC_TUNABLES=glibc.malloc.arena_max=1:glibc.malloc.tcache_count=0"
)

// seed chooses the random moves.
func seed() uint64 {
	n, _ := strconv.ParseUint(os.Getenv("GSTGPU_SOAK_SEED"), 10, 64)
	return n
}

// onEachDevice runs a test in a process of its own for each device under test. The elements find the device
// themselves, as in a program that knows nothing of us. Where the CPU is tested, so is the NVIDIA stand-in, which
// has the GPU's kinds of memory and checks how they are used.
func onEachDevice(t *testing.T, test func(t *testing.T, v device.Vendor), env ...string) {
	t.Parallel()
	env = append(env, fatalCriticals)
	for _, v := range devtest.Vendors(t) {
		t.Run(v.String(), func(t *testing.T) {
			t.Parallel()
			if pipetest.Alone(t, append([]string{"GST_GPU_VENDOR=" + v.String()}, env...)...) {
				test(t, v)
			}
		})
		if v == device.CPU {
			t.Run("stand-in", func(t *testing.T) {
				onStandIn(t, func(t *testing.T, _ *fakecuda.Driver) { test(t, device.NVIDIA) }, env...)
			})
		}
	}
}

func onStandIn(t *testing.T, test func(*testing.T, *fakecuda.Driver), env ...string) {
	t.Parallel()
	fakecuda.Run(t, test, append([]string{"GST_GPU_VENDOR=nvidia", fatalCriticals}, env...)...)
}

func raw(format string, width, height int) string {
	return fmt.Sprintf("video/x-raw,format=%s,width=%d,height=%d", format, width, height)
}

// poll waits until a condition holds, and ends the test on a hang.
func poll(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(min(time.Since(start)/8, 20*time.Millisecond)) {
		if time.Since(start) > patience {
			stacks := make([]byte, 1<<20)
			t.Fatalf("hung waiting for %s:\n%s", what, stacks[:runtime.Stack(stacks, true)])
		}
	}
}

// await is poll that also ends the test on a bus error.
func await(t *testing.T, p *pipetest.Pipeline, what string, done func() bool) {
	t.Helper()
	poll(t, what, func() bool { return len(p.Messages("error")) > 0 || done() })
	if errs := p.Messages("error"); len(errs) > 0 {
		t.Fatalf("waiting for %s: %+v", what, errs)
	}
}

// flow waits until more frames have reached each sink.
func flow(t *testing.T, p *pipetest.Pipeline, more int, sinks ...string) {
	t.Helper()
	for _, sink := range sinks {
		pad := p.Pad(sink + ".sink")
		target := frames(pad) + more
		await(t, p, "frames at "+sink, func() bool { return frames(pad) >= target })
	}
}

func expectNothingLeft(t *testing.T, when string) {
	t.Helper()
	if live := stats.Now(); live != (stats.Live{}) {
		t.Fatalf("%s, there is still %+v", when, live)
	}
}

// expectNoLeaks needs the leak tracer, and every pipeline closed.
func expectNoLeaks(t *testing.T) {
	t.Helper()
	// A task's thread holds it for a moment after the pipeline has gone.
	for start := time.Now(); liveObjects() != "" && time.Since(start) < 5*time.Second; {
		time.Sleep(10 * time.Millisecond)
	}
	if leaked := liveObjects(); leaked != "" {
		t.Errorf("GStreamer's leak tracer sees:\n%s", leaked)
	}
}

// usage is what the process holds.
type usage struct {
	ResidentKiB, Threads, Descriptors int
	Live                              stats.Live
}

func measure(t *testing.T) usage {
	t.Helper()
	runtime.GC() // a sync.Pool lets go of its contents only at the second collection
	debug.FreeOSMemory()
	trimHeap()
	status, err := os.ReadFile("/proc/self/status")
	check(t, err)
	field := func(name string) int {
		n, err := strconv.Atoi(string(regexp.MustCompile(name + `:\s*(\d+)`).FindSubmatch(status)[1]))
		check(t, err)
		return n
	}
	descriptors, err := os.ReadDir("/proc/self/fd")
	check(t, err)
	return usage{ResidentKiB: field("VmRSS"), Threads: field("Threads"), Descriptors: len(descriptors), Live: stats.Now()}
}
