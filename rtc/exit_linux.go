package rtc

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"

	"github.com/gstgpu/gstgpu/internal/dl"
)

// When a C program exits, the destructors of a compiler library free what a compile on another thread is still using,
// and the process crashes. So an exit handler that runs before them cancels the compiles, where the library can, and
// waits for them. A Go program runs neither.
//
// The handlers are functions of the C library, because they also run in a forked child, where Go does not.

// exitPatience bounds the wait, since it may be the compiler itself that called exit.
const exitPatience = 30 * time.Second

var errExiting = errors.New("the process is exiting")

// exitGate holds up the process's exit while one library compiles.
type exitGate struct {
	// exiting is a semaphore that exit posts, and busy a mutex that it then takes. Both start as zero bytes.
	exiting, busy   uintptr
	tryLock, unlock dl.Func

	mu       sync.Mutex
	compiles int // busy is held while there are any
}

var exitGates = struct {
	sync.Mutex
	byFile map[string]*exitGate
}{byFile: map[string]*exitGate{}}

// guardExit gives the gate of a compiler, which is named by one function from each library that it consists of. All of
// those must be loaded already: exit runs the latest handlers first, and ours must run before their destructors. It may
// give nil, which is a gate that does nothing, and compiling still works.
func guardExit(libraries ...dl.Func) *exitGate {
	exitGates.Lock()
	defer exitGates.Unlock()
	file := libraries[0].File()
	if g := exitGates.byFile[file]; g != nil {
		return g
	}
	atExit, lock, post := dl.Libc("__cxa_atexit"), dl.Libc("pthread_mutex_lock"), dl.Libc("sem_post")
	page, err := unix.Mmap(-1, 0, os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil || !atExit.Found() || !lock.Found() || !post.Found() {
		return nil
	}
	// A forked child has no compile to wait for. Its copy of the page is zeroed, which leaves the mutex unlocked.
	if unix.Madvise(page, unix.MADV_WIPEONFORK) != nil {
		_ = unix.Munmap(page)
		return nil
	}
	g := &exitGate{
		exiting: dl.Address(page), busy: dl.Address(page[len(page)/2:]),
		tryLock: dl.Libc("pthread_mutex_trylock"), unlock: dl.Libc("pthread_mutex_unlock"),
	}
	for _, library := range libraries {
		if library.Found() {
			_ = library.KeepLaterStatics() // If it fails, the gate still precedes the destructors registered on loading.
		}
	}
	atExit.Call(lock.Address(), g.busy, 0)
	atExit.Call(post.Address(), g.exiting, 0)
	exitGates.byFile[file] = g
	return g
}

func posted(semaphore uintptr) bool { return atomic.LoadUint32((*uint32)(dl.Pointer(semaphore))) != 0 }

// enter admits a compile, until leave.
func (g *exitGate) enter() (leave func(), err error) {
	if g == nil {
		return func() {}, nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if posted(g.exiting) || g.compiles == 0 && int32(g.tryLock.Call(g.busy)) != 0 {
		return nil, errExiting
	}
	g.compiles++
	done := make(chan struct{})
	go g.holdUntil(done)
	return func() { close(done) }, nil
}

// holdUntil ends a compile's hold when it is done, or when exit has waited long enough.
func (g *exitGate) holdUntil(done <-chan struct{}) {
	for patience := exitPatience; patience > 0; {
		select {
		case <-done:
			patience = 0
		case <-time.After(time.Second):
			if posted(g.exiting) {
				patience -= time.Second
			}
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.compiles--; g.compiles == 0 {
		g.unlock.Call(g.busy)
	}
}

var cancelIfExiting = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(semaphore, _ uintptr) uintptr {
		if posted(semaphore) {
			return 1
		}
		return 0
	})
})

// cancelAtExit has a program's compile give up when the process exits, through nvrtcSetFlowCallback.
func (g *exitGate) cancelAtExit(setCallback dl.Func, program uintptr) {
	if g != nil && setCallback.Found() {
		setCallback.Call(program, cancelIfExiting(), g.exiting)
	}
}
