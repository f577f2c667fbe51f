package device

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/stats"
)

// Rows describes a copy of Count rows of Bytes bytes. A pitch is the distance from one row to the next, and is
// ignored for a single row. Bytes between rows are not touched.
type Rows struct{ Bytes, Count, DstPitch, SrcPitch int }

// unbounded stands in for the size of the device's side of a copy, since a Pointer does not say how large its memory is.
const unbounded = math.MaxInt

// check gives the rows as a back end wants them, or none for an empty copy.
func (r Rows) check(dstSize, srcSize int) (driver.Rows, error) {
	if r.Bytes < 0 || r.Count < 0 || r.Count > 1 && min(r.DstPitch, r.SrcPitch) < r.Bytes {
		return driver.Rows{}, fmt.Errorf("cannot copy %+v: sizes must not be negative, nor a pitch less than a row", r)
	}
	if r.Bytes == 0 || r.Count == 0 {
		return driver.Rows{}, nil
	}
	if !r.fits(dstSize, r.DstPitch) || !r.fits(srcSize, r.SrcPitch) {
		return driver.Rows{}, fmt.Errorf("cannot copy %+v: the rows leave the %d bytes given", r, min(dstSize, srcSize))
	}
	return driver.Rows(r).Merged(), nil
}

func (r Rows) fits(size, pitch int) bool {
	return r.Bytes <= size && (r.Count == 1 || r.Count-1 <= (size-r.Bytes)/pitch)
}

// Upload queues a copy from any host memory. The caller may reuse src on return.
func (s *Stream) Upload(dst Pointer, src []byte, r Rows) error {
	rows, err := r.check(unbounded, len(src))
	if rows.Count == 0 {
		return err
	}
	stats.HostCrossings.Add(1)
	switch {
	case s.dev.traits.HostMemory:
		return s.dev.drv.Upload(s.handle, driver.Pointer(dst), src, rows)
	case rows.Bytes*rows.Count <= s.dev.traits.Pageable:
		return s.uploadInline(driver.Pointer(dst), src, rows)
	default:
		return s.dev.staging.Upload(s.handle, driver.Pointer(dst), src, rows)
	}
}

var bounces = sync.Pool{New: func() any { return new([]byte) }}

// uploadInline uploads a small amount through a pageable copy of src. The driver reads pageable memory before it returns.
// If someone had pinned src itself, the driver would read it later, when the caller may have reused it.
func (s *Stream) uploadInline(dst driver.Pointer, src []byte, r driver.Rows) error {
	bounce, _ := bounces.Get().(*[]byte)
	defer bounces.Put(bounce)
	*bounce = slices.Grow((*bounce)[:0], r.Bytes*r.Count)[:r.Bytes*r.Count]
	driver.CopyRows(*bounce, src, driver.Rows{Bytes: r.Bytes, Count: r.Count, DstPitch: r.Bytes, SrcPitch: r.SrcPitch})
	r.SrcPitch = r.Bytes
	return s.dev.drv.Upload(s.handle, dst, *bounce, r.Merged())
}

// Download copies to any host memory after the work queued so far, and waits until dst is complete.
func (s *Stream) Download(dst []byte, src Pointer, r Rows) error {
	rows, err := r.check(len(dst), unbounded)
	if rows.Count == 0 {
		return err
	}
	stats.HostCrossings.Add(1)
	if s.dev.traits.HostMemory {
		return s.dev.drv.Download(s.handle, dst, driver.Pointer(src), rows)
	}
	// A GPU driver would spin while it waits to fill pageable memory, so even small downloads are staged.
	return s.dev.staging.Download(s.handle, dst, driver.Pointer(src), rows)
}

// UploadPinned queues one DMA from part of a [HostBuffer], which must not change until the stream has done it.
func (s *Stream) UploadPinned(dst Pointer, src []byte, r Rows) error {
	rows, err := r.check(unbounded, len(src))
	if rows.Count == 0 {
		return err
	}
	stats.HostCrossings.Add(1)
	return s.dev.drv.Upload(s.handle, driver.Pointer(dst), src, rows)
}

// DownloadPinned queues one DMA to part of a [HostBuffer], and does not wait for it.
func (s *Stream) DownloadPinned(dst []byte, src Pointer, r Rows) error {
	rows, err := r.check(len(dst), unbounded)
	if rows.Count == 0 {
		return err
	}
	stats.HostCrossings.Add(1)
	return s.dev.drv.Download(s.handle, dst, driver.Pointer(src), rows)
}

// Copy queues a copy within the device. The two sides must not overlap.
func (s *Stream) Copy(dst, src Pointer, r Rows) error {
	rows, err := r.check(unbounded, unbounded)
	if rows.Count == 0 {
		return err
	}
	return s.dev.drv.Copy(s.handle, driver.Pointer(dst), driver.Pointer(src), rows)
}
