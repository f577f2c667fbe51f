package hsa

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

const (
	// A GPU has few hardware queues and slows down when they are overbooked, so streams share them. That
	// cannot deadlock, since a stream waits only for work that is queued already.
	maxQueues         = 4
	preferredRingSize = 1024
	kernargSlots      = 128
	kernargSlotSize   = 4096 + hiddenArgsSize
	handoffCount      = 32
	countdownStart    = 1 << 62
	copyGrace         = 5 * time.Second
)

// queue is what a stream handle points to. It is in native memory and holds no Go pointer, so every Go runtime
// in the process can drive it. Its layout can therefore only grow at the end.
//
// Every packet waits for the one before it. Packets whose completion matters are "counted": each gets the next serial
// number, its "ticket", and lowers the signal countdown by one when it completes. The countdown alone therefore says how
// far the queue has come.
type queue struct {
	lock      spinLock
	failure   atomic.Uint32 // a status
	failedAt  atomic.Int64  // Unix nanoseconds
	ring      *ring
	kernargs  uintptr
	countdown signal
	alive     signal       // 1 until the queue fails
	issued    atomic.Int64 // the latest ticket
	handed    int64        // how many handoffs were taken
	handoffs  [handoffCount]handoff
}

// handoff is a pair of signals that orders a queue against a copy engine or another queue.
type handoff struct {
	ready, finished signal
	ticket          int64 // once this is reached, the signals can be used again
}

func queueAt(s driver.Stream) *queue { return (*queue)(dl.Pointer(uintptr(s))) }

func (q *queue) handle() driver.Stream { return driver.Stream(uintptr(unsafe.Pointer(q))) }

func (r *ring) address() uintptr { return uintptr(unsafe.Pointer(r)) }

// spinLock is a lock that needs no Go runtime of its own. It is never held while the host waits for the GPU.
type spinLock struct{ held atomic.Bool }

func (l *spinLock) Lock() {
	for tries := 0; !l.held.CompareAndSwap(false, true); tries++ {
		pause(tries)
	}
}

func (l *spinLock) Unlock() { l.held.Store(false) }

func pause(tries int) {
	if tries < 16 {
		runtime.Gosched()
	} else {
		time.Sleep(time.Duration(min(tries, 1000)) * time.Microsecond)
	}
}

// queueSet is the queues that this Go runtime made. They last as long as the process.
type queueSet struct {
	mu      sync.Mutex
	streams int
	queues  [maxQueues]atomic.Pointer[queue]
}

func (s *queueSet) all(yield func(*queue) bool) {
	for i := range s.queues {
		if q := s.queues[i].Load(); q != nil && !yield(q) {
			return
		}
	}
}

func (d *device) NewStream() (driver.Stream, error) {
	d.queues.mu.Lock()
	defer d.queues.mu.Unlock()
	slot := &d.queues.queues[d.queues.streams%maxQueues]
	if slot.Load() == nil {
		q, err := d.newQueue()
		if err != nil {
			return 0, err
		}
		slot.Store(q)
	}
	d.queues.streams++
	return slot.Load().handle(), nil
}

func (*device) FreeStream(driver.Stream) error { return nil }

func (d *device) newQueue() (*queue, error) {
	const slotBytes = kernargSlots * kernargSlotSize
	block, err := d.allocateIn(d.kernargs, slotBytes+int(unsafe.Sizeof(queue{})))
	if err != nil {
		return nil, err
	}
	q := queueAt(driver.Stream(block + slotBytes))
	clear(dl.Bytes(block+slotBytes, int(unsafe.Sizeof(queue{}))))
	q.kernargs = block
	var made []signal
	create := func(s *signal, value int64) {
		if err == nil {
			if err = d.call(d.signalCreate, uintptr(value), 0, 0, uintptr(unsafe.Pointer(s))); err == nil {
				made = append(made, *s)
			}
		}
	}
	create(&q.countdown, countdownStart)
	create(&q.alive, 1)
	for i := range q.handoffs {
		create(&q.handoffs[i].ready, 0)
		create(&q.handoffs[i].finished, 0)
	}
	if err == nil {
		const unknown = math.MaxUint32 // segment sizes
		err = d.call(d.queueCreate, uintptr(d.gpu), uintptr(d.ringSize), queueMulti, d.queueFailed, uintptr(q.handle()),
			unknown, unknown, uintptr(unsafe.Pointer(&q.ring)))
	}
	if err != nil {
		for _, s := range made {
			err = errors.Join(err, d.call(d.signalDestroy, uintptr(s)))
		}
		return nil, errors.Join(err, d.call(d.free, block))
	}
	return q, nil
}

