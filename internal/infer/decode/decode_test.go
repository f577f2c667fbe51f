package decode_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/infer/decode"
	"github.com/gstgpu/gstgpu/internal/infer/model"
	"github.com/gstgpu/gstgpu/rtc"
	"github.com/gstgpu/gstgpu/test/devtest"
)

var nan, inf = float32(math.NaN()), float32(math.Inf(1))

func output(name string, dims ...int) model.Tensor {
	return model.Tensor{Name: name, Type: model.Float32, Dims: dims}
}

func outputs(all ...model.Tensor) []model.Tensor { return all }

func TestAutoKnowsTheUsualModels(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		outputs    []model.Tensor
		labels     int
		want       decode.Decoder
		suppressed bool
	}{
		"YOLOv5":                 {outputs(output("", 1, 25200, 85)), 80, decode.YOLO, false},
		"YOLOv5 with one class":  {outputs(output("", 1, 25200, 6)), 1, decode.YOLO, false},
		"YOLOv5 with its grids":  {outputs(output("", 1, 3, 80, 80, 85), output("", 1, 25200, 85), output("", 1, 3, 40, 40, 85)), 80, decode.YOLO, false},
		"YOLOv6":                 {outputs(output("", 1, 8400, 85)), 80, decode.YOLO, false},
		"YOLOv8":                 {outputs(output("", 4, 84, 8400)), 80, decode.YOLO, false},
		"YOLOv8 transposed":      {outputs(output("", 1, 8400, 84)), 80, decode.YOLO, false},
		"YOLOv8 with many":       {outputs(output("", 1, 9004, 8400)), 9000, decode.YOLO, false},
		"YOLOv8 that segments":   {outputs(output("", 1, 116, 8400), output("", 1, 32, 160, 160)), 80, decode.YOLO, false},
		"YOLOv10":                {outputs(output("", 1, 300, 6)), 80, decode.YOLO, true},
		"UltraFace":              {outputs(output("", 1, 4420, 2), output("", 1, 4420, 4)), 2, decode.SSD, false},
		"SSD without background": {outputs(output("", 1, 3000, 1, 4), output("", 1, 3000, 21)), 20, decode.SSD, false},
		"SSD with four classes":  {outputs(output("scores", 1, 9, 4), output("Boxes", 1, 9, 4)), 4, decode.SSD, false},
		"ResNet":                 {outputs(output("", 8, 1000)), 1000, decode.Classify, true},
		"SqueezeNet":             {outputs(output("", 1, 1000, 1, 1)), 1000, decode.Classify, true},
	} {
		l, err := decode.Choice{Labels: c.labels}.Find(c.outputs, image.Pt(640, 640))
		if err != nil || l.Decoder != c.want || l.Suppressed != c.suppressed {
			t.Errorf("%s gave %+v and %v", name, l, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	t.Parallel()
	integers := output("ids", 1, 84, 8400)
	integers.Type = model.Int64
	for says, c := range map[string]struct {
		decode.Choice
		outputs []model.Tensor
	}{
		`"depth" float32[1,1,64,64]`:              {decode.Choice{}, outputs(output("depth", 1, 1, 64, 64))},
		"ssd reads two outputs":                   {decode.Choice{Decoder: decode.SSD}, outputs(output("", 1, 84, 8400))},
		"79 lines, but the model has 80":          {decode.Choice{Labels: 79}, outputs(output("", 1, 84, 8400))},
		"81 lines, but the model has 80":          {decode.Choice{Labels: 81}, outputs(output("", 1, 25200, 85))},
		"1001 lines, but the model has 1000":      {decode.Choice{Labels: 1001}, outputs(output("", 1, 1000))},
		"of which the first is the background":    {decode.Choice{Labels: 3}, outputs(output("", 1, 9, 2), output("", 1, 9, 4))},
		"could be the boxes":                      {decode.Choice{}, outputs(output("a", 1, 9, 4), output("b", 1, 9, 4))},
		"131073 classes, and the limit is 131072": {decode.Choice{}, outputs(output("", 1, 131073))},
		"1048577 boxes for a picture":             {decode.Choice{}, outputs(output("", 1, 5, 1048577))},
		"lower batch-size":                        {decode.Choice{}, outputs(output("", 33, 5, 1048576))},
		`not the output "ids" int64`:              {decode.Choice{}, outputs(integers)},
	} {
		if _, err := c.Find(c.outputs, image.Pt(640, 640)); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

// filled gives an output with its values, which the types of two bytes must hold exactly.
func filled(t model.Type, values []float32, dims ...int) model.Tensor {
	out := model.Tensor{Type: t, Dims: dims}
	for _, v := range values {
		switch bits := math.Float32bits(v); t {
		case model.Float32:
			out.Host = binary.NativeEndian.AppendUint32(out.Host, bits)
		case model.Uint8:
			out.Host = append(out.Host, byte(v))
		case model.BFloat16:
			out.Host = binary.NativeEndian.AppendUint16(out.Host, uint16(bits>>16))
		default:
			out.Host = binary.NativeEndian.AppendUint16(out.Host, uint16(bits>>16&0x8000|math.Float32bits(v*0x1p-112)>>13&0x7fff))
		}
	}
	return out
}

// sift runs the sieve on a model whose input is 100 by 50, and gives what passes in order.
func sift(t *testing.T, d *device.Device, threshold float32, outs ...model.Tensor) []decode.Candidate {
	t.Helper()
	l, err := decode.Choice{}.Find(outs, image.Pt(100, 50))
	devtest.Check(t, err)
	stream, err := d.NewStream()
	devtest.Check(t, err)
	var sieve decode.Sieve
	defer func() { devtest.Check(t, errors.Join(sieve.Close(), stream.Close())) }()
	for i, out := range outs {
		memory, err := d.Alloc(len(out.Host))
		devtest.Check(t, err)
		defer func() { devtest.Check(t, memory.Free()) }()
		outs[i].Data = memory.Pointer()
		devtest.Check(t, stream.Upload(memory.Pointer(), out.Host, device.Rows{Bytes: len(out.Host), Count: 1}))
	}
	devtest.Check(t, sieve.Queue(stream, l, outs, outs[0].Dims[0], threshold))
	got, err := sieve.Collect(stream)
	devtest.Check(t, err)
	slices.SortFunc(got, func(a, b decode.Candidate) int {
		return cmp.Or(cmp.Compare(a.Picture, b.Picture), cmp.Compare(a.Row, b.Row))
	})
	return got
}

func TestEachLayoutGivesTheRowsThatPass(t *testing.T) {
	t.Parallel()
	const pictures, rows, classes, threshold = 3, 300, 5, 0.75
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for _, kind := range []model.Type{model.Float32, model.Float16, model.BFloat16} {
			dice := rand.New(rand.NewPCG(1, uint64(kind)))
			var v5, endToEnd, ssdScores, ssdBoxes []float32
			v8 := make([]float32, pictures*(4+classes)*rows)
			want := map[string][]decode.Candidate{}
			for i := range pictures * rows {
				x, y, w, h := float32(dice.IntN(60)), float32(dice.IntN(60)), float32(2+2*dice.IntN(9)), float32(2+2*dice.IntN(9))
				scores, objectness := make([]float32, classes), float32(12+dice.IntN(5))/16
				for k := range scores {
					scores[k] = float32(dice.IntN(33)) / 32
				}
				c := decode.Candidate{Picture: int32(i / rows), Row: int32(i % rows), X0: x - w/2, Y0: y - h/2, X1: x + w/2, Y1: y + h/2}
				c.Score = slices.Max(scores)
				c.Class = int32(slices.Index(scores, c.Score))
				expect := func(layout string, c decode.Candidate) {
					if c.Score > threshold {
						want[layout] = append(want[layout], c)
					}
				}
				for k, v := range append([]float32{x, y, w, h}, scores...) {
					v8[(i/rows*(4+classes)+k)*rows+i%rows] = v
				}
				v5 = append(append(v5, x, y, w, h, objectness), scores...)
				endToEnd = append(endToEnd, c.X0, c.Y0, c.X1, c.Y1, c.Score, float32(c.Class))
				ssdScores, ssdBoxes = append(append(ssdScores, 1), scores...), append(ssdBoxes, c.X0/64, c.Y0/64, c.X1/64, c.Y1/64)
				expect("v8", c)
				expect("end to end", c)
				scaled := c
				scaled.Class, scaled.X0, scaled.Y0, scaled.X1, scaled.Y1 = c.Class+1, c.X0/64*100, c.Y0/64*50, c.X1/64*100, c.Y1/64*50
				expect("ssd", scaled)
				c.Score *= objectness
				expect("v5", c)
			}
			for layout, outs := range map[string][]model.Tensor{
				"v8": {filled(kind, v8, pictures, 4+classes, rows)}, "v5": {filled(kind, v5, pictures, rows, 5+classes)},
				"end to end": {filled(kind, endToEnd, pictures, rows, 6)},
				"ssd":        {filled(kind, ssdScores, pictures, rows, 1+classes), filled(kind, ssdBoxes, pictures, rows, 4)},
			} {
				if got := sift(t, d, threshold, outs...); !slices.Equal(got, want[layout]) || len(got) < 100 {
					t.Errorf("%s in %v gave %d rows, want %d:\n%v\n%v", layout, kind, len(got), len(want[layout]), got[:min(3, len(got))], want[layout][:3])
				}
			}
		}
	})
}

func TestWhatIsNoNumberGivesNoBox(t *testing.T) {
	t.Parallel()
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for _, kind := range []model.Type{model.Float32, model.Float16} {
			good := []float32{1, 2, 3, 4, 0.5, 7}
			rows := slices.Clone(good)
			for column := range good {
				for _, bad := range []float32{nan, inf, -inf} {
					rows = append(rows, good...)
					rows[len(rows)-len(good)+column] = bad
				}
			}
			want := []decode.Candidate{{Class: 7, Score: 0.5, X0: 1, Y0: 2, X1: 3, Y1: 4}}
			if got := sift(t, d, 0, filled(kind, rows, 1, len(rows)/6, 6)); !slices.Equal(got, want) {
				t.Errorf("%v gave %v", kind, got)
			}
			if got := sift(t, d, 0, filled(kind, []float32{1, nan, 2, inf, 0, 0, nan, nan, nan}, 3, 3)); len(got) > 0 {
				t.Errorf("a classifier in %v gave %v", kind, got)
			}
		}
	})
}

