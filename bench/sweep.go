package bench

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/gstgpu/gstgpu/bench/worker"
	"github.com/gstgpu/gstgpu/device"
)

// The sweep times many cases that no row was tuned for, and reports those that stand out. sweep_cases.go lists them.

const (
	// cliff is how many times a neighbour's cost for each byte a case may have.
	cliff = 1.5
	// noise is how much slower than the general kernel a special one may seem before it is reported.
	noise = 1.1
)

// sweeps take minutes, so they run only when they are named.
var sweeps = []row{
	{"sweep", "Look for cliffs on the device", "", sweepOnDevice},
	{"sweep-cpu", "Look for cliffs on one thread of the CPU device", "", sweepOnCPU},
}

// A sweepCase is one pipeline of ours, and what the sweep found of it.
type sweepCase struct {
	name     string
	pipeline worker.Pipeline
	// bytes is the size of a frame's input and output.
	bytes int
	// doesLess says that the case may rightly be cheaper than its neighbours, so they are not held to it.
	doesLess bool
	// stock is the same work by videoconvertscale, if it can do it.
	stock *worker.Pipeline

	ours, general, peer figure
}

// A neighbourhood is cases that should cost much the same for each byte.
type neighbourhood struct {
	name  string
	cases []*sweepCase
}

// sweeper runs the sweep on one device.
type sweeper struct {
	*session
	onCPU bool
	// lanes are workers. They open their pipelines side by side, and take turns to be timed.
	lanes []*host
}

func sweepOnDevice(s *session, id string) []result {
	return s.sweep(id, s.device.Info().Vendor == device.CPU)
}

func sweepOnCPU(s *session, id string) []result { return s.sweep(id, true) }

func (s *session) sweep(id string, onCPU bool) []result {
	w, env := sweeper{session: s, onCPU: onCPU}, []string{s.vendorVariable()}
	if onCPU {
		env = []string{"GST_GPU_VENDOR=cpu", "GST_GPU_CPU_THREADS=1"}
	}
	for range min(runtime.NumCPU(), 16) {
		h := &host{command: s.ours, env: env}
		defer func() { _ = h.stop() }()
		w.lanes = append(w.lanes, h)
	}
	all := slices.DeleteFunc(w.neighbourhoods(), func(n neighbourhood) bool { return s.only != nil && !s.only.MatchString(n.name) })
	if len(all) == 0 {
		return []result{{ID: id, Ours: failed("ours", errors.New("-only matches no part of the sweep"))}}
	}
	w.compile(all)
	var found findings
	for len(all) > 0 && !s.isLate() {
		// A round has whole neighbourhoods, so that neighbours are timed close together.
		var cases []*sweepCase
		n := 0
		for ; n < len(all) && len(cases) < len(w.lanes); n++ {
			cases = append(cases, all[n].cases...)
		}
		w.measure(cases)
		for _, hood := range all[:n] {
			for _, line := range found.add(id, hood) {
				s.record(line)
			}
		}
		all = all[n:]
	}
	return found.summary(id, onCPU, len(all))
}

// compile fills the cache, with every lane busy. Errors are left for when the cases are timed.
func (w sweeper) compile(all []neighbourhood) {
	// Neighbours mostly share their programs, so one lane takes them all.
	waiting := make(chan neighbourhood, len(all))
	for _, n := range all {
		waiting <- n
	}
	close(waiting)
	var lanes sync.WaitGroup
	for _, h := range w.lanes {
		lanes.Go(func() {
			for n := range waiting {
				for _, c := range n.cases {
					p := c.pipeline
					p.Distinct = 1
					if reply, _ := h.ask(worker.Request{Open: &worker.Job{Pipeline: &p}}, w.patience); reply.Special != "" {
						_, _ = h.ask(worker.Request{Open: &worker.Job{Pipeline: &p, General: true}}, w.patience)
					}
				}
			}
			_, _ = h.ask(worker.Request{}, w.patience)
		})
	}
	lanes.Wait()
}

