package staging

import "unsafe"

const (
	cacheLine = 64
	// worthStreaming is the shortest row that is copied with non-temporal stores. In a shorter row, the partial cache lines
	// at the two ends, which need ordinary stores, are too large a part.
	worthStreaming = 1024
)

// streamLines copies whole cache lines, at least one, to an aligned dst with non-temporal stores.
//
//go:noescape
func streamLines(dst, src *byte, lines int)

// fence makes what streamLines wrote visible to the device.
func fence()

// fillRow copies a row into a slot, bypassing the processor's cache. An ordinary store first reads the line that it will
// overwrite, which is wasted, as only the DMA reads a slot. The caller must call fence after the last row.
func fillRow(dst, src []byte) {
	if len(dst) >= worthStreaming {
		head := copy(dst[:-uintptr(unsafe.Pointer(&dst[0]))%cacheLine], src)
		lines := (len(dst) - head) / cacheLine
		streamLines(&dst[head], &src[head:len(dst)][0], lines)
		dst, src = dst[head+lines*cacheLine:], src[head+lines*cacheLine:]
	}
	copy(dst, src)
}
