package convert

import (
	"fmt"
	"image"
	"slices"

	"github.com/gstgpu/gstgpu/device"
)

// mode is the kind of work that a program does.
type mode int

const (
	modeConvert mode = iota
	modeMix
	modeTensor
	modeBatch // a tensor of several regions
	modePixel
	modeRaw
)

func (m mode) isEffect() bool { return m == modePixel || m == modeRaw }
func (m mode) isTensor() bool { return m == modeTensor || m == modeBatch }

// listsLayers reports whether the layers go to device memory rather than into the arguments.
func (m mode) listsLayers() bool { return m == modeMix || m == modeBatch }

// sited is a layout with the siting of the axes that it subsamples.
type sited struct {
	*layout
	cositedX, cositedY bool
}

func (s side) sited() sited {
	return sited{s.layout, s.Colour.CositedX && s.sub.x > 1, s.Colour.CositedY && s.sub.y > 1}
}

// sourceCode is a Source of kernel/types.h.
type sourceCode struct {
	sited
	chroma, alpha           bool // which components are read, beside the first
	separate, split, repeat bool
	terms                   int
	light                   lightCode
}

// reads reports whether the kernel needs component c of the input.
func (s sourceCode) reads(c int) bool {
	return c == 0 || c == alpha && s.alpha || c != alpha && s.chroma
}

// passes is 2 when chroma is resampled apart from the rest.
func (s sourceCode) passes() int { return 1 + int(flag(s.split)) }

// code is all that selects a program.
type code struct {
	settings
	sources []sourceCode
}

type settings struct {
	mode                 mode
	out                  sited
	method               Method
	antialias, dither    bool
	extra                extra
	ratio                ratio
	name, source, params string // an effect's
}

func (c code) equal(other code) bool {
	return c.settings == other.settings && slices.Equal(c.sources, other.sources)
}

// view is the part of a picture's memory that a launch uses: a field, or what follows a corner.
type view struct {
	*layout
	width, height int
	corner        image.Point
	field         int
}

func (s side) view(field int) view {
	return view{layout: s.layout, width: s.Width, height: s.Height, field: field}
}

// bind points surfaces at a frame, and reports whether wide accesses may be used on them.
func (v view) bind(surfaces *[4]surface, frame *Planes) (aligned int32) {
	var low device.Pointer
	for i, p := range v.planes {
		data, pitch, rows := frame[i].Data, frame[i].Pitch, span{0, ceilDiv(v.height, p.subY)}.inField(v.field).to
		data += device.Pointer(v.corner.Y/p.subY*pitch + v.corner.X/p.cellPixels*p.cellBytes)
		if v.field != wholeFrame {
			data, pitch = data+device.Pointer(v.field*pitch), 2*pitch
		}
		surfaces[i] = surface{data: data, pitch: int32(pitch), rows: int32(rows)}
		low |= data | device.Pointer(pitch)
	}
	return flag(low%16 == 0)
}

// feed is where a layer's pixels come from.
type feed struct {
	input int
	view  view
}

// step is one launch: all of the output, or one field.
type step struct {
	args   kernelArgs
	out    view
	layers []layerArgs
	feeds  []feed
	// window, when set, is how a direct kernel would see the only layer.
	window *view
	kernel *device.Kernel
	launch device.Launch
}

// job is work in the kernels' terms.
type job struct {
	code    code
	options Options
	out     side
	in      []side
	steps   []*step
}

func newJob(m mode, out side, o Options) (*job, error) {
	if _, known := radius[o.Method]; !known {
		return nil, fmt.Errorf("scaling method %d is unknown: use Nearest, Bilinear, Bicubic, Lanczos or Area", o.Method)
	}
	if o.ToneMapping < ToneAuto || o.ToneMapping > ToneClip {
		return nil, fmt.Errorf("tone mapping %d is unknown: use ToneAuto, ToneBT2390, ToneHable or ToneClip", o.ToneMapping)
	}
	j := &job{out: out, options: o}
	j.code.settings = settings{mode: m, out: out.sited(), method: o.Method, antialias: !o.fixedTaps(), ratio: sameSize}
	if o.Method == Area {
		j.code.method = Nearest // they differ only in their windows
	}
	return j, nil
}

// addStep adds a launch that writes one field of the output, or all of it.
func (j *job) addStep(field int, background ARGB) *step {
	s := &step{out: j.out.view(field)}
	s.args.width, s.args.height = int32(j.out.Width), int32(span{0, j.out.Height}.inField(field).to)
	s.args.upperRow = [...]float32{0.5, 0.75, 0.25}[field+1]
	s.args.background[0] = j.out.paint(background)
	j.steps = append(j.steps, s)
	return s
}

func (s *step) addLayer(l layerArgs, f feed) {
	s.layers, s.feeds = append(s.layers, l), append(s.feeds, f)
	s.args.count++
}

func (s *step) clone() *step {
	c := *s
	c.layers, c.feeds = slices.Clone(s.layers), slices.Clone(s.feeds)
	return &c
}

// bind points the step at its frames, and reports whether all its inputs are aligned.
func (s *step) bind(out *Planes, in []Planes) (aligned bool) {
	s.args.aligned, aligned = s.out.bind(&s.args.out, out), true
	for i := range s.feeds {
		f, l := &s.feeds[i], &s.layers[i]
		l.aligned = f.view.bind(&l.planes, &in[f.input])
		aligned = aligned && l.aligned != 0
	}
	return aligned
}

// check makes sure that a kernel can follow a frame's pointers and pitches.
func (s side) check(frame *Planes) error {
	const maxPitch = 1 << 29 // twice it, for a field, fits in 32 bits
	for i, p := range s.planes {
		rowBytes := ceilDiv(s.Width, p.cellPixels) * p.cellBytes
		if frame[i].Data == 0 {
			return fmt.Errorf("plane %d of %s has no memory", i, s.name)
		}
		if pitch := frame[i].Pitch; pitch < rowBytes || pitch > maxPitch {
			return fmt.Errorf("plane %d of %s, %d pixels wide, has a pitch of %d bytes: it must be from %d to %d", i, s.name, s.Width, pitch, rowBytes, maxPitch)
		}
	}
	return nil
}
