// Package recipes makes inputs for the manual's recipes, and checks what they write. The caller runs the recipe in
// between, with whichever installation of the plugin it is testing.
package recipes

import (
	"bytes"
	"image"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/test/devtest"
)

// root is the checkout, as seen from the test of a package under test/.
const root = "../.."

// Recipe is a page of the manual.
type Recipe struct {
	page   string
	inputs func(t *testing.T, dir string)
	// Check fails the test unless the folder holds what the recipe should write from those inputs.
	Check func(t *testing.T, dir string)
}

var script = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")

// Prepare fills a folder with the inputs, and with the page's commands as recipe.sh.
func (r Recipe) Prepare(t *testing.T, dir string) {
	t.Helper()
	blocks := script.FindAllSubmatch(read(t, root, "docs", r.page), -1)
	if len(blocks) != 1 {
		t.Fatalf("%s has %d blocks of sh, want one", r.page, len(blocks))
	}
	write(t, dir, "recipe.sh", blocks[0][1])
	if r.inputs != nil {
		r.inputs(t, dir)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	contents, err := os.ReadFile(filepath.Join(path...))
	devtest.Check(t, err)
	return contents
}

func write(t *testing.T, dir, name string, contents []byte) {
	t.Helper()
	devtest.Check(t, os.WriteFile(filepath.Join(dir, name), contents, 0o666))
}

// launch runs a pipeline of GStreamer's own elements in a folder, from and to the standard streams.
func launch(t *testing.T, dir, pipeline string, input []byte) []byte {
	t.Helper()
	var log strings.Builder
	cmd := exec.CommandContext(t.Context(), "gst-launch-1.0", append([]string{"-q"}, strings.Fields(pipeline)...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, bytes.NewReader(input), &log
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", pipeline, err, &log)
	}
	return output
}

// decode gives the frames of a VP8 file, after any further elements. They must have that size.
func decode(t *testing.T, dir, name string, size image.Point, further string) (frames []*image.RGBA) {
	t.Helper()
	pixels := launch(t, dir, "filesrc location="+name+" ! matroskademux ! vp8dec "+further+" ! videoconvert ! video/x-raw,format=RGBA,width="+
		strconv.Itoa(size.X)+",height="+strconv.Itoa(size.Y)+" ! fdsink", nil)
	for pix := range slices.Chunk(pixels, 4*size.X*size.Y) {
		frames = append(frames, &image.RGBA{Pix: pix, Stride: 4 * size.X, Rect: image.Rectangle{Max: size}})
	}
	return frames
}

func rgb(r, g, b uint8) color.RGBA { return color.RGBA{r, g, b, 255} }

var black, white = rgb(0, 0, 0), rgb(255, 255, 255)

// near allows for what VP8 loses at the recipes' bit rates.
func near(a, b color.RGBA) bool {
	const loss = 20
	return max(max(a.R, b.R)-min(a.R, b.R), max(a.G, b.G)-min(a.G, b.G), max(a.B, b.B)-min(a.B, b.B)) <= loss
}

func expect(t *testing.T, what string, frame *image.RGBA, at image.Point, want color.RGBA) {
	t.Helper()
	if got := frame.RGBAAt(at.X, at.Y); !near(got, want) {
		t.Errorf("%s at %v is %v, want %v", what, at, got, want)
	}
}

// shareWhere gives how much of an area passes a test.
func shareWhere(frame *image.RGBA, area image.Rectangle, passes func(color.RGBA) bool) float64 {
	count := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if passes(frame.RGBAAt(x, y)) {
				count++
			}
		}
	}
	return float64(count) / float64(area.Dx()*area.Dy())
}

// share gives how much of an area has a colour.
func share(frame *image.RGBA, area image.Rectangle, want color.RGBA) float64 {
	return shareWhere(frame, area, func(c color.RGBA) bool { return near(c, want) })
}

// expectText requires that a part of an area is bright in every channel, as white letters are, but not most of it.
func expectText(t *testing.T, what string, frame *image.RGBA, area image.Rectangle) {
	t.Helper()
	if part := shareWhere(frame, area, func(c color.RGBA) bool { return min(c.R, c.G, c.B) > 160 }); part < 0.01 || part > 0.5 {
		t.Errorf("%s: %.1f%% of %v is white, which is not text", what, 100*part, area)
	}
}
