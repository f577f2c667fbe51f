package recipes

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/gstgpu/gstgpu/internal/infer/model"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/onnxtest"
)

// Wall runs on four cameras, each of its own colour. Each shows two striped squares: a red one, which the model takes for
// a face, and a blue one, which must stay sharp.
var Wall = Recipe{"recipe-wall.md", wallInputs, checkWall}

// The cameras' pictures, and the model's, are a grid of cells.
const gridColumns, gridRows, cellWidth, cellHeight, wallFrames = 4, 3, 160, 120, 6

var (
	rooms           = []color.RGBA{rgb(100, 100, 100), rgb(40, 120, 60), rgb(60, 60, 140), rgb(130, 130, 40)}
	face, furniture = rgb(255, 0, 0), rgb(0, 0, 255)
)

func cell(column, row int) image.Rectangle {
	return image.Rect(0, 0, cellWidth, cellHeight).Add(image.Pt(column*cellWidth, row*cellHeight))
}

func faceOf(camera int) image.Rectangle      { return cell(camera, 1) }
func furnitureOf(camera int) image.Rectangle { return cell((camera+2)%gridColumns, 1) }

func wallInputs(t *testing.T, dir string) {
	for camera, room := range rooms {
		frame := image.NewRGBA(image.Rect(0, 0, gridColumns*cellWidth, gridRows*cellHeight))
		for y := range frame.Rect.Dy() {
			for x := range frame.Rect.Dx() {
				c := room
				switch at := image.Pt(x, y); {
				case at.In(faceOf(camera)):
					c = []color.RGBA{face, black}[x/10%2]
				case at.In(furnitureOf(camera)):
					c = []color.RGBA{furniture, black}[x/10%2]
				}
				frame.SetRGBA(x, y, c)
			}
		}
		launch(t, dir, fmt.Sprintf(`fdsrc ! rawvideoparse format=rgba width=%d height=%d ! videoconvert ! vp8enc deadline=1 max-quantizer=4 ! matroskamux !
			filesink location=cam%d.mkv`, frame.Rect.Dx(), frame.Rect.Dy(), camera+1), bytes.Repeat(frame.Pix, wallFrames))
	}
	write(t, dir, "faces.onnx", read(t, redDetector(t)))
}

// redDetector has the input and the outputs of the recipe's face detector. A cell's score is how much redder than green it is.
func redDetector(t *testing.T) string {
	var boxes []float32
	for i := range gridColumns * gridRows {
		x, y := float32(i%gridColumns), float32(i/gridColumns)
		boxes = append(boxes, x/gridColumns, y/gridRows, (x+1)/gridColumns, (y+1)/gridRows)
	}
	return onnxtest.Write(t, onnxtest.Input("input", model.Float32, 1, 3, 240, 320),
		onnxtest.Output("scores", model.Float32), onnxtest.Output("boxes", model.Float32),
		onnxtest.Constant("shape", []int64{1, 3, gridColumns * gridRows}, 3),
		onnxtest.Constant("weights", []float32{0, 0.9, 0, -0.9, 0, 0}, 3, 2),
		onnxtest.Constant("grid", boxes, 1, gridColumns*gridRows, 4),
		onnxtest.Node("means", "AveragePool", []string{"input"}, onnxtest.Ints("kernel_shape", 80, 80), onnxtest.Ints("strides", 80, 80)),
		onnxtest.Node("rows", "Reshape", []string{"means", "shape"}),
		onnxtest.Node("cells", "Transpose", []string{"rows"}, onnxtest.Ints("perm", 0, 2, 1)),
		onnxtest.Node("scores", "MatMul", []string{"cells", "weights"}),
		onnxtest.Node("boxes", "Identity", []string{"grid"}))
}

func checkWall(t *testing.T, dir string) {
	frames := decode(t, dir, "wall.webm", image.Pt(1280, 720), "")
	if len(frames) != wallFrames {
		t.Errorf("the wall has %d frames, want %d", len(frames), wallFrames)
	}
	for _, frame := range frames {
		for camera, room := range rooms {
			corner, name := image.Pt(camera%2*636+8, camera/2*356+8), fmt.Sprint("camera ", camera+1)
			// A tile is nearly the size of its camera's picture.
			inner := func(area image.Rectangle) image.Rectangle { return area.Add(corner).Sub(image.Pt(6, 6)).Inset(20) }
			expect(t, name, frame, corner.Add(image.Pt(314, 320)), room)
			expectText(t, name+"'s label", frame, image.Rect(10, 305, 90, 340).Add(corner))
			if got := share(frame, inner(faceOf(camera)), rgb(128, 0, 0)); got < 0.99 {
				t.Errorf("%s: only %.0f%% of the face is blurred to its mean", name, 100*got)
			}
			if got := share(frame, inner(furnitureOf(camera)), rgb(0, 0, 128)); got > 0.25 {
				t.Errorf("%s: %.0f%% of the furniture is blurred", name, 100*got)
			}
		}
	}

	var cameras []string
	for line := range bytes.Lines(read(t, dir, "faces.jsonl")) {
		var result struct {
			Element    string
			Detections []struct {
				Label               string
				X, Y, Width, Height int
			}
		}
		devtest.Check(t, json.Unmarshal(line, &result))
		camera := slices.Index([]string{"cam1", "cam2", "cam3", "cam4"}, result.Element)
		if camera < 0 || len(result.Detections) != 1 {
			t.Fatalf("want one face of one camera: %s", line)
		}
		if d := result.Detections[0]; d.Label != "face" || image.Rect(d.X, d.Y, d.X+d.Width, d.Y+d.Height) != faceOf(camera) {
			t.Errorf("want a face at %v: %s", faceOf(camera), line)
		}
		cameras = append(cameras, result.Element)
	}
	if len(cameras) != len(rooms)*wallFrames {
		t.Errorf("the results are of %q, want %d frames of each camera", cameras, wallFrames)
	}
}
