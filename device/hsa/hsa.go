// Package hsa is the back end of package device that dispatches straight on AMD's HSA runtime, ROCr.
// It serves hosts without HIP. Programs reach it through package device, with the vendor AMD.
package hsa

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
	"github.com/gstgpu/gstgpu/rtc"
)

// Backend is for package device.
var Backend = &driver.Backend{Name: "hsa", List: list, Open: open}

// system is the initialised runtime and the agents that it has.
type system struct {
	*library
	cpu  agent
	gpus []agent
	info []driver.Info

	// Callbacks, which ROCr makes on a thread of its own.
	queueFailed uintptr
	watchOnce   sync.Once
	opened      sync.Map // *device by agent
}

var loaded dl.Once[system]

func start() (*system, error) {
	lib, err := openLibrary()
	if err != nil {
		return nil, err
	}
	const cure = "check that the amdgpu driver is loaded and that this user may open /dev/kfd and /dev/dri/renderD*"
	if err := lib.call(lib.init); err != nil {
		return nil, fmt.Errorf("no AMD GPU through HSA (%w): %s", err, cure)
	}
	s := &system{library: lib}
	if err := s.findAgents(); err != nil {
		return nil, err
	}
	if len(s.gpus) == 0 {
		return nil, errors.New("the HSA runtime has no GPU agent: " + cure)
	}
	return s, nil
}

func (s *system) findAgents() error {
	handles, err := s.collect(s.iterateAgents)
	for _, handle := range handles {
		q := s.about(agent(handle))
		switch attribute[uint32](q, agentKind) {
		case kindCPU:
			// A NUMA node with no memory of its own has no pools.
			if _, err := s.findPool(agent(handle), fineGrained, 0); err == nil {
				s.cpu = cmp.Or(s.cpu, agent(handle))
			}
		case kindGPU:
			target := text(attribute[[64]byte](q, agentName))
			s.info = append(s.info, driver.Info{
				ID:         len(s.gpus),
				Name:       cmp.Or(text(attribute[[64]byte](q, agentProduct)), target),
				Target:     rtc.Target(target),
				Processors: int(attribute[uint32](q, agentComputeUnits)),
			})
			s.gpus = append(s.gpus, agent(handle))
		}
		err = errors.Join(err, q.err)
	}
	return err
}

func (s *system) about(a agent) *query {
	return &query{lib: s.library, get: s.agentInfo, handle: uint64(a)}
}

func text(b [64]byte) string {
	before, _, _ := bytes.Cut(b[:], []byte{0})
	return strings.TrimSpace(string(before))
}

// findPool gives an agent's first global pool that has a flag, and if possible lacks another.
func (s *system) findPool(a agent, want, avoid uint32) (pool, error) {
	handles, err := s.collect(s.iteratePools, uintptr(a))
	if err != nil {
		return 0, err
	}
	var best, second pool
	for _, handle := range handles {
		q := &query{lib: s.library, get: s.poolInfo, handle: handle}
		if attribute[uint32](q, poolSegment) == segmentGlobal && attribute[bool](q, poolAllocatable) {
			if flags := attribute[uint32](q, poolFlags); flags&(want|avoid) == want {
				best = cmp.Or(best, pool(handle))
			} else if flags&want != 0 {
				second = cmp.Or(second, pool(handle))
			}
		}
		if q.err != nil {
			return 0, q.err
		}
	}
	if best == 0 && second == 0 {
		return 0, fmt.Errorf("HSA agent %#x has no memory pool with flags %#x: use the HIP runtime", a, want)
	}
	return cmp.Or(best, second), nil
}

func list() ([]driver.Info, error) {
	s, err := loaded.Get(start)
	if err != nil {
		return nil, err
	}
	return s.info, nil
}

// device is an open GPU agent.
type device struct {
	*system
	gpu                   agent
	local, host, kernargs pool
	profile, ringSize     uint32
	hasBarrierValue       bool

	queues  queueSet
	events  eventSlab
	modules moduleTable
}

