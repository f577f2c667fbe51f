// Owndevice opens a device itself and gives it to two pipelines, one beforehand and one when asked.
//
//	owndevice [-vendor nvidia] [-device-id 1]
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/go-gst/go-gst/pkg/gst"
	"github.com/go-gst/go-gst/pkg/gstapp"

	gpucontext "github.com/gstgpu/gstgpu/context"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/memory"
	"github.com/gstgpu/gstgpu/plugin"
)

const description = "videotestsrc num-buffers=1 ! gpuupload ! gpuconvertscale ! " +
	"video/x-raw(memory:GPUMemory),format=RGBA,width=160,height=120 ! appsink name=sink"

func main() {
	vendor := flag.String("vendor", "auto", "auto, nvidia, amd or cpu")
	id := flag.Int("device-id", -1, "which of the vendor's devices")
	flag.Parse()
	if err := run(*vendor, *id, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(vendorName string, id int, out io.Writer) error {
	if err := plugin.Register(); err != nil {
		return err
	}
	vendor, err := device.ParseVendor(vendorName)
	if err != nil {
		return err
	}
	d, err := device.Open(vendor, id)
	if err != nil {
		return err
	}
	defer d.Close()

	beforehand := func(pipeline gst.Pipeline) { pipeline.SetContext(gpucontext.New(d)) }
	whenAsked := func(pipeline gst.Pipeline) {
		// The element waits only for a sync handler, which could choose a device for each.
		pipeline.GetBus().SetSyncHandler(func(_ gst.Bus, m *gst.Message) gst.BusSyncReply {
			if m.Type() == gst.MessageNeedContext {
				if contextType, _ := m.ParseContextType(); contextType == gpucontext.Type {
					m.Source().(gst.Element).SetContext(gpucontext.New(d))
				}
			}
			return gst.BusPass
		})
	}
	for _, give := range []func(gst.Pipeline){beforehand, whenAsked} {
		if err := firstFrame(give, d, out); err != nil {
			return err
		}
	}
	return nil
}

func firstFrame(give func(gst.Pipeline), ours *device.Device, out io.Writer) error {
	element, err := gst.ParseLaunch(description)
	if err != nil {
		return err
	}
	pipeline := element.(gst.Pipeline)
	give(pipeline)
	pipeline.SetState(gst.StatePaused)
	defer pipeline.SetState(gst.StateNull)
	if m := pipeline.GetBus().TimedPopFiltered(gst.ClockTimeNone, gst.MessageAsyncDone|gst.MessageError); m.Type() == gst.MessageError {
		_, err := m.ParseError()
		return err
	}
	frame, err := memory.Take(pipeline.GetByName("sink").(gstapp.AppSink).PullPreroll())
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "a frame on %s; ours: %v\n", frame.Device.Info().Name, frame.Device == ours)
	return frame.Release()
}
