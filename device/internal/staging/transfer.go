package staging

import (
	"sync"
	"sync/atomic"
	"time"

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
	pieceBytes                 int // of one row
	driverTurn                 sync.Mutex
	failed                     atomic.Bool
	err                        error // written by whoever sets failed
}

const (
	// worthThreads is the size from which waking threads saves more time than it costs. A 1080p NV12 frame is under it.
	worthThreads = 3 << 20
	// worthThreadsInARush is that size for a stream in a rush (see rush.go), where the threads are awake already.
	worthThreadsInARush = 1 << 20
)

// takeTurn locks driverTurn, and spins briefly before it blocks. That keeps a transfer's threads from meeting in the
// driver's own lock, where they would sleep for far longer than a call takes.
func (t *transfer) takeTurn() {
	for start := time.Now(); time.Since(start) < 100*time.Microsecond; {
		if t.driverTurn.TryLock() {
			return
		}
	}
	t.driverTurn.Lock()
}

func (t *transfer) done(e driver.Event) (bool, error) {
	t.takeTurn()
	defer t.driverTurn.Unlock()
	return t.pool.drv.Done(e)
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
	threads := 1
	if size := r.Bytes * r.Count; size >= worthThreadsInARush {
		if p.rush.begin(t.stream, time.Now()) || size >= worthThreads {
			threads = p.tuning.Threads
		}
		defer func() { p.rush.end(time.Now()) }()
	}
	t.pool, t.bytes, t.count = p, r.Bytes, r.Count
	if slot := p.tuning.SlotBytes; r.Count == 1 || r.Bytes > slot {
		t.rowsPerPiece, t.pieceBytes = 1, min(ceilDiv(share(r.Bytes, slot, threads), pieceUnit)*pieceUnit, slot)
	} else {
		t.rowsPerPiece, t.pieceBytes = share(r.Count, slot/r.Bytes, threads), r.Bytes
	}
	t.piecesPerRow = ceilDiv(r.Bytes, t.pieceBytes)
	parallel.Run(t, ceilDiv(r.Count, t.rowsPerPiece)*t.piecesPerRow, threads)
	err := t.err
	t.host = nil
	transfers.Put(t)
	return err
}

// pieceUnit keeps the pieces of a row as aligned as the row is.
const pieceUnit = 4096

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// share gives the size of the pieces to cut total into. It is at most limit, and chosen so that each thread gets about the
// same number of pieces.
func share(total, limit, threads int) int {
	return ceilDiv(total, ceilDiv(total, limit*threads)*threads)
}

func fill(slot, src []byte, r driver.Rows) {
	for y := range r.Count {
		fillRow(slot[y*r.DstPitch:][:r.Bytes], src[y*r.SrcPitch:][:r.Bytes])
	}
	fence()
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
	y, x := item/t.piecesPerRow*t.rowsPerPiece, item%t.piecesPerRow*t.pieceBytes
	bytes, count := min(t.bytes-x, t.pieceBytes), min(t.count-y, t.rowsPerPiece)
	host, device := t.host[y*t.hostPitch+x:], t.device+driver.Pointer(y*t.devicePitch+x)
	rows := func(dstPitch, srcPitch int) driver.Rows {
		return driver.Rows{Bytes: bytes, Count: count, DstPitch: dstPitch, SrcPitch: srcPitch}.Merged()
	}

	s, err := p.acquire(t)
	if err != nil {
		return err
	}
	s.user = t.stream
	if t.upload {
		fill(s.bytes, host, rows(bytes, t.hostPitch))
		t.takeTurn()
		err = p.drv.Upload(t.stream, device, s.bytes, rows(t.devicePitch, bytes))
	} else {
		t.takeTurn()
		err = p.drv.Download(t.stream, s.bytes, device, rows(bytes, t.devicePitch))
	}
	if err == nil {
		err = p.drv.Record(t.stream, s.read)
	}
	t.driverTurn.Unlock()
	if err != nil {
		p.discard(s) // Nothing would tell when a DMA has finished with it.
		return err
	}
	defer p.release(s)
	if t.upload {
		return nil
	}
	if err := p.drv.Sync(s.read); err != nil {
		return err
	}
	driver.CopyRows(host, s.bytes, rows(t.hostPitch, bytes))
	return nil
}
