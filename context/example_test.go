package gpucontext_test

import (
	"fmt"
	"log"

	"github.com/go-gst/go-gst/pkg/gst"

	gpucontext "github.com/gstgpu/gstgpu/context"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/plugin"
)

func ExampleNew() {
	if err := plugin.Register(); err != nil {
		log.Fatal(err)
	}
	d, err := device.Open(device.Auto, -1)
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()

	pipeline, err := gst.ParseLaunch("videotestsrc ! gpuconvertscale ! fakesink")
	if err != nil {
		log.Fatal(err)
	}
	pipeline.SetContext(gpucontext.New(d))
	defer pipeline.SetState(gst.StateNull)
	fmt.Println(pipeline.SetState(gst.StateReady) == gst.StateChangeSuccess)
	// Output: true
}

func ExampleDevice() {
	if err := plugin.Register(); err != nil {
		log.Fatal(err)
	}
	pipeline, err := gst.ParseLaunch("videotestsrc ! gpuconvertscale vendor=cpu ! fakesink")
	if err != nil {
		log.Fatal(err)
	}
	pipeline.SetState(gst.StateReady)
	defer pipeline.SetState(gst.StateNull)

	d, err := gpucontext.Device(pipeline.GetContext(gpucontext.Type))
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	fmt.Println(d.Info().Vendor)
	// Output: cpu
}
