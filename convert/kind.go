package convert

import (
	"image"
	"slices"
)

// sitedLayout is a layout, and the chroma siting on the axes that it subsamples.
type sitedLayout struct {
	*layout
	cositedX, cositedY bool
}

func (s side) sitedLayout() sitedLayout {
	return sitedLayout{s.layout, s.Colour.CositedX && s.sub.x > 1, s.Colour.CositedY && s.sub.y > 1}
}

// kind is everything about one path and the store that affects the generated code. Paths of one kind share a program, and differ
// only in their arguments.
type kind struct {
	kindTraits
	operations []operationKey
	// parts is set for a batch that has several kinds in one program, as join.go explains.
	parts []*kind
}

type kindTraits struct {
	in, out sitedLayout
	// readsChroma and readsAlpha say which of the input's components are needed, beside the first.
	readsChroma, readsAlpha bool

	method    Method
	antialias bool
	// separate says that each component is resampled straight to its own grid in the output, rather than through full resolution.
	separate bool
	// split says that chroma is resampled in a pass of its own, because its grid differs from luma's.
	split bool
	// repeat says that some axis repeats the edge sample, rather than cutting its window there.
	repeat bool

	constantBytes int
	// keepsAlpha says that alpha may be other than 1 after the pixel operations.
	keepsAlpha bool

	arrangement    arrangement
	tensor, dither bool
}

func newKind(in side, f filter, colour colourPlan, constantBytes int, st *store) *kind {
	out, o := st.out, f.options()
	k := &kind{kindTraits: kindTraits{
		in: in.sitedLayout(), out: out.sitedLayout(), method: o.Method, antialias: !o.fixedTaps(),
		readsChroma: in.has(1) && (out.has(1) || !colour.separate), readsAlpha: colour.readsAlpha,
		separate: colour.separate, constantBytes: constantBytes, keepsAlpha: colour.keepsAlpha,
		arrangement: st.arrangement, tensor: st.tensor, dither: colour.dither,
	}}
	if o.Method == Area {
		k.method = Nearest // they differ only in their windows
	}
	k.split = k.readsChroma && (in.sub != s444 || k.separate && out.sub != s444)
	k.repeat = o.fixedTaps() || k.coarse() || k.split && k.separate && in.sub != s420 && (k.out.cositedX || k.out.cositedY)
	for _, o := range colour.operations {
		k.operations = append(k.operations, o.operationKey)
	}
	return k
}

func (k *kind) equal(other *kind) bool {
	return k.kindTraits == other.kindTraits && slices.Equal(k.operations, other.operations) &&
		slices.EqualFunc(k.parts, other.parts, (*kind).equal)
}

// reads reports whether the kernel needs component c of the input.
func (k *kind) reads(c int) bool {
	return c == 0 || c == alpha && k.readsAlpha || c != alpha && k.readsChroma
}

// coarse reports whether either side has one chroma sample for four pixels of a row.
func (k *kind) coarse() bool { return k.in.coarse() || k.out.coarse() }

// passes is 2 when chroma is resampled apart from the rest.
func (k *kind) passes() int { return 1 + int(flag(k.split)) }

// componentsIn is how many components a pass resamples.
func (k *kind) componentsIn(pass int) (n int) {
	for c := range k.in.components {
		n += int(flag(k.reads(c) && (c == alpha || !k.split || (c == 0) == (pass == 0))))
	}
	return n
}

// target gives the grid that component c is resampled to. margin is the extra pixels to the left of a tile and above it that are
// needed to average down to cosited chroma.
func (k *kind) target(c int) (sub subsampling, margin image.Point) {
	if k.separate {
		return k.out.subOf(c), image.Point{}
	}
	return s444, image.Pt(int(flag(k.out.cositedX))*k.out.sub.x/2, int(flag(k.out.cositedY))*k.out.sub.y/2)
}

func (k *kind) changesLight() bool {
	return slices.ContainsFunc(k.operations, func(o operationKey) bool { return o.kind == changeLight })
}

// kernels lists the users' kernels.
func (k *kind) kernels() (all []kernelKey) {
	for _, o := range k.operations {
		if o.kind == runKernel {
			all = append(all, o.kernel)
		}
	}
	return all
}

// gather is the number of the user's kernel that reads other pixels than its own, or -1. There is at most one.
func (k *kind) gather() int {
	return slices.IndexFunc(k.kernels(), func(u kernelKey) bool { return u.access.gathers() })
}

// gatherAccess is the access of the kernel that gather finds, or ownPixel if there is none.
func (k *kind) gatherAccess() access {
	if i := k.gather(); i >= 0 {
		return k.kernels()[i].access
	}
	return ownPixel
}

// isRaw reports whether the program is one user's kernel that does its own loading, with no stages around it.
func (k *kind) isRaw() bool { return k.gatherAccess().ownsMemory() }

// readsPixelwise reports whether a user's kernel reads most of some picture one pixel at a time, straight from memory.
func (k *kind) readsPixelwise() bool {
	return slices.ContainsFunc(k.kernels(), func(u kernelKey) bool { return u.access == anywhere || u.pictures && u.access != planesAccess })
}
