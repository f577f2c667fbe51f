package overlay

import (
	"hash/crc32"
	"slices"
	"strconv"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/regions"
)

const opaque convert.ARGB = 0xff000000

// palette has colours that are easy to tell apart, and that stand out from most scenes.
var palette = [...]convert.ARGB{
	0xf03c3c, 0x28c850, 0x2878ff, 0xffd21e, 0xe63cdc, 0x1edce6, 0xff8c1e, 0x9650ff, 0xaaf028, 0xff96b4,
	0x009682, 0xb4783c, 0x96c8ff, 0xa01e50, 0x8cffbe, 0x828c14, 0xd2aaff, 0x1e3caa, 0xffe6aa, 0xf0f0f0,
}

// maxClasses bounds what is remembered of a stream whose labels never repeat.
const maxClasses = 4096

// colours gives each class a colour of its own. The colour comes from a hash of the label, so that it is the same in every
// stream, unless another class has already taken it.
type colours struct {
	classes map[class]*inks
	used    [len(palette)]bool
	recent  recent[*inks]
}

// class is a region's label or, if it has none, its number.
type class struct {
	label  string
	number int
}

type inks struct {
	own       convert.ARGB
	converted bool
	box, text paint.Ink
}

// forgetInks is for a change of the frames' format or of box-color.
func (c *colours) forgetInks() {
	for _, i := range c.classes {
		i.converted = false
	}
}

// of gives a region's inks. Unless it is zero, chosen takes the place of the class's own colour.
func (c *colours) of(r *regions.Region, chosen convert.ARGB, p *paint.Painter) *inks {
	i, known := c.recent.get(r.Label)
	if !known {
		key := class{label: r.Label}
		if r.Label == "" {
			key.number = r.Class
		}
		if i = c.classes[key]; i == nil {
			i = c.add(key)
		}
		c.recent.put(r.Label, i)
	}
	if !i.converted {
		if chosen == 0 {
			chosen = i.own
		}
		i.box, i.text, i.converted = p.Ink(chosen), p.Ink(legibleOn(chosen)), true
	}
	return i
}

func (c *colours) add(key class) *inks {
	if c.classes == nil || len(c.classes) == maxClasses {
		c.classes, c.recent = map[class]*inks{}, recent[*inks]{}
	}
	if !slices.Contains(c.used[:], false) {
		clear(c.used[:])
	}
	n := int(crc32.ChecksumIEEE([]byte(key.label+strconv.Itoa(key.number))) % uint32(len(palette)))
	for c.used[n] {
		n = (n + 1) % len(palette)
	}
	c.used[n], c.classes[key] = true, &inks{own: palette[n] | opaque}
	return c.classes[key]
}

// legibleOn gives black or white.
func legibleOn(c convert.ARGB) convert.ARGB {
	if luma := (21*(c>>16&0xff) + 72*(c>>8&0xff) + 7*(c&0xff)) / 100; luma > 125 {
		return opaque
	}
	return opaque | 0xffffff
}
