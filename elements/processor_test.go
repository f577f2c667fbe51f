package elements_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// grey is a flat frame, which tests tell from others by its level.
func grey(level int) *reference.Frame {
	return reference.NewFrame(pixeltest.Picture("GRAY8", 16, 4), reference.Spacing{}).Fill([4]int{level})
}

// row has three numbers that an output was made from: the levels of pictures A and B, and N.
type row struct {
	A, B elements.Picture
	N    int
}

var showRow = elements.Kernel[row]{Name: "row", Source: `
DEVICE float component(Image in, int c, int x, int y, Params p) {
	return x == 0 ? code(in, 0, 0, 0) : x == 1 ? code(p.a, 0, 0, 0) : x == 2 ? code(p.b, 0, 0, 0) : p.n;
}`}

// rows gives the first four samples of each frame.
func rows(frames []pipetest.Timed) (all [][4]int) {
	for _, f := range frames {
		all = append(all, [4]int{f.Buffer.At(0, 0, 0), f.Buffer.At(0, 1, 0), f.Buffer.At(0, 2, 0), f.Buffer.At(0, 3, 0)})
	}
	return all
}

func wantRows(t *testing.T, frames []pipetest.Timed, want ...[4]int) {
	t.Helper()
	if got := rows(frames); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func push(p *pipetest.Pipeline, source string, levels ...int) {
	for _, level := range levels {
		p.PushTo(source, pipetest.Buffer{Frame: grey(level)})
	}
}

type none = struct{}

var openWindows atomic.Int32

// window shows the frames two before and one after, and counts its own outputs.
type window struct{ outputs int }

func (w *window) Process(f *elements.Frame, _ none) error {
	before, _ := f.At(-2)
	after, _ := f.At(1)
	if f.Number != int64(w.outputs) || f.First != (w.outputs == 0) {
		return fmt.Errorf("output %d has the number %d, and First is %v", w.outputs, f.Number, f.First)
	}
	showRow.Run(f, f.In, f.Out, row{before, after, w.outputs})
	w.outputs++
	return nil
}

func (*window) Close() error { openWindows.Add(-1); return nil }

func registerWindow(t *testing.T) {
	register(t, "window", elements.Processor[none]{
		Name: "window", SameFormat: true, Window: func(none) (int, int) { return 2, 1 },
		New: func() elements.Instance[none] { openWindows.Add(1); return new(window) },
	})
}

func TestEarlierAndLaterFramesAcrossDrainsAndFlushes(t *testing.T) {
	registerWindow(t)
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for _, before := range []string{"identity", "gpuupload", "gpuscale video-direction=180"} {
			p := pipetest.Play(t, d, "%s ! %s ! window name=it ! gpudownload ! %s", pipetest.In, before, pipetest.Out)
			push(p, "in", 1, 2)
			if got := p.Pull(); got.At(0, 2, 0) != 2 {
				t.Errorf("the frame after the first is %d", got.At(0, 2, 0))
			}
			if got := p.Latency("it.src"); got != pipetest.FrameTime {
				t.Errorf("the latency is %v", got)
			}
			p.Flush("in")
			push(p, "in", 10, 20, 30, 40)
			p.Push(reference.NewFrame(pixeltest.Picture("GRAY8", 20, 6), reference.Spacing{}).Fill([4]int{50}))
			wantRows(t, p.Finish(""), [4]int{10, 10, 20, 0}, [4]int{20, 10, 30, 1}, [4]int{30, 10, 40, 2}, [4]int{40, 20, 40, 3}, [4]int{50, 50, 50, 0})
			if p.Close(); openWindows.Load() != 0 {
				t.Errorf("%d instances were not closed", openWindows.Load())
			}
		}
	})
}

func TestHistoryIsUploadedOnceAndNothingLeaks(t *testing.T) {
	registerWindow(t)
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		alive := stats.Now()
		p := pipetest.Play(t, d, "%s ! window ! video/x-raw(memory:GPUMemory) ! fakesink", pipetest.In)
		before := stats.HostCrossings.Load()
		push(p, "in", 1, 2, 3, 4, 5, 6)
		p.EndOfStream()
		p.Wait()
		if got := stats.HostCrossings.Load() - before; got > 6 {
			t.Errorf("6 frames took %d uploads", got)
		}
		p.Close()
		devtest.Eventually(t, "all to be freed", func() bool { return stats.Now() == alive })
	})
}