func open(id int) (driver.Device, error) {
	s, err := loaded.Get(start)
	if err != nil {
		return nil, err
	}
	d := &device{system: s, gpu: s.gpus[id]}
	d.modules.modules, d.modules.kernels = map[driver.Module]*module{}, map[driver.Kernel]kernel{}
	q := s.about(d.gpu)
	d.profile = attribute[uint32](q, agentProfile)
	d.ringSize = min(max(preferredRingSize, attribute[uint32](q, agentQueueMin)), attribute[uint32](q, agentQueueMax))
	// Only the command processors of MI200 and later Instinct cards know the barrier-value packet.
	target := string(s.info[id].Target)
	d.hasBarrierValue = target == "gfx90a" || strings.HasPrefix(target, "gfx94") || strings.HasPrefix(target, "gfx95")
	var errLocal, errHost, errKernargs error
	d.local, errLocal = s.findPool(d.gpu, coarseGrained, 0)
	d.host, errHost = s.findPool(s.cpu, fineGrained, forKernargs)
	d.kernargs, errKernargs = s.findPool(s.cpu, forKernargs, 0)
	if err := errors.Join(q.err, errLocal, errHost, errKernargs); err != nil {
		return nil, err
	}
	s.opened.Store(d.gpu, d)
	s.watchOnce.Do(s.watch)
	return d, nil
}

// watch turns faults into errors. Without these callbacks ROCr ends the process on one.
func (s *system) watch() {
	s.queueFailed = purego.NewCallback(func(cause, _, data uintptr) uintptr {
		queueAt(driver.Stream(data)).fail(s.library, status(cause))
		return 0
	})
	// This fails if the program has a handler already, which is then the one to decide.
	_ = s.call(s.onSystemEvent, purego.NewCallback(func(event, _ uintptr) uintptr {
		opened, _ := s.opened.Load((*systemEvent)(dl.Pointer(event)).agent)
		if d, open := opened.(*device); open && d.stopForFault() {
			return success
		}
		return genericError
	}), 0)
}

// stopForFault marks all the device's queues as failed, since a fault stops every queue that the process has on that GPU.
// It reports whether the fault may be ours. ROCr does not say who caused it, but if none of our work was running, another
// library did.
func (d *device) stopForFault() (ours bool) {
	for q := range d.queues.all {
		ours = ours || q.failure.Load() != success || !d.reached(q, q.issued.Load())
		q.fail(d.library, memoryFault)
	}
	return ours
}

// Traits asks for all pageable memory to be staged, since the copy engines can read only memory that they were granted
// access to.
func (*device) Traits() driver.Traits { return driver.Traits{} }

func (d *device) Memory() (free, total int64, err error) {
	gpu, local := d.about(d.gpu), &query{lib: d.library, get: d.poolInfo, handle: uint64(d.local)}
	free, total = int64(attribute[uint64](gpu, agentFreeMemory)), int64(attribute[uint64](local, poolSize))
	return free, total, errors.Join(gpu.err, local.err)
}

// allocateIn gives whole pages that the GPU may use.
func (d *device) allocateIn(p pool, size int) (uintptr, error) {
	var address uintptr
	if err := d.call(d.allocate, uintptr(p), uintptr(size), 0, uintptr(unsafe.Pointer(&address))); err != nil {
		return 0, err
	}
	if p != d.local {
		gpu := d.gpu
		if err := d.call(d.allowAccess, 1, uintptr(unsafe.Pointer(&gpu)), 0, address); err != nil {
			return 0, errors.Join(err, d.call(d.free, address))
		}
	}
	return address, nil
}

func (d *device) Alloc(size int) (driver.Pointer, error) {
	address, err := d.allocateIn(d.local, size)
	return driver.Pointer(address), err
}

func (d *device) Free(p driver.Pointer, _ int) error {
	d.drain()
	return d.call(d.free, uintptr(p))
}

func (d *device) AllocHost(size int) ([]byte, error) {
	address, err := d.allocateIn(d.host, size)
	if err != nil {
		return nil, err
	}
	return dl.Bytes(address, size), nil
}

func (d *device) FreeHost(b []byte) error { return d.Free(driver.Pointer(dl.Address(b)), len(b)) }
