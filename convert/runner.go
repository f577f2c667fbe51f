package convert

import (
	"errors"
	"os"
	"slices"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/recording"
	"github.com/gstgpu/gstgpu/internal/schedules"
	"github.com/gstgpu/gstgpu/rtc"
)

// Runner runs work on one device. It is not safe for concurrent use.
type Runner struct {
	device *device.Device
	onHost bool // the host's schedules rather than the GPU's
	// allLarge treats every frame as large when variants are chosen. It is for tests, which cannot afford large frames on an
	// emulated GPU.
	allLarge bool
	programs programs
	wait     func(done <-chan struct{}) error

	job *job
	// best is the launches that normally do the job. unaligned is the fallback, made at the first frame whose rows are not
	// aligned as best needs.
	best, unaligned *launches
	// improving is set after TryPrepare while a faster variant compiles. seen is how many compiles had ended when that was last
	// checked.
	improving bool
	seen      int64

	queue queue
	tuned []byte // retune's scratch space, kept to avoid allocating
}

// NewRunner returns a runner with no work. The device must stay open until the runner is closed.
func NewRunner(d *device.Device) *Runner {
	r := &Runner{device: d, onHost: d.Info().Vendor == device.CPU, queue: queue{device: d}}
	r.programs = programs{device: d, source: programKey.wholeProgram, finished: new(atomic.Int64)}
	r.wait = func(done <-chan struct{}) error { <-done; return nil }
	return r
}

// WaitWith replaces the way that Prepare and Run wait for the compiler. wait returns nil once done is closed, or gives
// up with an error, which they then return. The compile goes on until it ends or the runner is closed.
func (r *Runner) WaitWith(wait func(done <-chan struct{}) error) { r.wait = wait }

// Prepare makes w the work that Run does, compiling it if need be. On an error the earlier work stays.
// The same calls give the same pixels, whatever the cache holds.
func (r *Runner) Prepare(w Work) error {
	_, err := r.prepare(w, true)
	return err
}

// TryPrepare is Prepare for a live stream: it never waits for the compiler. If no program for w is at hand, it starts compiling
// and reports false, and the earlier work stays; call it again later. It may settle for a slower program, and Run changes to the
// faster one when that is ready. It also starts compiling the program that works at any size, so that a later change of size need
// not wait.
func (r *Runner) TryPrepare(w Work) (ready bool, err error) { return r.prepare(w, false) }

func (r *Runner) prepare(w Work, patient bool) (bool, error) {
	// A patient caller must get the best program. If an earlier TryPrepare settled for a slower one, these shortcuts would keep
	// it.
	if e, ok := w.(Effect); ok && (!patient || !r.improving) && r.retune(&e) {
		return true, nil
	}
	if b, ok := w.(TensorBatch); ok && (!patient || !r.improving) && r.job != nil && len(b) > 0 && r.job.batch.equal(b) {
		return true, nil // cameras send the same sizes time after time, and planning takes longer than the launch
	}
	j, err := newJob(w)
	if err == nil {
		err = r.record(j)
	}
	if err != nil {
		return false, err
	}
	if j.takenAsLarge = r.allLarge; len(j.paths) == 0 {
		r.borrowKind(j)
	}
	r.programs.clock++
	seen := r.programs.finished.Load()
	ls, improving, err := r.choose(j, r.worthwhile(j), patient)
	if ls == nil {
		return false, err
	}
	r.job, r.best, r.unaligned, r.improving, r.seen = j, ls, nil, improving, seen
	if ls.variant != (variant{schedule: general}) {
		schedules.Special.Store(new(ls.variant.name()))
	}
	return true, r.programs.trim()
}

// borrowKind lets a mix with no layers reuse a loaded program that mixes into the same output format, if the runner has one. Any
// such program can paint the background.
func (r *Runner) borrowKind(j *job) {
	for _, p := range r.programs.all {
		if p.kernel != nil && p.key.arrangement == mixed && p.key.out == j.kinds[0].out {
			j.kinds[0] = p.key.kind
		}
	}
}

// worthwhile lists the job's variants that are worth using. A variant for one size or ratio is compiled for a stream that starts
// at that size, and not for a stream that passes through it while being animated.
func (r *Runner) worthwhile(j *job) []variant {
	variants, k := j.variants(r.onHost), j.kinds[0]
	if schedules.GeneralOnly.Load() {
		return variants[len(variants)-1:]
	}
	if r.job == nil || !r.job.kinds[0].equal(k) {
		return variants
	}
	return slices.DeleteFunc(variants, func(v variant) bool { return v.isSpecial() && r.programs.find(k.key(v)) == nil })
}

