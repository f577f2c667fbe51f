package pixeltest

import "github.com/gstgpu/gstgpu/test/reference"

// Premultiply multiplies the codes of an 8-bit frame with no subsampling by its alpha, and returns it.
func Premultiply(f *reference.Frame) *reference.Frame {
	for y := range f.Height {
		for x := range f.Width {
			for c := range reference.Alpha {
				f.Set(c, x, y, (f.At(c, x, y)*f.At(reference.Alpha, x, y)+127)/255)
			}
		}
	}
	return f
}
