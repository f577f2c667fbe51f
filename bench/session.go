package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gstgpu/gstgpu/bench/worker"
	"github.com/gstgpu/gstgpu/device"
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
	// kernels is the folder of the shipped kernels.
	kernels string
	// python is the folder of the Python examples, and h264 the file that the rows decoded and resnet play, or empty.
	python, h264 string
	// against is the benchmark program of another commit, or empty.
	against  string
	patience time.Duration
	quick    bool
	// without names peers to leave out.
	without string
	// only picks parts of the sweep by name, unless it is nil.
	only *regexp.Regexp
	// deadline is when to start no more work, unless it is zero.
	deadline time.Time
	hosts    map[string]*host
	// record prints and saves a result. A row that takes long calls it as it goes, rather than returning them all.
	record func(result)
}

func (s *session) isLate() bool { return !s.deadline.IsZero() && time.Now().After(s.deadline) }

// families gives ours and then the peers that can run on the device.
func (s *session) families() []family {
	peers := map[device.Vendor][]family{device.NVIDIA: {cudaFamily, hipFamily}, device.AMD: {hipFamily}}[s.device.Info().Vendor]
	peers = slices.DeleteFunc(peers, func(f family) bool { return strings.Contains(s.without, f.prefix) })
	return append([]family{gpuFamily}, peers...)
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

// orcHost has the distribution's deinterlace, which is built with ORC, among the plugins that the rest was built with.
func (s *session) orcHost(name string) *host {
	return s.host(name, s.peer,
		"LD_LIBRARY_PATH="+os.Getenv("LD_LIBRARY_PATH")+":"+filepath.Join(s.baseline, "orc"),
		"GST_PLUGIN_PATH="+filepath.Join(s.baseline, "orc"), "GST_REGISTRY="+filepath.Join(s.baseline, name+".bin"))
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

// former times the pipeline with the elements of the commit that -against names, if it names one.
func (s *session) former(p worker.Pipeline, at pace) []figure {
	if s.against == "" {
		return nil
	}
	e := s.entrant(gpuFamily, p)
	e.name = "the release"
	e.host = s.host(e.name, []string{s.against, AsWorker}, s.vendorVariable())
	return s.time(at, e)
}

// race times the same pipeline in every family.
func (s *session) race(p worker.Pipeline, at pace) (ours figure, peers []figure) {
	figures := s.races([]worker.Pipeline{p}, at)[0]
	return figures[0], figures[1:]
}

// races is race for several pipelines, each with workers of its own, so that they all compile at once.
func (s *session) races(pipelines []worker.Pipeline, at pace) [][]figure {
	var entrants []entrant
	for lane, p := range pipelines {
		for _, f := range s.families() {
			e := s.entrant(f, p)
			if lane > 0 {
				e.host = s.host(fmt.Sprint(e.name, lane), e.host.command, e.host.env...)
			}
			entrants = append(entrants, e)
		}
	}
	return slices.Collect(slices.Chunk(s.time(at, entrants...), len(s.families())))
}

// paced shortens a pace for a run that only tries the rows.
func (s *session) paced(at pace) pace {
	if s.quick {
		return pace{min(at.frames, 4), min(at.runs, 2)}
	}
	return at
}

// time readies the entrants together, since that is slow, and then times each while the others are idle.
// Each needs a host of its own.
func (s *session) time(at pace, entrants ...entrant) []figure {
	return s.timeInTurns(at, 1, entrants...)
}

// timeInTurns goes round the entrants several times, so that a spell in which the machine is slow falls on them all.
func (s *session) timeInTurns(at pace, turns int, entrants ...entrant) []figure {
	at = s.paced(at)
	opened, errs := make([]worker.Reply, len(entrants)), make([]error, len(entrants))
	together(len(entrants), func(i int) {
		opened[i], errs[i] = entrants[i].host.ask(worker.Request{Open: &entrants[i].job}, s.patience)
	})
	figures := make([]figure, len(entrants))
	for turn := range turns * len(entrants) {
		i := turn % len(entrants)
		e, reply := entrants[i], worker.Reply{}
		if errs[i] == nil {
			reply, errs[i] = e.host.ask(worker.Request{Frames: at.frames, Runs: at.runs}, s.patience)
		}
		figures[i] = figure{
			Name: e.name, Samples: append(figures[i].Samples, reply.Micros...), CPU: append(figures[i].CPU, reply.CPU...),
			Allocs: reply.Allocs, Launches: reply.Launches, Special: opened[i].Special, Warning: reply.Warning,
		}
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
