package gpuinfer_test

import (
	"bytes"
	"fmt"
	"image"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/inference"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/regions"
	"github.com/gstgpu/gstgpu/internal/tensormeta"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
)

// spot lies on the pixels of the tensor, however a frame of 128 by 64 is fitted.
var spot = image.Rect(40, 8, 72, 48)

func TestBoxesAreInTheFramesCoordinates(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m, in := spotter().register(t), spotted("RGB", 128, 64, spot)
		for _, properties := range []string{"", "fit=letterbox", "fit=crop", "video-direction=90r fit=letterbox", "video-direction=horiz"} {
			p := m.play(t, d, properties)
			p.Push(in)
			wantBox(t, pull(t, p), spot)
		}

		// A crop meta is honoured, and a box that goes on outside it is cut.
		p := m.play(t, d, "")
		p.PushTo("in", pipetest.Buffer{Frame: in, Crop: image.Rect(48, 0, 112, 32)})
		wantBox(t, pull(t, p), image.Rect(48, 8, 72, 32))
	})
}

func TestOrientationTagTurnsOnlyTheModelsInput(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m, seen := spotter(), make(chan float32, 1)
		spot := m.answer
		m.answer = func(p picture) []float32 {
			seen <- p.at(0, side-1, 0)
			return spot(p)
		}
		p, corner := m.register(t).play(t, d, "video-direction=auto"), image.Rect(0, 0, 16, 8)
		for _, upperRight := range []float32{0, 1} {
			p.Push(spotted("RGB", 128, 64, corner))
			wantBox(t, pull(t, p), corner)
			if got := <-seen; got < upperRight-0.01 || got > upperRight+0.01 {
				t.Errorf("the model's upper right is %v, want %v", got, upperRight)
			}
			p.Tag("image-orientation=rotate-90")
		}
		if tags := p.Tags("out.sink"); !strings.Contains(tags, "rotate-90") {
			t.Errorf("downstream has the tags %s", tags)
		}
	})
}

func TestFramesPassUntouched(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p, in := spotter().register(t).play(t, d, ""), spotted("RGB", 128, 64, spot)
		plain := pipetest.Caps(in.Picture)
		for _, caps := range []string{plain, strings.Replace(plain, ",", "(memory:SystemMemory,meta:GstVideoOverlayComposition),", 1)} {
			var pushed ref.Buffer
			p.PushTo("in", pipetest.Buffer{Frame: in, Caps: caps, Edit: func(b ref.Buffer) { pushed = b }})
			p.Inspect("out", func(b ref.Buffer, caps ref.Caps) {
				if wantBox(t, read(t, b), spot); b != pushed || !bytes.Equal(pipetest.Read(b, caps).Bytes, in.Bytes) {
					t.Error("another buffer came out")
				}
			})
			if p.Caps("it.src") != p.Caps("it.sink") {
				t.Errorf("%s became %s", p.Caps("it.sink"), p.Caps("it.src"))
			}
		}
	})
}

func TestFramesStayInDeviceMemory(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		// The converter could promise its frames to the scaler, if it looked through gpuinfer.
		p := pipetest.Play(t, d, "%s ! gpuconvert ! video/x-raw(memory:GPUMemory),format=RGB ! %s name=it ! "+
			"gpuscale ! video/x-raw,width=64,height=32 ! %s", pipetest.In, spotter().register(t).element(""), pipetest.Out)
		p.Push(spotted("NV12", 128, 64, spot))
		wantBox(t, pull(t, p), image.Rect(20, 4, 36, 24))
		if caps := p.Caps("it.src"); !strings.Contains(caps, "memory:GPUMemory") {
			t.Errorf("the frames left as %s", caps)
		}
	})
}

func TestThresholdAndSuppressionCanChange(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		// The second box overlaps the first by 0.6, and so does the third, which is of another class.
		rows := [][]float32{{16, 16, 16, 16, 0.9, 0}, {20, 16, 16, 16, 0.6, 0}, {12, 16, 16, 16, 0, 0.4}}
		m := &testModel{dims: []int{6, 21}, answer: func(picture) []float32 {
			out := make([]float32, 6*21)
			for i, row := range rows {
				for k, v := range row {
					out[k*21+i] = v
				}
			}
			return out
		}}
		p := m.register(t).play(t, d, "labels="+write(t, "labels.txt", "\ufeffcat \r\nbig dog\r\n\r\n\r\n"))
		for _, step := range []struct{ property, value, want string }{
			{"iou", "0.45", "cat 0.9, big dog 0.4, "}, {"iou", "0.7", "cat 0.9, cat 0.6, big dog 0.4, "}, {"threshold", "0.6", "cat 0.9, "}, {"threshold", "1", ""},
		} {
			p.Set("it", step.property, step.value)
			p.Push(solid(0, 0, 0))
			got := ""
			for _, found := range pull(t, p).Detections {
				got += fmt.Sprint(found.Label, " ", found.Confidence, ", ")
			}
			if got != step.want {
				t.Errorf("with %s=%s it found %q, want %q", step.property, step.value, got, step.want)
			}
		}
	})
}

