package paint

import (
	"structs"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
)

// These mirror the structs of kernel/types.h, which explains their fields. The program asserts that the sizes agree.

type planeArgs struct {
	_                        structs.HostLayout
	data                     device.Pointer
	pitch, rows, rowBytes, _ int32
}

type markKind uint16

const (
	outlineMark markKind = iota
	textMark
	spriteMark
	pixelateMark
	blurMark
)

type mark struct {
	_            structs.HostLayout
	rect         [4]uint16
	kind         markKind
	across, down uint8
	detail       uint32
	ink, paper   [4]uint16
}

type stretchArgs struct {
	_                        structs.HostLayout
	size, step               int32
	first, scale, start, end float32
}

type spriteArgs struct {
	_                            structs.HostLayout
	origin                       device.Pointer
	x, y                         stretchArgs
	alpha                        float32
	yuv, premultiplied, exact, _ bool
}

type launchArgs struct {
	_                            structs.HostLayout
	planes                       [4]planeArgs
	marks, details, atlas, means device.Pointer
	count, width, height, fields int32
	column, row, gridX, gridY    int32
	aligned, premultiplied       int32
	fromAYUV, fromRGB            [3][4]float32
	// On the device, the bytes of [canvas.Canvas.Light] follow this struct.
}

// detailUnit is the unit, in bytes, of the offset in mark.detail.
const detailUnit = 8

// bytesOf views values as the device is to have them.
func bytesOf[T mark | Piece | spriteArgs | launchArgs](values []T) []byte {
	var one T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(one)))
}