func (w sweeper) measure(cases []*sweepCase) {
	at := pace{300, 3}
	if w.onCPU {
		at = pace{4, 5}
	}
	// cost keeps the best run, since whatever else the machine does can only add to it.
	cost := func(f figure) figure {
		if w.onCPU {
			f = f.onProcessor()
		}
		if f.ok() {
			f.Samples = []float64{slices.Min(f.Samples)}
		}
		return f
	}
	inLanes := func(cases []*sweepCase, general bool, put func(*sweepCase, figure)) {
		for some := range slices.Chunk(cases, len(w.lanes)) {
			var entrants []entrant
			for i, c := range some {
				entrants = append(entrants, entrant{"ours", w.lanes[i], worker.Job{Pipeline: &c.pipeline, General: general}})
			}
			for i, f := range w.time(at, entrants...) {
				put(some[i], cost(f))
			}
		}
	}
	inLanes(cases, false, func(c *sweepCase, f figure) { c.ours = f })
	special := slices.DeleteFunc(slices.Clone(cases), func(c *sweepCase) bool { return c.ours.Special == "" })
	inLanes(special, true, func(c *sweepCase, f figure) { c.general = f.named("the general kernel") })
	for _, c := range cases {
		if c.stock != nil {
			c.peer = cost(w.time(pace{2, 3}, entrant{"videoconvertscale", w.baselineHost("ORC"), worker.Job{Pipeline: c.stock}})[0])
		}
	}
}

func (c *sweepCase) picosAByte() figure { return c.ours.scaled(1e6 / float64(c.bytes)) }

// findings are the lines of the cases that stand out.
type findings struct {
	cases                  int
	cliffs, losers, slower []result
	// unmeasured is why some comparison with videoconvertscale could not be made.
	unmeasured error
}

// add judges a neighbourhood that has been timed, and gives a line of detail for each case.
func (f *findings) add(id string, n neighbourhood) (details []result) {
	timed := slices.DeleteFunc(slices.Clone(n.cases), func(c *sweepCase) bool { return !c.ours.ok() || c.doesLess })
	for _, c := range n.cases {
		f.cases++
		line := result{ID: fmt.Sprint(id, "-", f.cases), Work: n.name + ": " + c.name, Unit: microsAFrame, Ours: c.ours}
		if c.ours.Special != "" {
			line.Work += " (" + c.ours.Special + ")"
		}
		detail := line
		detail.Detail = true
		// keep notes the line if ours is worse than the other figure by more than is allowed.
		keep := func(list *[]result, line result, other figure, allowed float64) {
			line.Peers, line.Target = []figure{other}, target{Ratio: 1 / allowed}
			if line.verdict() == missed {
				*list = append(*list, line)
			}
		}
		if c.stock != nil {
			detail.Peers = []figure{c.peer}
			keep(&f.slower, line, c.peer, 1)
			if !c.peer.ok() {
				f.unmeasured = errors.New(c.peer.Error)
			}
		}
		if c.ours.Special != "" {
			detail.Beside = []figure{c.general}
			keep(&f.losers, line, c.general, noise)
		}
		if c.ours.ok() && len(timed) > 0 {
			cheapest := slices.MinFunc(timed, func(a, b *sweepCase) int { return cmp.Compare(a.picosAByte().median(), b.picosAByte().median()) })
			line.Unit, line.Ours = "ps a byte", c.picosAByte()
			keep(&f.cliffs, line, cheapest.picosAByte().named(cheapest.name), cliff)
		}
		details = append(details, detail)
	}
	return details
}

// summary gives each kind of finding, followed by their count. untimed is the neighbourhoods that there was no time for.
func (f *findings) summary(id string, onCPU bool, untimed int) (lines []result) {
	count := func(suffix, what string, found []result, err error) {
		total := result{
			ID: id + "-" + suffix, Work: fmt.Sprintf("Of %d cases, %s", f.cases, what), Unit: "cases", Target: atMost(0),
			Ours: figure{Name: "ours", Samples: []float64{float64(len(found))}},
		}
		if untimed > 0 {
			total.Ours.Warning = fmt.Sprintf("the time was up with %d neighbourhoods to go", untimed)
		}
		if err != nil {
			total.Ours = failed("videoconvertscale", err)
		}
		lines = append(append(lines, found...), total)
	}
	count("cliffs", fmt.Sprintf("those over %g times a neighbour's cost for each byte", cliff), f.cliffs, nil)
	count("special", "those whose special kernel loses to the general one", f.losers, nil)
	if onCPU {
		count("slower", "those slower than videoconvertscale", f.slower, f.unmeasured)
	}
	return lines
}
