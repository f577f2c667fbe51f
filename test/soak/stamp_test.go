package soak

import (
	"encoding/binary"
	"errors"
	"sync"
	"testing"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/inference"
	"github.com/gstgpu/gstgpu/plugin"
)

// A stamp says whose frame this is. It is painted as a row of stripes, one for each bit, across the top quarter of a picture.
type stamp struct{ camera, frame uint8 }

const (
	stripes = 16
	// The luma of a stripe. Both are brighter than a wall's black background.
	dim, bright = 64, 235
	// boxPlaces is how many places, side by side along the bottom of a picture, a frame's box can have.
	boxPlaces = 4
)

func (s stamp) paint(luma []byte, width, height int) {
	bits := int(s.camera)<<8 | int(s.frame)
	for x := range width {
		luma[x] = [2]byte{dim, bright}[bits>>(x*stripes/width)&1]
	}
	for y := 1; y < height/4; y++ {
		copy(luma[y*width:], luma[:width])
	}
}

func isBright(code byte) bool { return code > (dim+bright)/2 }

// readStamp reads a row of pixels that crosses the stripes.
func readStamp(row []byte) stamp {
	bits := 0
	for i := range stripes {
		if isBright(row[(2*i+1)*len(row)/(2*stripes)]) {
			bits |= 1 << i
		}
	}
	return stamp{uint8(bits >> 8), uint8(bits)}
}

func (s stamp) boxPlace() int { return int(s.frame) % boxPlaces }

// stampOf gives the stamp that the model saw.
func stampOf(d inference.Detection) stamp {
	return stamp{uint8(d.Class), uint8((d.Confidence - 0.5) * 512)}
}

// stampReader is a detector that finds one box in any picture. The box's class is the stamp's camera, and its confidence
// and place come from the stamp's frame.
const stampReader = "stamps"

const modelWidth, modelHeight = 64, 16

func readStamps(b inference.Batch) ([]inference.Tensor, error) {
	const size = 3 * modelWidth * modelHeight
	pixels := make([]byte, b.Count*size)
	if err := b.Stream.Download(pixels, b.Input.Data, device.Rows{Bytes: len(pixels), Count: 1}); err != nil {
		return nil, err
	}
	var rows [][2][6]float32
	for i := range b.Count {
		s := readStamp(pixels[i*size+modelWidth:][:modelWidth])
		left := float32(s.boxPlace() * modelWidth / boxPlaces)
		rows = append(rows, [2][6]float32{{left, modelHeight * 5 / 8, left + modelWidth/boxPlaces, modelHeight, 0.5 + float32(s.frame)/512, float32(s.camera)}})
	}
	answer, err := binary.Append(nil, binary.NativeEndian, rows)
	return []inference.Tensor{{Type: inference.Float32, Dims: []int{b.Count, 2, 6}, Host: answer}}, err
}

// anySize is a detector that takes pictures of any size, and finds nothing.
const anySize = "any-size"

func findNothing(b inference.Batch) ([]inference.Tensor, error) {
	return []inference.Tensor{{Type: inference.Float32, Dims: []int{b.Count, 2, 6}, Host: make([]byte, b.Count*2*6*4)}}, nil
}

var modelRegistered = sync.OnceValue(func() error {
	if err := plugin.Register(); err != nil {
		return err
	}
	input := inference.Tensor{Type: inference.Uint8, Dims: []int{inference.Free, 3, modelHeight, modelWidth}}
	_, err := inference.Register(stampReader, inference.Model{Input: input, Run: readStamps})
	input.Dims = []int{inference.Free, 3, inference.Free, inference.Free}
	_, errAnySize := inference.Register(anySize, inference.Model{Input: input, Run: findNothing})
	return errors.Join(err, errAnySize)
})

// registerModel offers both models for as long as the process lasts.
func registerModel(t *testing.T) { check(t, modelRegistered()) }
