package staging

import (
	"sync"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/device/internal/parallel"
)

// transfer is a parallel.Task whose items are pieces that each fit a slot: whole rows, or part of a long row.
type transfer struct {
	pool                   *Pool
	stream                 driver.Stream
	upload                 bool
	host                   []byte
	device                 driver.Pointer
	hostPitch, devicePitch int
	bytes, count           int

	rowsPerPiece, piecesPerRow int
	failed                     atomic.Bool
	err                        error // written by whoever sets failed
}

var transfers = sync.Pool{New: func() any { return new(transfer) }}

// Upload has read src on return. The last DMAs may still be queued.
func (p *Pool) Upload(s driver.Stream, dst driver.Pointer, src []byte, r driver.Rows) error {
	t, _ := transfers.Get().(*transfer)
	*t = transfer{stream: s, upload: true, host: src, device: dst, hostPitch: r.SrcPitch, devicePitch: r.DstPitch}
	return t.run(p, r)
}

// Download has filled dst on return.
func (p *Pool) Download(s driver.Stream, dst []byte, src driver.Pointer, r driver.Rows) error {
	t, _ := transfers.Get().(*transfer)
	*t = transfer{stream: s, host: dst, device: src, hostPitch: r.DstPitch, devicePitch: r.SrcPitch}
	return t.run(p, r)
}

func (t *transfer) run(p *Pool, r driver.Rows) error {
	size := p.tuning.SlotBytes
	t.pool, t.bytes, t.count = p, r.Bytes, r.Count
	t.rowsPerPiece, t.piecesPerRow = max(1, size/r.Bytes), (r.Bytes+size-1)/size
	parallel.Run(t, (r.Count+t.rowsPerPiece-1)/t.rowsPerPiece*t.piecesPerRow, p.tuning.Threads)
	err := t.err
	t.host = nil
	transfers.Put(t)
	return err
}

func (t *transfer) Do(item int) {
	if t.failed.Load() {
		return
	}
	if err := t.piece(item); err != nil && !t.failed.Swap(true) {
		t.err = err
	}
}

func (t *transfer) piece(item int) error {
	p := t.pool
	y, x := item/t.piecesPerRow*t.rowsPerPiece, item%t.piecesPerRow*p.tuning.SlotBytes
	bytes, count := min(t.bytes-x, p.tuning.SlotBytes), min(t.count-y, t.rowsPerPiece)
	host, device := t.host[y*t.hostPitch+x:], t.device+driver.Pointer(y*t.devicePitch+x)
	rows := func(dstPitch, srcPitch int) driver.Rows {
		return driver.Rows{Bytes: bytes, Count: count, DstPitch: dstPitch, SrcPitch: srcPitch}.Merged()
	}

	s, err := p.acquire(t.stream)
	if err != nil {
		return err
	}
	s.user = t.stream
	if t.upload {
		driver.CopyRows(s.bytes, host, rows(bytes, t.hostPitch))
		err = p.drv.Upload(t.stream, device, s.bytes, rows(t.devicePitch, bytes))
	} else {
		err = p.drv.Download(t.stream, s.bytes, device, rows(bytes, t.devicePitch))
	}
	if err == nil {
		if err = p.drv.Record(t.stream, s.read); err != nil {
			p.discard(s) // Nothing would tell when the DMA has finished with it.
			return err
		}
	}
	if err == nil && !t.upload {
		if err = p.drv.Sync(s.read); err == nil {
			driver.CopyRows(host, s.bytes, rows(t.hostPitch, bytes))
		}
	}
	p.release(s)
	return err
}
