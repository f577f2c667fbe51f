package convert

import (
	"math"
	"slices"
)

// A path's steps are planned as a few operations. Matrices that follow each other become one, so each operation
// is a matrix and then one thing that is not linear. The last is a matrix alone, into the output's codes.

// operationKind is what follows an operation's matrix.
type operationKind int

const (
	toOutput operationKind = iota
	// clampCodes does what storing a picture in between would have done to colours that it cannot hold.
	clampCodes
	changeLight
	runKernel
)

// operationKey is the part of an operation that selects code.
type operationKey struct {
	kind  operationKind
	terms terms
	// dropsAlpha makes alpha 1, before the rest.
	dropsAlpha bool
	light      lightCode
	kernel     kernelKey
}

// kernelKey is the part of a kernelUse that selects code.
type kernelKey struct {
	name, source string
	// fields declares the kernel's arguments. If members is empty, they are its Params as they stand. Otherwise members is the
	// source that declares Params and fills one from them.
	fields, members string
	access          access
	tally           tally
	// pictures says that some member is a picture.
	pictures bool
}

type operation struct {
	operationKey
	matrix affine
	// from and to are the models on each side of the matrix, and viaGrey says that it passes through a grey picture.
	from, to model
	viaGrey  bool
	light    lightArgs
	use      *kernelUse
}

// colourPlan is a path's operations, and what they need of the stages around them.
type colourPlan struct {
	operations []operation
	// separate says that no component depends on another, so each can go straight to its own grid in the output.
	separate bool
	// readsAlpha says that the input's alpha is needed, and keepsAlpha that the pixel still has one at the end.
	readsAlpha, keepsAlpha bool
	dither                 bool
}

// planner builds a colourPlan. next is the operation being built. Its matrix takes the values that the previous operation left,
// or that were loaded, to the components of the picture at.
type planner struct {
	colourPlan
	next operation
	at   side
	// largest is the upper limit of the values that next takes. The lower limit is 0.
	largest float64
	// inputAlpha says that alpha is still the input's, and hasAlpha that it may be other than 1.
	inputAlpha, hasAlpha bool
}

func planColour(in side, p *path, st *store) (colourPlan, error) {
	pl := planner{
		next: operation{matrix: in.read(), from: in.model}, at: in, largest: 1 - math.Ldexp(1, -in.depth()),
		inputAlpha: in.has(alpha), hasAlpha: in.has(alpha),
	}
	pl.separate = true
	for i, s := range p.steps {
		last := i == len(p.steps)-1
		if err := pl.convert(s); err != nil {
			return colourPlan{}, err
		}
		if blended := last && st.arrangement == mixed; !s.to.has(alpha) && !blended && pl.hasAlpha {
			pl.next.dropsAlpha, pl.inputAlpha, pl.hasAlpha = true, false, false
		}
		pl.readsAlpha = pl.readsAlpha || pl.inputAlpha && (s.scales || last)
		if !last {
			pl.passThrough()
		}
	}
	pl.next.matrix = pl.next.matrix.then(st.out.write())
	pl.finish(toOutput, st.out.model, identity)
	pl.dropIdleClamps(st.out.sub == s444)
	pl.keepsAlpha = pl.hasAlpha
	pl.separate = pl.separate && len(pl.operations) == 1 && !pl.operations[0].viaGrey
	for i := range pl.operations {
		o := &pl.operations[i]
		o.terms, o.dropsAlpha = matrixTerms(o.from, o.to, o.viaGrey), o.dropsAlpha && (pl.readsAlpha || i > 0)
	}
	return pl.colourPlan, nil
}

// finish ends the operation being built, whose matrix leads to the model to. The next operation starts with the matrix onward.
func (pl *planner) finish(kind operationKind, to model, onward affine) {
	pl.next.kind, pl.next.to = kind, to
	pl.next.viaGrey = pl.next.viaGrey && pl.next.from != modelGray && to != modelGray
	pl.operations = append(pl.operations, pl.next)
	pl.next, pl.largest = operation{matrix: onward, from: to}, 1
}

