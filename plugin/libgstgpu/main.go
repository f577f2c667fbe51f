// Command libgstgpu is the plugin as a shared library:
//
//	go build -buildmode=c-shared -o libgstgpu.so ./plugin/libgstgpu
package main

import (
	"github.com/gstgpu/gstgpu/internal/entry"
	"github.com/gstgpu/gstgpu/plugin/internal/gpu"
)

func init() { entry.Export(gpu.Plugin) }

func main() {}