func TestClassesAreProbabilities(t *testing.T) {
	t.Parallel()
	dice, logits, sum := rand.New(rand.NewPCG(2, 2)), make([]float32, 1000), 0.0
	for i := range logits {
		logits[i] = float32(200 + 3*dice.NormFloat64()) // too large for a softmax that takes no care
		sum += math.Exp(float64(logits[i]))
	}
	best := slices.Index(logits, slices.Max(logits))
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for name, c := range map[string]struct {
			output model.Tensor
			class  int
			score  float64
		}{
			"logits":        {filled(model.Float32, logits, 1, 1000), best, math.Exp(float64(logits[best])) / sum},
			"probabilities": {filled(model.Float16, []float32{0.125, 0.625, 0.25}, 1, 3), 1, 0.625},
			"masked":        {filled(model.Float32, []float32{-inf, 3, 3}, 1, 3), 1, 0.5},
			"bytes":         {filled(model.Uint8, []float32{3, 0, 204}, 1, 3), 2, 0.8},
			"one logit":     {filled(model.Float32, []float32{2}, 1, 1), 0, 1 / (1 + math.Exp(-2))},
		} {
			if got := sift(t, d, 0, c.output); len(got) != 1 || int(got[0].Class) != c.class || math.Abs(float64(got[0].Score)-c.score) > 1e-5 {
				t.Errorf("%s gave %v, want class %d at %g", name, got, c.class, c.score)
			}
		}
	})
}

