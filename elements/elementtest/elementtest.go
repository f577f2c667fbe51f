// Package elementtest runs an element on given frames, for its author's tests. It uses a real pipeline, on the device
// that GST_GPU_VENDOR chooses, and needs GStreamer's app plugin and its development files.
package elementtest

import (
	"cmp"
	"fmt"
	"image"
	"image/draw"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// Trial is an element to run. Its frames come 25 a second.
type Trial struct {
	// Plugin has the element. It may be left out for one of gstgpu's own.
	Plugin elements.Plugin
	// Element is as gst-launch spells it, such as "motion threshold=0.2".
	Element string
	// Format is what the frames are converted to for the element. The default is RGBA.
	Format convert.Format
	// Inputs has the frames of its further pads, by name.
	Inputs map[string][]image.Image
}

// Result is all that came of a trial.
type Result struct {
	Frames []*image.NRGBA
	// Times has each frame's timestamp.
	Times    []time.Duration
	Messages []Message
}

// Message is an element message. Its fields are spelt as GStreamer spells values.
type Message struct {
	Name   string
	Fields map[string]string
}

// Run plays the frames through the element to the end of the stream. An error on the bus fails the test.
func (trial Trial) Run(t testing.TB, frames ...image.Image) (r Result) {
	t.Helper()
	if len(frames) == 0 {
		t.Fatal("a trial needs at least one frame")
	}
	if len(trial.Plugin.Elements) > 0 {
		if err := trial.Plugin.Register(); err != nil {
			t.Fatal(err)
		}
	}
	source := "appsrc name=%s format=time ! gpuconvert ! video/x-raw,format=" + string(cmp.Or(trial.Format, "RGBA"))
	description := fmt.Sprintf(source+" ! %s name=it ! gpuconvert ! video/x-raw,format=RGBA ! %s", "in", trial.Element, pipetest.Out)
	for pad, given := range trial.Inputs {
		if len(given) == 0 {
			t.Fatalf("the input %s needs at least one frame", pad)
		}
		description += fmt.Sprintf(" "+source+" ! it.%s", "to-"+pad, pad)
	}
	p := pipetest.Play(t, nil, "%s", description)
	defer p.Close()
	push(p, "in", frames)
	for pad, given := range trial.Inputs {
		push(p, "to-"+pad, given)
	}
	for _, out := range p.Finish("") {
		f := out.Buffer.Frame
		r.Frames = append(r.Frames, &image.NRGBA{Pix: f.Bytes[f.Offset[0]:], Stride: f.Pitch[0], Rect: image.Rect(0, 0, f.Width, f.Height)})
		r.Times = append(r.Times, out.Buffer.PTS)
	}
	for _, m := range p.Posts() {
		r.Messages = append(r.Messages, Message(m))
	}
	return r
}

func push(p *pipetest.Pipeline, source string, frames []image.Image) {
	for _, m := range frames {
		size := m.Bounds().Size()
		colour := convert.Colour{Transfer: convert.TransferSRGB, Primaries: convert.PrimariesBT709, FullRange: true}
		f := reference.NewFrame(convert.Picture{Format: "RGBA", Width: size.X, Height: size.Y, Colour: colour}, reference.Spacing{})
		draw.Draw(&image.NRGBA{Pix: f.Bytes[f.Offset[0]:], Stride: f.Pitch[0], Rect: image.Rectangle{Max: size}}, image.Rectangle{Max: size}, m, m.Bounds().Min, draw.Src)
		p.PushTo(source, pipetest.Buffer{Frame: f})
	}
}
