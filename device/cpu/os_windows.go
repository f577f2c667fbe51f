package cpu

import (
	"errors"
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/gstgpu/gstgpu/device/internal/driver"
	"github.com/gstgpu/gstgpu/internal/dl"
)

func allocate(size int) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, fmt.Errorf("%w (VirtualAlloc: %w)", driver.ErrOutOfMemory, err)
	}
	return dl.Bytes(address, size), nil
}

func release(b []byte) error { return windows.VirtualFree(dl.Address(b), 0, windows.MEM_RELEASE) }

var globalMemoryStatus = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

func memory() (free, total int64, err error) {
	var status struct {
		length, load uint32
		total, free  int64
		_            [5]int64
	}
	status.length = uint32(unsafe.Sizeof(status))
	if ok, _, err := globalMemoryStatus.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return 0, 0, err
	}
	return status.free, status.total, nil
}

func executableFile(code []byte) (path string, discard func() error, err error) {
	file, err := os.CreateTemp("", "gstgpu-kernel-*.dll")
	if err != nil {
		return "", nil, err
	}
	discard = func() error { return os.Remove(file.Name()) }
	_, err = file.Write(code)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", nil, errors.Join(err, discard())
	}
	return file.Name(), discard, nil
}
