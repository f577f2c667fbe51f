package convert

import (
	"errors"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
)

type job struct{}

var errNoKernel = errors.New("convert: no kernel generator")

func (Plan) lower(*job) error       { return errNoKernel }
func (Scene) lower(*job) error      { return errNoKernel }
func (TensorPlan) lower(*job) error { return errNoKernel }
func (Effect) lower(*job) error     { return errNoKernel }

// Program gives the source that a [Runner] compiles for the work. It is the same for every device.
func Program(w Work) (rtc.Program, error) { return rtc.Program{}, w.lower(nil) }

// Runner runs work on one device. It is not safe for concurrent use.
type Runner struct{}

// NewRunner returns a runner with no work. The device must stay open until the runner is closed.
func NewRunner(*device.Device) *Runner { return &Runner{} }

// Prepare makes w the work that Run does, compiling it if need be. On an error the earlier work stays.
func (r *Runner) Prepare(w Work) error { return w.lower(nil) }

// Run queues the work on s and does not wait for it. Input and output must not overlap.
func (r *Runner) Run(s *device.Stream, out Planes, in ...Planes) error { return errNoKernel }

// Close waits for queued work and frees the kernels.
func (r *Runner) Close() error { return nil }
