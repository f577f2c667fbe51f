package cudalike

import (
	"runtime"
	"structs"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

// Memcpy2D is CUDA_MEMCPY2D.
type Memcpy2D struct {
	_             structs.HostLayout
	Src, Dst      Side
	Width, Height uintptr
}

// Side is the source or the destination half of a Memcpy2D.
type Side struct {
	_                   structs.HostLayout
	X, Y                uintptr
	Kind                uint32
	Host, Device, Array uintptr
	Pitch               uintptr
}

func onHost(b []byte) Side           { return Side{Kind: MemoryHost, Host: dl.Address(b)} }
func onDevice(p driver.Pointer) Side { return Side{Kind: MemoryDevice, Device: uintptr(p)} }

func (d *Device) copy2D(stream driver.Stream, dst, src Side, r driver.Rows) error {
	dst.Pitch, src.Pitch = uintptr(max(r.DstPitch, r.Bytes)), uintptr(max(r.SrcPitch, r.Bytes))
	if d.API.Spell2D != nil {
		f, args := d.API.Spell2D(Memcpy2D{Src: src, Dst: dst, Width: uintptr(r.Bytes), Height: uintptr(r.Count)}, stream)
		return d.Call(f, args[:]...)
	}
	s := getScratch()
	defer scratches.Put(s)
	s.copy = Memcpy2D{Src: src, Dst: dst, Width: uintptr(r.Bytes), Height: uintptr(r.Count)}
	return d.callWith(s, d.API.Memcpy2DAsync, address(&s.copy), uintptr(stream))
}

// Upload implements driver.Device.
func (d *Device) Upload(s driver.Stream, dst driver.Pointer, src []byte, r driver.Rows) error {
	defer runtime.KeepAlive(src)
	if r.Count == 1 {
		return d.Call(d.API.MemcpyHtoDAsync, uintptr(dst), dl.Address(src), uintptr(r.Bytes), uintptr(s))
	}
	return d.copy2D(s, onDevice(dst), onHost(src), r)
}

// Download implements driver.Device.
func (d *Device) Download(s driver.Stream, dst []byte, src driver.Pointer, r driver.Rows) error {
	defer runtime.KeepAlive(dst)
	if r.Count == 1 {
		return d.Call(d.API.MemcpyDtoHAsync, dl.Address(dst), uintptr(src), uintptr(r.Bytes), uintptr(s))
	}
	return d.copy2D(s, onHost(dst), onDevice(src), r)
}

// Copy implements driver.Device.
func (d *Device) Copy(s driver.Stream, dst, src driver.Pointer, r driver.Rows) error {
	if r.Count == 1 {
		return d.Call(d.API.MemcpyDtoDAsync, uintptr(dst), uintptr(src), uintptr(r.Bytes), uintptr(s))
	}
	return d.copy2D(s, onDevice(dst), onDevice(src), r)
}
