// Package memory is the device memory of video/x-raw(memory:GPUMemory), and the crossings between it and system,
// GL, CUDA and HIP memory.
//
// A program gets frames from an appsink with [Take], and gives its own device memory to an appsrc with [Wrap].
// Mapping a buffer for the host works as for any other. C and Python programs use the map flag in gstgpu.h.
//
// [Input], [Output] and [Transfer] are for package elements. Programs have no use for them.
package memory

import (
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
)

// Feature is the caps feature of our device memory.
const Feature = "memory:GPUMemory"

const (
	featureCUDA   = "memory:CUDAMemory"
	featureHIP    = "memory:HIPMemory"
	featureGL     = "memory:GLMemory"
	featureSystem = "memory:SystemMemory"
)

// Features lists the caps features that a vendor's devices take and give, cheapest first. Auto gives them all.
func Features(v device.Vendor) []string {
	switch v {
	case device.CPU:
		return []string{Feature, featureSystem, featureGL}
	case device.AMD:
		return []string{Feature, featureHIP, featureGL, featureSystem}
	default:
		return []string{Feature, featureCUDA, featureHIP, featureGL, featureSystem}
	}
}

// peerFormats is what libgstcuda and libgsthip can allocate in every release that we support.
var peerFormats = []convert.Format{
	"I420", "YV12", "NV12", "NV21", "P010_10LE", "P012_LE", "P016_LE", "I420_10LE", "I420_12LE", "Y42B", "I422_10LE",
	"I422_12LE", "Y444", "Y444_10LE", "Y444_12LE", "Y444_16LE", "YUY2", "UYVY", "VUYA", "RGBA", "BGRA", "ARGB", "ABGR",
	"RGBx", "BGRx", "RGB", "BGR", "RGB10A2_LE", "BGR10A2_LE", "RGBP", "BGRP", "GBR", "GBRA", "GBR_10LE", "GBR_12LE",
	"GBR_16LE",
}

// Holds reports whether memory with a caps feature can hold a format.
func Holds(feature string, f convert.Format) bool {
	switch feature {
	case featureCUDA, featureHIP:
		return slices.Contains(peerFormats, f)
	case featureGL:
		return slices.Contains(glFormats, f)
	}
	return true
}

// Shape is the bytes of a frame, without padding. A tensor is one plane of one row.
type Shape struct {
	Planes         int
	RowBytes, Rows [4]int
}

// ShapeOf gives the shape of a picture.
func ShapeOf(f convert.Format, width, height int) Shape {
	s := Shape{Planes: f.Planes()}
	for i := range s.Planes {
		s.RowBytes[i], s.Rows[i] = f.PlaneSize(i, width, height)
	}
	return s
}

// extent is the bytes from the start of a plane to the end of its last row.
func (s *Shape) extent(plane, pitch int) int { return (s.Rows[plane]-1)*pitch + s.RowBytes[plane] }
