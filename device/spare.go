package device

import (
	"errors"
	"slices"
	"sync"

	"github.com/gstgpu/gstgpu/device/internal/driver"
)

// A GPU driver's calls that free memory or unload code wait for all work on the device, and other threads' calls
// may have to wait with them. So what is released is not freed: it becomes a spare, which the next request for the
// same thing takes over. Spares go back to the driver when there are too many, when memory runs out, and when the
// device closes. Only a block of exactly the size asked for is reused, so a memory checker still sees overruns.

type spareKind int

const (
	spareBuffer spareKind = iota
	sparePinned
	spareModule
	spareKinds
)

// spareLimits bounds each kind. Past a limit, the oldest spares go until half of it is left, so that the driver's
// waits come seldom.
var spareLimits = [spareKinds]struct{ count, bytes int }{
	spareBuffer: {count: 256, bytes: 256 << 20},
	sparePinned: {count: 64, bytes: 128 << 20},
	spareModule: {count: 64, bytes: 32 << 20},
}

// spare is a released buffer, pinned buffer or module.
type spare struct {
	kind    spareKind
	size    int
	pointer driver.Pointer
	pinned  []byte
	module  *loadedModule
	// unused is reached when queued work is done with the memory. It is zero if none was queued.
	unused driver.Event
}

// spareSet is the spares of a device. No driver call is made under its lock.
type spareSet struct {
	mu    sync.Mutex
	kinds [spareKinds][]spare // oldest first
	// evicted is closed when all that was handed to the background so far is freed. It is nil if nothing was.
	evicted chan struct{}
	failure error // of the background, which the next flush reports
}

// take removes the oldest spare of a kind that matches.
func (set *spareSet) take(kind spareKind, matches func(spare) bool) (spare, bool) {
	set.mu.Lock()
	defer set.mu.Unlock()
	i := slices.IndexFunc(set.kinds[kind], matches)
	if i < 0 {
		return spare{}, false
	}
	s := set.kinds[kind][i]
	set.kinds[kind] = slices.Delete(set.kinds[kind], i, i+1)
	return s, true
}

// keepAfter makes s a spare that can be reused once the work now on a stream, which may be nil, is done.
func (d *Device) keepAfter(s spare, after *Stream) error {
	if d.traits.HostMemory || after != nil && after.dev != d {
		return d.freeSpare(s)
	}
	if after != nil {
		e, err := reuse(d, &d.events, d.drv.NewEvent)
		if err == nil {
			s.unused = e
			err = d.drv.Record(after.handle, e)
		}
		if err != nil {
			return errors.Join(err, d.freeSpare(s))
		}
	}
	d.keep(s)
	return nil
}

// keep adds a spare, and has any that are then too many freed in the background.
func (d *Device) keep(s spare) {
	set, limit := &d.spares, spareLimits[s.kind]
	set.mu.Lock()
	defer set.mu.Unlock()
	set.kinds[s.kind] = append(set.kinds[s.kind], s)
	all, bytes := set.kinds[s.kind], 0
	for _, other := range all {
		bytes += other.size
	}
	if len(all) <= limit.count && bytes <= limit.bytes {
		return
	}
	n := 0
	for ; len(all)-n > limit.count/2 || bytes > limit.bytes/2; n++ {
		bytes -= all[n].size
	}
	set.kinds[s.kind] = slices.Clone(all[n:])
	earlier, done := set.evicted, make(chan struct{})
	set.evicted = done
	go func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		if err := d.freeSpares(all[:n]); err != nil {
			set.mu.Lock()
			defer set.mu.Unlock()
			set.failure = err
		}
	}()
}

// takeMemory gives a spare of exactly this size that no queued work uses, if there is one.
func (d *Device) takeMemory(kind spareKind, size int) (spare, bool) {
	s, ok := d.spares.take(kind, func(s spare) bool { return s.size == size })
	if !ok || s.unused == 0 {
		return s, ok
	}
	if done, _ := d.drv.Done(s.unused); !done { // After a failure, the allocation that follows reports it.
		d.keep(s) // It is now the newest, so a stalled stream's block does not hide the others.
		return spare{}, false
	}
	recycle(d, &d.events, s.unused)
	return s, true
}

// flushSpares frees every spare, waits for those that the background is freeing, and says whether there were any.
func (d *Device) flushSpares() (found bool, err error) {
	set := &d.spares
	set.mu.Lock()
	all, evicted := slices.Concat(set.kinds[:]...), set.evicted
	clear(set.kinds[:])
	set.mu.Unlock()

	err = d.freeSpares(all)
	if evicted != nil {
		<-evicted
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	if set.evicted == evicted {
		set.evicted = nil
	}
	err, set.failure = errors.Join(err, set.failure), nil
	return len(all) > 0 || evicted != nil, err
}

func (d *Device) freeSpares(all []spare) (err error) {
	for _, s := range all {
		err = errors.Join(err, d.freeSpare(s))
	}
	return err
}

// freeSpare gives a spare back to the driver, which waits for any work that uses it.
func (d *Device) freeSpare(s spare) (err error) {
	if s.unused != 0 {
		err = d.drv.FreeEvent(s.unused)
	}
	switch s.kind {
	case spareBuffer:
		return errors.Join(err, d.drv.Free(s.pointer, s.size))
	case sparePinned:
		return errors.Join(err, d.drv.FreeHost(s.pinned))
	default:
		return d.drv.Unload(s.module.handle)
	}
}

// withRoom calls native. If that runs out of memory, it frees the spares and calls native once more.
func withRoom[T any](d *Device, native func() (T, error)) (T, error) {
	made, err := native()
	if !errors.Is(err, ErrOutOfMemory) {
		return made, err
	}
	if found, flushErr := d.flushSpares(); !found || flushErr != nil {
		return made, errors.Join(err, flushErr)
	}
	return native()
}
