package gpumem

// #include "block.h"
import "C"

import (
	"errors"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gstvideo"
	"github.com/gstgpu/gstgpu/internal/link"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// kind is how one kind of memory (system, our own, CUDA or HIP, or GL) is reached and allocated.
type kind interface {
	// reach makes a part usable on the port's stream, and fills in its place and address. It may change the part's kind, to
	// fall back on a map for the host.
	reach(p *port, m *part) error
	// leave ends the use, once the work is queued.
	leave(p *port, m *part) error
	// pool gives a reference to a pool of such memory. It may choose the pool that downstream offered, which is nil if
	// there is none.
	pool(p *user, offered *C.GstBufferPool) (*C.GstBufferPool, error)
}

// place says how the device gets at a part.
type place int

const (
	onDevice place = iota
	pinned
	pageable
	inGL
)

// part is one memory of a buffer, while a port uses it.
type part struct {
	memory  *C.GstMemory // nil for all of the buffer's, merged
	kind    kind
	place   place
	address device.Pointer // on the device
	host    unsafe.Pointer // pinned or pageable
	gl      *registration
	stream  device.StreamHandle // of a peer's memory
	mapping C.GstMapInfo
}

// user is an element that has a device.
type user struct {
	el     ref.Element
	holder *link.Holder
	dev    *device.Device
	// promises says that the element's pools must have memory that can hold a promise.
	promises bool
}

// Form is what a port knows of the frames that it is given, from their caps.
type Form struct {
	shape  Shape
	layout gstvideo.Layout // of a buffer with no video meta
	glCaps bool
}

// FormOf reads fixed caps.
func FormOf(caps ref.Caps) (Form, error) {
	d, layout, err := describeLayout(caps)
	if err != nil {
		return Form{}, err
	}
	return Form{d.shape, layout, kindOfCaps((*C.GstCaps)(caps)) == glKind{}}, nil
}

// Reshape changes how much of each buffer is read. It is for buffers whose video meta describes a larger frame than the
// caps do.
func (f *Form) Reshape(shape Shape) { f.shape = shape }

// port is the common part of Input and Output. It opens one buffer at a time for work on the element's stream, and copies
// its planes if the device cannot use them in place. It is not safe for concurrent use.
type port struct {
	user
	stream *device.Stream
	write  bool
	edits  bool // the buffer is read as well as written

	Form
	frame
	reached int // how many parts have been reached and not yet left

	scratch Canvas
	event   *device.Event // for splice
	gl      *glCopy
}

func newPort(el ref.Element, h *link.Holder, s *device.Stream, write bool) port {
	return port{user: user{el: el, holder: h, dev: s.Device()}, stream: s, write: write}
}

// open makes every part of a buffer usable, until shut. After an error, none is left open.
func (p *port) open(b ref.Buffer) error {
	if p.shape.Planes == 0 {
		return report.Format.Wrap(errors.New("a buffer came before its caps: set caps upstream"))
	}
	if err := p.locate(b, &p.shape, p.layout); err != nil {
		return err
	}
	for i := range p.count {
		if err := p.parts[i].demand(); err != nil {
			return err
		}
	}
	return p.reach()
}

func (p *port) reach() error {
	for p.reached = 0; p.reached < p.count; p.reached++ {
		m := &p.parts[p.reached]
		if err := m.kind.reach(p, m); err != nil {
			return errors.Join(err, p.shut())
		}
	}
	return nil
}

func (p *port) shut() (err error) {
	for ; p.reached > 0; p.reached-- {
		m := &p.parts[p.reached-1]
		err = errors.Join(err, m.kind.leave(p, m))
	}
	return err
}

// inPlace gives the open buffer's planes if all of them are on the device.
func (p *port) inPlace() (planes convert.Planes, ok bool) {
	for i, pl := range p.planes[:p.shape.Planes] {
		if pl.part.place != onDevice {
			return convert.Planes{}, false
		}
		planes[i] = convert.Plane{Data: pl.part.address + device.Pointer(pl.skip), Pitch: pl.pitch}
	}
	return planes, true
}

// cross copies between the open buffer and device memory: into the buffer for an output, else out of it.
func (p *port) cross(other *convert.Planes) error {
	for i := 0; i < p.shape.Planes; {
		pl, count, next := p.planes[i], p.shape.Rows[i], i+1
		// Planes that directly follow one another, in both the source and the destination, are merged into one copy.
		for ; next < p.shape.Planes && pl.part.place != inGL && p.shape.RowBytes[next] == p.shape.RowBytes[i] &&
			p.planes[next] == (plane{pl.part, pl.skip + count*pl.pitch, pl.pitch}) &&
			other[next] == (convert.Plane{Data: other[i].Data + device.Pointer(count*other[i].Pitch), Pitch: other[i].Pitch}); next++ {
			count += p.shape.Rows[next]
		}
		rows := device.Rows{Bytes: p.shape.RowBytes[i], Count: count, DstPitch: other[i].Pitch, SrcPitch: pl.pitch}
		if p.write {
			rows.DstPitch, rows.SrcPitch = rows.SrcPitch, rows.DstPitch
		}
		if err := p.crossPlane(pl, other[i].Data, rows); err != nil {
			return err
		}
		i = next
	}
	return nil
}

func (p *port) crossPlane(pl plane, other device.Pointer, rows device.Rows) error {
	m, s := pl.part, p.stream
	switch m.place {
	case onDevice:
		return p.copyOnDevice(m.address+device.Pointer(pl.skip), other, rows)
	case inGL:
		return p.copyGL(m.gl, other, rows)
	case pinned, pageable:
	}
	host := unsafe.Slice((*byte)(unsafe.Add(m.host, pl.skip)), (rows.Count-1)*pl.pitch+rows.Bytes)
	switch {
	case p.write && m.place == pinned:
		return s.DownloadPinned(host, other, rows)
	case p.write:
		return s.Download(host, other, rows)
	case m.place == pinned:
		return s.UploadPinned(other, host, rows)
	default:
		return s.Upload(other, host, rows)
	}
}

func (p *port) copyOnDevice(own, other device.Pointer, rows device.Rows) error {
	if p.write {
		return p.stream.Copy(own, other, rows)
	}
	return p.stream.Copy(other, own, rows)
}

// splice makes the second stream wait for what the first has been given so far.
func (p *port) splice(first, second *device.Stream) (err error) {
	if p.event == nil {
		if p.event, err = p.dev.NewEvent(); err != nil {
			return err
		}
	}
	if err = first.Record(p.event); err != nil {
		return err
	}
	return second.Wait(p.event)
}

func (p *port) close() error {
	err := p.scratch.Release(p.stream)
	if p.event != nil {
		err = errors.Join(err, p.event.Close())
	}
	if p.gl != nil {
		p.gl.handle.Delete()
	}
	p.event, p.gl = nil, nil
	return err
}

func (p *port) mapFlags() C.GstMapFlags {
	if p.edits {
		return C.GST_MAP_READ | C.GST_MAP_WRITE
	}
	if p.write {
		return C.GST_MAP_WRITE
	}
	return C.GST_MAP_READ
}
