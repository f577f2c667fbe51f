package gpumem

// #include "block.h"
import "C"

import (
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/device"
)

// This file orders the streams that use a block, and records as few events as it can.
//
// A block notes the stream of its last writer, and those of the readers since. If the next user is on the same stream,
// nothing more is needed. A user on another stream, or the host, needs an event, and records it on the noted stream at that
// moment. Such a late event also waits for whatever else that stream has been given meanwhile. So the block becomes
// "eager": the next frame's write or read records its event at once, which lets the streams overlap. The block stays eager
// for as long as someone waits for each frame's event.
//
// Plugins from other releases apply these rules to the same blocks, so the meaning of the fields cannot change.

// writer is the index of the last write in a block's uses.
const writer = 0

// timing says when a use's event is recorded.
type timing int

const (
	lazily timing = iota
	now
	// borrowed records at once, like now, and is for the application's streams. One of those may be destroyed and its
	// handle reused, so the handle is never compared or recorded on later.
	borrowed
)

// synchronous reports whether work is done by the time it is queued, so that no fence is needed.
func (b *block) synchronous() bool { return b.head.vendor == C.GST_GPU_VENDOR_CPU }

// acquire takes the block's spin lock, which all Go runtimes in the process can share without a call to C. It is never held
// while the host waits for the device.
func (b *block) acquire() {
	for !atomic.CompareAndSwapUint32((*uint32)(unsafe.Pointer(&b.lock)), 0, 1) {
		// Go runs a goroutine that wakes from a sleep ahead of the others. If the waiters only slept, they could occupy
		// every processor and starve the lock's holder. Gosched sends this one to the back of the run queue.
		runtime.Gosched()
		time.Sleep(time.Microsecond)
	}
}

func (b *block) unlock() { atomic.StoreUint32((*uint32)(unsafe.Pointer(&b.lock)), 0) }

func isOnStream(u *C.GstGpuUse, s *device.Stream) bool {
	return u.state != C.GSTGPU_USE_NONE && u.borrowed == 0 && device.StreamHandle(u.stream) == s.Handle()
}

// conflicts gives the uses that an access which is about to be made must follow.
func (b *block) conflicts(write bool) []C.GstGpuUse {
	if write {
		b.eager_read = 0 // settle sets it again if this write has to wait for a reader
		return b.uses[:]
	}
	return b.uses[:writer+1]
}

// settle gives the event of use i, and records it if that has not been done yet. It also makes the block eager for that
// kind of use, since someone needs the event.
func (b *block) settle(d *device.Device, i int) (device.Event, error) {
	u := &b.uses[i]
	e := d.WrapEvent(device.EventHandle(u.event))
	if i == writer {
		b.eager_write = 1
	} else {
		b.eager_read = 1
	}
	if u.state != C.GSTGPU_USE_NOTED {
		return e, nil
	}
	s := d.WrapStream(device.StreamHandle(u.stream))
	err := s.Record(&e)
	if err == nil {
		u.state = C.GSTGPU_USE_RECORDED
	}
	return e, err
}

// follow makes s wait for use i.
func (b *block) follow(s *device.Stream, i int) error {
	e, err := b.settle(s.Device(), i)
	if err != nil {
		return err
	}
	return s.Wait(&e)
}

// order makes s wait until the block may be read or written. The caller then queues its work, and calls note.
func (b *block) order(s *device.Stream, write bool) error {
	if b.synchronous() {
		return nil
	}
	b.acquire()
	defer b.unlock()
	followsWriter := false
	for i := range b.uses {
		followsWriter = followsWriter || isOnStream(&b.uses[i], s)
	}
	for i := range b.conflicts(write) {
		u := &b.uses[i]
		if u.state == C.GSTGPU_USE_NONE || isOnStream(u, s) || i == writer && followsWriter {
			continue
		}
		if err := b.follow(s, i); err != nil {
			return err
		}
	}
	return nil
}

// note makes s the block's last writer, or one of its readers. The caller has called order and queued its work.
func (b *block) note(s *device.Stream, write bool, when timing) error {
	if b.synchronous() {
		return nil
	}
	b.acquire()
	defer b.unlock()
	slot, eager := writer, b.eager_write
	if write {
		b.mirrored, b.eager_write = 0, 0
		for i := range b.uses {
			b.uses[i].state = C.GSTGPU_USE_NONE
		}
	} else {
		var err error
		if slot, err = b.readerSlot(s); err != nil {
			return err
		}
		eager = b.eager_read
	}
	u := &b.uses[slot]
	u.stream, u.state, u.borrowed = C.guintptr(s.Handle()), C.GSTGPU_USE_NOTED, C.guint32(gboolean(when == borrowed))
	if when == lazily && eager == 0 {
		return nil
	}
	e := s.Device().WrapEvent(device.EventHandle(u.event))
	err := s.Record(&e)
	if err == nil || when == borrowed {
		u.state = C.GSTGPU_USE_RECORDED
	}
	return err
}

func (b *block) readerSlot(s *device.Stream) (int, error) {
	slot := -1
	for i := len(b.uses) - 1; i > writer; i-- {
		if isOnStream(&b.uses[i], s) {
			return i, nil
		}
		if b.uses[i].state == C.GSTGPU_USE_NONE {
			slot = i
		}
	}
	if slot >= 0 {
		return slot, nil
	}
	// Every slot is taken. s waits for the reader in the last slot and replaces it, so whoever waits for s waits for both.
	return len(b.uses) - 1, b.follow(s, len(b.uses)-1)
}

// eventSet has a bit for each use.
type eventSet uint8

// pending records the events that an access must follow, and says which they are.
func (b *block) pending(d *device.Device, write bool) (eventSet, error) {
	b.acquire()
	defer b.unlock()
	var set eventSet
	for i := range b.conflicts(write) {
		if b.uses[i].state == C.GSTGPU_USE_NONE {
			continue
		}
		if _, err := b.settle(d, i); err != nil {
			return 0, err
		}
		set |= 1 << i
	}
	return set, nil
}

// await sleeps until the host may read or write the block.
func (b *block) await(d *device.Device, write bool) error {
	set, err := b.pending(d, write)
	for i := 0; err == nil && i < len(b.uses); i++ {
		if set&(1<<i) != 0 {
			e := d.WrapEvent(device.EventHandle(b.uses[i].event))
			err = e.Sync()
		}
	}
	return err
}

// setMirrored says whether the host's copy is up to date, and gives the earlier answer.
func (b *block) setMirrored(fresh bool) (was bool) {
	b.acquire()
	defer b.unlock()
	was, b.mirrored = b.mirrored != 0, C.guint32(gboolean(fresh))
	return was
}
