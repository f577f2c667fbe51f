package convert

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gstgpu/gstgpu/device"
)

// queue puts a runner's launches on streams. It keeps them in order when the stream changes, so that all of them can
// share one list of layers and one canvas.
type queue struct {
	device       *device.Device
	list, canvas *device.Buffer
	// masks are the labels' masks that have already been uploaded, and masksIn is the buffer that they went to.
	masks   []placedMask
	masksIn *device.Buffer
	tables  []uploadedTable

	// busy says that work may be running. It is on stream, and event marks its end if marked is set.
	busy, marked bool
	stream       device.StreamHandle
	event        *device.Event
}

// reserve makes room for what the launches keep in device memory.
func (q *queue) reserve(ls *launches) error {
	return cmp.Or(q.grow(&q.list, ls.listBytes, 2*ls.listBytes), q.grow(&q.canvas, ls.canvasBytes, ls.canvasBytes+ls.canvasBytes/8))
}

func (q *queue) grow(buffer **device.Buffer, needed, size int) error {
	old := *buffer
	if needed == 0 || old != nil && old.Size() >= needed {
		return nil
	}
	larger, err := q.device.Alloc(size)
	if err != nil {
		return err
	}
	*buffer = larger
	return q.release(old)
}

func (q *queue) release(b *device.Buffer) error {
	if b == nil {
		return nil
	}
	if err := q.drain(); err != nil {
		return errors.Join(err, b.Free())
	}
	return b.Release(nil)
}

func (q *queue) run(s *device.Stream, ls *launches) (err error) {
	if q.busy && (q.marked || s.Handle() != q.stream) {
		if err = q.mark(); err == nil {
			err = s.Wait(q.event)
		}
		if err != nil {
			return err
		}
	}
	q.busy, q.marked, q.stream = true, false, s.Handle()
	err = q.launch(s, ls)
	if s.Borrowed() {
		// A borrowed stream may have been destroyed by the time that its work must be waited for, so the event is recorded now.
		err = cmp.Or(err, q.mark())
		q.busy = q.marked
	}
	return err
}

func (q *queue) launch(s *device.Stream, ls *launches) error {
	if err := q.bindTables(s, ls.tables); err != nil {
		return err
	}
	if err := q.uploadList(s, ls); err != nil {
		return err
	}
	for i := range ls.all {
		l := &ls.all[i]
		if len(ls.list) > 0 {
			l.list.layers = q.list.Pointer()
		}
		if ls.canvasBytes > 0 {
			l.list.group.canvas = q.canvas.Pointer()
		}
		if err := s.Launch(l.kernel, l.spec); err != nil {
			return err
		}
	}
	return nil
}

// uploadList sends the layers, whose frames change each time, and those masks that are new or have moved.
func (q *queue) uploadList(s *device.Stream, ls *launches) error {
	if len(ls.list) == 0 {
		return nil
	}
	held := q.masks
	if q.masks = nil; q.masksIn != q.list {
		held = nil
	}
	for _, m := range ls.masks {
		if slices.Contains(held, m) {
			continue
		}
		size := m.mask.Rect.Size()
		rows := device.Rows{Bytes: size.X, Count: size.Y, DstPitch: size.X, SrcPitch: m.mask.Stride}
		if err := s.Upload(q.list.Pointer()+device.Pointer(m.offset), m.mask.Pix, rows); err != nil {
			return err
		}
	}
	q.masks, q.masksIn = ls.masks, q.list
	return s.Upload(q.list.Pointer(), ls.list, device.Rows{Bytes: len(ls.list), Count: 1})
}

// mark makes the event stand for the end of the queued work.
func (q *queue) mark() (err error) {
	if q.marked {
		return nil
	}
	if q.event == nil {
		if q.event, err = q.device.NewEvent(); err != nil {
			return err
		}
	}
	s := q.device.WrapStream(q.stream)
	err = s.Record(q.event)
	q.marked = err == nil
	return err
}

// drain waits for the queued work, and for no other stream's.
func (q *queue) drain() error {
	if !q.busy {
		return nil
	}
	q.busy = false
	if q.marked {
		return q.event.Sync()
	}
	s := q.device.WrapStream(q.stream)
	return s.Sync()
}

func (q *queue) close() error {
	errs := []error{q.release(q.list), q.release(q.canvas), q.releaseTables(), q.drain()}
	if q.event != nil {
		errs = append(errs, q.event.Close())
	}
	*q = queue{device: q.device}
	return errors.Join(errs...)
}
