package soak

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/fakecuda"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

// ourErrors leaves out the reports of sources and queues that downstream has failed, which follow any element's error.
func ourErrors(p *pipetest.Pipeline) []pipetest.Message {
	return slices.DeleteFunc(p.Messages("error"), func(m pipetest.Message) bool {
		return strings.HasPrefix(m.Source, "videotestsrc") || strings.HasPrefix(m.Source, "queue")
	})
}

// sweep injects faults and tallies what came of them.
type sweep struct {
	t                  *testing.T
	driver             *fakecuda.Driver
	digest             uint32 // of the job's output, where it is known
	struck             map[string]int
	reported, absorbed int
}

// A fault needs no error if every frame still arrives unchanged, as when it strikes a call that frees something, or
// a map that GStreamer tries again. The stand-in's kernels do nothing, so a failed launch would not show that way.
const launch = "cuLaunchKernel"

// strike runs a job with one call failing, and gives that call's name, or "" if the job made too few.
func (s *sweep) strike(job job, call string, nth int, fault fakecuda.Fault) string {
	t := s.t
	p := newJob(t, job, jobFrames)
	keepMessages(p.Bin())
	s.driver.Fail(call, nth, fault)
	if request(p.Bin(), playing) == nil {
		poll(t, fmt.Sprintf("the end after call %d failed", nth), func() bool { return len(p.Messages("eos"))+len(p.Messages("error")) > 0 })
	}
	whole := frames(p.Pad("sink.sink")) == job.outputs() && len(p.Messages("eos")) == 1 && (s.digest == 0 || digest(p.Pad("sink.sink")) == s.digest)
	check(t, request(p.Bin(), null))
	errs := ourErrors(p)
	p.Close()
	call = strings.TrimSuffix(s.driver.Failed(), "_v2")
	s.driver.Heal()

	when := fmt.Sprintf("after call %d, %s, gave %+v", nth, call, fault)
	switch {
	case call == "" && (!whole || len(errs) > 0):
		t.Fatalf("with no fault: %+v", errs)
	case call == "":
	case len(errs) == 1 && strings.Contains(errs[0].Text, fmt.Sprintf("(%d)", fault.Result)):
		s.reported++
	case len(errs) == 0 && whole && call != launch:
		s.absorbed++
	default:
		t.Errorf("%s: want one error with the cause, got %d (all frames: %v): %.90v", when, len(errs), whole, errs)
	}
	if call != "" {
		s.struck[call]++
	}
	expectNothingLeft(t, when)
	live := s.driver.Live(0)
	if live.Contexts, live.Streams = 0, 0; live != (fakecuda.Live{}) { // Those two are kept for the process.
		t.Fatalf("%s, the driver still has %+v", when, live)
	}
	return call
}

func (s *sweep) log() {
	s.t.Logf("%d faults injected, %d reported and %d harmless, in %d functions: %v",
		s.reported+s.absorbed, s.reported, s.absorbed, len(s.struck), slices.Sorted(maps.Keys(s.struck)))
}

func TestEachDriverCallFails(t *testing.T) {
	t.Parallel()
	for _, job := range allJobs() {
		faults := []fakecuda.Fault{fakecuda.OutOfMemory, fakecuda.DeviceLost, fakecuda.LaunchFailure}
		basic := slices.Contains(basicJobs, job)
		// A model runs on a thread of its own, so its faults take another way to the bus.
		if !basic && job.name != "boxes" {
			faults = faults[:count(1, len(faults))]
		}
		t.Run(job.name, func(t *testing.T) {
			onStandIn(t, func(t *testing.T, driver *fakecuda.Driver) {
				s := &sweep{t: t, driver: driver, struck: map[string]int{}}
				for _, fault := range faults {
					s.digest = finish(t, job)
					for nth := 1; s.strike(job, "", nth, fault) != ""; nth++ {
						// Each strike is a new pipeline too, so the longer jobs have a clean run only now and then.
						if (basic || nth%8 == 0) && finish(t, job) != s.digest {
							t.Errorf("after call %d gave %+v, a new pipeline's output differs", nth, fault)
						}
					}
				}
				if s.struck["cuMemAlloc"] == 0 || s.struck[launch] == 0 && job.name != "copy" {
					t.Errorf("the faults missed the work: %v", s.struck)
				}
				s.log()
			})
		})
	}
}

