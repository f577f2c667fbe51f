package recipes

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"slices"
	"testing"

	"github.com/gstgpu/gstgpu/test/devtest"
)

// Ladder runs on an interlaced programme, in which a white bar crosses a grey picture by one step each field.
var Ladder = Recipe{"recipe-ladder.md", interlacedInputs, func(t *testing.T, dir string) { checkLadder(t, dir, 2*ladderFrames, true) }}

// LadderFromHDR runs on a progressive PQ programme, whose grey becomes the same in SDR.
var LadderFromHDR = Recipe{"recipe-ladder.md", hdrInputs, func(t *testing.T, dir string) { checkLadder(t, dir, ladderFrames, false) }}

// The programme is half as wide and high as the top rung.
const ladderWidth, ladderHeight, ladderFrames, barWidth = 960, 540, 3, 60

var logo = rgb(0, 200, 0)

// The bottom field is the earlier. GStreamer 1.22 loses the order in Matroska, and then takes it to be that.
func interlacedInputs(t *testing.T, dir string) {
	var video []byte
	for frame := range ladderFrames {
		for y := range ladderHeight {
			row := bytes.Repeat([]byte{126}, ladderWidth)
			copy(row[(2*frame+1-y%2)*barWidth:], bytes.Repeat([]byte{235}, barWidth))
			video = append(video, row...)
		}
		video = append(video, bytes.Repeat([]byte{128}, ladderWidth*ladderHeight/2)...)
	}
	launch(t, dir, fmt.Sprintf(`fdsrc ! rawvideoparse format=i420 width=%d height=%d interlaced=true ! video/x-raw,field-order=bottom-field-first !
		matroskamux ! filesink location=in.mkv`, ladderWidth, ladderHeight), video)
	dressing(t, dir)
}

func hdrInputs(t *testing.T, dir string) {
	// This code is 38.9 nits, which a display with a white of 203 and a gamma of 2.4 shows for half of its signal.
	const grey, neutral = 429, 512
	frame := slices.Concat(slices.Repeat([]uint16{grey}, ladderWidth*ladderHeight), slices.Repeat([]uint16{neutral}, ladderWidth*ladderHeight/2))
	video, err := binary.Append(nil, binary.LittleEndian, slices.Repeat(frame, ladderFrames))
	devtest.Check(t, err)
	launch(t, dir, fmt.Sprintf(`fdsrc ! rawvideoparse format=i420-10le width=%d height=%d colorimetry=bt2100-pq ! vp9enc deadline=1 cpu-used=8 max-quantizer=4 !
		matroskamux ! filesink location=in.mkv`, ladderWidth, ladderHeight), video)
	dressing(t, dir)
}

// dressing writes the table, which keeps all of red, three quarters of green and half of blue, and the logo and subtitles.
func dressing(t *testing.T, dir string) {
	write(t, dir, "grade.cube", []byte("LUT_1D_SIZE 2\n0 0 0\n1 0.75 0.5\n"))
	write(t, dir, "in.srt", []byte("1\n00:00:00,000 --> 00:00:05,000\nA subtitle that is white\n\n"))
	write(t, dir, "logo.cu", read(t, root, "kernels/logo.cu"))
	picture := image.NewRGBA(image.Rect(0, 0, 200, 100))
	draw.Draw(picture, image.Rect(100, 0, 200, 100), image.NewUniform(logo), image.Point{}, draw.Src) // its left half is clear
	var file bytes.Buffer
	devtest.Check(t, png.Encode(&file, picture))
	write(t, dir, "logo.png", file.Bytes())
}

func checkLadder(t *testing.T, dir string, count int, hasBar bool) {
	gradedGrey, gradedWhite := rgb(128, 96, 64), rgb(255, 191, 128)
	for _, height := range []int{1080, 720, 360} {
		// at gives a place of the top rung in this one.
		at := func(x, y int) image.Point { return image.Pt(x, y).Mul(height).Div(1080) }
		frames := decode(t, dir, fmt.Sprint(height, "p.webm"), at(1920, 1080), "")
		if len(frames) != count {
			t.Errorf("%dp has %d frames, want %d", height, len(frames), count)
		}
		for i, frame := range frames {
			name := fmt.Sprintf("frame %d of %dp", i, height)
			expect(t, name+": the logo", frame, at(1822, 98), logo)
			expect(t, name+": the logo's clear half", frame, at(1722, 98), gradedGrey)
			expectText(t, name+": the subtitle", frame, image.Rectangle{at(760, 940), at(1160, 1060)})
			for step := range 2 * ladderFrames {
				want := gradedGrey
				if hasBar && step == i {
					want = gradedWhite
				}
				// Were the fields woven or blended, the bar would be at two steps, and half as bright.
				if got := share(frame, image.Rectangle{at(2*barWidth*step+30, 400), at(2*barWidth*step+90, 500)}, want); got < 0.99 {
					t.Errorf("%s: only %.0f%% of step %d is %v", name, 100*got, step, want)
				}
			}
		}
	}
}
