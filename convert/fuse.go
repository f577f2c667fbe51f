package convert

import (
	"errors"
	"fmt"
	"image"
	"slices"
)

// Limits on a fused path, whose constants must fit in a kernel's arguments.
const (
	maxFusedSteps   = 12
	maxFusedKernels = 6
)

// Fuse joins two pieces of work into one. The output of first becomes the input of next that has the number input, and that
// picture is never stored. At that position among the inputs, Run then takes the input of first.
//
// The result may differ from doing the two in turn only in that the picture between them is neither rounded nor
// subsampled, and that colour is converted after scaling. Where more would differ, or one launch would be the slower
// way, the error says why the two should stay apart.
func Fuse(first, next Work, input int) (Work, error) {
	a, err := lower(first)
	if err != nil {
		return nil, err
	}
	b, err := lower(next)
	switch {
	case err != nil:
		return nil, err
	case input < 0 || input >= len(b.inputs):
		return nil, fmt.Errorf("the work has %d inputs, and so no input %d", len(b.inputs), input)
	case a.store.arrangement != single || a.store.tensor:
		return nil, errors.New("a mix or a tensor can only come last")
	case len(a.inputs) > 1:
		return nil, errors.New("the first reads more than one picture")
	case !slices.ContainsFunc(b.paths, func(p path) bool { return p.input == input }):
		return nil, errors.New("the second reads that picture beside its own input, straight from memory")
	case a.store.out.Picture != b.inputs[input].Picture:
		return nil, errors.New("the second does not read the picture that the first makes")
	}
	fused := &stages{inputs: slices.Clone(b.inputs), paths: slices.Clone(b.paths), store: b.store}
	fused.inputs[input] = a.inputs[0]
	for i, p := range b.paths {
		if p.input != input {
			continue
		}
		j := joint{in: a.inputs[0], between: a.store.out, first: &a.paths[0], next: &p, store: &b.store}
		if err := j.obstacle(); err != nil {
			return nil, err
		}
		fused.paths[i] = j.path()
		if j.bordered() {
			fused.store.background = a.store.background
			if !j.between.has(alpha) {
				fused.store.background |= 0xff000000
			}
		}
	}
	return fused, nil
}

// joint is two paths with a picture between them.
type joint struct {
	in, between side
	first, next *path
	store       *store
}

func (j joint) bordered() bool { return j.first.into != j.between.bounds() }

// keepsPlaces reports whether every pixel of a picture stays where it is in another.
func (p *path) keepsPlaces(from, to side) bool {
	return p.turn == NoTurn && p.crop == from.bounds() && p.into == to.bounds() && !p.scales()
}

// obstacle says why the paths must stay apart, if they must.
func (j joint) obstacle() error {
	first, next := j.first, j.next
	kernels := len(first.kernels()) + len(next.kernels())
	before, after := gatherAccess(first), gatherAccess(next)
	plainEnd := j.store.arrangement == single && !j.store.tensor
	nextKeeps := next.keepsPlaces(j.between, j.store.out)
	// A hidden layer may have no size. It counts as unscaled, since it needs the same program whatever size it is shown at.
	nextScales := next.scales() && !next.blend.hidden
	var reason string
	switch {
	case before.ownsMemory() || after.ownsMemory():
		reason = "a kernel over planes or codes needs its frames in memory"
	case !membersFit(slices.Concat(first.kernels(), next.kernels())):
		reason = fmt.Sprintf("one launch holds at most %d members, %d of them pictures", maxMembers, maxPictures)
	case next.blend.premultiplied:
		reason = "the second takes the colour to be premultiplied by alpha, and the first does not"
	case first.scales() && nextScales:
		reason = "both change the size or blur, and the picture between them has less detail than one filter would keep"
	case first.scales() && next.crop != j.between.bounds() && !next.blend.hidden:
		reason = "the second crops what the first has scaled"
	case first.kernels() != nil && (nextScales || next.turn != NoTurn):
		reason = "scaling or turning reads each pixel more than once, and would run the kernel before it as often"
	case before.gathers() && after.gathers():
		reason = "both kernels read neighbours, so one launch would be slower than two"
	case before.gathers() && (!nextKeeps || j.store.arrangement != single || first.scales()):
		reason = "the first kernel reads neighbours, and the second moves or blends its pixels"
	case after.gathers() && (!first.keepsPlaces(j.in, j.between) || !nextKeeps):
		reason = "the second kernel reads neighbours, and the first moves them"
	case after == anywhere && first.kernels() != nil:
		reason = "the second kernel reads from anywhere, and would run the first again for each read"
	case j.bordered() && (!nextKeeps || !plainEnd || !j.keepsBorderColour()):
		reason = "the second would change the border that the first paints"
	case (j.in.Interlaced || j.between.Interlaced) && !j.keepsFields(kernels, plainEnd):
		reason = "the picture is interlaced, and the two do more than convert and scale it"
	case len(first.steps)+len(next.steps) > maxFusedSteps || kernels > maxFusedKernels:
		reason = fmt.Sprintf("one launch holds at most %d elements, %d of them kernels", maxFusedSteps, maxFusedKernels)
	default:
		return j.loss()
	}
	return errors.New(reason)
}