// These calls are made once in a process, and again only if they failed.
func TestEachStartUpCallFails(t *testing.T) {
	onStandIn(t, func(t *testing.T, driver *fakecuda.Driver) {
		s := &sweep{t: t, driver: driver, struck: map[string]int{}}
		for nth := 1; s.struck["cuDevicePrimaryCtxRetain"] == 0; nth++ {
			if s.strike(basicJobs[0], "", nth, fakecuda.OutOfMemory) == "" {
				t.Fatal("the primary context was never retained")
			}
		}
		for _, nth := range []int{1, 2, 2} { // Each pass leaves the streams that it made to the next.
			if s.strike(basicJobs[0], "cuStreamCreate", nth, fakecuda.OutOfMemory) == "" {
				t.Error("no stream was made")
			}
		}
		finish(t, basicJobs[0])
		s.log()
	})
}

func TestLostDeviceIsReportedAgainAfterARestart(t *testing.T) {
	onStandIn(t, func(t *testing.T, driver *fakecuda.Driver) {
		p := newJob(t, basicJobs[0], jobFrames)
		driver.Fail(launch, 1, fakecuda.DeviceLost)
		for range 2 {
			p.Play()
			p.Failure("device lost", "restart the process")
			p.Stop()
		}
	})
}

// memoryCap is the device memory that is left to the pipelines.
const memoryCap = 128 << 20

// Each of these needs more than the cap: for one frame, for its earlier frames, and for a batch.
var outgrowing = []string{
	"gpuconvertscale ! video/x-raw(memory:GPUMemory),format=RGBA,width=8192,height=8192 ! gpuscale ! video/x-raw,width=80,height=60",
	"gpuscale ! video/x-raw(memory:GPUMemory),width=2048,height=2048 ! " + recall(64) + " ! gpuscale ! video/x-raw,width=80,height=60",
	"gpuinfer model=app:" + anySize + " width=8192 height=8192",
}

// outgrowCap fills the device up to the cap with ordinary allocations, and asks for what cannot fit.
func outgrowCap(t *testing.T, d *device.Device) {
	finish(t, basicJobs[0])
	free, _, err := d.Memory()
	check(t, err)
	var ballast []*device.Buffer
	for chunk := 1 << 30; chunk >= 2<<20; {
		left, _, err := d.Memory()
		check(t, err)
		if left-int64(chunk) < memoryCap {
			chunk /= 2
		} else if b, err := d.Alloc(chunk); errors.Is(err, device.ErrOutOfMemory) {
			chunk /= 2
		} else {
			check(t, err)
			ballast = append(ballast, b)
		}
	}
	for _, text := range outgrowing {
		p := newJob(t, job{text: text}, 100)
		p.Play()
		p.Failure("out of memory")
		if errs := ourErrors(p); len(errs) != 1 {
			t.Errorf("%s: want one error, got %+v", text, errs)
		}
		p.Close()
	}
	finish(t, basicJobs[0])
	for _, b := range ballast {
		check(t, b.Free())
	}
	after, _, err := d.Memory()
	check(t, err)
	t.Logf("free device memory: %d MiB before, %d MiB under the cap, %d MiB after", free>>20, memoryCap>>20, after>>20)
}

func TestOutOfMemoryUnderACap(t *testing.T) {
	for _, v := range devtest.Vendors(t) {
		if v == device.CPU {
			t.Run("stand-in", func(t *testing.T) {
				onStandIn(t, func(t *testing.T, driver *fakecuda.Driver) {
					driver.Set(fakecuda.MemoryLimit, memoryCap+8<<20)
					outgrowCap(t, devtest.Open(t, device.NVIDIA))
				})
			})
		} else if soaking { // This takes the whole card, so it is not parallel, and not for a run beside other packages.
			t.Run(v.String(), func(t *testing.T) {
				if pipetest.Alone(t, "GST_GPU_VENDOR="+v.String(), fatalCriticals) {
					outgrowCap(t, devtest.Open(t, v))
				}
			})
		}
	}
}
