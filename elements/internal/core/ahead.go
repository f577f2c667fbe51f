package core

import (
	"cmp"
	"context"
	"sync"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
)

// Device is the element's device, from READY up.
func (r *Runtime) Device() *device.Device { return r.device }

// Live reports whether the stream comes in real time.
func (r *Runtime) Live() bool {
	r.pace()
	return r.live.Load()
}

// Compile puts programs in the cache for work that runs elsewhere, so that this stream alone waits for the compiler.
// A flush or a stop ends the wait, with an error for [Runtime.Conclude].
func (r *Runtime) Compile(programs ...rtc.Program) error {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	d, errs, done := r.device, make([]error, len(programs)), make(chan struct{})
	var compiles sync.WaitGroup
	for i, p := range programs {
		if !d.Cached(p) {
			compiles.Go(func() { errs[i] = d.Compile(ctx, p) })
		}
	}
	go func() {
		compiles.Wait()
		close(done)
	}()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = untilFlush
	if err := r.await(done); err != nil {
		return err
	}
	return cmp.Or(errs...)
}
