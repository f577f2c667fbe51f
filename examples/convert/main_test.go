package main

import (
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func convert(t *testing.T, file string) (picture image.Image, printed string) {
	t.Helper()
	name := filepath.Join(t.TempDir(), "out.png")
	var out strings.Builder
	if err := run(file, name, &out); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if picture, err = png.Decode(f); err != nil {
		t.Fatal(err)
	}
	return picture, out.String()
}

func expect(t *testing.T, picture image.Image, x, y int, want color.NRGBA) {
	t.Helper()
	got := color.NRGBAModel.Convert(picture.At(x, y)).(color.NRGBA)
	// The pattern's colours were rounded to 8-bit YUV.
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= 2 }
	if !near(got.R, want.R) || !near(got.G, want.G) || !near(got.B, want.B) || got.A != want.A {
		t.Errorf("(%d,%d) is %v, want %v", x, y, got, want)
	}
}

func TestPattern(t *testing.T) {
	picture, printed := convert(t, "")
	for _, want := range []string{"device:", "NV12 1920x1080 to RGBA 1280x720", "over 300,"} {
		if !strings.Contains(printed, want) {
			t.Errorf("%q is not in:\n%s", want, printed)
		}
	}
	bars := []color.NRGBA{
		{255, 255, 255, 255}, {255, 255, 0, 255}, {0, 255, 255, 255}, {0, 255, 0, 255}, {255, 0, 255, 255}, {255, 0, 0, 255}, {0, 0, 255, 255},
	}
	for i, want := range bars {
		expect(t, picture, (2*i+1)*width/14, height/3, want)
	}
}

func TestSquareFileGetsBorders(t *testing.T) {
	orange := color.NRGBA{250, 120, 10, 255}
	square := image.NewNRGBA(image.Rect(0, 0, 99, 99))
	draw.Draw(square, square.Rect, image.NewUniform(orange), image.Point{}, draw.Src)
	f, err := os.Create(filepath.Join(t.TempDir(), `a "name" ! with spaces.png`))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if err := png.Encode(f, square); err != nil {
		t.Fatal(err)
	}
	picture, _ := convert(t, f.Name())
	expect(t, picture, width/2, height/2, orange)
	expect(t, picture, 100, height/2, color.NRGBA{0, 0, 0, 255})
}

func TestFileThatIsNoVideo(t *testing.T) {
	for _, file := range []string{"missing.mp4", "main.go"} {
		if err := run(file, filepath.Join(t.TempDir(), "out.png"), io.Discard); err == nil {
			t.Errorf("%s gave no error", file)
		}
	}
}
