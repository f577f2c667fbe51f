package convert

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gstgpu/gstgpu/device"
)

// job is work made ready for the kernels: the kinds of program that its stages need, and those of their arguments that do not
// depend on the schedule.
type job struct {
	*stages
	// kinds has each kind once, and at least one.
	kinds  []*kind
	sheets []sheet
	// effect is a copy of the work if it is an Effect, for [Runner.retune].
	effect *Effect
	// takenAsLarge, for tests, gives small frames the variants of the quads schedule that only large frames usually get.
	takenAsLarge bool
	// batch is a copy of the work if it is a TensorBatch, so that an identical batch need not be planned again.
	batch TensorBatch
}

// sheet is a surface to draw on, which is the whole output or one field of it, with the layers that are drawn there.
type sheet struct {
	args   outputArgs
	view   view
	layers []layer
}

// layer is a path's part of a sheet.
type layer struct {
	args      layerArgs
	constants []byte
	slots     []slot
	kind      *kind
	path      *path
	view      view
}

func newJob(w Work) (*job, error) {
	s, err := lower(w)
	if err != nil {
		return nil, err
	}
	j, paths := &job{stages: s}, s.paths
	switch w := w.(type) {
	case Effect:
		j.effect = w.clone()
	case TensorBatch:
		j.batch = w.clone()
	}
	if len(paths) == 0 {
		// A background alone is painted by any program that can mix into the output.
		paths = []path{{input: -1, steps: []step{{to: s.store.out}}, blend: blend{hidden: true}}}
	}
	layers, dither := make([]layer, len(paths)), false
	for i := range paths {
		p := &paths[i]
		if like := j.plannedLike(layers[:i], p); like != nil {
			layers[i] = *like
		} else if layers[i], err = j.newLayer(p); err != nil {
			return nil, err
		}
		layers[i].path, dither = p, dither || layers[i].kind.dither
	}
	for i := range layers {
		layers[i].kind.dither = dither // dithering is part of storing, and any layer's program may be the one that stores a tile
		layers[i].kind = j.intern(layers[i].kind)
	}
	if s.store.arrangement == batched {
		layers = j.joinKinds(layers)
	}
	fields := []int{wholeFrame}
	if s.store.arrangement == single && !s.store.tensor && j.route(layers[0]).byFields() {
		fields = []int{0, 1}
	}
	for _, field := range fields {
		j.addSheet(field, layers)
	}
	return j, nil
}

// plannedLike finds a layer, among those already planned, whose pixel operations also suit the path p. That saves planning each
// picture of a batch separately.
func (j *job) plannedLike(planned []layer, p *path) *layer {
	for i := len(planned) - 1; i >= max(len(planned)-recentLayers, 0); i-- {
		other := planned[i].path
		sameInput := other.input == p.input || j.store.arrangement == batched && j.inputs[other.input] == j.inputs[p.input]
		if sameInput && other.filter == p.filter && slices.Equal(other.steps, p.steps) {
			return &planned[i]
		}
	}
	return nil
}

// recentLayers is how far back plannedLike looks: enough for a few kinds of camera that take turns.
const recentLayers = 8

// loaded describes a path's input.
func (j *job) loaded(p *path) side {
	if p.input < 0 {
		return j.store.out
	}
	return j.inputs[p.input]
}

func (j *job) newLayer(p *path) (layer, error) {
	colour, err := planColour(j.loaded(p), p, &j.store)
	switch {
	case err != nil && j.store.arrangement == mixed:
		return layer{}, fmt.Errorf("layer %d: %w", p.input, err)
	case err != nil:
		return layer{}, fmt.Errorf("input: %w", err)
	}
	constants, slots := colour.constants()
	return layer{constants: constants, slots: slots, kind: newKind(j.loaded(p), p.filter, colour, len(constants), &j.store)}, nil
}

// intern gives the job's one copy of a kind, so that kinds compare with ==.
func (j *job) intern(k *kind) *kind {
	if i := slices.IndexFunc(j.kinds, k.equal); i >= 0 {
		return j.kinds[i]
	}
	j.kinds = append(j.kinds, k)
	return k
}

func (j *job) route(l layer) route { return route{j.loaded(l.path), j.store.out, l.path, l.kind} }

func (j *job) addSheet(field int, layers []layer) {
	out := j.store.out
	s := sheet{view: out.view(field), layers: make([]layer, 0, len(layers))}
	s.args.width, s.args.height = int32(out.Width), int32(span{0, out.Height}.inField(field).to)
	s.args.upperRow = [...]float32{0.5, 0.75, 0.25}[field+1]
	s.args.background[0], s.args.gain, s.args.bias = out.paint(j.store.background), j.store.gain, j.store.bias
	if j.store.checker {
		s.args.background = [2][4]float32{out.checkerGrey(80), out.checkerGrey(160)}
	}
	for _, l := range layers {
		if !l.path.blend.hidden || j.store.arrangement != mixed {
			l.args, l.view = j.route(l).place(field)
			s.layers = append(s.layers, l)
		}
	}
	j.sheets = append(j.sheets, s)
}

// checkerGrey is the opaque grey of an 8-bit code.
func (s side) checkerGrey(code float64) [4]float32 {
	grey := [4]float32{alpha: 1}
	for c := range alpha {
		if c > 0 && s.model != modelRGB {
			code = 128
		}
		grey[c] = float32(code * s.codes(c) / 256 / (s.codes(c) - 1))
	}
	return grey
}

// checkFrames makes sure that the kernels can follow the pointers and pitches. For a tensor, which the caller gives as one
// pointer, it also fills in the planes of out.
func (j *job) checkFrames(out *Planes, in []Planes) error {
	if len(in) != len(j.inputs) {
		return fmt.Errorf("the work has %d inputs, but %d were given", len(j.inputs), len(in))
	}
	to := &j.store.out
	if j.effect != nil && len(j.effect.Totals) > 0 {
		if out[0].Pitch = to.Width; out[0].Data%8 != 0 {
			return errors.New("output: the totals must be at a multiple of 8 bytes")
		}
	}
	if j.store.tensor {
		pitch := to.Width * to.planes[0].cellBytes
		for i := range to.planes {
			out[i] = Plane{out[0].Data + device.Pointer(i*pitch*to.Height), pitch}
		}
	}
	if err := to.check(out); err != nil {
		return fmt.Errorf("output: %w", err)
	}
	for i := range j.sheets[0].layers {
		l := &j.sheets[0].layers[i]
		if err := j.inputs[l.path.input].check(&in[l.path.input]); err != nil {
			return fmt.Errorf("input %d: %w", l.path.input, err)
		}
		for _, s := range l.slots {
			if s.table != nil {
				continue
			}
			if err := s.picture.check(&in[s.input]); err != nil {
				return fmt.Errorf("input %d: %w", s.input, err)
			}
		}
	}
	return nil
}
