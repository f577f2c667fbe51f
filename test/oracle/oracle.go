// Package oracle runs the tools that an element's users know, so that tests can hold the element to them.
package oracle

import (
	"bytes"
	"math"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/reference"
)

func run(t testing.TB, input []byte, program string, args ...string) []byte {
	t.Helper()
	var complaint bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &complaint)
	}
	return out
}

// FFmpeg gives the raw video that it makes with these arguments.
func FFmpeg(t testing.TB, input []byte, args ...string) []byte {
	t.Helper()
	program := filepath.Join(devtest.Prefix(t, "GSTGPU_LIBAV_PREFIX"), "bin", "ffmpeg")
	return run(t, input, program, append(append([]string{"-v", "error"}, args...), "-f", "rawvideo", "-")...)
}

// Python gives what a script writes. It has NumPy and OpenCV.
func Python(t testing.TB, script string, input []byte, args ...string) []byte {
	t.Helper()
	devtest.NeedsToolchain(t)
	return run(t, input, "python3", append([]string{"-c", script}, args...)...)
}

// Packed gives the frames' rows with nothing between them, as those tools take them.
func Packed(frames ...*reference.Frame) (data []byte) {
	for _, f := range frames {
		for plane := range f.Planes() {
			_, rows := f.PlaneSize(plane)
			for y := range rows {
				data = append(data, f.Row(plane, y)...)
			}
		}
	}
	return data
}

// Frames is the reverse of [Packed].
func Frames(p convert.Picture, data []byte) (frames []*reference.Frame) {
	for len(data) > 0 {
		f := reference.NewFrame(p, reference.Spacing{})
		for plane := range f.Planes() {
			_, rows := f.PlaneSize(plane)
			for y := range rows {
				data = data[copy(f.Row(plane, y), data):]
			}
		}
		frames = append(frames, f)
	}
	return frames
}

// PSNR compares bytes, in dB. It is 0 if their numbers differ.
func PSNR(a, b []byte) float64 {
	if len(a) != len(b) || len(a) == 0 {
		return 0
	}
	var squares float64
	for i := range a {
		squares += math.Pow(float64(a[i])-float64(b[i]), 2)
	}
	return 10 * math.Log10(255*255*float64(len(a))/squares)
}
