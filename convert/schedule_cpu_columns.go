package convert

import (
	"image"
	"slices"
)

// This file says which jobs kernel/cpu_columns.h does, and how it divides them.

const (
	// mostColumnTaps bounds the error of sums in 16 bits, which grows with each tap.
	mostColumnTaps = 32
	// columnStepBytes is the most of a row that the kernel reads at once, and columnBand the most rows that it makes at once.
	columnStepBytes, columnBand = 8 * hostLanes, 2 * hostLanes
	// columnTileBytes is how much of each row a tile reads. Its columns then fit in the core's own cache.
	columnTileBytes = 2048
)

// onlyScalesBytes reports whether the kernel can do the job, and gains by it.
func (j *job) onlyScalesBytes() bool {
	k, out := j.kinds[0], j.store.out.bounds()
	if j.store.arrangement != single || !j.keepsCodes() || !k.in.isBytes() || !k.out.isBytes() {
		return false
	}
	// Alpha is kept only where it shares a word with the colour that it weights. A plane of nothing but opaque alpha is in no pass.
	isWord := func(l sitedLayout) bool { return len(l.planes) == 1 && l.planes[0].cellBytes == 4 }
	if k.out.has(alpha) && !isWord(k.out) || k.readsAlpha && (!k.keepsAlpha || !isWord(k.in)) {
		return false
	}
	// The 16-bit sums have room for weights whose magnitudes add up to 2. Where an edge cuts a window, those of sinc can exceed that,
	// and so can those of any filter with negative weights in a field, whose chroma stands further from the edge.
	if k.method == Sinc || len(j.sheets) > 1 && !slices.Contains([]Method{Nearest, Bilinear, gaussian}, k.method) {
		return false
	}
	// Each plane of the output must be made by one pass.
	if k.split && len(k.out.planes) == 1 {
		return false
	}
	return !slices.ContainsFunc(j.sheets, func(s sheet) bool {
		l := &s.layers[0]
		axes := l.args.axes[:k.passes()]
		return l.path.blend.hidden || l.path.into != out || l.args.swap != 0 || l.view.width < columnStepBytes*k.in.sub.x ||
			max(l.view.width*l.view.height, out.Dx()*out.Dy()) < hostDirectPixels ||
			slices.ContainsFunc(axes, func(a [2]axisArgs) bool { return max(a[0].taps, a[1].taps) > mostColumnTaps }) ||
			!slices.ContainsFunc(axes, func(a [2]axisArgs) bool { return max(a[0].taps, a[1].taps) > 1 })
	})
}

// isBytes reports whether each sample is a byte, in a cell of at most four that has no other of its component.
func (l *layout) isBytes() bool {
	for c, comp := range l.components {
		if l.has(c) && (comp.bits != 8 || len(comp.offsets) > 1 || comp.offsets[0]%8 != 0 || l.planes[comp.plane].cellBytes > 4) {
			return false
		}
	}
	return !l.hasPalette
}

// coverInColumns gives tiles of about this height.
func (key programKey) coverInColumns(s *sheet, height int) cover {
	l, width := &s.layers[0], int(s.args.width)
	inBytes := int(l.args.axes[0][0].hi-l.args.axes[0][0].lo) * key.in.planes[0].cellBytes
	tiles := ceilDiv(max(inBytes, width*key.out.planes[0].cellBytes/2), columnTileBytes)
	tile := image.Pt(roundUp(ceilDiv(width, tiles), hostLanes*key.out.sub.x), roundUp(height, columnBand))

	floats := 0
	for pass, axes := range l.args.axes[:key.passes()] {
		lanes := tile.Add(image.Pt(hostTableUnit, hostTableUnit))
		tables := lanes.X*(axes[0].mostTaps()+2) + lanes.Y*(axes[1].mostTaps()+2)
		cellBytes := max(key.componentsIn(pass), key.in.planes[key.in.components[pass].plane].cellBytes)
		bytes := cellBytes*(axes[0].reach(tile.X)+axes[0].mostTaps()+1) + 3*columnStepBytes
		// A byte of a row takes a vector as a column, as much again in the lines, and itself in the copy of the last row.
		finished := columnBand * (lanes.X + hostLanes)
		floats = max(floats, tables+(2*hostLanes+1)*bytes+finished+16*lineSlack)
	}
	return cover{tile: tile, sharedBytes: 4 * floats}
}
