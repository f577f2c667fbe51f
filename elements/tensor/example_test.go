package tensor_test

import (
	"fmt"
	"image"
	"log"

	"github.com/go-gst/go-gst/pkg/gst"
	"github.com/go-gst/go-gst/pkg/gstapp"

	"github.com/gstgpu/gstgpu/elements/tensor"
	"github.com/gstgpu/gstgpu/memory"
	"github.com/gstgpu/gstgpu/plugin"
)

func ExampleTransforms() {
	if err := plugin.Register(); err != nil {
		log.Fatal(err)
	}
	element, err := gst.ParseLaunch("videotestsrc num-buffers=1 ! video/x-raw,format=NV12,width=1920,height=1080 ! " +
		"gputensor width=640 height=640 fit=letterbox ! tensor/strided(memory:GPUMemory) ! appsink name=model")
	if err != nil {
		log.Fatal(err)
	}
	element.SetState(gst.StatePlaying)
	defer element.SetState(gst.StateNull)
	sink := element.(gst.Pipeline).GetByName("model").(gstapp.AppSink)

	frame, err := memory.Take(sink.PullSample())
	if err != nil {
		fmt.Println(err)
		return
	}
	// The model reads frame.Planes[0].Data once frame.Ready is reached. Say that it finds something at 320, 320.
	t := tensor.Transforms(frame.Buffer())[0]
	fmt.Println(frame.Tensor.Dims, frame.Tensor.Type, t.Into)
	fmt.Println(t.Back(320, 320))
	if err := frame.Release(); err != nil {
		fmt.Println(err)
	}
	// Output:
	// [1 3 640 640] float32 (0,140)-(640,500)
	// 960 540
}

func ExampleTransform_Back() {
	t := tensor.Transform{Source: image.Rect(0, 0, 1920, 1080), Into: image.Rect(0, 140, 640, 500)}
	fmt.Println(t.Back(100, 150))
	// Output: 300 30
}
