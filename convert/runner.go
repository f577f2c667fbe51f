package convert

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
)

// keptPrograms is how many programs a runner holds loaded, so that going back to one is free.
const keptPrograms = 8

type loaded struct {
	code    code
	module  *device.Module
	kernels map[string]*device.Kernel
}

// Runner runs work on one device. It is not safe for concurrent use.
type Runner struct {
	device *device.Device
	// load and schedule are the device's way of doing a job.
	load     func(rtc.Program) (*device.Module, error)
	schedule func(c code, s *step, processors int) (kernel string)

	programs []*loaded // the last used is last
	job      *job
	kernel   *device.Kernel
	list     *device.Buffer // the layers of a scene or a batch
	stream   device.StreamHandle
}

// NewRunner returns a runner with no work. The device must stay open until the runner is closed.
func NewRunner(d *device.Device) *Runner {
	r := &Runner{device: d, load: d.Load, schedule: code.scheduleGPU}
	if d.Info().Vendor == device.CPU {
		r.schedule = code.scheduleCPU
	}
	return r
}

func lower(w Work) (*job, error) {
	if w == nil {
		return nil, errors.New("no work was given")
	}
	return w.lower()
}

// Prepare makes w the work that Run does, compiling it if need be. On an error the earlier work stays.
func (r *Runner) Prepare(w Work) error {
	j, err := lower(w)
	if err != nil {
		return err
	}
	var name string
	for _, s := range j.steps {
		name = r.schedule(j.code, s, r.device.Info().Processors)
	}
	if j.code.mode.listsLayers() {
		if err := r.reserve(len(layerBytes(j.steps[0].layers))); err != nil {
			return err
		}
	}
	kernel, err := r.find(j.code, name)
	if err != nil {
		return err
	}
	r.job, r.kernel = j, kernel
	return nil
}

// find gives a kernel of a program, loading the program if need be.
func (r *Runner) find(c code, name string) (*device.Kernel, error) {
	i := slices.IndexFunc(r.programs, func(p *loaded) bool { return p.code.equal(c) })
	if i < 0 {
		if len(r.programs) == keptPrograms {
			if err := errors.Join(r.drain(), r.programs[0].module.Close()); err != nil {
				return nil, err
			}
			r.programs = slices.Delete(r.programs, 0, 1)
		}
		module, err := r.load(c.program())
		if err != nil {
			return nil, err
		}
		// It goes in first place until it is known to work, so that the one in use stays last.
		i, r.programs = 0, slices.Insert(r.programs, 0, &loaded{c, module, map[string]*device.Kernel{}})
	}
	p := r.programs[i]
	if p.kernels[name] == nil {
		kernel, err := p.module.Kernel(name)
		if err != nil {
			return nil, err
		}
		p.kernels[name] = kernel
	}
	r.programs = append(slices.Delete(r.programs, i, i+1), p)
	return p.kernels[name], nil
}

// reserve makes the list of layers at least size bytes long.
func (r *Runner) reserve(size int) error {
	if size == 0 || r.list != nil && r.list.Size() >= size {
		return nil
	}
	list, err := r.device.Alloc(2 * size)
	if err != nil {
		return err
	}
	if list, r.list = r.list, list; list == nil {
		return nil
	}
	return errors.Join(r.drain(), list.Free())
}

// drain waits for what Run has queued.
func (r *Runner) drain() error {
	if r.stream == 0 {
		return nil
	}
	s := r.device.WrapStream(r.stream)
	r.stream = 0
	return s.Sync()
}

// Run queues the work on s and does not wait for it, unless s is not the stream of the last Run.
// Input and output must not overlap.
func (r *Runner) Run(s *device.Stream, out Planes, in ...Planes) error {
	j := r.job
	if j == nil {
		return errors.New("nothing to run: call Prepare first")
	}
	if len(in) != len(j.in) {
		return fmt.Errorf("the work has %d inputs, but %d were given", len(j.in), len(in))
	}
	if j.code.mode.isTensor() {
		out = j.out.packed(out)
	}
	if err := j.out.check(&out); err != nil {
		return fmt.Errorf("output: %w", err)
	}
	if s.Handle() != r.stream {
		// Work on one stream at a time lets every run share the list of layers.
		if err := r.drain(); err != nil {
			return err
		}
		r.stream = s.Handle()
	}
	for _, st := range j.steps {
		if err := r.runStep(s, st, &out, in); err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) runStep(s *device.Stream, st *step, out *Planes, in []Planes) error {
	st.args.aligned = st.out.bind(&st.args.out, out)
	for i, f := range st.feeds {
		if err := r.job.in[f.input].check(&in[f.input]); err != nil {
			return fmt.Errorf("input %d: %w", f.input, err)
		}
		st.layers[i].aligned = f.view.bind(&st.layers[i].planes, &in[f.input])
	}
	if !r.job.code.mode.listsLayers() {
		st.args.layer = st.layers[0]
	} else if list := layerBytes(st.layers); len(list) > 0 {
		st.args.layers = r.list.Pointer()
		if err := s.Upload(st.args.layers, list, device.Rows{Bytes: len(list), Count: 1, DstPitch: len(list), SrcPitch: len(list)}); err != nil {
			return err
		}
	}
	return s.Launch(r.kernel, st.launch)
}

// Close waits for queued work and frees the kernels.
func (r *Runner) Close() error {
	errs := []error{r.drain()}
	for _, p := range r.programs {
		errs = append(errs, p.module.Close())
	}
	if r.list != nil {
		errs = append(errs, r.list.Free())
	}
	r.programs, r.job, r.kernel, r.list = nil, nil, nil, nil
	return errors.Join(errs...)
}
