package bench

import (
	"cmp"
	_ "embed"
	"errors"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gstgpu/gstgpu/bench/worker"
	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
)

// The rows here are gpuinfer's: preparing a batch, and the whole job from H.264 to classes.

const (
	batchFrames = 32
	batchSide   = 640
)

// letterboxes prepares a batch from frames of these kinds in turn, which are all 16:9.
func letterboxes(o convert.Options, kinds ...worker.Frame) (work convert.TensorBatch, bytes int) {
	for i := range batchFrames {
		f := kinds[i%len(kinds)]
		work = append(work, convert.TensorPlan{
			In:    convert.Picture{Format: f.Format, Width: f.Width, Height: f.Height, Colour: convert.Colour{Matrix: convert.MatrixBT709, CositedX: true}},
			Width: batchSide, Height: batchSide, Regions: []convert.Region{{Into: image.Rect(0, 140, batchSide, 500)}},
			Border: 0xff727272, Type: convert.Float16, Gain: [3]float64{1.0 / 255, 1.0 / 255, 1.0 / 255}, Options: o,
		})
		bytes += f.Bytes() + 2*3*batchSide*batchSide
	}
	return work, bytes
}

func batches(s *session, id string) (results []result) {
	for _, v := range []struct {
		suffix, work string
		options      convert.Options
		kinds        []worker.Frame
	}{
		{"", "", convert.Options{}, []worker.Frame{hd("NV12")}},
		{"-aliased", "The same with antialias=false", convert.Options{NoAntialias: true}, []worker.Frame{hd("NV12")}},
		{"-720", "The same from 720p", convert.Options{}, []worker.Frame{frame("NV12", 1280, 720)}},
		{"-sizes", "The same from 720p, 1080p and 1440p", convert.Options{}, []worker.Frame{frame("NV12", 1280, 720), hd("NV12"), frame("NV12", 2560, 1440)}},
		{"-formats", "The same from 1080p NV12, I420 and YUY2", convert.Options{}, []worker.Frame{hd("NV12"), hd("I420"), hd("YUY2")}},
	} {
		work, bytes := letterboxes(v.options, v.kinds...)
		r := result{ID: id + v.suffix, Work: v.work, Unit: "µs a batch", Ours: figure{Name: gpuFamily.name()}}
		r.Floor, r.Copy = s.ceilings.onDevice(bytes)
		var err error
		if r.Ours.Samples, err = s.prepareBatches(work, s.paced(pace{200, 5})); err != nil {
			r.Ours = failed(r.Ours.Name, err)
		}
		if v.suffix == "" {
			r.Target = target{Floors: 2}
			torch := entrant{"PyTorch from RGB, aliased", s.host("PyTorch", []string{"python3", "-c", torchWorker}), worker.Job{Torch: "batch"}}
			r.Peers = s.time(pace{20, 5}, torch)
		}
		results = append(results, r)
	}
	return results
}

// prepareBatches does what gpuinfer does for each batch: it gives the runner the work and launches it. Two sets of frames
// take turns. The second starts with another kind of frame, if there are several, as cameras come in no fixed order.
func (s *session) prepareBatches(work convert.TensorBatch, at pace) (micros []float64, err error) {
	undo := func(free func() error) { err = errors.Join(err, free()) }
	stream, err := s.device.NewStream()
	if err != nil {
		return nil, err
	}
	defer undo(stream.Close)
	both := slices.Concat(work, work[1:], work[:1])
	// The frames and then the batch lie in one piece of memory, whose start is added to the planes below.
	frames, size := make([]convert.Planes, len(both)), 0
	for i := range frames {
		in := both[i].In
		for p := range in.Format.Planes() {
			rowBytes, rows := in.Format.PlaneSize(p, in.Width, in.Height)
			frames[i][p] = convert.Plane{Data: device.Pointer(size), Pitch: (rowBytes + 127) &^ 127}
			size += frames[i][p].Pitch * rows
		}
	}
	memory, err := s.device.Alloc(size + len(work)*2*3*batchSide*batchSide)
	if err != nil {
		return nil, err
	}
	defer undo(memory.Free)
	for i := range frames {
		for p := range frames[i] {
			frames[i][p].Data += memory.Pointer()
		}
	}
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	runner := convert.NewRunner(s.device)
	defer undo(runner.Close)
	err = errors.Join(stream.Upload(memory.Pointer(), noise, device.Rows{Bytes: size, Count: 1}), runner.Prepare(work))

	out := convert.Planes{{Data: memory.Pointer() + device.Pointer(size)}}
	for run := 0; run <= at.runs && err == nil; run++ {
		start := time.Now()
		for i := 0; i < at.frames && err == nil; i++ {
			first := i % 2 * len(work)
			err = cmp.Or(runner.Prepare(both[first:][:len(work)]), runner.Run(stream, out, frames[first:][:len(work)]...))
		}
		if err = cmp.Or(err, stream.Sync()); run > 0 {
			micros = append(micros, time.Since(start).Seconds()*1e6/float64(at.frames))
		}
	}
	return micros, err
}

//go:embed resnet_worker.py
var resnetWorker string

// resnet compares the whole job with the slower of its two halves, each alone.
func resnet(s *session, id string) []result {
	r := result{ID: id, Unit: microsAFrame, Target: target{Ratio: 0.9}}
	if s.lacksClip(id) {
		return nil
	}
	h := s.host("ResNet", []string{"python3", "-B", "-c", resnetWorker, s.h264}, "PYTHONPATH="+s.python, s.vendorVariable())
	alone := func(name, job string) figure {
		return s.time(pace{6400, 3}, entrant{name, h, worker.Job{Torch: job}})[0]
	}
	r.Beside = []figure{alone("the model alone", "model"), alone("the decoders alone", "decoders")}
	if r.Ours = alone(gpuFamily.name(), "both"); r.Beside[0].ok() && r.Beside[1].ok() {
		r.Peers = []figure{slices.MaxFunc(r.Beside, func(a, b figure) int { return cmp.Compare(a.median(), b.median()) }).named("the slower half")}
	}
	return []result{r}
}
