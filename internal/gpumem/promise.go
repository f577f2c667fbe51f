package gpumem

// #include "block.h"
import "C"

import (
	"errors"
	"sync/atomic"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/ref"
	"github.com/gstgpu/gstgpu/internal/report"
)

// An element may send a buffer on before it has made the frame, so that the next element can do the work of both in one
// launch. The buffer's memory then holds a "promise": any access to its bytes first calls the element back to make the
// frame.

// Maker is an element's output that has promised frames. Its methods may be called on any thread. They do nothing for a
// frame that has already been made or forgotten.
type Maker interface {
	// Keep keeps the promise: it queues the work that makes the frame. Any error that it returns has already been reported
	// to the application.
	Keep(BlankID) error
	// Forget says that nobody can look at the memory any more.
	Forget(BlankID)
}

// BlankID stands for the memory of a [Blank].
type BlankID struct{ block *block }

// Blank is one of our memories that can hold a promised frame, with the layout of the frame in it. It holds no reference:
// it is valid while its buffer lives, or from [Blank.Promise] until [Maker.Forget].
type Blank struct {
	ID          BlankID
	shape       Shape
	skip, pitch [4]int
	offset      C.gsize // the GstMemory's offset when skip was worked out
}

// blank fills in b for the frame that the port has located. It reports false unless the whole frame is in one memory that
// this plugin made on the port's device.
func (p *port) blank(b *Blank) bool {
	m := &p.parts[0]
	if p.count != 1 || m.kind != (blockKind{}) || m.memory.parent != nil {
		return false
	}
	b.ID, b.shape, b.offset = BlankID{rootOf(m.memory)}, p.shape, m.memory.offset
	for i, pl := range p.planes[:p.shape.Planes] {
		b.skip[i], b.pitch[i] = pl.skip, pl.pitch
	}
	return b.ID.block.isOurs() && b.ID.block.isOn(p.dev)
}

func (p *port) locateBlank(b *Blank) {
	p.buffer, p.meta, p.count = nil, nil, 0
	m := p.partFor(b.ID.block.memory(), blockKind{})
	for i := range b.shape.Planes {
		// gst_memory_resize may have changed the memory's offset since. That moves no bytes, so the change is taken out
		// again.
		p.planes[i] = plane{m, b.skip[i] + int(b.offset) - int(m.memory.offset), b.pitch[i]}
	}
}

// Blank fills in blank for a buffer from the element's pool, and reports whether that buffer can hold a promise.
func (out *Output) Blank(b ref.Buffer, blank *Blank) bool {
	return out.p.locate(b, &out.p.shape, out.p.layout) == nil && out.p.blank(blank)
}

// Survey is what can be told of an incoming buffer without reading it.
type Survey struct {
	// Maker is set if the buffer is a frame that was promised on this device and has not been made. Blank is then the
	// layout that the buffer has now, which can differ from the promised one if a pad probe has changed the buffer.
	Maker Maker
	Blank Blank
	// OnDevice says that reading the buffer takes no copy.
	OnDevice bool
}

// Survey looks at a buffer without reading it. The result is zero for a buffer whose layout [Input.Begin] would refuse.
func (in *Input) Survey(b ref.Buffer) (s Survey) {
	p := &in.p
	if p.shape.Planes == 0 || p.locate(b, &p.shape, p.layout) != nil {
		return s
	}
	switch k := p.parts[0].kind.(type) {
	case blockKind:
		root := rootOf(p.parts[0].memory)
		s.OnDevice = root.isOn(p.dev) && (root.pinned == 0 || root.synchronous())
		if root.isPromised() && p.blank(&s.Blank) {
			if maker := root.backing().maker.Load(); maker != nil {
				s.Maker = *maker
			}
		}
	case *peerKind:
		s.OnDevice = k.serves(p, &p.parts[0])
	case hostKind:
		s.OnDevice = p.dev.Info().Vendor == device.CPU
	}
	return s
}

// Plentiful reports whether a buffer can be held for any time without starving the pool that it came from.
func Plentiful(b ref.Buffer) bool { return C.gstgpu_is_plentiful((*C.GstBuffer)(b)) != 0 }

// Promise marks the memory as promised: until [Blank.Withdraw], any access to it first asks maker for the frame.
func (b *Blank) Promise(maker *Maker) {
	b.ID.block.backing().maker.Store(maker)
	atomic.OrUint32(b.ID.block.flags(), C.GSTGPU_MEMORY_PROMISED)
}

// Withdraw ends the promise: the frame's work is queued, or nobody wants it. The memory may be freed at once.
func (b *Blank) Withdraw() {
	o := b.ID.block.backing()
	atomic.AndUint32(b.ID.block.flags(), ^uint32(C.GSTGPU_MEMORY_PROMISED))
	o.maker.Store(nil)
}

func (b *block) flags() *uint32 { return (*uint32)(unsafe.Pointer(&b.head.memory.mini_object.flags)) }

func (b *block) isPromised() bool { return atomic.LoadUint32(b.flags())&C.GSTGPU_MEMORY_PROMISED != 0 }

func (o *backing) keepPromise() error {
	if maker := o.maker.Load(); maker != nil {
		return (*maker).Keep(BlankID{o.block})
	}
	return nil
}

func (o *backing) forgetPromise() {
	if maker := o.maker.Load(); maker != nil {
		(*maker).Forget(BlankID{o.block})
	}
}

//export gstgpuForgetPromise
func gstgpuForgetPromise(memory *C.GstGpuBlock) {
	defer report.Guard(nil)
	(*block)(memory).backing().forgetPromise()
}

// demand has the part's frame made if it is promised, for code that will use its address without a map.
func (m *part) demand() error {
	if m.kind != (blockKind{}) {
		return nil
	}
	b := rootOf(m.memory)
	switch {
	case !b.isPromised():
		return nil
	case b.isOurs():
		return b.backing().keepPromise()
	}
	// Another plugin, with its own Go runtime, made the promise. Mapping the memory calls into that plugin, which makes the
	// frame.
	if C.gst_memory_map(m.memory, &m.mapping, C.GST_MAP_READ|C.GST_MAP_GPU|C.GST_MAP_GPU_NO_WAIT) == 0 {
		return errors.New("the element upstream could not make its frame: its own message says why")
	}
	C.gst_memory_unmap(m.memory, &m.mapping)
	m.mapping = C.GstMapInfo{}
	return nil
}

// Hold takes a reference to a buffer, which [Drop] gives back. Fused elements do this several times for each frame, so it
// changes the reference count directly from Go, which saves a call to C.
func Hold(b ref.Buffer) ref.Buffer {
	references(b).Add(1)
	return b
}

// Drop gives back a reference to a buffer. Dropping the last one may call [Maker.Forget] of an element upstream.
func Drop(b ref.Buffer) {
	count := references(b)
	if n := count.Load(); n == 1 || !count.CompareAndSwap(n, n-1) {
		C.gst_buffer_unref((*C.GstBuffer)(b))
	}
}

func references(b ref.Buffer) *atomic.Int32 {
	return (*atomic.Int32)(unsafe.Pointer(&(*C.GstBuffer)(b).mini_object.refcount))
}
