// Package options declares the properties that several elements share, as structs to embed in their settings.
package options

import "github.com/gstgpu/gstgpu/convert"

// Method is a [convert.Method]. Values beyond the last of those stand for videoscale's other names for the same filters.
type Method int

var synonyms = [...]convert.Method{convert.Nearest, convert.Bilinear, convert.Bicubic}

func (m Method) filter() convert.Method {
	if m > Method(convert.Mitchell) {
		return synonyms[m-Method(convert.Mitchell)-1]
	}
	return convert.Method(m)
}

// Filter is how an element scales.
type Filter struct {
	Method    Method `doc:"The scaling filter" enum:"bilinear,nearest,bicubic,lanczos,area,4-tap,sinc,hermite,spline,mitchell,nearest-neighbour,bilinear2,catrom" gtype:"GstGpuMethod"`
	Antialias bool   `doc:"Widen the filter when shrinking, as Pillow does; false gives OpenCV's fixed taps"`
}

// PrimariesMode has the values of GstVideoPrimariesMode, and then auto.
type PrimariesMode int

const (
	primariesNone PrimariesMode = 0
	primariesAuto PrimariesMode = 3
)

// Light is how an element converts between gamuts, and from HDR.
type Light struct {
	ToneMapping   convert.ToneMapping `doc:"How HDR is brought within a dimmer output" enum:"auto,bt2390,hable,clip" gtype:"GstGpuToneMapping"`
	SourcePeak    float64             `doc:"The brightest light of HDR input, in nits; 0 takes it from the stream" range:"0,10000"`
	PrimariesMode PrimariesMode       `doc:"Whether to convert between SDR primaries; auto does where one side has a wide gamut, such as BT.2020 or P3" enum:"none,merge-only,fast,auto" gtype:"GstGpuPrimariesMode" caps:"true"`
}

// The defaults.
var (
	DefaultFilter = Filter{Antialias: true}
	DefaultLight  = Light{PrimariesMode: primariesAuto}
)

// Options gives the choices for work that does not scale.
func (l Light) Options() convert.Options {
	return convert.Options{
		ToneMapping: l.ToneMapping, SourcePeak: l.SourcePeak, RemapWideGamut: l.PrimariesMode == primariesAuto,
		RemapPrimaries: l.PrimariesMode != primariesAuto && l.PrimariesMode != primariesNone,
	}
}

// Of gives the choices for work that scales and converts.
func Of(f Filter, l Light) convert.Options {
	o := l.Options()
	o.Method, o.NoAntialias = f.Method.filter(), !f.Antialias
	return o
}
