package convert

import (
	"fmt"
	"image"
)

// schedule is a way to share a job among threads. Each has a program of its own, so that a stream compiles only
// the one that it needs.
type schedule int

const (
	// general works at any size and in any frames, on any device. On a GPU it is kernel/gpu_wide.h, or
	// gpu_gather.h for a user's kernel that reads neighbours. On the host it is cpu_tiles.h.
	general schedule = iota
	// quads is a GPU's faster way to enlarge, turn, or shrink by up to about 10:1.
	quads
	// strips is a GPU's still faster way to enlarge to a large frame: kernel/gpu_strips.h.
	strips
	// direct and hostDirect work at one fixed ratio. On the host, cpu_blocks.h keeps the size and cpu_halving.h halves it.
	direct
	hostDirect
	// picking is the host's cpu_picking.h, which only moves bytes.
	picking
	// columns is the host's cpu_columns.h, which scales bytes by any ratio.
	columns
	// matrixOnly is the host's cpu_matrix.h, which converts bytes between YUV and RGB.
	matrixOnly
)

// variant is a schedule, with the further choices that are compiled into its program.
type variant struct {
	schedule schedule
	ratio    ratio
	// large asks a direct kernel for the blocks that suit large frames.
	large bool
	// words lets a user's kernel read its pictures several bytes at a time.
	words bool
	// windows, unless zero, describes the filter's windows, which a kernel of quads or strips then has as constants.
	windows fixedWindows
}

// entry is the name of the variant's kernel.
func (v variant) entry() string {
	if v.schedule == general || v.schedule == quads || v.schedule == strips || v.schedule == columns {
		return "gstgpu_tiles"
	}
	return "gstgpu_direct"
}

// name describes a variant other than the plain general one, for the benchmark to report.
func (v variant) name() string {
	switch v.schedule {
	case quads:
		return "quads"
	case strips:
		return "strips"
	case picking:
		return "picking"
	case columns:
		return "columns"
	case matrixOnly:
		return "matrix"
	case direct, hostDirect:
		return fmt.Sprintf("direct %d:%d", v.ratio.in, v.ratio.out)
	default:
		return "general, with wide reads"
	}
}

// isSpecial reports whether the variant is compiled for one size or ratio, and so is not worth compiling for a size that a stream
// only passes through.
func (v variant) isSpecial() bool {
	return v.schedule == hostDirect || v.schedule == picking || v.schedule == matrixOnly ||
		v.schedule == direct && (v.large || v.ratio != sameSize) || v.windows != fixedWindows{}
}

// programKey is all that selects a program.
type programKey struct {
	*kind
	variant
	// block is the pixels that a GPU's thread, or a lane of the host's vectors, makes at once.
	block image.Point
}

func (k *kind) key(v variant) programKey {
	if v.ratio == sameSize && k.method != Bilinear {
		shared := *k // no filter is used, so all of them share a program
		shared.method, k = Bilinear, &shared
	}
	if v.ratio == (ratio{}) {
		v.ratio = sameSize
	}
	return programKey{k, v, k.blockFor(v)}
}

// alignment is what the rows of the program's inputs must start at multiples of.
func (key programKey) alignment() int {
	switch {
	case key.words, key.schedule == direct && key.ratio != sameSize:
		return fullAlignment
	case key.schedule == strips:
		return key.in.cellAlignment()
	}
	return 1
}

func (key programKey) equal(other programKey) bool {
	return key.variant == other.variant && key.kind.equal(other.kind)
}

// variants lists the ways to do the job, the fastest first. The last is the general one.
func (j *job) variants(onHost bool) []variant {
	if onHost {
		return append(j.hostVariants(), variant{schedule: general})
	}
	all := append(j.directVariants(false), j.resamplingVariants()...)
	if j.store.arrangement == single && j.kinds[0].readsPixelwise() {
		if len(all) == 0 {
			all = []variant{{schedule: general}}
		}
		for i := range all {
			all[i].words = true
		}
	}
	return append(all, variant{schedule: general})
}
