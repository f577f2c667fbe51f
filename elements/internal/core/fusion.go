package core

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/report"
)

const fuseVariable = "GST_GPU_FUSE"

func fusionAllowed() (bool, error) {
	text := strings.TrimSpace(os.Getenv(fuseVariable))
	if text == "" {
		return true, nil
	}
	allowed, err := strconv.ParseBool(text)
	if err != nil {
		return false, report.Settings.Wrap(fmt.Errorf("%s is %q: set it to 0 or 1", fuseVariable, text))
	}
	return allowed, nil
}

// fusion joins an output's task with the tasks of elements upstream that have promised its input frames (see promise.go).
type fusion struct {
	programs
	// failure is why a fused program could not be had. The elements then work apart until there are new caps.
	failure error

	// links has the chain of promises behind each input of the current frame, input after input. Each chain starts with the
	// nearest element upstream. ends[i] is the index in links just past the chain of input i.
	links []promiseCopy
	ends  []int

	plan plan
	said string // what the log was last told
}

// plan is how some tasks are joined. Frames with the same tasks share one.
type plan struct {
	last  *task
	tasks []*task // of the links
	ends  []int

	// taken counts, for each input, the links whose work is in joined. If all those links are plain copies, they add no work,
	// and joined is the same task as last.
	taken  []int
	joined *task
	text   string
}

// trace follows the promises behind an input. It appends them to links and returns them, valid until release is called. It also
// reports whether the real frame at the far end of the chain is on the device.
func (f *fusion) trace(in read) (links []promiseCopy, onDevice bool) {
	first := len(f.links)
	for in.buffer != nil && in.marks == nil {
		in.port.Expect(&in.form)
		survey := in.port.Survey(in.buffer)
		maker, promised := survey.Maker.(*Output)
		if onDevice = survey.OnDevice; !promised {
			break
		}
		l, ok := maker.link(&survey.Blank)
		if !ok {
			break
		}
		f.links = append(f.links, l)
		in.buffer, in.form = l.buffer, l.form
	}
	f.ends = append(f.ends, len(f.links))
	return f.links[first:], onDevice
}

func (f *fusion) release() {
	for i := range f.links {
		gpumem.Drop(f.links[i].buffer)
	}
	f.links, f.ends = f.links[:0], f.ends[:0]
}

// linksOf returns the chain of links behind one input.
func (f *fusion) linksOf(input int) []promiseCopy {
	if input == 0 {
		return f.links[:f.ends[0]]
	}
	return f.links[f.ends[input-1]:f.ends[input]]
}

// fuse joins t with as much promised work from upstream as it can, and changes reads to read the inputs of that work instead.
// It returns the programs that do the joined work, or nil if only t itself is to be run.
func (out *Output) fuse(reads []read, t *task) (*programs, error) {
	f, r := &out.fusion, out.runtime
	// A plain copy to the host is not fused. It would save no launch, and would need a device frame of its own to copy from,
	// while the one allocated upstream went unused.
	if !r.fuses || f.failure != nil || t.work == nil && out.staged {
		return nil, nil
	}
	for _, in := range reads {
		f.trace(in)
	}
	if len(f.links) == 0 {
		return nil, nil
	}
	if !f.planFits(t) {
		f.replan(t)
	}
	var chosen *programs
	if f.plan.joined != t {
		load := f.load
		if r.live.Load() {
			load = f.tryLoad
		}
		switch err := load(f.plan.joined); {
		case errors.Is(err, errInterrupted):
			return nil, err
		case errors.Is(err, ErrCompiling):
			f.say("not fused until the fused kernel is compiled")
			return nil, nil
		case err != nil:
			// If an element is at fault, it meets the same error in its own program, and reports it under its own name.
			f.failure = err
			f.say(fmt.Sprintf("not fused, as the fused kernel failed: %v", err))
			return nil, nil
		}
		chosen = &f.programs
	}
	f.say(f.plan.text)
	for i, n := range f.plan.taken {
		if n > 0 {
			l := &f.linksOf(i)[n-1]
			reads[i].buffer, reads[i].form = l.buffer, l.form
		}
	}
	return chosen, nil
}

func (f *fusion) say(text string) {
	if text != f.said {
		f.said = text
		report.Infof(f.runtime.el, "%s", text)
	}
}

func (f *fusion) planFits(t *task) bool {
	return f.plan.last == t && slices.Equal(f.plan.ends, f.ends) &&
		slices.EqualFunc(f.plan.tasks, f.links, func(t *task, l promiseCopy) bool { return t == l.task })
}

// replan makes a new plan. For each input it joins the promised tasks to last, starting with the nearest element upstream, and
// stops at the first that cannot be fused.
func (f *fusion) replan(last *task) {
	p := plan{last: last, ends: slices.Clone(f.ends), joined: last}
	for _, l := range f.links {
		p.tasks = append(p.tasks, l.task)
	}
	var names, refusals []string
	for input := range f.ends {
		taken, first := 0, len(names)
		for _, l := range f.linksOf(input) {
			joined, err := join(l.task, p.joined, input)
			if err != nil {
				refusals = append(refusals, fmt.Sprintf("not fused with %s: %v", l.maker.runtime.name(), err))
				break
			}
			p.joined, names = joined, slices.Insert(names, first, l.maker.runtime.name())
			taken++
		}
		p.taken = append(p.taken, taken)
	}
	if len(names) > 0 {
		refusals = slices.Insert(refusals, 0, fmt.Sprintf("fused into one launch: %s, %s", strings.Join(names, ", "), f.runtime.name()))
	}
	p.text = strings.Join(refusals, "; ")
	f.plan = p
}

// join returns a task that runs first, and then runs next with first's result as the given input.
func join(first, next *task, input int) (*task, error) {
	switch {
	case first.work == nil:
		return next, nil
	case next.work == nil:
		return first, nil
	}
	work, err := convert.Fuse(first.work, next.work, input)
	return &task{work}, err
}
