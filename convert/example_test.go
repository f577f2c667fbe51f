package convert_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
)

// This converts a red NV12 frame to RGBA at half its size, on whichever device is there.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	d, err := device.Open(device.Auto, -1)
	check(err)
	stream, err := d.NewStream()
	check(err)
	memory, err := d.Alloc(256)
	check(err)
	in, out := memory.Pointer(), memory.Pointer()+128

	runner := convert.NewRunner(d)
	check(runner.Prepare(convert.Plan{
		In:  convert.Picture{Format: "NV12", Width: 2, Height: 2, Colour: convert.Colour{Matrix: convert.MatrixBT709}},
		Out: convert.Picture{Format: "RGBA", Width: 1, Height: 1, Colour: convert.Colour{FullRange: true}},
	}))
	pixel := make([]byte, 4)
	check(stream.Upload(in, []byte{63, 63, 63, 63, 102, 240}, device.Rows{Bytes: 6, Count: 1}))
	check(runner.Run(stream, convert.Planes{{Data: out, Pitch: 4}}, convert.Planes{{Data: in, Pitch: 2}, {Data: in + 4, Pitch: 2}}))
	check(stream.Download(pixel, out, device.Rows{Bytes: 4, Count: 1}))
	fmt.Printf("%d\n", pixel)
	check(errors.Join(runner.Close(), memory.Free(), stream.Close(), d.Close()))
	// Output: [255 1 0 255]
}

func ExampleFormat_PlaneSize() {
	const format convert.Format = "P010_10LE"
	for plane := range format.Planes() {
		fmt.Println(format.PlaneSize(plane, 1333, 751))
	}
	// Output:
	// 2666 751
	// 2668 376
}
