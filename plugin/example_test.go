package plugin_test

import (
	"fmt"

	"github.com/go-gst/go-gst/pkg/gst"

	"github.com/gstgpu/gstgpu/plugin"
)

func ExampleRegister() {
	if err := plugin.Register(); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(gst.ElementFactoryMake("gpuconvertscale", "scaler").GetName())
	// Output: scaler
}
