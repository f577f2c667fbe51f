// Package gpumem implements the device memory of video/x-raw(memory:GPUMemory), and moves frames between the device and
// system, GL, CUDA and HIP memory.
//
// Elements reach their buffers through [Input] and [Output]. [Take] and [Wrap] are behind the public packages
// memory and memory/raw.
package gpumem

import (
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Feature is the caps feature of our device memory.
const Feature = "memory:GPUMemory"

const (
	featureCUDA   = "memory:CUDAMemory"
	featureHIP    = "memory:HIPMemory"
	featureGL     = "memory:GLMemory"
	featureSystem = gstcaps.SystemMemory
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

// peers has the library behind each kind of memory that needs one.
var peers = map[string]*link.Peer{featureCUDA: link.CUDA, featureHIP: link.HIP}

// Usable is [Features] for an element's device, less the kinds whose library is missing or cannot share that device.
// For an element that has no device yet, links is nil and all are listed.
func Usable(links *link.Set) []string {
	if links == nil {
		return Features(device.Auto)
	}
	d := links.Device()
	return slices.DeleteFunc(Features(d.Info().Vendor), func(feature string) bool {
		return peers[feature] != nil && !peers[feature].Suits(d)
	})
}

// Withheld explains a failed negotiation: it gives an error if the wanted caps allow only CUDA or HIP memory that is not
// [Usable], and otherwise nil.
func Withheld(links *link.Set, wanted ref.Caps) (err error) {
	for _, entry := range gstcaps.Entries(wanted) {
		peer := peers[entry.Memory]
		if links == nil || peer == nil || peer.Suits(links.Device()) {
			return nil
		}
		err = peer.Unusable(links.Device())
	}
	return err
}

// ContextTypeOf names the context that tells which device holds frames with these fixed caps. It is empty for memory
// that is on none of our devices.
func ContextTypeOf(caps ref.Caps) string {
	switch feature := gstcaps.Entries(caps)[0].Memory; {
	case feature == Feature:
		return link.ContextType
	case peers[feature] != nil:
		return peers[feature].ContextType
	}
	return ""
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
