package convert

import (
	"fmt"
	"image"
	"slices"

	"github.com/gstgpu/gstgpu/device"
)

// view is the part of a picture's memory that a launch uses: all of it, one field, or a crop that starts at corner.
type view struct {
	*layout
	width, height int
	corner        image.Point
	field         int
}

func (s side) view(field int) view {
	return view{layout: s.layout, width: s.Width, height: s.Height, field: field}
}

// staysAligned reports whether the view's rows start at multiples of 16 bytes if those of the whole picture do.
func (v *view) staysAligned() bool {
	return !slices.ContainsFunc(v.planes, func(p planeLayout) bool { return v.corner.X/p.cellPixels*p.cellBytes%fullAlignment != 0 })
}

// fullAlignment is the size of a kernel's widest access to memory.
const fullAlignment = 16

// bind points surfaces at a frame. It gives the largest power of two, up to fullAlignment, at multiples of which all their rows start.
func (v *view) bind(surfaces *[4]surface, frame *Planes) (alignment int) {
	low := device.Pointer(fullAlignment)
	for i, p := range v.planes {
		if p.colours > 0 { // all parts of a picture share its palette, which is read byte by byte
			surfaces[i] = surface{data: frame[i].Data, rows: 1}
			continue
		}
		data, pitch, rows := frame[i].Data, frame[i].Pitch, span{0, ceilDiv(v.height, p.subY)}.inField(v.field).to
		data += device.Pointer(v.corner.Y/p.subY*pitch + v.corner.X/p.cellPixels*p.cellBytes)
		if v.field != wholeFrame {
			data, pitch = data+device.Pointer(v.field*pitch), 2*pitch
		}
		surfaces[i] = surface{data: data, pitch: int32(pitch), rows: int32(rows)}
		low |= data | device.Pointer(pitch)
	}
	return int(low & -low)
}

// check makes sure that a kernel can follow a frame's pointers and pitches.
func (s *side) check(frame *Planes) error {
	const maxPitch = 1 << 29 // twice it, for a field, fits in 32 bits
	for i, p := range s.planes {
		rowBytes, _ := p.size(s.Width, s.Height)
		if frame[i].Data == 0 {
			return fmt.Errorf("plane %d of %s has no memory", i, s.name)
		}
		if pitch := frame[i].Pitch; pitch < rowBytes || pitch > maxPitch {
			return fmt.Errorf("plane %d of %s, %d pixels wide, has a pitch of %d bytes: it must be from %d to %d", i, s.name, s.Width, pitch, rowBytes, maxPitch)
		}
	}
	return nil
}
