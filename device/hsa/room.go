package hsa

// A queue has a fixed number of packets, argument slots and handoffs. Whoever finds too few waits for them with the
// queue unlocked, so that a stream that is far ahead of the GPU holds up nobody else.

// sparedHandoffs is how many handoffs are kept back from copies. However many copies are queued, one stream can then be
// made to wait for another without blocking the host.
const sparedHandoffs = 12

// needs is what a caller is about to take from a queue.
type needs struct {
	packets  uintptr
	handoffs int64
	kernargs bool
}

// shortage says what a queue lacks. It is zero if nothing.
type shortage struct {
	ticket int64 // whose completion frees what is needed
	ring   bool
}

// shortOf says what a queue lacks to meet n. The caller has locked the queue.
func (d *device) shortOf(q *queue, n needs) (s shortage) {
	if n.kernargs {
		s.ticket = max(q.issued.Load()+1-kernargSlots, 0)
	}
	if n.handoffs > 0 { // They come free in the order in which they were taken.
		s.ticket = max(s.ticket, q.handoffs[(q.handed+n.handoffs-1)%handoffCount].ticket)
	}
	if s.ticket > 0 && d.reached(q, s.ticket) {
		s.ticket = 0
	}
	address := q.ring.address()
	s.ring = d.addWriteIndex.Fast(address, 0)+n.packets-d.loadReadIndex.Fast(address) > uintptr(q.ring.size)
	return s
}

// outwait waits a while for a shortage to end. The caller holds no lock.
func (d *device) outwait(q *queue, s shortage, tries int) error {
	if err := d.lost(q); err != nil { // After a failure a handoff's ticket may never be issued.
		return err
	}
	if s.ring {
		pause(tries)
	}
	return d.sleepUntil(q, s.ticket)
}

// lockWithRoom locks a queue once it has what is needed. After an error it is not locked.
func (d *device) lockWithRoom(q *queue, n needs) error {
	for tries := 0; ; tries++ {
		q.lock.Lock()
		s := d.shortOf(q, n)
		if s == (shortage{}) {
			return nil
		}
		q.lock.Unlock()
		if err := d.outwait(q, s, tries); err != nil {
			return err
		}
	}
}

// lockBothWithRoom is lockWithRoom for two queues, which it locks in one order whoever asks.
func (d *device) lockBothWithRoom(a *queue, ofA needs, b *queue, ofB needs) error {
	if a.handle() > b.handle() {
		a, ofA, b, ofB = b, ofB, a, ofA
	}
	for tries := 0; ; tries++ {
		if err := d.lockWithRoom(a, ofA); err != nil {
			return err
		}
		b.lock.Lock()
		s := d.shortOf(b, ofB)
		if s == (shortage{}) {
			return nil
		}
		b.lock.Unlock()
		a.lock.Unlock()
		if err := d.outwait(b, s, tries); err != nil {
			return err
		}
	}
}
