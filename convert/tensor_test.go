package convert_test

import (
	"fmt"
	"image"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/reference"
)

func TestRandomTensors(t *testing.T) {
	t.Parallel()
	for seed, format := range []convert.Format{"NV12", "RGBA", "I420", "P010_10LE", "RGB", "GRAY8", "NV12", "NV12"} {
		kind, interleaved := convert.ElementType(seed%3), seed%2 == 1
		everywhere(t, fmt.Sprintf("%s,type=%d,interleaved=%v", format, kind, interleaved), func(r *rig) {
			d, options := newDice(seed), convert.Options{}
			if seed > 3 {
				options = d.filter()
			}
			for range 25 {
				plan := convert.TensorPlan{
					In: picture(format, d.length(200), d.length(64)), Width: d.length(100), Height: d.length(48),
					Border: convert.ARGB(d.Uint32()), Interleaved: interleaved, BGR: d.oneIn(2), Type: kind, Options: options,
					Gain: [3]float64{1 / 58.395, 1 / 57.12, 1 / 57.375}, Bias: [3]float64{-2.118, -2.036, -1.804},
				}
				if kind == convert.Uint8 {
					plan.Gain, plan.Bias = [3]float64{1, 0.5, 1.5}, [3]float64{0, 20, -30}
				}
				if d.oneIn(5) {
					plan.Width, plan.Height = plan.In.Width, plan.In.Height
				}
				for range pick(d, 1, 1, 3, 7) {
					plan.Regions = append(plan.Regions, convert.Region{Crop: d.part(plan.In.Width, plan.In.Height), Into: d.part(plan.Width, plan.Height)})
				}
				r.check(r.on.CheckTensor(plan, d.spacing()))
			}
		})
	}
}

// part draws a rectangle within a picture, or the zero one that stands for all of it.
func (d dice) part(width, height int) image.Rectangle {
	x, y := d.IntN(width), d.IntN(height)
	return pick(d, image.Rectangle{}, image.Rect(x, y, x+1+d.IntN(width-x), y+1+d.IntN(height-y)))
}

func unitTensor(in convert.Picture, size int, regions ...convert.Region) convert.TensorPlan {
	return convert.TensorPlan{In: in, Width: size, Height: size, Regions: regions, Border: 0xff727272, Gain: [3]float64{1.0 / 255, 1.0 / 255, 1.0 / 255}}
}

func TestTensorsForModels(t *testing.T) {
	t.Parallel()
	onDevices(t, "letterbox", func(r *rig) {
		r.check(r.on.CheckTensor(unitTensor(picture("NV12", 1920, 1080), 640, convert.Region{Into: image.Rect(0, 140, 640, 500)}), aligned))
	})
	everywhere(t, "large-batch", func(r *rig) {
		d, plan := newDice(1), unitTensor(picture("NV12", 160, 90), 16)
		for range 200 {
			plan.Regions = append(plan.Regions, convert.Region{Crop: d.part(160, 90)})
		}
		plan.Regions[0].Into, plan.Regions[77].Into = image.Rect(1, 1, 1, 1), image.Rect(3, 0, 3, 9) // all border
		r.check(r.on.CheckTensor(plan, aligned))
	})
	everywhere(t, "hdr", func(r *rig) {
		plan := unitTensor(coloured("P010_10LE", 160, 90, pq), 48, convert.Region{})
		plan.Type, plan.Gain = convert.Uint8, [3]float64{1, 1, 1}
		r.check(r.on.CheckTensor(plan, aligned))
	})
}

// checkBatch holds each plan's part of the batch to the reference.
func (r *rig) checkBatch(batch convert.TensorBatch, s reference.Spacing) {
	r.Helper()
	var in []*reference.Frame
	size := 0
	for i, plan := range batch {
		in, size = append(in, reference.NewFrame(plan.In, s).Noise(uint64(i))), size+reference.TensorSize(plan)
	}
	out := reference.NewFrame(picture("GRAY8", size, 1), aligned)
	if err := r.on.Run(batch, out, in...); err != nil {
		r.Fatal(err)
	}
	if launches := r.on.Runner.Launches(); launches != 1 {
		r.Errorf("the batch took %d launches", launches)
	}
	r.check(out.CheckGuards())
	rest := out.Row(0, 0)
	for i, plan := range batch {
		r.check(reference.Tensor(plan, in[i]).Check(rest[:reference.TensorSize(plan)]))
		rest = rest[reference.TensorSize(plan):]
	}
}

