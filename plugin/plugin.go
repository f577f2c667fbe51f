// Package plugin registers the gpu elements in a Go program.
//
// A Go program should do this rather than load libgstgpu.so, which would bring a second Go runtime.
package plugin

import (
	"github.com/gstgpu/gstgpu/internal/entry"
	"github.com/gstgpu/gstgpu/plugin/internal/gpu"
)

// Register makes every element available to the program's pipelines, starting GStreamer if need
// be. It touches no driver and may be called again. Call it before making any of the elements: a
// libgstgpu.so on the plugin path is then never used.
func Register() error { return entry.Static(gpu.Plugin) }
