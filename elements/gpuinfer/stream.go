package gpuinfer

// #include "infer.h"
import "C"

import (
	"errors"
	"fmt"
	"image"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/internal/infer/batch"
	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/infer/model"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/report"
	"github.com/gstgpu/gstgpu/internal/tensormeta"
)

// This file is the streaming thread's work on a frame.

const (
	// maxSkipped limits how far the property interval can lengthen the line. The frames that the model skips wait there too, so
	// filling a batch takes interval times as many frames.
	maxSkipped = 128
	// maxFrames is more than an element ever holds.
	maxFrames = 3 * model.MaxBatch
)

// frame is what is known of a buffer while it waits. Its settings are those that were in force when it came.
type frame struct {
	number int
	times  C.FrameTimes
	size   image.Point
	iou    float64
	posts  bool

	// runs says that the model looks at this frame, which otherwise keeps the last results.
	runs bool
	// pictures says where each picture for the model comes from. With the property regions, parts has those regions.
	pictures []tensormeta.Transform
	parts    []regions.Region

	// Both are nil if there is nothing for the model to look at.
	request *batch.Request
	loan    *core.Loan
}

func (s *settings) timeout() time.Duration {
	return time.Duration(s.BatchTimeout * float64(time.Millisecond))
}

// batchSize is the model's own, if it has one.
func (e *element) batchSize(s *settings) int {
	if own := e.client.Pictures().Batch; own != model.Free {
		return own
	}
	return s.BatchSize
}

func (e *element) checker() func(settings) error {
	// The check is also called on the threads that set properties, so it uses copies of the element's fields.
	tensor, own := e.tensor, e.client.Pictures().Batch
	return func(s settings) error {
		if own != model.Free {
			s.BatchSize = own
		}
		if err := model.InputFor(tensor, s.BatchSize).CheckShape(); err != nil {
			return fmt.Errorf("%w: lower batch-size, width or height", err)
		}
		return s.Check(tensor.Type)
	}
}

// vetted gives the settings for a frame. A value that cannot work is an error at the start, and later a warning.
func (e *element) vetted() (settings, error) {
	check := e.checker()
	if _, refusal := e.settings.Require(check); refusal != nil {
		e.runtime.Warn(report.Settings.Wrap(fmt.Errorf("keeping the last good value: %w", refusal)))
	}
	now := e.settings.Load()
	if e.frames > 0 {
		return now, nil
	}
	return now, report.Settings.Wrap(check(now))
}

// take takes over a buffer, and tells upstream how the pushes of earlier ones went.
func (e *element) take(buffer *C.GstBuffer, facts *core.Facts, times C.FrameTimes) C.GstFlowReturn {
	f, err := e.admit(ref.Buffer(buffer), facts, times)
	if f != nil {
		e.line.add(&item{&buffer.mini_object, f})
		return e.line.takeFlow()
	}
	defer C.gst_buffer_unref(buffer)
	switch {
	case err != nil && e.runtime.Conclude(err, ref.Segment(&e.native.segment), ref.Buffer(buffer)) == C.GSTGPU_FAILED:
		return C.GST_FLOW_ERROR
	case e.line.hasFailed():
		return C.GST_FLOW_ERROR
	}
	return C.GST_FLOW_FLUSHING
}

