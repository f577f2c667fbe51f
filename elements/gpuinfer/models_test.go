package gpuinfer_test

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/inference"
	"github.com/gstgpu/gstgpu/internal/infer/model"
	"github.com/gstgpu/gstgpu/internal/infer/onnx"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/plugin"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/onnxtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

const free = model.Free

func playFile(t *testing.T, d *device.Device, path, properties string) *pipetest.Pipeline {
	t.Helper()
	return pipetest.Play(t, d, "%s ! gpuinfer name=it model=%s %s ! %s", pipetest.In, path, properties, pipetest.Out)
}

func TestInputComesFromTheFile(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		for path, properties := range map[string]string{
			onnxtest.Means(t, model.Float32, free, 3, 20, 12):   "scale=1",
			onnxtest.Means(t, model.Float32, 4, 3, 8, 8):        "scale=1 width=8",
			onnxtest.Means(t, model.Float16, 1, 3, free, free):  "scale=1 width=10 height=6",
			onnxtest.Means(t, model.Uint8, free, free, free, 3): "width=16 height=16",
		} {
			p := playFile(t, d, path, properties+" batch-size=2")
			colours := [][3]int{{12, 10, 10}, {10, 12, 10}, {10, 10, 12}}
			for _, c := range colours {
				p.Push(solid(c[0], c[1], c[2]))
			}
			for i := range colours {
				want := math.Exp(2) / (math.Exp(2) + 2)
				if got := pull(t, p).Classes; len(got) != 1 || got[0].Label != fmt.Sprint(i) || math.Abs(float64(got[0].Confidence)-want) > 1e-3 {
					t.Errorf("with %s, frame %d is %+v, want %.4f", properties, i, got, want)
				}
			}
		}
	})
}

func TestCPUProviderBesideAGPUWarnsOnce(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		path, warnings := onnxtest.Means(t, model.Float32, free, 3, 8, 8), 0
		for _, properties := range []string{"", "", "provider=cpu"} {
			p := playFile(t, d, path, properties)
			p.Push(solid(0, 255, 0))
			pull(t, p)
			warnings += len(p.Messages("warning"))
		}
		library, err := onnx.Open()
		devtest.Check(t, err)
		if fallsBack := d.Info().Vendor != device.CPU && len(library.For(d.Info())) == 0; warnings > 1 || fallsBack != (warnings == 1) {
			t.Errorf("there were %d warnings", warnings)
		}
	})
}

// detector writes a model in SSD's layout. Its one box has the picture's mean red as its score.
func detector(t *testing.T) string {
	return onnxtest.Write(t, onnxtest.Input("in", model.Float32, 1, 3, 8, 8), onnxtest.Output("scores", model.Float32), onnxtest.Output("boxes", model.Float32),
		onnxtest.Constant("weights", []float32{0, 1, 0, 0, 0, 0}, 3, 2), onnxtest.Constant("rows", []float32{1, 0}, 1, 2, 1),
		onnxtest.Constant("corners", []float32{0.25, 0.5, 0.75, 1.5, 0, 0, 1, 1}, 1, 2, 4),
		onnxtest.Node("means", "ReduceMean", []string{"in"}, onnxtest.Ints("axes", 2, 3), onnxtest.Int("keepdims", 0)),
		onnxtest.Node("row", "MatMul", []string{"means", "weights"}),
		onnxtest.Node("scores", "Mul", []string{"rows", "row"}), onnxtest.Node("boxes", "Identity", []string{"corners"}))
}

