package compositor

import (
	"image"
	"sync"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/elements/internal/fixate"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/shim"
	"github.com/gstgpu/gstgpu/memory"
)

// pad is one instance of a sink pad.
type pad struct {
	settings *object.Settings[padSettings]

	mu       sync.Mutex
	geometry shim.Geometry // of the last frame, for navigation events

	configured
}

// configured is what the caps of the pad's buffers say. Only the aggregator's thread touches it.
type configured struct {
	negotiation int
	port        *memory.Input // nil until the first buffer
	picture     convert.Picture
	shape       fixate.Shape
	coded       image.Point // the size that the port reads
}

func (p *pad) Properties() []object.Store { return []object.Store{p.settings} }

// Changed has nothing to do: each frame reads the settings.
func (p *pad) Changed(*object.Property) {}

func (p *pad) configure(port *memory.Input, caps shim.Caps, negotiation int) error {
	picture, err := shim.Picture(caps)
	if err != nil {
		return shim.Format.Wrap(err)
	}
	if err := port.Configure(caps, memory.ShapeOf(picture.Format, picture.Width, picture.Height)); err != nil {
		return err
	}
	p.configured = configured{negotiation, port, picture, fixate.ShapeOf(shim.Entries(caps)[0].Structure), image.Pt(picture.Width, picture.Height)}
	return nil
}

func (p *pad) setGeometry(g shim.Geometry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.geometry = g
}

// locate gives the place in the input of a point of the output, and whether the picture is there.
func (p *pad) locate(x, y float64) (inX, inY float64, inside bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if r := p.geometry.Into; x < float64(r.Min.X) || x >= float64(r.Max.X) || y < float64(r.Min.Y) || y >= float64(r.Max.Y) {
		return x, y, false
	}
	inX, inY = p.geometry.Back(x, y)
	return inX, inY, true
}
