package batch

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// gather makes batches until the last client has left. It has a stream of its own, so that it never waits for the model.
func (b *batcher) gather(stream *device.Stream) error {
	defer close(b.prepared)
	p := preparer{stream, convert.NewRunner(b.device)}
	for {
		t := <-b.free
		others, open := b.await(t)
		if !open {
			b.free <- t
			return p.runner.Close()
		}
		t.err = guarded(func() error { return p.prepare(t, others, b.pictures.Batch) })
		t.err = cmp.Or(t.err, stream.Sync())
		b.mu.Lock()
		for _, part := range t.parts {
			part.beingRead = false
		}
		b.mu.Unlock()
		b.read.Broadcast()
		b.prepared <- t
	}
}

// await waits until a batch should start, and fills t from the queue. It also gives the kinds of picture that the clients
// send. open is false once the last client has left.
func (b *batcher) await(t *batch) (sent []convert.TensorPlan, open bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.clients) > 0 {
		var alarm <-chan time.Time
		// A batch that is not full waits while another is in flight: it could not run yet anyway, and may still fill up.
		if full := b.fill(t); full || t.count > 0 && b.busy == 0 {
			wait := b.patience()
			if full || wait <= 0 {
				b.take(t)
				return b.sent(), true
			}
			alarm = time.After(wait)
		}
		b.mu.Unlock()
		select {
		case <-b.wake:
		case <-alarm:
		}
		b.mu.Lock()
	}
	return nil, false
}

// fill plans a batch from the oldest request and the later ones whose tensors have the same size, and reports whether the
// batch is full. It takes nothing from the queue.
func (b *batcher) fill(t *batch) bool {
	clear(t.parts)
	t.parts, t.count, t.room = t.parts[:0], 0, model.MaxBatch
	for _, r := range b.queue {
		if oldest := &b.queue[0].Plan; r.Plan.Width != oldest.Width || r.Plan.Height != oldest.Height {
			continue
		}
		if r.Size <= t.count {
			return true
		}
		t.room = min(t.room, r.Size)
		count := min(r.pictures()-r.taken, t.room-t.count)
		t.parts = append(t.parts, part{Request: r, first: r.taken, count: count, at: t.count})
		if t.count += count; t.count == t.room {
			return true
		}
	}
	return false
}

// patience is how much longer a batch that is not full may wait for more requests: until the earliest deadline in the
// queue, or not at all if every client has said that it will send nothing more.
func (b *batcher) patience() time.Duration {
	expected := func(c *Client) bool {
		return !slices.ContainsFunc(b.queue, func(r *Request) bool { return r.client == c && r.Lone })
	}
	if !slices.ContainsFunc(b.clients, expected) {
		return 0
	}
	return time.Until(slices.MinFunc(b.queue, func(a, b *Request) int { return a.due.Compare(b.due) }).due)
}

func (b *batcher) take(t *batch) {
	for _, p := range t.parts {
		p.taken, p.beingRead = p.taken+p.count, true
	}
	b.queue = slices.DeleteFunc(b.queue, func(r *Request) bool { return r.taken == r.pictures() })
	b.busy++
}

// sent lists one plan, with no regions, for each kind of picture that the clients send.
func (b *batcher) sent() (plans []convert.TensorPlan) {
	for _, c := range b.clients {
		same := func(p convert.TensorPlan) bool {
			return p.In.Format == c.sends.In.Format && p.In.Colour == c.sends.In.Colour && p.Options == c.sends.Options && p.Joins(c.sends)
		}
		if c.sends.In.Format != "" && !slices.ContainsFunc(plans, same) {
			plans = append(plans, c.sends)
		}
	}
	return plans
}

// preparer turns frames into tensors.
type preparer struct {
	stream *device.Stream
	runner *convert.Runner
}

// prepare queues the work that makes a batch's input. fixed is the model's size of batch, or [model.Free].
func (p preparer) prepare(t *batch, sent []convert.TensorPlan, fixed int) error {
	plan := t.parts[0].Plan
	fresh, err := t.tensors.reserve(p.stream.Device(), model.InputFor(plan, max(t.room, fixed)).Bytes())
	if err == nil && fresh {
		err = p.zero(t.tensors.Buffer) // the model may be given more tensors than there are pictures
	}
	if err != nil {
		return err
	}
	t.input = model.InputFor(plan, max(t.count, fixed))
	t.input.Data = t.tensors.Pointer()
	// Streams that are set to normalise in different ways take a launch each.
	for rest := t.parts; len(rest) > 0; {
		n := 1
		for n < len(rest) && !rest[0].Blank && !rest[n].Blank && rest[n].Plan.Joins(rest[0].Plan) {
			n++
		}
		if !rest[0].Blank {
			p.convert(t, rest[:n], sent)
		}
		rest = rest[n:]
	}
	return nil
}

func (p preparer) zero(b *device.Buffer) error {
	zeros := make([]byte, min(b.Size(), 4096))
	err := p.stream.Upload(b.Pointer(), zeros, oneRow(len(zeros)))
	for done := len(zeros); err == nil && done < b.Size(); done *= 2 {
		err = p.stream.Copy(b.Pointer()+device.Pointer(done), b.Pointer(), oneRow(min(done, b.Size()-done)))
	}
	return err
}

// convert makes the tensors of neighbouring parts in one launch. When a stream brings a new format, the program that covers
// all the formats is compiled in the background. Until it is ready, each part gets a launch of its own, with the program
// that its client has already compiled. The same fallback stops a frame that cannot be converted from failing the others.
func (p preparer) convert(t *batch, parts []part, sent []convert.TensorPlan) {
	frames, err := p.plan(parts, sent, false)
	switch {
	case err == nil:
		err = p.launch(t, parts, frames)
	case !errors.Is(err, device.ErrOutOfMemory) && !errors.Is(err, device.ErrLost):
		for i := range parts {
			parts[i].err = p.convertAlone(t, parts[i:i+1])
		}
		return
	}
	// A failure of the device is no one frame's fault, and every stream in the batch hears of it.
	for i := 0; err != nil && i < len(parts); i++ {
		parts[i].err = err
	}
}

// convertAlone gives one part a launch of its own, and waits for its program.
func (p preparer) convertAlone(t *batch, own []part) error {
	frames, err := p.plan(own, nil, true)
	if err != nil {
		return err
	}
	return p.launch(t, own, frames)
}

var errCompiling = errors.New("the program is still being compiled")

// plan prepares the runner for the parts, and gives the frames to launch it with.
func (p preparer) plan(parts []part, sent []convert.TensorPlan, patient bool) ([]convert.Planes, error) {
	work, frames := make(convert.TensorBatch, len(parts)), make([]convert.Planes, len(parts))
	for i, part := range parts {
		work[i], frames[i] = part.Plan, part.Planes
		work[i].Regions = part.Plan.Regions[part.first:][:part.count]
	}
	for _, plan := range sent {
		if plan.Joins(work[0]) {
			work, frames = append(work, plan), append(frames, convert.Planes{})
		}
	}
	ready, err := p.runner.TryPrepare(work)
	switch {
	case err != nil || ready:
	case patient:
		err = p.runner.Prepare(work)
	default:
		err = errCompiling
	}
	return frames, err
}

func (p preparer) launch(t *batch, parts []part, frames []convert.Planes) error {
	for _, part := range parts {
		if err := p.stream.Wait(part.Ready); err != nil {
			return err
		}
	}
	start := t.input.Data + device.Pointer(model.InputFor(parts[0].Plan, parts[0].at).Bytes())
	return p.runner.Run(p.stream, convert.Planes{{Data: start}}, frames...)
}
