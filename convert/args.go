package convert

import (
	"image"
	"structs"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
)

// These mirror the structs of kernel/types.h, which explains their fields. Every program asserts
// that the two agree.

// maxParams is the most parameters that an Effect can have.
const maxParams = 32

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

type axisArgs struct {
	_                    structs.HostLayout
	first, step, span    int64
	lead, scale          float32
	lo, hi, tent, repeat int32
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
	toOutput       [3][4]float32
}

type layerArgs struct {
	_                                        structs.HostLayout
	planes                                   [4]surface
	axes                                     [2][2]axisArgs
	into                                     rect
	width, aligned, swap, source, op, opaque int32
	alpha                                    float32
	matrix                                   [3][4]float32
	light                                    lightArgs
}

type kernelArgs struct {
	_                                           structs.HostLayout
	out                                         [4]surface
	layer                                       layerArgs
	layers                                      device.Pointer
	batchBytes                                  int64
	count, width, height, aligned, tileW, tileH int32
	upperRow                                    float32
	checker                                     int32
	background                                  [2][4]float32
	gain, bias                                  [4]float32
	params                                      [maxParams]float32 // passed to effects only
}

func argsSize(m mode) int {
	if m.isEffect() {
		return int(unsafe.Sizeof(kernelArgs{}))
	}
	return int(unsafe.Offsetof(kernelArgs{}.params))
}

func (a *kernelArgs) bytes(m mode) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(a)), argsSize(m))
}

func layerBytes(layers []layerArgs) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(layers))), len(layers)*int(unsafe.Sizeof(layerArgs{})))
}

func flag(b bool) int32 {
	if b {
		return 1
	}
	return 0
}
