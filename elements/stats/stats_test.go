package stats_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/oracle"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

var number = regexp.MustCompile(`-?\d[\d.e+-]*`)

func numbers(text string) (all []float64) {
	for _, word := range number.FindAllString(text, -1) {
		v, _ := strconv.ParseFloat(word, 64)
		all = append(all, v)
	}
	return all
}

// measured gives the mean, the extremes and the histogram of each component in turn, and requires the frame to pass untouched.
func measured(t *testing.T, d *device.Device, in *reference.Frame) (all []float64) {
	p := pipetest.Play(t, d, "%s ! gpustats histogram=true ! %s", pipetest.In, pipetest.Out)
	p.Push(in)
	if out := p.Finish(""); len(out) != 1 || !slices.Equal(out[0].Buffer.Bytes, in.Bytes) {
		t.Error("the frame has changed")
	}
	m := p.Posts("gpustats")[0].Fields
	for i, letter := range m["components"] {
		all = append(all, numbers(m["mean"])[i], numbers(m["min"])[i], numbers(m["max"])[i])
		all = append(all, numbers(m[fmt.Sprint("histogram-", strings.IndexRune("YUVARGB", letter)%4)])...)
	}
	return all
}

func TestIsExact(t *testing.T) {
	for _, format := range []convert.Format{"NV12", "BGRA", "P016_LE"} {
		in := reference.NewFrame(pixeltest.Picture(format, 1283, 301), pixeltest.Aligned).Noise(1)
		var want []float64
		for c := 0; c < 4 && reference.Bits(format, c) > 0; c++ {
			sum, least, most, bins, size := 0, 1<<16, 0, make([]float64, 256), in.Size(c)
			for i := range size.X * size.Y {
				v := in.At(c, i%size.X, i/size.X)
				sum, least, most = sum+v, min(least, v), max(most, v)
				bins[v>>(reference.Bits(format, c)-8)]++
			}
			want = append(append(want, float64(sum)/float64(size.X*size.Y), float64(least), float64(most)), bins...)
		}
		devtest.Each(t, func(t *testing.T, d *device.Device) {
			if got := measured(t, d, in); !slices.Equal(got, want) {
				t.Errorf("%s: got %v, want %v", format, got, want)
			}
		})
	}
}

func TestAgreesWithNumPy(t *testing.T) {
	in := reference.NewFrame(pixeltest.Picture("NV12", 640, 360), reference.Spacing{}).Noise(2)
	want := numbers(string(oracle.Python(t, `
import sys, numpy as np
codes = np.frombuffer(sys.stdin.buffer.read(), np.uint8)
for c in codes[:640 * 360], codes[640 * 360::2], codes[640 * 360 + 1::2]:
    print(float(c.mean()), c.min(), c.max(), *np.bincount(c, minlength=256))
`, oracle.Packed(in))))
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		if got := measured(t, d, in); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestBlackFrozenAndSceneChanges(t *testing.T) {
	picture := pixeltest.Picture("NV12", 64, 48)
	// One letter is a frame of 40 ms: black, or a picture. Capitals are the same picture with a flicker.
	frame := func(letter rune) *reference.Frame {
		level := map[rune]int{'-': 30, 'a': 120, 'A': 123, 'b': 220, 'B': 223}[letter]
		return reference.NewFrame(picture, reference.Spacing{}).Fill([4]int{level, 128, 128})
	}
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		p := pipetest.Play(t, d, "%s ! gpuupload ! gpustats interval=0 black-duration=120000000 frozen-duration=200000000 scene-duration=100000000 ! fakesink", pipetest.In)
		for _, letter := range "aA--aAa---bBbbbbbbB" {
			p.Push(frame(letter))
		}
		p.EndOfStream()
		p.Wait()
		var got []string
		for _, m := range p.Posts() {
			got = append(got, strings.TrimSpace(strings.Join([]string{m.Fields["frame"], m.Name, m.Fields["active"], m.Fields["start"], m.Fields["length"]}, " ")))
		}
		want := []string{
			"2 gpustats-scene", "7 gpustats-scene", "9 gpustats-black true 280000000 120000000", "10 gpustats-black false 280000000 120000000",
			"10 gpustats-scene", "16 gpustats-frozen true 480000000 200000000", "18 gpustats-frozen false 480000000 240000000",
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
