// Frames lends its own device memory to a pipeline through an appsrc, and takes the converted frames from an
// appsink, still on the device. It saves the last one.
//
//	frames [-o picture.png]
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"image/png"
	"io"
	"log"
	"os"
	"time"

	"github.com/go-gst/go-gst/pkg/gst"
	"github.com/go-gst/go-gst/pkg/gstapp"

	gpucontext "github.com/gstgpu/gstgpu/context"
	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/memory"
	"github.com/gstgpu/gstgpu/plugin"
)

const (
	count         = 5
	width, height = 640, 360
	inputCaps     = "video/x-raw(memory:GPUMemory),format=RGBA,width=640,height=360,framerate=25/1"
	description   = "appsrc name=source format=time ! gpuconvertscale ! " +
		"video/x-raw(memory:GPUMemory),format=NV12,width=320,height=180 ! appsink name=sink sync=false"
)

func main() {
	picture := flag.String("o", "out.png", "where to save the last frame")
	flag.Parse()
	if err := run(*picture, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(picture string, out io.Writer) error {
	if err := plugin.Register(); err != nil {
		return err
	}
	d, err := device.Open(device.Auto, -1)
	if err != nil {
		return err
	}
	defer d.Close()
	stream, err := d.NewStream()
	if err != nil {
		return err
	}
	defer stream.Close()

	element, err := gst.ParseLaunch(description)
	if err != nil {
		return err
	}
	pipeline := element.(gst.Pipeline)
	source, sink := pipeline.GetByName("source").(gstapp.AppSrc), pipeline.GetByName("sink").(gstapp.AppSink)
	caps := gst.CapsFromString(inputCaps)
	source.AppSrcSetCaps(caps)
	pipeline.SetContext(gpucontext.New(d))
	pipeline.SetState(gst.StatePlaying)
	defer pipeline.SetState(gst.StateNull)

	for n := range count {
		buffer, err := produce(stream, caps, n)
		if err != nil {
			return err
		}
		source.PushBuffer(buffer)
		frame, err := next(pipeline, sink)
		if err != nil {
			return err
		}
		if n == count-1 {
			err = save(frame, picture)
		}
		if err = errors.Join(err, consume(stream, frame, out)); err != nil {
			return err
		}
	}
	return nil
}

// produce fills device memory on our stream, as a kernel or a capture card might, and lends it out.
func produce(stream *device.Stream, caps *gst.Caps, n int) (*gst.Buffer, error) {
	pixels := bytes.Repeat([]byte{byte(50 * n), 100, 50, 255}, width*height)
	own, err := stream.Device().Alloc(len(pixels))
	if err != nil {
		return nil, err
	}
	if err := stream.Upload(own.Pointer(), pixels, device.Rows{Bytes: len(pixels), Count: 1}); err != nil {
		return nil, errors.Join(err, own.Free())
	}
	buffer, err := memory.Wrap(memory.Loan{
		Device:  stream.Device(),
		Caps:    caps,
		Planes:  convert.Planes{{Data: own.Pointer(), Pitch: width * 4}},
		Stream:  stream,
		Release: func() { _ = own.Free() }, // a real program would keep it for another frame
	})
	if err != nil {
		return nil, errors.Join(err, own.Free())
	}
	buffer.SetPTS(gst.ClockTime(time.Duration(n) * time.Second / 25))
	return buffer, nil
}

func next(pipeline gst.Pipeline, sink gstapp.AppSink) (*memory.Frame, error) {
	for {
		if sample := sink.TryPullSample(gst.ClockTime(100 * time.Millisecond)); sample != nil {
			return memory.Take(sample)
		}
		if m := pipeline.GetBus().PopFiltered(gst.MessageError); m != nil {
			_, err := m.ParseError()
			return nil, err
		}
	}
}

// consume reads the frame on our stream, as a model would, and gives it back.
func consume(stream *device.Stream, frame *memory.Frame, out io.Writer) error {
	luma := make([]byte, 1)
	err := errors.Join(stream.Wait(frame.Ready), stream.Download(luma, frame.Planes[0].Data, device.Rows{Bytes: 1, Count: 1}))
	fmt.Fprintf(out, "%v: %s %dx%d, pitch %d, luma %d\n", frame.PTS,
		frame.Picture.Format, frame.Picture.Width, frame.Picture.Height, frame.Planes[0].Pitch, luma[0])
	return errors.Join(err, frame.ReleaseAfter(stream))
}

func save(frame *memory.Frame, name string) error {
	picture, err := frame.Image()
	if err != nil {
		return err
	}
	f, err := os.Create(name)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(f, picture), f.Close())
}
