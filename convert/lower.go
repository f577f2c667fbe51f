package convert

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gstgpu/gstgpu/device"
)

func jobFor(m mode, out Picture, o Options) (*job, error) {
	s, err := newSide("output", out)
	if err != nil {
		return nil, err
	}
	return newJob(m, s, o)
}

func (r *route) geometry(region Region) (geometry, error) {
	crop, errCrop := r.in.part("crop", region.Crop)
	into, errInto := r.out.part("target rectangle", region.Into)
	return geometry{crop: crop, into: into}, cmp.Or(errCrop, errInto)
}

func (p Plan) lower() (*job, error) {
	if p.Turn < NoTurn || p.Turn > Transverse {
		return nil, fmt.Errorf("turn %d is unknown: there are eight, from 0 to 7", p.Turn)
	}
	j, err := jobFor(modeConvert, p.Out, p.Options)
	if err != nil {
		return nil, err
	}
	r, err := j.addInput("input", p.In)
	if err != nil {
		return nil, err
	}
	g, err := r.geometry(Region{p.Crop, p.Into})
	if err != nil {
		return nil, err
	}
	g.turn = p.Turn
	fields := []int{wholeFrame}
	if r.byFields(g) {
		fields = []int{0, 1}
	}
	for _, field := range fields {
		s := j.addStep(field, p.Border)
		r.place(s, g)
		s.window = r.directWindow(s, g)
	}
	return j, nil
}

func (sc Scene) lower() (*job, error) {
	j, err := jobFor(modeMix, sc.Out, sc.Options)
	if err != nil {
		return nil, err
	}
	s := j.addStep(wholeFrame, sc.Background)
	if sc.Checker {
		s.args.checker, s.args.background = 1, [2][4]float32{j.out.checkerGrey(80), j.out.checkerGrey(160)}
	}
	for i, layer := range sc.Layers {
		what := fmt.Sprintf("layer %d", i)
		r, err := j.addInput(what, layer.In)
		if err != nil {
			return nil, err
		}
		if err := layer.draw(s, r); err != nil {
			return nil, fmt.Errorf("%s: %w", what, err)
		}
	}
	return j, nil
}

// checkerGrey is the opaque grey of an 8-bit code.
func (s side) checkerGrey(code float64) [4]float32 {
	unit := math.Ldexp(1, s.depth()-8) / (math.Ldexp(1, s.depth()) - 1)
	grey, neutral := float32(code*unit), float32(128*unit)
	if s.model == modelRGB {
		neutral = grey
	}
	return [4]float32{grey, neutral, neutral, 1}
}

func (l Layer) draw(s *step, r *route) error {
	crop, err := r.in.part("crop", l.Crop)
	switch {
	case err != nil:
		return err
	case !(l.Alpha >= 0 && l.Alpha <= 1):
		return fmt.Errorf("alpha %v is out of range: it must be from 0 to 1", l.Alpha)
	case l.Operator < Over || l.Operator > Add:
		return fmt.Errorf("operator %d is unknown: use Over, Source or Add", l.Operator)
	case !l.Into.Overlaps(r.out.bounds()) || l.Alpha == 0 && l.Operator != Source:
		return nil
	}
	if err := checkSize("target rectangle", l.Into.Dx(), l.Into.Dy()); err != nil {
		return err
	}
	args := r.place(s, geometry{crop: crop, into: l.Into})
	args.op, args.alpha = int32(l.Operator), float32(l.Alpha)
	args.opaque = flag(l.Operator == Source || l.Alpha == 1 && !r.code.alpha)
	return nil
}

type tensorKind struct {
	element          ElementType
	interleaved, bgr bool
}

// tensorLayouts makes each kind of tensor one more format.
var tensorLayouts = func() map[tensorKind]*layout {
	all := map[tensorKind]*layout{}
	for element, bits := range map[ElementType]string{Float32: "32", Float16: "16", Uint8: "8"} {
		for bgr, channels := range map[bool][]string{false: {"R", "G", "B"}, true: {"B", "G", "R"}} {
			for interleaved, gap := range map[bool]string{false: " | ", true: " "} {
				l := formatRow{"tensor", s444, strings.Join(channels, bits+gap) + bits}.parse()
				l.floating = element != Uint8
				all[tensorKind{element, interleaved, bgr}] = l
			}
		}
	}
	return all
}()