func TestOnlyTheBestThousandBoxesAreKept(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		const found = 1200
		m := &testModel{dims: []int{found, 6}, answer: func(picture) (out []float32) {
			for i := range found {
				out = append(out, 0, 0, side, side, 0.3+float32(i)/2048, float32(i))
			}
			return out
		}}
		p := m.register(t).play(t, d, "")
		for range 2 {
			p.Push(solid(0, 0, 0))
			if got := pull(t, p).Detections; len(got) != 1000 || got[0].Class != found-1 || got[999].Class != found-1000 {
				t.Errorf("found %d boxes, which start with %+v", len(got), got[:min(len(got), 1)])
			}
		}
		if w := p.Messages("warning"); len(w) != 1 || !strings.Contains(w[0].Text, "more than 1000 boxes") {
			t.Errorf("the warnings are %+v", w)
		}
	})
}

func TestIntervalKeepsTheLastResults(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m := reader().register(t)
		p := m.play(t, d, "interval=3 batch-size=3 "+forever)
		for i := range 8 {
			p.Push(solid(i, 0, 0))
		}
		for i := range 8 {
			wantRead(t, pull(t, p), i/3*3, 0)
		}
		if got := m.batches(); !slices.Equal(got, []int{3}) {
			t.Errorf("the batches were %v", got)
		}
		// What was found before a flush is of another scene.
		p.Set("it", "batch-size", "1")
		p.Flush("in")
		p.Push(solid(99, 0, 0))
		wantRead(t, pull(t, p), 99, 0)
	})
}

// stripes is red, green and blue, side by side.
func stripes() pipetest.Buffer {
	return pipetest.Buffer{Frame: blank("RGB", 96, 32).Paint(func(c, x, _ int) int {
		if x/32 == c {
			return 255
		}
		return 0
	})}
}

func classesOf(r inference.Results) (all []string) {
	for _, d := range r.Detections {
		labels := ""
		for _, c := range d.Classes {
			labels += c.Label
		}
		all = append(all, labels)
	}
	return all
}

func TestSecondModelAnswersEachRegion(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		m, in := colourist().register(t), stripes()
		p := m.play(t, d, "regions=4 region-type=car batch-size=2 interval=2 labels="+write(t, "colours", "red\ngreen\nblue"))
		push := func(shift int, lefts ...int) {
			var found []regions.Region
			for _, left := range lefts {
				found = append(found, regions.Region{Rect: image.Rect(left, 4, left+20, 24).Add(image.Pt(shift, 0)), Label: "car"})
			}
			found = append(found, regions.Region{Rect: image.Rect(0, 0, 9, 9), Label: "bus"})
			in.Edit = func(b ref.Buffer) { regions.Add(b, found) }
			p.PushTo("in", in)
		}
		push(0, 70, 4, 500, 36)
		push(2, 36, 70) // it keeps the last answers, though its regions have moved and changed places
		push(0)
		for _, want := range [][]string{{"blue", "red", "", "green", ""}, {"green", "blue", ""}, {""}} {
			if got := classesOf(pull(t, p)); !slices.Equal(got, want) {
				t.Errorf("the regions are %q, want %q", got, want)
			}
		}
		if got := m.batches(); !slices.Equal(got, []int{2, 1}) {
			t.Errorf("the batches were %v", got)
		}
	})
}

func TestTwoModelsInARowWriteJSON(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		file := write(t, "results.jsonl", "earlier\n")
		first := spotter().register(t).element("name=first results=" + file + " labels=" + write(t, "a", "nothing\n<r\"ö\\d>\n"))
		second := colourist().register(t).element("name=second regions=8 results=" + file)
		p := pipetest.Play(t, d, "%s ! %s ! %s ! %s", pipetest.In, first, second, pipetest.Out)
		in := blank("RGB", 128, 64).Paint(func(c, x, y int) int {
			if c == 0 && image.Pt(x, y).In(spot) {
				return 255
			}
			return 0
		})
		p.Push(in)
		want := inference.Detection{Box: spot, Label: `<r"ö\d>`, Class: 1, Confidence: 0.75, Classes: []inference.Class{{Label: "0", Confidence: 1}}}
		got := pull(t, p)
		if len(got.Detections) == 1 {
			want.ID = got.Detections[0].ID
		}
		if !reflect.DeepEqual(got, inference.Results{Detections: []inference.Detection{want}}) {
			t.Errorf("got %+v, want %+v", got, want)
		}
		text, err := os.ReadFile(file)
		devtest.Check(t, err)
		const head, box = `"frame":0,"timestamp":0,"fresh":true`, `"x":40,"y":8,"width":32,"height":40`
		if lines := "earlier\n" +
			`{"element":"first",` + head + `,"detections":[{"label":"<r\"ö\\d>","class":1,"confidence":0.75,` + box + `,"region":-1}],"classes":[]}` + "\n" +
			`{"element":"second",` + head + `,"detections":[],"classes":[{"label":"0","class":0,"confidence":1,` + box + `,"region":` + fmt.Sprint(want.ID) + "}]}\n"; string(text) != lines {
			t.Errorf("the file has\n%swant\n%s", text, lines)
		}
	})
}

