// Package canvas is what package convert tells package paint about a kind of frame, so that the table of formats and
// the maths of colour exist once.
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
	// FromAYUV takes an overlay's Y, U and V, as code / 255, to SDR R'G'B'. Light, which is the prelude's struct of that
	// name, takes that to HDR if need be. FromRGB takes the result to the frame's components, as code / largest code.
	FromAYUV, FromRGB [3][4]float32
	Light             []byte
	// Paint does the same for an SDR colour, 0xAARRGGBB.
	Paint func(argb uint32) [4]float32
}
