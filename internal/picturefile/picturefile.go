// Package picturefile reads a picture file into a table for kernels.
package picturefile

import (
	"fmt"
	"image"
	_ "image/jpeg" // for image.Decode
	_ "image/png"
	"io"
	"os"
	"sync"

	"github.com/gstgpu/gstgpu/convert"
)

// maxPixels limits a picture's size. That many pixels take 512 MiB on the host, and as much again on the device.
const maxPixels = 64 << 20

// Blank is one clear pixel.
var Blank = sync.OnceValue(func() *convert.Table {
	table, _ := convert.NewPictureTable(image.NewNRGBA(image.Rect(0, 0, 1, 1)))
	return table
})

// Load reads a PNG or a JPEG.
func Load(path string) (*convert.Table, error) {
	// Opening a FIFO would wait for a writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	size, _, err := image.DecodeConfig(f)
	if err != nil {
		return nil, fmt.Errorf("%s is not a PNG or JPEG picture: %w", path, err)
	}
	if max(size.Width, size.Height) > convert.MaxSize || size.Width*size.Height > maxPixels {
		return nil, fmt.Errorf("%s is %dx%d: the limits are %d pixels a side and %d in all", path, size.Width, size.Height, convert.MaxSize, maxPixels)
	}
	if _, err = f.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	picture, _, err := image.Decode(f)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return convert.NewPictureTable(picture)
}
