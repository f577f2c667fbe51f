package paint

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"image"
	"strings"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/canvas"
	"github.com/gstgpu/gstgpu/internal/recording"
	"github.com/gstgpu/gstgpu/rtc"
)

//go:embed kernel/*.h
var kernelFiles embed.FS

// tileAcross is the blocks in a row of a tile. A tile has a block for each thread of a group.
const tileAcross = 32

// blockOf gives the pixels that one thread changes.
func blockOf(c *canvas.Canvas) image.Point {
	block := image.Pt(c.CellPixels, max(c.Chroma.Y, 2))
	for block.X%max(c.Chroma.X, 2) != 0 {
		block.X += c.CellPixels
	}
	return block
}

func tileOf(c *canvas.Canvas) image.Point {
	block := blockOf(c)
	return image.Pt(block.X*tileAcross, block.Y*c.Threads/tileAcross)
}

// programFor gives the source that draws on such frames. It is the same for every device.
func programFor(c *canvas.Canvas) rtc.Program {
	var t strings.Builder
	t.WriteString(c.Prelude)
	block := blockOf(c)
	for _, d := range []struct {
		name  string
		value int
	}{
		{"BLOCK_W", block.X}, {"BLOCK_H", block.Y}, {"TILE_W", tileAcross}, {"TILE_H", c.Threads / tileAcross},
		{"OUTLINE", int(outlineMark)}, {"TEXT", int(textMark)}, {"SPRITE", int(spriteMark)}, {"PIXELATE", int(pixelateMark)}, {"BLUR", int(blurMark)},
	} {
		fmt.Fprintf(&t, "#define %s %d\n", d.name, d.value)
	}
	// Unrolled, a block's pixels stay in a GPU's registers. For a large block that would take too long to compile.
	t.WriteString("#if GPU && BLOCK_W * BLOCK_H <= 4\n#define EACH_PIXEL UNROLL\n#else\n#define EACH_PIXEL ROLLED\n#endif\n")
	for _, name := range []string{"types.h", "blocks.h", "marks.h", "tiles.h"} {
		body, _ := kernelFiles.ReadFile("kernel/" + name) // a wrong name fails to compile in every test
		fmt.Fprintf(&t, "#line 1 %q\n%s", name, body)
	}
	fmt.Fprintf(&t, "typedef char sizes_are_those_that_go_passes[sizeof(Args) == %d && sizeof(Mark) == %d && sizeof(Sprite) == %d && sizeof(Span) == %d ? 1 : -1];\n",
		int(unsafe.Sizeof(launchArgs{}))+len(c.Light), unsafe.Sizeof(mark{}), unsafe.Sizeof(spriteArgs{}), unsafe.Sizeof(Piece{}))
	return rtc.Program{Name: "paint", Source: t.String()}
}

// program is one that is being compiled, or has been.
type program struct {
	source rtc.Program
	// compiled is closed when the compiler is done. Only then may the fields after it be read.
	compiled chan struct{}
	cancel   context.CancelFunc

	err            error
	module         *device.Module
	paint, measure *device.Kernel
}

// compile starts the compiler in the background, unless the program is in the cache.
func compile(d *device.Device, source rtc.Program) *program {
	ctx, cancel := context.WithCancel(context.Background())
	p := &program{source: source, compiled: make(chan struct{}), cancel: cancel}
	if p.err = recording.Write(source); p.err != nil || d.Cached(source) {
		close(p.compiled)
		return p
	}
	go func() {
		defer close(p.compiled)
		p.err = d.Compile(ctx, source)
	}()
	return p
}

// load waits for the compiler, and puts the program on the device, once.
func (p *program) load(d *device.Device) error {
	if p.module != nil {
		return p.err
	}
	if <-p.compiled; p.err == nil {
		p.module, p.err = d.Load(p.source)
	}
	if p.err == nil {
		var errPaint, errMeasure error
		p.paint, errPaint = p.module.Kernel("gstgpu_paint")
		p.measure, errMeasure = p.module.Kernel("gstgpu_measure")
		p.err = errors.Join(errPaint, errMeasure)
	}
	return p.err
}

// release gives the program up, if there is one. Work that is queued with it still runs.
func (p *program) release() error {
	if p == nil {
		return nil
	}
	if p.cancel(); p.module == nil {
		return nil
	}
	return p.module.Release()
}