func registerPair(t *testing.T) {
	register(t, "pair", elements.Processor[none]{
		Name: "pair", SameFormat: true, Inputs: []string{"a", "b"},
		New: elements.Stateless(func(f *elements.Frame, _ none) error {
			a, _ := f.Input("a")
			b, _ := f.Input("b")
			showRow.Run(f, f.In, f.Out, row{a, b, int(f.Time / pipetest.FrameTime)})
			return nil
		}),
	})
}

func TestFurtherInputsKeepInStepByTime(t *testing.T) {
	registerPair(t)
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.New(t, d, "%s ! pair name=it ! %s appsrc name=a format=time ! it.a appsrc name=b format=time ! it.b", pipetest.In, pipetest.Out)
		p.Set("b.src", "offset", fmt.Sprint(int64(pipetest.FrameTime*3/2)))
		p.Play()
		push(p, "in", 1, 2, 3, 4)
		time.Sleep(20 * time.Millisecond) // the main input must wait for the others
		push(p, "a", 11, 12)
		push(p, "b", 21, 22, 23, 24, 25, 26, 27, 28)
		wantRows(t, p.Finish(""), [4]int{1, 11, 1, 0}, [4]int{2, 12, 2, 1}, [4]int{3, 12, 21, 2}, [4]int{4, 12, 22, 3})

		p = pipetest.Play(t, d, "%s ! tee name=t ! pair name=it ! %s t. ! it.a t. ! it.b", pipetest.In, pipetest.Out)
		push(p, "in", 1, 2, 3)
		wantRows(t, p.Finish(""), [4]int{1, 1, 1, 0}, [4]int{2, 2, 2, 1}, [4]int{3, 3, 3, 2})

		p = pipetest.Play(t, d, "%s ! pair name=it ! %s", pipetest.In, pipetest.Out)
		push(p, "in", 1)
		p.Failure("the pad a is read", "nothing is linked")
	})
}

// counter is a source whose level is its frame's number.
const counter = `videotestsrc %s ! video/x-raw,format=GRAY8,width=16,height=4,framerate=25/1 !
	gpukernel source="DEVICE float component(Image in, int c, int x, int y, Params p) { return p.time * 25; }"`

func TestConcurrentInputsSeekTogetherAndStop(t *testing.T) {
	registerPair(t)
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		source := fmt.Sprintf(counter, "")
		p := pipetest.Play(t, d, "%s ! pair name=it ! gpudownload ! %s max-buffers=1 %[1]s ! it.a %[1]s ! it.b", source, pipetest.Out)
		p.Pull()
		for _, frame := range []int{100, 7, 200, 0, 50} {
			p.Seek(time.Duration(frame) * pipetest.FrameTime)
			for n := frame; n < frame+3; n++ {
				wantRows(t, []pipetest.Timed{{Buffer: p.Pull()}}, [4]int{n, n, n, n})
			}
		}
	})
}

func TestLiveStreamGoesOnWithoutASilentInput(t *testing.T) {
	registerPair(t)
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! pair name=it ! gpudownload ! %s appsrc name=a format=time is-live=true ! it.a appsrc format=time is-live=true ! it.b",
			fmt.Sprintf(counter, "is-live=true"), pipetest.Out)
		p.Pull()
		push(p, "a", 255)
		devtest.Eventually(t, "the late frame to show", func() bool { return p.Pull().At(0, 1, 0) == 255 })
		if got := p.Pull(); got.At(0, 1, 0) != 255 || got.At(0, 2, 0) != got.At(0, 0, 0) {
			t.Errorf("got %v", got.Row(0, 0)[:4])
		}
	})
}

