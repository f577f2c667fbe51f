package memory_test

import (
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/go-gst/go-gst/pkg/gst"
	"github.com/go-gst/go-gst/pkg/gstapp"

	gpucontext "github.com/gstgpu/gstgpu/context"
	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/memory"
	"github.com/gstgpu/gstgpu/plugin"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func launch(description string) gst.Pipeline {
	must(plugin.Register())
	element, err := gst.ParseLaunch(description)
	must(err)
	return element.(gst.Pipeline)
}

func ExampleTake() {
	pipeline := launch("videotestsrc num-buffers=2 ! gpuconvertscale ! " +
		"video/x-raw(memory:GPUMemory),format=RGBA,width=64,height=48 ! appsink name=sink sync=false")
	pipeline.SetState(gst.StatePlaying)
	defer pipeline.SetState(gst.StateNull)

	sink := pipeline.GetByName("sink").(gstapp.AppSink)
	for {
		frame, err := memory.Take(sink.PullSample())
		if errors.Is(err, io.EOF) {
			break
		}
		must(err)
		must(frame.Ready.Sync())
		fmt.Println(frame.Picture.Format, frame.Planes[0].Pitch) // and the pixels are at frame.Planes[0].Data
		must(frame.Release())
	}
	// Output:
	// RGBA 256
	// RGBA 256
}

func ExampleFrame_Image() {
	pipeline := launch("videotestsrc pattern=white num-buffers=1 ! gpuupload ! video/x-raw(memory:GPUMemory),format=NV12 ! appsink name=sink")
	pipeline.SetState(gst.StatePlaying)
	defer pipeline.SetState(gst.StateNull)

	frame, err := memory.Take(pipeline.GetByName("sink").(gstapp.AppSink).PullSample())
	must(err)
	picture, err := frame.Image()
	must(errors.Join(err, frame.Release()))
	fmt.Println(picture.Bounds(), picture.At(0, 0))
	// Output: (0,0)-(320,240) {255 255 255 255}
}

func ExampleWrap() {
	d, err := device.Open(device.Auto, -1)
	must(err)
	defer d.Close()
	own, err := d.Alloc(64 * 48)
	must(err)

	pipeline := launch("appsrc name=source ! gpudownload ! fakesink")
	pipeline.SetContext(gpucontext.New(d))
	source := pipeline.GetByName("source").(gstapp.AppSrc)
	caps := gst.CapsFromString("video/x-raw(memory:GPUMemory),format=GRAY8,width=64,height=48")
	source.AppSrcSetCaps(caps)
	pipeline.SetState(gst.StatePlaying)

	released := make(chan string, 1)
	buffer, err := memory.Wrap(memory.Loan{
		Device: d, Caps: caps, Planes: convert.Planes{{Data: own.Pointer(), Pitch: 64}},
		Release: func() { released <- "the memory is ours again" },
	})
	must(err)
	source.PushBuffer(buffer)
	source.EndOfStream()
	end := pipeline.GetBus().TimedPopFiltered(gst.ClockTimeNone, gst.MessageEOS|gst.MessageError)
	pipeline.SetState(gst.StateNull)
	fmt.Println(end.Type() == gst.MessageEOS, <-released)
	must(own.Free())
	// Output: true the memory is ours again
}
