package bench

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/bench/worker"
	"github.com/gstgpu/gstgpu/convert"
)

// The cases of the sweep. Sizes are written for a GPU, and the CPU device gets half of each.

var (
	size4K    = image.Pt(3840, 2160)
	size1440p = image.Pt(2560, 1440)
	size1080p = image.Pt(1920, 1080)
	size720p  = image.Pt(1280, 720)
	size360p  = image.Pt(640, 360)
	// sizeAny is no simple ratio to 4K.
	sizeAny = image.Pt(2272, 1280)
)

type resizing struct {
	ratio   string
	in, out image.Point
}

var (
	halving  = resizing{"2:1", size4K, size1080p}
	thirding = resizing{"3:1", size4K, size720p}
	doubling = resizing{"1:2", size1080p, size4K}

	commonRatios = []resizing{halving, {"3:2", size4K, size1440p}, thirding, {"4:1", size1440p, size360p}, doubling, {"2:3", size1440p, size4K}}
)

// stockMethods are videoconvertscale's nearest to our filters. It has no area, so there it gets the triangle.
var stockMethods = map[string]string{
	"bilinear": "bilinear2", "area": "bilinear2", "nearest": "nearest-neighbour", "bicubic": "catrom", "lanczos": "lanczos envelope=3",
}

// A formatPair is written IN>OUT.
type formatPair struct{ in, out convert.Format }

func formatPairs(list string) (pairs []formatPair) {
	for pair := range strings.FieldsSeq(list) {
		in, out, _ := strings.Cut(pair, ">")
		pairs = append(pairs, formatPair{convert.Format(in), convert.Format(out)})
	}
	return pairs
}

func (p formatPair) String() string { return string(p.in + " to " + p.out) }

func (w sweeper) neighbourhoods() []neighbourhood {
	return slices.Concat(w.ratios(), w.formats(), w.oddSizes(), w.strides(), w.chains(), w.elements())
}

// frame gives a size for this device, and then makes it larger by some pixels.
func (w sweeper) frame(f convert.Format, size image.Point, more int) worker.Frame {
	if w.quick {
		size = size.Div(10)
	}
	if w.onCPU {
		size = size.Div(2)
	}
	return frame(f, size.X+more, size.Y+more)
}

const deinterlacer = "gpudeinterlace"

// through gives the case of some elements, between frames in the device's own memory.
func (w sweeper) through(name string, in worker.Frame, hops ...hop) *sweepCase {
	p := chain(in, hops...)
	if w.onCPU {
		p = hostChain(in, hops...)
	}
	p.Text, p.Distinct = gpuFamily.expand(p.Text), worker.Distinct/2
	if hops[0].element == deinterlacer {
		p = interlaced(p)
	}
	return &sweepCase{name: name, pipeline: p, bytes: from(in, hops[len(hops)-1].out).bytes()}
}

func (w sweeper) converting(c conversion, method string) *sweepCase {
	found := w.through(c.String(), c.in, hop{"@convertscale method=" + method + " " + c.properties, c.out})
	if w.onCPU && c.properties == "" {
		stock := c.onHost("videoconvertscale n-threads=1 method=" + stockMethods[method])
		stock.Needs, stock.Distinct = "liborc", found.pipeline.Distinct
		found.stock = &stock
	}
	return found
}

// ratios has each common ratio beside the sizes that are 8 pixels off it.
func (w sweeper) ratios() (all []neighbourhood) {
	add := func(pairs, method string, ratios ...resizing) {
		for _, p := range formatPairs(pairs) {
			for _, r := range ratios {
				n := neighbourhood{name: fmt.Sprintf("ratio %s %s, %v", r.ratio, method, p)}
				for _, off := range []int{0, 8, -8} {
					n.cases = append(n.cases, w.converting(from(w.frame(p.in, r.in, 0), w.frame(p.out, r.out, off)), method))
				}
				all = append(all, n)
			}
		}
	}
	add("NV12>NV12 I420>I420 NV12>RGBA BGRA>BGRA RGB>RGB", "bilinear", commonRatios...)
	add("BGRx>NV12 P010_10LE>NV12 YUY2>I420", "bilinear", halving, thirding, doubling)
	for _, method := range []string{"nearest", "area", "bicubic", "lanczos"} {
		add("NV12>NV12 BGRA>BGRA", method, halving, thirding, doubling)
	}
	add("RGB>RGB", "bicubic", halving)
	return all
}

// formats has conversions that differ only in the order and packing of their samples.
func (w sweeper) formats() (all []neighbourhood) {
	add := func(kind, pairs string, out image.Point) {
		n := neighbourhood{name: "formats, " + kind}
		for _, p := range formatPairs(pairs) {
			n.cases = append(n.cases, w.converting(from(w.frame(p.in, size4K, 0), w.frame(p.out, out, 0)), "bilinear"))
		}
		all = append(all, n)
	}
	add("4:2:0 to RGB", "NV12>RGBA NV21>BGRx I420>BGRA YV12>ARGB NV12>RGB I420>BGR NV12>RGBP", size4K)
	add("RGB to 4:2:0", "RGBA>NV12 BGRx>I420 RGB>NV12 BGR>I420", size4K)
	add("4:2:0 repacked", "NV12>I420 I420>NV12 NV12>NV21", size4K)
	add("RGB repacked", "RGBA>BGRA BGRx>RGB RGB>RGBA", size4K)
	add("4:2:2 to 4:2:0", "YUY2>NV12 UYVY>I420 Y42B>NV12", size4K)
	add("4:2:2 to RGB", "YUY2>RGBA UYVY>BGRx Y42B>RGBA", size4K)
	add("10 bits to 8", "P010_10LE>NV12 I420_10LE>I420", size4K)
	add("10-bit 4:2:2 to 4:2:0", "v210>P010_10LE Y210>P010_10LE I422_10LE>I420_10LE", size4K)
	add("4:2:0 scaled", "NV12>NV12 I420>I420 I420>NV12", sizeAny)
	add("RGB scaled", "BGRA>BGRA BGRx>BGRx RGB>RGB", sizeAny)
	add("4:2:0 scaled to RGB", "NV12>RGBA I420>BGRx NV12>RGB", sizeAny)
	return all
}

