package batch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/infer/model"
)

// run gives each batch to the model. It does not wait for the device, so a model that only queues work can be given the
// next batch while the device is busy with this one.
func (b *batcher) run(stream *device.Stream) {
	defer close(b.running)
	for t := range b.prepared {
		if t.err == nil {
			t.err = guarded(func() error { return t.run(b.model, stream) })
		}
		if t.err != nil {
			// The batch's memory is about to be used again. A model's error is only text, so it is the stream that tells of a
			// lost device, which the pipeline reports once.
			if err := stream.Sync(); errors.Is(err, device.ErrLost) {
				t.err = err
			}
		}
		b.running <- t
	}
}

func (t *batch) run(m model.Model, stream *device.Stream) (err error) {
	outputs, err := m.Run(t.input, t.count)
	if err != nil {
		return fmt.Errorf("it failed on a batch of %d: %w", t.input.Dims[0], err)
	}
	if t.outputs, err = checkOutputs(outputs, t.input.Dims[0], t.count); err != nil {
		return err
	}
	t.planReadings()
	// The outputs do not last beyond the next run, so all that reads them is queued now.
	var onDevice []model.Tensor
	for i, r := range t.readings {
		switch {
		case r.err != nil:
		case r.Decoder == decode.None:
			err = t.download(stream)
		default:
			if onDevice == nil {
				onDevice, err = t.upload(stream)
			}
			if err == nil {
				err = t.sieves[i].Queue(stream, r.layout, onDevice, t.count, r.threshold)
			}
		}
		if err != nil {
			return err
		}
	}
	if t.finished == nil {
		if t.finished, err = stream.Device().NewEvent(); err != nil {
			return err
		}
	}
	return stream.Record(t.finished)
}

// checkOutputs makes sure that the outputs of a batch of size tensors can be read. It gives them with their first dimension
// cut to count, the number of tensors that hold real pictures.
func checkOutputs(outputs []model.Tensor, size, count int) ([]model.Tensor, error) {
	if len(outputs) == 0 {
		return nil, errors.New("it gave no outputs")
	}
	checked := slices.Clone(outputs)
	for i := range checked {
		t := &checked[i]
		if err := t.CheckShape(); err != nil {
			return nil, fmt.Errorf("its output %w", err)
		}
		switch batched := len(t.Dims) > 0 && (t.Dims[0] == size || t.Dims[0] == count); {
		case t.Data == 0 && len(t.Host) < t.Bytes():
			return nil, fmt.Errorf("its output %v needs %d bytes, but has %d on the host and no address on the device", t, t.Bytes(), len(t.Host))
		case batched:
			t.Dims = append([]int{count}, t.Dims[1:]...)
		case size == 1:
			t.Dims = append([]int{1}, t.Dims...)
		default:
			return nil, fmt.Errorf("its output %v does not start with the size of the batch, which was %d: set batch-size=1", t, size)
		}
	}
	return checked, nil
}

func (t *batch) planReadings() {
	t.readings = t.readings[:0]
	for _, p := range t.parts {
		if i := t.readingOf(p); i >= 0 {
			t.readings[i].threshold = min(t.readings[i].threshold, p.Threshold)
			continue
		}
		r := reading{Choice: p.Choice, threshold: p.Threshold}
		if p.Decoder != decode.None {
			r.layout, r.err = p.Find(t.outputs, image.Pt(p.Plan.Width, p.Plan.Height))
		}
		if t.readings = append(t.readings, r); len(t.sieves) < len(t.readings) {
			t.sieves = append(t.sieves, &decode.Sieve{})
		}
	}
}

func (t *batch) readingOf(p part) int {
	return slices.IndexFunc(t.readings, func(r reading) bool { return r.Choice == p.Choice })
}

// places gives each output's offset in one piece of memory that holds them all. An extra last entry is the total size.
func (t *batch) places() []int {
	const alignment = 256
	places := []int{0}
	for i, out := range t.outputs {
		places = append(places, places[i]+(out.Bytes()+alignment-1)/alignment*alignment)
	}
	return places
}

// upload gives the outputs in device memory. Usually they are there already, and it copies only those on the host.
func (t *batch) upload(stream *device.Stream) ([]model.Tensor, error) {
	outputs, places := slices.Clone(t.outputs), t.places()
	for i := range outputs {
		out := &outputs[i]
		if out.Data != 0 || out.Bytes() == 0 {
			continue
		}
		if _, err := t.uploaded.reserve(stream.Device(), places[len(outputs)]); err != nil {
			return nil, err
		}
		out.Data = t.uploaded.Pointer() + device.Pointer(places[i])
		if err := stream.Upload(out.Data, out.Host, oneRow(out.Bytes())); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

// download queues copies of the outputs into raw.
func (t *batch) download(stream *device.Stream) (err error) {
	places := t.places()
	if size := max(places[len(t.outputs)], 1); t.raw == nil || len(t.raw.Bytes()) < size {
		if err = t.releaseRaw(); err == nil {
			t.raw, err = stream.Device().AllocHost(size)
		}
	}
	for i := 0; err == nil && i < len(t.outputs); i++ {
		out := t.outputs[i]
		if to := t.raw.Bytes()[places[i]:][:out.Bytes()]; out.Data == 0 {
			copy(to, out.Host)
		} else {
			err = stream.DownloadPinned(to, out.Data, oneRow(len(to)))
		}
	}
	return err
}

// collect answers the requests of each batch that has run.
func (b *batcher) collect(stream *device.Stream) {
	for t := range b.running {
		if t.err == nil {
			t.err = guarded(func() error { return t.answer(stream) })
		}
		b.mu.Lock()
		for _, p := range t.parts {
			p.Err, p.answered = cmp.Or(p.Err, t.err, p.err), p.answered+p.count
			if p.answered == p.pictures() {
				close(p.done)
			}
		}
		b.busy--
		b.mu.Unlock()
		b.free <- t
		b.poke()
	}
}

func (t *batch) answer(stream *device.Stream) error {
	if err := t.finished.Sync(); err != nil {
		return err
	}
	// For each reading, the candidates of each picture.
	passed := make([][][]decode.Candidate, len(t.readings))
	for i, r := range t.readings {
		if passed[i] = make([][]decode.Candidate, t.count); r.err != nil || r.Decoder == decode.None {
			continue
		}
		all, err := t.sieves[i].Collect(stream)
		if err != nil {
			return err
		}
		for _, c := range all {
			passed[i][c.Picture] = append(passed[i][c.Picture], c)
		}
	}
	for n := range t.parts {
		p := &t.parts[n]
		i := t.readingOf(*p)
		p.err = cmp.Or(p.err, t.readings[i].err)
		for k := range p.count {
			a := &p.Answers[p.first+k]
			a.Layout = t.readings[i].layout
			a.Candidates = slices.DeleteFunc(passed[i][p.at+k], func(c decode.Candidate) bool { return c.Score <= p.Threshold })
			if p.Decoder == decode.None {
				a.Outputs = t.rawOutputs(p.at + k)
			}
		}
	}
	return nil
}

func (t *batch) rawOutputs(picture int) []model.Tensor {
	outputs, places := make([]model.Tensor, len(t.outputs)), t.places()
	for i, out := range t.outputs {
		one := model.Tensor{Name: out.Name, Type: out.Type, Dims: append([]int{1}, out.Dims[1:]...)}
		one.Host = bytes.Clone(t.raw.Bytes()[places[i]+picture*one.Bytes():][:one.Bytes()])
		outputs[i] = one
	}
	return outputs
}
