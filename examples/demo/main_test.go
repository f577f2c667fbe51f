package main

import (
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/test/devtest"
)

func TestEachTileShowsItsElement(t *testing.T) {
	for _, v := range devtest.Vendors(t) {
		t.Setenv("GST_GPU_VENDOR", v.String())
		name := filepath.Join(t.TempDir(), "demo.png")
		var out strings.Builder
		devtest.Check(t, run(nil, name, &out))
		if strings.Count(out.String(), "\n") != 3 {
			t.Errorf("%v: the demo printed:\n%s", v, &out)
		}
		file, err := os.Open(name)
		devtest.Check(t, err)
		defer file.Close()
		picture, err := png.Decode(file)
		devtest.Check(t, err)
		// changed counts the pixels of a part of a tile that are far from those of the first tile.
		changed := func(tile, left, top, right, bottom int) (count int) {
			for y := gap + top; y < gap+bottom; y++ {
				for x := gap + left; x < gap+right; x++ {
					plain, _, _, _ := picture.At(x, y).RGBA()
					red, _, _, _ := picture.At(x+tile%columns*(tileWidth+gap), y+tile/columns*(tileHeight+gap)).RGBA()
					if max(plain, red)-min(plain, red) > 8<<8 {
						count++
					}
				}
			}
			return count
		}
		for tile := 1; tile < 6; tile++ {
			// The detector's two tiles change only the sun.
			if sun, hills := changed(tile, 250, 50, 310, 110), changed(tile, 20, 90, 200, 150); sun < 100 || (hills == 0) != (tile >= 4) {
				t.Errorf("%v: tile %d changes %d pixels about the sun, and %d of the hills", v, tile, sun, hills)
			}
		}
	}
}
