package flow

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// A kernel writes its totals straight into pinned memory. The streaming thread goes on, and checks for results each time it
// looks for the next output to make. It waits only at the end of a stream, when the device is far behind, or for an output that
// is held.

// mostPending is how many measurements the device may be behind.
const mostPending = 32

// mailbox is where one measurement's results arrive.
type mailbox struct {
	memory *device.HostBuffer
	done   *device.Event
}

type measurement struct {
	mailbox
	totals []convert.Total
	then   func(*Report, []float64)
	report Report
	serial int64 // of its output
}

type meters struct {
	pending []measurement
	spare   []mailbox
	// held, unless nil, is the output that waits for the measurements up to its serial number.
	held       ref.Buffer
	heldSerial int64
	results    []float64
}

// measure has launch write a step's results to a mailbox.
func (m *meters) measure(f *Flow, s *Step, launch func(results device.Pointer) error) error {
	stream, totals := f.runtime.Stream(), s.Work.(convert.Effect).Totals
	box, err := m.mailbox(stream, convert.TotalsSize(totals))
	if err == nil {
		// Every device reaches pinned memory at the host's own address.
		err = launch(device.Pointer(uintptr(unsafe.Pointer(&box.memory.Bytes()[0]))))
	}
	if err == nil {
		err = stream.Record(box.done)
	}
	if err != nil {
		m.spare = append(m.spare, box)
		return err
	}
	m.pending = append(m.pending, measurement{box, totals, s.Then, Report{Times: f.frame.Times, Number: f.frame.Number, element: f.element.Ref()}, f.frame.serial})
	return nil
}

func (m *meters) mailbox(s *device.Stream, size int) (box mailbox, err error) {
	if n := len(m.spare); n > 0 {
		box, m.spare = m.spare[n-1], m.spare[:n-1]
	}
	if box.memory != nil && len(box.memory.Bytes()) < size {
		err, box.memory = box.memory.Release(s), nil
	}
	if box.memory == nil && err == nil {
		box.memory, err = s.Device().AllocHost(size)
	}
	if box.done == nil && err == nil {
		box.done, err = s.Device().NewEvent()
	}
	return box, err
}

func (m *meters) hold(out ref.Buffer, serial int64) { m.held, m.heldSerial = out, serial }

// collect passes the results that have arrived to their callbacks, and returns the held output, if any, once no measurement is
// pending. With all set it waits for every result, and with forHeld it waits if an output is held.
func (m *meters) collect(all, forHeld bool) (ref.Buffer, error) {
	for len(m.pending) > 0 {
		first := m.pending[0]
		isHeld := m.held != nil && first.serial == m.heldSerial
		done, err := first.done.Done()
		if err == nil && !done && (all || forHeld && m.held != nil || len(m.pending) > mostPending) {
			done, err = true, first.done.Sync()
		}
		if err != nil || !done {
			return nil, err
		}
		m.pending, m.spare = slices.Delete(m.pending, 0, 1), append(m.spare, first.mailbox)
		if isHeld {
			first.report.buffer = m.held
		}
		m.results = convert.ReadTotals(m.results[:0], first.totals, first.memory.Bytes())
		if first.then(&first.report, m.results); first.report.err != nil {
			return nil, first.report.err
		}
	}
	out := m.held
	m.held = nil
	return out, nil
}

// abandon drops the held output. The results of frames that have gone on are still handed over.
func (m *meters) abandon() (err error) {
	if m.held != nil {
		gpumem.Drop(m.held)
	} else {
		_, err = m.collect(true, false)
	}
	for _, p := range m.pending {
		m.spare = append(m.spare, p.mailbox)
	}
	m.pending, m.held = m.pending[:0], nil
	return err
}

func (m *meters) close(s *device.Stream) (err error) {
	for _, box := range m.spare {
		if box.memory != nil {
			err = errors.Join(err, box.memory.Release(s))
		}
		if box.done != nil {
			err = errors.Join(err, box.done.Close())
		}
	}
	*m = meters{}
	return err
}
