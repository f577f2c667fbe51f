package elements

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/flow"
	"github.com/gstgpu/gstgpu/internal/kerneltext"
)

// Kernel is source that defines pixel, component or planes, as [convert.Effect] describes. Its Params are the exported
// fields of the struct P, with names in lower case: EdgeWidth is p.edge_width.
//
//	float32, float64          float
//	bool, int, uint32, int64  int, int, unsigned, long long
//	Colour, convert.Vector    float4
//	Picture, PictureFile      Image; there may be 10
//	*convert.Table            a pointer to its elements, and an int NAME_count
//	[]float64, [N]float64     the same, of floats; they are compared for each frame, so keep them small
//	string                    the same, of unsigned chars, with a zero after them
//
// Changing the values of parameters does not compile the kernel again. A Kernel is usually a package's variable, and must not
// be copied or changed once it has run.
type Kernel[P any] struct {
	// Name stands for the source in the compiler's messages.
	Name, Source string

	compiled
}

// compiled is what is worked out once about a kernel.
type compiled struct {
	once   sync.Once
	source string
	raw    bool
	fields []field
	err    error
}

func (c *compiled) read(name, source string, params reflect.Type) {
	if c.source, c.err = kerneltext.Clean(name, source); c.err == nil {
		c.raw = kerneltext.IsRaw(c.source)
		c.fields, c.err = fieldsOf(params, false)
	}
}

// step gives the step that runs the kernel, with no output yet.
func (c *compiled) step(f *Frame, name string, in Picture, params reflect.Value) (convert.Effect, []flow.Picture, bool) {
	if c.err != nil {
		f.inner.Fail(fmt.Errorf("kernel %s: %w", name, c.err))
		return convert.Effect{}, nil, false
	}
	e := convert.Effect{In: in.Picture, Name: name, Source: c.source, Raw: c.raw}
	var pictures []flow.Picture
	e.Params, e.Members, pictures = bind(c.fields, params, f.tables)
	return e, append([]flow.Picture{in.inner()}, pictures...), true
}

// Run adds a step that makes the picture out. The pictures in and out may differ in size and format. The kernel's colours are
// taken to be in the transfer function and gamut of out.
func (k *Kernel[P]) Run(f *Frame, in, out Picture, params P) {
	k.once.Do(func() { k.read(k.Name, k.Source, reflect.TypeFor[P]()) })
	if e, pictures, ok := k.step(f, k.Name, in, reflect.ValueOf(params)); ok {
		if e.Out = out.Picture; e.Options.ChangesLight(in.Colour, out.Colour) {
			// An effect converts transfer function and gamut if its two sides differ. Giving the input those of the output
			// prevents that.
			e.In.Colour.Transfer, e.In.Colour.Primaries, e.In.Colour.PeakNits = out.Colour.Transfer, out.Colour.Primaries, out.Colour.PeakNits
		}
		f.inner.Add(flow.Step{Work: e, Pictures: pictures, To: out.inner()})
	}
}
