package core_test

import (
	"fmt"
	"image"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/stats"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

// The tests of this package count the process's launches, so none is parallel.

func picture(f convert.Format, size image.Point) convert.Picture {
	p := pixeltest.Picture(f, size.X, size.Y)
	p.Colour.Transfer, p.Colour.Primaries = convert.TransferBT709, convert.PrimariesBT709
	return p
}

func noise(p convert.Picture, seed int) *reference.Frame {
	return reference.NewFrame(p, reference.Spacing{Pad: 12, Gap: 20}).Noise(uint64(seed))
}

func launches(during func()) int {
	before := stats.Launches.Load()
	during()
	return int(stats.Launches.Load() - before)
}

// kernelElement gives the source inline. A file's name is a part of its program, so each temporary one would compile anew.
func kernelElement(k pixeltest.Kernel) string {
	return `gpukernel source="` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(k.Source) + `"`
}

// A member is one element of a random chain, with whatever follows it.
type member struct {
	reference.Link
	source string
	// seen gives the element's next frame, where something between it and the next element looks.
	seen func() pipetest.Buffer
}

func (m member) work() convert.Work {
	if m.source != "" {
		return convert.Effect{In: m.In, Out: m.Out, Source: m.source}
	}
	return m.Plan
}

type chain struct {
	*pipetest.Pipeline
	*rand.Rand
	in      convert.Format
	members []member
	memory  string
}

// newChain takes formats, with "tint" or "emboss" before one that a kernel element makes.
func newChain(t *testing.T, d *device.Device, dice *rand.Rand, spelt string) *chain {
	words := strings.Fields(spelt)
	c := &chain{Rand: dice, in: convert.Format(words[0]), memory: []string{"", "(memory:GPUMemory)"}[dice.IntN(2)]}
	text, kernel, probes := pipetest.In+[]string{"", " ! gpuupload"}[dice.IntN(2)], pixeltest.Kernel{}, map[int]string{}
	for _, word := range words[1:] {
		if k, ok := map[string]pixeltest.Kernel{"tint": pixeltest.Tint, "emboss": pixeltest.Emboss}[word]; ok {
			kernel = k
			continue
		}
		i, element := len(c.members), "gpuconvertscale add-borders=false"
		m := member{Link: reference.Link{Pixel: kernel.Pixel}, source: kernel.Source}
		if m.Out.Format = convert.Format(word); m.source != "" {
			element = kernelElement(kernel)
		}
		text += fmt.Sprintf(" ! %s name=e%d ! capsfilter name=caps%[2]d", element, i)
		switch dice.IntN(9) {
		case 0:
			probes[i] = fmt.Sprintf("e%d.src", i)
		case 1:
			text += fmt.Sprintf(" ! queue ! identity name=after%d", i)
			probes[i] = fmt.Sprintf("after%d.src", i)
		case 2:
			text += fmt.Sprintf(" ! tee name=tee%d ! appsink name=side%[1]d async=false sync=false tee%[1]d.", i)
			m.seen = func() pipetest.Buffer { return c.PullFrom(fmt.Sprint("side", i)) }
		case 3:
			if c.memory != "" {
				text += " ! gpuupload"
			}
		}
		c.members, kernel = append(c.members, m), pixeltest.Kernel{}
	}
	t.Log(text)
	c.Pipeline = pipetest.New(t, d, "%s ! %s async=false", text, pipetest.Out)
	for i, pad := range probes {
		c.members[i].seen = c.Spy(pad)
	}
	last := &c.members[len(c.members)-1]
	look := last.seen
	last.seen = func() pipetest.Buffer {
		if look != nil {
			look()
		}
		return c.Pull()
	}
	return c
}

// draw gives the chain new sizes, crops and turns, such that only those who look divide it.
func (c *chain) draw() {
	for fits := false; !fits; {
		fits = true
		in, run := picture(c.in, image.Pt(8+c.IntN(90), 8+c.IntN(40))), convert.Work(nil)
		for i := range c.members {
			m, size := &c.members[i], image.Pt(in.Width, in.Height)
			m.Plan = convert.Plan{In: in, Out: m.Out, Crop: image.Rectangle{Max: size}}
			if m.source == "" {
				if c.IntN(3) == 0 {
					m.Crop.Min = image.Pt(c.IntN(size.X/4+1), c.IntN(size.Y/4+1))
				}
				m.Turn, size = convert.Turn(c.IntN(8)*c.IntN(2)), m.Crop.Size()
				if m.Turn.SwapsAxes() {
					size.X, size.Y = size.Y, size.X
				}
				if c.IntN(3) == 0 {
					size = image.Pt(8+c.IntN(90), 8+c.IntN(40))
				}
			}
			m.Out = picture(m.Out.Format, size)
			in = m.Out
			var err error
			if run == nil {
				run = m.work()
			} else if run, err = convert.Fuse(run, m.work(), 0); err != nil {
				fits = false
				break
			}
			if m.seen != nil {
				run = nil
			}
		}
	}
	for i, m := range c.members {
		c.Set(fmt.Sprint("caps", i), "caps", strings.Replace(pipetest.Caps(m.Out), "x-raw", "x-raw"+c.memory, 1))
		if name := fmt.Sprint("e", i); m.source == "" {
			c.Set(name, "crop-left", fmt.Sprint(m.Crop.Min.X))
			c.Set(name, "crop-top", fmt.Sprint(m.Crop.Min.Y))
			c.Set(name, "video-direction", fmt.Sprint(int(m.Turn)))
		}
	}
}

// step sends one frame, and holds each run of elements between two who look against the reference.
func (c *chain) step(t *testing.T) {
	in, runs := noise(c.members[0].In, c.IntN(99)), 0
	made := launches(func() {
		c.Push(in)
		var run []reference.Link
		for _, m := range c.members {
			if run = append(run, m.Link); m.seen == nil {
				continue
			}
			got := m.seen().Frame
			if err := reference.Chain(in, run...).Check(got); err != nil {
				t.Fatalf("%v\n%+v", err, run)
			}
			in, run, runs = got, nil, runs+1
		}
	})
	if made != runs {
		t.Errorf("%d launches, want %d: %+v", made, runs, c.members)
	}
}

func TestRandomChains(t *testing.T) {
	devtest.Each(t, func(t *testing.T, d *device.Device) {
		for seed, spelt := range []string{"NV12 Y444 RGBA NV12", "NV12 RGBA tint RGBA NV12", "NV12 RGBA emboss RGBA"} {
			dice := rand.New(rand.NewPCG(uint64(seed), 1))
			for range 12 {
				c := newChain(t, d, dice, spelt)
				c.draw()
				c.Play()
				for range 8 {
					c.step(t)
					switch c.IntN(4) {
					case 0:
						c.Flush("in")
					case 1:
						c.draw()
					}
				}
				c.Close()
			}
		}
	})
}
