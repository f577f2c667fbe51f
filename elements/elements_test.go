package elements_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/reference"
)

func noise(f convert.Format) *reference.Frame {
	colour := convert.Colour{Matrix: convert.MatrixBT709, FullRange: reference.IsRGB(f)}
	return reference.NewFrame(convert.Picture{Format: f, Width: 64, Height: 34, Colour: colour}, reference.Spacing{}).Noise(1)
}

func register(t *testing.T, name string, e elements.Element) {
	t.Helper()
	if err := (elements.Plugin{Name: name, Elements: []elements.Element{e}}).Register(); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestFilterWorksInAnyFormatAndFollowsItsProperty(t *testing.T) {
	if err := fade.Register(); err != nil {
		t.Fatal(err)
	}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! gpuupload ! fade name=it ! gpudownload ! %s", pipetest.In, pipetest.Out)
		for format, level := range map[convert.Format]string{"NV12": "0.5", "v210": "0.25", "BGRA": "0.75"} {
			p.Set("it", "level", level)
			in, gain := noise(format), map[string]float64{"0.5": 0.5, "0.25": 0.25, "0.75": 0.75}[level]
			got := p.Through(in)
			want := reference.Effect(in, in.Picture, func(in *reference.Image, x, y int) [4]float64 {
				v := in.At(x, y)
				return [4]float64{v[0] * gain, v[1] * gain, v[2] * gain, v[3]}
			})
			if err := want.Check(got.Frame); err != nil {
				t.Errorf("%s: %v", format, err)
			}
		}
	})
}

func TestEveryKindOfSettingReachesARawKernel(t *testing.T) {
	type shared struct{ Count uint32 }
	type settings struct {
		shared
		On        bool
		EdgeWidth int     `range:"-5,"`
		Mode      int     `enum:"soft,hard,harder"`
		Other     float32 `name:"half"`
		private   string
	}
	register(t, "kinds", elements.Filter[settings]{
		Name: "kinds", Formats: []convert.Format{"GRAY8"}, Settings: settings{shared{7}, true, 3, 1, 0.5, "unused"},
		Source: `DEVICE void planes(Frame in, Frame out, int x, int y, Params p) {
			float values[5] = {p.count, p.on, p.edge_width + 5, p.mode, p.half * 2};
			out.data[0][y * out.pitch[0] + x] = (unsigned char)values[x % 5];
		}`,
	})
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for properties, want := range map[string]string{
			"": "\x07\x01\x08\x01\x01", "count=9 on=false edge-width=-5 mode=harder half=2": "\x09\x00\x00\x02\x04",
		} {
			p := pipetest.Play(t, d, "%s ! gpuconvert ! kinds %s ! %s", pipetest.In, properties, pipetest.Out)
			if got := p.Through(noise("NV12")); got.Format != "GRAY8" || string(got.Row(0, 3)[:5]) != want {
				t.Errorf("%q: got % x in %s, want % x", properties, got.Row(0, 3)[:5], got.Format, want)
			}
		}
	})
}

func filter[S any](settings S) elements.Element {
	return elements.Filter[S]{Name: "refused", Source: "kernel", Settings: settings}
}

func TestBadDefinitionsAreExplained(t *testing.T) {
	type none = elements.Filter[struct{}]
	type outside struct {
		V float64 `range:"1,2"`
	}
	type garbled struct {
		V int `range:"low,high"`
	}
	type noSuchValue struct {
		V int `enum:"a,b"`
	}
	for phrase, e := range map[string]elements.Element{
		"lower-case letter":            none{Name: "Bad Name", Source: "kernel"},
		"set Source":                   none{Name: "refused"},
		"coreelements has that name":   none{Name: "queue", Source: "kernel"},
		`unknown pixel format "XYZ"`:   none{Name: "refused", Source: "kernel", Formats: []convert.Format{"XYZ"}},
		"use a struct":                 filter(3),
		"v cannot reach a kernel":      filter(struct{ V map[int]int }{}),
		"int16 cannot be a property":   filter(struct{ V int16 }{}),
		"set New":                      elements.Processor[struct{}]{Name: "refused"},
		`the input "src" needs a name`: elements.Processor[struct{}]{Name: "refused", Inputs: []string{"src"}},
		`already a property "vendor"`:  filter(struct{ Vendor int }{}),
		`already a property "qos"`:     filter(struct{ Qos bool }{}),
		"outside the range":            filter(outside{}),
		"LOW,HIGH":                     filter(garbled{}),
		"not one of the enum":          filter(noSuchValue{2}),
	} {
		err := elements.Plugin{Name: "refused", Elements: []elements.Element{e}}.Register()
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want an error that says %s", err, phrase)
		}
	}
}

const example = "../examples/vignette"

func TestExamplePluginSharesOurDeviceAndMemory(t *testing.T) {
	devtest.NeedsToolchain(t)
	if code := read(t, example+"/main.go"); strings.Count(code, "\n") > 40 || strings.Contains(code, `"C"`) {
		t.Error("the example must be at most 40 lines, with no cgo")
	}
	dir := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-C", example, "-buildmode=c-shared", "-o", filepath.Join(dir, "libgstvignette.so"))
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		in, inPath, outPath := noise("RGBA"), filepath.Join(dir, "in.raw"), filepath.Join(dir, "out.raw")
		if err := os.WriteFile(inPath, in.Bytes, 0o600); err != nil {
			t.Fatal(err)
		}
		const onDevice = "video/x-raw(memory:GPUMemory)"
		log := pipetest.Tool(t, []string{"GST_GPU_VENDOR=" + d.Info().Vendor.String(), "G_DEBUG=fatal-criticals", "LC_ALL=C"},
			"gst-launch-1.0", "--gst-plugin-load="+filepath.Join(dir, "libgstvignette.so"),
			"filesrc", "location="+inPath, "!", "rawvideoparse", "format=rgba", "width=64", "height=34", "!", "gpuupload", "!", onDevice,
			"!", "vignette", "strength=0.5", "!", onDevice, "!", "gpudownload", "!", "filesink", "location="+outPath)
		if n := strings.Count(log, "Got context from element"); n != 1 {
			t.Errorf("%d elements opened a device:\n%s", n, log)
		}
		want := reference.Effect(in, in.Picture, func(in *reference.Image, x, y int) [4]float64 {
			radius := math.Hypot((float64(x)+0.5)/32-1, (float64(y)+0.5)/17-1) / math.Sqrt2
			v, light := in.At(x, y), 1-0.5*math.Pow(max(radius-0.4, 0)/0.6, 2)
			return [4]float64{v[0] * light, v[1] * light, v[2] * light, v[3]}
		})
		got := *in
		if got.Bytes = []byte(read(t, outPath)); len(got.Bytes) != len(in.Bytes) {
			t.Fatalf("got %d bytes, want %d", len(got.Bytes), len(in.Bytes))
		}
		if err := want.Check(&got); err != nil {
			t.Error(err)
		}
	})
}

func TestTutorialShowsTheExample(t *testing.T) {
	devtest.NeedsToolchain(t)
	tutorial := read(t, "../docs/writing-an-element.md")
	for _, file := range []string{"main.go", "vignette.cu"} {
		if !strings.Contains(tutorial, read(t, filepath.Join(example, file))) {
			t.Errorf("the tutorial does not show %s as it is", file)
		}
	}
}