func TestOwnSizeFormatAndRate(t *testing.T) {
	type settings struct {
		Rate int `caps:"true"`
	}
	register(t, "reshape", elements.Processor[settings]{
		Name: "reshape", OutFormats: []convert.Format{"GRAY16_LE"},
		Size:  func(_ settings, in elements.Video) (int, int) { return in.Width / 2, in.Height * 2 },
		Rates: func(s settings, _ elements.Video) []elements.Rate { return []elements.Rate{{Num: s.Rate, Den: 1}} },
		New:   elements.Stateless(func(*elements.Frame, settings) error { return nil }),
	})
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for rate, want := range map[int]string{10: "1@0s:a 3@100ms:bc 6@200ms:def", 40: "1@0s:a 1@25ms: 2@50ms:b 2@75ms: 3@100ms:c 4@125ms:d 4@150ms: 5@175ms:e 6@200ms:f 6@225ms:"} {
			p := pipetest.Play(t, d, "%s ! reshape rate=%d ! %s", pipetest.In, rate, pipetest.Out)
			for i := range 6 {
				p.PushTo("in", pipetest.Buffer{Frame: grey(i + 1), Regions: []image.Rectangle{image.Rect(2, 1, 6, 2)}, Edit: pipetest.Mark(0, "abcdef"[i:i+1], i)})
			}
			var got []string
			for _, out := range p.Finish("") {
				b := out.Buffer
				if b.Format != "GRAY16_LE" || b.Width != 8 || b.Height != 8 || !strings.Contains(b.Caps, fmt.Sprintf(")%d/1", rate)) ||
					out.Broadcast.Duration != time.Second/time.Duration(rate) || !slices.Equal(b.Regions, []image.Rectangle{image.Rect(1, 2, 3, 4)}) {
					t.Errorf("got %s, with %v and %+v", b.Caps, b.Regions, out.Broadcast)
				}
				got = append(got, fmt.Sprintf("%d@%v:%s", b.At(0, 0, 0)/257, b.PTS, out.Broadcast.Captions))
			}
			if strings.Join(got, " ") != want {
				t.Errorf("got %v, want %s", got, want)
			}
		}
	})
}

func TestStatePassesAndTheWayOut(t *testing.T) {
	register(t, "delay", elements.Processor[none]{
		Name: "delay", SameFormat: true,
		New: elements.Stateless(func(f *elements.Frame, _ none) error {
			last, next := f.State(f.In.Picture)
			copied := f.Scratch(f.In.Picture)
			f.Call(func(s *device.Stream, planes []convert.Planes) error {
				from, to := planes[0][0], planes[1][0]
				return s.Copy(to.Data, from.Data, device.Rows{Bytes: 16, Count: 4, DstPitch: to.Pitch, SrcPitch: from.Pitch})
			}, f.In, copied)
			showRow.Run(f, f.In, f.Out, row{last, copied, 0})
			if f.Number != 2 { // a state that is not written stays
				showRow.Run(f, copied, next, row{copied, copied, 0})
			}
			return nil
		}),
	})
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! delay ! %s", pipetest.In, pipetest.Out)
		push(p, "in", 5, 6, 7, 8)
		wantRows(t, p.Finish(""), [4]int{5, 5, 5}, [4]int{6, 5, 6}, [4]int{7, 6, 7}, [4]int{8, 6, 8})
	})
}

func TestMeasurementsBecomeMetasAndMessages(t *testing.T) {
	type totals struct{ Sum elements.Sum }
	type fields struct {
		Sum  int
		Text string
	}
	meter := &elements.Meter[none, totals]{Name: "sum", Source: "DEVICE void measure(Image in, int x, int y, Params p, Totals *t) { t->sum += code(in, 0, x, y); }"}
	register(t, "summing", elements.Processor[none]{
		Name: "summing", SameFormat: true, Attaches: true, Passes: func(none, elements.Video) bool { return true },
		New: elements.Stateless(func(f *elements.Frame, _ none) error {
			meter.Run(f, f.In, none{}, func(r *elements.Report, t *totals) {
				elements.Attach(r, "SumMeta", fields{int(t.Sum), "a"})
				elements.Post(r, "sum", fields{int(t.Sum), "b"})
			})
			return nil
		}),
	})
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! summing ! %s", pipetest.In, pipetest.Out)
		push(p, "in", 1, 2, 3)
		frames, posts := p.Finish("SumMeta"), p.Posts("sum")
		if len(frames) != 3 || len(posts) != 3 {
			t.Fatalf("got %d frames and %d messages", len(frames), len(posts))
		}
		for i, f := range frames {
			sum, m := fmt.Sprint(64*(i+1)), posts[i].Fields
			if f.Buffer.At(0, 0, 0) != i+1 || !strings.Contains(f.Broadcast.Meta, "sum=(int)"+sum+", text=(string)a") ||
				m["sum"] != sum || m["frame"] != fmt.Sprint(i) || m["running-time"] != fmt.Sprint(int64(pipetest.FrameTime)*int64(i)) {
				t.Errorf("frame %d has %q, and its message %v", i, f.Broadcast.Meta, m)
			}
		}
	})
}

