package hsa

import (
	"errors"
	"math"
	"unsafe"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

// transfer is a copy for the copy engines.
type transfer struct {
	dst, src  uintptr
	direction uintptr
	driver.Rows
}

func (d *device) Upload(s driver.Stream, dst driver.Pointer, src []byte, r driver.Rows) error {
	return d.copy(queueAt(s), transfer{uintptr(dst), dl.Address(src), hostToDevice, r})
}

func (d *device) Download(s driver.Stream, dst []byte, src driver.Pointer, r driver.Rows) error {
	return d.copy(queueAt(s), transfer{dl.Address(dst), uintptr(src), deviceToHost, r})
}

func (d *device) Copy(s driver.Stream, dst, src driver.Pointer, r driver.Rows) error {
	return d.copy(queueAt(s), transfer{uintptr(dst), uintptr(src), deviceToDevice, r})
}

// every gives each step'th row of a transfer, from first on.
func (t transfer) every(step, first int) transfer {
	t.dst, t.src = t.dst+uintptr(first*t.DstPitch), t.src+uintptr(first*t.SrcPitch)
	t.Count, t.DstPitch, t.SrcPitch = (t.Count-first+step-1)/step, step*t.DstPitch, step*t.SrcPitch
	return t
}

// rectAlignment is what the base and pitch of a rectangle must be multiples of.
const rectAlignment = 4

func (d *device) copy(q *queue, t transfer) error {
	// The copy engines need a rectangle's base and pitch to be multiples of 4. An unaligned copy is split into four that
	// each take every fourth row: that aligns the pitch, and leaves room in it for the offset from an aligned base.
	step := 1
	if (t.dst|t.src|uintptr(t.DstPitch|t.SrcPitch))%rectAlignment != 0 {
		step = rectAlignment
	}
	for first := range min(step, t.Count) {
		part := t.every(step, first)
		if part.Count > 1 && part.Bytes <= math.MaxInt32 && part.Count <= math.MaxInt32 && d.handOver(q, part) == nil {
			continue
		}
		// Rectangles need an SDMA engine, and have a largest pitch. Single rows always work.
		for row := range part.Count {
			if err := d.handOver(q, part.every(part.Count, row)); err != nil {
				return err
			}
		}
	}
	return nil
}

// handOver runs a copy on a copy engine, in order with a queue's other work. One barrier packet tells the engine when the
// earlier work is done, and a second holds the queue back until the copy has finished.
func (d *device) handOver(q *queue, t transfer) error {
	if err := d.lockWithRoom(q, needs{packets: 2, handoffs: 1 + sparedHandoffs}); err != nil {
		return err
	}
	defer q.lock.Unlock()
	h, err := d.takeHandoff(q)
	if err != nil {
		return err
	}
	if err := submit(d, q, packetBarrierAnd, 0, &barrierPacket{completion: h.ready}); err != nil {
		return err
	}
	d.store(h.finished, 1)
	if err = d.startCopy(t, h); err != nil {
		d.store(h.finished, 0)
	}
	return errors.Join(err, counted(d, q, packetBarrierAnd, 0, &barrierPacket{after: [5]signal{h.finished}, completion: q.countdown}))
}

func (d *device) startCopy(t transfer, h *handoff) error {
	if t.Count == 1 {
		to, from := d.gpu, d.gpu
		switch t.direction {
		case hostToDevice:
			from = d.cpu
		case deviceToHost:
			to = d.cpu
		}
		return d.call(d.copyLinear, t.dst, uintptr(to), t.src, uintptr(from), uintptr(t.Bytes),
			1, uintptr(unsafe.Pointer(&h.ready)), uintptr(h.finished))
	}
	r := struct {
		dst, src                   pitchedPointer
		dstOffset, srcOffset, size extent
	}{
		pitchedPointer{base: t.dst &^ (rectAlignment - 1), pitch: t.DstPitch},
		pitchedPointer{base: t.src &^ (rectAlignment - 1), pitch: t.SrcPitch},
		extent{x: uint32(t.dst % rectAlignment)},
		extent{x: uint32(t.src % rectAlignment)},
		extent{x: uint32(t.Bytes), y: uint32(t.Count), z: 1},
	}
	return d.call(d.copyRect, uintptr(unsafe.Pointer(&r.dst)), uintptr(unsafe.Pointer(&r.dstOffset)),
		uintptr(unsafe.Pointer(&r.src)), uintptr(unsafe.Pointer(&r.srcOffset)), uintptr(unsafe.Pointer(&r.size)),
		uintptr(d.gpu), t.direction, 1, uintptr(unsafe.Pointer(&h.ready)), uintptr(h.finished))
}
