package convert

import (
	"image"
	"structs"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
)

// These mirror the structs of kernel/types.h and kernel/light.h, which explain their fields. Every program asserts
// that the sizes agree.

type surface struct {
	_           structs.HostLayout
	data        device.Pointer
	pitch, rows int32
}

type rect struct {
	_              structs.HostLayout
	x0, y0, x1, y1 int32
}

func rectOf(r image.Rectangle) rect {
	return rect{x0: int32(r.Min.X), y0: int32(r.Min.Y), x1: int32(r.Max.X), y1: int32(r.Max.Y)}
}

func (r rect) rectangle() image.Rectangle {
	return image.Rect(int(r.x0), int(r.y0), int(r.x1), int(r.y1))
}

type axisArgs struct {
	_                 structs.HostLayout
	first, step, span int64
	lead, scale       float32
	lo, hi, taps      int32
	tent, repeat      int16
}

type curveArgs struct {
	_                          structs.HostLayout
	gamma, offset, knee, slope float32
}

type lightArgs struct {
	_              structs.HostLayout
	decode, encode curveArgs
	gain, peak     float32
	tone           [4]float32
	gamut          [3][3]float32
	_              float32
}

type linesArgs struct {
	_             structs.HostLayout
	origin, pitch int32
}

// layerArgs is a Layer up to its constants, which follow it in memory.
type layerArgs struct {
	_                                structs.HostLayout
	planes                           [4]surface
	axes                             [2][2]axisArgs
	into                             rect
	width, aligned, swap, op, opaque int32
	alpha, premultiplied             float32
	black                            [2]float32
	trim                             int32
	lines                            [6]linesArgs
}

type trimArgs struct {
	_                   structs.HostLayout
	outline, label      rect
	radius, borderWidth float32
	mask, maskPitch     int64
	border, plate, text [4]float32
}

// outputArgs is how every Args starts. One Layer follows it, or else listArgs.
type outputArgs struct {
	_                                    structs.HostLayout
	out                                  [4]surface
	width, height, aligned, tileW, tileH int32
	upperRow                             float32
	background                           [2][4]float32
	gain, bias                           [4]float32
}

type listArgs struct {
	_                                    structs.HostLayout
	layers                               device.Pointer
	count, layerBytes, checker, rowOrder int32
	batchBytes                           int64
	group                                groupArgs
}

type groupArgs struct {
	_                                             structs.HostLayout
	first, end, column, row, across, canvasFloats int32
	canvas                                        device.Pointer
}

const (
	outputBytes     = int(unsafe.Sizeof(outputArgs{}))
	listBytes       = int(unsafe.Sizeof(listArgs{}))
	fixedLayerBytes = int(unsafe.Sizeof(layerArgs{}))
	trimBytes       = int(unsafe.Sizeof(trimArgs{}))
)

func (k *kind) layerBytes() int { return fixedLayerBytes + k.constantBytes }

func (k *kind) argsBytes() int {
	if k.arrangement == single {
		return outputBytes + k.layerBytes()
	}
	return outputBytes + listBytes
}

// plainData lists the types that are passed to kernels as they lie in memory.
type plainData interface {
	float32 | float64 | Int | Uint | Int64 | Vector | device.Pointer | [3][4]float32 | rect |
		pictureArgs | lightArgs | layerArgs | trimArgs | outputArgs | listArgs
}

func appendValue[T plainData](b []byte, v T) []byte {
	return append(b, unsafe.Slice((*byte)(unsafe.Pointer(&v)), unsafe.Sizeof(v))...)
}

// valueAt points into bytes from alignedBytes, at an offset that is a multiple of 8.
func valueAt[T plainData](b []byte, offset int) *T { return (*T)(unsafe.Pointer(&b[offset])) }

// alignedBytes gives zeroed bytes that are aligned to 8, so that any of these structs can be stored in them.
func alignedBytes(size int) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(make([]uint64, ceilDiv(size, 8))))), size)
}

func flag(b bool) int32 {
	if b {
		return 1
	}
	return 0
}
