package gpumem

import (
	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
)

// Canvas is device memory for one frame. Only one stream uses it, so it needs no fence. The zero value is empty.
type Canvas struct{ buffer *device.Buffer }

// pitchAlign matches PITCH_ALIGN in pool.c, so that a canvas has the same pitches as a pooled frame.
const pitchAlign = 128

// Planes gives the planes of a frame of this shape, and first allocates new memory if the canvas is too small. The same
// shape gives the same planes again.
func (c *Canvas) Planes(s *device.Stream, shape *Shape) (planes convert.Planes, err error) {
	size := 0
	for i := range shape.Planes {
		pitch := (shape.RowBytes[i] + pitchAlign - 1) &^ (pitchAlign - 1)
		planes[i] = convert.Plane{Data: device.Pointer(size), Pitch: pitch}
		size += pitch * shape.Rows[i]
	}
	if c.buffer == nil || c.buffer.Size() < size {
		if err = c.Release(s); err != nil {
			return planes, err
		}
		if c.buffer, err = s.Device().Alloc(size); err != nil {
			return planes, err
		}
	}
	for i := range shape.Planes {
		planes[i].Data += c.buffer.Pointer()
	}
	return planes, nil
}

// Release gives the memory up once the stream's work is done.
func (c *Canvas) Release(s *device.Stream) error {
	buffer := c.buffer
	if c.buffer = nil; buffer == nil {
		return nil
	}
	return buffer.Release(s)
}
