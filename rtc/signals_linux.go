package rtc

import (
	"sync"
	"syscall"
	"time"
	"unsafe"

	"github.com/gstgpu/gstgpu/internal/dl"
)

// NVRTC up to 13.0 installs its own handlers for these signals while it parses, and then restores the process's handlers
// without their flags. After that, a signal that reaches a Go handler crashes the process, and a C handler gets no siginfo.
// So the handlers are watched, and repaired, during a compile.

var borrowedSignals = [...]syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGXFSZ}

// signalAction is the kernel's struct sigaction.
type signalAction struct{ handler, flags, restorer, mask uintptr }

// ignoreSignal is SIG_IGN, which NVRTC also sets.
const ignoreSignal = 1

// swapAction gives the action of a signal, and sets another unless that is nil.
func swapAction(s syscall.Signal, set *signalAction) (old signalAction) {
	// It fails only for a bad signal or address.
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(&old)), unsafe.Sizeof(old.mask), 0, 0)
	return old
}

// signalKeeper holds the process's own actions while any compile runs.
type signalKeeper struct {
	mu       sync.Mutex
	compiles int
	own      [len(borrowedSignals)]signalAction
}

var keeper signalKeeper

// keepSignals undoes what the library at path does to the process's handlers, until stop is called.
func keepSignals(path string) (stop func()) {
	keeper.join()
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		ticks := time.NewTicker(time.Millisecond)
		defer ticks.Stop()
		for {
			select {
			case <-ticks.C:
				keeper.mend(path, 0)
			case <-done:
				keeper.mend(path, 1)
				return
			}
		}
	})
	return func() {
		close(done)
		watching.Wait()
	}
}

func (k *signalKeeper) join() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.compiles++; k.compiles == 1 {
		for i, s := range borrowedSignals {
			k.own[i] = swapAction(s, nil)
		}
	}
}

// mend restores the process's own actions where the library at path has replaced them or dropped their flags. It also takes
// ended off the count of running compiles.
func (k *signalKeeper) mend(path string, ended int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.compiles -= ended
	for i, s := range borrowedSignals {
		switch now := swapAction(s, nil); {
		case now == k.own[i] || now.handler == ignoreSignal && k.own[i].handler != ignoreSignal:
		case now.handler == k.own[i].handler || dl.FuncAt(now.handler).File() == path:
			swapAction(s, &k.own[i])
		default:
			k.own[i] = now // The process itself has installed another action.
		}
	}
}
