package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/bench/worker"
)

// A family is a set of GPU elements: ours, or one of the peers'.
type family struct{ prefix, memory string }

var (
	gpuFamily  = family{"gpu", "GPUMemory"}
	cudaFamily = family{"cuda", "CUDAMemory"}
	hipFamily  = family{"hip", "HIPMemory"}
)

func (f family) name() string {
	if f == gpuFamily {
		return "ours"
	}
	return f.prefix
}

// expand fills in a pipeline in which @ starts an element's name and DEVICE stands for the caps of device memory.
func (f family) expand(pipeline string) string {
	return strings.NewReplacer("@", f.prefix, "DEVICE", "video/x-raw(memory:"+f.memory+")").Replace(pipeline)
}

// An entrant is a job and the worker that does it.
type entrant struct {
	name string
	host *host
	job  worker.Job
}

// A pace is how many frames make a run, and how many runs a figure.
type pace struct{ frames, runs int }

// A session holds the workers of one run.
type session struct {
	device   *device.Device
	ceilings ceilings
	// ours and peer are the commands of the workers with and without our elements.
	ours, peer []string
	// baseline is the folder of the CPU rows' peers.
	baseline string
	patience time.Duration
	quick    bool
	hosts    map[string]*host
}

// families gives ours and then the peers that can run on the device.
func (s *session) families() []family {
	switch s.device.Info().Vendor {
	case device.NVIDIA:
		return []family{gpuFamily, cudaFamily, hipFamily}
	case device.AMD:
		return []family{gpuFamily, hipFamily}
	}
	return []family{gpuFamily}
}

// host gives the worker of that name, which lasts for the session.
func (s *session) host(name string, command []string, env ...string) *host {
	if s.hosts[name] == nil {
		s.hosts[name] = &host{command: command, env: env}
	}
	return s.hosts[name]
}

func (s *session) vendorVariable() string { return "GST_GPU_VENDOR=" + s.device.Info().Vendor.String() }

func (s *session) familyHost(f family) *host {
	if f == gpuFamily {
		return s.host(f.name(), s.ours, s.vendorVariable())
	}
	return s.host(f.name(), s.peer)
}

// baselineHost runs the distribution's libraries in place of those that the rest was built with.
func (s *session) baselineHost(name string) *host {
	return s.host(name, s.peer,
		"LD_LIBRARY_PATH="+filepath.Join(s.baseline, "lib")+":"+os.Getenv("LD_LIBRARY_PATH"),
		"GST_PLUGIN_SYSTEM_PATH="+filepath.Join(s.baseline, "plugins"), "GST_PLUGIN_PATH=",
		"GST_REGISTRY="+filepath.Join(s.baseline, "registry.bin"), "GST_REGISTRY_FORK=no")
}

// entrant gives a family's version of a pipeline. The peers keep their context from one row to the next, as we do.
func (s *session) entrant(f family, p worker.Pipeline) entrant {
	p.Text = f.expand(p.Text)
	p.ShareContexts = f != gpuFamily
	// hipupload only stages a frame, and leaves the transfer to its first reader. Ours has queued it already.
	if p.Read == worker.ReadDevice && f == gpuFamily {
		p.Read = worker.ReadNone
	}
	return entrant{f.name(), s.familyHost(f), worker.Job{Pipeline: &p}}
}

// race times the same pipeline in every family.
func (s *session) race(p worker.Pipeline, at pace) (ours figure, peers []figure) {
	var entrants []entrant
	for _, f := range s.families() {
		entrants = append(entrants, s.entrant(f, p))
	}
	figures := s.time(at, entrants...)
	return figures[0], figures[1:]
}

// time readies the entrants together, since that is slow, and then times each while the others are idle.
// Each needs a host of its own.
func (s *session) time(at pace, entrants ...entrant) []figure {
	if s.quick {
		at = pace{min(at.frames, 4), min(at.runs, 2)}
	}
	errs := make([]error, len(entrants))
	together(len(entrants), func(i int) {
		_, errs[i] = entrants[i].host.ask(worker.Request{Open: &entrants[i].job}, s.patience)
	})
	figures := make([]figure, len(entrants))
	for i, e := range entrants {
		var reply worker.Reply
		if errs[i] == nil {
			reply, errs[i] = e.host.ask(worker.Request{Frames: at.frames, Runs: at.runs}, s.patience)
		}
		figures[i] = figure{Name: e.name, Samples: reply.Micros, Allocs: reply.Allocs, Warning: reply.Warning}
		if errs[i] != nil {
			figures[i] = failed(e.name, errs[i])
		}
	}
	together(len(entrants), func(i int) {
		if errs[i] != nil {
			return
		}
		if _, err := entrants[i].host.ask(worker.Request{}, s.patience); err != nil {
			figures[i].Warning = fmt.Sprint("on closing: ", err)
		}
	})
	return figures
}

func (s *session) close() {
	var all sync.WaitGroup
	for _, h := range s.hosts {
		all.Go(func() { _ = h.stop() })
	}
	all.Wait()
}

func together(n int, do func(i int)) {
	var all sync.WaitGroup
	for i := range n {
		all.Go(func() { do(i) })
	}
	all.Wait()
}
