package gstvideo

// #include "picture.h"
import "C"

import (
	"fmt"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// unspecified is H.273's code for an unknown matrix, transfer function or set of primaries.
const unspecified = 2

// colourOf reads the colorimetry from the caps themselves, and not from info. When only the matrix is unknown, GStreamer
// discards the range, transfer function and primaries too, which would lose full range and HDR.
func colourOf(caps ref.Caps, info *C.GstVideoInfo) convert.Colour {
	c := statedColour(caps, info)
	if lacksMatrix(c, info) {
		c.Matrix = likelyMatrix(c, convert.Matrix(C.gst_video_color_matrix_to_iso(info.colorimetry.matrix)))
	}
	if c.Matrix == convert.MatrixBT2020 && c.Primaries == unspecified {
		c.Primaries = convert.PrimariesBT2020
	}
	if c.Transfer == convert.TransferPQ {
		c.PeakNits = float64(C.gstgpu_peak_nits((*C.GstCaps)(caps)))
	}
	return c
}

func statedColour(caps ref.Caps, info *C.GstVideoInfo) convert.Colour {
	stated := info.colorimetry
	C.gstgpu_stated_colorimetry((*C.GstCaps)(caps), &stated)
	c := convert.Colour{
		Matrix:    convert.Matrix(C.gst_video_color_matrix_to_iso(info.colorimetry.matrix)),
		Transfer:  transfer(stated.transfer),
		Primaries: primaries(stated.primaries),
		FullRange: stated._range == C.GST_VIDEO_COLOR_RANGE_0_255 || stated._range != C.GST_VIDEO_COLOR_RANGE_16_235 && !isYUV(info),
		CositedX:  info.chroma_site&C.GST_VIDEO_CHROMA_SITE_H_COSITED != 0,
		CositedY:  info.chroma_site&C.GST_VIDEO_CHROMA_SITE_V_COSITED != 0,
	}
	if isYUV(info) {
		c.Matrix = convert.Matrix(C.gst_video_color_matrix_to_iso(stated.matrix))
	}
	return c
}

func isYUV(info *C.GstVideoInfo) bool { return info.finfo.flags&C.GST_VIDEO_FORMAT_FLAG_YUV != 0 }

// lacksMatrix reports whether a YUV picture's matrix is unknown, or is that of RGB, which cannot be true.
func lacksMatrix(c convert.Colour, info *C.GstVideoInfo) bool {
	return isYUV(info) && (c.Matrix == unspecified || c.Matrix == 0)
}

// likelyMatrix guesses a missing matrix from the standard that the primaries and transfer function belong to. Failing that
// it gives usual, which is GStreamer's default for the picture's size.
func likelyMatrix(c convert.Colour, usual convert.Matrix) convert.Matrix {
	const bt470bg, smpte170m = 5, 6
	hdr := c.Transfer == convert.TransferPQ || c.Transfer == convert.TransferHLG
	switch {
	case c.Primaries == convert.PrimariesBT2020, c.Primaries == unspecified && hdr:
		return convert.MatrixBT2020
	case c.Primaries == bt470bg, c.Primaries == smpte170m:
		return convert.MatrixBT601
	case c.Primaries == convert.PrimariesBT709 && c.Transfer == convert.TransferBT709:
		return convert.MatrixBT709
	}
	return usual
}

var matrixNames = map[convert.Matrix]string{convert.MatrixBT601: "BT.601", convert.MatrixBT709: "BT.709", convert.MatrixBT2020: "BT.2020"}

// Guess gives a warning that says what [Picture] has to assume, for fixed caps that state only a part of their colorimetry.
// It is nil for caps that state all that matters, and for caps that state nothing and so get GStreamer's defaults.
func Guess(caps ref.Caps) error {
	info, err := videoInfo(caps)
	if err != nil {
		return nil //nolint:nilerr // what is not video has no colour to guess
	}
	stated, taken := statedColour(caps, info), colourOf(caps, info)
	var guess string
	switch silent := !stated.FullRange && stated.Transfer == unspecified && stated.Primaries == unspecified; {
	case stated.Matrix != taken.Matrix && !silent:
		guess = "has no matrix that GStreamer knows, so " + matrixNames[taken.Matrix] + "'s is assumed"
		if taken.Matrix == convert.MatrixBT2020 {
			guess += ", which is wrong for ICtCp and for constant luminance"
		}
	case stated.Primaries != taken.Primaries:
		guess = "has no primaries, so BT.2020's are assumed"
	default:
		return nil
	}
	return fmt.Errorf("colorimetry=%s %s: if the colours look wrong, state all of it upstream, as with capssetter",
		gstcaps.Entries(caps)[0].Strings("colorimetry")[0], guess)
}

// powerCurves are the transfer functions that H.273 has no code for.
var powerCurves = map[C.GstVideoTransferFunction]convert.Transfer{
	C.GST_VIDEO_TRANSFER_GAMMA18:  convert.TransferGamma18,
	C.GST_VIDEO_TRANSFER_GAMMA20:  convert.TransferGamma20,
	C.GST_VIDEO_TRANSFER_ADOBERGB: convert.TransferAdobeRGB,
}

func transfer(f C.GstVideoTransferFunction) convert.Transfer {
	if t, ok := powerCurves[f]; ok {
		return t
	}
	return convert.Transfer(C.gst_video_transfer_function_to_iso(f))
}

func primaries(p C.GstVideoColorPrimaries) convert.Primaries {
	if p == C.GST_VIDEO_COLOR_PRIMARIES_ADOBERGB {
		return convert.PrimariesAdobeRGB
	}
	return convert.Primaries(C.gst_video_color_primaries_to_iso(p))
}
