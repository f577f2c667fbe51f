package bench

import (
	"cmp"
	"errors"
	"fmt"
	"os"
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

	isSpecial           bool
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
	// table is the file of a look, for gpulut.
	table string
}

// lanes is how many workers open their pipelines side by side. They then take turns to be timed.
var lanes = min(runtime.NumCPU(), 16)

func (w sweeper) lane(i int) *host {
	if w.onCPU {
		return w.host(fmt.Sprint("CPU lane ", i), w.ours, "GST_GPU_VENDOR=cpu", "GST_GPU_CPU_THREADS=1")
	}
	return w.host(fmt.Sprint("lane ", i), w.ours, w.vendorVariable())
}

func sweepOnDevice(s *session, id string) []result {
	return s.sweep(id, s.device.Info().Vendor == device.CPU)
}

func sweepOnCPU(s *session, id string) []result { return s.sweep(id, true) }

func (s *session) sweep(id string, onCPU bool) []result {
	defer s.close() // so many workers would be in the way of later rows
	table, err := writeTable()
	defer os.Remove(table)
	if err != nil {
		return []result{{ID: id, Ours: failed("ours", err)}}
	}
	w := sweeper{s, onCPU, table}
	all := slices.DeleteFunc(w.neighbourhoods(), func(n neighbourhood) bool { return s.only != nil && !s.only.MatchString(n.name) })
	if len(all) == 0 {
		return []result{{ID: id, Ours: failed("ours", errors.New("-only matches no part of the sweep"))}}
	}
	w.compile(all)
	var found findings
	for len(all) > 0 && !s.isLate() {
		// A round has whole neighbourhoods, so that neighbours are timed close together.
		cases, n := slices.Clone(all[0].cases), 1
		for ; n < len(all) && len(cases)+len(all[n].cases) <= lanes/2; n++ {
			cases = append(cases, all[n].cases...)
		}
		w.measure(cases)
		for _, hood := range all[:n] {
			w.confirm(hood)
			for _, line := range found.add(id, hood) {
				s.record(line)
			}
		}
		all = all[n:]
	}
	return found.summary(id, onCPU, len(all))
}

// compile fills the cache, with every lane busy, and learns which cases have a special kernel.
// Errors are left for when the cases are timed.
func (w sweeper) compile(all []neighbourhood) {
	// Neighbours mostly share their programs, so one lane takes them all.
	waiting := make(chan neighbourhood, len(all))
	for _, n := range all {
		waiting <- n
	}
	close(waiting)
	var busy sync.WaitGroup
	for i := range lanes {
		h := w.lane(i)
		busy.Go(func() {
			for n := range waiting {
				for _, c := range n.cases {
					p := c.pipeline
					p.Distinct = 1 + p.Behind
					if reply, _ := h.ask(worker.Request{Open: &worker.Job{Pipeline: &p}}, w.patience); reply.Special != "" {
						c.isSpecial = true
						_, _ = h.ask(worker.Request{Open: &worker.Job{Pipeline: &p, General: true}}, w.patience)
					}
				}
			}
			_, _ = h.ask(worker.Request{}, w.patience)
		})
	}
	busy.Wait()
}

func (w sweeper) measure(cases []*sweepCase) {
	var entrants []entrant
	var places []*figure
	enter := func(place *figure, name string, h *host, job worker.Job) {
		entrants, places = append(entrants, entrant{name, h, job}), append(places, place)
	}
	for _, c := range cases {
		enter(&c.ours, "ours", w.lane(len(entrants)), worker.Job{Pipeline: &c.pipeline})
	}
	for _, c := range cases {
		if c.isSpecial {
			enter(&c.general, "the general kernel", w.lane(len(entrants)), worker.Job{Pipeline: &c.pipeline, General: true})
		}
	}
	for i, c := range cases {
		if c.stock != nil {
			enter(&c.peer, "videoconvertscale", w.baselineHost(fmt.Sprint("ORC ", i)), worker.Job{Pipeline: c.stock})
		}
	}
	at, turns := pace{250, 1}, 3
	if w.onCPU {
		at, turns = pace{3, 1}, 5
	}
	for i, f := range w.timeInTurns(at, turns, entrants...) {
		if w.onCPU && f.ok() {
			// Now and then a short run is charged only a part of its processor time, so the lowest reading is not believed.
			f = f.onProcessor()
			f.Samples = slices.Sorted(slices.Values(f.Samples))[1:]
		}
		// The best run counts, since whatever else the machine does can only add to it.
		if f.ok() {
			f.Samples = []float64{slices.Min(append(f.Samples, places[i].Samples...))}
		}
		*places[i] = f
	}
}

// confirm times a neighbourhood again while something in it stands out, as that may only be a busy machine.
func (w sweeper) confirm(n neighbourhood) {
	tries := 1
	if w.onCPU {
		tries = 3
	}
	for range tries {
		var f findings
		if f.add("", n); len(f.cliffs)+len(f.losers)+len(f.slower) == 0 {
			return
		}
		w.measure(n.cases)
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
		if c.isSpecial {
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
