// Package canvas holds the description of a kind of frame that package convert makes and package paint reads. With it,
// paint needs no table of formats and no colour maths of its own.
package canvas

import "image"

// Canvas describes frames of one format and colour, of any size.
type Canvas struct {
	// Prelude is the start of a program. It has the platform's definitions, Rect, change_light, the Format FRAME, and
	// ENCODE, which is the kind of curve of an HDR frame, or 0.
	Prelude string
	// Threads is the size of a group on a GPU, which the prelude calls THREADS.
	Threads int
	// CellPixels is the shortest run of pixels that is whole bytes in every plane, and Chroma the pixels that share a
	// sample of chroma.
	CellPixels int
	Chroma     image.Point
	// These three convert an overlay's colour to the frame's, in this order: FromAYUV takes Y, U and V, each as code / 255,
	// to SDR R'G'B'. Light, the bytes of the prelude's struct of that name, takes SDR to HDR if the frame is HDR. FromRGB
	// takes the result to the frame's components, each as code / largest code.
	FromAYUV, FromRGB [3][4]float32
	Light             []byte
	// Paint converts one SDR colour, 0xAARRGGBB, to the frame's components and alpha, on the host.
	Paint func(argb uint32) [4]float32
}
