package model

import (
	"encoding/binary"
	"math"
)

// Floats gives the elements of a tensor on the host as float32, or nil if decoders do not read its type. Uint8 values are
// scaled to run from 0 to 1.
func (t Tensor) Floats() []float32 {
	var read func([]byte) float32
	switch order := binary.NativeEndian; t.Type {
	case Float32:
		read = func(b []byte) float32 { return math.Float32frombits(order.Uint32(b)) }
	case BFloat16:
		read = func(b []byte) float32 { return math.Float32frombits(uint32(order.Uint16(b)) << 16) }
	case Float16:
		read = func(b []byte) float32 { return fromHalf(order.Uint16(b)) }
	case Uint8:
		read = func(b []byte) float32 { return float32(b[0]) / 255 }
	default:
		return nil
	}
	size := types[t.Type].bytes
	values := make([]float32, len(t.Host)/size)
	for i := range values {
		values[i] = read(t.Host[i*size:])
	}
	return values
}

func fromHalf(half uint16) float32 {
	const infinity = 0x7c00
	bits := uint32(half&0x8000)<<16 | uint32(half&0x7fff)<<13
	if half&infinity == infinity {
		return math.Float32frombits(bits | 0xff<<23)
	}
	return math.Float32frombits(bits) * 0x1p112 // the difference between the exponents' biases
}