// fail releases all that waits for a queue that has stopped: threads, other queues and copy engines.
func (q *queue) fail(l *library, cause status) {
	q.failedAt.CompareAndSwap(0, time.Now().UnixNano())
	q.failure.CompareAndSwap(success, uint32(cause))
	l.store(q.alive, 0)
	for i := range q.handoffs {
		l.store(q.handoffs[i].ready, 0)
	}
	l.store(q.countdown, countdownStart/2)
}

// lost gives an error once q or any of our queues has failed, since work on one may depend on another's.
func (d *device) lost(q *queue) error {
	cause := q.failure.Load()
	for other := range d.queues.all {
		cause = max(cause, other.failure.Load())
	}
	if cause == success {
		return nil
	}
	return fmt.Errorf("%w: %s: restart the process", driver.ErrLost, d.describe(status(cause)))
}

// limit is what the countdown is below once a ticket's packet is complete.
func limit(ticket int64) int64 { return countdownStart - ticket + 1 }

func (d *device) reached(q *queue, ticket int64) bool { return d.load(q.countdown) < limit(ticket) }

// sleepUntil waits on the host for a ticket.
func (d *device) sleepUntil(q *queue, ticket int64) error {
	for ticket > 0 && !d.await(q.countdown, limit(ticket)) {
		// A copy that fails says so only by a negative signal, for which the queue would wait for ever.
		for i := range q.handoffs {
			if d.load(q.handoffs[i].finished) < 0 {
				q.fail(d.library, exception)
			}
		}
	}
	return d.lost(q)
}

// drain waits until nothing that was queued so far can touch memory or code.
func (d *device) drain() {
	for q := range d.queues.all {
		if d.sleepUntil(q, q.issued.Load()) == nil || q.failure.Load() == success {
			continue
		}
		// The queue has stopped. Its copies may still be running, or may have stopped with it.
		for i := 0; i < handoffCount && time.Since(time.Unix(0, q.failedAt.Load())) < copyGrace; {
			if d.await(q.handoffs[i].finished, 1) {
				i++
			}
		}
	}
}

type packet interface {
	dispatchPacket | barrierPacket | barrierValuePacket
}

// submit writes a packet to the ring. The caller has locked the queue with room for it.
func submit[P packet](d *device, q *queue, kind, detail uint32, p *P) error {
	if err := d.lost(q); err != nil {
		return err
	}
	r := q.ring
	index := d.addWriteIndex.Fast(r.address(), 1)
	// The GPU takes the packet as soon as its header is valid, so that goes last.
	slot := r.base + index%uintptr(r.size)*packetSize
	copy(dl.Bytes(slot, packetSize)[4:], (*[packetSize]byte)(unsafe.Pointer(p))[4:])
	atomic.StoreUint32((*uint32)(dl.Pointer(slot)), kind|headerBarrier|headerAcquireAll|headerReleaseAll|detail<<16)
	d.store(r.doorbell, int64(index))
	return nil
}

// counted submits a packet whose completion signal is the countdown.
func counted[P packet](d *device, q *queue, kind, detail uint32, p *P) error {
	err := submit(d, q, kind, detail, p)
	if err == nil {
		q.issued.Add(1)
	}
	return err
}

// takeHandoff gives the least recently used handoff, with its signal ready set to 1. It stays in use until the queue's next
// counted packet completes.
func (d *device) takeHandoff(q *queue) (*handoff, error) {
	if err := d.lost(q); err != nil {
		return nil, err
	}
	h := &q.handoffs[q.handed%handoffCount]
	q.handed++
	h.ticket = q.issued.Load() + 1
	d.store(h.ready, 1)
	return h, nil
}