// admit waits for room, and asks for the model's answers. It gives neither a frame nor an error after a flush or an earlier failure.
func (e *element) admit(buffer ref.Buffer, facts *core.Facts, times C.FrameTimes) (*frame, error) {
	if !e.input.Configured() {
		return nil, report.Format.Wrap(errors.New("a buffer came before its caps: set caps upstream"))
	}
	now, err := e.vetted()
	if err != nil {
		return nil, err
	}
	room := e.client.Share(e.batchSize(&now))
	if !e.line.awaitRoom(max(room, min(room*now.Interval, maxSkipped))) || e.line.hasFailed() {
		return nil, nil
	}
	source, err := e.input.Source(facts, true)
	if err != nil {
		return nil, err
	}
	plan := e.tensor
	plan.In, plan.Turn = source.Picture, e.orientation.Turn(now.VideoDirection)
	if err := now.Apply(&plan); err != nil {
		return nil, err
	}
	if err := e.compile(&now, source, plan); err != nil {
		return nil, err
	}
	e.untilRun = min(e.untilRun, now.Interval-1)
	f := &frame{number: e.frames, times: times, size: e.input.Nominal.Visible.Size(), iou: now.IoU, posts: now.PostMessages, runs: e.untilRun == 0}
	e.choosePictures(f, &now, buffer, source, &plan)
	if f.runs && len(f.pictures) > 0 {
		if err := e.submit(f, &now, buffer, plan); err != nil {
			return nil, err
		}
	}
	e.frames, e.untilRun = e.frames+1, (e.untilRun+now.Interval-1)%now.Interval
	return f, nil
}

func (e *element) choosePictures(f *frame, now *settings, buffer ref.Buffer, source core.Source, plan *convert.TensorPlan) {
	if now.Regions == 0 {
		f.pictures = []tensormeta.Transform{now.Whole(source, plan)}
		return
	}
	found, err := e.found.Read(buffer)
	if err != nil {
		e.runtime.Warn(report.NotFound.Wrap(err))
	}
	for _, r := range found {
		switch t, wanted := now.Part(&r, source, plan); {
		case !wanted:
		case len(f.parts) == now.Regions:
			e.runtime.Warn(report.Settings.Wrap(fmt.Errorf("a frame has more than regions=%d, and the model does not see the rest", now.Regions)))
			return
		default:
			r.Classes = nil // the reader reuses their storage
			f.pictures, f.parts = append(f.pictures, t), append(f.parts, r)
		}
	}
}

func (e *element) submit(f *frame, now *settings, buffer ref.Buffer, plan convert.TensorPlan) (err error) {
	if f.loan, err = e.lender.Lend(e.input, buffer); err != nil {
		return err
	}
	for _, t := range f.pictures {
		plan.Regions = append(plan.Regions, convert.Region{Crop: t.Source, Into: t.Into})
	}
	untilNext := float64(f.times.duration) * float64(now.Interval)
	f.request = &batch.Request{
		Plan: plan, Planes: f.loan.Planes, Ready: f.loan.Ready, Choice: e.choice, Threshold: float32(now.Threshold),
		Size: e.batchSize(now), Timeout: now.timeout(), Lone: e.runtime.Live() && untilNext > float64(now.timeout()),
	}
	e.client.Submit(f.request)
	return nil
}

func (e *element) endLoan(f *frame) error {
	loan := f.loan
	if f.loan = nil; loan == nil {
		return nil
	}
	return e.lender.Return(loan)
}

// compiledFor is what selects the programs that prepare a stream's frames.
type compiledFor struct {
	convert.Picture
	convert.Options
	bgr bool
}

// compile has this stream wait for the programs that its frames need, so that the streams that share its batches never do.
func (e *element) compile(now *settings, source core.Source, plan convert.TensorPlan) error {
	wanted := compiledFor{plan.In, plan.Options, plan.BGR}
	if wanted.Interlaced = false; wanted == e.compiled {
		return nil
	}
	whole := now.Whole(source, &plan)
	plan.Regions = []convert.Region{{Crop: whole.Source, Into: whole.Into}}
	programs, err := convert.Programs(convert.TensorBatch{plan}, e.runtime.Device().Info().Vendor)
	if err != nil {
		return report.Format.Wrap(err)
	}
	// The first program can do any work, and the others are faster special cases. A stream that is not live waits for those
	// too, unless it looks at regions, so that its results do not depend on what is in the cache.
	if e.runtime.Live() || now.Regions > 0 {
		programs = programs[:1]
	}
	if e.choice.Decoder != decode.None {
		programs = append(programs, decode.Program)
	}
	if err = e.runtime.Compile(programs...); err == nil {
		e.compiled = wanted
	}
	return err
}
