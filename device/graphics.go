package device

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/stats"
)

// Access says what the device will do to a GL object.
type Access uint32

// The kinds of access.
const (
	ReadWrite Access = iota
	ReadOnly
	// WriteDiscard promises to overwrite all of it.
	WriteDiscard
)

// GraphicsResource is a GL buffer or texture that the device can reach. Call its methods, and those that register
// one, on a thread where the GL context is current. The caller keeps that context and the object alive.
type GraphicsResource struct {
	dev    *Device
	gl     driver.Graphics
	handle driver.Resource

	mu     sync.Mutex
	mapped bool
	closed bool
}

// RegisterGLBuffer registers a buffer object. Registering is slow, so keep the result as long as the buffer.
// The error is [ErrNoInterop] on the CPU device, and for GL that runs in software or on another GPU.
func (d *Device) RegisterGLBuffer(buffer uint32, a Access) (*GraphicsResource, error) {
	return d.register(func(gl driver.Graphics) (driver.Resource, error) {
		return gl.RegisterBuffer(buffer, driver.Access(a))
	})
}

// RegisterGLTexture is RegisterGLBuffer for a texture of a target such as GL_TEXTURE_2D, with 1, 2 or 4 channels.
// A texture has no address: use [GraphicsResource.CopyTo] and [GraphicsResource.CopyFrom].
func (d *Device) RegisterGLTexture(texture, target uint32, a Access) (*GraphicsResource, error) {
	return d.register(func(gl driver.Graphics) (driver.Resource, error) {
		return gl.RegisterTexture(texture, target, driver.Access(a))
	})
}

func (d *Device) register(native func(driver.Graphics) (driver.Resource, error)) (*GraphicsResource, error) {
	gl, ok := d.drv.(driver.Graphics)
	if !ok {
		return nil, fmt.Errorf("%w on the %s back end", ErrNoInterop, d.info.Backend)
	}
	handle, err := create(d, func() (driver.Resource, error) { return native(gl) })
	if err != nil {
		return nil, err
	}
	stats.GLRegistrations.Add(1)
	stats.GLResources.Add(1)
	return &GraphicsResource{dev: d, gl: gl, handle: handle}, nil
}

// Map takes a buffer from GL and gives its address and size. Later work on s follows earlier GL commands.
func (g *GraphicsResource) Map(s *Stream) (Pointer, int, error) {
	if err := g.setMapped(s, true); err != nil {
		return 0, 0, err
	}
	p, size, err := g.gl.Mapped(g.handle)
	if err != nil {
		return 0, 0, errors.Join(err, g.Unmap(s))
	}
	return Pointer(p), size, nil
}

// Unmap gives the buffer back. Later GL commands follow earlier work on s.
func (g *GraphicsResource) Unmap(s *Stream) error { return g.setMapped(s, false) }

func (g *GraphicsResource) setMapped(s *Stream, mapped bool) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.closed:
		return errClosed
	case g.mapped == mapped:
		return errors.New("a GL resource must be mapped and unmapped in turn")
	case mapped:
		err := g.gl.Map(s.handle, g.handle)
		g.mapped = err == nil
		return err
	default:
		g.mapped = false
		return g.gl.Unmap(s.handle, g.handle)
	}
}

// CopyTo maps a texture, queues a copy of its first rows to dst and unmaps it. r.SrcPitch is ignored.
func (g *GraphicsResource) CopyTo(s *Stream, dst Pointer, r Rows) error {
	r.SrcPitch = r.DstPitch
	return g.copyTexture(s, r, func() error {
		return g.gl.ReadTexture(s.handle, driver.Pointer(dst), g.handle, driver.Rows(r))
	})
}

// CopyFrom maps a texture, queues a copy from src to its first rows and unmaps it. r.DstPitch is ignored.
func (g *GraphicsResource) CopyFrom(s *Stream, src Pointer, r Rows) error {
	r.DstPitch = r.SrcPitch
	return g.copyTexture(s, r, func() error {
		return g.gl.WriteTexture(s.handle, g.handle, driver.Pointer(src), driver.Rows(r))
	})
}

func (g *GraphicsResource) copyTexture(s *Stream, r Rows, queue func() error) error {
	if rows, err := r.check(unbounded, unbounded); rows.Count == 0 {
		return err
	}
	if err := g.setMapped(s, true); err != nil {
		return err
	}
	return errors.Join(queue(), g.Unmap(s))
}

// Unregister unmaps the resource if need be, and frees it. A second call does nothing.
func (g *GraphicsResource) Unregister() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil
	}
	g.closed = true
	var err error
	if g.mapped {
		err = g.gl.Unmap(0, g.handle)
	}
	stats.GLResources.Add(-1)
	return errors.Join(err, g.gl.Unregister(g.handle), g.dev.drop())
}