// oddSizes has sizes that are not whole blocks, or not even whole chroma samples.
func (w sweeper) oddSizes() (all []neighbourhood) {
	add := func(kind, pairs string, out image.Point) {
		for _, p := range formatPairs(pairs) {
			n := neighbourhood{name: fmt.Sprintf("odd sizes, %v%s", p, kind)}
			for _, more := range []int{0, -1, -2} {
				n.cases = append(n.cases, w.converting(from(w.frame(p.in, size4K, more), w.frame(p.out, out, more)), "bilinear"))
			}
			all = append(all, n)
		}
	}
	add("", "NV12>RGBA I420>BGRA RGBA>NV12 RGB>NV12 YUY2>NV12", size4K)
	add(" scaled", "NV12>NV12 BGRA>BGRA", sizeAny)
	return all
}

// strides has rows that do not start at multiples of 16 bytes. Our own pools align theirs, so a crop moves the start.
// In system memory, the odd sizes have such strides too.
func (w sweeper) strides() (all []neighbourhood) {
	add := func(kind, pairs string, out image.Point) {
		for _, p := range formatPairs(pairs) {
			n := neighbourhood{name: fmt.Sprintf("unaligned rows, %v%s", p, kind)}
			for _, left := range []int{32, 2, 1} {
				c := from(w.frame(p.in, size4K, 32), w.frame(p.out, out, 0))
				n.cases = append(n.cases, w.converting(c.with(fmt.Sprintf("crop-left=%d crop-right=%d crop-bottom=32", left, 32-left)), "bilinear"))
			}
			all = append(all, n)
		}
	}
	add("", "NV12>RGBA RGB>NV12", size4K)
	add(" halved", "NV12>NV12 BGRA>BGRA", size1080p)
	return all
}

// chains has the same elements with queues between them, with identities, and with nothing, where they fuse.
func (w sweeper) chains() (all []neighbourhood) {
	add := func(name string, in worker.Frame, hops ...hop) {
		n := neighbourhood{name: "chain, " + name}
		for _, between := range [][2]string{{"fused", ""}, {"apart", "identity ! "}, {"with queues", "queue max-size-buffers=2 ! "}} {
			parted := slices.Clone(hops)
			for i := 1; i < len(hops); i++ {
				parted[i].element = between[1] + hops[i].element
			}
			c := w.through(between[0], in, parted...)
			// A frame must not go round again while it is still in a queue.
			c.pipeline.Distinct, c.doesLess = worker.Distinct, between[1] == ""
			n.cases = append(n.cases, c)
		}
		all = append(all, n)
	}
	in := w.frame("NV12", size4K, 0)
	add("convert and scale", in, hop{"@convert", w.frame("RGBA", size4K, 0)}, hop{"@scale", w.frame("RGBA", size720p, 0)})
	add("three converters", in, hop{"@convert", w.frame("RGBA", size4K, 0)}, hop{"@convert", w.frame("Y444", size4K, 0)}, hop{"@convert", in})
	add("two kernels", in, hop{w.kernel("grade", kernelParams["grade"]).element, in}, hop{w.kernel("sepia", kernelParams["sepia"]).element, in})
	return all
}

// elements has each of the other elements on like formats and an odd size, and at settings that are close together.
func (w sweeper) elements() (all []neighbourhood) {
	onFormats := func(name, element string) {
		for _, like := range [][2]convert.Format{{"NV12", "I420"}, {"RGBA", "BGRx"}} {
			n := neighbourhood{name: fmt.Sprintf("element %s, %s", name, like[0])}
			for _, f := range []worker.Frame{w.frame(like[0], size4K, 0), w.frame(like[1], size4K, 0), w.frame(like[0], size4K, -2)} {
				n.cases = append(n.cases, w.through(fmt.Sprintf("%s %dx%d", f.Format, f.Width, f.Height), f, hop{element, f}))
			}
			all = append(all, n)
		}
	}
	for _, name := range []string{"sepia", "sharpen"} {
		onFormats(name+".cu", w.kernel(name, kernelParams[name]).element)
	}
	onFormats("gpuconvertscale flipping", "@convertscale video-direction=horiz")
	onFormats("gpublur", "gpublur sigma=3")
	onFormats("gpulut", fmt.Sprintf("gpulut location=%q", w.table))
	onFormats("gpuwarp", "gpuwarp angle=10")
	onFormats(deinterlacer, deinterlacer)
	onFormats("gpustats", "gpustats")

	atSettings := func(element, property string, values ...float64) {
		n, f := neighbourhood{name: fmt.Sprintf("element %s, %s near %g", element, property, values[0])}, w.frame("NV12", size4K, 0)
		for _, v := range values {
			setting := fmt.Sprintf("%s=%g", property, v)
			n.cases = append(n.cases, w.through(setting, f, hop{element + " " + setting, f}))
		}
		all = append(all, n)
	}
	for _, sigma := range []float64{1, 1.5, 2.25, 3.5, 5, 8, 32, 128} {
		atSettings("gpublur", "sigma", sigma, 1.25*sigma, 1.5*sigma)
	}
	atSettings("gpuwarp", "angle", 1, 2, 5)
	atSettings("gpuwarp", "angle", 89, 90, 91)
	return all
}
