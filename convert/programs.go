package convert

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/gstgpu/gstgpu/device"
	"github.com/gstgpu/gstgpu/rtc"
)

// keptPrograms is how many programs a runner holds beside those in use, so that going back to one is free.
const keptPrograms = 32

// compilers limits how many compiles run at once, over all runners. It allows at least two, so that one long compile does not
// hold up every other stream.
var compilers = make(chan struct{}, max(2, runtime.GOMAXPROCS(0)))

// program is a program that a runner has asked for. It may be compiling, compiled or loaded, or it may have failed.
type program struct {
	key    programKey
	source rtc.Program
	// compiled is closed when the compiler is done. Only then may the fields after it be read.
	compiled chan struct{}
	cancel   context.CancelFunc

	err    error
	module *device.Module
	kernel *device.Kernel
	// used is the runner's clock when the program was last asked for.
	used int
}

func (p *program) isCompiled() bool {
	select {
	case <-p.compiled:
		return true
	default:
		return false
	}
}

// programs holds all the programs that a runner has asked for.
type programs struct {
	device *device.Device
	// source gives the text of a program.
	source func(programKey) rtc.Program
	all    []*program
	// clock counts the runner's preparations, and finished the compiles that have ended.
	clock    int
	finished *atomic.Int64
}

func (ps *programs) find(key programKey) *program {
	if i := slices.IndexFunc(ps.all, func(p *program) bool { return p.key.equal(key) }); i >= 0 {
		ps.all[i].used = ps.clock
		return ps.all[i]
	}
	return nil
}

// request gives a program, starting a compile in the background if it is in no cache.
func (ps *programs) request(key programKey) *program {
	if p := ps.find(key); p != nil {
		return p
	}
	ctx, cancel := context.WithCancel(context.Background())
	p := &program{key: key, source: ps.source(key), compiled: make(chan struct{}), cancel: cancel, used: ps.clock}
	ps.all = append(ps.all, p)
	if ps.device.Cached(p.source) {
		close(p.compiled)
		return p
	}
	go func() {
		select {
		case compilers <- struct{}{}:
			p.err = ps.device.Compile(ctx, p.source)
			<-compilers
		case <-ctx.Done():
			p.err = ctx.Err()
		}
		close(p.compiled)
		ps.finished.Add(1)
	}()
	return p
}

// load puts a compiled program on the device, once.
func (ps *programs) load(p *program) error {
	if p.err != nil || p.kernel != nil {
		return p.err
	}
	if p.module, p.err = ps.device.Load(p.source); p.err == nil {
		p.kernel, p.err = p.module.Kernel(p.key.entry())
	}
	if p.source = (rtc.Program{}); p.err == nil && p.key.ratio != sameSize && p.kernel.StackBytes() > maxStackBytes {
		p.err = errors.New("the direct kernel does not fit in registers")
	}
	return p.err
}

// drop gives up the programs that match. Work that is queued with them still runs.
func (ps *programs) drop(matches func(*program) bool) (err error) {
	ps.all = slices.DeleteFunc(ps.all, func(p *program) bool {
		if !matches(p) {
			return false
		}
		if p.cancel(); p.module != nil {
			err = errors.Join(err, p.module.Release())
		}
		return true
	})
	return err
}

// trim keeps the programs of the latest preparation, and the most recent of the others.
func (ps *programs) trim() error {
	var older []int
	for _, p := range ps.all {
		if p.used < ps.clock {
			older = append(older, p.used)
		}
	}
	if len(older) <= keptPrograms {
		return nil
	}
	slices.Sort(older)
	return ps.drop(func(p *program) bool { return p.used <= older[len(older)-keptPrograms-1] })
}
