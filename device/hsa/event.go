package hsa

import (
	"sync"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

// event is what an event handle points to: a queue, and one of its tickets (see [queue]). Like a queue, it is in native
// memory. Recording one costs no packet. A wait copies the ticket, so the event may then be recorded again or freed.
type event struct {
	lock   spinLock
	queue  driver.Stream // zero until it is recorded
	ticket int64
}

func eventAt(e driver.Event) *event { return (*event)(dl.Pointer(uintptr(e))) }

func (e *event) set(s driver.Stream, ticket int64) {
	e.lock.Lock()
	defer e.lock.Unlock()
	e.queue, e.ticket = s, ticket
}

func (e *event) get() (*queue, int64) {
	e.lock.Lock()
	defer e.lock.Unlock()
	return queueAt(e.queue), e.ticket
}

// eventSlab is the free list of events, which are allocated a page at a time. The pages are never freed.
type eventSlab struct {
	mu   sync.Mutex
	free []driver.Event
}

func (d *device) NewEvent() (driver.Event, error) {
	const page, size = 4096, unsafe.Sizeof(event{})
	s := &d.events
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.free) == 0 {
		address, err := d.allocateIn(d.kernargs, page)
		if err != nil {
			return 0, err
		}
		clear(dl.Bytes(address, page))
		for i := range page / size {
			s.free = append(s.free, driver.Event(address+i*size))
		}
	}
	e := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	return e, nil
}

func (d *device) FreeEvent(e driver.Event) error {
	eventAt(e).set(0, 0)
	d.events.mu.Lock()
	defer d.events.mu.Unlock()
	d.events.free = append(d.events.free, e)
	return nil
}

func (d *device) Record(s driver.Stream, e driver.Event) error {
	eventAt(e).set(s, queueAt(s).issued.Load())
	return d.lost(queueAt(s))
}

func (d *device) Done(e driver.Event) (bool, error) {
	q, ticket := eventAt(e).get()
	if q == nil {
		return true, nil
	}
	done := d.reached(q, ticket)
	err := d.lost(q)
	return done && err == nil, err
}

func (d *device) Sync(e driver.Event) error {
	q, ticket := eventAt(e).get()
	if q == nil {
		return nil
	}
	return d.sleepUntil(q, ticket)
}

func (d *device) Wait(s driver.Stream, e driver.Event) error {
	q := queueAt(s)
	source, ticket := eventAt(e).get()
	switch {
	case source == nil:
		return nil
	case source == q || d.reached(source, ticket):
		return d.lost(source)
	case !d.hasBarrierValue:
		return d.follow(q, source)
	}
	if err := d.lockWithRoom(q, needs{packets: 1}); err != nil {
		return err
	}
	defer q.lock.Unlock()
	wait := barrierValuePacket{watched: source.countdown, value: limit(ticket), mask: -1, condition: conditionLess, completion: q.countdown}
	return counted(d, q, packetVendor, vendorBarrierValue, &wait)
}

// follow holds q back until all that is queued on source is done, or source fails. It is for GPUs without the barrier-value
// packet. The standard barriers can wait only for a signal to be zero, so source is given a packet that lowers a handoff's
// signal to zero.
func (d *device) follow(q, source *queue) error {
	if err := d.lockBothWithRoom(q, needs{packets: 1, handoffs: 1}, source, needs{packets: 1}); err != nil {
		return err
	}
	defer q.lock.Unlock()
	defer source.lock.Unlock()
	h, err := d.takeHandoff(q)
	if err != nil {
		return err
	}
	if err := submit(d, source, packetBarrierAnd, 0, &barrierPacket{completion: h.ready}); err != nil {
		return err
	}
	return counted(d, q, packetBarrierOr, 0, &barrierPacket{after: [5]signal{h.ready, source.alive}, completion: q.countdown})
}
