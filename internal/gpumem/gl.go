package gpumem

/*
#cgo pkg-config: gstreamer-gl-1.0
#include <stdlib.h>
#include "gl.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"runtime/cgo"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/report"
)

// glKind is GstGLMemory: one texture a plane, usually with a pixel buffer behind it. The device copies to or from
// the texture itself where it can, which saves GL a copy through the buffer.
type glKind struct{}

// registration is a GL memory's graphics resource on one device. It lives as long as the memory, which holds
// the GL context; the resource holds the device.
type registration struct {
	memory   *C.GstMemory
	context  *C.GstGLContext
	resource *device.GraphicsResource // nil if only the host can reach the memory
	texture  bool
	last     device.StreamHandle // the last stream to use the resource; only the GL thread touches it
}

// glCopy is a port's work for the GL thread. It is made once, so that a frame allocates nothing.
type glCopy struct {
	handle cgo.Handle
	// key is the qdata under which a GL memory keeps its registration for this device and this Go runtime. refusedKey marks
	// a GL context that cannot share with the device.
	key, refusedKey C.GQuark

	what    *registration
	other   device.Pointer
	rows    device.Rows
	mapping C.GstMapInfo
	err     error
}

var errInterrupted = errors.New("the GL thread did not finish the work: GST_DEBUG=3 shows why")

func (p *port) glState() *glCopy {
	if p.gl == nil {
		info := p.dev.Info()
		p.gl = &glCopy{
			key:        quark(fmt.Sprintf("gstgpu-registration-%p-%p", &kinds, p.dev)),
			refusedKey: quark(fmt.Sprintf("gstgpu-no-interop-%v-%d", info.Vendor, info.ID)),
		}
		p.gl.handle = cgo.NewHandle(func() { p.gl.err = p.copyOnGLThread(p.gl) })
	}
	return p.gl
}

func quark(name string) C.GQuark {
	s := C.CString(name)
	defer C.free(unsafe.Pointer(s))
	return C.g_quark_from_string(s)
}

func onGLThread(context *C.GstGLContext, task func() error) error {
	err := errInterrupted
	handle := cgo.NewHandle(func() { err = task() })
	defer handle.Delete()
	C.gstgpu_gl_run(context, C.guintptr(handle))
	return err
}

//export gstgpuRunTask
func gstgpuRunTask(task C.guintptr) {
	defer report.Guard(nil)
	valueOf[func()](task)()
}

func contextOf(m *C.GstMemory) *C.GstGLContext {
	return (*C.GstGLBaseMemory)(unsafe.Pointer(m)).context
}

func (glKind) reach(p *port, m *part) error {
	if !p.glCaps {
		return viaHost(p, m) // glupload and gldownload pass their memory off as system memory
	}
	context := contextOf(m.memory)
	r, err := p.registered(m)
	if errors.Is(err, device.ErrNoInterop) {
		if C.gstgpu_gl_mark(context, p.gl.refusedKey) != 0 {
			cure := "run GL and this element on one GPU"
			if p.dev.Info().Vendor == device.AMD {
				cure = "use the HIP runtime and GLX (GST_GL_WINDOW=x11 GST_GL_PLATFORM=glx) on this GPU: HIP cannot share with EGL"
			}
			report.PostWarning(p.el, fmt.Errorf("GL frames are copied through the host, as %s cannot share them (%w): to avoid that, %s",
				p.dev.Info().Name, err, cure))
		}
	} else if err != nil {
		return err
	}
	if r != nil && r.resource != nil {
		m.place, m.gl = inGL, r
		return nil
	}
	if sync := p.syncMeta(); sync != nil && !p.write {
		C.gst_gl_sync_meta_wait(sync, context)
	}
	return viaHost(p, m)
}

func (p *port) syncMeta() *C.GstGLSyncMeta {
	return (*C.GstGLSyncMeta)(unsafe.Pointer(C.gst_buffer_get_meta(p.buffer, C.gst_gl_sync_meta_api_get_type())))
}

// registered gives the part's registration, and makes one if the memory is new to us. It gives nil if the part must be
// copied through the host.
func (p *port) registered(m *part) (*registration, error) {
	g, context := p.glState(), contextOf(m.memory)
	if C.gstgpu_gl_is_marked(context, g.refusedKey) != 0 {
		return nil, nil
	}
	texture := C.gstgpu_gl_describe(m.memory)
	fits := true
	for i, pl := range p.planes[:p.shape.Planes] {
		if pl.part == m && pl.skip != 0 {
			return nil, nil
		}
		fits = fits && (pl.part != m || p.shape.RowBytes[i] <= int(texture.row_bytes) && p.shape.Rows[i] <= int(texture.rows))
	}
	if C.gstgpu_gl_registration(m.memory, g.key) == 0 {
		if err := p.register(m.memory, texture, fits); err != nil {
			return nil, err
		}
	}
	if r := valueOf[*registration](C.gstgpu_gl_registration(m.memory, g.key)); fits || !r.texture {
		return r, nil
	}
	return nil, nil
}

func (p *port) register(memory *C.GstMemory, t C.GstGpuTexture, fits bool) error {
	r := &registration{memory: memory, context: contextOf(memory)}
	return onGLThread(r.context, func() (err error) {
		if C.gstgpu_gl_registration(memory, p.gl.key) != 0 {
			return nil // another branch of a tee has registered it meanwhile
		}
		if r.texture = t.target != 0 && fits; r.texture {
			r.resource, err = p.dev.RegisterGLTexture(uint32(t.texture), uint32(t.target), device.ReadWrite)
		}
		if r.resource == nil && t.has_buffer != 0 && t.padded == 0 && !isFault(err) {
			buffer := (*C.GstGLMemoryPBO)(unsafe.Pointer(memory)).pbo
			r.texture = false
			r.resource, err = p.dev.RegisterGLBuffer(uint32(buffer.id), device.ReadWrite)
		}
		switch {
		case err == nil:
			C.gstgpu_gl_set_registration(memory, p.gl.key, C.guintptr(cgo.NewHandle(r)))
		case !isFault(err) && !errors.Is(err, device.ErrNoInterop):
			// Drivers report a GL context that they cannot share with by many different codes, so any other failure counts
			// as that.
			err = fmt.Errorf("%w: %w", device.ErrNoInterop, err)
		}
		return err
	})
}

func isFault(err error) bool {
	return errors.Is(err, device.ErrOutOfMemory) || errors.Is(err, device.ErrLost)
}

// gstgpuUnregister runs before GStreamer deletes the GL objects.
//
//export gstgpuUnregister
func gstgpuUnregister(handle C.guintptr) {
	defer report.Guard(nil)
	defer cgo.Handle(handle).Delete()
	if r := valueOf[*registration](handle); r.resource != nil {
		if err := onGLThread(r.context, r.resource.Unregister); err != nil {
			report.Warnf(nil, "unregistering a GL memory: %v", err)
		}
	}
}

// copyGL queues one plane's copy. Mapping and unmapping order it with GL, so nothing waits for the device.
func (p *port) copyGL(r *registration, other device.Pointer, rows device.Rows) error {
	g := p.gl
	g.what, g.other, g.rows, g.err = r, other, rows, errInterrupted
	C.gstgpu_gl_run(r.context, C.guintptr(g.handle))
	return g.err
}

func (p *port) copyOnGLThread(g *glCopy) error {
	r, sync := g.what, p.syncMeta()
	if sync != nil && !p.write {
		C.gst_gl_sync_meta_wait(sync, r.context)
	}
	// Mapping the resource orders our stream with GL, but the vendors do not promise to order it with the stream that used
	// the resource last.
	if last := p.dev.WrapStream(r.last); r.last != 0 && r.last != p.stream.Handle() {
		if err := p.splice(&last, p.stream); err != nil {
			return err
		}
	}
	r.last = p.stream.Handle()
	if C.gstgpu_gl_begin(r.memory, gboolean(r.texture), p.mapFlags(), &g.mapping) == 0 {
		return errors.New("cannot map the buffer's GL memory: GST_DEBUG=gl*:3 shows why")
	}
	var err error
	switch {
	case !r.texture:
		err = p.copyGLBuffer(g)
	case p.write:
		err = r.resource.CopyFrom(p.stream, g.other, g.rows)
	default:
		err = r.resource.CopyTo(p.stream, g.other, g.rows)
	}
	C.gstgpu_gl_end(r.memory, gboolean(r.texture), &g.mapping)
	if sync != nil && p.write {
		C.gst_gl_sync_meta_set_sync_point(sync, r.context)
	}
	return err
}

func (p *port) copyGLBuffer(g *glCopy) error {
	address, size, err := g.what.resource.Map(p.stream)
	if err != nil {
		return err
	}
	if want := int(g.what.memory.size); size < want {
		err = fmt.Errorf("a GL pixel buffer has %d bytes, and its memory claims %d", size, want)
	} else {
		err = p.copyOnDevice(address, g.other, g.rows)
	}
	return errors.Join(err, g.what.resource.Unmap(p.stream))
}

func (glKind) leave(*port, *part) error { return nil }

func (glKind) pool(p *user, offered *C.GstBufferPool) (*C.GstBufferPool, error) {
	if offered != nil && C.gst_buffer_pool_is_active(offered) == 0 &&
		C.g_type_check_instance_is_a((*C.GTypeInstance)(unsafe.Pointer(offered)), C.gst_gl_buffer_pool_get_type()) != 0 {
		return retain(offered), nil
	}
	context, err := p.holder.Links().GL()
	if err != nil {
		return nil, err
	}
	return C.gst_gl_buffer_pool_new((*C.GstGLContext)(context)), nil
}