// choose schedules the job in the first variant whose programs work. If it may not wait, it takes the first that is
// ready, which may be none, and says whether a better one is still compiling.
func (r *Runner) choose(j *job, variants []variant, patient bool) (ls *launches, improving bool, err error) {
	for _, v := range variants {
		// While a faster variant is compiling, the only other compile worth starting is the general variant's.
		needed := r.programsFor(j, v, !improving || v.schedule == general)
		if needed == nil {
			continue
		}
		if patient {
			if err := r.await(needed); err != nil {
				return nil, false, err
			}
		}
		if slices.ContainsFunc(needed, func(p *program) bool { return !p.isCompiled() }) {
			improving = true
			continue
		}
		if ls, err = r.launches(j, v, needed); ls != nil {
			if !patient {
				r.programsFor(j, variant{schedule: general}, true) // a change of size may need it
			}
			return ls, improving, nil
		}
		// If a faster variant fails, the next may still work. But a mistake in a user's kernel would fail in all of them.
		if _, refused := errors.AsType[*rtc.CompileError](err); refused && j.kinds[0].kernels() != nil {
			improving = false
			break
		}
	}
	if improving {
		return nil, true, nil
	}
	// Failed programs are forgotten, so that the next attempt tries again: a compiler or memory may be available by then.
	return nil, false, errors.Join(err, r.programs.drop(func(p *program) bool { return p.isCompiled() && p.err != nil }))
}

// programsFor gives a variant's program for each kind. If start is set, it starts compiling those that are missing. Otherwise it
// gives nil if any is missing.
func (r *Runner) programsFor(j *job, v variant, start bool) []*program {
	needed := make([]*program, len(j.kinds))
	for i, k := range j.kinds {
		if start {
			needed[i] = r.programs.request(k.key(v))
		} else if needed[i] = r.programs.find(k.key(v)); needed[i] == nil {
			return nil
		}
	}
	return needed
}

func (r *Runner) await(needed []*program) error {
	for _, p := range needed {
		if !p.isCompiled() {
			if err := r.wait(p.compiled); err != nil {
				return err
			}
		}
	}
	return nil
}

// record writes down the job's programs for every kind of device, if a recording is being made for gstgpu precompile.
func (r *Runner) record(j *job) error {
	if os.Getenv(recording.Variable) == "" || r.job != nil && slices.EqualFunc(r.job.kinds, j.kinds, (*kind).equal) {
		return nil
	}
	for _, v := range slices.Concat(j.variants(false), j.hostVariants()) {
		for _, k := range j.kinds {
			if err := recording.Write(k.key(v).wholeProgram()); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Runner) launches(j *job, v variant, needed []*program) (*launches, error) {
	for _, p := range needed {
		if err := r.programs.load(p); err != nil {
			return nil, err
		}
	}
	ls := j.schedule(v, r.onHost, r.device.Info().Processors)
	for i := range ls.all {
		ls.all[i].kernel = needed[slices.Index(j.kinds, ls.all[i].kind)].kernel
	}
	if err := r.queue.reserve(ls); err != nil {
		return nil, err
	}
	return ls, nil
}

// Run queues the work on s and does not wait for it. Input and output must not overlap. It waits for the compiler in one case
// only: at the first input whose rows are not aligned to 16 bytes, if the program in use needs aligned rows.
func (r *Runner) Run(s *device.Stream, out Planes, in ...Planes) error {
	if r.job == nil {
		return errors.New("nothing to run: call Prepare first")
	}
	if err := r.job.checkFrames(&out, in); err != nil {
		return err
	}
	if r.improving && r.programs.finished.Load() != r.seen {
		r.seen = r.programs.finished.Load()
		if better, improving, _ := r.choose(r.job, r.worthwhile(r.job), false); better != nil {
			r.best, r.improving = better, improving
		}
	}
	ls := r.best
	if !ls.bind(&out, in) {
		if r.unaligned == nil {
			var err error
			if r.unaligned, _, err = r.choose(r.job, []variant{{schedule: general}}, true); err != nil {
				return err
			}
		}
		ls = r.unaligned
		ls.bind(&out, in)
	}
	return r.queue.run(s, ls)
}

// Close waits for queued work, abandons any compile and frees the kernels.
func (r *Runner) Close() error {
	r.job, r.best, r.unaligned = nil, nil, nil
	return errors.Join(r.queue.close(), r.programs.drop(func(*program) bool { return true }))
}
