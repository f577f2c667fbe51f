package convert

import (
	"image"

	"github.com/gstgpu/gstgpu/device"
)

// The shape of the GPU's work; kernel/gpu_*.h explain the terms.
const (
	threads      = 128
	blocksAcross = 32
)

// pixelBytes is the most bytes that a pixel has in one plane, rounded up.
func (l *layout) pixelBytes() int {
	most := 0
	for _, p := range l.planes {
		most = max(most, ceilDiv(p.cellBytes, p.cellPixels))
	}
	return most
}

// block is the pixels that one thread writes: wide enough for 16-byte stores, if registers allow.
func (c code) block() image.Point {
	block := image.Pt(8, 2)
	switch {
	case c.extra == hostExtra:
		return c.hostBlock()
	case c.mode == modeRaw:
		return image.Pt(1, 1)
	case c.mode == modePixel:
		return image.Pt(c.out.cellPixels(), c.out.sub.y)
	case c.out.cellPixels() == 6 || c.hasDirect() && c.sources[0].cellPixels() == 6:
		block = image.Pt(12, 2)
	case c.out.pixelBytes() >= 4 && c.extra == gpuExtra && c.ratio.in <= 2*c.ratio.out:
		// Taller blocks share more chroma, but would leave the tiled kernels short of registers.
		block = image.Pt(max(16/c.out.pixelBytes(), 2), 4)
	case c.out.pixelBytes() >= 4 || c.extra == gpuExtra && c.sources[0].light.decode != noCurve:
		block = image.Pt(4, 2)
	}
	if c.hasDirect() {
		// The input under a block is whole cells.
		s := c.sources[0]
		if block.X*c.ratio.in%(c.ratio.out*s.cellPixels()) != 0 {
			block.X *= 2
		}
		if block.Y*c.ratio.in%(c.ratio.out*s.sub.y) != 0 {
			block.Y *= 2
		}
	}
	return block
}

// componentsIn is how many components a pass resamples, as pass_components counts them.
func (s sourceCode) componentsIn(pass int) (n int) {
	for c := range s.components {
		n += int(flag(s.reads(c) && (c == alpha || !s.split || (c == 0) == (pass == 0))))
	}
	return n
}

// target is the grid that a component is resampled to, and margin the pixels needed before a tile.
func (c code) target(s sourceCode, comp int) (sub subsampling, margin image.Point) {
	if s.separate {
		return c.out.subOf(comp), image.Point{}
	}
	return s444, image.Pt(int(flag(c.out.cositedX)), int(flag(c.out.cositedY)))
}

func transposed(p image.Point, swap bool) image.Point {
	if swap {
		return image.Pt(p.Y, p.X)
	}
	return p
}

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }

// depth is the number of pictures that a step writes.
func (c code) depth(s *step) int {
	if c.mode == modeBatch {
		return len(s.layers)
	}
	return 1
}

// cover launches one group for each tile of the output.
func (c code) cover(s *step, tile image.Point, shared int) {
	s.args.tileW, s.args.tileH = int32(tile.X), int32(tile.Y)
	s.launch = device.Launch{
		Grid:    [3]int{ceilDiv(int(s.args.width), tile.X), ceilDiv(int(s.args.height), tile.Y), c.depth(s)},
		Block:   [3]int{threads, 1, 1},
		Shared:  shared,
		Overlap: true,
		Args:    s.args.bytes(c.mode),
	}
}

// scheduleDirect sets the step's launch for the direct kernel.
func (c code) scheduleDirect(s *step) {
	s.useWindow()
	block := c.block()
	c.cover(s, image.Pt(blocksAcross*block.X, threads/blocksAcross*block.Y), 0)
}
