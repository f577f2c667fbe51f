package hsa

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

type library struct {
	init, statusString, onSystemEvent                                dl.Func
	iterateAgents, agentInfo, iteratePools, poolInfo                 dl.Func
	allocate, free, allowAccess, copyLinear, copyRect                dl.Func
	signalCreate, signalDestroy, signalLoad, signalStore, signalWait dl.Func
	queueCreate, addWriteIndex, loadReadIndex                        dl.Func
	readerFromMemory, readerFromFile, readerDestroy                  dl.Func
	executableCreate, executableLoad, executableFreeze               dl.Func
	executableDestroy, symbolByName, symbolInfo                      dl.Func
}

func openLibrary() (*library, error) {
	const name = "libhsa-runtime64.so.1"
	lib, err := dl.Search{
		What:      "HSA runtime",
		Overrides: []string{"GST_GPU_HSA_LIBNAME"},
		Names:     []string{name, filepath.Join(cmp.Or(os.Getenv("ROCM_PATH"), "/opt/rocm"), "lib", name)},
		Cure:      "install ROCm's hsa-rocr",
	}.Open()
	if err != nil {
		return nil, err
	}
	l := &library{}
	return l, lib.Bind(dl.Symbols{
		"hsa_init":                                  &l.init,
		"hsa_status_string":                         &l.statusString,
		"hsa_amd_register_system_event_handler":     &l.onSystemEvent,
		"hsa_iterate_agents":                        &l.iterateAgents,
		"hsa_agent_get_info":                        &l.agentInfo,
		"hsa_amd_agent_iterate_memory_pools":        &l.iteratePools,
		"hsa_amd_memory_pool_get_info":              &l.poolInfo,
		"hsa_amd_memory_pool_allocate":              &l.allocate,
		"hsa_amd_memory_pool_free":                  &l.free,
		"hsa_amd_agents_allow_access":               &l.allowAccess,
		"hsa_amd_memory_async_copy":                 &l.copyLinear,
		"hsa_amd_memory_async_copy_rect":            &l.copyRect,
		"hsa_signal_create":                         &l.signalCreate,
		"hsa_signal_destroy":                        &l.signalDestroy,
		"hsa_signal_load_scacquire":                 &l.signalLoad,
		"hsa_signal_store_screlease":                &l.signalStore,
		"hsa_signal_wait_scacquire":                 &l.signalWait,
		"hsa_queue_create":                          &l.queueCreate,
		"hsa_queue_add_write_index_screlease":       &l.addWriteIndex,
		"hsa_queue_load_read_index_scacquire":       &l.loadReadIndex,
		"hsa_code_object_reader_create_from_memory": &l.readerFromMemory,
		"hsa_code_object_reader_create_from_file":   &l.readerFromFile,
		"hsa_code_object_reader_destroy":            &l.readerDestroy,
		"hsa_executable_create_alt":                 &l.executableCreate,
		"hsa_executable_load_agent_code_object":     &l.executableLoad,
		"hsa_executable_freeze":                     &l.executableFreeze,
		"hsa_executable_destroy":                    &l.executableDestroy,
		"hsa_executable_get_symbol_by_name":         &l.symbolByName,
		"hsa_executable_symbol_get_info":            &l.symbolInfo,
	})
}

// call calls a function that returns a status.
//
//go:uintptrescapes
func (l *library) call(f dl.Func, args ...uintptr) error {
	s := status(f.Fast(args...))
	if s == success {
		return nil
	}
	err := fmt.Errorf("%s: %s", f.Name, l.describe(s))
	switch s {
	case outOfResources, invalidAllocation:
		if f != l.init {
			return fmt.Errorf("%w: %w", driver.ErrOutOfMemory, err)
		}
	case incompatible, invalidCodeObject:
		return fmt.Errorf("%w: %w", driver.ErrRejected, err)
	}
	return err
}

func (l *library) describe(s status) string {
	var text uintptr
	if status(l.statusString.Call(uintptr(s), uintptr(unsafe.Pointer(&text)))) != success {
		return fmt.Sprintf("status %#x", uint32(s))
	}
	return dl.GoString(text)
}

// query reads attributes of one agent, pool or symbol, and keeps the first error.
type query struct {
	lib    *library
	get    dl.Func
	handle uint64
	err    error
}

func attribute[T bool | uint32 | uint64 | [64]byte](q *query, which uintptr) (value T) {
	if q.err == nil {
		q.err = q.lib.call(q.get, uintptr(q.handle), which, uintptr(unsafe.Pointer(&value)))
	}
	return value
}

// A process can make only a limited number of C callbacks, so one callback, under a lock, serves all of ROCr's iterating
// functions.
var (
	iteration struct {
		sync.Mutex
		handles []uint64
	}
	collector = sync.OnceValue(func() uintptr {
		return purego.NewCallback(func(handle, _ uintptr) uintptr {
			iteration.handles = append(iteration.handles, uint64(handle))
			return success
		})
	})
)

// collect gives the handles that an iterating function visits.
func (l *library) collect(f dl.Func, owner ...uintptr) ([]uint64, error) {
	iteration.Lock()
	defer iteration.Unlock()
	iteration.handles = nil
	err := l.call(f, append(owner, collector(), 0)...)
	return iteration.handles, err
}

func (l *library) load(s signal) int64 { return int64(l.signalLoad.Fast(uintptr(s))) }

func (l *library) store(s signal, value int64) { l.signalStore.Fast(uintptr(s), uintptr(value)) }

// await sleeps until a signal is below a limit, or for a second at most, and reports whether it is.
func (l *library) await(s signal, limit int64) bool {
	const ticks = 100_000_000 // of a clock that runs at 100 MHz or more
	return int64(l.signalWait.Fast(uintptr(s), conditionLess, uintptr(limit), ticks, waitBlocked)) < limit
}
