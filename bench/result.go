package bench

import (
	"fmt"
	"slices"
)

// A report is one run of the benchmark.
type report struct {
	Command, Device, Processor string
	Ceilings                   ceilings
	Results                    []result
}

// A result is one line of the table. In every unit, less is better.
type result struct {
	ID, Work, Unit string
	Ours           figure
	// The ratio is against the best of Peers. Beside are only shown.
	Peers, Beside []figure `json:",omitempty"`
	// Floor is the least that the work could take, and Copy what its bytes take at the copy bandwidth.
	Floor, Copy float64 `json:",omitempty"`
	Target      target
	// Detail marks the lines that another line sums up.
	Detail bool `json:",omitempty"`
}

// A figure is one contender's samples, or why there are none.
type figure struct {
	Name    string
	Samples []float64
	// CPU is the processor time beside each sample, where that is a time.
	CPU []float64 `json:",omitempty"`
	// Special names the special kernel that ours used, if any.
	Special          string  `json:",omitempty"`
	Allocs, Launches float64 `json:",omitempty"`
	Warning, Error   string  `json:",omitempty"`
}

// A target is a ratio to reach, with a share of the copy bandwidth that also meets it, or else a figure or a multiple
// of the floor to stay within.
type target struct {
	Ratio, OrCopyShare, Floors float64  `json:",omitempty"`
	AtMost                     *float64 `json:",omitempty"`
}

func atMost(limit float64) target { return target{AtMost: &limit} }

func (t target) String() string {
	switch {
	case t.AtMost != nil:
		return fmt.Sprintf("≤ %g", *t.AtMost)
	case t.Floors > 0:
		return fmt.Sprintf("≤ %g× floor", t.Floors)
	case t.OrCopyShare > 0:
		return fmt.Sprintf("%g× or %.0f%% of copy", t.Ratio, 100*t.OrCopyShare)
	case t.Ratio > 0:
		return fmt.Sprintf("%.3g×", t.Ratio)
	}
	return ""
}

func failed(name string, err error) figure { return figure{Name: name, Error: err.Error()} }

func (f figure) ok() bool { return len(f.Samples) > 0 }

func (f figure) median() float64 { return quantile(f.Samples, 0.5) }

// spread is the range of the samples, as a share of their median.
func (f figure) spread() float64 { return (slices.Max(f.Samples) - slices.Min(f.Samples)) / f.median() }

// scaled gives the figure in another unit.
func (f figure) scaled(by float64) figure {
	f.Samples, f.CPU = slices.Clone(f.Samples), slices.Clone(f.CPU)
	for i := range f.Samples {
		f.Samples[i] *= by
	}
	for i := range f.CPU {
		f.CPU[i] *= by
	}
	return f
}

// onProcessor gives the figure of the processor time.
func (f figure) onProcessor() figure {
	f.Samples, f.CPU = f.CPU, nil
	return f
}

// counting gives the figure of something else that was counted in the same runs.
func (f figure) counting(n float64) figure {
	if f.ok() {
		f.Samples, f.CPU = []float64{n}, nil
	}
	return f
}

func (f figure) named(name string) figure {
	f.Name = name
	return f
}

// quantile interpolates between the two nearest samples.
func quantile(samples []float64, q float64) float64 {
	s := slices.Sorted(slices.Values(samples))
	at := q * float64(len(s)-1)
	i := int(at)
	return s[i] + (s[min(i+1, len(s)-1)]-s[i])*(at-float64(i))
}

// best gives the least median among the peers that ran.
func (r result) best() (median float64, ok bool) {
	for _, p := range r.Peers {
		if p.ok() && (!ok || p.median() < median) {
			median, ok = p.median(), true
		}
	}
	return median, ok
}

// ratio says how many times better than the best peer we are.
func (r result) ratio() (float64, bool) {
	best, ok := r.best()
	if !ok || !r.Ours.ok() || r.Ours.median() <= 0 {
		return 0, false
	}
	return best / r.Ours.median(), true
}

type verdict string

const (
	met       verdict = "met"
	missed    verdict = "missed"
	noPeer    verdict = "no peer ran"
	didNotRun verdict = "failed"
	noTarget  verdict = ""
)

func (r result) verdict() verdict {
	t := r.Target
	ratio, compared := r.ratio()
	switch {
	case !r.Ours.ok():
		return didNotRun
	case t.AtMost != nil && r.Ours.median() <= *t.AtMost, r.Ours.median() <= t.Floors*r.Floor && t.Floors > 0:
		return met
	case t.AtMost != nil, t.Floors > 0:
		return missed
	case t.Ratio == 0:
		return noTarget
	case compared && ratio >= t.Ratio, t.OrCopyShare > 0 && r.Copy/r.Ours.median() >= t.OrCopyShare:
		return met
	case !compared:
		return noPeer
	}
	return missed
}
