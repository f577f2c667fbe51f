package gpumem

import (
	"strings"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
)

// firstRelease gives, for each format that a kind of memory can hold, the first minor version of GStreamer in which
// it can. The libraries have these lists only in their headers and plugins, so there is nothing to ask at run time.
type firstRelease map[convert.Format]int

func since(added map[int]string) firstRelease {
	table := firstRelease{}
	for minor, names := range added {
		for _, name := range strings.Fields(names) {
			table[convert.Format(name)] = minor
		}
	}
	return table
}

func (t firstRelease) has(f convert.Format) bool {
	minor, listed := t[f]
	return listed && minor <= gstvideo.Minor()
}

// glFormats lacks the tiled formats and v210, whose textures are not rows of pixels.
var glFormats = since(map[int]string{
	20: `RGBA BGRA RGBx BGRx ARGB ABGR xRGB xBGR RGB BGR RGB16 BGR16 GBR GBRA RGBP BGRP ARGB64 RGB10A2_LE BGR10A2_LE
		I420 YV12 A420 AV12 Y41B Y42B Y444 NV12 NV21 NV16 NV61 YUY2 UYVY AYUV VUYA Y210 Y212_LE Y410 Y412_LE
		P010_10LE P012_LE P016_LE GRAY8 GRAY16_LE GRAY16_BE`,
	24: `RBGA RGBA64_LE I420_10LE I420_12LE A422 A444 A420_10LE A420_12LE A420_16LE A422_10LE A422_12LE A422_16LE
		A444_10LE A444_12LE A444_16LE`,
	26: `I422_10LE I422_12LE Y444_10LE Y444_16LE`,
	28: `NV24 Y444_12LE RGB10x2_LE BGR10x2_LE`,
})

// peerFormats is what libgstcuda and libgsthip can allocate. We use neither before 1.24.
var peerFormats = since(map[int]string{
	24: `I420 YV12 NV12 NV21 P010_10LE P012_LE P016_LE I420_10LE I420_12LE Y42B I422_10LE I422_12LE Y444 Y444_10LE
		Y444_12LE Y444_16LE YUY2 UYVY RGBA BGRA ARGB ABGR RGBx BGRx RGB BGR RGB10A2_LE BGR10A2_LE RGBP BGRP GBR GBRA
		GBR_10LE GBR_12LE GBR_16LE`,
	26: `VUYA`,
})

// Holds reports whether memory with a caps feature can hold a format, in the running GStreamer.
func Holds(feature string, f convert.Format) bool {
	switch feature {
	case featureCUDA, featureHIP:
		return peerFormats.has(f)
	case featureGL:
		return glFormats.has(f)
	}
	return true
}

// Label sets the caps fields that only one kind of memory has, and removes those of other kinds. The only such field is
// GL's texture-target.
func Label(s gstcaps.Structure, feature string, output bool) {
	s.Remove("texture-target")
	switch {
	case feature != featureGL:
	case output:
		s.SetString("texture-target", "2D")
	default:
		// An external-oes texture can be neither registered with a device nor mapped for the host.
		s.Set("texture-target=(string){2D,rectangle}")
	}
}