// convert takes the pixel to the components of the step's picture.
func (pl *planner) convert(s step) error {
	from, to := pl.at, s.to
	pl.at, pl.dither = to, pl.dither || s.options.Dither && to.depth() < from.depth()
	var light lightCode
	if s.kernel == nil {
		var err error
		if light, pl.next.light, err = planLight(from.Colour, to.Colour, s.options); err != nil {
			return err
		}
		if light == (lightCode{}) && sameComponents(from, to) {
			return nil
		}
	}
	pl.separate = false
	pl.next.matrix = pl.next.matrix.then(from.fromRGB().inverse())
	switch {
	case s.kernel != nil:
		pl.next.use, pl.next.kernel = s.kernel, s.kernel.key()
		pl.readsAlpha, pl.inputAlpha, pl.hasAlpha = pl.readsAlpha || pl.inputAlpha, false, true
		pl.finish(runKernel, modelRGB, identity)
	case light != lightCode{}:
		pl.next.operationKey.light = light
		pl.finish(changeLight, modelRGB, identity)
	}
	pl.next.matrix = pl.next.matrix.then(to.fromRGB())
	return nil
}

// passThrough reproduces what storing the picture pl.at would have lost, apart from rounding: chroma if it is grey, and values
// outside the range of its codes.
func (pl *planner) passThrough() {
	if pl.at.model == modelGray {
		pl.next.matrix[1], pl.next.matrix[2], pl.next.viaGrey = [4]float64{}, [4]float64{}, true
	}
	write, halfCode := pl.at.write(), 0.51/(math.Ldexp(1, pl.at.depth())-1)
	codes := pl.next.matrix.then(write)
	if low, high := codes.extremes(pl.largest); slices.Min(low[:]) < -halfCode || slices.Max(high[:]) > 1+halfCode {
		read := write.inverse()
		if pl.at.model == modelGray {
			read[1], read[2] = [4]float64{}, [4]float64{}
		}
		pl.next.matrix = codes
		pl.finish(clampCodes, pl.at.model, read)
	}
}

// dropIdleClamps removes each clamp that the next operation's own clamp makes needless. The store clamps too, but a subsampled
// output does so only after chroma has been averaged, which is not the same: outputClamps is then false.
func (pl *planner) dropIdleClamps(outputClamps bool) {
	for i := len(pl.operations) - 2; i >= 0; i-- {
		o, next := &pl.operations[i], pl.operations[i+1]
		components := 3
		if o.to == modelGray && next.to == modelGray {
			components = 1
		}
		if o.kind != clampCodes || next.viaGrey || next.kind == toOutput && !outputClamps || !next.matrix.coversUnitCube(components) {
			continue
		}
		next.matrix, next.from, next.viaGrey, next.dropsAlpha = o.matrix.then(next.matrix), o.from, o.viaGrey, o.dropsAlpha || next.dropsAlpha
		pl.operations = slices.Replace(pl.operations, i, i+2, next)
	}
}

func (u *kernelUse) key() kernelKey {
	k := kernelKey{name: u.name, source: u.source, fields: u.fields(), access: u.access, tally: u.tally, pictures: u.hasPictures()}
	if len(u.members) > 0 {
		k.members = u.membersSource()
	}
	return k
}

// constants gives the Constants that operations_source.go declares for these operations, and the places in them that
// take addresses.
func (c colourPlan) constants() (b []byte, slots []slot) {
	for _, o := range c.operations {
		b = appendValue(b, o.matrix.args())
		switch o.kind {
		case changeLight:
			b = appendValue(b, o.light)
		case runKernel:
			b = o.use.appendParams(appendValue(b, rectOf(o.use.area)), func(s slot) { slots = append(slots, s) })
		case toOutput, clampCodes:
		}
	}
	return b, slots
}
