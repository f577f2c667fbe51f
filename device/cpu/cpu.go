// Package cpu is the back end of package device that runs kernels on the host's processors. Use it through that
// package.
package cpu

import (
	"fmt"
	"os"
	"runtime"
	"strconv"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/device/internal/parallel"
	"github.com/gstgpu/gstgpu/internal/dl"
	"github.com/gstgpu/gstgpu/internal/hostcpu"
	"github.com/gstgpu/gstgpu/rtc"
)

// Backend is for package device.
var Backend = &driver.Backend{Name: "cpu", List: list, Open: open}

func threads() (int, error) {
	text := os.Getenv("GST_GPU_CPU_THREADS")
	if text == "" || text == "0" {
		return runtime.GOMAXPROCS(0), nil // This heeds the affinity mask and a container's limit.
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > parallel.MaxThreads {
		return 0, fmt.Errorf("GST_GPU_CPU_THREADS is %q: set it to 1 to %d, or to 0 for every processor", text, parallel.MaxThreads)
	}
	return n, nil
}

func list() ([]driver.Info, error) {
	n, err := threads()
	if err != nil {
		return nil, err
	}
	return []driver.Info{{Name: hostcpu.Get().Name, Target: rtc.Host, Processors: n}}, nil
}

func open(int) (driver.Device, error) {
	n, err := threads()
	if err != nil {
		return nil, err
	}
	return &device{threads: n, modules: map[driver.Module]*module{}}, nil
}

// only is the handle of every stream and event. On the CPU, work is done before its call returns, so they need no state.
const only = 1

func (*device) Traits() driver.Traits              { return driver.Traits{HostMemory: true} }
func (*device) Memory() (int64, int64, error)      { return memory() }
func (*device) AllocHost(size int) ([]byte, error) { return allocate(size) }
func (*device) FreeHost(b []byte) error            { return release(b) }

func (*device) Alloc(size int) (driver.Pointer, error) {
	b, err := allocate(size)
	return driver.Pointer(dl.Address(b)), err
}

func (*device) Free(p driver.Pointer, size int) error { return release(dl.Bytes(uintptr(p), size)) }

func (*device) NewStream() (driver.Stream, error)        { return only, nil }
func (*device) FreeStream(driver.Stream) error           { return nil }
func (*device) NewEvent() (driver.Event, error)          { return only, nil }
func (*device) FreeEvent(driver.Event) error             { return nil }
func (*device) Record(driver.Stream, driver.Event) error { return nil }
func (*device) Wait(driver.Stream, driver.Event) error   { return nil }
func (*device) Done(driver.Event) (bool, error)          { return true, nil }
func (*device) Sync(driver.Event) error                  { return nil }

func view(p driver.Pointer, pitch int, r driver.Rows) []byte {
	return dl.Bytes(uintptr(p), (r.Count-1)*pitch+r.Bytes)
}

func (*device) Upload(_ driver.Stream, dst driver.Pointer, src []byte, r driver.Rows) error {
	driver.CopyRows(view(dst, r.DstPitch, r), src, r)
	return nil
}

func (*device) Download(_ driver.Stream, dst []byte, src driver.Pointer, r driver.Rows) error {
	driver.CopyRows(dst, view(src, r.SrcPitch, r), r)
	return nil
}

func (*device) Copy(_ driver.Stream, dst, src driver.Pointer, r driver.Rows) error {
	driver.CopyRows(view(dst, r.DstPitch, r), view(src, r.SrcPitch, r), r)
	return nil
}
