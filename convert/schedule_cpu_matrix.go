package convert

import "math"

// onlyChangesModel reports whether kernel/cpu_matrix.h can do the job: a large picture of bytes goes from 4:2:0 YUV to RGB or
// back, with at most a crop.
func (j *job) onlyChangesModel() bool {
	if j.store.arrangement != single || len(j.sheets) > 1 {
		return false
	}
	k, p, out := j.kinds[0], &j.paths[0], j.store.out.bounds()
	yuv, rgb := k.in, k.out
	if k.in.model == modelRGB {
		yuv, rgb = rgb, yuv
	}
	switch {
	case p.blend.hidden || p.turn != NoTurn || p.filter.blur > 0 || p.into != out || p.crop.Size() != out.Size():
	case out.Dx() < 4*hostLanes || out.Dx()*out.Dy() < hostDirectPixels: // a row of chroma must fill a vector
	case len(k.operations) > 1 || k.readsAlpha || k.dither || k.tensor || k.out.cositedY:
	case yuv.model != modelYUV || yuv.sub != s420 || rgb.model != modelRGB || !yuv.isBytes() || !rgb.isBytes():
	case k.out.has(alpha) && len(k.out.planes) > 1:
	default:
		return fitsShorts(valueAt[[3][4]float32](j.sheets[0].layers[0].constants, 0), k.in.model)
	}
	return false
}

// fitsShorts reports whether the kernel's 16-bit sums can hold the products of a matrix, whose input is code / 256. Those of
// all the standard matrices fit. Going to RGB, the kernel also takes luma to count equally in all three, U not at all in red,
// and V not at all in blue.
func fitsShorts(m *[3][4]float32, from model) bool {
	size := func(v float32) float64 { return math.Abs(float64(v)) }
	if from == modelYUV && size(m[0][1])+size(m[2][2])+size(m[1][0]-m[0][0])+size(m[2][0]-m[0][0]) > 1e-5 {
		return false
	}
	for _, row := range m {
		reach, middle := size(row[0])+size(row[1])+size(row[2]), size(row[3]+(row[0]+row[1]+row[2])/2-0.5)
		if from == modelYUV && reach/2+middle > 1.95 || from == modelRGB && reach/2+middle > 0.95 {
			return false
		}
	}
	return true
}
