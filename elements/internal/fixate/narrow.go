package fixate

import (
	"slices"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/gstcaps"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
)

// Narrow cuts the options down to the formats that keep accepts, unless that leaves none. It reports whether it did.
func Narrow(options []gstcaps.Structure, keep func(convert.Format) bool) ([]gstcaps.Structure, bool) {
	var left []gstcaps.Structure
	for _, option := range options {
		if formats := slices.DeleteFunc(option.Strings(format), func(f string) bool { return !keep(convert.Format(f)) }); len(formats) > 0 {
			option.SetStrings(format, formats)
			left = append(left, option)
		}
	}
	if left == nil {
		return options, false
	}
	return left, true
}

// HasFineAlpha reports whether a format has enough bits of alpha for a soft edge.
func HasFineAlpha(f convert.Format) bool { return gstvideo.TraitsOf(f).AlphaBits >= 8 }
