package main

import (
	"image"
	"image/color"
	"testing"

	"github.com/gstgpu/gstgpu/elements/elementtest"
)

func TestMarksOnlyWhatHasMoved(t *testing.T) {
	still, moved := image.NewGray(image.Rect(0, 0, 16, 16)), image.NewGray(image.Rect(0, 0, 16, 16))
	moved.SetGray(3, 5, color.Gray{Y: 200})
	out := elementtest.Trial{Plugin: plugin, Element: "motion mark=0xff00ff00"}.Run(t, still, moved).Frames
	green, black := color.NRGBA{G: 255, A: 255}, color.NRGBA{A: 255}
	if out[0].At(3, 5) != black || out[1].At(3, 5) != green || out[1].At(4, 5) != black {
		t.Errorf("got %v, and then %v beside %v", out[0].At(3, 5), out[1].At(3, 5), out[1].At(4, 5))
	}
}
