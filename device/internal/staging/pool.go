// Package staging moves pageable memory to and from a GPU through pinned slots. Several threads each copy a piece
// and queue its DMA, so the host's copies overlap one another and the transfers.
package staging

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/gstgpu/gstgpu/device/internal/driver"
)

// Tuning sizes a pool.
type Tuning struct {
	// SlotBytes is the size of a piece: large against the cost of a driver call, small against a frame.
	SlotBytes int
	// Slots bounds the pinned memory, however many streams there are.
	Slots int
	// Threads bounds the threads of one transfer. Beyond a few, they mostly wait for memory and for each other, which
	// costs far more processor time than it saves wall time.
	Threads int
}

// Pool is the staging memory of one device. It grows on demand.
type Pool struct {
	drv    driver.Device
	tuning Tuning
	rush   rush

	mu       sync.Mutex
	returned sync.Cond
	idle     []*slot // in the order of their DMAs, which may still be running
	count    int
}

type slot struct {
	bytes []byte
	read  driver.Event  // the end of its last DMA
	user  driver.Stream // that DMA's stream
}

// New gives an empty pool.
func New(drv driver.Device) *Pool {
	return NewTuned(drv, Tuning{SlotBytes: 1 << 20, Slots: 64, Threads: min(4, runtime.GOMAXPROCS(0))})
}

// NewTuned is New with other sizes.
func NewTuned(drv driver.Device, t Tuning) *Pool {
	p := &Pool{drv: drv, tuning: t}
	p.returned.L = &p.mu
	return p
}

// acquire gives a slot that no DMA uses. A thread holds one at a time, so waiting for one cannot deadlock.
func (p *Pool) acquire(t *transfer) (*slot, error) {
	s, mayGrow := p.oldest()
	if s != nil {
		done, err := t.done(s.read)
		if done {
			return s, nil
		}
		if err != nil {
			p.release(s)
			return nil, err
		}
		mayGrow = p.reserve(s.user == t.stream)
	}
	if mayGrow {
		fresh, err := p.grow()
		if s == nil {
			return fresh, err
		}
		if err == nil {
			// The busy slot goes to the back of the queue. Otherwise one stalled stream's slot would stay at the front, and
			// be the first that everyone tries.
			p.release(s)
			return fresh, nil
		}
		if !errors.Is(err, driver.ErrOutOfMemory) {
			p.release(s)
			return nil, err
		}
	}
	if err := p.drv.Sync(s.read); err != nil {
		p.release(s)
		return nil, err
	}
	return s, nil
}

// oldest takes the slot likeliest to be free, or else reserves room for a new one.
func (p *Pool) oldest() (s *slot, reserved bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) == 0 {
		if p.count < p.tuning.Slots {
			p.count++
			return nil, true
		}
		p.returned.Wait()
	}
	s = p.idle[0]
	p.idle = slices.Delete(p.idle, 0, 1)
	return s, false
}

// reserve reports whether the pool may grow by one slot instead of waiting for a busy one, and if so counts that slot.
// ownStream says that the busy slot was last used by the caller's own stream. That stream is then merely ahead of the GPU,
// so the pool grows only to two slots for each thread, which is enough to keep the GPU fed.
func (p *Pool) reserve(ownStream bool) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.count == p.tuning.Slots || ownStream && p.count >= 2*p.tuning.Threads {
		return false
	}
	p.count++
	return true
}

// grow makes the slot that was reserved, or gives up the reservation.
func (p *Pool) grow() (*slot, error) {
	bytes, err := p.drv.AllocHost(p.tuning.SlotBytes)
	if err == nil {
		var read driver.Event
		if read, err = p.drv.NewEvent(); err == nil {
			return &slot{bytes: bytes, read: read}, nil
		}
		err = errors.Join(err, p.drv.FreeHost(bytes))
	}
	p.shrink()
	return nil, err
}

// discard frees a slot after a failure, which is already being reported.
func (p *Pool) discard(s *slot) {
	_, _ = p.drv.FreeHost(s.bytes), p.drv.FreeEvent(s.read)
	p.shrink()
}

func (p *Pool) shrink() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count--
	p.returned.Signal()
}

func (p *Pool) release(s *slot) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, s)
	p.returned.Signal()
}

// Free frees the slots that no transfer holds. The pool can be used meanwhile, and afterwards.
func (p *Pool) Free() (err error) {
	p.mu.Lock()
	idle := p.idle
	p.idle, p.count = nil, p.count-len(idle)
	p.returned.Broadcast()
	p.mu.Unlock()
	for _, s := range idle {
		err = cmp.Or(err, p.drv.Sync(s.read), p.drv.FreeHost(s.bytes), p.drv.FreeEvent(s.read))
	}
	return err
}