// mixedBatch has pictures of three kinds, and a plan that only holds its format's place.
func mixedBatch() convert.TensorBatch {
	batch := convert.TensorBatch{
		unitTensor(picture("RGB", 90, 70), 24, convert.Region{}, convert.Region{Crop: image.Rect(7, 9, 20, 31)}),
		unitTensor(picture("NV12", 160, 90), 24, convert.Region{Into: image.Rect(0, 5, 24, 19)}),
		unitTensor(picture("RGB", 8, 8), 24),
		unitTensor(picture("GRAY8", 13, 50), 24, convert.Region{}),
		unitTensor(picture("NV12", 34, 22), 24, convert.Region{}),
	}
	batch[3].Method, batch[4].Turn = convert.Bicubic, convert.FlipHorizontal
	return batch
}

func TestBatchOfMixedFormatsIsOneLaunch(t *testing.T) {
	t.Parallel()
	everywhere(t, "mixed", func(r *rig) {
		batch := mixedBatch()
		r.checkBatch(batch, aligned)
		r.checkBatch(batch, awkward)
		// Pictures change places and drop out with nothing to compile.
		slices.Reverse(batch)
		batch[1].Regions = nil
		if ready, err := r.on.Runner.TryPrepare(batch); !ready {
			r.Errorf("another order of the same formats needs another program (%v)", err)
		}
		r.checkBatch(batch, aligned)
	})
}

func TestProgramOfAMixedBatchIsTheOneThatRuns(t *testing.T) {
	t.Parallel()
	onDevices(t, "mixed", func(r *rig) {
		devtest.Check(r, r.on.Runner.Prepare(mixedBatch()))
		programs, err := convert.Programs(mixedBatch(), r.on.Device.Info().Vendor)
		devtest.Check(r, err)
		if !slices.ContainsFunc(programs, r.on.Device.Cached) {
			r.Error("the runner compiled none of the programs")
		}
	})
}

// letterboxed has frames that a GPU shrinks by three with its direct kernel.
func letterboxed() convert.TensorBatch {
	batch := convert.TensorBatch{
		unitTensor(picture("NV12", 192, 108), 64, convert.Region{Into: image.Rect(0, 14, 64, 50)}),
		unitTensor(picture("NV12", 96, 192), 64, convert.Region{Into: image.Rect(16, 0, 48, 64)}),
	}
	batch[0].Type, batch[1].Type = convert.Float16, convert.Float16
	return batch
}

func TestBatchAtOneRatio(t *testing.T) {
	t.Parallel()
	if programs, err := convert.Programs(letterboxed(), device.NVIDIA); err != nil ||
		!strings.Contains(programs[len(programs)-1].Source, "gstgpu_direct") {
		t.Errorf("the batch has no direct kernel (%v)", err)
	}
	everywhere(t, "thirds", func(r *rig) {
		batch := letterboxed()
		r.checkBatch(batch, aligned)
		r.checkBatch(batch, awkward)
		batch[1].Regions[0].Into = image.Rect(15, 0, 47, 64) // off the grid of blocks
		r.checkBatch(batch, aligned)
	})
}

func TestBatchThatChangesInPlaceIsPlannedAgain(t *testing.T) {
	t.Parallel()
	everywhere(t, "changes", func(r *rig) {
		// The pictures start alike, so that they share their planning.
		batch := convert.TensorBatch{
			unitTensor(picture("NV12", 50, 30), 24, convert.Region{}), unitTensor(picture("NV12", 50, 30), 24, convert.Region{}),
		}
		for _, change := range []func(){
			func() {},
			func() {},
			func() { batch[1].In.Colour.FullRange = !batch[1].In.Colour.FullRange },
			func() { batch[1].Regions[0].Crop = image.Rect(2, 4, 40, 20) },
			func() { batch[1].Turn = convert.FlipVertical },
			func() { batch[0].Bias[0], batch[1].Bias[0] = 1, 1 },
		} {
			change()
			r.checkBatch(batch, aligned)
		}
	})
}

func TestBatchRefusesPlansThatDiffer(t *testing.T) {
	t.Parallel()
	batch := letterboxed()
	batch[1].Bias[2] = 1
	if _, err := convert.Program(batch); err == nil || !strings.Contains(err.Error(), "plan 1") {
		t.Errorf("got %v", err)
	}
}
