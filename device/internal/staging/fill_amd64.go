package staging

import "unsafe"

const (
	cacheLine = 64
	// worthStreaming is the length from which the lines shared with other rows are a small part.
	worthStreaming = 1024
)

// streamLines copies whole cache lines, at least one, to an aligned dst with non-temporal stores.
//
//go:noescape
func streamLines(dst, src *byte, lines int)

// fence makes what streamLines wrote visible to the device.
func fence()

// fillRow copies to a slot past the cache. An ordinary store first reads the line that it will overwrite, and only
// the DMA reads a slot. The caller ends with a fence.
func fillRow(dst, src []byte) {
	if len(dst) >= worthStreaming {
		head := copy(dst[:-uintptr(unsafe.Pointer(&dst[0]))%cacheLine], src)
		lines := (len(dst) - head) / cacheLine
		streamLines(&dst[head], &src[head:len(dst)][0], lines)
		dst, src = dst[head+lines*cacheLine:], src[head+lines*cacheLine:]
	}
	copy(dst, src)
}