// gatherAccess is the access of the path's kernel that reads other pixels than its own, or else ownPixel.
func gatherAccess(p *path) access {
	for _, k := range p.kernels() {
		if k.access.gathers() {
			return k.access
		}
	}
	return ownPixel
}

// keepsBorderColour reports whether a border comes out the same when it is painted straight into the output.
func (j joint) keepsBorderColour() bool {
	from := j.between
	for _, s := range j.next.steps {
		light, _, _ := planLight(from.Colour, s.to.Colour, s.options)
		if s.kernel != nil || light != (lightCode{}) || from.model == modelGray || from != j.between && !from.has(alpha) {
			return false
		}
		from = s.to
	}
	return true
}

func (j joint) keepsFields(kernels int, plainEnd bool) bool {
	whole := func(p *path, from, to side) bool {
		return p.turn == NoTurn && p.crop == from.bounds() && p.into == to.bounds()
	}
	return kernels == 0 && plainEnd && j.in.Interlaced == j.between.Interlaced &&
		whole(j.first, j.in, j.between) && whole(j.next, j.between, j.store.out)
}

// loss gives an error if a picture along the way has less depth, chroma or alpha than both an earlier and a later one. The
// pipeline has then asked to lose something, and fusing would keep it. Conversion to grey and dropping alpha altogether need no
// check, because the fused operations reproduce those losses.
func (j joint) loss() error {
	pictures := []side{j.in}
	for _, s := range slices.Concat(j.first.steps, j.next.steps) {
		pictures = append(pictures, s.to)
	}
	for _, measure := range []struct {
		name string
		// of gives 0 for a picture that has none of it.
		of func(side) int
	}{
		{"depth", func(s side) int { return s.depth() }},
		{"chroma across", func(s side) int { return int(flag(s.has(1))) * MaxSize / s.sub.x }},
		{"chroma down", func(s side) int { return int(flag(s.has(1))) * MaxSize / s.sub.y }},
	} {
		for i, p := range pictures {
			more := func(other side) bool { return measure.of(other) > measure.of(p) }
			if measure.of(p) > 0 && slices.ContainsFunc(pictures[:i], more) && slices.ContainsFunc(pictures[i+1:], more) {
				return fmt.Errorf("%s has less %s than the formats on both sides of it", p.name, measure.name)
			}
		}
	}
	// A user's kernel can create alpha that no earlier picture had, so coarse alpha between the two counts as a loss whatever
	// comes before it.
	const coarse = 8
	if bits := j.between.components[alpha].bits; bits > 0 && bits < coarse {
		return fmt.Errorf("%s has only %d bits of alpha", j.between.name, bits)
	}
	for i, p := range pictures {
		more := func(other side) bool { return other.components[alpha].bits > p.components[alpha].bits }
		if p.has(alpha) && slices.ContainsFunc(pictures[:i], more) && slices.ContainsFunc(pictures[i+1:], more) {
			return fmt.Errorf("%s has less alpha than the formats on both sides of it", p.name)
		}
	}
	return nil
}

// path gives the one path that does the work of both.
func (j joint) path() path {
	first, next := j.first, j.next
	p := *next
	p.crop, p.turn = first.crop, first.turn.then(next.turn)
	switch {
	case j.bordered():
		p.into, p.filter = first.into, first.filter
	case first.scales():
		p.filter = first.filter
	default:
		p.crop = first.source(next.crop)
	}
	p.steps = slices.Concat(first.steps, next.steps)
	for i, s := range first.steps {
		if s.kernel != nil {
			moved := *s.kernel
			moved.area = moved.area.Add(next.into.Min.Sub(next.crop.Min))
			p.steps[i].kernel = &moved
		}
	}
	return p
}

// source gives the part of the input that ends up in a given part of g.into. The geometry must not scale.
func (g geometry) source(part image.Rectangle) image.Rectangle {
	part = part.Sub(g.into.Min)
	part.Min, part.Max = transposed(part.Min, g.turn.SwapsAxes()), transposed(part.Max, g.turn.SwapsAxes())
	flipX, flipY := g.turn.flips()
	if flipX {
		part.Min.X, part.Max.X = g.crop.Dx()-part.Max.X, g.crop.Dx()-part.Min.X
	}
	if flipY {
		part.Min.Y, part.Max.Y = g.crop.Dy()-part.Max.Y, g.crop.Dy()-part.Min.Y
	}
	return part.Add(g.crop.Min)
}

// then gives the one turn that does t and then next.
func (t Turn) then(next Turn) Turn {
	flipX, flipY := t.flips()
	nextX, nextY := next.flips()
	if t.SwapsAxes() {
		nextX, nextY = nextY, nextX
	}
	both := NoTurn
	for ; both < Transverse; both++ {
		x, y := both.flips()
		if both.SwapsAxes() == (t.SwapsAxes() != next.SwapsAxes()) && x == (flipX != nextX) && y == (flipY != nextY) {
			break
		}
	}
	return both
}