func TestDetectorLooksInsideRegions(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p, outer := spotter().register(t).play(t, d, "regions=1"), image.Rect(32, 0, 96, 64)
		p.PushTo("in", pipetest.Buffer{Frame: spotted("RGB", 128, 64, spot), Regions: []image.Rectangle{outer, outer}})
		if got := pull(t, p).Detections; len(got) != 3 || got[2].Box != spot {
			t.Errorf("found %+v", got)
		}
		if w := p.Messages("warning"); len(w) != 1 || !strings.Contains(w[0].Text, "more than regions=1") {
			t.Errorf("the warnings are %+v", w)
		}
	})
}

// likeYOLOv8 is [spotter] in that model's layout, with two classes.
func likeYOLOv8() *testModel {
	const rows = 21 // the cells of its grids
	return &testModel{dims: []int{6, rows}, answer: func(p picture) []float32 {
		out := make([]float32, 6*rows)
		x0, y0, x1, y1 := p.bright()
		for k, v := range []float32{(x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0, 0, 0.75} {
			out[k*rows+5] = v
		}
		return out
	}}
}

func TestOutputsTravelAsTensors(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		p := spotter().register(t).play(t, d, "decoder=none fit=letterbox")
		p.Push(spotted("RGB", 128, 64, spot))
		if gstvideo.Minor() < 26 {
			p.Failure("GStreamer 1.26")
			return
		}
		p.Inspect("out", func(b ref.Buffer, _ ref.Caps) {
			if places := tensormeta.Transforms(b); len(places) != 1 || places[0].Into != image.Rect(0, 8, 32, 24) || len(read(t, b).Detections) > 0 {
				t.Errorf("the frame has the transforms %v, and %+v", places, read(t, b))
			}
		})
		if gstvideo.Minor() < 28 {
			return
		}
		if caps := strings.NewReplacer(`\`, "", " ", "").Replace(p.Caps("it.src")); !strings.Contains(caps, "tensor-id=(string)answer,dims=(int)<1,2,6>") {
			t.Errorf("the caps are %s", caps)
		}
	})
}

func TestGStreamersDecodersReadTheOutputs(t *testing.T) {
	each(t, func(t *testing.T, d *device.Device) {
		if gstvideo.Minor() < 28 {
			return // they came in that version
		}
		labels, in := write(t, "labels", "cat\ndog\n"), spotted("RGB", 128, 64, spot)
		for _, decoder := range []string{"none", "auto"} {
			p := pipetest.Play(t, d, "%s ! %s ! yolov8tensordec label-file=%s ! ioutracker ! gpuoverlay redact=fill box-color=0xffff0000 "+
				"boxes=false labels=false ! video/x-raw,format=RGB ! %s",
				pipetest.In, likeYOLOv8().register(t).element("fit=letterbox decoder="+decoder), labels, pipetest.Out)
			p.Push(in)
			p.Inspect("out", func(b ref.Buffer, caps ref.Caps) {
				got, err := new(regions.Reader).Read(b)
				if err != nil || len(got) != 1 || got[0].Rect != spot || got[0].Label != "dog" || !got[0].Tracked {
					t.Errorf("GStreamer's decoder found %+v (%v)", got, err)
				}
				if red := bytes.Count(pipetest.Read(b, caps).Bytes, []byte{255, 0, 0}); red != spot.Dx()*spot.Dy() {
					t.Errorf("%d pixels were filled", red)
				}
			})
		}

		p := pipetest.Play(t, d, "%s ! gpuinfer model=%s ! ultralightfacedetectortensordec ! %s", pipetest.In, detector(t), pipetest.Out)
		p.Push(blank("RGB", 80, 80).Fill([4]int{255, 0, 0, 255}))
		if got := pull(t, p).Detections; len(got) != 1 || !image.Pt(40, 60).In(got[0].Box) {
			t.Errorf("the decoder for faces found %+v", got)
		}

		p = pipetest.Play(t, d, "%s ! %s ! yolov8tensordec ! %s", pipetest.In, colourist().register(t).element(""), pipetest.Out)
		p.Push(solid(0, 0, 0))
		p.Failure("does not decode its outputs", "[1,3]")
	})
}
