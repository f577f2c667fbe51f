package convert

import (
	"image"
	"slices"

	"github.com/gstgpu/gstgpu/device"
)

// launches is a job, ready to run in one variant.
type launches struct {
	variant variant
	// alignment is that which the variant needs of its inputs.
	alignment int

	all     []launch
	inputs  []binding
	outputs []binding
	tables  []tableBinding
	// list is uploaded to device memory for a mix or a batch. It has the layers, then their trims, then the order of the rows of
	// tiles. In device memory the labels' masks follow it, and listBytes is the size of list and masks together.
	list      []byte
	masks     []placedMask
	listBytes int
	// canvasBytes is the device memory that a mix needs between its launches.
	canvasBytes int
}

type launch struct {
	kind   *kind
	kernel *device.Kernel
	spec   device.Launch
	list   *listArgs // in spec.Args, for a mix or a batch
}

// binding is a place in the arguments that points at a frame.
type binding struct {
	view     view
	input    int
	surfaces *[4]surface
	aligned  *int32
}

// cover is how a schedule divides a sheet into tiles.
type cover struct {
	tile image.Point
	// sharedBytes is the working memory that each tile needs. canvasFloats is the room to keep one tile of a mix between
	// launches.
	sharedBytes, canvasFloats int
}

// schedule lays the job out as launches, which still lack their kernels.
func (j *job) schedule(v variant, onHost bool, processors int) *launches {
	key := j.kinds[0].key(v)
	ls := &launches{variant: v, alignment: key.alignment()}
	for _, s := range j.sheets {
		s.layers = slices.Clone(s.layers)
		if v.schedule == direct || v.schedule == hostDirect {
			s.layers[0].view = *j.window()
			s.layers[0].args.width = int32(s.layers[0].view.width)
		}
		var c cover
		switch {
		case onHost:
			c = key.coverOnHost(&s, processors)
		case key.gatherAccess() == measureAccess:
			c = key.coverToMeasure()
		case v.schedule == direct || key.isRaw():
			c = key.coverInBlocks()
		case key.gather() >= 0:
			c = key.coverToGather()
		case v.schedule == quads:
			c = newTiling(key, &s).quads(processors)
		case v.schedule == strips:
			c = newTiling(key, &s).strips(processors)
		default:
			c = newTiling(key, &s).wide(processors)
		}
		s.args.tileW, s.args.tileH = int32(c.tile.X), int32(c.tile.Y)
		if j.store.arrangement == single {
			ls.addSingle(&s, c)
		} else {
			ls.addListed(j, &s, c)
		}
	}
	return ls
}

// tiles is the size of the sheet's grid.
func (s *sheet) tiles() image.Point {
	return image.Pt(ceilDiv(int(s.args.width), int(s.args.tileW)), ceilDiv(int(s.args.height), int(s.args.tileH)))
}

// add adds a launch over a grid of tiles. It gives the launch's arguments, with only the outputArgs filled in.
func (ls *launches) add(k *kind, s *sheet, c cover, grid [3]int) []byte {
	args := alignedBytes(k.argsBytes())
	out := valueAt[outputArgs](args, 0)
	*out = s.args
	ls.outputs = append(ls.outputs, binding{view: s.view, surfaces: &out.out, aligned: &out.aligned})
	ls.all = append(ls.all, launch{kind: k, spec: device.Launch{
		Grid: grid, Block: [3]int{threads, 1, 1}, Shared: c.sharedBytes, Overlap: true, Args: args,
	}})
	return args
}

// putLayer writes a layer into arguments or the list.
func (ls *launches) putLayer(to []byte, l *layer) {
	args := valueAt[layerArgs](to, 0)
	*args = l.args
	copy(to[fixedLayerBytes:], l.constants)
	ls.inputs = append(ls.inputs, binding{l.view, l.path.input, &args.planes, &args.aligned})
	ls.bindSlots(to[fixedLayerBytes:], l.slots)
}

func (ls *launches) addSingle(s *sheet, c cover) {
	args := ls.add(s.layers[0].kind, s, c, [3]int{s.tiles().X, s.tiles().Y, 1})
	ls.putLayer(args[outputBytes:], &s.layers[0])
}

func (ls *launches) addListed(j *job, s *sheet, c cover) {
	list := listArgs{count: int32(len(s.layers)), checker: flag(j.store.checker)}
	for _, k := range j.kinds {
		list.layerBytes = max(list.layerBytes, int32(k.layerBytes()))
	}
	out, all := j.store.out, image.Rectangle{Max: s.tiles()}
	groups, depth := []group{{kind: j.kinds[0], tiles: all}}, 1
	if j.store.arrangement == batched {
		depth, list.batchBytes = len(s.layers), int64(out.Width)*int64(out.Height)*int64(3*out.depth()/8)
	} else if len(s.layers) > 0 {
		groups = groupLayers(s, c.tile)
		groups[0].tiles = all // it paints the background too
	}
	if len(groups) > 1 {
		ls.canvasBytes = 4 * c.canvasFloats * all.Dx() * all.Dy()
	}
	for _, g := range groups {
		list.group = groupArgs{
			first: int32(g.first), end: int32(g.end), column: int32(g.tiles.Min.X), row: int32(g.tiles.Min.Y),
			across: int32(all.Dx()), canvasFloats: int32(c.canvasFloats),
		}
		args := valueAt[listArgs](ls.add(g.kind, s, c, [3]int{g.tiles.Dx(), g.tiles.Dy(), depth}), outputBytes)
		*args, ls.all[len(ls.all)-1].list = list, args
	}
	ls.all[len(ls.all)-len(groups)].list.rowOrder = ls.putList(s.layers, int(list.layerBytes), out, trimmedRowsFirst(s.layers, c.tile.Y, all.Dy()))
}

// putList builds ls.list from the layers, their trims and rows, which is the order of the rows of tiles. It gives the offset of
// rows in the list, or 0 if there is no such order.
func (ls *launches) putList(layers []layer, layerBytes int, out side, rows []byte) (rowOrder int32) {
	nextTrim := len(layers) * layerBytes
	ls.listBytes = nextTrim
	for i := range layers {
		ls.listBytes += trimBytes * int(flag(layers[i].path.blend.trim != nil))
	}
	if rows != nil {
		rowOrder = int32(ls.listBytes)
	}
	ls.listBytes += len(rows)
	ls.list = alignedBytes(ls.listBytes)
	copy(ls.list[rowOrder:], rows)
	for i := range layers {
		l, at := &layers[i], i*layerBytes
		if t := l.path.blend.trim; t != nil {
			ls.putTrim(nextTrim, t, out)
			l.args.trim, nextTrim = int32(nextTrim-at), nextTrim+trimBytes
		}
		ls.putLayer(ls.list[at:], l)
	}
	return rowOrder
}

// bind points the launches at their frames, and reports whether the variant can read those.
func (ls *launches) bind(out *Planes, in []Planes) bool {
	for i := range ls.outputs {
		b := &ls.outputs[i]
		*b.aligned = flag(b.view.bind(b.surfaces, out) == fullAlignment)
	}
	least := fullAlignment
	for i := range ls.inputs {
		b := &ls.inputs[i]
		alignment := b.view.bind(b.surfaces, &in[b.input])
		*b.aligned, least = flag(alignment == fullAlignment), min(least, alignment)
	}
	return least >= ls.alignment
}
