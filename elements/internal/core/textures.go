package core

import (
	"errors"
	"hash/maphash"
	"image"
	"slices"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/composition"
	"github.com/gstgpu/gstgpu/internal/gstmeta"
	"github.com/gstgpu/gstgpu/internal/paint"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// listOverlays adds the overlays of a buffer from this input to a painter's list, moved as g moves the frame's picture. Only
// overlay pictures that are new are uploaded.
func (in *Input) listOverlays(p *paint.Painter, b ref.Buffer, g gstmeta.Geometry) error {
	r, ts := in.runtime, &in.textures
	r.mu.Lock()
	defer r.mu.Unlock()
	rectangles, err := ts.reader.Read(b)
	if err != nil {
		return report.Format.Wrap(err)
	}
	shown, err := ts.show(r.stream, rectangles)
	if err != nil {
		return err
	}
	clip := p.Bounds()
	if g.Moves() {
		clip = g.Into
	}
	for i, t := range shown {
		o := &rectangles[i]
		p.Sprite(paint.Sprite{
			Texture:       paint.Texture{Data: t.buffer.Pointer(), Size: t.size, YUV: t.yuv},
			Premultiplied: o.Premultiplied, Alpha: o.Alpha, Turn: g.Turn, Place: o.Moved(g), Clip: clip,
		})
	}
	return nil
}

// idleTextures is how many pictures stay on the device while no frame shows them, so that a blinking one is uploaded once.
const idleTextures = 4

// textures keeps overlays' pictures on the device. Only one device stream uses them, and it runs its work in order, so a
// texture that is no longer shown can be overwritten without waiting.
type textures struct {
	all       []*texture
	bySeqnum  map[uint32]*texture // for the rectangles of the last frame
	byContent map[content]*texture
	frame     int

	// These are kept so that a frame allocates nothing.
	reader composition.Reader
	shown  []*texture
}

type texture struct {
	content
	buffer *device.Buffer
	frame  int // the last that showed it
}

// content tells pictures apart. A rectangle that fades, or that a program makes anew for each frame, has a new seqnum
// and the same content.
type content struct {
	hash uint64
	size image.Point
	yuv  bool
}

var contentSeed = maphash.MakeSeed()

func contentOf(p composition.Pixels) content {
	var h maphash.Hash
	h.SetSeed(contentSeed)
	for y := range p.Height {
		maphash.WriteComparable(&h, maphash.Bytes(contentSeed, p.Row(y)))
	}
	return content{h.Sum64(), image.Pt(p.Width, p.Height), p.Format == "AYUV"}
}

// show gives the texture of each of a frame's rectangles, and uploads those that are new.
func (ts *textures) show(s *device.Stream, rectangles []composition.Rectangle) ([]*texture, error) {
	if ts.bySeqnum == nil {
		ts.bySeqnum, ts.byContent = map[uint32]*texture{}, map[content]*texture{}
	}
	ts.frame++
	ts.shown = ts.shown[:0]
	for _, r := range rectangles {
		t := ts.bySeqnum[r.Seqnum]
		if ts.shown = append(ts.shown, t); t != nil {
			t.frame = ts.frame
		}
	}
	if len(ts.bySeqnum) == len(rectangles) && !slices.Contains(ts.shown, nil) {
		return ts.shown, nil
	}
	clear(ts.bySeqnum)
	if err := composition.CheckSizes(rectangles); err != nil {
		return nil, report.Format.Wrap(err)
	}
	for i, r := range rectangles {
		if ts.shown[i] == nil {
			if err := r.View(func(p composition.Pixels) (err error) {
				ts.shown[i], err = ts.find(s, p)
				return err
			}); err != nil {
				return nil, err
			}
		}
		ts.bySeqnum[r.Seqnum] = ts.shown[i]
	}
	return ts.shown, ts.trim(s, len(ts.bySeqnum)+idleTextures)
}

func (ts *textures) find(s *device.Stream, p composition.Pixels) (t *texture, err error) {
	c := contentOf(p)
	if t = ts.byContent[c]; t == nil {
		if t, err = ts.room(s, 4*p.Width*p.Height); err != nil {
			return nil, err
		}
		if err = s.Upload(t.buffer.Pointer(), p.Bytes, device.Rows{Bytes: 4 * p.Width, Count: p.Height, DstPitch: 4 * p.Width, SrcPitch: p.Stride}); err != nil {
			return nil, err
		}
		t.content, ts.byContent[c] = c, t
	}
	t.frame = ts.frame
	return t, nil
}

// room returns an empty texture of at least size bytes, reusing an old one if it can. It does not reuse those shown in the
// previous frame, as a rectangle later in this frame may turn out to have the same content.
func (ts *textures) room(s *device.Stream, size int) (*texture, error) {
	for _, t := range ts.all {
		if t.frame < ts.frame-1 && t.buffer.Size() >= size {
			delete(ts.byContent, t.content)
			t.content = content{}
			return t, nil
		}
	}
	// Allocate a little extra so that the texture can be reused: text that changes is seldom the same size twice.
	buffer, err := s.Device().Alloc(size + size/8)
	if err != nil {
		return nil, err
	}
	ts.all = append(ts.all, &texture{buffer: buffer})
	return ts.all[len(ts.all)-1], nil
}

// trim frees all but the count most recently shown textures.
func (ts *textures) trim(s *device.Stream, count int) (err error) {
	if len(ts.all) <= count {
		return nil
	}
	slices.SortFunc(ts.all, func(a, b *texture) int { return b.frame - a.frame })
	for _, t := range ts.all[count:] {
		delete(ts.byContent, t.content)
		err = errors.Join(err, t.buffer.Release(s))
	}
	ts.all = slices.Delete(ts.all, count, len(ts.all))
	return err
}
