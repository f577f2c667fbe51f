// Package transfer implements gpuupload and gpudownload. Programs register them with package plugin.
package transfer

import (
	"errors"
	"slices"

	"github.com/gstgpu/gstgpu/elements/internal/base"
	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Register adds both elements to a plugin.
func Register(plugin ref.Plugin) error {
	caps := core.InputVideo() + ";" + gpumem.TensorCaps
	register := func(name, title, category, description string, prefer func(core.Offer) []string) error {
		return base.Register(plugin, base.Spec[struct{}]{
			Name: name, Title: title, Category: category, Description: description, Author: core.Author,
			Sink: caps, Src: caps, Prefer: prefer,
			New: func(*base.Element, *object.Settings[struct{}]) base.Behaviour { return copier{} },
		})
	}
	return errors.Join(
		register("gpuupload", "GPU uploader", "Filter/Video/Uploader/Hardware", "Moves frames into device memory", toDevice),
		register("gpudownload", "GPU downloader", "Filter/Video/Downloader/Hardware", "Moves frames out of device memory", fromDevice),
	)
}

func toDevice(o core.Offer) []string { return slices.Concat(o.Kinds[:1], core.StayOnDevice(o)) }

// fromDevice prefers the kinds of memory that downstream names, such as GL memory for another library's GPU element. Our own
// elements name every kind, though, and a download in front of one of them can only be meant to reach system memory.
func fromDevice(o core.Offer) []string {
	if slices.Contains(o.Named, o.Kinds[0]) {
		o.Named = nil
	}
	return slices.Concat(o.Named, []string{gstcaps.SystemMemory, o.Input}, o.Kinds)
}

// copier changes nothing but the memory, which the base sees to.
type copier struct{}

func (copier) Other(gstcaps.Structure, bool) {}

func (copier) Fixate(_ gstcaps.Structure, options []gstcaps.Structure) gstcaps.Structure {
	return options[0]
}

func (copier) Idle() bool { return true }

func (copier) Configure(core.Source, core.Target) (base.Result, error) {
	return base.Result{Same: true}, nil
}
