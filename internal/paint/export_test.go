package paint

import (
	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/canvas"
	"github.com/gstgpu/gstgpu/rtc"
)

// RunGPUScheduleOnHost has a painter on the CPU device run the GPU's kernels, after the header that convert's tests use
// for that. Its threads take turns, so plain arithmetic is atomic. A misaligned access traps, as it would on a GPU.
func (p *Painter) RunGPUScheduleOnHost(header string) {
	header += `
#define atomicOr(p, v) (*(p) |= (v))
#define atomicMin(p, v) (*(p) = *(p) < (v) ? *(p) : (v))
#define atomicMax(p, v) (*(p) = *(p) > (v) ? *(p) : (v))
`
	p.source = func(c *canvas.Canvas) rtc.Program {
		program := programFor(c)
		program.Source = header + program.Source
		program.Options = []string{"-O1", "-Dalways_inline=unused", "-fsanitize=alignment", "-fsanitize-undefined-trap-on-error"}
		return program
	}
}

// Program gives the source for a kind of frame.
func Program(frame convert.Picture) (rtc.Program, error) {
	c, err := frame.Canvas()
	if err != nil {
		return rtc.Program{}, err
	}
	return programFor(&c), nil
}
