package options

import (
	"fmt"
	"image"
)

// Crop is what an element cuts from its input.
type Crop struct {
	CropLeft   int `doc:"Pixels to cut from the left of the input" range:"0,16383" caps:"true"`
	CropRight  int `doc:"Pixels to cut from the right of the input" range:"0,16383" caps:"true"`
	CropTop    int `doc:"Pixels to cut from the top of the input" range:"0,16383" caps:"true"`
	CropBottom int `doc:"Pixels to cut from the bottom of the input" range:"0,16383" caps:"true"`
}

// Cropped is what is left of r. It is empty if nothing is.
func (c Crop) Cropped(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: r.Min.Add(image.Pt(c.CropLeft, c.CropTop)), Max: r.Max.Sub(image.Pt(c.CropRight, c.CropBottom))}
}

// CheckCrop gives an error if nothing is left of r.
func (c Crop) CheckCrop(r image.Rectangle) error {
	if c.Cropped(r).Empty() {
		return fmt.Errorf("crop-left=%d crop-right=%d crop-top=%d crop-bottom=%d leave nothing of a %dx%d picture: crop less",
			c.CropLeft, c.CropRight, c.CropTop, c.CropBottom, r.Dx(), r.Dy())
	}
	return nil
}
