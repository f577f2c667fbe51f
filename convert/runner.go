package convert

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gstgpu/gstgpu/device"
)

// Runner runs work on one device. It is not safe for concurrent use.
type Runner struct {
	device   *device.Device
	onHost   bool // the host's schedule rather than the GPU's
	programs programs

	job *job
	// general does the job on any frames. fast, when set, does it faster, but on a GPU needs aligned inputs.
	general, fast []*step
	list          *device.Buffer // the layers of a scene or a batch
	stream        device.StreamHandle
}

// NewRunner returns a runner with no work. The device must stay open until the runner is closed.
func NewRunner(d *device.Device) *Runner {
	r := &Runner{device: d, onHost: d.Info().Vendor == device.CPU}
	r.programs = programs{load: d.Load, drain: r.drain}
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
	if j.code.mode.listsLayers() {
		if err := r.reserve(len(layerBytes(j.steps[0].layers))); err != nil {
			return err
		}
	}
	direct, isDirect := j.directCode(r.onHost)
	general, known := tilesKernel, r.programs.holds(j.code)
	if isDirect && direct.ratio == sameSize && !r.onHost {
		general = directKernel
	}
	steps, err := r.schedule(j, j.code, general)
	if err != nil {
		return err
	}
	// Whatever goes wrong with a faster kernel, the general one does the work.
	var fast []*step
	// An extra is worth compiling along with the rest, but not worth a stall when only sizes change.
	if isDirect && direct.extra != notExtra && (!known || r.programs.holds(direct)) {
		if fast, _ = r.schedule(j, direct, directKernel); fast != nil && fast[0].kernel.StackBytes() > maxStackBytes {
			fast = nil
		}
	}
	if fast == nil && !r.onHost && general == tilesKernel && !slices.ContainsFunc(j.steps, func(s *step) bool { return !j.code.suitsNarrow(s) }) {
		fast, _ = r.schedule(j, j.code, narrowKernel)
	}
	r.job, r.general, r.fast = j, steps, fast
	return nil
}

// schedule gives the job's steps as launches of one kernel of a program.
func (r *Runner) schedule(j *job, c code, name string) ([]*step, error) {
	kernel, err := r.programs.kernel(c, name)
	if err != nil {
		return nil, err
	}
	steps := make([]*step, len(j.steps))
	for i := range steps {
		s := j.steps[i].clone()
		steps[i], s.kernel = s, kernel
		switch processors := r.device.Info().Processors; {
		case r.onHost:
			c.scheduleHost(s, processors)
		case name == directKernel:
			c.scheduleDirect(s)
		case name == narrowKernel:
			c.scheduleNarrow(s, processors)
		default:
			c.scheduleWide(s, processors)
		}
	}
	return steps, nil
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
	for _, f := range j.steps[0].feeds {
		if err := j.in[f.input].check(&in[f.input]); err != nil {
			return fmt.Errorf("input %d: %w", f.input, err)
		}
	}
	if s.Handle() != r.stream {
		// Work on one stream at a time lets every run share the list of layers.
		if err := r.drain(); err != nil {
			return err
		}
		r.stream = s.Handle()
	}
	for i, st := range r.general {
		if r.fast != nil && (r.fast[i].bind(&out, in) || r.onHost) {
			st = r.fast[i]
		} else {
			st.bind(&out, in)
		}
		if err := r.launch(s, st); err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) launch(s *device.Stream, st *step) error {
	if !r.job.code.mode.listsLayers() {
		st.args.layer = st.layers[0]
	} else if list := layerBytes(st.layers); len(list) > 0 {
		st.args.layers = r.list.Pointer()
		if err := s.Upload(st.args.layers, list, device.Rows{Bytes: len(list), Count: 1, DstPitch: len(list), SrcPitch: len(list)}); err != nil {
			return err
		}
	}
	return s.Launch(st.kernel, st.launch)
}

// Close waits for queued work and frees the kernels.
func (r *Runner) Close() error {
	errs := []error{r.drain(), r.programs.close()}
	if r.list != nil {
		errs = append(errs, r.list.Free())
	}
	r.job, r.general, r.fast, r.list = nil, nil, nil, nil
	return errors.Join(errs...)
}
