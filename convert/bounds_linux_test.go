package convert_test

import (
	"os"
	"syscall"
	"testing"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
)

// fenced gives tightly packed planes, each of which starts or ends at memory that cannot be touched.
func fenced(t *testing.T, p convert.Picture, atEnd bool) (planes convert.Planes) {
	page := os.Getpagesize()
	for i := range p.Format.Planes() {
		rowBytes, rows := p.Format.PlaneSize(i, p.Width, p.Height)
		size := (rowBytes*rows + page - 1) / page * page
		all, err := syscall.Mmap(-1, 0, size+2*page, syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANONYMOUS)
		devtest.Check(t, err)
		t.Cleanup(func() { devtest.Check(t, syscall.Munmap(all)) })
		open := all[page : page+size]
		devtest.Check(t, syscall.Mprotect(open, syscall.PROT_READ|syscall.PROT_WRITE))
		if atEnd {
			open = open[size-rowBytes*rows:]
		}
		planes[i] = convert.Plane{Data: device.Pointer(uintptr(unsafe.Pointer(&open[0]))), Pitch: rowBytes}
	}
	return planes
}

// The host's kernels move whole vectors. One that reached outside a frame would end this process.
func TestHostStaysInsideItsFrames(t *testing.T) {
	t.Parallel()
	devtest.NeedsToolchain(t)
	for _, formats := range []pair{{"NV12", "NV12"}, {"RGB", "RGB"}, {"BGRA", "BGRA"}, {"A420", "v210"}, {"NV12_10LE32", "UYVP"}} {
		rig := pixeltest.NewRig(t, devtest.Open(t, device.CPU))
		plans := []convert.Plan{formats.plan(644, 244, 322, 122)}
		if formats.in == formats.out {
			for _, width := range []int{77, 133, 333} {
				picked := formats.plan(645, 244, width, 300)
				picked.Method = convert.Nearest
				plans = append(plans, picked, formats.plan(645, 244, width, 300), formats.plan(257, 3, 2000+width, 70))
			}
		}
		for width := 1; width < 200; width += 1 + width/24 {
			flipped := formats.plan(width, 5, width, 5)
			flipped.Turn = convert.FlipHorizontal
			plans = append(plans, flipped, formats.plan(width, 5, width, 5), formats.plan(width, 5, 200-width, 3))
		}
		for _, p := range plans {
			devtest.Check(t, rig.Runner.Prepare(p))
			for _, atEnd := range []bool{false, true} {
				devtest.Check(t, rig.Runner.Run(rig.Stream, fenced(t, p.Out, atEnd), fenced(t, p.In, atEnd)))
			}
		}
	}
}

func TestHostChangesModelInsideItsFrames(t *testing.T) {
	t.Parallel()
	for _, formats := range []pair{{"NV12", "RGB"}, {"I420", "xBGR"}, {"BGR", "I420"}, {"RGBA", "NV21"}} {
		onHost(t, formats.String(), func(r *rig) {
			for width := 512; width <= 577; width++ {
				p := formats.plan(width, 257, width, 257)
				r.check(r.on.Runner.Prepare(p))
				for _, atEnd := range []bool{false, true} {
					r.check(r.on.Runner.Run(r.on.Stream, fenced(r.T, p.Out, atEnd), fenced(r.T, p.In, atEnd)))
				}
			}
		})
	}
}

// A kernel that reads from anywhere gathers whole words, also for samples of one byte.
func TestHostGathersInsideItsFrames(t *testing.T) {
	t.Parallel()
	devtest.NeedsToolchain(t)
	for _, format := range []convert.Format{"NV12", "RGB"} {
		rig := pixeltest.NewRig(t, devtest.Open(t, device.CPU))
		for _, width := range []int{1, 15, 16, 17, 131} {
			p := picture(format, width, 3)
			devtest.Check(t, rig.Runner.Prepare(convert.Effect{In: p, Out: p, Source: "// reach = 0" + far, Params: []convert.Param{{Name: "n", Value: 1}}}))
			for _, atEnd := range []bool{false, true} {
				devtest.Check(t, rig.Runner.Run(rig.Stream, fenced(t, p, atEnd), fenced(t, p, atEnd)))
			}
		}
	}
}
