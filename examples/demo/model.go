package main

import (
	"encoding/binary"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/inference"
)

// The model sees each picture at this size, and its box is a square of this side.
const width, height, side = 64, 36, 7

// brightest stands in for a neural network: it finds the brightest square of each picture. So that it needs no library,
// it works on the host. A real model would queue its work on the batch's stream.
var brightest = inference.Model{
	Input: inference.Tensor{Type: inference.Uint8, Dims: []int{inference.Free, height, width, 3}},
	Run: func(b inference.Batch) ([]inference.Tensor, error) {
		const size = width * height * 3
		pictures := make([]byte, b.Count*size)
		if err := b.Stream.Download(pictures, b.Input.Data, device.Rows{Bytes: len(pictures), Count: 1}); err != nil {
			return nil, err
		}
		boxes := make([][6]float32, b.Count)
		for i := range boxes {
			boxes[i] = brightestSquare(pictures[i*size:][:size])
		}
		output, err := binary.Append(nil, binary.NativeEndian, boxes)
		return []inference.Tensor{{Type: inference.Float32, Dims: []int{b.Count, 1, 6}, Host: output}}, err
	},
}

// brightestSquare answers as YOLOv10 does: two corners, a score and a class.
func brightestSquare(rgb []byte) (best [6]float32) {
	for top := range height - side + 1 {
		for left := range width - side + 1 {
			sum := 0
			for y := top; y < top+side; y++ {
				for _, value := range rgb[(y*width+left)*3:][:side*3] {
					sum += int(value)
				}
			}
			if score := float32(sum) / (side * side * 3 * 255); score > best[4] {
				best = [6]float32{float32(left), float32(top), float32(left + side), float32(top + side), score, 0}
			}
		}
	}
	return best
}
