package core

import (
	"errors"
	"sync"

	"github.com/gstgpu/gstgpu/convert"
	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/internal/gpumem"
	"github.com/gstgpu/gstgpu/internal/ref"
)

// Lender makes an input's frames available on the device to work that runs outside the element's stream, such as gpuinfer's
// shared batches. Several frames can be on loan at once. The zero value is ready to use.
type Lender struct {
	mu    sync.Mutex
	spare []*Loan
}

// Loan is one such frame. Its planes are complete once Ready is reached.
type Loan struct {
	Planes convert.Planes
	Ready  *device.Event

	port *gpumem.Input // holds the copy, if the frame was not on the device
	open bool
}

// Lend puts a buffer's frame on the device. Call it on the streaming thread, after [Input.Source]. The caller holds the buffer
// until it returns the loan.
func (l *Lender) Lend(in *Input, b ref.Buffer) (*Loan, error) {
	r := in.runtime
	loan, err := l.take(r)
	if err != nil {
		return nil, err
	}
	loan.port.Expect(&in.form)
	if loan.Planes, err = loan.port.Begin(b); err == nil {
		loan.open = true
		err = r.stream.Record(loan.Ready)
	}
	// On a GPU the buffer can be unmapped at once: the planes are either a copy, or device memory whose address stays valid
	// after unmapping. It also has to be, since a GL texture must not stay mapped.
	if r.device.Info().Vendor != device.CPU {
		err = errors.Join(err, loan.end())
	}
	if err != nil {
		return nil, errors.Join(err, l.Return(loan))
	}
	return loan, nil
}

func (l *Lender) take(r *Runtime) (*Loan, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if last := len(l.spare) - 1; last >= 0 {
		loan := l.spare[last]
		l.spare = l.spare[:last]
		return loan, nil
	}
	ready, err := r.device.NewEvent()
	return &Loan{Ready: ready, port: gpumem.NewInput(r.el, &r.holder, r.stream)}, err
}

func (loan *Loan) end() error {
	if !loan.open {
		return nil
	}
	loan.open = false
	return loan.port.End()
}

// Return takes a loan back once the device has finished reading it. It is for any thread.
func (l *Lender) Return(loan *Loan) error {
	err := loan.end()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spare = append(l.spare, loan)
	return err
}

// Close frees what the returned loans keep. It comes before [Runtime.Stop].
func (l *Lender) Close() (err error) {
	for _, loan := range l.spare {
		err = errors.Join(err, loan.port.Close(), loan.Ready.Close())
	}
	l.spare = nil
	return err
}