func TestTypedSettingsReachAFilterAndBadOnesAreRefused(t *testing.T) {
	type settings struct {
		Large   int64
		Tint    elements.Colour
		Text    string
		Weights []float64
		Pair    [2]float64
		Logo    elements.PictureFile
	}
	register(t, "typed", elements.Filter[settings]{
		Name: "typed", Settings: settings{Pair: [2]float64{1, 2.5}}, Source: `
DEVICE float component(Image in, int c, int x, int y, Params p) {
	float values[8] = {(float)(p.large % 251), p.tint.y * 255, (float)p.text[p.text_count - (p.text_count > 0)], (float)p.weights_count,
		p.pair[1] * 2, at(p.logo, 0, 0).x * 255, (float)p.frame, p.time * 100};
	return values[x % 8];
}`})
	logo, file := image.NewNRGBA(image.Rect(0, 0, 1, 1)), filepath.Join(t.TempDir(), "logo.png")
	logo.SetNRGBA(0, 0, color.NRGBA{R: 99, A: 255})
	f, err := os.Create(file)
	devtest.Check(t, errors.Join(err, png.Encode(f, logo), f.Close()))
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! typed name=it ! %s", pipetest.In, pipetest.Out)
		expect := func(want ...byte) {
			t.Helper()
			if got := p.Through(grey(0)).Row(0, 0)[:8]; !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		}
		expect(0, 0, 0, 0, 5, 0, 0, 0)
		for name, value := range map[string]string{"large": fmt.Sprint(1<<62 + 1), "tint": "0xff112233", "text": "abc", "weights": "[1, 2, 3]", "pair": "3 4", "logo": file} {
			p.Set("it", name, value)
		}
		expect((1<<62+1)%251, 0x22, 'c', 3, 8, 99, 1, 4)
		p.Set("it", "pair", "1 2 3")
		expect((1<<62+1)%251, 0x22, 'c', 3, 8, 99, 2, 8)
		if w := p.Messages("warning"); len(w) != 1 || !strings.Contains(w[0].Text, "pair: 3 numbers were given, and it takes 2") {
			t.Errorf("the warnings are %+v", w)
		}
		p = pipetest.Play(t, d, "%s ! typed logo=absent.png ! %s", pipetest.In, pipetest.Out)
		push(p, "in", 0)
		p.Failure("logo", "absent.png", "no such file")
	})
}

func TestMistakesInStepsAreErrors(t *testing.T) {
	mistakes := map[string]func(f *elements.Frame){
		"writes to an input":          func(f *elements.Frame) { f.Convert(f.Out, f.In, convert.Options{}) },
		"picture that it reads":       func(f *elements.Frame) { showRow.Run(f, f.In, f.Out, row{f.In, f.Out, 0}) },
		"did not come from the frame": func(f *elements.Frame) { showRow.Run(f, f.In, f.Out, row{}) },
		"the frame at -1 is read":     func(f *elements.Frame) { f.At(-1) },
		`no input "mask"`:             func(f *elements.Frame) { f.Input("mask") },
		"is 0x0":                      func(f *elements.Frame) { f.Scratch(convert.Picture{Format: "RGBA"}) },
		"on purpose":                  func(*elements.Frame) { panic("on purpose") },
	}
	type settings struct{ Which string }
	register(t, "mistaken", elements.Processor[settings]{Name: "mistaken", New: elements.Stateless(func(f *elements.Frame, s settings) error {
		mistakes[s.Which](f)
		return nil
	})})
	for phrase := range mistakes {
		p := pipetest.New(t, nil, "%s ! mistaken name=it ! %s", pipetest.In, pipetest.Out)
		p.Set("it", "which", phrase)
		p.Play()
		push(p, "in", 1)
		p.Failure(phrase)
	}
}
