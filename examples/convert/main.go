// Convert does the main job: it decodes a video, converts and scales it to 720p RGBA on the GPU, and brings it back.
// It saves the last frame, and prints the device, the conversion and the frame rate.
//
//	convert [-o picture.png] [FILE]
//
// Without a file it converts a test pattern.
package main

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"time"

	"github.com/go-gst/go-gst/pkg/gst"
	"github.com/go-gst/go-gst/pkg/gstapp"

	gpucontext "github.com/gstgpu/gstgpu/context"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/plugin"
)

const (
	width, height = 1280, 720

	fromFile = "filesrc name=file ! decodebin"
	// One frame, repeated, since drawing the pattern takes longer than converting it.
	fromPattern = "videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=1920,height=1080 ! imagefreeze num-buffers=300"

	mainJob = `%s ! gpuupload ! gpuconvertscale name=convert video-direction=auto !
		video/x-raw(memory:GPUMemory),format=RGBA,width=%d,height=%d,pixel-aspect-ratio=1/1 ! gpudownload !
		appsink name=sink sync=false max-buffers=1 drop=true wait-on-eos=false`
)

func main() {
	picture := flag.String("o", "out.png", "where to save the last frame")
	flag.Parse()
	if err := run(flag.Arg(0), *picture, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "convert:", err)
		os.Exit(1)
	}
}

func run(file, picture string, out io.Writer) error {
	if err := plugin.Register(); err != nil {
		return err
	}
	source := fromPattern
	if file != "" {
		source = fromFile
	}
	element, err := gst.ParseLaunch(fmt.Sprintf(mainJob, source, width, height))
	if err != nil {
		return err
	}
	pipeline := element.(gst.Pipeline)
	if file != "" {
		pipeline.GetByName("file").SetObjectProperty("location", file)
	}

	// The elements would find a device by themselves. Opening it here lets us say which it is.
	d, err := device.Open(device.Auto, -1)
	if err != nil {
		return err
	}
	defer d.Close()
	pipeline.SetContext(gpucontext.New(d))
	fmt.Fprintf(out, "device:     %s (%v)\n", d.Info().Name, d.Info().Vendor)
	if why := d.PassedOver(); why != nil {
		fmt.Fprintln(out, "no GPU:    ", why)
	}

	// The kernel is compiled for the first frame, so the clock starts after that.
	defer pipeline.SetState(gst.StateNull)
	if err := reach(pipeline, gst.StatePaused, gst.MessageAsyncDone); err != nil {
		return err
	}
	converter := pipeline.GetByName("convert")
	fmt.Fprintf(out, "conversion: %s to %s\n", describe(converter.GetStaticPad("sink")), describe(converter.GetStaticPad("src")))
	start := time.Now()
	if err := reach(pipeline, gst.StatePlaying, gst.MessageEOS); err != nil {
		return err
	}
	sink := pipeline.GetByName("sink").(gstapp.AppSink)
	frames, _ := sink.GetStats().GetUint64("rendered")
	fmt.Fprintf(out, "frame rate: %.0f frames a second, over %d, with the source and both transfers\n", float64(frames)/time.Since(start).Seconds(), frames)

	if err := save(sink.TryPullSample(0), picture); err != nil {
		return err
	}
	fmt.Fprintln(out, "picture:   ", picture)
	return nil
}

// reach sets a state, and waits for a message or an error.
func reach(pipeline gst.Pipeline, state gst.State, done gst.MessageType) error {
	pipeline.SetState(state)
	message := pipeline.GetBus().TimedPopFiltered(gst.ClockTimeNone, done|gst.MessageError)
	if message.Type() == gst.MessageError {
		_, err := message.ParseError()
		return err
	}
	return nil
}

func describe(pad gst.Pad) string {
	caps := pad.GetCurrentCaps()
	if caps == nil {
		return "nothing"
	}
	s := caps.GetStructure(0)
	w, _ := s.GetInt("width")
	h, _ := s.GetInt("height")
	return fmt.Sprintf("%s %dx%d", s.GetString("format"), w, h)
}

func save(sample *gst.Sample, name string) error {
	if sample == nil {
		return errors.New("the video has no frames")
	}
	pixels, ok := sample.GetBuffer().Map(gst.MapRead)
	if !ok {
		return errors.New("cannot read the last frame")
	}
	defer pixels.Unmap()
	frame := image.NewNRGBA(image.Rect(0, 0, width, height))
	if _, err := io.ReadFull(pixels, frame.Pix); err != nil {
		return err
	}
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(f, frame), f.Close())
}