func TestFromTheCommandLine(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		results := filepath.Join(t.TempDir(), "results.jsonl")
		out := pipetest.Tool(t, []string{"GST_GPU_VENDOR=" + d.Info().Vendor.String(), "G_DEBUG=fatal-criticals"}, "gst-launch-1.0", strings.Fields(
			"-m videotestsrc num-buffers=3 pattern=red ! video/x-raw,format=RGB,width=80,height=40 ! gpuinfer interval=2 post-messages=true "+
				fmt.Sprintf("model=%s labels=%s results=%s ! fakesink", detector(t), write(t, "labels", "face\n"), results))...)
		out = strings.NewReplacer(`\`, "", " ", "").Replace(out)
		for says, count := range map[string]int{
			"label=(string)face,class=(int)1,": 3, "x=(int)20,y=(int)20,width=(int)40,height=(int)20,region=(int)-1": 3,
			"gpuinfer,frame=(guint64)1,timestamp=(guint64)33333333,running-time=(guint64)33333333,fresh=(boolean)false": 1,
		} {
			if strings.Count(out, says) != count {
				t.Errorf("want %d of %s in\n%s", count, says, out)
			}
		}
		text, err := os.ReadFile(results)
		if err != nil || strings.Count(string(text), `"label":"face"`) != 3 {
			t.Errorf("the results are %s (%v)", text, err)
		}
	})
}

func TestErrorsNameTheCause(t *testing.T) {
	t.Parallel()
	good := onnxtest.Means(t, model.Float32, free, 3, 8, 8)
	whole, err := os.ReadFile(good)
	devtest.Check(t, err)
	fifo := filepath.Join(t.TempDir(), "fifo")
	devtest.Check(t, syscall.Mkfifo(fifo, 0o600))
	input, output := onnxtest.Input("in", model.Float32, free, 3, 8, 8), onnxtest.Output("out", model.Float32)
	twoInputs := onnxtest.Write(t, input, onnxtest.Input("more", model.Float32, 1), output, onnxtest.Node("out", "Add", []string{"in", "more"}))
	unlike := onnxtest.Write(t, input, output, onnxtest.Node("out", "Relu", []string{"in"}))
	failing := onnxtest.Write(t, input, output, onnxtest.Constant("shape", []int64{2, 192}, 2), onnxtest.Node("out", "Reshape", []string{"in", "shape"}))
	for properties, says := range map[string]string{
		"":                     "set the property model",
		"model=/absent/m.onnx": "/absent/m.onnx: no such file",
		"model=" + fifo:        "not a regular file",
		"model=app:nobody":     "model app:nobody: the application has registered no model",
		"model=" + write(t, "cut.onnx", string(whole[:len(whole)/2])):     "cut.onnx: ONNX Runtime's CPU provider refused it",
		"model=" + write(t, "empty.onnx", ""):                             "empty.onnx: ONNX Runtime's CPU provider refused it",
		"model=" + twoInputs:                                              `the inputs ["in" "more"]`,
		"model=" + unlike:                                                 `cannot read the outputs "out" float32[1,3,8,8]`,
		"model=" + failing:                                                "failed on a batch of 1",
		"model=" + onnxtest.Means(t, model.Float32, 1, 1, 8, 8):           "not a batch of RGB pictures",
		"model=" + onnxtest.Means(t, model.Int32, 1, 3, 8, 8):             "only float32, float16 and uint8",
		"model=" + onnxtest.Means(t, model.Float32, 1, 3, free, free):     "set the properties width and height",
		"model=" + onnxtest.Means(t, model.Float32, free, 3, 16384, 4096): "lower batch-size",

		"model=" + good + " width=9":                                                "width 8 only",
		"model=" + good + " provider=cuda":                                          "CUDA provider",
		"model=" + good + " decoder=yolo":                                           "yolo reads an output of",
		"model=" + good + " mean=1,2":                                               "mean=",
		"model=" + good + " labels=/absent/labels":                                  "/absent/labels: no such file",
		"model=" + good + " labels=" + fifo:                                         "not a regular file",
		"model=" + good + " labels=" + write(t, "l", "a\nb\n"):                      "2 lines, but the model has 3 classes",
		"model=" + good + " labels=" + write(t, "l", "\r\n"):                        "is empty",
		"model=" + good + " labels=" + write(t, "l", "a\n\xe9\nc"):                  "line 2",
		"model=" + good + " labels=" + write(t, "l", "a\x00\n\x00"):                 "UTF-16",
		"model=" + good + " labels=" + write(t, "l", strings.Repeat("a\n", 131073)): "limit of 131072 classes",
		"model=" + good + " labels=" + write(t, "l", strings.Repeat("a,", 600)):     "limit of 1024 bytes",
		"model=" + good + " results=/absent/results":                                "cannot write the results",
		"model=" + good + " results=/dev/full":                                      "no space left",
		"model=" + good + " results=" + fifo:                                        "cannot write the results",
		"model=" + good + " results=" + good:                                        "name another file",
	} {
		p := pipetest.Play(t, nil, "videotestsrc num-buffers=1 ! video/x-raw,format=RGB,width=24,height=16 ! gpuinfer name=it vendor=cpu %s ! fakesink", properties)
		p.Failure(says)
		if own := slices.DeleteFunc(p.Messages("error"), func(m pipetest.Message) bool { return m.Source != "it" }); len(own) != 1 {
			t.Errorf("%s gave the errors %+v", properties, own)
		}
		p.Close()
	}
}

func TestMissingLibraryIsNamed(t *testing.T) {
	t.Parallel()
	if pipetest.Alone(t, onnxtest.Variable+"=/absent/libonnxruntime.so") {
		p := playFile(t, nil, onnxtest.Means(t, model.Float32, 1, 3, 8, 8), "")
		p.Push(solid(0, 0, 0))
		p.Failure("no ONNX Runtime library", "/absent/libonnxruntime.so", "install")
	}
}

func TestBadValueWhilePlayingKeepsTheLastGoodOne(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p := reader().register(t).play(t, d, "std=0.5")
		for range 3 {
			p.Push(solid(10, 0, 0))
			wantRead(t, pull(t, p), 20, 0)
			p.Set("it", "std", "0")
		}
		if w := p.Messages("warning"); len(w) != 1 || !strings.Contains(w[0].Text, "std=") {
			t.Errorf("the warnings are %+v", w)
		}
	})
}

func TestBadOutputsOfAnApplicationAreRefused(t *testing.T) {
	t.Parallel()
	devtest.Check(t, plugin.Register())
	floats := func(size int, dims ...int) inference.Tensor {
		return inference.Tensor{Type: inference.Float32, Dims: dims, Host: make([]byte, size)}
	}
	for says, outputs := range map[string][]inference.Tensor{
		"no outputs":                                nil,
		"needs 24 bytes, but has 8":                 {floats(8, 2, 3)},
		"negative dimension":                        {floats(8, 2, -3)},
		"must be under 4 GiB":                       {floats(8, 2, 1<<40, 1<<40)},
		"not a number":                              {{Dims: []int{2, 3}}},
		"does not start with the size of the batch": {floats(60, 5, 3)},
		"17 outputs":                                slices.Repeat([]inference.Tensor{floats(24, 2, 3)}, 17),
	} {
		unregister, err := inference.Register("bad", inference.Model{
			Input: inference.Tensor{Type: inference.Float32, Dims: []int{2, 3, side, side}},
			Run:   func(inference.Batch) ([]inference.Tensor, error) { return outputs, nil },
		})
		devtest.Check(t, err)
		p := playFile(t, nil, "app:bad", "vendor=cpu")
		p.Push(solid(0, 0, 0))
		p.Failure(says)
		p.Close()
		unregister()
	}
}

func TestModelInC(t *testing.T) {
	t.Parallel()
	devtest.NeedsToolchain(t)
	program := filepath.Join(t.TempDir(), "own")
	pipetest.Tool(t, nil, "sh", "-c", `cc -Wall -Werror -I../../memory -o "$0" testdata/own.c $(pkg-config --cflags --libs gstreamer-1.0)`, program)
	out := pipetest.Tool(t, []string{"GST_GPU_VENDOR=cpu"}, program,
		"videotestsrc num-buffers=4 pattern=blue ! video/x-raw,format=RGB ! gpuinfer model=app:own batch-size=2 post-messages=true "+forever+" ! fakesink")
	if want := strings.Repeat("class 2\n", 4) + "2 runs, 2 releases\n"; out != want {
		t.Errorf("got\n%swant\n%s", out, want)
	}
}

// python runs a program beside the examples, and gives the class of each line of results.
func python(t *testing.T, env []string, args ...string) (classes []int, stderr string) {
	t.Helper()
	var complaint strings.Builder
	command := exec.CommandContext(t.Context(), "python3", append([]string{"-B"}, args...)...)
	command.Dir, command.Env, command.Stderr = "../../examples/python", append(os.Environ(), env...), &complaint
	out, _ := command.Output()
	for line := range strings.Lines(string(out)) {
		var frame struct{ Classes []struct{ Class int } }
		devtest.Check(t, json.Unmarshal([]byte(line), &frame))
		for _, c := range frame.Classes {
			classes = append(classes, c.Class)
		}
	}
	return classes, complaint.String()
}

func TestModelInPython(t *testing.T) {
	t.Parallel()
	const program = `
import numpy, gpumodel, gpuframes
gpumodel.register("means", lambda batch: [numpy.asarray(batch).mean(axis=(2, 3))], "float32", (-1, 3, 8, 8))
gpumodel.register("broken", lambda batch: 1 / 0, "float32", (-1, 3, 8, 8))
for name in "means", "broken":
    gpuframes.play(f"videotestsrc num-buffers=3 pattern=green ! video/x-raw,format=RGB ! gpuinfer model=app:{name} results=/dev/stdout ! fakesink")`
	classes, stderr := python(t, []string{"GST_GPU_VENDOR=cpu"}, "-c", program)
	if !slices.Equal(classes, []int{1, 1, 1}) || !strings.Contains(stderr, "model app:broken: it failed on a batch of") || !strings.Contains(stderr, "ZeroDivisionError") {
		t.Errorf("got %v and\n%s", classes, stderr)
	}
}

func TestPyTorchExample(t *testing.T) {
	t.Parallel()
	devtest.GPU(t)
	classes, stderr := python(t, nil, "infer_with_pytorch.py", "random", "videotestsrc num-buffers=4", "videotestsrc num-buffers=3 pattern=snow")
	if len(classes) != 7 {
		t.Errorf("got %v and\n%s", classes, stderr)
	}
}

func TestModelThatOnlyQueuesItsWork(t *testing.T) {
	t.Parallel()
	devtest.GPU(t)
	// The device is kept far behind the host. Each stream has a colour, which is its class, and a length of its own.
	const program = `
import torch, gpumodel, gpuframes
def run(batch):
    with torch.cuda.stream(torch.cuda.ExternalStream(batch.stream, batch.device_id)):
        torch.cuda._sleep(10_000_000)
        return [torch.as_tensor(batch, device="cuda").mean(dim=(2, 3))]
gpumodel.register("means", run, "float32", (-1, 3, 8, 8))
gpuframes.play(" ".join(f"videotestsrc num-buffers={count} pattern={colour} ! video/x-raw,format=RGB ! "
    "gpuinfer model=app:means results=/dev/stdout ! fakesink" for colour, count in [("red", 50), ("green", 90), ("blue", 140)]))`
	classes, stderr := python(t, nil, "-c", program)
	counts := map[int]int{}
	for _, class := range classes {
		counts[class]++
	}
	if !maps.Equal(counts, map[int]int{0: 50, 1: 90, 2: 140}) {
		t.Errorf("got %v and\n%s", counts, stderr)
	}
}

func TestDecodedFramesDoNotCrossToTheHost(t *testing.T) {
	d := devtest.GPU(t)
	devtest.Check(t, plugin.Register())
	if d.Info().Vendor != device.NVIDIA {
		t.Skip("needs an NVIDIA GPU")
	}
	// The model's output is its own input, which has the shape of YOLOv8's.
	unregister, err := inference.Register("mirror", inference.Model{
		Input: inference.Tensor{Type: inference.Float32, Dims: []int{12, 3, side, side}},
		Run: func(b inference.Batch) ([]inference.Tensor, error) {
			return []inference.Tensor{{Type: inference.Float32, Dims: []int{12, 6, side * side / 2}, Data: b.Input.Data}}, nil
		},
	})
	devtest.Check(t, err)
	defer unregister()
	crossings := stats.HostCrossings.Load()
	p := pipetest.Play(t, d, "filesrc location=../../internal/gpumem/testdata/pattern.mp4 ! qtdemux ! h264parse ! nvh264dec ! "+
		"gpuinfer name=it model=app:mirror scale=0.1 %s ! %s", forever, pipetest.Out)
	for range 24 {
		if got := pull(t, p).Detections; len(got) == 0 || !got[0].Box.In(image.Rect(0, 0, 320, 180)) {
			t.Errorf("found %+v", got)
		}
	}
	// Each of the two batches has its memory cleared, its list and its counter sent up, and its count and its boxes fetched.
	if n := stats.HostCrossings.Load() - crossings; n > 10 || !strings.Contains(p.Caps("it.src"), "CUDAMemory") {
		t.Errorf("there were %d crossings, with %s", n, p.Caps("it.src"))
	}
	p.Close()
}