func (t TensorPlan) lower() (*job, error) {
	const maxRegions = 65535 // the depth of a launch's grid
	l := tensorLayouts[tensorKind{t.Type, t.Interleaved, t.BGR}]
	if l == nil {
		return nil, fmt.Errorf("element type %d is unknown: use Float32, Float16 or Uint8", t.Type)
	}
	if len(t.Regions) < 1 || len(t.Regions) > maxRegions {
		return nil, fmt.Errorf("a batch of %d regions is out of range: give from 1 to %d", len(t.Regions), maxRegions)
	}
	if err := checkSize("tensor", t.Width, t.Height); err != nil {
		return nil, err
	}
	m := modeTensor
	if len(t.Regions) > 1 {
		m = modeBatch
	}
	j, err := newJob(m, side{Picture{Width: t.Width, Height: t.Height, Colour: Colour{FullRange: true}}, l}, t.Options)
	if err != nil {
		return nil, err
	}
	r, err := j.addInput("input", t.In)
	if err != nil {
		return nil, err
	}
	s := j.addStep(wholeFrame, t.Border)
	t.normalise(&s.args)
	s.args.batchBytes = int64(t.Width) * int64(t.Height) * int64(3*l.depth()/8)
	for i, region := range t.Regions {
		if region.Into.Empty() && region.Into != (image.Rectangle{}) {
			r.place(s, geometry{crop: image.Rect(0, 0, 1, 1), into: r.out.bounds()}).into = rect{}
			continue
		}
		g, err := r.geometry(region)
		if err != nil {
			return nil, fmt.Errorf("region %d: %w", i, err)
		}
		r.place(s, g)
		s.window = r.directWindow(s, g)
	}
	return j, nil
}

// normalise sets the gain and bias that a kernel puts on R, G and B from 0 to 1.
func (t TensorPlan) normalise(a *kernelArgs) {
	unit := 1.0
	if t.Type == Uint8 {
		unit = 255
	}
	for channel := range 3 {
		c := channel
		if t.BGR {
			c = 2 - channel
		}
		a.gain[c], a.bias[c] = float32(255*t.Gain[channel]/unit), float32(t.Bias[channel]/unit)
	}
}

// packed gives the planes of a tensor that starts at the first plane of out.
func (s side) packed(out Planes) Planes {
	pitch := s.Width * s.planes[0].cellBytes
	for i := range s.planes {
		out[i] = Plane{out[0].Data + device.Pointer(i*pitch*s.Height), pitch}
	}
	return out
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (e Effect) lower() (*job, error) {
	m := modePixel
	if e.Raw {
		m = modeRaw
	}
	j, err := jobFor(m, e.Out, Options{})
	if err != nil {
		return nil, err
	}
	r, err := j.addInput("input", e.In)
	if err != nil {
		return nil, err
	}
	if r.code.light.decode != noCurve && !e.Raw {
		return nil, errors.New("an effect does not convert to or from HDR: give both sides the same transfer function and primaries")
	}
	if len(e.Params) > maxParams {
		return nil, fmt.Errorf("an effect has %d parameters: the limit is %d", len(e.Params), maxParams)
	}
	s := j.addStep(wholeFrame, 0)
	r.place(s, geometry{crop: r.in.bounds(), into: r.out.bounds()})
	var names []string
	for i, p := range e.Params {
		if !identifier.MatchString(p.Name) || slices.Contains(names, p.Name) {
			return nil, fmt.Errorf("parameter %q needs a name that is a C identifier and that no other has", p.Name)
		}
		names, s.args.params[i] = append(names, p.Name), float32(p.Value)
	}
	j.code.name, j.code.source, j.code.params = cmp.Or(e.Name, "kernel"), e.Source, strings.Join(names, ", ")
	return j, nil
}
