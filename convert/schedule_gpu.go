package convert

import "image"

// The GPU's schedules in which each thread makes one block of pixels. kernel/gpu_blocks.h and gpu_gather.h run them.

const (
	// threads is the size of every group of threads.
	threads = 128
	// blocksAcross is how many threads of the direct kernel lie side by side in a row of blocks: one warp.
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

// blockFor gives the pixels that one thread writes: wide enough for 16-byte stores, if registers allow.
func (k *kind) blockFor(v variant) image.Point {
	block := image.Pt(8, 2)
	// Blocks that are tuned for a direct kernel would leave the tiled ones short of registers.
	tuned, readsBlocks := v.schedule == direct && v.isSpecial(), v.schedule == direct || k.gather() >= 0
	switch {
	case v.schedule == hostDirect:
		return k.hostBlock()
	case k.gatherAccess() == measureAccess:
		return block
	case k.gatherAccess() == componentAccess:
		return image.Pt(max(4, 12*int(flag(k.out.cellPixels()%3 == 0))), 2*k.out.sub.y) // a pair of rows of each component
	case k.isRaw():
		return image.Pt(1, 1)
	case v.schedule == quads && k.quadBlock():
		return image.Pt(4, 4)
	case v.schedule == quads, v.schedule == strips:
		return image.Pt(4, 2)
	case k.out.cellPixels()%3 == 0 || readsBlocks && k.in.cellPixels()%3 == 0:
		block = image.Pt(12, 2)
	case k.gather() >= 0:
		block = image.Pt(4, 2)
	case k.out.pixelBytes() >= 4 && tuned && v.ratio.in <= 2*v.ratio.out:
		block = image.Pt(max(16/k.out.pixelBytes(), 2), 4) // taller blocks share more chroma
	case k.out.pixelBytes() >= 4 || tuned && k.changesLight():
		block = image.Pt(4, 2)
	}
	block.Y = max(block.Y, k.out.sub.y)
	if readsBlocks {
		// The input under a block is whole cells.
		for block.X*v.ratio.in%(v.ratio.out*k.in.cellPixels()) != 0 {
			block.X *= 2
		}
		for block.Y*v.ratio.in%(v.ratio.out*k.in.sub.y) != 0 {
			block.Y *= 2
		}
	}
	return block
}

func roundUp(n, unit int) int { return ceilDiv(n, unit) * unit }

func (key programKey) coverInBlocks() cover {
	return cover{tile: image.Pt(blocksAcross*key.block.X, threads/blocksAcross*key.block.Y)}
}

// gatherBlocks is the blocks that a group of threads makes for a user's kernel that reads neighbours.
var gatherBlocks = image.Pt(16, threads/16)

// gatherTile is the input that such a group decodes into shared memory.
type gatherTile struct {
	// blocks is the tile's size in blocks, including the halo. halo is the blocks added on each side.
	blocks, halo image.Point
	// reach is how far the tile extends around every pixel that the group makes. With 0, nothing is decoded beforehand.
	reach, bytes int
}

// gatherTile gives the smallest tile that has the kernel's reach, or else the largest that fits.
func (key programKey) gatherTile() gatherTile {
	const sharedBytes, pixelBytes = 48 << 10, 16
	_, margin := key.target(0)
	for reach := int(key.gatherAccess()); reach > 0 && key.decodesInBlocks(sameSize); reach-- {
		halo := image.Pt(ceilDiv(reach+margin.X, key.block.X), ceilDiv(reach+margin.Y, key.block.Y))
		t := gatherTile{blocks: gatherBlocks.Add(halo.Mul(2)), halo: halo, reach: min(halo.X*key.block.X-margin.X, halo.Y*key.block.Y-margin.Y)}
		// Each row of a block has a gap of one pixel after it.
		if t.bytes = t.blocks.X * (key.block.X + 1) * t.blocks.Y * key.block.Y * pixelBytes; t.bytes <= sharedBytes {
			return t
		}
	}
	return gatherTile{blocks: gatherBlocks}
}

func (key programKey) coverToGather() cover {
	return cover{tile: image.Pt(gatherBlocks.X*key.block.X, gatherBlocks.Y*key.block.Y), sharedBytes: key.gatherTile().bytes}
}
