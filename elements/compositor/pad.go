package compositor

import (
	"sync"

	"github.com/gstgpu/gstgpu/elements/internal/core"
	"github.com/gstgpu/gstgpu/elements/internal/object"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
)

// pad is one instance of a sink pad.
type pad struct {
	settings    *object.Settings[padSettings]
	orientation core.Orientation
	label       labeller

	mu       sync.Mutex
	geometry gstmeta.Geometry // of the last frame, for navigation events

	// Only the aggregator's thread touches these.
	input       *core.Input // nil until the first buffer
	negotiation int         // the mixer's count of negotiations when the input last took caps
	troubled    bool        // the last frame's crop or label could not be used, and the application has been told
}

func (p *pad) Properties() []object.Store { return []object.Store{p.settings} }

// Changed redraws the label when its text or size changes. The other settings need nothing here, as each frame reads them.
func (p *pad) Changed(property *object.Property) {
	if property.Name == "label" || property.Name == "label-size" {
		p.label.update(p.settings.Load)
	}
}

// now gives the settings, with video-direction as the turn that it stands for.
func (p *pad) now() padSettings {
	s := p.settings.Load()
	s.VideoDirection = p.orientation.Turn(s.VideoDirection)
	return s
}

func (p *pad) stop() {
	p.orientation.Reset()
	p.troubled = false
}

func (p *pad) setGeometry(g gstmeta.Geometry) {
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
