package gpuinfer_test

import (
	"encoding/binary"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/elements/inference"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/memory/raw"
	"github.com/gstgpu/gstgpu/plugin"
	"github.com/gstgpu/gstgpu/test/devtest"
	"github.com/gstgpu/gstgpu/test/pipetest"
	"github.com/gstgpu/gstgpu/test/pixeltest"
	"github.com/gstgpu/gstgpu/test/reference"
)

func each(t *testing.T, test func(t *testing.T, d *device.Device)) {
	t.Helper()
	t.Parallel()
	devtest.Each(t, test)
}

// side is the width and the height of the input of the tests' own models.
const side = 32

// forever is a batch-timeout that no test waits out.
const forever = "batch-timeout=60000"

// A picture is one tensor of a batch, in planes.
type picture []float32

func (p picture) at(channel, x, y int) float32 { return p[(channel*side+y)*side+x] }

// code reads a channel of the middle pixel as a byte.
func (p picture) code(channel int) float32 {
	return float32(int(p.at(channel, side/2, side/2)*255 + 0.5))
}

// bright gives the corners of the pixels that are more than half red.
func (p picture) bright() (x0, y0, x1, y1 float32) {
	var box image.Rectangle
	for i := range side * side {
		if x, y := i%side, i/side; p.at(0, x, y) > 0.5 {
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return float32(box.Min.X), float32(box.Min.Y), float32(box.Max.X), float32(box.Max.Y)
}

// A testModel is a model of the test's own, which works on the host, picture by picture.
type testModel struct {
	// batch is the size that it fixes, if any.
	batch int
	// dims are those of the answer to one picture.
	dims   []int
	answer func(picture) []float32
	// before, if set, is called first for each batch.
	before func(inference.Batch) error

	name string
	mu   sync.Mutex
	seen []int // the count of each batch
}

// spotter finds what is bright red, in the end-to-end layout.
func spotter() *testModel {
	return &testModel{dims: []int{2, 6}, answer: func(p picture) []float32 {
		x0, y0, x1, y1 := p.bright()
		return []float32{x0, y0, x1, y1, 0.75, 1, 0, 0, 0, 0, 0, 0}
	}}
}

// reader gives a picture's red as the class of a box, and its green in the confidence.
func reader() *testModel {
	return &testModel{dims: []int{2, 6}, answer: func(p picture) []float32 {
		return []float32{0, 0, side, side, 0.5 + p.code(1)/512, p.code(0), 0, 0, 0, 0, 0, 0}
	}}
}

// colourist classifies a picture as red, green or blue.
func colourist() *testModel {
	return &testModel{dims: []int{3}, answer: func(p picture) []float32 { return []float32{p.code(0), p.code(1), p.code(2)} }}
}

var models atomic.Int32

// register gives the model a name until the test ends, after its pipelines have.
func (m *testModel) register(t *testing.T) *testModel {
	t.Helper()
	devtest.Check(t, plugin.Register())
	m.name = fmt.Sprint("model", models.Add(1))
	input := inference.Tensor{Type: inference.Float32, Dims: []int{inference.Free, 3, side, side}}
	if m.batch > 0 {
		input.Dims[0] = m.batch
	}
	unregister, err := inference.Register(m.name, inference.Model{Input: input, Run: m.run})
	devtest.Check(t, err)
	t.Cleanup(unregister)
	return m
}

func (m *testModel) run(b inference.Batch) ([]inference.Tensor, error) {
	m.mu.Lock()
	m.seen = append(m.seen, b.Count)
	m.mu.Unlock()
	if m.before != nil {
		if err := m.before(b); err != nil {
			return nil, err
		}
	}
	size := b.Input.Dims[0]
	bytes, values := make([]byte, size*3*side*side*4), make([]float32, size*3*side*side)
	if err := b.Stream.Download(bytes, b.Input.Data, device.Rows{Bytes: len(bytes), Count: 1}); err != nil {
		return nil, err
	}
	_, err := binary.Decode(bytes, binary.NativeEndian, values)
	out := inference.Tensor{Name: "answer", Type: inference.Float32, Dims: append([]int{size}, m.dims...)}
	for p := range slices.Chunk(values, 3*side*side) {
		out.Host, _ = binary.Append(out.Host, binary.NativeEndian, m.answer(p))
	}
	return []inference.Tensor{out}, err
}

// batches gives the count of each batch so far.
func (m *testModel) batches() []int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.seen)
}

func (m *testModel) element(properties string) string {
	return fmt.Sprintf("gpuinfer model=app:%s %s", m.name, properties)
}

func (m *testModel) play(t *testing.T, d *device.Device, properties string) *pipetest.Pipeline {
	t.Helper()
	return pipetest.Play(t, d, "%s ! %s name=it ! %s", pipetest.In, m.element(properties), pipetest.Out)
}

// hold makes the model wait in each batch until the result is called. It is let go before the test's pipelines stop.
func (m *testModel) hold(t *testing.T) (letGo func()) {
	gate := make(chan struct{})
	m.before = func(inference.Batch) error {
		select {
		case <-gate:
		case <-t.Context().Done():
		}
		return nil
	}
	return sync.OnceFunc(func() { close(gate) })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func blank(f convert.Format, width, height int) *reference.Frame {
	p := pixeltest.Picture(f, width, height)
	p.Colour.Transfer, p.Colour.Primaries = convert.TransferBT709, convert.PrimariesBT709
	return reference.NewFrame(p, reference.Spacing{Pad: 12, Gap: 20})
}

func solid(r, g, b int) *reference.Frame { return blank("RGB", 24, 16).Fill([4]int{r, g, b, 255}) }

// spotted is black, with a white box. Its format is RGB or NV12.
func spotted(f convert.Format, width, height int, box image.Rectangle) *reference.Frame {
	return blank(f, width, height).Paint(func(c, x, y int) int {
		switch inside := image.Pt(x, y).In(box); {
		case f == "NV12" && c > 0:
			return 128
		case f == "NV12" && inside:
			return 235
		case f == "NV12":
			return 16
		case inside:
			return 255
		}
		return 0
	})
}

// pull gives the results on the next frame.
func pull(t *testing.T, p *pipetest.Pipeline) (r inference.Results) {
	t.Helper()
	p.Inspect("out", func(b ref.Buffer, _ ref.Caps) { r = read(t, b) })
	return r
}

func read(t *testing.T, b ref.Buffer) inference.Results {
	t.Helper()
	r, err := inference.Read(raw.Buffer(b))
	devtest.Check(t, err)
	return r
}

func wantBox(t *testing.T, r inference.Results, box image.Rectangle) {
	t.Helper()
	if len(r.Detections) != 1 || r.Detections[0].Box != box {
		t.Errorf("found %+v, want %v", r.Detections, box)
	}
}

// wantRead requires what [reader] makes of a frame of this red and green.
func wantRead(t *testing.T, r inference.Results, red, green int) {
	t.Helper()
	if len(r.Detections) != 1 || r.Detections[0].Class != red || r.Detections[0].Confidence != 0.5+float32(green)/512 {
		t.Errorf("found %+v, want class %d at %v", r.Detections, red, 0.5+float32(green)/512)
	}
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	devtest.Check(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}
