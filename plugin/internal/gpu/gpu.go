// Package gpu lists the elements of the plugin, for the static and the shared way to load it.
package gpu

import (
	"errors"

	"github.com/gstgpu/gstgpu/elements/blur"
	"github.com/gstgpu/gstgpu/elements/compositor"
	"github.com/gstgpu/gstgpu/elements/convertscale"
	"github.com/gstgpu/gstgpu/elements/deinterlace"
	"github.com/gstgpu/gstgpu/elements/gpuinfer"
	"github.com/gstgpu/gstgpu/elements/gputensor"
	"github.com/gstgpu/gstgpu/elements/kernel"
	"github.com/gstgpu/gstgpu/elements/lut"
	"github.com/gstgpu/gstgpu/elements/overlay"
	"github.com/gstgpu/gstgpu/elements/stats"
	"github.com/gstgpu/gstgpu/elements/transfer"
	"github.com/gstgpu/gstgpu/elements/warp"
	"github.com/gstgpu/gstgpu/internal/entry"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Plugin is the plugin "gpu". Registering it touches no driver.
var Plugin = entry.Plugin{
	Name:        "gpu",
	Description: "Video conversion, scaling, mixing and custom kernels on NVIDIA, AMD or the CPU",
	Version:     "0.1.0",
	License:     "MIT/X11",
	Origin:      "https://github.com/gstgpu/gstgpu",
	Register: func(p ref.Plugin) error {
		return errors.Join(
			transfer.Register(p),
			convertscale.Register(p),
			kernel.Register(p),
			gputensor.Register(p),
			gpuinfer.Register(p),
			compositor.Register(p),
			overlay.Register(p),
			entry.RegisterElement(deinterlace.Element, p),
			entry.RegisterElement(lut.Element, p),
			entry.RegisterElement(warp.Element, p),
			entry.RegisterElement(blur.Element, p),
			entry.RegisterElement(stats.Element, p),
		)
	},
}