// crowd has boxes of three classes, with many overlaps and no two scores alike.
func crowd(count int) []decode.Candidate {
	dice, all := rand.New(rand.NewPCG(3, 3)), make([]decode.Candidate, count)
	for i, rank := range dice.Perm(count) {
		x, y := dice.Float32()*200, dice.Float32()*200
		all[i] = decode.Candidate{
			Row: int32(i), Class: dice.Int32N(3), Score: float32(rank+1) / float32(count),
			X0: x, Y0: y, X1: x + 20 + dice.Float32()*60, Y1: y + 20 + dice.Float32()*60,
		}
	}
	return all
}

const withTorchvision = `
import torch, torchvision
def suppress(boxes, scores, classes, iou):
    return torchvision.ops.batched_nms(torch.tensor(boxes), torch.tensor(scores), torch.tensor(classes), iou).tolist()
`

const withOpenCV = `
import cv2
def suppress(boxes, scores, classes, iou):
    return [int(i) for i in cv2.dnn.NMSBoxesBatched([(a, b, c - a, d - b) for a, b, c, d in boxes], scores, classes, 0, iou)]
`

func agreesWith(t *testing.T, library string) {
	all, thresholds := crowd(900), []float64{0, 0.2, 0.45, 0.7, 1}
	question, err := json.Marshal(map[string]any{"all": all, "thresholds": thresholds})
	devtest.Check(t, err)
	python := exec.CommandContext(t.Context(), "python3", "-c", library+`
import json, sys
q = json.load(sys.stdin)
columns = [[c[k] * 1.0 for k in ("X0", "Y0", "X1", "Y1")] for c in q["all"]], [c["Score"] * 1.0 for c in q["all"]], [c["Class"] for c in q["all"]]
json.dump([suppress(*columns, iou) for iou in q["thresholds"]], sys.stdout)`)
	var complaint bytes.Buffer
	python.Stdin, python.Stderr = bytes.NewReader(question), &complaint
	answer, err := python.Output()
	var want [][]int32
	if err = cmp.Or(err, json.Unmarshal(answer, &want)); err != nil {
		t.Fatal(err, "\n", complaint.String())
	}
	for i, iou := range thresholds {
		var got []int32
		for _, c := range (decode.Layout{}).Suppress(slices.Clone(all), iou, len(all)) {
			got = append(got, c.Row)
		}
		if !slices.Equal(got, want[i]) {
			t.Errorf("at %g, %d boxes are kept, and the library keeps %d:\n%v\n%v", iou, len(got), len(want[i]), got, want[i])
		}
	}
}

// Hosts with a GPU are expected to have PyTorch.
func TestSuppressionAgreesWithTorchvision(t *testing.T) {
	t.Parallel()
	devtest.GPU(t)
	agreesWith(t, withTorchvision)
}

func TestSuppressionAgreesWithOpenCV(t *testing.T) {
	t.Parallel()
	agreesWith(t, withOpenCV)
}

func TestSieveCompilesForGPUs(t *testing.T) {
	t.Setenv("CUDA_PATH", devtest.Prefix(t, "GSTGPU_CUDA_PREFIX"))
	t.Setenv("ROCM_PATH", devtest.Prefix(t, "GSTGPU_ROCM_PREFIX"))
	for _, name := range []string{"sm_75", "gfx942", "gfx1100"} {
		target, err := rtc.ParseTarget(name)
		devtest.Check(t, err)
		_, err = rtc.Compile(decode.Program, target, rtc.Native)
		devtest.Check(t, err)
	}
}
