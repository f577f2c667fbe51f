package gpumem

// #include "locate.h"
import "C"

import (
	"fmt"
	"math"

	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// kinds has the way to reach each kind of memory.
var kinds = [...]kind{
	C.KIND_HOST:  hostKind{},
	C.KIND_BLOCK: blockKind{},
	C.KIND_CUDA:  &peerKind{link.CUDA},
	C.KIND_HIP:   &peerKind{link.HIP},
	C.KIND_GL:    glKind{},
}

// frame is a buffer, resolved into the memories that hold its planes.
type frame struct {
	buffer *C.GstBuffer
	meta   *C.GstVideoMeta
	parts  [4]part
	count  int
	planes [4]plane
}

// plane is where a plane starts in a part.
type plane struct {
	part        *part
	skip, pitch int
}

// locate finds the planes of a buffer, and refuses one that they do not fit in.
func (f *frame) locate(b ref.Buffer, shape *Shape, layout gstvideo.Layout) error {
	buffer := (*C.GstBuffer)(b)
	contents := C.gstgpu_contents_of(buffer)
	f.buffer, f.meta, f.count = buffer, contents.meta, 0
	if f.meta != nil && int(f.meta.n_planes) != shape.Planes {
		return report.Format.Wrap(fmt.Errorf("the buffer's video meta has %d planes and its caps have %d: make them agree upstream",
			f.meta.n_planes, shape.Planes))
	}
	if contents.own_map != 0 {
		return report.Format.Wrap(f.locateByMeta(shape))
	}
	size := 0
	for _, m := range contents.memories[:contents.count] {
		size += int(m.size)
	}
	if err := checkLayout(&layout, f.meta, shape, size); err != nil {
		return report.Format.Wrap(err)
	}
	for i := range shape.Planes {
		index, skip := 0, layout.Offset[i]
		for ; skip >= int(contents.memories[index].size); index++ {
			skip -= int(contents.memories[index].size)
		}
		m := contents.memories[index]
		if skip+shape.extent(i, layout.Stride[i]) > int(m.size) {
			f.locateMerged(shape, &layout)
			return nil
		}
		f.planes[i] = plane{f.partFor(m, kinds[contents.kinds[index]]), skip, layout.Stride[i]}
	}
	return nil
}

// locateMerged has GStreamer join the memories on the host, for a plane that runs from one into the next.
func (f *frame) locateMerged(shape *Shape, layout *gstvideo.Layout) {
	f.count = 0
	whole := f.partFor(nil, hostKind{})
	for i := range shape.Planes {
		f.planes[i] = plane{whole, layout.Offset[i], layout.Stride[i]}
	}
}

func (f *frame) partFor(m *C.GstMemory, k kind) *part {
	for i := range f.count {
		if f.parts[i].memory == m {
			return &f.parts[i]
		}
	}
	f.parts[f.count] = part{memory: m, kind: k}
	f.count++
	return &f.parts[f.count-1]
}

// checkLayout replaces the layout by the meta's, if there is one, and checks that every plane fits in the buffer's size.
func checkLayout(l *gstvideo.Layout, meta *C.GstVideoMeta, shape *Shape, size int) error {
	source := "caps"
	if meta != nil {
		source = "video meta"
		for i := range shape.Planes {
			l.Offset[i], l.Stride[i] = int(min(meta.offset[i], math.MaxInt)), int(meta.stride[i])
		}
	}
	for i := range shape.Planes {
		// The stride of a plane with one row does not matter. A palette is such a plane, and GStreamer gives it the size of
		// one colour as its stride, which the check below would refuse.
		if shape.Rows[i] == 1 {
			l.Stride[i] = max(l.Stride[i], shape.RowBytes[i])
		}
		if err := checkStride(i, l.Stride[i], shape, source); err != nil {
			return err
		}
		if extent := shape.extent(i, l.Stride[i]); l.Offset[i] > size-extent {
			return fmt.Errorf("the buffer is too short: it has %d bytes, and by its %s plane %d takes %d from offset %d: "+
				"check the size and layout that upstream gives", size, source, i, extent, l.Offset[i])
		}
	}
	return nil
}

func checkStride(plane, stride int, shape *Shape, source string) error {
	if stride < shape.RowBytes[plane] {
		return fmt.Errorf("plane %d has a stride of %d by its %s, and a row takes %d bytes: "+
			"rows must run downwards and not overlap", plane, stride, source, shape.RowBytes[plane])
	}
	return nil
}
