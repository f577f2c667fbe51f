package batch

import (
	"fmt"
	"slices"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// Request asks for the model's answers to the regions of one frame. They may be spread over several batches.
type Request struct {
	Plan convert.TensorPlan
	// Planes are complete once Ready is reached, and must stay until the request is done or cancelled.
	Planes convert.Planes
	Ready  *device.Event
	// Blank runs the model on one dummy picture, to learn the shapes of its outputs. No frame is read, and only the plan's
	// description of the tensor is used.
	Blank bool

	// Size is the most pictures in a batch with this request, and Timeout how long it waits for others to fill that.
	Size    int
	Timeout time.Duration
	// Lone says that the client will send nothing more within the timeout.
	Lone bool

	decode.Choice
	Threshold float32

	// Answers has one for each region, unless Err is set. Both may be read once Done is closed.
	Answers []Answer
	Err     error

	client *Client
	done   chan struct{}
	// The batcher's mutex guards these.
	due             time.Time
	taken, answered int // regions
	beingRead       bool
}

// Answer is what the model made of one picture.
type Answer struct {
	Layout decode.Layout
	// Candidates have passed the threshold.
	Candidates []decode.Candidate
	// Outputs are the model's raw outputs, on the host, as a batch of one. They are set only for [decode.None], which gives
	// no Layout and no Candidates.
	Outputs []model.Tensor
}

func (r *Request) pictures() int {
	if r.Blank {
		return 1
	}
	return len(r.Plan.Regions)
}

// Done is closed when the request has its answers, and its frame is no longer read.
func (r *Request) Done() <-chan struct{} { return r.done }

// Hurry stops the request from waiting for others to fill its batch. A client calls it when it cannot go on without the
// answers.
func (r *Request) Hurry() {
	b := r.client.b
	b.mu.Lock()
	r.due = time.Time{}
	b.mu.Unlock()
	b.poke()
}

// Cancel withdraws the request. It returns when the frame is no longer read, and never waits for the model.
func (r *Request) Cancel() {
	b := r.client.b
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue = slices.DeleteFunc(b.queue, func(other *Request) bool { return other == r })
	for r.beingRead {
		b.read.Wait()
	}
}

// guarded turns a panic into an error, since one on a goroutine of ours would end the application.
func guarded(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("internal error (Go panic): %v", p)
		}
	}()
	return f()
}
